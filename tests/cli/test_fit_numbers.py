"""Fitted means, deviations and quantiles, held against exact arithmetic and NumPy."""

import statistics
from pathlib import Path

import numpy as np
import pytest
from fitting import ZSCORE, fit, fit_numbers, fitted_columns, quantiles
from support import BAD_DATA, make_csv, make_spec

MEDIAN = {"type": "numeric", "fit": {"fill": "median"}}
SPREADS = {
    "near 1e9": lambda rng: 1e9 + rng.normal(size=2000),
    "negative": lambda rng: -rng.lognormal(0, 9, 2000),
    "cancelling": lambda rng: np.array([1e300, 3.0, -1e300, 1e-300]),
    "huge": lambda rng: rng.uniform(1e308, 1.7e308, 50),
    "tiny": lambda rng: rng.uniform(-1e-305, 1e-305, 50),
}


@pytest.mark.parametrize("name", SPREADS)
def test_mean_and_deviation_are_exact(featcol, name):
    values = SPREADS[name](np.random.default_rng(1)).tolist()
    column = fit_numbers(featcol, ZSCORE, values, "float64")
    assert column["center"] == statistics.mean(values)
    assert column["scale"] == pytest.approx(statistics.pstdev(values), rel=4e-16, abs=0)


def test_each_element_is_fitted_from_its_present_values(featcol):
    column = {"type": "numeric", "fit": {"method": "minmax", "fill": "mean"}}
    spec = make_spec({"v": column}, fields={"v": {"from": ["a", "b"]}})
    result = fit(featcol, spec, make_csv(a=[1, "", 5, 6], b=[7, 7, 7, "NA"]))
    assert fitted_columns(result)["v"] == column | {
        "fill": [4, 7],
        "center": [1, 7],
        "scale": [5, 1],
    }
    assert "constant in 1 of its 2 elements" in result.stderr


def test_a_list_is_pooled_after_its_expression(featcol):
    spec = make_spec(
        {"a": ZSCORE | {"expr": "2 * x"}}, "sequence", length=3, fields={"a": {"separator": " "}}
    )
    column = fitted_columns(fit(featcol, spec, make_csv(a=["1 1 3", "", "3"])))["a"]
    assert (column["center"], column["scale"]) == (4, 2)


def test_a_spread_that_does_not_fit_is_refused(featcol):
    spec = make_spec({"a": {"type": "numeric", "fit": {"method": "minmax"}}})
    fit(featcol, spec, make_csv(a=[-3e38, 3e38])).fails(BAD_DATA, 'column "a"', "float32")


@pytest.mark.parametrize("count", [1, 2, 1001, 1002])
@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
def test_median_is_numpys(featcol, dtype, count):
    values = np.random.default_rng(count).normal(0, 1e4, count).astype(dtype)
    fill = fit_numbers(featcol, MEDIAN, values, dtype)["fill"]
    assert np.array(fill, "float32" if dtype == "float32" else "float64") == np.median(values)


def test_large_numbers_read_back_exactly(featcol):
    values = [2**62 + i for i in range(5)]
    assert fit_numbers(featcol, MEDIAN, values, "int64")["fill"] == str(2**62 + 2)
    fit_numbers(featcol, quantiles(5), values, "int64")
    result = featcol.run(Path("fitted/spec.json"), Path("input.csv"))
    assert result.lists("x.indices") == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64"])
def test_quantiles_are_exact_up_to_65536_distinct_values(featcol, dtype):
    rng = np.random.default_rng(2)
    distinct = rng.permutation(np.unique(rng.normal(0, 1e7, 80_000).astype(dtype)))[:65536]
    values = np.concatenate([distinct, rng.choice(distinct[:50], 9000)])
    boundaries = fit_numbers(featcol, quantiles(97), values, dtype)["boundaries"]
    expected = np.sort(values)[np.arange(1, 97) * len(values) // 97]
    assert np.array_equal(np.array(boundaries, dtype), expected)


def test_a_boundary_at_the_minimum_moves_up(featcol):
    values = [0] * 7 + [-0.0, 0.1, 9]
    result = fit(featcol, make_spec({"a": quantiles(4)}), make_csv(a=values))
    assert fitted_columns(result)["a"]["boundaries"] == [0.1]
    assert "2 buckets, fewer than the 4 asked" in result.stderr


N = 200_000
CROWDS = {
    "skewed counts": ("int64", lambda rng: np.exp(rng.normal(10, 6, N).clip(-1, 40))),
    "skewed floats": ("float32", lambda rng: np.floor(np.exp(rng.normal(10, 6, N)))),
    "timestamps": ("int64", lambda rng: 1.7e12 + rng.uniform(0, 3e10, N)),
    "a burst among decades": (
        "int64",
        lambda rng: np.r_[rng.uniform(0, 1.7e18, N // 2), 1.6e18 + rng.uniform(0, 1e9, N // 2)],
    ),
    "a cluster among all magnitudes": (
        "float64",
        lambda rng: np.r_[-(10 ** rng.uniform(-300, 300, N // 2)), 1e9 + rng.normal(size=N // 2)],
    ),
    "many heavy values": (
        "float64",
        lambda rng: np.r_[rng.normal(size=70_000), np.repeat(rng.normal(size=650), 200)],
    ),
}


@pytest.mark.parametrize("name", CROWDS)
def test_quantiles_of_more_values_are_within_a_thousandth_in_rank(featcol, name):
    dtype, make = CROWDS[name]
    values = make(np.random.default_rng(3)).astype(dtype)
    assert len(np.unique(values)) > 65536
    boundaries = fit_numbers(featcol, quantiles(200), values, dtype)["boundaries"]
    boundaries = np.array([int(b) if isinstance(b, str) else b for b in boundaries], dtype)
    ordered = np.sort(values)
    low, high = (np.searchsorted(ordered, boundaries, side) for side in ("left", "right"))
    wanted = np.arange(1, 200)[:, None] * N // 200
    # Ranks among the copies of the minimum have moved to the next value.
    wanted = np.maximum(wanted, np.searchsorted(ordered, ordered[0], "right"))
    misses = np.maximum(low - wanted, wanted - high).clip(0) / N
    assert misses.min(axis=1).max() <= 0.001, "a rank has no boundary"
    assert misses.min(axis=0).max() <= 0.001, "a boundary has no rank"
