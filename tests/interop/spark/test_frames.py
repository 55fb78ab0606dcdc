"""featcol.spark on real executors, held against one machine."""

import json
import os
import pickle
import random
import re
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import featcol
import featcol.spark
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark import TaskContext
from pyspark.errors import PythonException
from pyspark.sql import functions as F
from twins import (
    EVERY_OUTPUT,
    assert_reads_as_twin,
    write_csv,
    write_every_output,
    write_twin,
)

SPEC = {
    "version": 1,
    "joins": {"town": {"file": "../tables/towns.csv", "key": "id", "on": "city"}},
    "fields": {"tags": {"separator": "|"}, "sizes": {"separator": "|"}, "at": {"dtype": "time"}},
    "columns": {
        "word": {"type": "vocabulary", "key": "user.word", "fit": {}, "num_oov_buckets": 1},
        "city": {"type": "vocabulary", "vocabulary_file": "../tables/cities.txt"},
        "land": {"type": "vocabulary", "key": "town.land", "fit": {}},
        "price": {"type": "numeric", "key": "shop.price", "fit": {"method": "zscore"}},
        "band": {"type": "bucketized", "column": "price", "fit": {"num_buckets": 7}},
        "hour": {"type": "numeric", "key": "at", "expr": "hour(x)", "fit": {"method": "minmax"}},
        "appeal": {
            "type": "target_mean",
            "column": "word",
            "target": "liked",
            "fold_by": "id",
            "fit": {},
        },
        "liked": {"type": "numeric"},
        "tags": {"type": "vocabulary", "fit": {}},
        "sized": {"type": "weighted", "column": "tags", "weight_key": "sizes"},
    },
    "outputs": {
        "ids": {"type": "ids", "columns": ["word", "city", "land", "band"], "shape": [2, 2]},
        "half": {"type": "dense", "columns": ["price", "hour", "appeal"], "dtype": "float16"},
        "small": {"type": "ids", "columns": ["band"], "shape": [], "dtype": "uint8"},
        "bag": {"type": "ragged", "columns": ["sized"]},
        "coo_bag": {"type": "ragged", "columns": ["tags"], "layout": "coo"},
        "last": {"type": "sequence", "columns": ["tags"], "length": 2, "keep": "last"},
        "wide": {"type": "sparse", "columns": ["tags", "price"]},
        "coo_wide": {"type": "sparse", "columns": ["tags"], "layout": "coo"},
    },
}
NUMBERS = {
    "version": 1,
    "columns": {"n": {"type": "numeric", "fit": {"method": "zscore"}}},
    "outputs": {"x": {"type": "dense", "columns": ["n"], "shape": []}},
}
BANDS = NUMBERS | {
    "columns": NUMBERS["columns"]
    | {"band": {"type": "bucketized", "column": "n", "fit": {"num_buckets": 4}}},
    "outputs": {"x": {"type": "ids", "columns": ["band"]}},
}
WORDS = {
    "version": 1,
    "columns": {"n": {"type": "vocabulary", "fit": {"min_count": 2}, "num_oov_buckets": 1}},
    "outputs": {"x": {"type": "ids", "columns": ["n"]}},
}


def make_row(rng, number):
    tags = rng.sample("abcdef", rng.randint(0, 3))
    return {
        "id": number,
        "user": {"word": f"w{int(rng.paretovariate(0.7))}", "unread": number},
        "CITY": rng.choice("abc"),
        "shop.price": rng.gauss(50, 20),
        "at": datetime(2024, 3, 9, 2, tzinfo=UTC) + timedelta(minutes=rng.randrange(900)),
        "liked": rng.random() < 0.3,
        "tags": tags,
        "sizes": [rng.random() for _ in tags],
        "note": f"row {number}",
    }


@pytest.fixture(scope="module")
def table():
    rng = random.Random(8)
    return pa.Table.from_pylist([make_row(rng, number) for number in range(1500)])


@pytest.fixture(scope="module")
def frame(spark, table, tmp_path_factory):
    """From Parquet, with a partition for each file."""
    folder = tmp_path_factory.mktemp("rows")
    for part in range(3):
        pq.write_table(table.slice(500 * part, 500), folder / f"{part}.parquet")
    spark.conf.set("spark.sql.files.minPartitionNum", "3")
    frame = spark.read.parquet(str(folder))
    assert frame.rdd.getNumPartitions() == 3
    return frame


