"""The benchmark's jobs and their targets. A new job is a function and a row of JOBS."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import agreement
import inputs
from measure import Command, Contender, Failure, Figure, Job

ROOT = Path(__file__).resolve().parent.parent
HASH_SPEC = ROOT / "specs/criteo_hash.json"
VOCABULARY_SPEC = ROOT / "specs/criteo_vocab.json"
CENSUS_SPEC = ROOT / "specs/census.json"

# Each peer's name and its conda-forge environment.
PEERS = {
    "polars": ("Polars", "peers"),
    "duckdb": ("DuckDB", "peers"),
    "tensorflow": ("TensorFlow", "tensorflow"),
}
FILE_FORMATS = ["npy", "npz", "safetensors"]
STREAM_FORMATS = ["tfrecord", "libsvm", "jsonl", "csv", "raw"]
MEMORY_LIMIT_MIB = 64


@dataclass
class Bench:
    """The settings of one run of the benchmark."""

    binary: Path
    rows: int
    runs: int
    slow_runs: int  # for DuckDB and TensorFlow
    peers: list[str]
    formats: list[str]
    adult: Path | None
    scratch: Path

    def command(self, verb: str, spec: Path | str, files: list[Path], *options: str) -> Command:
        return [self.binary, verb, spec, *files, *options]

    def run(self, name: str, spec: Path, files: list[Path], *options: str) -> Contender:
        command = self.command("run", spec, files, "-o", "out", *options)
        return Contender(name, [command], files, self.runs)

    def fit_and_run(self, name: str, spec: Path, file: Path) -> Contender:
        fit = self.command("fit", spec, [file], "-o", "fitted")
        run = self.command("run", "fitted/spec.json", [file], "-o", "out")
        return Contender(name, [fit, run], [file], self.runs)

    def python(self, key: str) -> Path:
        name, environment = PEERS[key]
        made = subprocess.run(
            [ROOT / "scripts/environment.sh", environment], stdout=subprocess.PIPE, text=True
        )
        if made.returncode:
            raise Failure(f"{name} could not be installed; --peers '' leaves the peers out")
        return Path(made.stdout.strip()) / "bin/python"

    def peer(self, key: str, job: str, file: Path) -> Contender:
        command: Command = [self.python(key), ROOT / f"bench/peer_{key}.py", job, file, "out"]
        runs = self.runs if key == "polars" else self.slow_runs
        return Contender(PEERS[key][0], [command], [file], runs, is_peer=True)

    def script(self, name: str, key: str, script: str, file: Path, *arguments: Any) -> Contender:
        """It can import featcol, and runs in the peer's Python if that peer takes part."""
        python = self.python(key) if key in self.peers else Path(sys.executable)
        command: Command = [
            "env",
            f"PYTHONPATH={self.binary.parent}/python",
            python,
            ROOT / "bench" / script,
        ]
        return Contender(name, [[*command, *arguments]], [file], self.runs, is_peer=True)

    def spec(self, name: str, cells: str, column: dict[str, Any], output: str, **more: Any) -> Path:
        """Write a spec with one kind of column over the cells, which may be a group."""
        spec = {
            "version": 1,
            "input": {"header": False, "delimiter": ",", "names": [cells]},
            "columns": {cells: column},
            "outputs": {"x": {"type": output, "columns": [cells]}},
            **more,
        }
        path = self.scratch / f"{name}.json"
        path.write_text(json.dumps(spec))
        return path


def against_peers(
    bench: Bench,
    job: str,
    title: str,
    ours: Contender,
    targets: dict[str, float | None],
    agree: Callable[[Path, str, Path], str],
) -> Job:
    peers = {key: bench.peer(key, job, ours.inputs[0]) for key in targets if key in bench.peers}

    def figures() -> list[Figure]:
        return [
            Figure(f"speed against {peer.name}", peer.median / ours.median, at_least=targets[key])
            for key, peer in peers.items()
        ]

    return Job(title, [ours, *peers.values()], figures, agree)


def hash_job(bench: Bench) -> Job:
    ours = bench.run("featcol", HASH_SPEC, [inputs.criteo(bench.rows)])
    targets: dict[str, float | None] = {"polars": 6, "duckdb": None, "tensorflow": 15}
    return against_peers(bench, "hash", "Criteo hash", ours, targets, agreement.hash_job)


