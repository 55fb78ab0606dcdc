"""What the peers' scripts share. Each does the jobs as a careful user of that peer would.

usage: peer_NAME.py JOB INPUT OUTPUT_FOLDER

It prints JSON: its version, and the seconds that the job took, not counting imports. Polars and
DuckDB use their own hash functions, so they do as much work but cannot give TensorFlow's ids.
"""

import json
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

SPECS = Path(__file__).resolve().parent.parent / "specs"

INTEGERS = [f"I{i}" for i in range(1, 14)]
TOKENS = [f"C{i}" for i in range(1, 27)]
BUCKETS = 1_000_000
MEASUREMENTS = [f"x{i}" for i in range(1, 101)]

USER_WORDS = ["gender", "age", "occupation", "zip"]
FOLDS, SMOOTHING = 5, 20

CENSUS_SPEC = json.loads((SPECS / "census.json").read_text())
CENSUS: list[str] = CENSUS_SPEC["input"]["names"]
NUMERIC = ["age", "capital_gain", "capital_loss", "education_num", "hours_per_week"]
AGES: list[int] = CENSUS_SPEC["columns"]["age_buckets"]["boundaries"]
VOCABULARIES: dict[str, list[str]] = {
    name: CENSUS_SPEC["columns"][name]["vocabulary_list"]
    for name in ["education", "marital_status", "relationship", "workclass"]
}
OCCUPATION_TABLE = np.load(SPECS / "occupation.npy")


def save(out: Path, **tensors: Any) -> None:
    for name, tensor in tensors.items():
        np.save(out / f"{name}.npy", tensor)


def main(version: str, jobs: Mapping[str, Callable[[str, Path], None]]) -> None:
    if len(sys.argv) != 4 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    job, source, out = sys.argv[1:]
    Path(out).mkdir(exist_ok=True)
    start = time.perf_counter()
    jobs[job](source, Path(out))
    print(json.dumps({"seconds": time.perf_counter() - start, "version": version}))
