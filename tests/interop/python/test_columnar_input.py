"""Parquet and Arrow files, as pyarrow, Polars and DuckDB write them, against their CSV twins."""

import json
import os
import random
import subprocess
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from twins import assert_reads_as_twin, files_of, write_csv, write_twin

ONE_NUMBER = {
    "version": 1,
    "columns": {"a": {"type": "numeric"}},
    "outputs": {"a": {"type": "dense", "columns": ["a"], "shape": []}},
}


def write_spec(spec=ONE_NUMBER):
    Path("spec.json").write_text(json.dumps(spec))


def write_ipc(table, path, opener=pa.ipc.new_file, rows=1000, **options):
    with opener(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, rows)


def write_stream(table, path):
    write_ipc(table, path, pa.ipc.new_stream)


def coded(table):
    for name in ("city", "token"):
        place = table.column_names.index(name)
        table = table.set_column(place, name, table[name].dictionary_encode())
    return table


def write_changing_dictionaries(table, path):
    with pa.ipc.new_stream(path, coded(table).schema) as writer:
        for start in range(0, len(table), 700):
            writer.write_table(coded(table.slice(start, 700)))


def write_growing_dictionaries(table, path):
    options = pa.ipc.IpcWriteOptions(emit_dictionary_deltas=True)
    with pa.ipc.new_stream(path, coded(table).schema, options=options) as writer:
        for start in range(0, len(table), 700):
            writer.write_table(coded(table[: start + 700])[start:])
        assert writer.stats.num_dictionary_deltas > 0


def duckdb_writer(options):
    def write(table, path):
        with duckdb.connect() as connection:
            connection.register("rows", table)
            connection.sql(f"COPY (FROM rows) TO '{path}' (FORMAT parquet{options})")

    return write


def parquet_writer(**options):
    return lambda table, path: pq.write_table(table, path, **options)


def categorical(table):
    return pl.from_arrow(table).cast({"city": pl.Categorical})


WRITERS = {
    "pyarrow": parquet_writer(),
    "pyarrow, small groups": parquet_writer(row_group_size=777, compression="zstd"),
    "pyarrow, plain": parquet_writer(use_dictionary=False, compression="gzip"),
    "pyarrow, full dictionary": parquet_writer(
        dictionary_pagesize_limit=20000, data_page_size=500, write_batch_size=100
    ),
    "pyarrow, version 2": parquet_writer(
        data_page_version="2.0", use_dictionary=False, column_encoding={"token": "DELTA_BYTE_ARRAY"}
    ),
    "pyarrow, int96": parquet_writer(use_deprecated_int96_timestamps=True, store_schema=False),
    "pyarrow, categories": lambda table, path: pq.write_table(coded(table), path, 2000),
    "polars": lambda table, path: categorical(table).write_parquet(path, row_group_size=4000),
    "duckdb": duckdb_writer(", ROW_GROUP_SIZE 2048"),
    "duckdb, version 2": duckdb_writer(", PARQUET_VERSION v2"),
    "file": lambda table, path: write_ipc(coded(table), path, compression="lz4"),
    "stream": write_stream,
    "stream, changing dictionaries": write_changing_dictionaries,
    "stream, growing dictionaries": write_growing_dictionaries,
    "polars file": lambda table, path: categorical(table).write_ipc(path, compression="zstd"),
    "polars stream": lambda table, path: categorical(table).write_ipc_stream(path),
}
KINDS = ["pyarrow, small groups", "file", "stream"]


@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_reads_as_its_csv_twin_whatever_its_name(with_arrow, writer):
    WRITERS[writer](write_twin(), "rows.txt")
    assert_reads_as_twin(with_arrow, "rows.txt", "-j", "3")


@pytest.mark.parametrize("writer", KINDS)
def test_a_pipe_serves_a_fit_of_two_passes(with_arrow, writer):
    WRITERS[writer](write_twin(2000), "rows")
    spec = json.loads(Path("spec.json").read_text())
    spec["columns"]["price"]["fit"] = {"method": "zscore"}
    spec["columns"]["band"] = {"type": "bucketized", "column": "price", "fit": {"num_buckets": 4}}
    spec["outputs"]["band"] = {"type": "ids", "columns": ["band"]}
    write_spec(spec)
    assert_reads_as_twin(with_arrow, "-", input=Path("rows").read_bytes())


