"""`featcol run` among pipes and terminals."""

import contextlib
import os
import pty
import re
import select
import signal
import subprocess
import time

import pytest
from support import BAD_DATA, BAD_USAGE, BINARY, NUMERIC, TIMEOUT, make_csv, make_spec

SPEC = make_spec({"n": NUMERIC})
SPEC["outputs"]["label"] = SPEC["outputs"]["x"]
STREAMS = ["jsonl", "csv", "libsvm", "tfrecord", "raw"]


def read_bytes(descriptor, count):
    data = b""
    while len(data) < count:
        assert select.select([descriptor], [], [], TIMEOUT)[0], "the rows were held back"
        data += (more := os.read(descriptor, count - len(data)))
        assert more
    return data


@pytest.mark.parametrize("format", STREAMS)
def test_rows_from_a_slow_pipe_come_out_at_once(featcol, format):
    command = ["run", featcol.write("spec.json", SPEC), "-f", format, "-j2"]
    first, both = (featcol(*command, stdin=rows).ok().stdout for rows in ("n\n1\n", "n\n1\n2\n"))
    process = featcol.start(*command)
    for rows, want in [(b"n\n1\n", first), (b"2\n", both[len(first) :])]:
        os.write(process.stdin.fileno(), rows)
        assert read_bytes(process.stdout.fileno(), len(want)) == want
    assert featcol.finish(process).ok().stdout == b""


def test_the_limit_ends_a_run_whose_pipe_stays_open(featcol):
    with featcol.start("run", featcol.write("spec.json", SPEC), "--limit", 1, "-j2") as process:
        os.write(process.stdin.fileno(), b"n\n1\n")
        assert process.wait(TIMEOUT) == 0


@pytest.mark.parametrize("format", STREAMS)
def test_a_closed_pipe_ends_the_run_quietly(featcol, format):
    files = featcol.write("spec.json", SPEC), featcol.write("input.csv", make_csv(n=range(1000)))
    with featcol.start("run", *files, "-f", format, "--epochs", 10**9, "-j2") as process:
        read_bytes(process.stdout.fileno(), 10)
        process.stdout.close()
        assert (process.wait(TIMEOUT), process.stderr.read()) == (-signal.SIGPIPE, b"")


def test_a_whole_pipeline(featcol):
    featcol.write("spec.json", SPEC)
    script = """set -o pipefail
        printf 'n\\n3\\n0\\n' | gzip | zcat | "$0" run spec.json -f libsvm | gzip | zcat
        printf 'n\\n3\\n0\\n' | "$0" run spec.json | head | jq -c .x"""
    command = ["bash", "-ec", script, BINARY]
    done = subprocess.run(command, cwd=featcol.folder, capture_output=True, check=True)
    assert done.stdout == b"3 0:3\n0\n[3]\n[0]\n"


def test_refused_input_leaves_the_pipe_empty(featcol):
    assert featcol.run(SPEC, "m\n1\n", "-f", "csv", out="-").fails(BAD_DATA).stdout == b""


def on_terminal(featcol, *args, env=None, stdout=None, rows=b"1\n", until=b""):
    """The exit status and all that the terminal got. Rows are fed until it shows `until`."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | (env or {})
    command = [BINARY, "run", featcol.write("spec.json", SPEC), *map(str, args)]
    streams = {"stdin": subprocess.PIPE, "stdout": stdout or theirs, "stderr": theirs}
    shown, deadline = b"", time.monotonic() + TIMEOUT
    with subprocess.Popen(command, cwd=featcol.folder, env=environment, **streams) as process:
        os.close(theirs)
        with contextlib.suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), b"n\n" + rows)
        while until not in shown and time.monotonic() < deadline:
            os.write(process.stdin.fileno(), rows)
            shown += os.read(ours, 4096) if select.select([ours], [], [], 0.05)[0] else b""
        process.stdin.close()
        with contextlib.suppress(OSError):  # The way a terminal says that it is closed.
            while more := os.read(ours, 4096):
                shown += more
    os.close(ours)
    return process.returncode, shown.decode()


@pytest.mark.parametrize("args", ["-f raw", "-f tfrecord", "-f raw -o /dev/stdout"])
def test_binary_output_to_a_terminal_is_refused(featcol, args):
    status, shown = on_terminal(featcol, *args.split())
    assert status == BAD_USAGE
    assert "terminal" in shown


def test_text_goes_to_a_terminal(featcol):
    assert on_terminal(featcol, "-q") == (0, '{"label":[1],"x":[1]}\r\n')


@pytest.mark.parametrize("no_color", ["", "1"])
def test_the_progress_bar(featcol, no_color):
    args = ["-o", "out", "--limit", 100_000]
    status, shown = on_terminal(featcol, *args, env={"NO_COLOR": no_color}, until=b"left")
    assert status == 0
    assert re.search(r"\r\[.*\] +\d+%  [\d.]+ k?B  [\d.]+ k?rows/s  \d+:\d\d left", shown), shown
    assert re.search(r"\r\x1b\[K\d+ rows in", shown), "the bar is wiped before the summary"
    assert bool(re.search(r"\x1b\[\d+m", shown)) == (not no_color)


def test_the_bar_of_a_pipe_claims_no_end(featcol):
    _, shown = on_terminal(featcol, "-o", "out", until=b"rows/s")
    assert re.search(r"\r[\d.]+ B  [\d.]+ k?rows/s\x1b", shown), shown
    assert "%" not in shown


def test_there_is_no_bar_without_a_terminal(featcol):
    process = featcol.start("run", featcol.write("spec.json", SPEC))
    os.write(process.stdin.fileno(), b"n\n1\n")
    read_bytes(process.stdout.fileno(), 1)
    time.sleep(0.2)  # A bar would be due by now.
    assert not re.search("[\r\x1b]", featcol.finish(process, "2\n").ok().stderr)


def test_the_summary(featcol):
    columns = {"n": NUMERIC, "k": {"type": "hash_bucket", "key": "row", "hash_bucket_size": 9}}
    spec = make_spec(columns, "sparse")
    spec["outputs"]["bag"] = {"type": "ragged", "columns": ["k"]}
    spec["outputs"]["y"] = {"type": "dense", "columns": ["n"], "dtype": "int8", "shape": []}
    first, *rest = featcol.run(spec, make_csv(n=[1, 2])).ok().stderr.splitlines()
    assert re.fullmatch(r"2 rows in [\d.]+ s \(\d+ rows/s, [\d.]+ MB/s\)", first)
    assert rest == [
        "  bag  int64    [2, ragged]",
        "  x    float32  [2, 10] sparse",
        "  y    int8     [2]",
    ]
    assert featcol.run(spec, make_csv(n=[1, 2]), "-q").ok().stderr == ""


@pytest.mark.parametrize(("dtype", "warns"), [("float32", True), ("int64", False)])
def test_whole_numbers_that_an_output_rounds_are_warned_of(featcol, dtype, warns):
    spec = make_spec({"n": NUMERIC}, fields={"n": {"dtype": "int64"}}, dtype=dtype)
    said = featcol.run(spec, "n\n16777217\n5\n").ok().stderr
    assert ('column "n": an output\'s dtype rounded 1 whole number;' in said) == warns
