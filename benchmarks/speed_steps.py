"""The steps of speed.py that need a process of their own: `speed_steps.py STEP ARGUMENT...`."""

import random
import sys
import time
from collections.abc import Callable
from itertools import islice
from typing import Any

WEB_TOKENS = 600_000
WEB_FLATTENING = 0.94  # of the frequencies, which brings the types to about 120,000
WEB_TYPOS = 0.04
LIST_WORDS, SINGLE_WORDS, UNKNOWN_WORDS = 1_000_000, 300_000, 200_000


def misspelt(word: str, rng: random.Random) -> str:
    place = rng.randrange(len(word))
    return word[:place] + rng.choice("aeiklmnoprstuy") + word[place + 1 :]


def web_text(target: str) -> None:
    """A stand-in for Finnish web text: words drawn by their frequency, and some misspelt."""
    import wordfreq

    rng, frequencies = random.Random(0), wordfreq.get_frequency_dict("fi", "large")
    weights = [frequency**WEB_FLATTENING for frequency in frequencies.values()]
    words = iter(rng.choices(list(frequencies), weights, k=WEB_TOKENS * 11 // 12))
    with open(target, "w", encoding="utf-8") as file:
        while sentence := list(islice(words, rng.randint(4, 18))):
            typed = [misspelt(w, rng) if rng.random() < WEB_TYPOS else w for w in sentence]
            file.write(" ".join(typed).capitalize() + rng.choice((". ", ". ", "? ", ".\n")))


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


def floor(*arguments: str) -> None:
    """`morph` with an analyser that does nothing: each word is its own lemma."""
    import numpy as np
    import pyarrow as pa

    from morph.analysis import AnalysisBatch
    from morph.analyzer import Analyzer
    from morph.pipelines.cli import main

    def unanalysed(_: Analyzer, words: Any) -> AnalysisBatch:
        rows, zeros = np.arange(len(words) + 1, dtype=np.int32), np.zeros(len(words), np.int32)
        parts = pa.ListArray.from_arrays(rows * 0, pa.array([], pa.string()))
        scores, origins = zeros.astype(np.float32), zeros.astype(np.uint8)
        lemmas = pa.array(words, pa.string())
        return AnalysisBatch(rows, rows[:-1], zeros, scores, origins, lemmas, parts, zeros - 1)

    Analyzer.analyze_batch = unanalysed  # type: ignore[method-assign,assignment]
    sys.argv[1:] = arguments
    sys.exit(main())


def _first_words(path: str, count: int) -> list[str]:
    with open(path, encoding="utf-8") as file:
        return [line[:-1] for line in islice(file, count)]


def _print_time(work: Callable[[list[str]], object], words: list[str]) -> None:
    work(["blorpaton"])  # loads the model
    started = time.perf_counter()
    work(words)
    print(len(words), time.perf_counter() - started)


def _analyser(name: str, language: str) -> Callable[[str], object]:
    if name == "morph":
        import morph

        analyze = morph.load(language).analyze
        return lambda word: analyze([word])
    if name == "simplemma":
        import simplemma

        return lambda word: simplemma.lemmatize(word, language)
    if name == "Morfeusz 2":
        import morfeusz2

        return morfeusz2.Morfeusz().analyse
    import libvoikko

    return libvoikko.Voikko(language).analyze


def in_list(name: str, language: str, path: str) -> None:
    import morph

    words = _first_words(path, LIST_WORDS)
    if name == "morph":
        _print_time(morph.load(language).analyze, words)
    else:
        analyze = _analyser(name, language)
        _print_time(lambda words: list(map(analyze, words)), words)


def singly(name: str, language: str, path: str) -> None:
    analyze = _analyser(name, language)
    _print_time(lambda words: all(analyze(w) or 1 for w in words), _first_words(path, SINGLE_WORDS))


def guesser(language: str, path: str) -> None:
    """Distinct misspellings of a text's words; only those whose first analysis is a guess."""
    import morph
    from morph.analysis import Origin

    rng, analyzer = random.Random(0), morph.load(language)
    known = [word for word in _first_words(path, LIST_WORDS) if len(word) > 5 and word.isalpha()]
    words = list(dict.fromkeys(misspelt(word, rng) for word in known))[:UNKNOWN_WORDS]
    batch = analyzer.analyze_batch(words)
    guessed = batch.origins[batch.offsets[:-1]] == Origin.GUESS
    _print_time(analyzer.analyze_batch, [w for w, kept in zip(words, guessed, strict=True) if kept])


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
