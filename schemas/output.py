"""The files and columns of an annotated folder."""

import re

import pyarrow as pa

from .conllu import COLUMNS

OUTPUT_VERSION = 1
LAYOUTS = ("nested", "compact")

JOB_FILE = "_job.json"
METRICS_FILE = "_metrics.json"
SUCCESS_FILE = "_SUCCESS"
SETS_FOLDER = "_sets"
REJECTS_FOLDER = "_rejects"
UNPACKED_FOLDER = "_unpacked"
SHARD_NAME = re.compile(r"part-\d{6}-\d{6}\.parquet")
MAX_SHARD_NUMBER = 999_999
SHARD_KEY = "morph"  # of a shard's Parquet metadata: its version, its job and its counts


def shard_stem(number: int, piece: int) -> str:
    """Sorts in input order. A number is one large file or a run of small ones."""
    return f"part-{number:06d}-{piece:06d}"


def first_set_id(number: int, piece: int) -> int:
    """Gives each shard its own 2**23 ids, so that a join needs one key."""
    return number << 43 | piece << 23


def _required(name: str, kind: pa.DataType) -> pa.Field:
    return pa.field(name, kind, nullable=False)


def _list_of(kind: pa.DataType) -> pa.DataType:
    return pa.list_(_required("element", kind))


ANALYSIS = pa.struct(
    [
        *(_required(name, pa.string()) for name in ("lemma", "upos", "feats", "tag")),
        _required("score", pa.float32()),
        _required("origin", pa.string()),
        _required("parts", _list_of(pa.string())),
    ]
)
ANALYSES = _required("analyses", _list_of(ANALYSIS))
SET_ID = _required("set_id", pa.int64())

GOLD_COLUMNS = tuple(f"gold_{name.lower()}" for name in COLUMNS[2:])


def _words(analyses: pa.Field) -> pa.Schema:
    conllu = ("sent_id", *GOLD_COLUMNS, "gold_other", "lines_before", "lines_after")
    return pa.schema(
        [
            *(_required(name, pa.string()) for name in ("form", "lemma", "upos", "feats")),
            _required("origin", pa.string()),
            analyses,
            _required("choice", pa.int32()),
            _required("source", pa.string()),
            pa.field("document", pa.string()),
            _required("sentence", pa.int64()),
            _required("id", pa.int32()),
            pa.field("start_byte", pa.int64()),
            pa.field("end_byte", pa.int64()),
            pa.field("token", pa.string()),
            *(pa.field(name, pa.string()) for name in conllu),
        ]
    )


NESTED = _words(ANALYSES)
COMPACT = _words(SET_ID)
SETS = pa.schema([SET_ID, ANALYSES])
