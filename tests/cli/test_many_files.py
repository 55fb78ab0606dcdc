"""fit and check read several compressed files at once, and say just what one thread would."""

import gzip
import json

import pytest
from support import BAD_DATA, make_spec

COLUMNS = {
    "n": {"type": "bucketized", "fit": {"num_buckets": 4}},
    "w": {"type": "vocabulary", "num_oov_buckets": 1, "fit": {}},
    "h": {"type": "hash_bucket", "key": "w", "hash_bucket_size": 50},
}
FILES, ROWS = 9, 3000
# The first gives each file one thread, and the second several.
THREADS = [2, 12]


def write_files(featcol, bad=()):
    """The last row of an early file is met later than the first row of a late one."""
    featcol.write("spec.json", make_spec(COLUMNS, "sparse"))
    names = []
    for file in range(FILES):
        rows = [f"{file * row},w{row % (70 + file)}\n" for row in range(ROWS)]
        if file in bad:
            rows[-1 if file == min(bad) else 0] = f"bad{file},w\n"
        text = "n,w\n" + "".join(rows) + "\n"
        names.append(featcol.write(f"{file}.gz", gzip.compress(text.encode(), 0)).name)
    return names


def fit(featcol, names, threads, *options):
    return featcol("fit", "spec.json", *names, "-o", "out", "-j", threads, *options)


def without_speed(result):
    return [
        line.split(" in ")[0] if "rows/s" in line else line for line in result.stderr.split("\n")
    ]


@pytest.mark.parametrize("threads", THREADS)
def test_a_fit_learns_and_reports_the_same(featcol, threads):
    names = write_files(featcol, bad=(4, 5, 8))
    alone = fit(featcol, names, 1, "--on-error", "skip")
    files = alone.files
    together = fit(featcol, names, threads, "--on-error", "skip")
    assert (together.files, without_speed(together)) == (files, without_speed(alone))
    assert f"4.gz:{ROWS + 1}:" in together.stderr


@pytest.mark.parametrize("threads", THREADS)
def test_the_first_bad_row_ends_a_fit(featcol, threads):
    failed = fit(featcol, write_files(featcol, bad=(2, 3)), threads)
    failed.fails(BAD_DATA, f"2.gz:{ROWS + 1}:", "bad2")
    assert "out" not in featcol.names()


def test_rejects_and_their_limit_keep_the_order_of_the_files(featcol):
    names = write_files(featcol, bad=(0, 1, 2))
    fit(featcol, names, 12, "--on-error", "skip", "--rejects", "bad.jsonl").ok()
    rejects = (featcol.folder / "bad.jsonl").read_text().splitlines()
    assert [json.loads(line)["file"] for line in rejects] == names[:3]
    fit(featcol, names, 12, "--on-error", "skip", "--max-errors", 2).fails(BAD_DATA, "2.gz:2:")


@pytest.mark.parametrize("threads", THREADS)
def test_check_reports_the_same(featcol, threads):
    names = write_files(featcol, bad=(2, 3))
    featcol.write(names[6], (featcol.folder / names[6]).read_bytes()[:-3])
    data = [word for name in names for word in ("--data", name)]
    alone, together = (
        featcol("check", "spec.json", *data, "-f", "json", "-j", count).fails(BAD_DATA)
        for count in (1, threads)
    )
    assert together.stdout == alone.stdout
    assert all(word in together.stdout for word in (b"bad2", b"bad3", b"truncated", b"8.gz"))
