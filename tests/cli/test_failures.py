"""A result appears whole or not at all, and a failure harms nothing."""

import os
import signal
import threading
from pathlib import Path

import pytest
from support import (
    BAD_DATA,
    BAD_USAGE,
    MIB,
    NUMERIC,
    SANITIZED,
    SYSTEM_FAILED,
    TIMEOUT,
    make_spec,
    read_tree,
)

SPEC = make_spec({"n": NUMERIC})
MANY_ROWS = "n\n" + "1234567\n" * 100000  # Far more than a pipe holds.
SKIP = ["--on-error", "skip"]


def snapshot(featcol):
    return featcol.names(), read_tree(featcol.folder)


@pytest.fixture(params=["first run", "over an earlier result"])
def before(request, featcol):
    """The folder as a failed run must leave it."""
    featcol.write("spec.json", SPEC)
    featcol.write("many.csv", MANY_ROWS)
    if request.param != "first run":
        featcol("run", "spec.json", "-o", "out", stdin="n\n1\n").ok()
    return snapshot(featcol)


def test_late_bad_row(featcol, before):
    featcol("run", "spec.json", "many.csv", "-", "-o", "out", stdin="n\nz\n").fails(BAD_DATA)
    assert snapshot(featcol) == before


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_unreadable_input(featcol, before, name):
    featcol("run", "spec.json", "many.csv", name, "-o", "out").fails(SYSTEM_FAILED, name)
    assert snapshot(featcol) == before


@pytest.mark.parametrize(
    ("file_size", "rows"),
    [(64, MANY_ROWS), (400127, MANY_ROWS), (200, "n\n2\n")],
    ids=["header", "last byte", "manifest"],
)
def test_file_size_limit(featcol, before, file_size, rows):
    featcol("run", "spec.json", "-o", "out", stdin=rows, file_size=file_size).fails(
        SYSTEM_FAILED, "too large"
    )
    assert snapshot(featcol) == before


def test_full_device_for_the_rejects(featcol, before):
    result = featcol(
        "run", "spec.json", "-o", "out", *SKIP, "--rejects", "/dev/full", stdin="n\n2\nz\n"
    )
    result.fails(SYSTEM_FAILED, "/dev/full", "No space")
    assert snapshot(featcol) == before
    assert Path("/dev/full").is_char_device()


def start_mid_run(featcol):
    """A run that waits for more rows. The write returns only once most of it was read."""
    process = featcol.start("run", "spec.json", "-o", "out", env={"FEATCOL_CHUNK_BYTES": 4096})
    process.stdin.write(MANY_ROWS.encode())
    process.stdin.flush()
    return process


def stop(featcol, process, number):
    process.send_signal(number)
    try:
        process.wait(TIMEOUT)  # With its input still open, so that only the signal can end it.
    finally:
        result = featcol.finish(process)
    return result


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_cleans_up_and_is_passed_on(featcol, before, number):
    stop(featcol, start_mid_run(featcol), number).fails(-number)
    assert snapshot(featcol) == before


def test_killed_outright(featcol, before):
    stop(featcol, start_mid_run(featcol), signal.SIGKILL).fails(-signal.SIGKILL)
    files = read_tree(featcol.folder)
    assert files.items() >= before[1].items()
    assert not [
        name
        for name in files.keys() - before[1].keys()
        if name.startswith("out/") or "manifest" in name
    ]
    assert featcol("run", "spec.json", "-o", "out", stdin="n\n2\n").lists("x") == [[2]]


def test_a_bad_row_ends_the_run_while_the_pipe_stays_open(featcol):
    process = featcol.start(
        "run", featcol.write("spec.json", SPEC), "-o", "out", env={"FEATCOL_CHUNK_BYTES": 16}
    )
    process.stdin.write(b"n\n" + b"1\n" * 200 + b"z\n" + b"1\n" * 20)
    process.stdin.flush()
    stop(featcol, process, 0).fails(BAD_DATA, ":202:")


@pytest.mark.skipif(SANITIZED, reason="needs a cap on memory")
def test_out_of_memory(featcol):
    table = {
        "type": "embedding",
        "column": "n",
        "dimension": 100,
        "initializer": "truncated_normal",
    }
    spec = make_spec({"n": {"type": "identity", "num_buckets": 10**6}, "e": table}, of=["e"])
    featcol.run(spec, "n\n1\n", "-j", 2, memory=64 * MIB).fails(SYSTEM_FAILED, "memory")
    assert featcol.names() == {"spec.json", "input.csv"}


