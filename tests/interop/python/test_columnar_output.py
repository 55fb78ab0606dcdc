"""-f parquet and -f arrow, read back with pyarrow, Polars and DuckDB."""

import json
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from twins import write_every_output

FORMATS = {"parquet": pq.read_table, "arrow": lambda path: pa.ipc.open_file(path).read_all()}
READERS = {
    "pyarrow parquet": FORMATS["parquet"],
    "pyarrow arrow": FORMATS["arrow"],
    "polars parquet": lambda path: pl.read_parquet(path).to_arrow(),
    "polars arrow": lambda path: pl.read_ipc(path).to_arrow(),
    "duckdb parquet": lambda path: pa.table(duckdb.read_parquet(path)),
}
ONE_HOT = {
    "version": 1,
    "columns": {
        "a": {"type": "identity", "num_buckets": 1000},
        "hot": {"type": "indicator", "column": "a"},
    },
    "outputs": {"hot": {"type": "dense", "columns": ["hot"]}},
}


@pytest.fixture
def one_hot(with_arrow):
    Path("spec.json").write_text(json.dumps(ONE_HOT))
    Path("rows.csv").write_text("a\n" + "".join(f"{row % 1000}\n" for row in range(10000)))
    return lambda *words, **options: with_arrow("run", "spec.json", *words, **options)


@pytest.mark.parametrize("reader", READERS)
def test_each_kind_of_output_is_read_back(with_arrow, reader):
    path = "out." + reader.split()[1]
    expected = write_every_output(with_arrow, path)
    assert READERS[reader](path).to_pydict() == expected


@pytest.mark.parametrize("name", FORMATS)
def test_the_types_and_the_manifest_are_those_of_npy(with_arrow, name):
    write_every_output(with_arrow, f"out.{name}")
    schema = FORMATS[name](f"out.{name}").schema
    assert schema.metadata[b"featcol"] == Path("npy/manifest.json").read_bytes()
    assert [schema.field(n).type for n in ("token", "label", "dense", "ids", "tags")] == [
        pa.string(),
        pa.bool_(),
        pa.list_(pa.list_(pa.float32(), 2), 2),
        pa.list_(pa.int16(), 1),
        pa.list_(pa.int64()),
    ]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("dtype", ["float16", "float64", "int8", "int32", "uint8", "bool"])
def test_each_dtype_is_kept(with_arrow, name, dtype):
    output = {"type": "dense", "columns": ["a"], "dtype": dtype, "shape": []}
    spec = {"version": 1, "columns": {"a": {"type": "numeric"}}, "outputs": {"a": output}}
    Path("spec.json").write_text(json.dumps(spec))
    with_arrow("run", "spec.json", "-f", name, "-o", "out", input=b"a\n1\n0\n1\n")
    values = FORMATS[name]("out")["a"].to_numpy()
    assert (values.dtype, values.tolist()) == (np.dtype(dtype), [1, 0, 1])


@pytest.mark.parametrize("name", FORMATS)
def test_several_groups_do_not_depend_on_the_threads(one_hot, name):
    for threads in (1, 5):
        one_hot("rows.csv", "-j", threads, "-o", f"{threads}.{name}")
    assert Path(f"1.{name}").read_bytes() == Path(f"5.{name}").read_bytes()
    hot = FORMATS[name](f"5.{name}")["hot"]
    groups = pq.read_metadata("5.parquet").num_row_groups if name == "parquet" else hot.num_chunks
    assert groups == 3
    slots = hot.combine_chunks().flatten().to_numpy().reshape(-1, 1000).argmax(1)
    assert slots.tolist() == [row % 1000 for row in range(10000)]


@pytest.mark.parametrize("name", FORMATS)
def test_shares_are_files_and_one_may_be_empty(one_hot, name):
    for _ in range(2):
        one_hot("rows.csv", "--limit=1", "--split=a=0.5,b=0.5", "-f", name, "-o", "out")
    tables = [FORMATS[name](f"out/{share}.{name}") for share in "ab"]
    assert sorted(map(len, tables)) == [0, 1]
    assert tables[0].schema == tables[1].schema


def test_a_pipe_gets_parquet_or_a_stream_that_ends_with_the_manifest(one_hot):
    assert len(pq.read_table(pa.BufferReader(one_hot("rows.csv", "-f", "parquet").stdout))) == 10000
    data = one_hot("rows.csv", "-f", "arrow").stdout
    assert len(pl.read_ipc_stream(data)) == 10000
    *_, (_, metadata) = pa.ipc.open_stream(data).iter_batches_with_custom_metadata()
    assert json.loads(metadata[b"featcol"])["rows"] == 10000


@pytest.mark.parametrize("name", FORMATS)
def test_a_failed_run_leaves_no_result_that_passes_for_whole(one_hot, name):
    rows = Path("rows.csv").read_bytes() + b"x\n"
    one_hot("-o", f"out.{name}", input=rows, status=3)
    assert not Path(f"out.{name}").exists()
    begun = one_hot("-f", name, input=rows, status=3).stdout
    assert begun and b"featcol" not in begun and not begun.endswith(b"\xff" * 4 + b"\0" * 4)
    said = one_hot("rows.csv", "-f", name, "-o", "/dev/full", status=4).stderr
    assert "No space left on device" in said


def test_copied_cells_must_be_text_and_have_names_of_their_own(one_hot):
    rows = b"a,b,HOT\n1,\xff,x\n"
    said = one_hot("--passthrough=b", "-o", "out.parquet", input=rows, status=3).stderr
    assert "is not valid UTF-8" in said
    one_hot("--passthrough=b", "--encoding=bytes", "-o", "out.parquet", input=rows)
    assert pq.read_table("out.parquet")["b"].to_pylist() == [b"\xff"]
    said = one_hot("--passthrough=HOT", "-o", "out.parquet", input=rows, status=2).stderr
    assert 'two columns would be named "hot"' in said
    assert "never compressed" in one_hot("rows.csv", "-o", "out.parquet.gz", status=2).stderr


@pytest.mark.parametrize("format", FORMATS)
def test_a_copied_name_is_no_formula(one_hot, format):
    Path("named.csv").write_text("a,=3+3\n1,x\n")
    assert one_hot("named.csv", "-q", "--passthrough", "=3+3", "-o", f"out.{format}").stderr == ""
