"""A join's table reaches the executors with the work, however it is held."""

import pickle
from pathlib import Path

import featcol
import featcol.spark

SPEC = {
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

    features = featcol.spark.fit(SPEC, frame, "fitted")
    assert Path("fitted/m.table").read_bytes() == Path("lands.csv").read_bytes()
    assert counts(features) == [10, 20, 20, 0] * 10

    Path("newer.csv").write_text("id,land\n0,de\n3,fr\n")
    pickled = pickle.dumps(featcol.load("fitted", join={"m": "newer.csv"}))
    Path("newer.csv").unlink()
    assert counts(pickle.loads(pickled)) == [20, 0, 0, 10] * 10
