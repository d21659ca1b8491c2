"""Readings for unknown words."""

# For each recipe, the module of its `load_guesser(folder, lexicon, backend)`.
GUESSERS = {
    "default": "morph.guessers.guesser",
    "bilstm": "morph.guessers.papers.bilstm",
    "patterns": "morph.guessers.papers.pattern_guesser",
}
