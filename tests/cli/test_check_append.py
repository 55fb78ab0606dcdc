"""--against with --allow append."""

from pathlib import Path

import numpy as np
import pytest
from checking import check, codes, messages
from fitting import fit
from support import BAD_USAGE, NUMERIC, make_csv, make_spec

FIRST, LAST = {"oov": "first"}, {"num_oov_buckets": 2}
HOT = {"type": "indicator", "column": "w"}
OTHERS = {
    "n": NUMERIC,
    "hot": HOT,
    "twin": {"type": "vocabulary", "key": "w", "vocabulary_of": "w"},
    "cross": {"type": "crossed", "keys": [{"column": "w"}, "k"], "hash_bucket_size": 1000},
    "random": {
        "type": "embedding",
        "column": "w",
        "dimension": 3,
        "initializer": "truncated_normal",
    },
}


def compare(featcol, old, new, output, of, *args, **members):
    for name, column in [("old", old), ("new", new)]:
        columns = {"w": {"type": "vocabulary"} | column} | {c: OTHERS[c] for c in of if c != "w"}
        featcol.write(f"{name}.json", make_spec(columns, output, of=of, **members))
    return check(featcol, "new.json", "--against=old.json", *args)


def grow(featcol, unknowns, *args, **members):
    old, new = ({"vocabulary_list": list(listed), **unknowns} for listed in ("ab", "abcde"))
    return compare(featcol, old, new, *args, **members)


@pytest.mark.parametrize(
    ("unknowns", "output", "of", "rows"),
    [
        (FIRST, "ids", ["w"], 3),
        (FIRST | {"missing": "reserve"}, "ids", ["w"], 3),
        ({}, "ragged", ["w"], 3),
        ({"default_value": 0}, "ids", ["w"], 3),
        (FIRST, "ids", ["twin"], 3),
        (FIRST, "ids", ["cross"], 0),
        (FIRST, "dense", ["random", "n"], 3),
        (FIRST, "dense", ["n", "hot"], 3),
        (FIRST, "sparse", ["n", "w"], 3),
    ],
)
def test_an_append_passes_and_indeed_moves_nothing(featcol, unknowns, output, of, rows):
    refused = grow(featcol, unknowns, output, of)
    assert "column-changed" in codes(refused) and "appends" not in refused
    assert all("it is an append of 3 " in message for message in messages(refused))
    assert all("--allow append" in each["suggestion"] for each in refused["diagnostics"])
    allowed = grow(featcol, unknowns, output, of, "--allow=append")
    (words,) = [each for each in allowed["appends"] if "column" in each]
    assert allowed["ok"] and (words["gain"], words["unit"], words["table_rows"]) == (
        3,
        "word",
        rows,
    )

    data = make_csv(w="abyz", n="1234", k="pqrs")
    old, new = (featcol.run(Path(f"{name}.json"), data, out=name) for name in ("old", "new"))
    for tensor in old.out.glob("x*.npy"):
        then, now = old[tensor.stem], new[tensor.stem]
        if tensor.stem != "x.shape":
            assert np.array_equal(then, now[tuple(map(slice, then.shape))])


@pytest.mark.parametrize(
    ("unknowns", "output", "of", "members", "moved"),
    [
        (LAST, "ids", ["w"], {}, "the start of its OOV ids moves from 2 to 5"),
        ({"num_oov_buckets": 1}, "ids", ["w"], {}, "its OOV id moves from 2 to 5"),
        (LAST, "ids", ["cross"], {}, "OOV ids moves"),
        (LAST, "dense", ["random"], {}, "OOV ids moves"),
        (FIRST, "dense", ["hot", "n"], {}, 'the slots of "n" move, from 3 to 6'),
        (FIRST, "sparse", ["w", "n", "cross"], {}, '"n" and of those after it move'),
        (FIRST, "ids", ["w"], {"pad_value": 3}, 'made its "pad_value" an id'),
    ],
)
def test_an_append_that_moves_something_says_what(featcol, unknowns, output, of, members, moved):
    report = grow(featcol, unknowns, output, of, "--allow=append", **members)
    (said,) = [each["message"] for each in report["diagnostics"] if each["severity"] == "error"]
    assert not report["ok"] and "append" in said and moved in said
    assert said in messages(grow(featcol, unknowns, output, of, **members))


