"""A fit of several passes over inputs that can be read only once."""

import gzip
import os
import threading

import pytest
from fitting import VOCABULARY, ZSCORE, fit, quantiles
from support import BAD_DATA, SYSTEM_FAILED, make_spec

SPEC = make_spec({"b": quantiles(4, column="a"), "a": ZSCORE, "word": VOCABULARY}, "sparse")
ENV = {"FEATCOL_CHUNK_BYTES": 2000}
SKIP = ["--on-error", "skip", "--rejects", "bad.jsonl"]


def make_rows(first, count):
    rows = (f"{n * n % 1009 if n % 500 else 'x'},wö{n % 37}\n" for n in range(first, first + count))
    return "title\na,word\n" + "".join(rows)


def rejects(featcol):
    return (featcol.folder / "bad.jsonl").read_text()


@pytest.mark.parametrize(
    ("encode", "options"),
    [
        (str.encode, []),
        (lambda text: gzip.compress(text.encode()), ["--split", "a=0.5,b=0.5"]),
        (lambda text: text.encode("utf-16"), ["--encoding", "utf-16"]),
    ],
    ids=["plain", "gzip", "utf-16"],
)
def test_standard_input_gives_what_a_file_gives(featcol, encode, options):
    data = encode(make_rows(1, 4000))
    wanted = fit(featcol, SPEC, data, *SKIP, *options, "-q")
    listed = rejects(featcol)
    piped = featcol("fit", "spec.json", "-o", "piped", *SKIP, *options, "-q", stdin=data, env=ENV)
    assert piped.files == wanted.files
    assert piped.stderr == wanted.stderr.replace("input.csv", "<stdin>")
    assert rejects(featcol) == listed.replace("input.csv", "<stdin>") != ""
    assert featcol.names() == {"spec.json", "input.csv", "bad.jsonl", "fitted", "piped"}


def test_fifos_among_files_keep_their_names_and_lines(featcol):
    parts = {f"{n}.csv": make_rows(n * 1000, 700 if n != 2 else 0) for n in range(4)}
    featcol.write("spec.json", SPEC)
    for name, text in parts.items():
        featcol.write(name, text)
    wanted = featcol("fit", "spec.json", *parts, "-o", "fitted", *SKIP, "-q").ok()
    listed = rejects(featcol)
    for name in ("0.csv", "2.csv", "3.csv"):
        os.unlink(featcol.folder / name)
        os.mkfifo(featcol.folder / name)
        threading.Thread(target=featcol.write, args=(name, parts[name]), daemon=True).start()
    piped = featcol("fit", "spec.json", *parts, "-o", "piped", *SKIP, "-q", env=ENV)
    assert (piped.files, piped.stderr, rejects(featcol)) == (wanted.files, wanted.stderr, listed)


def test_a_bad_row_of_a_pipe_has_its_line(featcol):
    featcol.write("spec.json", SPEC)
    featcol("fit", "spec.json", "-o", "out", stdin=make_rows(1, 600)).fails(BAD_DATA, "<stdin>:502")


def test_only_a_later_pass_needs_room(featcol):
    arguments, data = ["fit", "spec.json", "-o", "out", "--on-error", "skip"], make_rows(1, 4000)
    featcol.write("spec.json", SPEC)
    featcol(*arguments, stdin=data, file_size=10_000).fails(
        SYSTEM_FAILED, "cannot write a scratch file beside out: ", "more room"
    )
    assert featcol.names() == {"spec.json"}
    featcol(*arguments, "--partial", stdin=data, file_size=10_000).ok()
    (featcol.folder / "out").unlink()
    featcol.write("spec.json", make_spec({"a": ZSCORE}))
    featcol(*arguments, stdin=data, file_size=10_000).ok()
