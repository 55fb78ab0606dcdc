"""Joins and choices of rows, held against the command line."""

import pickle
import shutil
import tracemalloc
from pathlib import Path

import featcol
import pytest
from comparing import assert_same, load_folder
from support import NUMERIC, make_csv, make_spec, read_tree

SPEC = make_spec(
    {
        "year": NUMERIC | {"key": "movie.year", "fill": -1},
        "genres": {"type": "vocabulary", "key": "movie.genres", "fit": {}},
        "hot": {"type": "indicator", "column": "genres"},
    },
    of=["year", "hot"],
    fields={"movie.genres": {"separator": "|"}},
) | {"joins": {"movie": {"file": "movies.csv", "key": "id", "on": "movie_id"}}}
ROWS = {"row": list(range(400)), "movie_id": [10, 20, 99, 20] * 100}


@pytest.fixture
def features(command):
    command.write("movies.csv", "id,year,genres,title\n10,1990,a|b,Up\n20,2001,b|c,Heat\n")
    command.write("new.csv", "id,year,genres,title\n99,2024,a,Flow\n")
    command.write("input.csv", make_csv(movie_id=ROWS["movie_id"]))
    return featcol.fit(command.write("spec.json", SPEC), ROWS, "fitted")


def test_a_request_needs_only_the_ids(features):
    assert features.inputs == ["movie_id"]
    pickled = pickle.dumps(features)
    shutil.rmtree("fitted")
    result = pickle.loads(pickled).transform({"movie_id": [10, "20", None]})
    assert result["x"].tolist() == [[1990, 1, 0, 1], [2001, 1, 1, 0], [-1, 0, 0, 0]]
    with pytest.raises(featcol.Error, match="of a join too"):
        features.transform({"movie_id": 10, "movie.year": 5})


def test_a_swapped_table(features):
    fresh = pickle.loads(pickle.dumps(featcol.load("fitted", join={"movie": Path("new.csv")})))
    assert fresh.transform({"movie_id": 99})["x"].tolist() == [[2024, 0, 0, 1]]
    assert fresh.run(ROWS, "out", where="1 <= row <= 2").unmatched == {"movie": 0.5}
    summary = features.run(ROWS, "out", join={"movie": "new.csv"}, where="movie_id == 99")
    assert (summary.rows, summary.left_out, summary.unmatched) == (100, 300, {"movie": 0})
    Path("new.csv").write_text("id,year,genres\n99,1,a\n99,2,a\n")
    with pytest.raises(featcol.Error, match="new.csv:3.*new.csv:2"):
        fresh.run(ROWS, "out", join={"movie": "new.csv"})


def test_a_large_table_is_held_open_and_not_in_memory(features):
    table = Path("large.csv")
    plots = ["x" * 99_999] * 200
    table.write_text(make_csv(id=range(200), year=range(200), genres=["a"] * 200, plot=plots))
    tracemalloc.start()
    large = featcol.load("fitted", join={"movie": table})
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < table.stat().st_size / 10

    kept = table.rename("kept.csv")
    assert large.run(ROWS, "out", where="movie.year == 99").rows == 100
    assert pickle.loads(pickle.dumps(large)).transform({"movie_id": 7})["x"][0, 0] == 7
    kept.write_text("id,year,genres\n")
    assert large.transform({"movie_id": 7})["x"][0, 0] == 7
    with pytest.raises(featcol.Error, match="large.csv was written to"):
        large.run(ROWS, "out", where="movie.year == 99")


def test_choices_are_those_of_the_command(command, features):
    options = {"where": 'missing(movie.title) or movie.title != "Up"', "sample": 0.5, "seed": 3}
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    command("fit", "spec.json", "input.csv", "-o", "by-command", *flags).ok()
    featcol.fit("spec.json", ROWS, "by-python", **options)
    assert read_tree(Path("by-python")) == read_tree(Path("by-command"))
    command("run", "fitted/spec.json", "input.csv", "-o", "out", *flags).ok()
    (batch,) = features.batches(ROWS, 1000, **options)
    assert_same(batch, load_folder(Path("out")))
    assert 100 < len(batch["x"]) < 200


def test_a_joined_cell_can_be_copied(features):
    (batch,) = features.batches(ROWS, 3, limit=3, passthrough=["movie.title"])
    assert batch["passthrough.movie.title"].tolist() == ["Up", "Heat", ""]


@pytest.mark.parametrize("word", ["True", "true", "TRUE"])
def test_a_bool_equals_any_spelling_of_itself(word):
    columns = {"on": {"type": "numeric", "expr": f'flag == "{word}"'}}
    outputs = {"x": {"type": "dense", "columns": ["on"]}}
    features = featcol.load({"version": 1, "columns": columns, "outputs": outputs})
    assert features.transform({"flag": [True, False]})["x"].tolist() == [[1], [0]]


@pytest.mark.parametrize("where", [True, [True, False]])
def test_a_choice_is_no_mask(features, where):
    with pytest.raises(TypeError, match="expression"):
        features.run(ROWS, "out", where=where)


@pytest.mark.parametrize("plot_bytes", [1, 9_000_000], ids=["in memory", "held open"])
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_fit_takes_the_files_that_were_loaded(command, plot_bytes, is_removed):
    columns = {
        "word": {"type": "vocabulary", "key": "id", "vocabulary_file": "words.txt"},
        "year": NUMERIC | {"key": "movie.year", "fit": {"method": "minmax"}},
        "era": {"type": "bucketized", "column": "year", "fit": {"num_buckets": 2}},
    }
    spec = make_spec(columns, "sparse") | {"joins": {"movie": {"file": "t.csv", "key": "id"}}}
    command.write("in/words.txt", "p\nq\n")
    command.write("in/t.csv", make_csv(id="pq", year=[1, 2], plot=["x" * plot_bytes] * 2))
    rows = {"id": ["p", "q"]}
    loaded = featcol.load(command.write("in/spec.json", spec))
    featcol.fit("in/spec.json", rows, "want")
    shutil.rmtree("in")
    if not is_removed:
        command.write("in/words.txt", "q\np\n")
        command.write("in/t.csv", make_csv(id="pq", year=[10, 20]))
    featcol.fit(loaded, rows, "got")
    assert read_tree(Path("got")) == read_tree(Path("want"))


def test_a_fit_finds_each_of_many_loaded_files(command):
    names = "qwertyuiop"
    columns = {name: {"type": "vocabulary", "vocabulary_file": f"{name}.txt"} for name in names}
    for name in names:
        command.write(f"in/{name}.txt", f"other\n{name}\n")
    loaded = featcol.load(command.write("in/spec.json", make_spec(columns, "ids")))
    shutil.rmtree("in")
    row = {name: [name] for name in names}
    featcol.fit(loaded, row, "fitted")
    (ids,) = featcol.load("fitted/spec.json").transform(row).values()
    assert ids.tolist() == [[1] * len(names)]