@pytest.mark.parametrize(
    "new",
    [
        {"vocabulary_list": list("bac")},
        {"vocabulary_list": list("cab")},
        {"vocabulary_list": ["a"]},
        {"vocabulary_list": list("abc"), "num_oov_buckets": 2},
        {"vocabulary_list": list("abc"), "missing": "reserve"},
        {"vocabulary_list": list("abc"), "key": "other"},
    ],
    ids=str,
)
@pytest.mark.parametrize("output", ["ids", "sparse"])
def test_no_other_change_is_allowed(featcol, new, output):
    old = FIRST | {"vocabulary_list": list("ab")}
    assert not compare(featcol, old, FIRST | new, output, ["w"], "--allow=append")["ok"]


@pytest.mark.parametrize(("listed", "passes"), [("abc", True), ("bac", False)])
def test_a_column_may_be_renamed_as_it_grows(featcol, listed, passes):
    for name, words in [("old", "ab"), ("new", listed)]:
        column = {"type": "vocabulary", "key": "w", "vocabulary_list": list(words), **FIRST}
        featcol.write(f"{name}.json", make_spec({name: column}, "ids"))
    assert check(featcol, "new.json", "--against=old.json", "--allow=append")["ok"] == passes


def test_a_row_that_is_reshaped_may_grow_only_at_its_end(featcol):
    assert grow(featcol, FIRST, "dense", ["hot"], "--allow=append", shape=[-1, 3])["ok"]
    assert not grow(featcol, FIRST, "dense", ["hot"], "--allow=append", shape=[3, -1])["ok"]


@pytest.mark.parametrize(("first", "passes"), [(0.0, True), (9.0, False)])
def test_a_table_may_gain_rows_but_not_change(featcol, first, passes):
    table = np.arange(8.0).reshape(4, 2)
    featcol.write("old/table.npy", table[:3])
    table[0, 0] = first
    featcol.write("new/table.npy", table)
    for name, listed in [("old", "ab"), ("new", "abc")]:
        columns = {
            "w": {"type": "vocabulary", "vocabulary_list": list(listed), **FIRST},
            "e": {"type": "embedding", "column": "w", "dimension": 2, "weights": "table.npy"},
        }
        featcol.write(f"{name}/spec.json", make_spec(columns, of=["e"]))
    assert (
        check(featcol, "new/spec.json", "--against=old/spec.json", "--allow=append")["ok"] == passes
    )


def encodings(unknowns):
    columns = {
        "w": {"type": "vocabulary", "fit": {}, **unknowns},
        "y": NUMERIC,
        "seen": {"type": "count", "column": "w", "fit": {}},
        "mean": {"type": "target_mean", "column": "w", "target": "y", "fold_by": "k", "fit": {}},
    }
    return make_spec(columns, of=["seen", "mean"])


def day(words, label=1):
    return make_csv(w=words, y=[label] * len(words), k=range(len(words)))


@pytest.mark.parametrize("unknowns", [FIRST, LAST], ids=str)
def test_extended_encodings_pass(featcol, unknowns):
    fit(featcol, encodings(unknowns), day("aaabb" * 4), out="old").ok()
    fit(featcol, Path("old/spec.json"), day("ccab"), "--extend", out="new").ok()
    arguments = ["new/spec.json", "--against=old/spec.json"]
    assert codes(check(featcol, *arguments)) == ["column-changed"] * 3
    assert sorted(
        featcol("check", *arguments, "--allow=append").ok().stdout.decode().splitlines()
    ) == [
        f"new/spec.json against old/spec.json: column {said}"
        for said in [
            '"mean" has learnt from another 4 rows',
            '"seen" has learnt from another 4 rows',
            '"w" gains 1 word',
        ]
    ]
    assert not check(featcol, "old/spec.json", "--against=new/spec.json", "--allow=append")["ok"]


@pytest.mark.parametrize(("words", "label"), [("aab" * 3, 1), ("aaabb" * 4, 0)])
def test_encodings_that_are_fitted_anew_fail(featcol, words, label):
    fit(featcol, encodings(FIRST), day("aaabb" * 4), out="old").ok()
    fit(featcol, encodings(FIRST), day(words, label), out="new").ok()
    report = check(featcol, "new/spec.json", "--against=old/spec.json", "--allow=append")
    assert not report["ok"] and "append" not in " ".join(messages(report))


def test_the_gain_is_told_in_every_format(featcol):
    grow(featcol, FIRST, "ids", ["w"])
    for name in ("text", "github", "html"):
        result = featcol("check", "new.json", "--against=old.json", "--allow=append", "-f", name)
        assert b"table must gain 3 rows, to have 6" in result.ok().stdout
    featcol("check", "new.json", "--allow=append").fails(BAD_USAGE, "needs --against")
    featcol("check", "new.json", "--against=old.json", "--allow=all").fails(BAD_USAGE, "append")
