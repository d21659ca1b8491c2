"""Numbers for a model's tags and features that stay the same whatever corpus is annotated."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from morph.analysis import ORIGIN_NAMES
from morph.errors import MorphError
from morph.schemas.tag_vocabulary import TAG_VOCABULARY_VERSION, StoredTagVocabulary

if TYPE_CHECKING:
    from morph.analyzer import Analyzer

UD_UPOS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)


class Tag(NamedTuple):
    upos: str
    feats: str
    tag: str


UNKNOWN_TAG = Tag("", "", "")


@dataclass(frozen=True)
class TagVocabulary:
    upos: tuple[str, ...]  # UD's 17, and then any others of the model
    features: tuple[str, ...]  # each UPOS, in the same order; each origin; each Feature=Value
    tags: tuple[Tag, ...]  # number 0 stands for any tag that the model lacks

    @classmethod
    def of(cls, analyzer: Analyzer) -> TagVocabulary:
        tagset = analyzer.tagset
        columns = (tagset.upos, tagset.feats, tagset.native)
        return cls.from_tags(map(Tag, *(column.to_pylist() for column in columns), strict=True))

    @classmethod
    def from_tags(cls, tags: Iterable[Tag]) -> TagVocabulary:
        ordered = sorted(set(tags) - {UNKNOWN_TAG})
        upos = (*UD_UPOS, *sorted({tag.upos for tag in ordered} - set(UD_UPOS)))
        values = {value for feats in {tag.feats for tag in ordered} for value in _values(feats)}
        features = (
            *(f"upos={name}" for name in upos),
            *(f"origin={name}" for name in ORIGIN_NAMES),
            *sorted(values),
        )
        return cls(upos, features, (UNKNOWN_TAG, *ordered))

    def tag_id(self, upos: str, feats: str, tag: str) -> int:
        return self._tag_ids.get(Tag(upos, feats, tag), 0)

    def feature_ids(self, upos: str, feats: str, origin: str) -> list[int]:
        """Of one analysis. Features that the model lacks are left out."""
        names = (f"upos={upos}", f"origin={origin}", *_values(feats))
        return [self._feature_ids[name] for name in names if name in self._feature_ids]

    def save(self, path: str | Path) -> None:
        stored = StoredTagVocabulary(
            version=TAG_VOCABULARY_VERSION,
            upos=list(self.upos),
            features=list(self.features),
            tags=[list(tag) for tag in self.tags],
        )
        Path(path).write_text(json.dumps(stored, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> TagVocabulary:
        try:
            stored: StoredTagVocabulary = json.loads(Path(path).read_bytes())
            if stored["version"] > TAG_VOCABULARY_VERSION:
                raise MorphError(f"{path}: saved by a newer morph; upgrade to read it")
            tags = tuple(Tag(*tag) for tag in stored["tags"])
            return cls(tuple(stored["upos"]), tuple(stored["features"]), tags)
        except (ValueError, KeyError, TypeError) as error:
            raise MorphError(f"{path}: not a tag vocabulary ({error!r})") from error

    @cached_property
    def _tag_ids(self) -> dict[Tag, int]:
        return {tag: number for number, tag in enumerate(self.tags)}

    @cached_property
    def _feature_ids(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.features)}


@cache
def _values(feats: str) -> tuple[str, ...]:
    """`Case=Acc,Nom|Number=Sing` has Case=Acc, Case=Nom and Number=Sing."""
    features = (feature.partition("=") for feature in feats.split("|"))
    return tuple(f"{name}={v}" for name, _, values in features for v in values.split(",") if v)
