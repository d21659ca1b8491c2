"""Learning a model folder from data. Needs the `train` extra."""

# For each recipe, the module of its `train(data, dev, path, run)`.
RECIPES = {
    "default": "morph.training.default",
    "bilstm": "morph.training.papers.bilstm",
    "patterns": "morph.training.papers.patterns",
}
