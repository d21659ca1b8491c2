"""`_metrics.json`, the counts that each shard keeps for it, and the lines of `_rejects`."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, TypedDict

from .output import OUTPUT_VERSION

GUESSED_WORDS_LISTED = 50


class Rejected(TypedDict):
    source: str
    place: str
    cause: str
    words: int
    text: str


@dataclass
class Counts:
    """Sums only, so that shards add up to the same whole however the input was cut."""

    totals: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)
    guessed: Counter[str] = field(default_factory=Counter)
    first_reject: str | None = None

    def add(self, later: Counts) -> None:
        self.totals.update(later.totals)
        self.origins.update(later.origins)
        self.guessed.update(later.guessed)
        self.first_reject = self.first_reject or later.first_reject

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Counts:
        totals, origins, guessed = (Counter(stored[n]) for n in ("totals", "origins", "guessed"))
        return cls(totals, origins, guessed, stored["first_reject"])


def metrics(counts: Counts, files: int, seconds: float) -> dict[str, Any]:
    totals = counts.totals

    def a_word(count: int) -> float:
        return round(count / max(totals["words"], 1), 6)

    guessed = sorted(counts.guessed.items(), key=lambda item: (-item[1], item[0]))
    return {
        "version": OUTPUT_VERSION,
        "files": files,
        "shards": totals["shards"],
        "sentences": totals["sentences"],
        "words": totals["words"],
        "rejects": totals["rejects"],
        "rejected_words": totals["rejected_words"],
        "first_reject": counts.first_reject,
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
