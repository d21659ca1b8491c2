"""`_metrics.json`, the counts that each shard keeps for it, and the lines of `_rejects`."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, TypedDict

from .output import OUTPUT_VERSION

GUESSED_WORDS_LISTED = 50
GUESSED_WORDS_HELD = 100_000


class Rejected(TypedDict):
    source: str
    place: str
    cause: str
    words: int
    text: str


@dataclass
class Counts:
    """They add up to the same whole in any order, however the input was cut."""

    totals: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)
    guessed: Counter[str] = field(default_factory=Counter)
    first_reject: list[str] = field(default_factory=list)  # its shard, and what to say of it
    schemas: dict[str, str] = field(default_factory=dict)  # of documents, each with its first shard

    def add(self, other: Counts) -> None:
        self.totals.update(other.totals)
        self.origins.update(other.origins)
        self.guessed.update(other.guessed)
        if len(self.guessed) > GUESSED_WORDS_HELD:
            self.keep_commonest(GUESSED_WORDS_HELD // 10)
        self.first_reject = min(filter(None, (self.first_reject, other.first_reject)), default=[])
        for schema, shard in other.schemas.items():
            self.schemas[schema] = min(shard, self.schemas.get(schema, shard))

    def keep_commonest(self, guessed: int) -> None:
        self.guessed = Counter(dict(self.guessed.most_common(guessed)))

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Counts:
        totals, origins, guessed = (Counter(stored[n]) for n in ("totals", "origins", "guessed"))
        return cls(totals, origins, guessed, stored["first_reject"], stored["schemas"])


def metrics(counts: Counts, files: int, seconds: float) -> dict[str, Any]:
    totals = counts.totals

    def a_word(count: int) -> float:
        return round(count / max(totals["words"], 1), 6)

    guessed = sorted(counts.guessed.items(), key=lambda item: (-item[1], item[0]))
    return {
        "version": OUTPUT_VERSION,
        "files": files,
        "shards": totals["shards"],
        "documents": totals["documents"],
        "sentences": totals["sentences"],
        "words": totals["words"],
        "rejects": totals["rejects"],
        "rejected_words": totals["rejected_words"],
        "first_reject": counts.first_reject[1] if counts.first_reject else None,
        "foreign_share": a_word(totals["foreign_words"]),
        "origins": {origin: a_word(count) for origin, count in counts.origins.items()},
        "ambiguity": {
            "analyses_a_word": a_word(totals["analyses"]),
            "ambiguous_share": a_word(totals["ambiguous_words"]),
        },
        "commonest_guessed": dict(guessed[:GUESSED_WORDS_LISTED]),
        "speed": {
            "seconds": round(seconds, 2),
            "words_per_second": round((totals["words"] - totals["kept_words"]) / seconds),
            "words_from_earlier_runs": totals["kept_words"],
        },
    }
