"""Learning a model folder from data. Needs the `train` extra."""
