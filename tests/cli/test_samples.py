"""The specs in specs/ on the samples in data/, held against the same recipes in plain Python."""

import csv
import io
from bisect import bisect_right
from datetime import UTC, datetime

import numpy as np
import pytest
from hashes import cross, fingerprint
from support import ROOT

SAMPLES = {
    "avazu": "avazu.csv",
    "census": "census.csv",
    "criteo_hash": "criteo.tsv",
    "movielens": "movielens.csv",
}


def run_sample(featcol, name):
    """The result, and the sample's records."""
    sample = ROOT / "data" / SAMPLES[name]
    dialect = csv.excel_tab if sample.suffix == ".tsv" else csv.excel
    result = featcol.run(ROOT / "specs" / f"{name}.json", sample).ok()
    return result, list(csv.reader(io.StringIO(sample.read_text("utf-8")), dialect))


def by_name(records):
    return [dict(zip(records[0], record)) for record in records[1:]]


def test_criteo(featcol):
    result, rows = run_sample(featcol, "criteo_hash")
    assert result.lists("label") == [int(row[0]) for row in rows]
    assert result.lists("ids") == [[fingerprint(cell) % 10**6 for cell in row[14:]] for row in rows]
    counts = np.array([[int(cell or 0) for cell in row[1:14]] for row in rows])
    np.testing.assert_allclose(result["dense"], np.log1p(counts.clip(0)), rtol=1e-6)


def test_census(featcol):
    result, rows = run_sample(featcol, "census")
    assert result.lists("label") == [int(row[14] == ">50K") for row in rows]
    assert result["deep"][:, 0].tolist() == [int(row[0]) for row in rows]
    ages = [bisect_right([18, *range(25, 66, 5)], int(row[0])) for row in rows]
    crosses = [cross([[age], [row[3]], [row[6]]], 1000)[0] for age, row in zip(ages, rows)]
    want = [[(age, 1), (11 + crossed, 1)] for age, crossed in zip(ages, crosses)]
    assert [row[:2] for row in result.sparse("wide")] == want


def test_avazu(featcol):
    result, records = run_sample(featcol, "avazu")
    rows = by_name(records)
    times = [datetime.strptime(row["hour"], "%y%m%d%H") for row in rows]
    want = [[t.hour, t.weekday(), *cross([[t.hour], [t.weekday()]], 10000)] for t in times]
    assert result.lists("time") == want
    assert result["ids"][:, -2].tolist() == [fingerprint(row["C20"]) % 10000 for row in rows]


def test_movielens(featcol):
    result, records = run_sample(featcol, "movielens")
    table = result["movies.table"]
    for i, row in enumerate(by_name(records)[:60]):
        history = [int(film) for film in row["history"].split()]
        seen = table[history].mean(axis=0) if history else np.zeros(8)
        want = [*table[int(row["movie_id"])], *seen]
        np.testing.assert_allclose(result["embedded"][i], want, atol=1e-6)
        assert result["history"][i].tolist() == ([-1] * 10 + history)[-10:]
        assert result["label"][i] == (int(row["rating"]) > 3)
        weekend = datetime.fromtimestamp(int(row["timestamp"]), UTC).weekday() >= 5
        assert result["dense"][i, 0] == weekend
        assert result["dense"][i, 1:].sum() == 2 + len(row["genres"].split("|"))


@pytest.mark.parametrize("name", SAMPLES)
def test_as_a_spreadsheet_saves_it(featcol, name):
    clean, records = run_sample(featcol, name)
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=";", quoting=csv.QUOTE_ALL)
    writer.writerows([*records, [""] * len(records[0])])
    data, spec = saved.getvalue().encode("utf-8-sig"), ROOT / "specs" / f"{name}.json"
    result = featcol.run(spec, data, "--delimiter", ";", out="saved")
    for tensor in clean.manifest["tensors"]:
        assert result[tensor].tobytes() == clean[tensor].tobytes()