def test_neither_threads_nor_chunks_change_the_result(with_arrow):
    WRITERS["pyarrow, full dictionary"](write_twin(), "rows")
    for threads, chunk in [(1, 1), (7, 5000), (16, 10**7)]:
        environment = os.environ | {"FEATCOL_CHUNK_BYTES": str(chunk)}
        assert_reads_as_twin(with_arrow, "rows", "-j", threads, env=environment)


CHOICES = [
    ["--split", "a=0.5,b=0.5"],
    ["--split", "a=0.5,b=0.5", "--split-by", "token", "--passthrough", "city,seen,tags"],
    ["--sample", "0.3", "--where", "not missing(city) and city != 'Oslo' and row > 40"],
    ["--limit", "5000", "--epochs", "2", "--shuffle"],
]


@pytest.mark.parametrize("options", CHOICES, ids=" ".join)
def test_rows_are_chosen_as_in_csv_even_if_files_differ_in_their_order(with_arrow, options):
    table = write_twin(4000)
    pq.write_table(table[:1500], "first")
    write_ipc(coded(table[1500:]).select(table.column_names[::-1]), "second")
    with_arrow("fit", "spec.json", "rows.csv", "-o", "fitted")
    with_arrow("run", "fitted/spec.json", "rows.csv", *options, "-o", "twin")
    with_arrow("run", "fitted/spec.json", "first", "second", *options, "-o", "own")
    assert files_of("own") == files_of("twin")


@pytest.mark.parametrize("writer", KINDS)
def test_shards_are_whole_groups_and_merge_into_one_fit(with_arrow, writer):
    table = write_twin()
    WRITERS[writer](table[:6000], "first")
    WRITERS[writer](table[6000:].select(table.column_names[::-1]), "second")
    sample = ["--sample", "0.9"]
    with_arrow("fit", "spec.json", "rows.csv", *sample, "-o", "twin")
    with_arrow("run", "twin/spec.json", "rows.csv", *sample, "-o", "whole")
    parts = []
    for index in range(5):
        shard = ["first", "second", *sample, f"--shard={index}/5"]
        with_arrow("fit", "spec.json", *shard, "--partial", "-o", f"{index}.state")
        with_arrow("run", "twin/spec.json", *shard, "-o", "part")
        parts.append(np.load("part/numbers.npy"))
    with_arrow("fit", "spec.json", "--merge", *Path().glob("*.state"), "-o", "own")
    assert files_of("own") == files_of("twin")
    assert np.array_equal(np.concatenate(parts), np.load("whole/numbers.npy"))
    assert sum(len(part) > 0 for part in parts) == (2 if writer == "stream" else 5)


@pytest.mark.parametrize("writer", ["pyarrow", "polars", "duckdb"])
def test_a_folder_gives_its_partitions_as_columns(with_arrow, writer):
    table = write_twin(3000)
    table = table.set_column(1, "city", pa.array(["a/b: 5%", None, "köln"] * 1000))
    if writer == "pyarrow":
        pq.write_to_dataset(table, "data", partition_cols=["city", "paid"])
    elif writer == "polars":
        pl.from_arrow(table).write_parquet("data", partition_by=["city", "paid"])
    else:
        duckdb_writer(", PARTITION_BY (city, paid)")(table, "data")
    for name in ("_SUCCESS", ".part-0.crc", "_metadata"):
        Path("data", name).write_text("no data")
    order = [pq.ParquetFile(path).read()["row"] for path in sorted(Path("data").glob("*/*/*"))]
    write_csv(table.take(np.concatenate(order)), "rows.csv")
    assert_reads_as_twin(with_arrow, "data/")


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("_delta_log/0.json", 3, "says which of its files count"),
        ("metadata/v1.metadata.json", 3, "says which of its files count"),
        ("day=1/_temporary/0", 3, "has not finished"),
        ("notes.txt", 4, "notes.txt is no Parquet or Arrow file"),
        ("part-0.parquet", 3, "data/part-0.parquet: the file is neither Parquet nor Arrow"),
        ("part-2.parquet", 3, "data/part-2.parquet: the file is neither Parquet nor Arrow"),
    ],
)
def test_a_folder_that_is_not_just_its_files_is_refused(with_arrow, name, status, said):
    write_spec()
    Path("data", name).parent.mkdir(parents=True)
    Path("data", name).write_text("a\n1\n")
    pq.write_table(pa.table({"a": [1]}), "data/part-1.parquet")
    assert said in with_arrow("run", "spec.json", "data", "-o", "out", status=status).stderr


