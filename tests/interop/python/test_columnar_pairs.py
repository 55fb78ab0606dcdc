"""Parquet with the features that were made for CSV, against its CSV twin."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from twins import write_twin

SPEC = {
    "version": 1,
    "joins": {"tag": {"file": "tags.csv", "key": "id", "on": "tags"}},
    "fields": {"tags": {"list": True}, "vector": {"list": True, "shape": [2]}},
    "columns": {
        "vector": {"type": "numeric"},
        "{tag.kind,user.name}": {"type": "hash_bucket", "hash_bucket_size": 50},
    },
    "outputs": {"x": {"type": "sparse", "columns": ["vector", "tag.kind", "user.name"]}},
}


@pytest.mark.parametrize(
    "command",
    [
        "run -f tfrecord --fields",
        "run --where len(tags)>1 --sample 0.5 --shuffle --epochs 2 --passthrough tags",
        "explain --row 205",
    ],
)
def test_typed_lists_are_joined_as_printed_ones(with_arrow, command):
    pq.write_table(write_twin(500), "rows.parquet", 100)
    Path("spec.json").write_text(json.dumps(SPEC))
    Path("tags.csv").write_text("id,kind\na,vowel\nb,stop\nd,stop\ne,vowel\n")
    name, *options = command.split()
    twin, own = (
        with_arrow(name, "spec.json", rows, *options).stdout
        for rows in ("rows.csv", "rows.parquet")
    )
    assert own == twin.replace(b"rows.csv:206", b"rows.parquet: row 205") != b""
