"""What the sentence network is told of each distinct token: its look, and its first reading.

Traits are hashes of strings and never ids, so that the network outlives a rebuilt lexicon.
"""

import unicodedata
import zlib

import numpy as np

from morph._native.loader import kernel
from morph.analysis import Origin
from morph.arrays.buffers import Bytes, Ints, padded
from morph.arrays.ragged import Table, columns
from morph.lexicon.letters import NINE, ZERO, mix
from morph.lexicon.tagset import Tagset
from morph.tokenizer.characters import MARK, UPPER, kind_at
from morph.tokenizer.knowledge import FirstReadings
from morph.tokenizer.roles import NUMBER

# `sort` is the role with the word class, and `status` how well the analyser knows the word.
Trait = columns("role flags form ending last size sort tag status")
SMALL, FINITE, CONJUNCTION, COORDINATOR, NAME, ORDINARY = (1 << bit for bit in range(6))
TagTrait = columns("flags word_class tag")

CLASS_FLAGS = {"CCONJ": CONJUNCTION | COORDINATOR, "SCONJ": CONJUNCTION, "PROPN": NAME}
TELLING_FEATURES = ("Case=", "Number=", "VerbForm=", "Person=", "Abbr=", "NumType=")
ENDING_LETTERS = 3
LONGEST_SIZE = 8
LEXICON = int(Origin.LEXICON)


def _tag_traits(upos: str, feats: str) -> tuple[int, int, int]:
    is_finite = "VerbForm=Fin" in feats or (upos in ("VERB", "AUX") and "Mood=" in feats)
    is_whole = "Abbr=Yes" not in feats and upos not in ("NUM", "X", "SYM") and "=Ord" not in feats
    flags = CLASS_FLAGS.get(upos, 0) | FINITE * is_finite | ORDINARY * is_whole
    telling = [each for each in feats.split("|") if each.startswith(TELLING_FEATURES)]
    names = f"{upos} {is_finite} {is_whole}", " ".join((upos, *telling))
    word_class, tag = (zlib.crc32(name.encode()) >> 1 for name in names)
    return flags, word_class, tag


class TraitFinder:
    def __init__(self, tagset: Tagset) -> None:
        self._tagset = tagset
        self._tags = np.empty((len(tagset), len(TagTrait)), np.int32)  # filled as tags occur
        self._filled: set[int] = set()

    def __call__(
        self,
        written: tuple[Bytes, Ints],
        texts: list[str],
        roles: Bytes,
        small: np.ndarray,
        readings: FirstReadings,
    ) -> Table:
        for tag in set(readings.tag_ids.take(readings.rows).tolist()) - self._filled:
            self._tags[tag] = _tag_traits(*self._tagset.row(tag)[1:])
            self._filled.add(tag)
        traits = np.empty((len(roles), len(Trait)), np.int32)
        folded = _folded(texts)
        _describe(*written, folded, roles, small, self._tags, readings, traits)
        return traits


def _folded(tokens: list[str]) -> Bytes:
    """Each closed by a zero, which the scanner takes for a space and so leaves in no token.

    They are decomposed, since the kernel passes over marks: every way to type a word is the same.
    """
    text = "\0".join([token.replace("\0", " ") for token in tokens]).replace("Σ", "σ")
    return padded(unicodedata.normalize("NFKD", text.lower()).encode())


def _spell(data: Bytes, start: int, end: int, traits: Table, row: int) -> int:
    """Hashes the token from its end, blind to which digits it has. Returns its length."""
    hashed = size = 0
    for position in range(end - 1, start - 1, -1):
        kind, length = kind_at(data, position)
        if data[position] & 0xC0 == 0x80 or kind == MARK:
            continue
        for index in range(position, position + length):
            hashed = mix(hashed, ZERO if ZERO <= data[index] <= NINE else data[index] + 0)
        size += 1
        if size == 1:
            traits[row, Trait.last] = hashed
        if size <= ENDING_LETTERS:
            traits[row, Trait.ending] = hashed
    traits[row, Trait.form] = hashed
    return size


@kernel
def _describe(
    written: Bytes,
    written_offsets: Ints,
    data: Bytes,
    roles: Bytes,
    small: np.ndarray,
    tags: Table,
    readings: FirstReadings,
    traits: Table,
) -> None:
    firsts, tag_ids, origins, scores = readings
    end = -1
    for row in range(len(traits)):
        traits[row, Trait.role], traits[row, Trait.flags] = roles[row], small[row] * SMALL
        traits[row, Trait.last] = traits[row, Trait.ending] = 0
        start = end = end + 1
        while data[end]:
            end += 1
        size = _spell(data, start, end, traits, row)
        capitals = dots = 0
        for position in range(written_offsets[row], written_offsets[row + 1]):
            capitals += kind_at(written, position)[0] == UPPER
            dots |= written[position] == ord(".")
        first = firsts[row]
        role, tag, origin = traits[row, Trait.role], tag_ids[first], np.int64(origins[first])
        look = mix(role, (min(capitals, 2) + 4 * dots) << 8)
        traits[row, Trait.size] = mix(look, min(size, LONGEST_SIZE) << 16)
        traits[row, Trait.sort] = traits[row, Trait.tag] = traits[row, Trait.status] = look
        if role <= NUMBER:
            flags = tags[tag, TagTrait.flags] & (-1 if origin == LEXICON else ~ORDINARY)
            sureness = int(scores[first] > 0.5) + int(scores[first] > 0.9)
            traits[row, Trait.flags] |= flags
            traits[row, Trait.sort] = mix(look, tags[tag, TagTrait.word_class])
            traits[row, Trait.tag] = mix(traits[row, Trait.flags] & SMALL, tags[tag, TagTrait.tag])
            traits[row, Trait.status] = mix(
                look, (flags & NAME) << 16 | origin << 8 | sureness << 12
            )
