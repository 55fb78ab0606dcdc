"""Embedding tables: from files, and random."""

import io
import math

import numpy as np
import pytest
from hashes import MASK, seeded_xxh3
from support import BAD_SPEC, make_csv, make_spec

TABLE = np.arange(6, dtype=np.float32).reshape(3, 2) / 4
NORMAL = {"initializer": "truncated_normal"}


def spec_of(ids=3, dimension=2, name="e", **members):
    embedding = {"type": "embedding", "column": "v", "dimension": dimension} | members
    return make_spec({"v": {"type": "identity", "num_buckets": ids}, name: embedding}, of=[name])


def npy(array, version=None):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version)
    return buffer.getvalue()


SAVED = {
    "float64": npy(TABLE.astype(np.float64)),
    "float16": npy(TABLE.astype(np.float16)),
    "transposed": npy(np.asfortranarray(TABLE)),
    "version 2": npy(TABLE, (2, 0)),
}
BROKEN = {
    "cut short": npy(TABLE)[:-1],
    "cut in the header": npy(TABLE)[:20],
    "empty": b"",
    "text": b"0,1\n2,3\n4,5\n",
    "flat": npy(TABLE.ravel()),
    "other shape": npy(TABLE.reshape(2, 3)),
    "objects": npy(TABLE.astype(object)),
    "big-endian": npy(TABLE.astype(">f4")),
    "nan": npy(np.where(TABLE == 1, np.nan, TABLE)),
}


@pytest.mark.parametrize("table", SAVED.values(), ids=SAVED)
def test_tables_as_numpy_saves_them(featcol, table):
    featcol.write("table.npy", table)
    assert featcol.run(spec_of(weights="table.npy"), "v\n0\n1\n2\n").lists("x") == TABLE.tolist()


@pytest.mark.parametrize("table", BROKEN.values(), ids=BROKEN)
def test_broken_tables(featcol, table):
    featcol.write("table.npy", table)
    featcol.run(spec_of(weights="table.npy"), "v\n0\n").fails(BAD_SPEC, "table.npy", "weights")


def random_table(featcol, **members):
    return featcol.run(spec_of(**members), "v\n0\n")[f"{members.get('table', 'e')}.table"]


def test_the_table_written_is_the_table_used(featcol):
    result = featcol.run(spec_of(**NORMAL), make_csv(v=[2, "", 0]))
    table = result["e.table"]
    assert (table.dtype, table.shape) == (np.float32, (3, 2))
    assert result.lists("x") == [table[2].tolist(), [0, 0], table[0].tolist()]


def test_values_depend_only_on_seed_table_and_position(featcol):
    first = random_table(featcol, **NORMAL)
    assert np.array_equal(
        random_table(featcol, **NORMAL, name="other", table="e", seed=0, ids=50)[:3], first
    )
    assert not np.any(random_table(featcol, **NORMAL, seed=1) == first)
    assert not np.any(random_table(featcol, **NORMAL, table="f") == first)


def splitmix64(state):
    while True:
        state = state + 0x9E3779B97F4A7C15 & MASK
        z = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        yield z ^ z >> 31


def documented_value(initializer, dimension, state):
    fractions = ((bits >> 11) / 2**53 for bits in splitmix64(state))
    if initializer != "truncated_normal":
        low, high = initializer["uniform"]
        return low + (high - low) * next(fractions)
    points = (4 * fraction - 2 for fraction in fractions)
    return next(x for x in points if next(fractions) < math.exp(-x * x / 2)) / math.sqrt(dimension)


@pytest.mark.parametrize("initializer", ["truncated_normal", {"uniform": [-0.1, 0.3]}])
@pytest.mark.parametrize("seed", [0, 42, -1])
def test_the_generator_is_the_documented_one(featcol, initializer, seed):
    seeds = splitmix64(seeded_xxh3("films", seed))
    want = np.float32([documented_value(initializer, 3, next(seeds)) for _ in range(60)])
    members = {"table": "films", "initializer": initializer, "seed": seed}
    assert random_table(featcol, ids=20, dimension=3, **members).tobytes() == want.tobytes()


def normal_cdf(z):
    return (1 + np.vectorize(math.erf)(z / math.sqrt(2))) / 2


@pytest.mark.parametrize(
    ("initializer", "low", "high", "cdf"),
    [
        (
            "truncated_normal",
            -0.5,
            0.5,
            lambda v: (normal_cdf(4 * v) - normal_cdf(-2)) / (2 * normal_cdf(2) - 1),
        ),
        ({"uniform": [-1, 3]}, -1, 3, lambda v: (v + 1) / 4),
    ],
)
def test_distribution(featcol, initializer, low, high, cdf):
    table = random_table(featcol, ids=10000, dimension=16, initializer=initializer)
    values = np.sort(table.ravel())
    assert low <= values[0] <= values[-1] <= high
    distance = np.abs(cdf(values) - np.linspace(0, 1, values.size)).max()
    assert distance < 1.95 / math.sqrt(values.size)  # Kolmogorov-Smirnov, at the 0.1% level.
    neighbours = np.hstack([table[1:], table[:-1]])
    assert np.abs(np.corrcoef(neighbours.T) - np.eye(32)).max() < 0.05
