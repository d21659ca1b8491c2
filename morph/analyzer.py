"""The analyser: one engine that runs any model folder."""

import functools
import gc
import importlib
import itertools
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from morph.analysis import Analysis, AnalysisBatch, AnnotatedWord, Form
from morph.cascade import steps
from morph.cascade.open_classes import add_open_classes
from morph.cascade.ranking import WEIGHTS, Ranker, Results, new_results, rank, trust_table
from morph.cascade.results import joined, to_analyses, to_sets, trimmed
from morph.cascade.store import Store
from morph.cascade.workspace import CERTAIN, CHUNK, MAX_READINGS, Word, Workspace, new_workspace
from morph.errors import MorphError
from morph.guessers import GUESSERS
from morph.guessers.base import BACKENDS, Guesser
from morph.lexicon.shapes import ADDRESS, HANDLE, HASHTAG, NO_SHAPE, SHAPES, ShapeFinder, normalize
from morph.lexicon.tables import MAX_LENGTH, Lexicon, lexicon_of, takes_new_parts
from morph.lexicon.tagset import Tagset
from morph.lexicon.typography import is_plain, repaired
from morph.model_folder.files import LEXICON_FILE, RANKER_FILE
from morph.model_folder.folder import ModelFolder

if TYPE_CHECKING:
    import pyarrow as pa

    from morph.context.model import ContextModel
    from morph.lexicon.generation import Generator, Paradigm

CACHED_WORDS = 400_000
USUAL_LETTERS = CHUNK * MAX_LENGTH


def load(
    model: str | Path,
    *,
    lexicon: str | Path | None = None,
    threshold: float | None = None,
    max_analyses: int | None = None,
    guess: bool = True,
    backend: str = "onnx",
) -> Analyzer:
    """Opens a bundled model ("fi", "pl") or a model folder.

    `lexicon` is a file of your own entries. Analyses that score under `threshold` are dropped, as
    are those past `max_analyses`; a word's best always stays.
    """
    if threshold is not None and not 0 <= threshold <= 1:
        raise MorphError(f"the threshold must be between 0 and 1, not {threshold}")
    if max_analyses is not None and max_analyses < 1:
        raise MorphError(f"the most analyses a word must be at least 1, not {max_analyses}")
    if backend not in BACKENDS:
        raise MorphError(f"the backend must be one of {', '.join(BACKENDS)}, not {backend!r}")
    return Analyzer(model, lexicon, threshold, max_analyses, guess, backend)


