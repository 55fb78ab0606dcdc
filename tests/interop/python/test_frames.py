"""Tables and streams of pyarrow, Polars, DuckDB and pandas."""

import datetime as dt
import subprocess
import sys
import uuid
from decimal import Decimal

import duckdb
import featcol as package
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet
import pytest
from comparing import assert_same, load_folder
from typed_cases import make_case

pytestmark = pytest.mark.filterwarnings("ignore::featcol.FeatcolWarning")

TYPES = {
    "str": pa.string(),
    "numeral": pa.large_string(),
    "int": pa.int64(),
    "day": pa.uint32(),
    "whole": pa.float64(),
    "float": pa.float64(),
    "float32": pa.float32(),
    "bool": pa.bool_(),
    "decimal": pa.decimal128(30, 2),
    "date": pa.date32(),
    "time": pa.timestamp("us", "UTC"),
}


def load(column, field, output="dense", **members):
    outputs = {"x": {"type": output, "columns": ["a"], **members}}
    spec = {"version": 1, "fields": {"a": field}, "columns": {"a": column}, "outputs": outputs}
    return package.load(spec)


def test_each_library_gives_the_bytes_of_the_csv_twin(seed, tmp_path):
    case = make_case(seed)
    features = package.load(case.spec)
    (tmp_path / "rows.csv").write_text(case.csv())
    bad = features.run(tmp_path / "rows.csv", tmp_path / "out", on_error="skip").rejected
    table = pa.table(
        {
            name: pa.array(
                case.columns[name],
                pa.list_(TYPES[kind[0]]) if isinstance(kind, list) else TYPES[kind],
            )
            for name, kind in case.kinds.items()
        }
    )
    chunked = pa.concat_tables([table.slice(0, 1), table.slice(1)])
    for data in (chunked, chunked.to_reader(7), pl.from_arrow(table), duckdb.from_arrow(table)):
        result = features.transform(data, on_error="skip")
        assert [each.row for each in result.rejected] == [each.row for each in bad]
        assert_same(result, load_folder(tmp_path / "out"))


LONG = "a word of more than twelve bytes"
WORDS = ["7", None, LONG]


@pytest.mark.parametrize(
    "column",
    [
        *(
            pa.array(WORDS).cast(kind)
            for kind in (pa.string_view(), pa.binary(), pa.large_binary())
        ),
        pa.array(WORDS).dictionary_encode(),
        pa.DictionaryArray.from_arrays(pa.array([2, 0, 1], pa.uint8()), [None, LONG, "7"]),
        pl.Series(WORDS, dtype=pl.Categorical),
        pl.Series(WORDS, dtype=pl.Enum([LONG, "7"])),
        pa.array([["7"], None, [LONG]], pa.list_(pa.string(), 1)),
        pa.array([[" 7"], [], [None, LONG]], pa.large_list(pa.dictionary(pa.int16(), pa.string()))),
    ],
    ids=lambda column: str(getattr(column, "type", None) or column.dtype),
)
def test_the_layouts_of_words(column):
    vocabulary = {"type": "vocabulary", "vocabulary_list": [LONG, "7"]}
    features = load(vocabulary, {"separator": "|"}, "ragged")
    table = (
        pl.DataFrame({"a": column}) if isinstance(column, pl.Series) else pa.table({"a": column})
    )
    for data in (table, {"a": column}):
        result = features.transform(data)
        assert (result["x.offsets"].tolist(), result["x.values"].tolist()) == ([0, 1, 1, 2], [1, 0])
    assert features.transform(table.slice(2, 1))["x.values"].tolist() == [0]


