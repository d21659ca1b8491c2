"""Chooses one of each word's analyses by its sentence."""
