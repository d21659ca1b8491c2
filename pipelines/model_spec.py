"""A model and its settings as a small value that can be sent to workers."""

import hashlib
import os
import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import morph
from morph.errors import MorphError
from morph.model_folder.folder import BUNDLED, ModelFolder
from morph.pipelines import storage

if TYPE_CHECKING:
    from morph.analyzer import Analyzer

_loading = threading.Lock()


@dataclass(frozen=True)
class ModelSpec:
    """The arguments of `morph.load`. The model and the lexicon may also be in a bucket."""

    model: str
    lexicon: str | None = None
    threshold: float | None = None
    max_analyses: int | None = None
    guess: bool = True
    backend: str = "onnx"
    launched_with: str | None = None  # a digest of the launcher's files, for workers to check

    def __post_init__(self) -> None:
        # Path("./fi") is spelt "fi", but means a folder.
        if isinstance(self.model, os.PathLike):
            object.__setattr__(self, "model", os.path.join(".", self.model))
        if isinstance(self.lexicon, os.PathLike):
            object.__setattr__(self, "lexicon", os.fspath(self.lexicon))

    def load(self) -> Analyzer:
        """This process's analyser, shared by its threads."""
        with _loading:
            # A long-lived worker must notice that a model was retrained in place.
            files = [*map(str, self._folder().files()), *self._lexicon_files()]
            return _load(self, tuple(os.stat(file).st_mtime_ns for file in files))

    def fingerprint(self) -> str:
        """Changes whenever the answers may, but not when the files merely move."""
        settings = (self.threshold, self.max_analyses, self.guess, self.backend)
        return hashlib.sha256(repr((self._content(), settings)).encode()).hexdigest()[:16]

    def _content(self) -> str:
        digest = hashlib.sha256(self._folder().fingerprint().encode())
        for file in self._lexicon_files():
            if os.path.exists(file) and not os.path.isfile(file):
                raise MorphError(f"{file}: each worker reads the lexicon, so it must be a file")
            digest.update(storage.read_bytes(file))
        return digest.hexdigest()[:16]

    def staged(self, shared_folder: str) -> ModelSpec:
        """The same model, with whatever only this machine has copied where workers reach it."""
        fingerprint, folder = self._content(), self._folder()
        spec = replace(self, launched_with=fingerprint)
        is_bundled = folder.path.parent == BUNDLED and self.model == folder.path.name
        if not is_bundled and not storage.is_remote(self.model):
            spec = replace(spec, model=storage.join(shared_folder, fingerprint, "model"))
            for file in folder.files():
                storage.copy(str(file), storage.join(spec.model, file.name))
        if self.lexicon and not storage.is_remote(self.lexicon):
            name = os.path.basename(self.lexicon)
            lexicon = storage.join(shared_folder, fingerprint, "lexicon", name)
            storage.copy(self.lexicon, lexicon)
            spec = replace(spec, lexicon=lexicon)
        return spec

    def _folder(self) -> ModelFolder:
        return ModelFolder.open(self._fetch(self.model))

    def _lexicon_files(self) -> list[str]:
        return [self._fetch(self.lexicon)] if self.lexicon else []

    def _fetch(self, path: str) -> str:
        return storage.fetch(str(path), self.launched_with)


def as_spec(model: str | os.PathLike | ModelSpec) -> ModelSpec:
    return model if isinstance(model, ModelSpec) else ModelSpec(model)  # type: ignore[arg-type]


@lru_cache(maxsize=2)
def _load(spec: ModelSpec, modified: tuple[int, ...]) -> Analyzer:
    if spec.launched_with and spec._content() != spec.launched_with:
        raise MorphError(
            f"{spec.model}: a worker's model or lexicon differs from the one that the job began"
            " with; install the same version of morph everywhere"
        )
    return morph.load(
        spec._fetch(spec.model),
        lexicon=next(iter(spec._lexicon_files()), None),
        threshold=spec.threshold,
        max_analyses=spec.max_analyses,
        guess=spec.guess,
        backend=spec.backend,
    )