class Analyzer:
    """A loaded model. It is safe to share between threads, and pickles as its settings."""

    def __init__(
        self,
        model: str | Path,
        lexicon: str | Path | None,
        threshold: float | None,
        max_analyses: int | None,
        guess: bool,
        backend: str,
    ) -> None:
        self._settings = (model, lexicon, threshold, max_analyses, guess, backend)
        self.folder = folder = ModelFolder.open(model)
        manifest, arrays = folder.manifest, folder.read_arrays(LEXICON_FILE)
        self.lexicon = lexicon_of(arrays)
        self.tagset = Tagset.from_arrays(arrays)
        self.tail_words = [tuple(words) for words in manifest.tail_words]
        self.user_lexicon: Lexicon | None = None
        self.user_forms: tuple[str, ...] = ()  # the entries that a tokenizer might split
        if lexicon is not None:
            from morph.lexicon.user_lexicon import add_user_lexicon

            added = add_user_lexicon(self.lexicon, self.tagset, Path(lexicon))
            self.lexicon, self.user_lexicon, self.tagset, self.user_forms = added
        weights = np.zeros(0, np.int16)
        if folder.has(RANKER_FILE):
            weights = folder.read_arrays(RANKER_FILE)["weights"]
            weights.resize(WEIGHTS + len(self.tagset), refcheck=False)  # a user's tags weigh 0
        self._steps = steps.step_bits(manifest.steps)
        self._joins_user_entries = bool(self._steps & steps.COMPOUNDS) and takes_new_parts(
            self.lexicon
        )
        self._shape_of = ShapeFinder(manifest.alphabet, bool(self._steps & steps.AS_TYPED))
        self._shape_patterns = {SHAPES.index(name): row for name, row in manifest.shapes.items()}
        if ADDRESS in self._shape_patterns:
            for shape in (HANDLE, HASHTAG):
                self._shape_patterns.setdefault(shape, self._shape_patterns[ADDRESS])
        self._guesses, self._backend = guess and manifest.guesser is not None, backend
        self._has_open_classes = guess and len(self.lexicon.open_classes) > 0
        least_chance, least_score, least_share = manifest.threshold, 0.0, manifest.least_share
        if threshold is not None:
            least_chance, least_score, least_share = 0, threshold, 0
        self._least_chance = round(least_chance * CERTAIN)
        most = min(max_analyses or MAX_READINGS, MAX_READINGS)
        self._ranker = Ranker(
            weights,
            round(least_score * CERTAIN),
            round(least_share * CERTAIN),
            most,
            trust_table(manifest.calibration),
        )
        self._cache: dict[str, tuple[Analysis, ...]] = {}
        self._local = threading.local()

    def __reduce__(self) -> tuple[Any, ...]:
        return Analyzer, self._settings

    def analyze(self, words: Iterable[str]) -> list[list[Analysis]]:
        """Each word's analyses, best first. Equal words in one call share one list."""
        words = words if type(words) is list else _listed(words)
        cache = self._cache
        if len(words) == 1:
            return [list(cache.get(words[0]) or self._learn(words)[0])]
        # One pass hands out a list for each distinct word; the lists are filled afterwards.
        lists: defaultdict[str, list[Analysis]] = defaultdict(list)
        with _collector_paused(len(words) > CHUNK):
            answer = list(map(lists.__getitem__, words))
            new, empty = [], []
            for word, listed in lists.items():
                if known := cache.get(word):
                    listed += known
                else:
                    new.append(word)
                    empty.append(listed)
            # Chunk by chunk, while the new objects are in the processor's cache.
            for rows in (slice(start, start + CHUNK) for start in range(0, len(new), CHUNK)):
                for listed, analyses in zip(empty[rows], self._learn(new[rows]), strict=True):
                    listed += analyses
        return answer

    def _learn(self, chunk: list[str]) -> list[tuple[Analysis, ...]]:
        """Analyses distinct words, and caches those of a usual length."""
        [results] = self.ranked(chunk)
        sets = to_sets(results, self.tagset)
        if len(self._cache) + len(chunk) > CACHED_WORDS:
            self._cache = {}  # replaced, not cleared: other threads may be reading it
        is_usual = map(MAX_LENGTH.__ge__, map(len, chunk))
        self._cache.update(itertools.compress(zip(chunk, sets, strict=True), is_usual))
        return sets

    def analyze_batch(self, words: Sequence[str]) -> AnalysisBatch:
        """The same as columns, with no cache: the fast way for many distinct words."""
        return Store(self.ranked(_listed(words))).to_batch()

    def knows(self, words: Sequence[str]) -> NDArray[np.bool_]:
        """Whether the lexicon has each word exactly as it is written."""
        known = [np.zeros(0, bool)]
        for start in range(0, len(words), CHUNK):
            chunk = words[start : start + CHUNK]
            work = self._lay_out(chunk)
            work.words[: len(chunk), Word.shape] = NO_SHAPE
            steps.propose(self.lexicon, work, len(chunk), 0)
            known.append(work.words[: len(chunk), Word.readings] > 0)
        return np.concatenate(known)

    def tag(self, sentences: Iterable[Iterable[str]]) -> list[list[Analysis]]:
        """For each word of each sentence, the analysis that its context favours."""
        return self.tag_with_confidence(sentences)[0]

    def tag_with_confidence(
        self, sentences: Iterable[Iterable[str]]
    ) -> tuple[list[list[Analysis]], NDArray[np.float32]]:
        """The same, and the probability of each choice, word after word."""
        listed = [_listed(sentence) for sentence in _listed(sentences)]
        offsets = [0, *itertools.accumulate(map(len, listed))]
        ids: defaultdict[str, int] = defaultdict(itertools.count().__next__)
        tokens = np.fromiter(map(ids.__getitem__, itertools.chain(*listed)), np.int32)
        words = list(ids)
        results, context = self.results(words), self.context  # threads may each load their own
        described = context.describe(words, results)
        choices, chances = context.choose(described, tokens, np.array(offsets))
        rows, places = np.unique(described.choices[tokens, 0] + choices, return_inverse=True)
        with _collector_paused(len(tokens) > CHUNK):
            analyses = to_analyses(results._replace(readings=results.readings[rows]), self.tagset)
            chosen = list(map(analyses.__getitem__, places.tolist()))
            return [chosen[start:end] for start, end in itertools.pairwise(offsets)], chances

    def annotate(self, text: str) -> list[list[AnnotatedWord]]:
        """The text's sentences, with each word's reading chosen in context if the model can."""
        from morph.text.texts import Sentences

        return self._per_thread(Sentences).annotate(text)

    def annotate_texts(self, texts: Iterable[str | None]) -> pa.Table:
        """The same for a list or a pandas, Polars or Arrow column, in the nested layout."""
        from morph.text.texts import Tables

        return self._per_thread(Tables).annotate(
            _listed(texts) if isinstance(texts, str) else texts
        )

    def _per_thread[Kind](self, kind: Callable[[Analyzer], Kind]) -> Kind:
        """This thread's instance of the class."""
        own = vars(self._local)
        if kind.__name__ not in own:
            own[kind.__name__] = kind(self)
        return own[kind.__name__]

    def generate(
        self, lemma: str, *, upos: str | None = None, feats: str | None = None
    ) -> list[Form]:
        """The lemma's forms; only those of `upos`, and with all of `feats`, if these are given."""
        with _collector_paused(True):  # a Finnish lemma has thousands of forms
            return self._generator.forms_of(self.paradigm(lemma, upos, feats))

    def paradigm(self, lemma: str, upos: str | None, feats: str | None) -> Paradigm:
        """The same as columns."""
        return self._generator.paradigm(normalize(lemma), upos, feats, self._guesses)

    @functools.cached_property
    def _generator(self) -> Generator:
        from morph.lexicon.generation import Generator

        fills_gaps = "gaps" in self.folder.manifest.steps
        return Generator(self.lexicon, self.user_lexicon, self.tagset, self._head_of, fills_gaps)

    def _head_of(self, lemma: str) -> str:
        """A compound's last part, or any other lemma itself."""
        [analyses] = self.analyze([lemma])
        heads = (each.parts[-1] for each in analyses if each.parts and each.lemma == lemma)
        return next((head for head in heads if lemma.endswith(head)), lemma)

    @functools.cached_property
    def context(self) -> ContextModel:
        from morph.context.model import ContextModel

        return ContextModel(self.folder, self.tagset, self.lexicon.letters)

    @functools.cached_property
    def _guesser(self) -> Guesser:
        module = importlib.import_module(GUESSERS[self.folder.manifest.recipe])
        return module.load_guesser(self.folder, self.lexicon, self._backend)

    def results(self, words: Sequence[str]) -> Results:
        """Those of all the chunks, joined."""
        chunks = [Results(*map(np.array, results)) for results in self.ranked(words)]
        return joined(chunks or [trimmed(self._room(0)[1], 0, 0, 0)])

    def ranked(self, words: Sequence[str]) -> Iterator[Results]:
        """The results of each chunk, valid until the next is asked for."""
        for start in range(0, len(words), CHUNK):
            chunk = words[start : start + CHUNK]
            work, results = self.propose(chunk), self._local.room[1]
            counts = rank(self.lexicon, work, len(chunk), self._ranker, results)
            yield trimmed(results, len(chunk), *counts)

    def propose(self, chunk: Sequence[str]) -> Workspace:
        """This thread's workspace, with the unranked readings of up to CHUNK words."""
        work = self._lay_out(chunk)
        if self.user_lexicon:
            steps.add_user_entries(self.user_lexicon, work, len(chunk))
        wanted = steps.propose(self.lexicon, work, len(chunk), self._steps)
        if self.user_lexicon and self._joins_user_entries:
            steps.add_user_compounds(self.lexicon, self.user_lexicon, work, len(chunk))
        if wanted and self._guesses:
            self._guesser.add_guesses(work, work.listed[:wanted], self._least_chance)
        if self._has_open_classes:
            add_open_classes(self.lexicon, work, len(chunk))
        return work

    def _lay_out(self, chunk: Sequence[str], changed: list[int] | None = None) -> Workspace:
        """`changed` lists the repaired words, once the chunk is in plain characters."""
        work = self._room(sum(map(len, chunk)))[0]
        unusual = steps.lay_out(self.lexicon, work, chunk)
        if changed is None and not is_plain("\0".join([chunk[index] for index in unusual])):
            plain, changed = list(chunk), []
            for index in (index for index in unusual if not is_plain(chunk[index])):
                plain[index] = normal = normalize(chunk[index])
                if self._steps & steps.AS_TYPED:
                    plain[index] = self._repaired(chunk[index])
                    changed += [index] * (plain[index] != normal)
            return self._lay_out(plain, changed)
        if changed:
            work.words[changed, Word.repaired] = 1
        words = work.words.data
        for index in unusual:
            shape, stem = self._shape_of(chunk[index])
            if shape in self._shape_patterns:
                words[index, Word.shape], words[index, Word.shape_end] = shape, stem
                words[index, Word.shape_pattern] = self._shape_patterns[shape]
        return work

    def _repaired(self, word: str) -> str:
        spellings = repaired(word)
        return spellings[self.knows(spellings).argmax() if len(spellings) > 1 else 0]

    def _room(self, letters: int) -> tuple[Workspace, Results]:
        room = getattr(self._local, "room", None)
        if room is None or len(room[0].text) != max(letters, USUAL_LETTERS):
            work = new_workspace(max(letters, USUAL_LETTERS))
            room = self._local.room = work, new_results(work)
        return room


def _listed(items: Iterable[Any]) -> list[Any]:
    if isinstance(items, str):
        raise TypeError(f"expected a list, not the string {items[:40]!r}: put it in brackets")
    return list(items)


@contextmanager
def _collector_paused(worthwhile: bool) -> Iterator[None]:
    """Analyses hold no cycles, yet the collector would scan them over and over as they pile up."""
    paused = worthwhile and gc.isenabled()
    if paused:
        gc.disable()
    try:
        yield
    finally:
        if paused:
            if not gc.get_freeze_count():  # or a user's frozen objects would thaw
                gc.freeze()
                gc.unfreeze()  # they are now old objects, without having been scanned
            gc.enable()
