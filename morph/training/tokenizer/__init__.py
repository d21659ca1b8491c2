"""Learns a tokenizer from a treebank's text."""
