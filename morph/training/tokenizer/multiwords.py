"""Learns the tokens that are several words: by rules for their endings, and by a list."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from morph.lexicon.patterns import shared_length
from morph.tokenizer.multiwords import SHORTEST_HOST, split_ending
from morph.training.tokenizer.damage import Text

Splits = dict[str, list[str]]

MOST_CONTEXT = 4  # letters of the first word that an ending may take in
FEWEST_TOKENS = 4  # distinct ones, that an ending must split rightly
LEAST_PRECISION = 0.75


def _usual_splits(texts: Iterable[Text]) -> Splits:
    """Each token's commonest words, in lower case."""
    seen: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for token, count in Counter(token for text in texts for token in text).items():
        words = token.words if len(token.words) > 1 else (token.text,)
        seen[token.text.lower()][tuple(word.lower() for word in words)] += count
    return {token: list(counts.most_common(1)[0][0]) for token, counts in seen.items()}


def _endings(splits: Splits) -> Splits:
    """The shortest endings that are seldom wrong."""
    support: Counter[tuple[str, tuple[str, ...]]] = Counter()
    for token, (host, *others) in splits.items():
        kept = min(shared_length(token, host), len(token) - 1) if others else 0
        for start in range(max(SHORTEST_HOST, kept - MOST_CONTEXT), kept + 1):
            support[token[start:], (host[start:], *others)] += 1
    wanted = {ending for ending, _ in support}
    uses = Counter(
        token[start:]
        for token in splits
        for start in range(SHORTEST_HOST, len(token))
        if token[start:] in wanted
    )
    endings: Splits = {}
    for (ending, words), count in sorted(support.items(), key=lambda row: (len(row[0][0]), row)):
        is_sound = count >= max(FEWEST_TOKENS, LEAST_PRECISION * uses[ending])
        stem = "x" * SHORTEST_HOST
        if is_sound and split_ending(stem + ending, endings) != [stem + words[0], *words[1:]]:
            endings[ending] = list(words)
    return dict(sorted(endings.items()))


def learn_multiwords(texts: Iterable[Text]) -> tuple[Splits, Splits]:
    """The endings, and the tokens that those get wrong; of which some are one word."""
    splits = _usual_splits(texts)
    endings = _endings(splits)
    wrong = (token for token in sorted(splits) if split_ending(token, endings) != splits[token])
    return endings, {token: splits[token] for token in wrong if token and all(splits[token])}