@pytest.fixture(autouse=True)
def spec(tmp_path, monkeypatch):
    """Its path is relative, so it leads nowhere on an executor."""
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "specs/spec.json": json.dumps(SPEC),
        "tables/cities.txt": "a\nb\nc\n",
        "tables/towns.csv": "id,land\na,fr\nb,de\nc,de\n",
        "newer.csv": "id,land\na,fr\nb,it\nc,es\n",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    return "specs/spec.json"


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def assert_same_fit(spec, frame, rows, fan_in=8, **options):
    features = featcol.spark.fit(spec, frame, "many", fan_in=fan_in, **options)
    featcol.fit(spec, rows, "one", **options)
    assert files("many") == files("one")
    return features


def numbers(spark, expression, rows=400, partitions=2):
    return spark.range(rows, numPartitions=partitions).selectExpr("id", f"{expression} AS n")


def test_a_fit_of_two_rounds_is_one_machines(spec, frame, table):
    assert_same_fit(spec, frame, table, fan_in=2)


def test_options_choose_the_same_rows_and_tables(spec, frame, table):
    options = {"where": "id >= 100", "sample": 0.7, "split": {"train": 0.8, "test": 0.2}, "seed": 5}
    assert_same_fit(spec, frame, table, join={"town": "newer.csv"}, **options)
    assert set(files("many")["land.txt"].split()) == {b"fr", b"it", b"es"}


@pytest.mark.parametrize("extend", [False, True])
def test_a_fitted_spec_is_fitted_again(spark, extend):
    listed = {"m": {"type": "vocabulary", "key": "n", "vocabulary_file": "tables/cities.txt"}}
    featcol.fit(WORDS | {"columns": WORDS["columns"] | listed}, {"n": ["a", "a"]}, "old")
    frame = numbers(spark, "string(id % 7)")
    options = {"extend": extend, "split": "train=0.5,test=0.5", "split_by": "id"}
    assert_same_fit("old", frame, frame.toArrow(), **options)
    assert (b"a" in files("many")["n.txt"]) == extend


def test_equal_partitions_count_twice_and_empty_ones_not_at_all(spark):
    frame = numbers(spark, "id % 100", partitions=4).where("id < 200")
    assert_same_fit(WORDS, frame, frame.toArrow(), fan_in=2)
    assert len(files("many")["n.txt"].split()) == 100


def test_a_frame_without_rows_fails_as_on_one_machine(spark):
    with pytest.raises(featcol.Error) as alone:
        featcol.fit(NUMBERS, {"n": []}, "one")
    with pytest.raises(type(alone.value), match=re.escape(str(alone.value))):
        featcol.spark.fit(NUMBERS, numbers(spark, "id").where("false"), "many")


def test_a_task_that_fails_halfway_once_changes_nothing(spark, tmp_path):
    def falter(batches):
        task = TaskContext.get()
        for number, batch in enumerate(batches):
            if (task.partitionId(), task.attemptNumber(), number) == (1, 0, 3):
                (tmp_path / f"failed-{task.stageId()}").touch()
                os._exit(1)
            yield batch

    steady = numbers(spark, "id * id % 101", rows=1000)
    frame = steady.mapInArrow(falter, steady.schema)
    features = assert_same_fit(NUMBERS, frame, steady.toArrow())
    got = featcol.spark.transform(features, frame).toArrow()
    assert got["x"].to_pylist() == features.transform(steady.toArrow())["x"].tolist()
    assert len(list(tmp_path.glob("failed-*"))) == 2


def test_rows_that_differ_between_rounds_are_refused_and_the_old_fit_stays(spark):
    featcol.fit(NUMBERS, {"n": [1, 2]}, "many")
    before = files("many")
    frame = numbers(spark, "id + unix_micros(now()) % 1000003")
    with pytest.raises(featcol.BadRow, match="had 400 rows, but other values when it was read"):
        featcol.spark.fit(BANDS, frame, "many")
    assert files("many") == before


def test_a_bad_row_is_raised_as_one_and_stops_the_other_tasks(spark, tmp_path):
    def dawdle(batches):
        if TaskContext.get().partitionId() == 0:
            time.sleep(100)
            (tmp_path / "went-on").touch()
        yield from batches

    frame = numbers(spark, "if(id = 350, '4x', string(id))")
    with pytest.raises(featcol.BadRow) as caught:
        featcol.spark.fit(NUMBERS, frame.mapInArrow(dawdle, frame.schema), "many")
    assert not (tmp_path / "went-on").exists()
    assert str(caught.value).startswith('partition 1: row 150: field "n": "4x" is not a number')
    assert (caught.value.file, caught.value.row) == ("partition 1", 150)
    assert not Path("many").exists()


