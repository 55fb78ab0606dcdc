"""--shard I/N: the shards, in order, are the rows of one run."""

import gzip
import json
import os
import random
import re
from pathlib import Path

import pytest
from support import BAD_DATA, BAD_USAGE, MIB, NUMERIC, make_spec

CUT_IN_QUOTES = "the shard ends inside a quoted cell"
COLUMNS = {"n": NUMERIC, "word": {"type": "hash_bucket", "hash_bucket_size": 1 << 30}}


def spec_with(**dialect):
    spec = make_spec(COLUMNS, of=["n"], input=dialect, shape=[])
    spec["outputs"]["word"] = {"type": "ids", "columns": ["word"], "shape": []}
    return spec


def run(featcol, files, *args, **options):
    return featcol("run", "spec.json", *files, "-o", "out", *args, **options)


def shards(featcol, files, count, *args, **options):
    """Each shard's result. One replaces the other, so read it before taking the next."""
    for index in range(count):
        yield run(featcol, files, "--shard", f"{index}/{count}", *args, **options)


def rows_of(result):
    return list(zip(result.lists("x"), result.lists("word"), strict=True))


def numbered(count, start=0):
    return "n,word\n" + "".join(f"{i},w{i}\n" for i in range(start, start + count))


class RandomFile:
    """An untidy file that knows where each of its rows and bad rows lies."""

    def __init__(self, rng, header, encoding, line_ends_in_cells):
        self.data = b""
        self.rows = []  # (start, end, n)
        self.bad = []
        ends = rng.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]])
        delimiter = rng.choice(",;\t")
        order = rng.choice([1, -1]) if header else 1
        names = delimiter.join(["n", "word"][::order])
        words = ["a", "né", '12" pipe', f'"a{delimiter}b"', '"say ""é"""', "long" * 20]
        if line_ends_in_cells:
            words += ['"two\nlines"', '"\r\n"', '"a\rb"', f'"x\n7{delimiter}looks like a row\n"']

        def add(line):
            start = len(self.data)
            self.data += (line + rng.choice(ends)).encode(encoding)
            return start, len(self.data)

        def add_row(word):
            n = rng.randrange(10**6)
            self.rows.append((*add(delimiter.join([str(n), word][::order])), n))

        if encoding == "utf-8" and rng.random() < 0.3:
            self.data += b"\xef\xbb\xbf"
        if header:
            for _ in range(rng.randrange(3)):
                add(rng.choice(["Relevé of 2020", '# a "comment', ""]))
            add(names)
        else:
            add_row("first")
        for _ in range(rng.choice([0, 1, 3, 10, 40, 700])):
            if rng.random() < 0.8:
                add_row(rng.choice(words))
            elif rng.random() < 0.3:
                self.bad.append(add(delimiter.join(["4x", "é"][::order]))[0])
            else:
                add(rng.choice(["", '# "open', delimiter, names]))
        if rng.random() < 0.3:
            self.data = self.data.rstrip(b"\r\n")

    def is_cut_in_quotes(self, position):
        """If the first line from `position` on begins within a record: that record's start."""
        for start, end, _ in self.rows:
            if start < position < end and re.search(
                rb"[\r\n]", self.data[start:end].rstrip(b"\r\n")[position - start - 1 :]
            ):
                return start
        return None


