"""A model is a folder: a manifest, a card, compressed tables, and networks in ONNX."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from pathlib import Path

from morph.arrays.ragged import Table
from morph.errors import MorphError
from morph.model_folder.table_file import pack_tables, unpack_tables
from morph.schemas.manifest import MANIFEST_FILE, MODEL_FORMAT, Manifest

BUNDLED = Path(__file__).parents[1] / "models"


def resolve(model: str | Path) -> Path:
    names = sorted(folder.parent.name for folder in BUNDLED.glob(f"*/{MANIFEST_FILE}"))
    path = BUNDLED / model if model in names else Path(model)
    if not (path / MANIFEST_FILE).is_file():
        raise MorphError(
            f"{str(model)!r} is not a model: give {', '.join(names)} or a folder that holds "
            f"{MANIFEST_FILE}, as `morph train` writes it"
        )
    return path


class ModelFolder:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path = path
        self.manifest = manifest

    @classmethod
    def open(cls, model: str | Path) -> ModelFolder:
        path = resolve(model)
        try:
            fields = json.loads((path / MANIFEST_FILE).read_bytes())
            if fields["format_version"] > MODEL_FORMAT:
                raise MorphError(
                    f"{path}: the model has format {fields['format_version']}, and this morph "
                    f"reads up to {MODEL_FORMAT}: upgrade morph"
                )
            return cls(path, Manifest(**fields))
        except (ValueError, KeyError, TypeError) as error:
            raise _damaged(path / MANIFEST_FILE, str(error)) from error

    def has(self, name: str) -> bool:
        return name in self.manifest.checksums

    def read(self, name: str) -> bytes:
        if not self.has(name) or not (self.path / name).is_file():
            raise _damaged(self.path / name, "it is missing")
        content = (self.path / name).read_bytes()
        if zlib.crc32(content) != self.manifest.checksums[name]:
            raise _damaged(self.path / name, "its checksum is wrong")
        return content

    def write(self, name: str, content: bytes) -> None:
        """Adds a file. It is part of the model once the manifest is saved."""
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content)
        self.manifest.checksums[name] = zlib.crc32(content)

    def save_manifest(self) -> None:
        (self.path / MANIFEST_FILE).write_text(self.manifest.to_json(), encoding="utf-8")

    def read_arrays(self, name: str) -> dict[str, Table]:
        return unpack_tables(self.read(name))

    def write_arrays(self, name: str, arrays: Mapping[str, Table]) -> None:
        self.write(name, pack_tables(arrays))

    def files(self) -> list[Path]:
        return sorted(path for path in self.path.iterdir() if path.is_file())

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for path in self.files():
            content = b"" if self.has(path.name) else path.read_bytes()  # the manifest vouches
            digest.update(f"{path.name} {zlib.crc32(content)}\n".encode())
        return digest.hexdigest()[:16]


def _damaged(path: Path, cause: str) -> MorphError:
    return MorphError(f"{path} is damaged ({cause}): reinstall the model or train it again")
