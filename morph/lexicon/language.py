"""A language as data: all that a model's lexicon is compiled from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from morph.lexicon.patterns import Lexeme, Pattern


class Reading(NamedTuple):
    """One line of training or gold data."""

    form: str
    lemma: str | None  # None where the data has tags only
    tag: str
    count: int = 1  # type: ignore[assignment]  # tokens of the form


class GoldWord(NamedTuple):
    """A word of a treebank. Labels that the treebank lacks are None."""

    form: str
    lemma: str | None = None
    upos: str | None = None
    feats: str | None = None  # may list only some of the word's features
    tag: str | None = None


class Tail(NamedTuple):
    """An enclitic that follows whole forms, such as -kin or -bym."""

    text: str
    tags: Mapping[str, str]  # each tag that it may follow, and the tag of the result
    words: tuple[str, ...] = ()  # the syntactic words that it is in running text: by, m
    needs: str = ""  # letters, one of which must be the last of `among` in the host
    among: str = ""  # -han needs a, o or u among the vowels; -hän takes any other host
    negated: bool = False  # the host must fail the test above

    def suits(self, host: str) -> bool:
        for letter in reversed(host if self.needs else ""):
            if letter in self.among or not self.among:
                return (letter in self.needs) != self.negated
        return self.negated or not self.needs


@dataclass
class Language:
    lexemes: Sequence[Lexeme]
    universal: Callable[[str], tuple[str, str]]  # a tag's UPOS and FEATS
    tails: Sequence[Tail] = ()
    # Patterns for open classes of stems, by the names in `morph.shapes.SHAPES`: 12 + :ssa.
    shapes: Mapping[str, Pattern] = field(default_factory=dict)
    # The tags that a compound's non-final part may have, each with a cost: 0 is usual, 3 rare.
    modifier_tags: Mapping[str, float] = field(default_factory=dict)
    head_tags: frozenset[str] = frozenset()  # those that its last part may have
    bound_tags: frozenset[str] = frozenset()  # modifiers that are never a word alone: ihmis-
    # The further tag that a reading has when a capitalised word is taken as a name.
    name_tags: Mapping[str, str] = field(default_factory=dict)
