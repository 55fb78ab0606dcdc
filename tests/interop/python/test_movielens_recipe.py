"""recipes/movielens on made-up files, in which each user rates films of one hidden kind."""

import contextlib
import io
import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.append(str(Path(__file__).resolve().parents[3] / "recipes/movielens"))
import ranker  # noqa: E402
import train  # noqa: E402

USERS, FILMS, KINDS, RATINGS_EACH = 600, 400, 10, 25
NEW_YEAR, DAY = 978307200, 86400  # 2001-01-01


def write_table(path, rows):
    path.write_text("".join("::".join(map(str, row)) + "\n" for row in rows), encoding="latin-1")


def read_ratings(folder):
    lines = (folder / "ratings.dat").read_text().splitlines()
    return [tuple(map(int, line.split("::"))) for line in lines]


def seconds(rows):
    return rows["timestamp"].to_numpy().astype("datetime64[s]").astype(int)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """No cell tells a kind, so only the history can. Many ratings share their second."""
    folder, rng = tmp_path_factory.mktemp("ml-1m"), np.random.default_rng(0)
    genres = ["Drama", "Children's|Comedy", "Drama|War"]
    films = [
        (film, f"Café: Part {film} (1999)", rng.choice(genres)) for film in range(1, FILMS + 1)
    ]
    users = [
        (user, rng.choice(["F", "M"]), rng.choice([18, 25, 35]), rng.integers(5), "02139")
        for user in range(1, USERS + 1)
    ]
    ratings = [
        (user, film, rng.integers(1, 6), NEW_YEAR + DAY * rng.integers(-30, 10))
        for user in range(1, USERS + 1)
        for film in rng.permutation(range(1 + user % KINDS, FILMS + 1, KINDS))[:RATINGS_EACH]
    ]
    for name, rows in {"movies": films, "users": users, "ratings": ratings}.items():
        write_table(folder / f"{name}.dat", rows)
    return folder


@pytest.fixture(scope="module")
def trained(data, tmp_path_factory):
    """The output folder and the hit rates. The raw files are gone before anything is served."""
    folder = tmp_path_factory.mktemp("trained")
    shutil.copytree(data, folder / "raw")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        train.main(folder / "raw", folder)
    shutil.rmtree(folder / "raw")
    return folder, {
        name: float(rate) for name, rate in re.findall(r"(\w+): (.*)", printed.getvalue())
    }


def test_the_history_is_the_past_and_the_negatives_are_unrated(data):
    timelines = {}
    for user, film, _, time in sorted(read_ratings(data), key=lambda row: (row[3], row[1])):
        timelines.setdefault(user, {})[film] = time
    rows = train.examples(data, negatives=4, one_in=1)
    assert rows["label"].to_numpy().sum() == USERS * RATINGS_EACH == len(rows) / 5
    for row, now in zip(rows.to_pylist(), seconds(rows).tolist()):
        times = timelines[row["user_id"]]
        assert row["history"] == [film for film, time in times.items() if time < now][-20:]
        rated_at = times.get(row["movie_id"], np.inf)
        assert rated_at == now if row["label"] else rated_at > now


def test_later_ratings_change_neither_the_rows_nor_the_fit(data, trained, tmp_path, featcol):
    """By the command line this time, through a pipe, and with no split."""
    shutil.copytree(data, tmp_path / "raw")
    write_table(tmp_path / "raw/ratings.dat", [r for r in read_ratings(data) if r[3] < NEW_YEAR])
    rows = train.examples(tmp_path / "raw", negatives=4, one_in=1)
    everything = train.examples(data, negatives=4, one_in=1)
    assert rows.equals(everything.filter(seconds(everything) < NEW_YEAR))

    train.duckdb.from_arrow(rows).write_csv(str(tmp_path / "rows.csv"))
    tables = ["--join", f"user={data}/users.dat", "--join", f"movie={data}/movies.dat"]
    piped = (tmp_path / "rows.csv").read_bytes()
    featcol("fit", train.SPEC, *tables, "-o", tmp_path / "fitted", stdin=piped)

    def files(folder):
        return {path.name: path.read_bytes() for path in (folder / "fitted").glob("[!.]*")}

    assert files(tmp_path) == files(trained[0])


def test_the_ranker_learns_the_kinds(trained):
    _, rates = trained
    assert rates["ranker"] > 0.8 and rates["popularity"] < 0.2


def test_a_request_is_served_bit_for_bit_as_offline(data, trained, monkeypatch, capsys):
    folder, _ = trained
    features, model = ranker.load(folder)
    rows = train.examples(data, negatives=99, one_in=20)
    offline = next(features.batches(rows, 100, where=train.TEST))
    slate = rows.filter(seconds(rows) >= NEW_YEAR)[:100].to_pydict()
    assert slate["label"] == [True] + [False] * 99 and slate["history"][0]

    request = {name: slate[name][0] for name in ("user_id", "history")}
    request["movie_id"] = slate["movie_id"]
    served = features.transform(request, only=ranker.INPUTS)
    for name in ranker.INPUTS:
        assert served[name].tobytes() == offline[name].tobytes(), name

    monkeypatch.setattr(sys, "stdin", io.StringIO(json.dumps(request)))
    ranker.main(folder)
    ranking = [line.split() for line in capsys.readouterr().out.splitlines()]
    scores = {int(film): float(score) for film, score in ranking}
    assert scores == dict(zip(slate["movie_id"], model(offline).tolist()))
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
