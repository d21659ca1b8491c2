import io
import json

import pyarrow.parquet as pq
from hypothesis import given, settings
from hypothesis import strategies as st

from morph.text import fields

NAMES = st.sampled_from("abc")
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 2.5, 10**30, "x", "\ud83d", "1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


def leaves(value):
    """The values inside, whether they were kept as they were or as JSON."""
    if isinstance(value, str) and value not in ("x", "\ufffd", "\ud83d"):
        value = json.loads(value)
    if isinstance(value, dict):
        value = [value[name] for name in sorted(value)]
    if isinstance(value, list):
        return [leaf for each in value for leaf in leaves(each)]
    return (
        [] if value is None else [(type(value) is bool, "\ufffd" if value == "\ud83d" else value)]
    )


@settings(max_examples=300)
@given(
    st.lists(
        st.lists(st.dictionaries(NAMES, VALUES), min_size=1, max_size=3), min_size=1, max_size=3
    )
)
def test_any_records_are_stored_with_no_value_lost(shards):
    tables = [fields.fields_table([("a", "1", 0, record) for record in shard]) for shard in shards]
    pq.write_table(fields.joined(tables), stored := io.BytesIO())
    rows = pq.read_table(stored).drop_columns(["source", "document", "_start"]).to_pylist()
    assert list(map(leaves, rows)) == [leaves(record) for shard in shards for record in shard]
