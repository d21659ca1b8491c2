"""A model and its settings as a small value that can be sent to workers."""

import hashlib
import os
import threading
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import morph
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

    def load(self) -> "Analyzer":
        """This process's analyser, shared by its threads."""
        with _loading:
            return _load(self, self._marks())

    def fingerprint(self) -> str:
        """Changes whenever the answers may, but not when the files merely move."""
        digest = hashlib.sha256(repr(replace(self, model="", lexicon=None)).encode())
        for file in storage.list_folder(str(self._folder())):
            digest.update(
                file.name.encode() + hashlib.sha256(storage.read_bytes(file.path)).digest()
            )
        if self.lexicon:
            digest.update(storage.read_bytes(storage.fetch(self.lexicon)))
        return digest.hexdigest()

    def staged(self, folder: str) -> "ModelSpec":
        """The same model, with whatever only this machine has copied to a shared folder."""
        spec, folder = self, storage.join(folder, self.fingerprint()[:16])
        is_bundled = self._folder() == Path(morph.__file__).parent / "models" / self.model
        if not storage.is_remote(self.model) and (os.path.isabs(self.model) or not is_bundled):
            spec = replace(spec, model=storage.join(folder, "model"))
            for file in storage.list_folder(str(self._folder())):
                storage.copy(file.path, storage.join(spec.model, file.name))
        if self.lexicon and not storage.is_remote(self.lexicon):
            lexicon = storage.join(folder, "lexicon", os.path.basename(self.lexicon))
            storage.copy(self.lexicon, lexicon)
            spec = replace(spec, lexicon=lexicon)
        return spec

    def _folder(self) -> Path:
        from morph.model_folder import resolve

        return resolve(storage.fetch(self.model))

    def _marks(self) -> tuple[storage.File, ...]:
        """Lets a long-lived worker notice that a model was retrained in place."""
        lexicon = [storage.fetch(self.lexicon)] if self.lexicon else []
        return (*storage.list_folder(str(self._folder())), *storage.expand(lexicon))


@lru_cache(maxsize=2)
def _load(spec: ModelSpec, marks: tuple[storage.File, ...]) -> "Analyzer":
    lexicon = spec.lexicon and storage.fetch(spec.lexicon)
    return morph.load(**asdict(replace(spec, model=storage.fetch(spec.model), lexicon=lexicon)))
