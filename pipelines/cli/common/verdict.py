"""The exit status of a finished job, and the reasons for it."""

import argparse
from typing import Any

from morph.pipelines.cli.common.terminal import say

NEEDS_A_LOOK = 3
MOSTLY = 0.5
FEWEST_WORDS = 10  # to judge a language by


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def verdict(metrics: dict[str, Any], args: argparse.Namespace, where_rejects_are: str) -> int:
    has_too_many = metrics["rejects"] > args.max_rejects
    if metrics["rejects"]:
        say(
            f"left out {counted(metrics['rejects'], 'malformed piece')} of input"
            f" ({counted(metrics['rejected_words'], 'word')}), {where_rejects_are}"
            f"{'; --max-rejects can allow that' if has_too_many else ''}."
            f" The first: {metrics['first_reject']}"
        )
    if is_foreign := metrics["foreign_share"] > MOSTLY and metrics["words"] >= FEWEST_WORDS:
        say(
            f"{metrics['foreign_share']:.0%} of the words are in sentences that are foreign to the"
            f" model {args.model}: is it the right --model for this language?"
        )
    return NEEDS_A_LOOK if has_too_many or is_foreign else 0