def census_job(bench: Bench) -> Job:
    ours = bench.run("featcol", CENSUS_SPEC, [inputs.census(bench.rows, bench.adult)])
    title = "Census Wide & Deep" + ("" if bench.adult else ", made-up rows")
    targets: dict[str, float | None] = {"polars": 4, "tensorflow": 10}
    return against_peers(bench, "census", title, ours, targets, agreement.census_job)


def vocabulary_job(bench: Bench) -> Job:
    ours = bench.fit_and_run("featcol", VOCABULARY_SPEC, inputs.criteo(bench.rows))
    title = "Criteo vocabulary, fit and run"
    return against_peers(bench, "vocabulary", title, ours, {"polars": 4}, agreement.vocabulary_job)


def request_job(rows: int, against_plain: float, against_others: float, bench: Bench) -> Job:
    file = inputs.criteo(rows)

    def server(name: str, key: str, who: str) -> Contender:
        return bench.script(name, key, "serve.py", file, who, file, "out")

    ours = server("featcol", "polars", "featcol")
    command: Command = [bench.binary.parent / "bench/serve", HASH_SPEC, file]
    in_c = Contender("featcol in C", [command], [file], bench.runs, True, writes_output=False)
    peers = [
        (server(name, key, who), target)
        for name, key, who, target in [
            ("plain Python", "polars", "plain", against_plain),
            ("Polars", "polars", "polars", against_others),
            ("TensorFlow", "tensorflow", "tensorflow", against_others),
        ]
        if key in bench.peers
    ]

    def figures() -> list[Figure]:
        tail = statistics.median(report["tail"] for report in in_c.reports)
        return [
            *(
                Figure(f"speed against {peer.name}", peer.median / ours.median, at_least=target)
                for peer, target in peers
            ),
            Figure("the C call's median", in_c.median * 1e6, "µs"),
            Figure("the C call's 99th percentile", tail * 1e6, "µs"),
        ]

    contenders = [ours, in_c, *(peer for peer, _ in peers)]
    return Job(f"A request of {rows} Criteo row(s)", contenders, figures, agreement.request_job)


def batches_job(bench: Bench) -> Job:
    file = inputs.criteo(bench.rows)
    run = bench.run("run, to npy", HASH_SPEC, [file])
    batches = bench.script("batches", "polars", "batches.py", file, file)

    def figures() -> list[Figure]:
        grown = max(report["grown_mib"] for report in batches.reports)
        return [
            Figure("speed against run", run.median / batches.median, at_least=1),
            Figure("memory beyond the interpreter", grown, "MiB", at_most=MEMORY_LIMIT_MIB),
        ]

    return Job("Criteo hash in Python's batches", [run, batches], figures)


def quoted_job(bench: Bench) -> Job:
    plain = bench.run("plain", HASH_SPEC, [inputs.criteo(bench.rows)])
    quoted = bench.run("quoted", HASH_SPEC, [inputs.quoted_criteo(bench.rows)])

    def figures() -> list[Figure]:
        ratio = (quoted.median / quoted.input_bytes) / (plain.median / plain.input_bytes)
        return [Figure("time for a byte, against plain", ratio, at_most=1.5)]

    return Job("Criteo hash with every cell quoted", [plain, quoted], figures, agreement.same_files)


def threads_job(bench: Bench) -> Job:
    file = inputs.criteo(bench.rows)
    one = bench.run("one thread", HASH_SPEC, [file], "-j", "1")
    two = bench.run("two threads", HASH_SPEC, [file], "-j", "2")

    def figures() -> list[Figure]:
        return [Figure("speed against one thread", one.median / two.median, at_least=1.8)]

    return Job("Criteo hash on two threads", [one, two], figures, agreement.same_files)


def startup_job(bench: Bench) -> Job:
    ours = bench.run("featcol", CENSUS_SPEC, [inputs.census(1, None)])
    ours.runs, ours.track_memory = 51, False

    def figures() -> list[Figure]:
        return [Figure("start to exit", ours.median * 1000, "ms", at_most=10)]

    return Job("One census row", [ours], figures)


