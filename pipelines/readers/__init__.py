"""From files to batches of words: one reader a format, over any byte range of a file."""

from morph.pipelines.readers.formats import blocks, can_split, detect_format, read, read_texts
from morph.pipelines.readers.options import InputOptions, add_input_options, input_options
from morph.text.batch import Block, Reject, WordBatch

__all__ = [
    "Block",
    "InputOptions",
    "Reject",
    "WordBatch",
    "add_input_options",
    "blocks",
    "can_split",
    "detect_format",
    "input_options",
    "read",
    "read_texts",
]