def test_skipped_rows_are_listed_and_counted_over_all_partitions(spark):
    frame = numbers(spark, "if(id % 200 = 150, '4x', string(id))")
    with pytest.warns(featcol.FeatcolWarning) as said:
        features = featcol.spark.fit(BANDS, frame, "many", on_error="skip")
    assert [(row.file, row.row) for row in features.rejected] == [
        ("partition 0", 150),
        ("partition 1", 150),
    ]
    ours = [each for each in said if each.category is featcol.FeatcolWarning]
    count, first = (str(each.message) for each in ours)
    assert "left out 2 bad row" in count and 'partition 0: row 150: field "n"' in first
    assert {each.filename for each in ours} == {__file__}
    with pytest.raises(featcol.BadRow, match="2 bad rows are more than max_errors"):
        featcol.spark.fit(NUMBERS, frame, "many", max_errors=1)


def test_the_warnings_of_partitions_reach_the_driver(spark):
    with pytest.warns(featcol.FeatcolWarning, match='partition 1: field "n": float32 rounded 200'):
        featcol.spark.fit(NUMBERS, numbers(spark, "if(id < 200, id, 1e8 + 8 * id + 1)"), "many")


def test_mistakes_are_refused_before_a_row_is_read(spark):
    frame = numbers(spark, "if(id < 0, 1, raise_error('it was read'))")
    features = featcol.fit(NUMBERS, {"n": [1, 2]}, "one")
    Path("mine").mkdir()
    Path("mine/notes.txt").touch()
    fit, transform = featcol.spark.fit, featcol.spark.transform
    for call, message in [
        (lambda: fit(NUMBERS, frame, "mine"), "notes.txt"),
        (lambda: fit(NUMBERS, frame, "many", split="a=0.5"), "add up to 0.5"),
        (lambda: fit(NUMBERS, frame, "many", shard=(0, 2)), "no option 'shard' on Spark"),
        (lambda: fit(NUMBERS, frame.select("id"), "many"), 'no name "n"'),
        (lambda: fit(NUMBERS, frame.selectExpr("map(1, n) AS n"), "many"), '"n" is a map'),
        (lambda: transform(featcol.load(NUMBERS), frame), "fit"),
        (lambda: transform(features, frame, "y"), '"y"'),
        (lambda: transform(features, frame.select("n", "n")), "more than one column"),
        (lambda: transform(features, frame, passthrough="idd"), "no columns named 'idd'"),
        (lambda: transform(features, frame.toDF("X", "n"), passthrough="X"), "two columns"),
    ]:
        with pytest.raises((featcol.Error, TypeError), match=message):
            call()


def test_an_executor_with_another_version_is_refused(spark, monkeypatch):
    monkeypatch.setattr(featcol._core, "VERSION", "0.0.0")
    with pytest.raises(Exception, match="an executor has featcol .*, but the driver has 0.0.0"):
        featcol.spark.fit(NUMBERS, numbers(spark, "id", partitions=1), "many")


def cut(items, offsets):
    return [items[start:end].tolist() for start, end in zip(offsets, offsets[1:])]


def test_a_transform_is_one_machines(spec, frame, table):
    features = featcol.fit(spec, table, "one")
    want = features.transform(table)
    result = featcol.spark.transform(features, frame, passthrough=["id", "at", "user", "user.word"])
    got = result.toArrow().sort_by("id")
    bags = want["bag.offsets"]
    columns = {
        "id": ("bigint", table["id"].to_pylist()),
        "at": ("timestamp", table["at"].to_pylist()),
        "user": ("struct<word:string,unread:bigint>", table["user"].to_pylist()),
        "user.word": ("string", table.flatten()["user.word"].to_pylist()),
        "bag": ("array<bigint>", cut(want["bag.values"], bags)),
        "bag.weights": ("array<float>", cut(want["bag.weights"], bags)),
        "coo_bag": ("array<bigint>", cut(want["coo_bag.values"], bags)),
        "coo_wide.indices": ("array<bigint>", cut(want["coo_wide.indices"][:, 1], bags)),
        "coo_wide.values": ("array<float>", cut(want["coo_wide.values"], bags)),
        "half": ("array<float>", want["half"].tolist()),
        "ids": ("array<array<bigint>>", want["ids"].tolist()),
        "last": ("array<bigint>", want["last"].tolist()),
        "last.length": ("bigint", want["last.length"].tolist()),
        "small": ("smallint", want["small"].tolist()),
        "wide.indices": ("array<bigint>", cut(want["wide.indices"], want["wide.indptr"])),
        "wide.values": ("array<float>", cut(want["wide.data"], want["wide.indptr"])),
    }
    assert result.dtypes == [(name, kind) for name, (kind, _) in columns.items()]
    for name, (_, values) in columns.items():
        assert got[name].to_pylist() == values, name


