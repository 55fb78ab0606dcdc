"""The driver under spark-submit, on real executors."""

import json
import os
import random
import shlex
import subprocess

import numpy as np
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from cluster import MASTER, SETTINGS, make_home
from tensors import assert_same_tensors, load_folder

SPEC = {
    "version": 1,
    "columns": {
        "word": {"type": "vocabulary", "fit": {"min_count": 2}, "num_oov_buckets": 1},
        "city": {"type": "vocabulary", "vocabulary_file": "../words/cities.txt"},
        "price": {"type": "numeric", "fit": {"method": "zscore"}},
        "band": {"type": "bucketized", "key": "price", "fit": {"num_buckets": 7}},
    },
    "outputs": {
        "ids": {"type": "ids", "columns": ["word", "city", "band"]},
        "price": {"type": "dense", "columns": ["price"]},
    },
}

# Stands in for featcol. It logs each task's command, and kills the first attempt at shard 3 of each
# kind after featcol has written its result.
WRAPPER = """#!/bin/bash
[[ $2 == --threads=* ]] || exec {binary} "$@"
echo "$3" >>{folder}/specs.log
{binary} "$@" || exit
if [[ -e {folder}/fail && $* == *--shard=3/* ]] && mkdir {folder}/fail/"$1" 2>/dev/null; then
    kill -KILL $$
fi
"""


@pytest.fixture
def job(tmp_path, binary):
    """A folder with the spec, its word list, three days of data and the wrapper."""
    rng = random.Random(8)
    for name, text in {
        "specs/spec.json": json.dumps(SPEC),
        "words/cities.txt": "a\nb\nc\n",
    }.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    for day in range(3):
        rows = [
            f"w{int(rng.paretovariate(0.4))},{rng.choice('abc')},{rng.gauss(50, 20):.3f}\r\n"
            for _ in range(rng.randint(3000, 9000))
        ]
        (tmp_path / f"day{day}.csv").write_text("word,city,price\r\n" + "".join(rows))
    words = {"binary": shlex.quote(str(binary)), "folder": shlex.quote(str(tmp_path))}
    (tmp_path / "featcol").write_text(WRAPPER.format(**words))
    (tmp_path / "featcol").chmod(0o755)
    return tmp_path


def days(job):
    return sorted(job.glob("day*.csv"))


def submit(root, job, *settings, more=()):
    environment = os.environ | make_home(job)
    settings += tuple(f"{name}={value}" for name, value in SETTINGS.items())
    command = [f"{environment['SPARK_HOME']}/bin/spark-submit", "--master", MASTER]
    command += [word for setting in settings for word in ("--conf", setting)]
    command += [root / "share/featcol_spark.py", "specs/spec.json", "-o", "out"]
    command += ["--shards=7", "--fan-in=2", "--featcol=./featcol", *(more or days(job))]
    done = subprocess.run(
        command, cwd=job, env=environment, capture_output=True, text=True, timeout=600
    )
    return done.returncode, done.stdout + done.stderr


def assert_same_as_one_process(featcol, job):
    featcol("fit", job / "specs/spec.json", *days(job), "-o", job / "fitted")
    featcol("run", job / "fitted/spec.json", *days(job), "-o", job / "whole")
    index = json.loads((job / "out/index.json").read_text())
    fitted = (job / "out" / index["fitted_spec"]).parent
    assert {path.name: path.read_bytes() for path in fitted.iterdir()} == {
        path.name: path.read_bytes() for path in (job / "fitted").iterdir()
    }
    whole = load_folder(job / "whole")
    parts = [load_folder(job / "out" / shard["path"]) for shard in index["shards"]]
    assert_same_tensors({n: np.concatenate([part[n] for part in parts]) for n in parts[0]}, whole)
    assert (len(parts), index["rows"]) == (7, len(whole["ids"]))


def test_spark_gives_what_one_process_does(featcol, root, job):
    status, said = submit(root, job)
    assert status == 0, said
    assert_same_as_one_process(featcol, job)
    # Each executor worked, on a copy of its own of the spec.
    specs = (job / "specs.log").read_text().splitlines()
    assert len({path for path in specs if path.endswith("specs/spec.json")}) == 2
    assert str(job / "specs/spec.json") not in specs


def test_a_task_that_fails_once_changes_nothing(featcol, root, job):
    (job / "fail").mkdir()
    status, said = submit(root, job, "spark.speculation=true")
    assert status == 0, said
    assert {path.name for path in (job / "fail").iterdir()} == {"fit", "run"}
    assert "Lost task 3.0" in said
    assert_same_as_one_process(featcol, job)


def test_a_bad_row_surfaces_as_featcols_message(root, job):
    size = (job / "day1.csv").stat().st_size
    with (job / "day1.csv").open("a") as file:
        file.write("w1,a,4x\r\n")
    status, said = submit(root, job)
    assert status == 3, said
    assert f'day1.csv: byte {size}: field "price": "4x" is not a number' in said
    assert "Traceback" not in said
    assert not (job / "out/index.json").exists()


def test_a_folder_of_parquet_becomes_parquet(featcol, with_arrow, root, job):
    for number, day in enumerate(days(job)):
        (job / f"data/day={number}").mkdir(parents=True)
        pq.write_table(pyarrow.csv.read_csv(day), job / f"data/day={number}/rows", 1000)
    status, said = submit(root, job, more=["data", "-fparquet", f"--featcol={with_arrow.binary}"])
    assert status == 0, said
    featcol("fit", job / "specs/spec.json", *days(job), "-o", job / "fitted")
    featcol("run", job / "fitted/spec.json", *days(job), "-o", job / "whole")
    shards = json.loads((job / "out/index.json").read_text())["shards"]
    parts = pq.read_table([job / "out" / shard["path"] for shard in shards])
    assert parts.to_pydict() == {n: t.tolist() for n, t in load_folder(job / "whole").items()}
    assert all(shard["rows"] for shard in shards)
