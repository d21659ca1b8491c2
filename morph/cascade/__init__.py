"""From a word to its ranked readings."""