def against_npy(bench: Bench, title: str, name: str, spec: Path, file: Path, *options: str) -> Job:
    npy, other = (bench.run(f, spec, [file], "-f", f, *options) for f in ("npy", name))

    def figures() -> list[Figure]:
        return [Figure("time against npy", other.median / npy.median, at_most=4)]

    return Job(title, [npy, other], figures)


def tfrecord_job(bench: Bench) -> Job:
    file = inputs.criteo(bench.rows)
    return against_npy(bench, "Criteo hash as tfrecord", "tfrecord", HASH_SPEC, file)


def libsvm_job(bench: Bench) -> Job:
    file = inputs.census(bench.rows, bench.adult)
    title = "Census label and wide as libsvm"
    return against_npy(bench, title, "libsvm", CENSUS_SPEC, file, "--only", "label,wide")


def memory_job(bench: Bench) -> Job:
    """Half the usual rows, once and ten times over. Streams are thrown away, to spare the tmpfs."""
    rows = bench.rows // 2
    contenders = []
    for name in bench.formats:
        options = [] if name == "npy" else ["-f", name]
        options += ["-o", "out"] if name in FILE_FORMATS else []
        options += ["--only", "label,dense"] if name == "libsvm" else []
        for copies in (1, 10):
            files = [inputs.criteo(rows)] * copies
            command = bench.command("run", HASH_SPEC, files, *options)
            contenders.append(Contender(f"{name}, {rows * copies:,} rows", [command], files, 1))

    def figures() -> list[Figure]:
        peak = max(contender.peak_mib for contender in contenders)
        return [Figure("highest peak", peak, "MiB", at_most=MEMORY_LIMIT_MIB)]

    return Job("Criteo hash: memory of each format", contenders, figures)


def tenfold(what: str, make: Callable[[int], Contender], size: int) -> Job:
    small, large = make(size), make(size * 10)

    def figures() -> list[Figure]:
        return [
            Figure("time", large.median / small.median),
            Figure("peak memory", large.peak_mib / small.peak_mib, at_most=10),
        ]

    return Job(f"Ten times the {what}", [small, large], figures)


def rows_job(bench: Bench) -> Job:
    def make(rows: int) -> Contender:
        return bench.run(f"{rows:,} rows", HASH_SPEC, [inputs.criteo(rows)])

    return tenfold("rows", make, bench.rows // 10)


def columns_job(bench: Bench) -> Job:
    def make(count: int) -> Contender:
        column = {"type": "hash_bucket", "hash_bucket_size": 1_000_000}
        spec = bench.spec(f"columns{count}", f"c{{1..{count}}}", column, "ids")
        return bench.run(f"{count} columns", spec, [inputs.tokens(bench.rows // 20, count, 10**6)])

    return tenfold("columns", make, 40)


def words_job(bench: Bench) -> Job:
    def make(words: int) -> Contender:
        column = {"type": "vocabulary", "num_oov_buckets": 1, "fit": {}}
        spec = bench.spec("words", "word", column, "ids")
        return bench.fit_and_run(f"{words:,} words", spec, inputs.tokens(words * 5, 1, words))

    return tenfold("vocabulary, in ten times the rows", make, bench.rows // 20)


def items_job(bench: Bench) -> Job:
    def make(count: int) -> Contender:
        column = {"type": "hash_bucket", "hash_bucket_size": 1_000_000}
        spec = bench.spec("items", "tags", column, "sparse", fields={"tags": {"separator": "|"}})
        file = inputs.tokens(bench.rows // 20, count, 10**6, "|")
        return bench.run(f"{count} items a row", spec, [file])

    return tenfold("items a row", make, 20)


JOBS: dict[str, Callable[[Bench], Job]] = {
    "hash": hash_job,
    "census": census_job,
    "vocabulary": vocabulary_job,
    "request1": partial(request_job, 1, 1, 40),
    "request100": partial(request_job, 100, 4, 8),
    "batches": batches_job,
    "quoted": quoted_job,
    "threads": threads_job,
    "startup": startup_job,
    "tfrecord": tfrecord_job,
    "libsvm": libsvm_job,
    "memory": memory_job,
    "rows": rows_job,
    "columns": columns_job,
    "words": words_job,
    "items": items_job,
}
