"""Checks that a contender did the same job as featcol. Each says what it found equal."""

import filecmp
import json
from pathlib import Path
from typing import Any

import numpy as np
from measure import Failure
from numpy.typing import NDArray
from peer import BUCKETS, NUMERIC, TOKENS, VOCABULARIES

Array = NDArray[Any]

# The order of the peers' wide ids, by the names in specs/census.json.
HASHED = ["occupation", "education_x_occupation", "age_x_education_x_occupation"]
WIDE = [*VOCABULARIES, HASHED[0], "age_buckets", *HASHED[1:]]


def require(condition: Any, what: str) -> None:
    if not condition:
        raise Failure(f"the outputs disagree on {what}")


def load(folder: Path, name: str, like: Array | None = None) -> Array:
    """A tensor; TensorFlow's are raw, and take their dtype and row shape from `like`."""
    if like is not None and (folder / f"{name}.bin").exists():
        return np.fromfile(folder / f"{name}.bin", like.dtype).reshape(-1, *like.shape[1:])
    return np.load(folder / f"{name}.npy", mmap_mode="r")


def require_equal(
    ours: Path, theirs: Path, name: str, tolerance: float = 0, near_zero: float = 0
) -> None:
    mine = load(ours, name)
    other = load(theirs, name, mine)
    require(mine.shape == other.shape, f"the shape of {name}")
    require(np.allclose(mine, other, rtol=tolerance, atol=near_zero), name)


def same_files(ours: Path, _name: str, theirs: Path) -> str:
    names = sorted(path.name for path in ours.iterdir())
    require(names == sorted(path.name for path in theirs.iterdir()), "the names of the files")
    for name in names:
        require(filecmp.cmp(ours / name, theirs / name, shallow=False), name)
    return "every byte"


def criteo_numbers(ours: Path, theirs: Path) -> None:
    require_equal(ours, theirs, "label")
    require_equal(ours, theirs, "dense", tolerance=1e-6)


def hash_job(ours: Path, name: str, theirs: Path) -> str:
    require_equal(ours, theirs, "label")
    return "label, " + request_job(ours, name, theirs)


def request_job(ours: Path, name: str, theirs: Path) -> str:
    require_equal(ours, theirs, "dense", tolerance=1e-6)
    if name == "TensorFlow":
        require_equal(ours, theirs, "ids")
        return "dense and ids"
    ids = load(theirs, "ids")
    require(ids.shape == load(ours, "ids").shape, "the shape of ids")
    require(ids.min() >= 0 and ids.max() < BUCKETS, "the range of ids")
    return "dense; its ids come from another hash function"


def vocabulary_job(ours: Path, _name: str, theirs: Path) -> str:
    criteo_numbers(ours, theirs)
    for name, mine, other in zip(TOKENS, load(ours, "ids").T, load(theirs, "ids").T):
        # Polars has one id, after the words, for both missing and rare ones.
        words = len((theirs / f"{name}.txt").read_bytes().splitlines())
        mine = np.where(mine == 0, words, mine - 1)
        renumbered = np.full(words + 1, words)
        renumbered[other] = mine
        require(np.array_equal(renumbered[other], mine), f"the ids of {name}")
        require(np.array_equal(np.sort(renumbered), np.arange(words + 1)), f"the words of {name}")
    return "label, dense, and ids up to the order of the words"


def decimals_job(ours: Path, _name: str, theirs: Path) -> str:
    require_equal(ours, theirs, "label")
    require_equal(ours, theirs, "dense", tolerance=1e-5, near_zero=1e-5)
    return "label, and dense to five digits"


def join_job(ours: Path, _name: str, theirs: Path) -> str:
    for name in ("label", "ids", "genres.offsets", "genres.values"):
        require_equal(ours, theirs, name)
    require_equal(ours, theirs, "rate", tolerance=1e-6)
    return "label, ids, genres, and the target mean to six digits"


def slots(ours: Path, output: str) -> dict[str, range]:
    columns = json.loads((ours / "manifest.json").read_text())["outputs"][output]["columns"]
    return {c["name"]: range(c["offset"], c["offset"] + c["width"]) for c in columns}


def census_job(ours: Path, name: str, theirs: Path) -> str:
    require_equal(ours, theirs, "label")
    same_hash = name == "TensorFlow"

    # Each row has one id from each column, so the sparse indices make a table.
    wide = slots(ours, "wide")
    mine = load(ours, "wide.indices").reshape(-1, len(wide))
    other = load(theirs, "wide", mine)
    for place, (column, span) in enumerate(wide.items()):
        if same_hash or column not in HASHED:
            ids = mine[:, place] - span.start
            require(np.array_equal(ids, other[:, WIDE.index(column)]), f"the ids of {column}")

    if same_hash:
        require_equal(ours, theirs, "deep")
        return "label, wide and deep"
    deep = slots(ours, "deep")
    unhashed = [*NUMERIC, *(f"{column}_one_hot" for column in VOCABULARIES)]
    picked = [slot for column in unhashed for slot in deep[column]]
    other = load(theirs, "deep")[:, : len(picked)]
    require(np.array_equal(load(ours, "deep")[:, picked], other), "deep")
    return "label, and the columns of wide and deep that use no hash"
