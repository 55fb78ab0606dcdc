"""Fail every write, and every allocation, of a small run in archives, streams and splits."""

import pytest
from support import NUMERIC, Featcol, make_spec
from test_fault_sweeps import pytestmark, sweep  # noqa: F401

SPEC = make_spec({"n": NUMERIC}, "sparse")
SPEC["outputs"]["label"] = {"type": "dense", "columns": ["n"]}


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("write", "-o out.npz --only x --passthrough n"),
        ("write", "-o out.safetensors"),
        ("write", "-o out.csv.gz --only label"),
        ("write", "-o out -f libsvm --split a=0.5,b=0.5"),
        ("allocation", "-o out.npz --only x --passthrough n"),
        ("allocation", "-o out.csv.gz --only label --split a=0.5,b=0.5"),
    ],
)
def test_a_failed_call_ends_the_run_and_harms_nothing(tmp_path, kind, options):
    featcol = Featcol(tmp_path / "start")
    featcol.write("spec.json", SPEC)
    featcol.write("input.csv", "n\n1\n2\n3\n4\n")
    arguments = ["-j1", "-q", *options.split()]
    featcol("run", "spec.json", *arguments, stdin="n\n7\n").ok()
    assert sweep(tmp_path, kind, ["run", "spec.json", "input.csv", *arguments]) >= 2
