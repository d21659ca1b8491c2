"""Beam transforms over the analyser."""