@pytest.mark.parametrize("seed", range(40))
def test_each_shard_has_the_records_that_begin_in_it(featcol, seed):
    rng = random.Random(seed)
    header = rng.random() < 0.7
    encoding = rng.choice(["utf-8", "utf-8", "windows-1252"])
    names = {} if header else {"header": False, "names": ["n", "word"]}
    featcol.write("spec.json", spec_with(comment="#", encoding=encoding, **names))
    files = [RandomFile(rng, header, encoding, seed % 2) for _ in range(rng.randint(1, 3))]
    paths = [featcol.write(f"{i}.csv", file.data).name for i, file in enumerate(files)]
    args = ["--on-error", "skip", "--rejects", "bad.jsonl", "-j", rng.randint(1, 3)]
    env = {"FEATCOL_CHUNK_BYTES": rng.choice([1, 7, 64, 1 << 17])}
    whole = rows_of(run(featcol, paths, *args))
    assert [n for n, _ in whole] == [n for file in files for _, _, n in file.rows]

    count = rng.choice([1, 2, 3, 5, 8, 13])
    starts = [sum(len(file.data) for file in files[:i]) for i in range(len(files) + 1)]
    places = [base + row[0] for file, base in zip(files, starts) for row in file.rows]
    trusted = True
    for index, shard in enumerate(shards(featcol, paths, count, *args, env=env)):
        low, high = (starts[-1] * i // count for i in (index, index + 1))
        open_records = [
            (path, start, base)
            for file, path, base in zip(files, paths, starts)
            if (start := file.is_cut_in_quotes(high - base)) is not None
        ]
        if trusted and open_records:
            path, start, _ = open_records[0]
            shard.fails(BAD_DATA, f"{path}: byte {start}: {CUT_IN_QUOTES}")
        elif trusted:
            assert rows_of(shard) == [row for row, at in zip(whole, places) if low <= at < high]
            rejects = map(json.loads, (featcol.folder / "bad.jsonl").read_text().splitlines())
            assert [(reject["file"], reject["line"], reject["offset"]) for reject in rejects] == [
                (path, None, at)
                for file, path, base in zip(files, paths, starts)
                for at in file.bad
                if low <= base + at < high
            ]
        trusted = not open_records


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_cut_at_every_byte(featcol, end):
    data = end.join(["Title", "n,word", '1,"a"', "", '#"', "2,b", ""])
    featcol.write("spec.json", spec_with(comment="#"))
    featcol.write("a.csv", data)
    expected = [[] for _ in data]
    expected[data.index("1")], expected[data.index("2")] = [1], [2]
    assert [shard.lists("x") for shard in shards(featcol, ["a.csv"], len(data))] == expected


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_cut_in_a_quoted_cell_fails_the_shard_before_it(featcol, end):
    """Even though the rest of the cell reads as good rows, and bad rows may be skipped."""
    featcol.write("spec.json", spec_with())
    featcol.write("a.csv", 'n,word\n1,a\n2,"b\n3,c\n4,d\n5,e"\n'.replace("\n", end))
    first = run(featcol, ["a.csv"], "--shard", "0/2", "--on-error", "skip", "--rejects", "bad")
    first.fails(BAD_DATA, f"a.csv: byte {9 + 2 * len(end)}: {CUT_IN_QUOTES}")
    assert featcol.names() == {"spec.json", "a.csv"}


def test_a_bad_row_is_placed_by_its_offset(featcol):
    data = numbered(100).replace("80,", "8o,")
    featcol.write("spec.json", spec_with())
    featcol.write("a.csv", data)
    run(featcol, ["a.csv"], "--shard", "0/2").ok()
    run(featcol, ["a.csv"], "--shard", "1/2").fails(
        BAD_DATA, f'a.csv: byte {data.index("8o")}: field "n": "8o" is not a number'
    )


def test_every_shard_refuses_a_wrong_header(featcol):
    featcol.write("spec.json", spec_with())
    featcol.write("a.csv", numbered(50).replace("word", "ward"))
    for shard in shards(featcol, ["a.csv"], 3):
        shard.fails(BAD_DATA, 'a.csv:1: the header has no name "word"')


def test_compressed_files_go_whole_one_to_a_shard(featcol):
    featcol.write("spec.json", spec_with())
    paths = [
        featcol.write(f"{i}.gz", gzip.compress(numbered(100, 100 * i).encode())).name
        for i in range(4)
    ]
    assert [shard.lists("x") for shard in shards(featcol, paths, 4)] == [
        list(range(100 * i, 100 * i + 100)) for i in range(4)
    ]


@pytest.mark.parametrize("count", [1, 2, 7])
def test_compressed_plain_and_empty_files_together(featcol, count):
    featcol.write("spec.json", spec_with())
    contents = ["", numbered(30), gzip.compress(numbered(90, 30).encode()), numbered(9, 120), ""]
    paths = [featcol.write(f"{i}.csv", content).name for i, content in enumerate(contents)]
    assert sum((shard.lists("x") for shard in shards(featcol, paths, count)), []) == [*range(129)]


@pytest.mark.parametrize("encoding", ["utf-16", "shift_jis", "iso-2022-jp", "cp1255", "ibm037"])
def test_a_file_whose_encoding_cannot_be_cut_goes_whole_and_keeps_its_lines(featcol, encoding):
    featcol.write("spec.json", spec_with(encoding=encoding))
    featcol.write("a.csv", (numbered(40) + "x,y\n").encode(encoding))
    counts = [len(shard["x"]) for shard in shards(featcol, ["a.csv"], 3, "--on-error", "skip")]
    assert counts == [0, 40, 0]
    run(featcol, ["a.csv"], "--shard", "1/3").fails(BAD_DATA, "a.csv:42: ")


def test_an_invalid_byte_fails_only_the_shard_that_holds_it(featcol):
    data = numbered(20).encode().replace(b"w18", b"w\x81")
    featcol.write("spec.json", spec_with(encoding="windows-1252"))
    featcol.write("a.csv", data)
    run(featcol, ["a.csv"], "--shard", "0/2").ok()
    run(featcol, ["a.csv"], "--shard", "1/2").fails(BAD_DATA, f"byte {data.index(b'18,')}: ")


def test_a_shard_reads_only_its_own_bytes_and_the_header(featcol):
    if not Path("/proc/self/io").exists():
        pytest.skip("this kernel does not count the bytes that a process reads")
    featcol.write("spec.json", spec_with())
    featcol.write("a.csv", "n,word\n" + f"1,{'w' * 61}\n" * (16 * MIB // 64))
    process = featcol.start("run", "spec.json", "a.csv", "-o", "out", "--shard", "9/16")
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    read = int(re.search(r"rchar: (\d+)", Path(f"/proc/{process.pid}/io").read_text())[1])
    assert featcol.finish(process).manifest["rows"] == MIB // 64
    assert MIB <= read < 2 * MIB


def test_a_record_over_the_limit_fails_the_shard_where_it_begins(featcol):
    featcol.write("spec.json", spec_with())
    featcol.write("a.csv", f"n,word\n1,a\n2,{'w' * 20 * MIB}\n3,c\n")
    run(featcol, ["a.csv"], "--shard", "0/10").fails(BAD_DATA, "byte 11: ", "limit of 16 MiB")
    assert run(featcol, ["a.csv"], "--shard", "1/10").lists("x") == []
    assert run(featcol, ["a.csv"], "--shard", "9/10").lists("x") == [3]


def test_titles_are_counted_by_one_shard(featcol):
    featcol.write("spec.json", spec_with())
    featcol.write("a.csv", "Title\n" + numbered(9))
    said = ["1 title line" in shard.ok().stderr for shard in shards(featcol, ["a.csv"], 3)]
    assert said == [True, False, False]


def test_a_huge_count_does_not_overflow(featcol):
    count = 2**63 - 1
    data = numbered(3) + "9,z"
    featcol.write("spec.json", spec_with())
    featcol.write("a.csv", data)
    index = -(-(data.index("9") + 1) * count // len(data)) - 1
    assert run(featcol, ["a.csv"], "--shard", f"{index}/{count}").lists("x") == [9]


@pytest.mark.parametrize("value", ["", "1", "2/2", "0/0", "-1/2", "1/", "/2", "a/b", "0/2/3"])
def test_a_wrong_value_is_refused(featcol, value):
    featcol.run(spec_with(), numbered(1), f"--shard={value}").fails(BAD_USAGE, "must be I/N")


def test_pipes_are_refused(featcol):
    featcol.write("spec.json", spec_with())
    os.mkfifo(featcol.folder / "fifo")
    run(featcol, [], "--shard", "0/2").fails(BAD_USAGE, "<stdin>", "pipe")
    run(featcol, ["fifo"], "--shard", "0/2").fails(BAD_USAGE, "fifo", "pipe")
