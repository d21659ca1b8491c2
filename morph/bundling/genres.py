"""Tells the sentences of a treebank apart by their comments, such as their genre."""

import gzip
import re
from pathlib import Path


def sentences_with(path: Path, comment: str, pattern: str) -> list[bool]:
    """For each sentence, whether the value of this comment, which all must have, starts so."""
    text = gzip.decompress(path.read_bytes()).decode()
    values = re.findall(rf"^# {comment} = (.*)", text, re.MULTILINE)
    return [bool(re.match(pattern, value)) for value in values]
