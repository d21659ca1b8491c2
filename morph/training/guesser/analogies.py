"""Learns analogies from the pairs of similar forms in a lexicon."""

import numpy as np

from morph._native.loader import kernel
from morph.arrays.ragged import Table, columns, columns_of, owners_of, spans
from morph.cascade import steps
from morph.cascade.workspace import CERTAIN, CHUNK, Workspace, new_workspace
from morph.guessers.analogies import MOST_KIN, Analogies, Kin, list_kin
from morph.guessers.candidates import Guide
from morph.guessers.neighbours import Neighbour
from morph.lexicon.compiler import Compiled, stable_hash
from morph.lexicon.letters import mix
from morph.lexicon.tables import MAX_LENGTH, LexemeRow, Lexicon, PatternRow, SupplementRow
from morph.lexicon.tagset import components_of
from morph.training.guesser.variants import beginnings, start_edits, tag_variants

MOST_FORMS = 80_000
EDITS_A_PAIR = 6
LEAST_COUNT = 2
LEAST_RELIABILITY = 0.03
Pair = columns("word kin pair start")


def learn_analogies(
    compiled: Compiled, guide: Guide, tag_classes: Table, has_lemmas: bool
) -> Analogies:
    """`tag_classes` has for each tag the class that an analogy proposes it under."""
    lexicon = compiled.lexicon
    hashes = ([*map(_code_of, components_of(tag)), 0] for tag in compiled.tagset.ids)
    codes = np.array([np.bitwise_xor.reduce(each) for each in hashes], np.int64)
    tags = np.flatnonzero(tag_classes)
    coded = columns_of(codes[tags], tag_classes[tags])[np.argsort(codes[tags])]

    def codes_of(lexemes: Table) -> tuple[Table, Table]:
        """The codes of the lexemes' tags, and for each the index of its lexeme."""
        patterns = lexicon.lexemes[lexemes, LexemeRow.pattern]
        starts = lexicon.patterns[:, PatternRow.first_supplement]
        sizes = starts[patterns + 1] - starts[patterns]
        found = codes[lexicon.supplements[spans(starts[patterns], sizes), SupplementRow.tag]]
        return found, owners_of(sizes)

    words, kin, pairs, related = _pairs(compiled, guide)
    kin_codes, rows = codes_of(kin)
    pairs, words, related = pairs[rows].astype(np.int64), words[rows], related[rows]
    own_codes, cases = codes_of(words[related])
    seen = pairs[related][cases] << 31 | kin_codes[related][cases] ^ own_codes
    keys, counts = np.unique(seen, return_counts=True)
    order = np.lexsort((-counts, keys >> 31))
    keys, counts = keys[order], counts[order]
    ranks = np.arange(len(keys)) - np.searchsorted(keys >> 31, keys >> 31)
    kept = (counts >= LEAST_COUNT) & (ranks < EDITS_A_PAIR)
    edit_pairs, edits, counts = keys[kept] >> 31, keys[kept] & (1 << 31) - 1, counts[kept]

    # An edit is tried wherever it yields a tag that exists.
    situations, times = np.unique(pairs << 31 | kin_codes, return_counts=True)
    first, last = (
        np.searchsorted(edit_pairs, situations >> 31, side) for side in ("left", "right")
    )
    tried, sizes = spans(first, last - first), last - first
    applies = np.isin(np.repeat(situations & (1 << 31) - 1, sizes) ^ edits[tried], codes[tags])
    trials = np.bincount(tried, np.repeat(times, sizes) * applies, len(edits))
    # Less one: a single word with many neighbours can make an edit look sure.
    reliability = np.minimum(1, (counts - 1) / (trials + 2))
    table = columns_of(edit_pairs, edits, reliability * CERTAIN)
    analogies = Analogies(table[reliability >= LEAST_RELIABILITY], codes.astype(np.int32), coded)
    if not has_lemmas:  # in the whole data: a fold may be empty, but must give the same evidence
        return analogies
    return analogies._replace(
        variants=tag_variants(compiled, guide, codes),
        changes=columns_of(*np.unique(seen & (1 << 31) - 1, return_counts=True)),
        beginnings=beginnings(compiled),
        starts=start_edits(compiled, guide, codes),
    )


def _code_of(component: str) -> int:
    """A CRC alone is linear, so Number[abs] and Number[erg] could swap values unnoticed."""
    return mix(stable_hash(component), 0)


def _pairs(compiled: Compiled, guide: Guide) -> tuple[Table, Table, Table, Table]:
    """Lexemes beside their kin, with the pair of endings and whether the two share a lemma."""
    lexicon, lexemes = compiled.lexicon, compiled.lexemes
    work, found = new_workspace(CHUNK * MAX_LENGTH), np.empty((CHUNK * MOST_KIN, 4), np.int32)
    sample = np.arange(0, len(lexemes), 1 + len(lexemes) // MOST_FORMS)
    parts = [found[:0]]
    for start in range(0, len(sample), CHUNK):
        chunk = sample[start : start + CHUNK]
        stems = [lexemes[lexeme].stem[-MAX_LENGTH:] for lexeme in chunk.tolist()]
        steps.lay_out(lexicon, work, stems)
        parts.append(found[: _list_pairs(lexicon, guide, work, chunk, found)].copy())
    words, kin, pairs, starts = np.concatenate(parts).T
    ids: dict[str, int] = {}
    stem_ids = np.array([ids.setdefault(lexeme.stem, len(ids)) for lexeme in lexemes])
    # A form paired with itself shows which tags share a form.
    others = (stem_ids[words] != stem_ids[kin]) | (words == kin) & (starts == 0)
    words, kin, pairs, starts = words[others], kin[others], pairs[others], starts[others]
    related = guide.kin_lemmas[words] == guide.kin_lemmas[kin]
    heads = np.flatnonzero(~related & (starts > 0))
    related[heads] = [
        lexemes[word].lemma[start:] == lexemes[head].lemma
        for word, head, start in zip(
            *(each[heads].tolist() for each in (words, kin, starts)), strict=True
        )
    ]
    return words, kin, pairs, related


@kernel
def _list_pairs(
    lexicon: Lexicon, guide: Guide, work: Workspace, lexemes: Table, found: Table
) -> int:
    count, kin = 0, work.features
    for word in range(len(lexemes)):
        for row in range(list_kin(lexicon, guide, work, word)):
            found[count, Pair.word], found[count, Pair.kin] = (
                lexemes[word],
                kin[row, Neighbour.lexeme],
            )
            found[count, Pair.pair], found[count, Pair.start] = (
                kin[row, Kin.pair],
                kin[row, Kin.start],
            )
            count += 1
    return count
