"""Run the featcol binary as a user would, and read back what it wrote.

    def test_example(featcol):
        spec = make_spec({"a": NUMERIC})
        assert featcol.run(spec, "a\\n1\\n").lists("x") == [[1]]
        featcol.run(spec, "a\\nz\\n").fails(BAD_DATA, "input.csv:2", '"z"')
        assert b"run" in featcol("--help").ok().stdout

FEATCOL names the binary (default: build/featcol). FEATCOL_SANITIZER is set for a sanitized build.
"""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import schema

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("FEATCOL", ROOT / "build" / "featcol")).resolve()
FAULTY = BINARY.parent / "tests" / "faults" / "featcol-faulty"
SANITIZED = bool(os.environ.get("FEATCOL_SANITIZER"))
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|FATAL|SUMMARY): \w+Sanitizer|: runtime error: ")
TIMEOUT = 120 if SANITIZED else 30  # Seconds. It catches hangs, and measures nothing.
MIB = 1 << 20

# ThreadSanitizer would sleep for a second at each exit.
os.environ["TSAN_OPTIONS"] = "atexit_sleep_ms=0:" + os.environ.get("TSAN_OPTIONS", "")

BAD_SPEC, BAD_USAGE, BAD_DATA, SYSTEM_FAILED = 1, 2, 3, 4

NUMERIC = {"type": "numeric"}
RECORD = ".featcol.json"


def make_spec(columns, output="dense", *, fields=None, input=None, **members):
    """A spec with one output, "x", over all the columns unless `members` lists others as `of`."""
    listed = members.pop("of", list(columns))
    spec = {"version": 1, "input": input, "fields": fields, "columns": columns}
    spec["outputs"] = {"x": {"type": output, "columns": listed, **members}}
    return {name: value for name, value in spec.items() if value is not None}


def make_csv(**cells):
    """CSV text from each name's cells, after a column of row numbers so that no row is empty."""
    rows = [
        ("row", *cells),
        *((i, *row) for i, row in enumerate(zip(*cells.values(), strict=True))),
    ]
    return "".join(",".join(map(quoted, row)) + "\n" for row in rows)


def quoted(cell):
    text = str(cell)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",\r\n]|^\s|\s$', text) else text


def read_tree(folder):
    """The bytes of every file under a folder, by relative path."""
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


@dataclass
class Result:
    """A finished command. Reading its tensors or manifest asserts that it succeeded."""

    status: int
    stdout: bytes
    stderr: str
    out: Path | None = None  # What -o named.

    def __post_init__(self):
        assert not SANITIZER_REPORT.search(self.stderr), self.stderr

    def ok(self):
        assert self.status == 0, self.stderr
        return self

    def fails(self, status, *mentions):
        assert self.status == status, self.stderr
        for text in mentions:
            assert text in self.stderr
        return self

    def __getitem__(self, tensor):
        return np.load(self.ok().out / f"{tensor}.npy")

    def lists(self, tensor):
        return self[tensor].tolist()

    def ragged(self, output, part="values"):
        """A ragged output as a list for each row."""
        values, offsets = self.lists(f"{output}.{part}"), self.lists(f"{output}.offsets")
        return [values[start:end] for start, end in zip(offsets, offsets[1:])]

    def sparse(self, output):
        """A CSR output as a list of (index, value) for each row."""
        pairs = list(
            zip(self.lists(f"{output}.indices"), self.lists(f"{output}.data"), strict=True)
        )
        offsets = self.lists(f"{output}.indptr")
        return [pairs[start:end] for start, end in zip(offsets, offsets[1:])]

    @property
    def manifest(self):
        return json.loads((self.ok().out / "manifest.json").read_bytes())

    @property
    def files(self):
        return read_tree(self.ok().out)

    @property
    def visible(self):
        """The files without the hidden records of them."""
        return {name: data for name, data in self.files.items() if Path(name).name != RECORD}


class Featcol:
    """Runs commands in one folder, so that arguments and messages hold short relative paths."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *args, stdin=b"", **options):
        """Run any command to its end, with `stdin` through a pipe. `options` go to start()."""
        result = self.finish(self.start(*args, **options), stdin)
        if len(args) > 1 and args[0] in ("run", "fit", "describe", "explain"):
            schema.hold_against_compiler(self.folder / args[1], result)
        return result

    def run(self, spec, data, *args, out="out", **options):
        """`featcol run`. Pass a Path, or else the content for spec.json or input.csv."""
        spec = spec if isinstance(spec, Path) else self.write("spec.json", spec).name
        data = data if isinstance(data, Path) else self.write("input.csv", data).name
        return self("run", spec, data, "-o", out, *args, **options)

    def write(self, name, content):
        """Write bytes, text, an array (as .npy) or anything else (as JSON). Returns the path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            np.save(path, content)
        else:
            path.write_bytes(
                to_bytes(content if isinstance(content, (bytes, str)) else json.dumps(content))
            )
        return path

    def names(self):
        """Everything at the top of the folder, hidden files too."""
        return {path.name for path in self.folder.iterdir()}

    def start(self, *args, env=None, memory=None, file_size=None, stdout=subprocess.PIPE):
        """Start a command and return its Popen, for finish().

        `memory` and `file_size` are caps in bytes. The first counts all heap and thread stacks,
        touched or not, so pass -j with it. Sanitized builds reserve terabytes and run without it.
        """
        caps = [f"--data={memory}"] if memory and not SANITIZED else []
        caps += [f"--fsize={file_size}"] if file_size is not None else []
        # A shell's background job inherits an ignored SIGINT, which the tests of signals must not.
        command = ["env", "--default-signal", *(["prlimit", *caps] if caps else []), BINARY, *args]
        environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
        pipes = {"stdin": subprocess.PIPE, "stdout": stdout, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [str(word) for word in command], cwd=self.folder, env=environment, **pipes
        )

    def finish(self, process, stdin=b""):
        """Feed standard input, close it and wait. A hang is killed, and fails the test."""
        with process:
            try:
                stdout, stderr = process.communicate(to_bytes(stdin), timeout=TIMEOUT)
            finally:
                process.kill()
        args = process.args
        out = self.folder / args[args.index("-o") + 1] if "-o" in args[:-1] else None
        return Result(process.returncode, stdout, stderr.decode(errors="backslashreplace"), out)


def to_bytes(content):
    return content.encode() if isinstance(content, str) else content