def test_csv_and_parquet_do_not_mix(with_arrow):
    write_spec()
    Path("a.csv").write_text("a\n1\n")
    pq.write_table(pa.table({"a": [1]}), "b")
    said = with_arrow("run", "spec.json", "a.csv", "b", status=3).stderr
    assert "b:1: the file is Parquet, where only CSV is read" in said
    said = with_arrow("run", "spec.json", "b", "a.csv", status=3).stderr
    assert "a.csv: the file is neither Parquet nor Arrow" in said


def test_a_copied_column_never_holds_two_different_cells(with_arrow):
    write_spec(ONE_NUMBER | {"fields": {"a": {"from": "b"}}})
    pq.write_table(pa.table({"b": [1]}), "without")
    pq.write_table(pa.table({"a": ["key"], "b": [2]}), "with")
    command = ["run", "spec.json", "--passthrough", "a", "-o", "out", "without"]
    with_arrow(*command, "without")
    assert "with: only some of the files" in with_arrow(*command, "with", status=3).stderr


def test_a_column_that_is_not_read_is_not_decoded(with_arrow):
    write_spec()
    table = pa.table({"s": [{"b": "x", "a": 1}] * 99, "a": range(99)})
    pq.write_table(table, "rows")
    data = bytearray(Path("rows").read_bytes())
    chunk = pq.read_metadata("rows").row_group(0).column(0)
    data[4 : 4 + chunk.total_compressed_size] = b"\x15" * chunk.total_compressed_size
    Path("rows").write_bytes(data)
    with_arrow("run", "spec.json", "rows", "--passthrough", "s.a", "-o", "out")
    assert np.load("out/a.npy").tolist() == list(range(99))
    said = with_arrow("run", "spec.json", "rows", "--sample", "0.5", status=3).stderr
    assert "rows: the file is damaged" in said


@pytest.mark.parametrize("writer", [parquet_writer(row_group_size=1000), write_ipc, write_stream])
def test_a_bad_row_is_placed_by_its_file_and_its_row(with_arrow, writer):
    write_spec()
    writer(pa.table({"a": ["1"] * 10}), "good")
    writer(pa.table({"a": ["1"] * 4500 + ["4x"] + ["2"] * 499}), "bad")
    place = 'bad: row 4501: field "a": "4x" is not a number'
    assert place in with_arrow("run", "spec.json", "good", "bad", status=3).stderr
    assert place in with_arrow("run", "spec.json", "bad", "--shard=1/2", status=3).stderr
    said = with_arrow("check", "spec.json", "--data", "bad", status=3).stderr
    assert place.replace("bad:", "bad: error:") in said
    assert place in with_arrow("explain", "spec.json", "bad", "--row=4501", status=3).stderr
    with_arrow("run", "spec.json", "good", "bad", "--max-errors=1", "--rejects=rejects")
    reject = json.loads(Path("rejects").read_text())
    assert [reject[n] for n in ("file", "line", "row", "record")] == ["bad", None, 4501, "[4x]"]


@pytest.mark.parametrize(
    ("values", "what"),
    [
        (pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())), "a map"),
        (pa.array([1], pa.duration("s")), "a duration"),
        (pa.array([{"b": 1}]), "a struct"),
    ],
)
def test_a_type_that_no_field_takes_is_refused_only_if_it_is_read(with_arrow, values, what):
    write_spec()
    pq.write_table(pa.table({"a": values}).slice(0, 0), "refused")
    said = with_arrow("run", "spec.json", "refused", status=3).stderr
    assert f'refused: the column "a" is {what}, which no field takes' in said
    pq.write_table(pa.table({"other": values, "a": [7]}), "fine")
    assert json.loads(with_arrow("run", "spec.json", "fine").stdout) == {"a": 7}


