"""A model is a folder: a manifest, a card, tables in Arrow files and networks in ONNX."""

import hashlib
import json
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa

from morph.errors import MorphError
from morph.schemas.manifest import MANIFEST_FILE, MODEL_FORMAT, Manifest
from morph.trie import Table

BUNDLED = Path(__file__).parent / "models"
CARD_FILE = "CARD.md"
LEXICON_FILE = "lexicon.arrow"
RANKER_FILE = "ranker.arrow"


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
    def open(cls, model: str | Path) -> "ModelFolder":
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
        options = pa.ipc.IpcReadOptions(use_threads=False)
        batch = pa.ipc.open_file(self.read(name), options=options).get_batch(0)
        arrays = {}
        for field, column in zip(batch.schema, batch.columns, strict=True):
            layout = json.loads(field.metadata[b"layout"])
            arrays[field.name] = _unpack(column.buffers()[-1], **layout)
        return arrays

    def write_arrays(self, name: str, arrays: Mapping[str, Table]) -> None:
        fields, columns = [], []
        for key, array in arrays.items():
            packed, layout = _pack(array)
            fields.append(pa.field(key, pa.large_binary(), metadata={"layout": json.dumps(layout)}))
            columns.append(pa.array([packed], pa.large_binary()))
        sink, schema = pa.BufferOutputStream(), pa.schema(fields)
        options = pa.ipc.IpcWriteOptions(compression=pa.Codec("zstd", 9))
        with pa.ipc.new_file(sink, schema, options=options) as writer:
            writer.write_batch(pa.record_batch(columns, schema=schema))
        self.write(name, sink.getvalue().to_pybytes())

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


def _pack(array: Table) -> tuple[bytes, dict[str, object]]:
    """Integer tables go column by column in the narrowest type; rising columns as their steps."""
    packed, columns = [], []
    is_table = array.ndim == 1 or (array.ndim == 2 and array.shape[1] <= 8 and len(array) > 64)
    if array.dtype == np.int32 and array.size and is_table:
        for column in array.reshape(len(array), -1).T:
            steps = np.diff(column.astype(np.int64), prepend=0)
            rising = bool(steps.min() >= 0)
            values = steps if rising else column
            fitting = (
                t for t in ("<u1", "<i2", "<u2", "<i4") if (values.astype(t) == values).all()
            )
            narrow = next(fitting)
            packed.append(values.astype(narrow).tobytes())
            columns.append((narrow, rising))
    layout = {"shape": array.shape, "dtype": array.dtype.str, "columns": columns}
    return b"".join(packed) if columns else array.tobytes(), layout


def _unpack(
    data: pa.Buffer, shape: list[int], dtype: str, columns: list[tuple[str, bool]]
) -> Table:
    array = np.empty(shape, dtype)
    if not columns:
        array.reshape(-1)[:] = np.frombuffer(data, dtype, array.size)
    start = 0
    for index, (narrow, rising) in enumerate(columns):
        values = np.frombuffer(data, narrow, len(array), start)
        target = array.reshape(len(array), -1)[:, index]
        target[:] = np.cumsum(values, dtype=dtype) if rising else values
        start += values.nbytes
    return array
