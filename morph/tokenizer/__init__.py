"""Raw text to sentences and syntactic words, split as the UD treebanks split them."""

from morph.tokenizer.knowledge import Enclitics
from morph.tokenizer.tokenizer import Passage, Tokenizer, Word

__all__ = ["Enclitics", "Passage", "Tokenizer", "Word"]
