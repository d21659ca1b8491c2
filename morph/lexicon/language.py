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


class Rewrite(NamedTuple):
    """A regular way to spell otherwise than the lexicon does: emi$ for ymi$."""

    typed: str  # ^ is the word's start, and $ its end
    meant: str
    cost: float = 2.0  # in nats. Up to 1 it applies to any word, and up to 2 to unknown names


class OpenClass(NamedTuple):
    """Any new stem with these endings is a word, whose lemma is the stem and `add`."""

    pattern: Pattern
    add: str = ""
    is_name: bool = False  # it takes the capitalised words, and other classes the rest
    chance: float = 0.02  # that a word which fits belongs to it
    harmony: Tail = Tail("", {})  # a tail that must suit the stem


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
    # Words chain with hyphens if their tags have the same value here, such as their case.
    agreement: Mapping[str, str] = field(default_factory=dict)
    joining_tags: frozenset[str] = frozenset()  # words with these also chain without: numerals
    rewrites: Sequence[Rewrite] = ()
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # a letter typed for another: w, v
    open_classes: Sequence[OpenClass] = ()
    counts: Mapping[str, float] = field(default_factory=dict)  # of lower-case forms in text
