"""The guessers of the two papers, as they were published."""
