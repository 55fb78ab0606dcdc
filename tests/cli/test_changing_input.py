"""Files that change while they are read, ends of input, and pipes that are waited on."""

import json
import os

import pytest
from support import NUMERIC, SYSTEM_FAILED, make_spec

SPEC = make_spec({"a": NUMERIC}, dtype="int32", shape=[])
COUNT = 400_000
ROWS = "a\n" + "".join(f"{n}\n" for n in range(COUNT))


def start_held(featcol, *files):
    """A run that has begun to read, and cannot get far until its output is taken."""
    featcol.write("spec.json", SPEC)
    for name in files:
        featcol.write(name, ROWS)
    process = featcol.start("run", "spec.json", *files, "-j1", "-f", "raw")
    assert len(os.read(process.stdout.fileno(), 4)) == 4
    return process


@pytest.mark.parametrize("size", [0, 1000, len(ROWS) // 2, len(ROWS) - 3])
@pytest.mark.parametrize("name", ["first.csv", "second.csv"])
def test_a_file_that_is_cut_fails_the_run(featcol, name, size):
    process = start_held(featcol, "first.csv", "second.csv")
    os.truncate(featcol.folder / name, size)
    featcol.finish(process).fails(SYSTEM_FAILED, name, "shorter")


def test_a_file_that_is_cut_and_grows_again_fails_the_run(featcol):
    process = start_held(featcol, "input.csv")
    featcol.write("input.csv", "a\n" + "77\n" * 3 * COUNT)
    featcol.finish(process).fails(SYSTEM_FAILED, "input.csv", "during the run")


def test_a_file_that_grows_is_read_on(featcol):
    process = start_held(featcol, "input.csv")
    with open(featcol.folder / "input.csv", "a") as file:
        file.write("1\n2\n")
    assert len(featcol.finish(process).ok().stdout) + 4 == 4 * (COUNT + 2)


@pytest.mark.parametrize(
    ("encoding", "word"), [("windows-1258", "hanoi"), ("windows-1255", "שלום")]
)
def test_the_last_letter_is_not_held_back(featcol, encoding, word):
    spec = make_spec({"w": {"type": "vocabulary", "vocabulary_list": [word[:-1], word]}}, "ids")
    data = f"n,w\n1,{word}".encode(encoding)
    assert featcol.run(spec, data, "--encoding", encoding).lists("x") == [[1]]


@pytest.mark.parametrize("data", ["", "a\n", "a\nbad\n"])
def test_epochs_end_if_the_first_gives_no_row(featcol, data):
    assert featcol.run(SPEC, data, "--epochs", 2**31 - 1, "--on-error", "skip").lists("x") == []


def test_a_reject_reaches_a_fifo_while_the_input_stays_open(featcol):
    featcol.write("spec.json", SPEC)
    os.mkfifo(featcol.folder / "bad")
    process = featcol.start("run", "spec.json", "-o", "out", "--max-errors", 9, "--rejects", "bad")
    with open(featcol.folder / "bad") as rejects:
        os.write(process.stdin.fileno(), b"a\nx\n")
        assert json.loads(rejects.readline())["line"] == 2
        assert featcol.finish(process, "1\n").lists("x") == [1]
