"""The cases of tests/conformance, whose expected values come from TensorFlow."""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

CASES = ROOT / "tests" / "conformance"


def cases_with(file):
    folders = sorted(path.parent for path in CASES.glob(f"*/*/{file}"))
    assert folders
    return pytest.mark.parametrize(
        "case", folders, ids=lambda case: f"{case.parent.name}/{case.name}"
    )


def run_both_ways(featcol, case):
    """Once as users run it, and once from a pipe with a chunk border after every record."""
    hard_way = {"FEATCOL_SIMD": "scalar", "FEATCOL_CHUNK_BYTES": 1}
    spec = case / "spec.json"
    if (case / "train.csv").exists():
        spec = featcol("fit", spec, case / "train.csv", "-o", "fitted").ok().out / "spec.json"
    data = (case / "input.csv").read_bytes()
    piped = featcol("run", spec, "-j", 3, "-o", "piped", stdin=data, env=hard_way)
    return featcol.run(spec, case / "input.csv"), piped


@cases_with("expected.json")
def test_tensors(featcol, case):
    result, piped = run_both_ways(featcol, case)
    for name, want in json.loads((case / "expected.json").read_text()).items():
        got, values = result[name], np.array(want["values"], want["dtype"])
        assert (str(got.dtype), list(got.shape)) == (want["dtype"], want["shape"]), name
        if got.dtype.kind == "f":
            np.testing.assert_allclose(got.ravel(), values, rtol=1e-6, atol=1e-6, err_msg=name)
        else:
            np.testing.assert_array_equal(got.ravel(), values, err_msg=name)
    assert piped.files == result.files


@cases_with("refusal.json")
def test_refusal(featcol, case):
    want = json.loads((case / "refusal.json").read_text())
    result, piped = run_both_ways(featcol, case)
    result.stderr = result.stderr.replace(
        str(case), ""
    )  # The folder's name must not supply a mention.
    result.fails(want["exit"], *want["mentions"])
    piped.fails(want["exit"])
    assert featcol.names() == set()


@pytest.mark.skipif("FEATCOL_CENSUS_DIR" not in os.environ, reason="FEATCOL_CENSUS_DIR is not set")
@pytest.mark.parametrize("file", ["adult.data", "adult.test"])
def test_real_census_gives_tensorflows_bytes(featcol, file):
    want = json.loads((CASES / "census_sha256.json").read_text())[file]
    result = featcol.run(
        ROOT / "specs" / "census.json", Path(os.environ["FEATCOL_CENSUS_DIR"]).resolve() / file
    )
    assert {name: hashlib.sha256(result[name].tobytes()).hexdigest() for name in want} == want