def test_spark_reads_only_what_the_outputs_need(spec, frame, table, capsys):
    featcol.spark.transform(featcol.fit(spec, table, "one"), frame, "ids").explain("formatted")
    (read,) = re.findall(r"ReadSchema: (.*)", capsys.readouterr().out)
    assert read == "struct<user:struct<word:string>,CITY:string,shop.price:double>"


def test_kept_columns_stay_in_step_with_skipped_rows(spark):
    features = featcol.load(NUMBERS | {"columns": {"n": {"type": "numeric"}}})
    frame = numbers(spark, "if(id > 310 and id % 7 = 0 or id < 100, '4x', string(id))")
    got = featcol.spark.transform(features, frame, passthrough="id", on_error="skip").toArrow()
    good = [n for n in range(100, 400) if n <= 310 or n % 7]
    assert got["id"].to_pylist() == got["x"].to_pylist() == good
    with pytest.raises(PythonException, match='BadRow: partition 1: row 115: field "n": "4x"'):
        featcol.spark.transform(features, frame.where("id >= 100")).collect()


def test_a_batch_that_is_cut_for_its_width_keeps_its_rows(spark):
    columns = {
        "n": {"type": "identity", "num_buckets": 100_000},
        "hot": {"type": "indicator", "column": "n"},
    }
    outputs = {"x": {"type": "dense", "columns": ["hot"]}}
    features = featcol.load({"version": 1, "columns": columns, "outputs": outputs})
    result = featcol.spark.transform(features, numbers(spark, "id", 60, 1), passthrough="id")
    rows = result.select("id", F.array_position("x", np.float32(1))).collect()
    assert list(map(tuple, rows)) == [(n, n + 1) for n in range(60)]


def test_the_example_in_the_manual_runs(spark, root):
    example = (root / "docs/scale.md").read_text().split("```python")[1].split("```")[0]
    ratings = spark.read.csv(str(root / "data/movielens.csv"), header=True, escape='"')
    ratings.write.parquet(os.path.abspath("ratings"))
    exec(example.replace("s3a://bucket", os.getcwd()), {"spark": spark})
    written = pq.read_table("features")
    assert written.column_names == ["user_id", "genres", "label"]
    assert len(written) == ratings.count()


def test_a_folder_that_spark_wrote_reads_as_its_csv_twin(spark, with_arrow):
    table = write_twin(2000)
    spark.createDataFrame(table).write.partitionBy("city").parquet(os.path.abspath("data"))
    files = sorted(Path("data").glob("*/*.parquet"))
    order = [pq.ParquetFile(path).read()["row"] for path in files]
    write_csv(table.take(np.concatenate(order)), "rows.csv")
    assert Path("data/_SUCCESS").exists()
    assert_reads_as_twin(with_arrow, "data")


def test_spark_reads_the_commands_parquet_as_what_it_would_make_itself(spark, with_arrow):
    expected = write_every_output(with_arrow, "out.parquet")
    read = spark.read.parquet(os.path.abspath("out.parquet"))
    assert read.toArrow().to_pydict() == expected
    frame = spark.createDataFrame(write_twin(3000)).fillna({"token": ""})
    made = featcol.spark.transform(featcol.load(EVERY_OUTPUT), frame, passthrough="token")
    assert made.dtypes == read.dtypes
    assert made.toArrow().to_pydict() == expected


LANDS = {
    "version": 1,
    "joins": {"m": {"file": "lands.csv", "key": "id"}},
    "columns": {
        "land": {"type": "vocabulary", "key": "m.land", "fit": {}},
        "seen": {"type": "count", "column": "land", "fit": {}},
    },
    "outputs": {"x": {"type": "dense", "columns": ["seen"], "shape": []}},
}


def test_a_table_that_is_held_open_and_one_that_is_swapped_in(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plot = "x" * (6 << 20)
    Path("lands.csv").write_text(f"id,land,plot\n0,fr,{plot}\n1,de,{plot}\n2,de,{plot}\n")
    frame = spark.range(40, numPartitions=2).selectExpr("id % 4 AS id")

    def counts(features):
        return featcol.spark.transform(features, frame).toArrow()["x"].to_pylist()

    features = featcol.spark.fit(LANDS, frame, "fitted")
    assert Path("fitted/m.table").read_bytes() == Path("lands.csv").read_bytes()
    assert counts(features) == [10, 20, 20, 0] * 10

    Path("newer.csv").write_text("id,land\n0,de\n3,fr\n")
    pickled = pickle.dumps(featcol.load("fitted", join={"m": "newer.csv"}))
    Path("newer.csv").unlink()
    assert counts(pickle.loads(pickled)) == [20, 0, 0, 10] * 10
