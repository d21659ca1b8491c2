"""The JSON file that keeps a tagger's vocabulary of tags and features."""

from typing import TypedDict

TAG_VOCABULARY_VERSION = 1


class StoredTagVocabulary(TypedDict):
    version: int
    upos: list[str]
    features: list[str]
    tags: list[list[str]]  # each is UPOS, FEATS and the model's own tag
