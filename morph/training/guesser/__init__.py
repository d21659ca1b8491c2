"""Trains the default recipe's guesser."""