@pytest.mark.parametrize(
    ("value", "kind", "number"),
    [
        *((100, kind(), 100) for kind in (pa.int8, pa.int16, pa.int32, pa.uint8, pa.uint16)),
        (2**64 - 1, pa.uint64(), 2.0**64),
        (np.float16(0.5), pa.float16(), 0.5),
        (None, pa.null(), -5),
        (b"123", pa.binary(3), 123),
        (Decimal("-0.05"), pa.decimal32(5, 3), -0.05),
        (Decimal("12.5"), pa.decimal64(12, 1), 12.5),
        (Decimal("-1200"), pa.decimal128(5, -2), -1200),
        (Decimal(-(10**70)), pa.decimal256(76, 2), -1e70),
    ],
)
def test_the_layouts_of_numbers(value, kind, number):
    features = load({"type": "numeric", "fill": -5}, {"dtype": "float64"}, dtype="float64")
    batch = pa.record_batch({"a": pa.array([None, value], kind)})
    assert features.transform(batch)["x"].tolist() == [[-5], [number]]


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_times_of_any_unit_and_zone(unit, zone):
    features = load({"type": "numeric"}, {"dtype": "time"}, dtype="int64", shape=[])
    times = pa.array([-86400, 1709993159], pa.timestamp("s", zone)).cast(pa.timestamp(unit, zone))
    table = pa.table({"a": times})
    for data in (
        table,
        table.to_pandas(),
        table.to_pandas(types_mapper=pd.ArrowDtype),
        table.to_pylist(),
    ):
        assert features.transform(data)["x"].tolist() == [-86400, 1709993159]
    dates = pa.table({"a": pa.array([dt.date(1969, 12, 31)], pa.date64())})
    assert features.transform(dates)["x"].tolist() == [-86400]


def test_vectors_of_fixed_size_lists():
    features = load({"type": "numeric"}, {"shape": [2, 2]})
    frame = pl.DataFrame({"a": np.arange(12, dtype=np.float32).reshape(3, 2, 2)})
    assert features.transform(frame[1:])["x"].ravel().tolist() == list(range(4, 12))


@pytest.mark.parametrize(
    ("value", "name"), [("{'b': 1}", "a struct"), ("INTERVAL 1 DAY", "an interval")]
)
def test_a_type_that_no_field_takes_is_named(value, name):
    with pytest.raises(package.BadRow, match=f'the column "a" is {name}'):
        load({"type": "numeric"}, {}).transform(duckdb.sql(f"SELECT {value} AS a"))


