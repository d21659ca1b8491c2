"""From a treebank to a whole annotator."""