@pytest.mark.parametrize("writer", KINDS)
def test_a_cut_file_exits_3_and_leaves_nothing(with_arrow, writer):
    WRITERS[writer](write_twin(2000), "rows")
    data = Path("rows").read_bytes()
    for size in (8, 100, len(data) // 2, len(data) - 8, len(data) - 1):
        Path("cut").write_bytes(data[:size])
        said = with_arrow("fit", "spec.json", "cut", "-o", "out", status=3).stderr
        assert "cut: the file is damaged" in said
    assert not Path("out").exists()


@pytest.mark.parametrize("write", [pq.write_table, write_ipc, write_stream])
def test_files_that_cat_has_joined_are_not_taken_for_one_of_them(with_arrow, write):
    write_spec()
    write(pa.table({"a": [1]}), "one")
    said = with_arrow("run", "spec.json", input=Path("one").read_bytes() * 2, status=3).stderr
    assert ("more follows the end" if write is write_stream else "several files") in said


def test_an_empty_file_is_no_csv_if_it_is_named_parquet(with_arrow):
    write_spec()
    Path("rows.parquet").touch()
    assert "the file is damaged" in with_arrow("run", "spec.json", "rows.parquet", status=3).stderr


def test_a_vector_of_fixed_size_may_be_null(with_arrow):
    columns = {"a": {"type": "numeric", "fill": 0}}
    outputs = {"a": {"type": "dense", "columns": ["a"]}}
    fields = {"a": {"from": "s.v", "list": True, "shape": [2, 2]}}
    write_spec({"version": 1, "fields": fields, "columns": columns, "outputs": outputs})
    vectors = pl.Series([[[1, 2], [3, 4]], None], dtype=pl.Array(pl.Float32, (2, 2)))
    pl.DataFrame({"v": vectors}).select(s=pl.struct("v")).write_parquet("rows")
    with_arrow("run", "spec.json", "rows", "-o", "out")
    assert np.load("out/a.npy").tolist() == [[1, 2, 3, 4], [0, 0, 0, 0]]


@pytest.mark.parametrize("writer", ["pyarrow, full dictionary", "file", "stream"])
def test_changed_bytes_never_crash_it(with_arrow, writer):
    WRITERS[writer](write_twin(300), "rows")
    with_arrow("fit", "spec.json", "rows", "-o", "fitted")
    rng = random.Random(writer)
    statuses = set()
    for _ in range(int(os.environ.get("FEATCOL_DAMAGED_FILES", 30))):
        data = bytearray(Path("rows").read_bytes())
        for _ in range(rng.choice([1, 3, 20])):
            data[rng.randrange(8, len(data))] = rng.choice([0, 255, rng.randrange(256)])
        Path("damaged").write_bytes(data)
        command = [with_arrow.binary, "run", "fitted/spec.json", "damaged", "--on-error=skip"]
        done = subprocess.run(command, capture_output=True, timeout=60)
        assert done.returncode in (0, 3), done.stderr
        statuses.add(done.returncode)
    assert 3 in statuses


def test_a_batch_from_a_slow_pipe_is_passed_on_at_once(with_arrow):
    write_spec()
    command = [with_arrow.binary, "run", "spec.json", "-q", "-j2", "--limit=3"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        writer = pa.ipc.new_stream(run.stdin, pa.schema({"a": pa.int64()}))
        for number in range(3):
            writer.write_table(pa.table({"a": [number]}))
            assert json.loads(run.stdout.readline()) == {"a": number}
        assert run.wait(30) == 0  # At its limit, though the stream is still open.


@pytest.mark.parametrize(
    ("word", "status", "said"),
    [
        (b" a", 0, "blanks"),
        (b"10.0", 0, '"dtype": "int64"'),
        ("e\u0301".encode(), 0, "nfc"),
        (b"\xff", 3, 'row 3: field "a": "\\xff" is not valid UTF-8'),
    ],
)
def test_a_dictionary_word_is_doubted_only_if_a_row_has_it(with_arrow, word, status, said):
    column = {"type": "hash_bucket", "hash_bucket_size": 9}
    outputs = {"a": {"type": "ids", "columns": ["a"], "pad_value": -1}}
    write_spec({"version": 1, "columns": {"a": column}, "outputs": outputs})
    for name, indices in {"unused": [0, None, 0], "used": [0, None, 1]}.items():
        write_ipc(pa.table({"a": pa.DictionaryArray.from_arrays(indices, [b"x", word])}), name)
    assert "warning" not in with_arrow("run", "spec.json", "unused").stderr
    assert said in with_arrow("run", "spec.json", "used", status=status).stderr


def test_explain_and_check_say_what_they_do_of_the_twin(with_arrow):
    Path("data").mkdir()
    table = write_twin(500)
    pq.write_table(table[:200], "data/0.parquet")
    pq.write_table(table[200:], "data/1.parquet")
    with_arrow("fit", "spec.json", "rows.csv", "-o", "fitted")

    def both(*words):
        return [with_arrow(*words, name).stdout.decode() for name in ("rows.csv", "data")]

    twin, own = both("explain", "fitted/spec.json", "--row=205")
    assert own == twin.replace("rows.csv:206", "data/1.parquet: row 5") != twin
    twin, own = both("check", "fitted/spec.json", "--format=json", "--data")
    assert own == twin.replace("rows.csv", "data")
    Path("baseline.json").write_text(twin)
    drifts = both("check", "fitted/spec.json", "-fjson", "--baseline=baseline.json", "--data")
    columns = json.loads(drifts[1])["data"][0]["columns"]
    assert {column["drift"] for column in columns.values()} == {0}
    said = with_arrow("explain", "fitted/spec.json", "data", "--line=3", status=2).stderr
    assert "data has no lines" in said


def test_init_drafts_from_the_types(with_arrow):
    table = write_twin(500).drop_columns("token")
    more = {
        "postcode": [str(10000 + row % 7) for row in range(500)],
        "level": [[float(row % 3)] * (1 + row % 2) for row in range(500)],
        "phrases": [['a, "b"', "c"][: row % 3] for row in range(500)],
        "digits": [[str(row % 3), "07"] for row in range(500)],
        "big_id": [2.0**60 + 1024 * (row % 9) for row in range(500)],
        "__index_level_0__": [row * 7 % 100 for row in range(500)],
        "blob": [b"\xff"] * 500,
        "nothing": pa.array([[]] * 500, pa.list_(pa.string())),
        "lasted": pa.array(range(500), pa.duration("s")),
        "label": [float(row % 2) for row in range(500)],
    }
    pq.write_table(pa.table(dict(zip(table.column_names, table.columns)) | more), "rows")
    done = with_arrow("init", "-", input=Path("rows").read_bytes())
    draft = json.loads(done.stdout)
    types = {name: column["type"] for name, column in draft["columns"].items()}
    assert {types[name] for name in ("postcode", "digits", "phrases", "user.name")} == {
        "vocabulary"
    }
    assert {types[name] for name in ("price", "cost", "paid", "level", "vector")} == {"numeric"}
    assert draft["fields"]["seen"] == draft["fields"]["born"] == {"dtype": "time"}
    assert draft["fields"]["vector"] == {"list": True, "shape": [2]}
    assert "dtype" not in draft["outputs"]["label"]
    for name in ("row", "blob", "nothing", "lasted", "big_id", "__index_level_0__"):
        assert f'left out: "{name}"' in done.stderr
    write_spec(draft)
    with_arrow("fit", "spec.json", "rows", "-o", "fitted")
    assert sorted(Path("fitted/phrases.txt").read_text().splitlines()) == ['a, "b"', "c"]
    assert "cannot be words" in with_arrow("init", "rows", "--words=price", status=3).stderr


def test_init_samples_files_whose_columns_differ_in_order(with_arrow):
    Path("data").mkdir()
    pq.write_table(pa.table({"a": [None, None], "b": [1.5, 2]}), "data/0")
    pq.write_table(pa.table({"B": [1.5], "a": ["x"]}), "data/1")
    pq.write_table(pa.table({"c": [1]}), "data/2")
    done = with_arrow("init", "data")
    assert list(json.loads(done.stdout)["columns"]) == ["a", "b"]
    assert "ends after 3 row(s), at a file with other columns" in done.stderr
