"""The files and columns of an annotated folder."""

import re

import pyarrow as pa

from .conllu import COLUMNS

OUTPUT_VERSION = 2
LAYOUTS = ("nested", "compact")

JOB_FILE = "_job.json"
METRICS_FILE = "_metrics.json"
SUCCESS_FILE = "_SUCCESS"
SETS_FOLDER = "_sets"
REJECTS_FOLDER = "_rejects"
DOCUMENTS_FOLDER = "_documents"
AS_READ_FOLDER = "_documents/_as_read"  # fields as they were before their types were widened
UNPACKED_FOLDER = "_unpacked"
PLACE = r"-?\d{6,}"  # orders the units of input: six digits, or more after an update
SHARD_NAME = re.compile(rf"part-({PLACE})-(\d{{6}})\.parquet")
SETS_A_SHARD = 1 << 23
MAX_SHARD_NUMBER = 999_999
SHARD_KEY = "morph"  # of a shard's Parquet metadata: its version, its job and its counts


def shard_stem(place: str, piece: int) -> str:
    """Sorts in input order."""
    return f"part-{place}-{piece:06d}"


def first_set_id(serial: int, piece: int) -> int:
    """Gives each shard ids of its own, so that a join needs one key."""
    return (serial << 20 | piece) * SETS_A_SHARD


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


ADDED_IN_VERSION_2 = pa.schema(
    {
        "paragraph": pa.int64(),
        "space_after": pa.bool_(),
        "start_char": pa.int64(),
        "end_char": pa.int64(),
        "foreign": pa.bool_(),
        "confidence": pa.float32(),
    }
)
DOCUMENT_START = "_start"  # on the scale of `sentence`; it tells apart documents with one id
DOCUMENTS = pa.schema({"source": pa.string(), "document": pa.string(), DOCUMENT_START: pa.int64()})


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
            *ADDED_IN_VERSION_2,
        ]
    )


NESTED = _words(ANALYSES)
COMPACT = _words(SET_ID)
SETS = pa.schema([SET_ID, ANALYSES])