def test_a_query_that_fails_midway_writes_nothing(tmp_path):
    query = "SELECT if(i < 3000000, i, error('no more')) AS a FROM range(4000000) t(i)"
    with pytest.raises((OSError, duckdb.Error), match="no more"):
        load({"type": "numeric"}, {}).run(duckdb.sql(query), tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


TWO_PASSES = {
    "version": 1,
    "columns": {
        "a": {"type": "numeric", "fit": {"method": "zscore"}},
        "band": {"type": "bucketized", "column": "a", "fit": {"num_buckets": 4}},
    },
    "outputs": {"x": {"type": "ids", "columns": ["band"], "shape": []}},
}
SOURCES = {
    "table": pyarrow.parquet.read_table,
    "dataset": pyarrow.dataset.dataset,
    "frame": pl.read_parquet,
    "lazy": pl.scan_parquet,
    "query": lambda path: duckdb.read_parquet(str(path)),
    "function": lambda path: lambda: pyarrow.parquet.ParquetFile(path).iter_batches(999),
}


@pytest.mark.parametrize("make", SOURCES.values(), ids=SOURCES)
def test_parquet_streams_into_a_fit_and_into_shards(make, tmp_path):
    path = tmp_path / "rows.parquet"
    pyarrow.parquet.write_table(pa.table({"a": range(20000)}), path, row_group_size=3000)
    features = package.fit(TWO_PASSES, make(path), tmp_path / "fitted")
    shards = [
        np.concatenate([batch["x"] for batch in features.batches(make(path), 512, shard=(i, 2))])
        for i in range(2)
    ]
    assert sum(map(len, shards)) == 20000 and abs(len(shards[0]) - 10000) < 300
    assert np.abs(np.bincount(np.concatenate(shards)) - 5000).max() <= 1


def test_a_reader_is_spooled_for_a_second_pass(tmp_path):
    table = pa.table({"a": range(9)})
    package.fit(TWO_PASSES, table.to_reader(4), tmp_path / "reader")
    package.fit(TWO_PASSES, table, tmp_path / "table")
    assert (tmp_path / "reader/spec.json").read_text() == (tmp_path / "table/spec.json").read_text()


def test_each_piece_is_given_back():
    def batches():
        for _ in range(300):
            held.append(pa.total_allocated_bytes() - before)
            yield pa.record_batch({"a": pa.array(range(10000))})

    held, before = [], pa.total_allocated_bytes()
    reader = pa.RecordBatchReader.from_batches(pa.schema({"a": pa.int64()}), batches())
    assert (
        sum(
            len(each["x"])
            for each in load({"type": "numeric"}, {}).batches(reader, 4096, threads=2)
        )
        == 3_000_000
    )
    assert max(held) < 10 * 80000 and pa.total_allocated_bytes() == before


def test_python_may_exit_in_the_midst_of_a_stream():
    script = """
import itertools, featcol, numpy as np
import pyarrow as pa
spec = {"version": 1, "columns": {"a": {"type": "numeric"}}}
spec["outputs"] = {"x": {"type": "dense", "columns": ["a"]}}
stream = (pa.record_batch({"a": np.ones(9999)}) for _ in itertools.count())
batches = featcol.load(spec).batches(stream, 10)
print(next(batches)["x"].sum())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"10.0\n", b"")


@pytest.mark.parametrize(
    "column",
    [
        pa.array([0.1], pa.float32()),
        pa.chunked_array([pa.array([[0.1]], pa.list_(pa.float32()))]),
        pl.Series([0.1], dtype=pl.Float32),
        pl.Series([[0.1]], dtype=pl.List(pl.Float32)),
        pl.Series([[0.1]]),
        pd.Series([0.1], dtype="float32[pyarrow]"),
        pd.Series([0.1], dtype="float32").astype("category"),
    ],
)
def test_a_series_in_a_dict_keeps_its_floats_and_lists(column):
    features = load({"type": "numeric"}, {"dtype": "float64", "shape": [1]}, dtype="float64")
    assert features.transform({"a": column})["x"].tolist() == [[0.1]]


def test_extension_types():
    key = uuid.UUID("12345678-9abc-def0-1234-567812345678")
    features = load({"type": "vocabulary", "vocabulary_list": [str(key), "true"]}, {}, "ids")
    for column, id in [(pa.array([key.bytes], pa.uuid()), 0), (pa.array([3], pa.bool8()), 1)]:
        assert features.transform(pa.table({"a": column}))["x"].tolist() == [[id]]
    opaque = pa.ExtensionArray.from_storage(pa.opaque(pa.string(), "a", "b"), pa.array(["true"]))
    with pytest.raises(package.BadRow, match="of an extension type"):
        features.transform(pa.table({"a": opaque}))
    with pytest.raises(package.BadRow, match="holds Python's objects"):
        features.transform(pl.DataFrame({"a": pl.Series(["true"], dtype=pl.Object)}))


def test_a_name_is_absent_from_a_stream_without_rows_too():
    for empty in (
        duckdb.sql("SELECT 1 AS b WHERE false"),
        pa.schema({"b": pa.int8()}).empty_table(),
    ):
        with pytest.raises(package.BadRow, match='no name "a"'):
            load({"type": "numeric"}, {}).transform(empty)


def test_a_query_on_the_same_connection_is_not_taken_for_the_end():
    features, connection = load({"type": "numeric"}, {}), duckdb.connect()

    def count(cursor, rows):
        batches = features.batches(
            cursor.sql(f"SELECT i AS a FROM range({rows}) t(i)"), 9999, threads=2
        )
        return sum(len(batch["x"]) for batch in batches if connection.sql("SELECT 1").fetchall())

    with pytest.raises(OSError, match="ran another query"):
        count(connection, 3_000_000)
    whole_batches = 20 * package._producers.DUCKDB_BATCH_ROWS
    assert count(connection.cursor(), whole_batches) == whole_batches


STREAMING = """
import re, sys, duckdb, featcol, pyarrow.dataset
spec = {{"version": 1, "columns": {{"a": {{"type": "numeric"}}}}}}
spec["outputs"] = {{"x": {{"type": "dense", "columns": ["a"]}}}}
duckdb.sql("SET threads = 2; SET enable_progress_bar = false")
for _ in featcol.load(spec).batches({source}, 4096, threads=2):
    pass
print(re.findall(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[0])
"""


@pytest.mark.parametrize("opener", ["duckdb.read_parquet", "pyarrow.dataset.dataset"])
def test_memory_does_not_follow_the_rows(opener, tmp_path):
    peaks = []
    for rows in (2_000_000, 20_000_000):
        duckdb.sql(f"COPY (SELECT random() AS a FROM range({rows})) TO '{tmp_path}/rows.parquet'")
        script = STREAMING.format(source=f"{opener}('{tmp_path}/rows.parquet')")
        peaks.append(int(subprocess.check_output([sys.executable, "-c", script])) / 1024)
    # The further rows take 137 MiB.
    assert peaks[1] - peaks[0] < 70, peaks
