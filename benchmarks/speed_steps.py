"""The steps of speed.py that need a process of their own: `speed_steps.py STEP ARGUMENT...`.

A timed step is given the analyser's name, the language, a text and its tokens.
"""

import random
import re
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import Any

import morph

LIST_WORDS, SINGLE_WORDS, UNKNOWN_WORDS = 1_000_000, 200_000, 100_000
SENTENCES, TABLE_LINES, SPACY_LINES = 3000, 15_000, 2000
SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^\W\da-zäöąćęłńóśźż])")
NEW_WORD = "blorpaton"  # loads all of a model


def tokens(model: str, source: str, target: str) -> None:
    """One token a line, as the peers read them."""
    from morph.model_folder.folder import resolve
    from morph.pipelines.readers import InputOptions, Span, read
    from morph.text.batch import WordBatch
    from morph.tokenizer import Tokenizer

    tokenizer = Tokenizer(resolve(model))
    with open(target, "w", encoding="utf-8") as file:
        items = read([Span(source, source)], InputOptions(), tokenizer)
        for batch in (item for item in items if isinstance(item, WordBatch)):
            file.writelines(f"{w}\n" for w in tokenizer.vocabulary.take(batch.word_ids).to_pylist())


def _first_lines(path: str, count: int) -> list[str]:
    with open(path, encoding="utf-8") as file:
        return [line[:-1] for line in islice(file, count)]


def _print_time(
    work: Callable[[list[str]], Any], texts: list[str], count: Callable[[Any], int] = len
) -> None:
    """The seconds for a word. `count` finds the number of words in the result."""
    work([NEW_WORD])
    started = time.process_time()
    result = work(texts)
    print((time.process_time() - started) / count(result))


def _peer(name: str, language: str) -> Callable[[str], Any]:
    if name == "simplemma":
        import simplemma

        return lambda word: simplemma.lemmatize(word, language)
    import morfeusz2

    return morfeusz2.Morfeusz().analyse


def in_list(name: str, language: str, _: str, path: str) -> None:
    words = _first_lines(path, LIST_WORDS)
    if name == "morph":
        _print_time(morph.load(language).analyze, words)
    else:
        analyze = _peer(name, language)
        _print_time(lambda words: list(map(analyze, words)), words)


def singly(name: str, language: str, _: str, path: str) -> None:
    if name == "morph":
        on_list = morph.load(language).analyze
    analyze = (lambda word: on_list([word])) if name == "morph" else _peer(name, language)
    _print_time(lambda words: [len(analyze(w)) for w in words], _first_lines(path, SINGLE_WORDS))


def _misspelt(word: str, rng: random.Random) -> str:
    place = rng.randrange(len(word))
    return word[:place] + rng.choice("aeiklmnoprstuy") + word[place + 1 :]


def guessed(_: str, language: str, __: str, path: str) -> None:
    """Distinct misspellings of a text's words; only those whose first analysis is a guess."""
    from morph.analysis import Origin

    rng, analyzer = random.Random(0), morph.load(language)
    known = [word for word in _first_lines(path, LIST_WORDS) if len(word) > 5 and word.isalpha()]
    words = list(dict.fromkeys(_misspelt(word, rng) for word in known))[:UNKNOWN_WORDS]
    batch = analyzer.analyze_batch(words)
    is_guess = batch.origins[batch.offsets[:-1]] == Origin.GUESS
    words = [word for word, kept in zip(words, is_guess, strict=True) if kept]
    _print_time(analyzer.analyze_batch, words, lambda batch: len(batch.tail_ids))


def _total_length(lists: Sequence[Sequence[Any]]) -> int:
    return sum(map(len, lists))


def sentences(_: str, language: str, path: str, __: str, again: bool = False) -> None:
    annotate = morph.load(language).annotate
    texts = [each for line in _first_lines(path, SENTENCES) for each in SENTENCE_END.split(line)]
    texts = list(filter(None, texts))[:SENTENCES]
    for text in texts if again else ():
        annotate(text)
    _print_time(lambda texts: [_total_length(annotate(text)) for text in texts], texts, sum)


sentences_again = partial(sentences, again=True)


def table(_: str, language: str, path: str, __: str) -> None:
    _print_time(morph.load(language).annotate_texts, _first_lines(path, TABLE_LINES))


def in_spacy(_: str, language: str, path: str, __: str) -> None:
    """With spaCy's own tokenizer."""
    import spacy

    import morph.spacy_component  # noqa: F401 (an installed package has it as an entry point)

    nlp = spacy.blank(language)
    nlp.add_pipe("morph")
    _print_time(lambda texts: list(nlp.pipe(texts)), _first_lines(path, SPACY_LINES), _total_length)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