@pytest.mark.parametrize("out", ["out", "out/", "./out/."])
def test_a_new_result_replaces_all_of_the_earlier_one(featcol, out):
    featcol.run(make_spec({"n": NUMERIC}, "sparse"), "n\n1\n").ok()
    assert set(featcol.run(SPEC, "n\n2\n", out=out).visible) == {"manifest.json", "x.npy"}
    assert featcol.names() == {"spec.json", "input.csv", "out"}


def test_an_empty_folder_and_a_link_to_it_are_used(featcol):
    (featcol.folder / "real").mkdir()
    (featcol.folder / "out").symlink_to("real")
    assert featcol.run(SPEC, "n\n1\n").lists("x") == [[1]]
    assert (featcol.folder / "real" / "x.npy").exists()


@pytest.mark.parametrize(
    ("earlier", "foreign"),
    [
        (False, "out"),
        (False, "out/notes.txt"),
        (False, "out/x.npy"),
        (False, "out/manifest.json"),
        (True, "out/.hidden"),
        (True, "out/model.npy"),
        (True, "out/sub/x.npy"),
    ],
)
def test_foreign_files_are_never_replaced(featcol, earlier, foreign):
    featcol.run(SPEC, "n\n1\n", out="out" if earlier else "elsewhere").ok()
    featcol.write(foreign, '{"name": "mine"}')
    before = snapshot(featcol)
    featcol.run(SPEC, "n\n1\n").fails(BAD_USAGE, "out")
    assert snapshot(featcol) == before


def test_a_file_that_arrives_during_the_run_is_kept(featcol):
    featcol.run(SPEC, "n\n1\n").ok()
    process = start_mid_run(featcol)
    notes = featcol.write("out/notes.txt", "mine")
    assert featcol.finish(process).status != 0
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("target", ["input.csv", "./link.csv", "spec.json", "words.txt"])
def test_rejects_never_overwrite_an_input(featcol, target):
    featcol.write("words.txt", "a\n")
    spec = make_spec({"n": {"type": "vocabulary", "vocabulary_file": "words.txt"}}, "ids")
    featcol.run(spec, "n\nz\n", *SKIP).ok()
    (featcol.folder / "link.csv").symlink_to("input.csv")
    before = snapshot(featcol)
    featcol.run(spec, "n\nz\n", *SKIP, "--rejects", target).fails(BAD_USAGE, target)
    assert snapshot(featcol) == before


def test_a_result_that_the_spec_reads_is_not_replaced(featcol):
    def spec(**table):
        embedding = {"type": "embedding", "column": "n", "dimension": 2} | table
        return make_spec({"n": {"type": "identity", "num_buckets": 3}, "e": embedding}, of=["e"])

    want = featcol.run(spec(initializer="truncated_normal"), "n\n1\n").files
    featcol.run(spec(weights="out/e.table.npy"), "n\n1\n").fails(BAD_USAGE, "out")
    assert read_tree(featcol.folder / "out") == want


def test_a_fifo_is_written_in_place(featcol):
    fifo, received = featcol.folder / "fifo", []
    os.mkfifo(fifo)
    reader = threading.Thread(target=lambda: received.append(fifo.read_text()), daemon=True)
    reader.start()
    featcol.run(SPEC, "n\nzebra\n", *SKIP, "--rejects", "fifo").ok()
    reader.join(TIMEOUT)
    assert "zebra" in received[0]
    assert fifo.is_fifo()


def test_a_closed_pipe_ends_the_run_quietly(featcol):
    featcol.write("spec.json", SPEC)
    read_end, write_end = os.pipe()
    os.close(read_end)
    args = ["run", "spec.json", "-o", "out", *SKIP, "--rejects", "/dev/stdout"]
    result = featcol(*args, stdin="n\n" + "z\n" * 1000, stdout=write_end)
    os.close(write_end)
    assert result.fails(-signal.SIGPIPE).stderr == ""
    assert featcol.names() == {"spec.json"}
