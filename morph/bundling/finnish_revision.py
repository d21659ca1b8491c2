"""Corrections that need the whole vocabulary in view."""

from collections.abc import Iterator, Sequence

from morph.bundling import finnish_grammar as grammar
from morph.bundling.finnish_frequency import Index
from morph.bundling.finnish_patterns import (
    forms_with,
    lexemes_of,
    pattern_of,
    retagged,
    word_class,
)
from morph.patterns import Lexeme

CLOSED_CLASS_PRIOR = 1.5
TWIN_PRIOR = 0.8
OBLIQUE_CASES = tuple(f"CASE={case}" for case in ("INE", "ELA", "ADE", "ABL", "ALL", "TRA"))


def revise(lexemes: Sequence[Lexeme]) -> list[Lexeme]:
    lexemes = merged(lexemes)
    index = Index(lexemes)
    written = [*_closed_classes(), *_compared_adverbs(lexemes)]
    replaced = {
        (form, word_class(lexeme)) for lexeme in written for form, tag in lexeme.forms()
    } | {(lexeme.lemma, "NOUN") for lexeme in written if lexeme.lemma.endswith(".")}
    kept = [
        lexeme
        for lexeme in lexemes
        if (lexeme.lemma, word_class(lexeme)) not in replaced
        and not _is_inflected_form(lexeme, lexemes, index)
    ]
    return merged([*kept, *written, *_twins(kept)])


def merged(lexemes: Sequence[Lexeme]) -> list[Lexeme]:
    """One lexeme, with the best prior, for the variants of a word that share a stem."""
    words: dict[tuple[str, str, str], Lexeme] = {}
    unions = {}
    for lexeme in lexemes:
        key = lexeme.lemma, lexeme.stem, word_class(lexeme)
        other = words.setdefault(key, lexeme)
        if other is lexeme:
            continue
        pair = id(other.pattern), id(lexeme.pattern)
        if pair not in unions:
            supplements = other.pattern + lexeme.pattern
            unions[pair] = pattern_of((suffix, tag) for _, suffix, tag in supplements)
        prior = max(other.frequency, lexeme.frequency)
        words[key] = other._replace(pattern=unions[pair], frequency=prior)
    return list(words.values())


def _uninflected(form: str, lemma: str, tag: str, prior: float) -> list[Lexeme]:
    return [Lexeme(lemma, form, pattern_of([("", tag)]), prior)]


def _closed_classes() -> Iterator[Lexeme]:
    for form, lemma, tag in grammar.closed_class_readings():
        yield from _uninflected(form, lemma, tag, CLOSED_CLASS_PRIOR)


def _compared_adverbs(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """nopeammin and nopeimmin, which TDT lemmatises as nopeasti."""
    adverbs = {lexeme.lemma for lexeme in lexemes if word_class(lexeme) == "ADV"}
    for adjective in lexemes:
        if word_class(adjective) != "ADJ":
            continue
        for genitive in forms_with(adjective, "CMP=POS", "NUM=SG", "CASE=GEN"):
            for lemma in {genitive[:-1] + "sti"} & adverbs:
                forms = [
                    (form, f"UPOS=ADV|CMP={degree}")
                    for degree in ("CMP", "SUP")
                    for form in forms_with(adjective, f"CMP={degree}", "CASE=INS")
                ]
                start = len(adjective.stem)
                endings = pattern_of((form[start:], tag) for form, tag in forms)
                yield from lexemes_of(lemma, adjective.stem, endings)


def _is_inflected_form(lexeme: Lexeme, lexemes: Sequence[Lexeme], index: Index) -> bool:
    """Whether the teacher lists as a word what is only a form: talossa, isompi, ihmis-."""
    upos, lemma = word_class(lexeme), lexeme.lemma
    if all("BOUND" in tag for _, _, tag in lexeme.pattern[:2]) and len(lexeme.pattern) == 1:
        signs: tuple[str, ...] = ("BOUND", "NUM=SG|CASE=NOM", "CASE=GEN")
    elif upos in ("ADJ", "NOUN") and lemma.endswith(("mpi", "in")):
        signs = ("CMP=CMP|NUM=SG|CASE=NOM", "CMP=SUP|NUM=SG|CASE=NOM")[: 2 if upos == "ADJ" else 1]
    elif upos == "NOUN" and len(lemma) > 6 and lemma.endswith(("ssa", "ssä", "lle", "ltä", "llä")):
        signs = OBLIQUE_CASES
    else:
        return False
    return any(
        tag.endswith(signs + ("BOUND=YES",) * ("BOUND" in signs))
        and len(lexemes[number].pattern) > 1
        and lexemes[number].lemma.islower()
        and lexemes[number] is not lexeme
        and ("BOUND" in signs or lexemes[number].lemma != lemma)
        for number, tag in index.whole(lemma)
    )


def _twins(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """Words that TDT puts in either of two classes, by their use, and the teacher in one."""
    known = {(lexeme.lemma, word_class(lexeme)) for lexeme in lexemes}
    for lexeme in lexemes:
        upos = word_class(lexeme)
        if upos == "ADP" and (lexeme.lemma, "ADV") not in known:
            pattern = retagged(lexeme.pattern, ("UPOS", "ADV"), ("ADPTYPE", ""))
            yield lexeme._replace(pattern=pattern, frequency=TWIN_PRIOR)
