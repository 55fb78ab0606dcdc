"""No result depends on the locale of the process, which the build in tests/faults can set."""

import os
import subprocess

import numpy as np
import pytest
from support import FAULTY, ROOT, TIMEOUT, Featcol, Result, read_tree

SPEC = {
    "version": 1,
    "fields": {"t": {"format": "%d %B %Y %I:%M %p"}, "d": {"dtype": "float64"}},
    "columns": {
        "a": {"type": "numeric", "expr": "x * 1.5e-1", "fill": 0.25},
        "b": {"type": "bucketized", "column": "a", "boundaries": [0.125, 2.5]},
        "{d,t}": {"type": "numeric"},
    },
    "outputs": {
        "x": {"type": "dense", "columns": ["a", "b", "t"]},
        "label": {"type": "dense", "columns": ["d"]},
    },
}
TO_FIT = SPEC | {"columns": SPEC["columns"] | {"a": {"type": "numeric", "fit": {"fill": "mean"}}}}
ROWS = (
    "a,d,t\n1.5,0.1,3 March 2024 2:05 PM\n,1.5e-999,1 May 2024 1:00 AM\n"
    "2.25,7.5,24 December 2024 11:59 PM\n"
)


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    """An environment with a decimal comma, and other names for months and for errors."""
    folder = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"], check=True)
    setting = {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}
    mark = subprocess.check_output(["locale", "decimal_point"], env=os.environ | setting)
    assert mark == b",\n"
    return setting | {"FEATCOL_FAIL": "locale"}


def outcome(folder, command, setting):
    featcol = Featcol(folder)
    featcol.write("spec.json", SPEC)
    featcol.write("to_fit.json", TO_FIT)
    featcol.write("rows.csv", ROWS)
    featcol.write("huge.csv", ROWS.replace("2.25", "3.5e60"))
    featcol.write("plain.npy", np.array([0.1, 2.5, 1234.125]))
    featcol.write("wide.npy", np.array([1.5e-9, 2.125e20, 3], "float32"))
    featcol.write("columns.json", (ROOT / "tests/cli/serialized/shop.json").read_bytes())
    featcol.run(folder / "spec.json", folder / "rows.csv", out="made.safetensors").ok()
    done = subprocess.run(
        [FAULTY, *command.split()],
        cwd=folder,
        env=os.environ | setting,
        capture_output=True,
        timeout=TIMEOUT,
    )
    return Result(done.returncode, done.stdout, done.stderr.decode()), read_tree(folder)


@pytest.mark.parametrize(
    ("command", "status"),
    [
        *(
            (f"run spec.json rows.csv -q -o out{ending}", 0)
            for ending in ["", ".npz", ".safetensors", ".csv", ".jsonl", ".libsvm", ".tfrecord"]
        ),
        ("run spec.json huge.csv -q -o out", 3),
        ("run spec.json absent.csv -q -o out", 4),
        ("fit to_fit.json rows.csv -q -o fitted", 0),
        ("check spec.json --data rows.csv --max-missing 0.125", 1),
        ("describe spec.json", 0),
        ("explain spec.json rows.csv", 0),
        ("init rows.csv", 0),
        ("import columns.json", 0),
        ("inspect made.safetensors --verify", 0),
        ("inspect plain.npy", 0),
        ("inspect plain.npy --slice 1", 0),
        ("inspect plain.npy --stats", 0),
        ("inspect wide.npy", 0),
    ],
)
def test_a_german_process_gives_the_same_bytes(tmp_path, german, command, status):
    plain, files = outcome(tmp_path / "plain", command, {})
    assert plain.status == status, plain.stderr
    assert outcome(tmp_path / "german", command, german) == (plain, files)
