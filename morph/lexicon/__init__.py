"""The words that are known."""
