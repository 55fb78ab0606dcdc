"""The benchmark's jobs and their targets. A new job is a function and a row of JOBS."""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import agreement
import inputs
import levels
from contenders import (
    CENSUS_SPEC,
    DECIMALS_SPEC,
    FILE_FORMATS,
    HASH_SPEC,
    MEMORY_LIMIT_MIB,
    RATINGS_SPEC,
    VOCABULARY_SPEC,
    Bench,
)
from measure import Command, Contender, Figure, Job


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
    targets: dict[str, float | None] = {"polars": 7, "duckdb": None, "tensorflow": 15}
    return against_peers(bench, "hash", "Criteo hash", ours, targets, agreement.hash_job)


def gzip_job(bench: Bench) -> Job:
    ours = bench.run("featcol", HASH_SPEC, [inputs.gzipped(inputs.criteo(bench.rows))])
    title = "Criteo hash, from gzip"
    return against_peers(bench, "hash", title, ours, {"polars": 3.5}, agreement.hash_job)


def parquet_job(writer: str, bench: Bench) -> Job:
    file = inputs.as_parquet(bench.python("polars"), inputs.criteo(bench.rows), writer)
    ours = bench.run("featcol", HASH_SPEC, [file])
    title = f"Criteo hash, from {writer}'s Parquet"
    return against_peers(bench, "hash", title, ours, {"polars": 1.2}, agreement.hash_job)


def parquet_memory_job(bench: Bench) -> Job:
    """The result is thrown away, to spare the tmpfs."""

    def make(writer: str, copies: int) -> Contender:
        file = inputs.as_parquet(bench.python("polars"), inputs.criteo(bench.rows), writer, copies)
        command = bench.command("run", HASH_SPEC, [file], "-f", "raw")
        return Contender(f"{writer}, {bench.rows * copies:,} rows", [command], [file], 1)

    contenders = [make(writer, copies) for writer in ("polars", "pyarrow") for copies in (1, 10)]

    def figures() -> list[Figure]:
        peaks = [contender.peak_mib for contender in contenders]
        growth = max(large / small for small, large in zip(peaks[::2], peaks[1::2]))
        return [
            Figure("highest peak", max(peaks), "MiB", at_most=256),
            Figure("peak at ten times the rows", growth),
        ]

    return Job("Criteo hash: memory from Parquet", contenders, figures)


def decimals_job(bench: Bench) -> Job:
    ours = bench.fit_and_run("featcol", DECIMALS_SPEC, inputs.decimals(bench.rows // 4))
    title = "Z-scores of 100 decimal columns, fit and run"
    return against_peers(bench, "decimals", title, ours, {"polars": 3}, agreement.decimals_job)


def census_job(bench: Bench) -> Job:
    ours = bench.run("featcol", CENSUS_SPEC, [inputs.census(bench.rows, bench.adult)])
    title = "Census Wide & Deep" + ("" if bench.adult else ", made-up rows")
    targets: dict[str, float | None] = {"polars": 5, "tensorflow": 10}
    return against_peers(bench, "census", title, ours, targets, agreement.census_job)


def vocabulary_job(bench: Bench) -> Job:
    ours = bench.fit_and_run("featcol", VOCABULARY_SPEC, inputs.criteo(bench.rows))
    title = "Criteo vocabulary, fit and run"
    return against_peers(bench, "vocabulary", title, ours, {"polars": 5}, agreement.vocabulary_job)


def join_job(bench: Bench) -> Job:
    file, users, movies = inputs.ratings(bench.rows)
    tables = ["--join", f"user={users}", "--join", f"movie={movies}"]
    ours = bench.fit_and_run("featcol", RATINGS_SPEC, file, *tables)
    title = "Joined ratings, fit and run"
    return against_peers(bench, "join", title, ours, {"polars": 3}, agreement.join_job)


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


def serial_job(bench: Bench) -> Job:
    """On one thread, so that no time is spent waiting."""

    def timed(name: str, spec: Path, file: Path) -> Contender:
        command: Command = [bench.binary.parent / "bench/featcol-timed", "run", spec, file]
        return Contender(name, [[*command, "-o", "out", "-j", "1"]], [file], bench.runs, True)

    contenders = [
        timed("Criteo hash", HASH_SPEC, inputs.criteo(bench.rows)),
        timed("Criteo hash, quoted", HASH_SPEC, inputs.quoted_criteo(bench.rows)),
        timed("census", CENSUS_SPEC, inputs.census(bench.rows, bench.adult)),
    ]

    def share(contender: Contender, part: str) -> float:
        return 100 * statistics.median(run[part] / run["seconds"] for run in contender.reports)

    def figures() -> list[Figure]:
        return [
            Figure(f"{contender.name}: {label}", share(contender, part), "%", at_most=most)
            for contender in contenders
            for part, label, most in [("serial", "serial", 5), ("writing", "writing", None)]
        ]

    return Job("Shares of the CPU time, to npy", contenders, figures)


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
    "gzip": gzip_job,
    "parquet": partial(parquet_job, "polars"),
    "parquet-pyarrow": partial(parquet_job, "pyarrow"),
    "parquet-memory": parquet_memory_job,
    "decimals": decimals_job,
    "census": census_job,
    "vocabulary": vocabulary_job,
    "join": join_job,
    "request1": partial(request_job, 1, 1, 40),
    "request100": partial(request_job, 100, 4, 8),
    "batches": batches_job,
    "quoted": quoted_job,
    "levels": levels.levels_job,
    "wide": levels.wide_job,
    "threads": threads_job,
    "serial": serial_job,
    "startup": startup_job,
    "tfrecord": tfrecord_job,
    "libsvm": libsvm_job,
    "memory": memory_job,
    "rows": rows_job,
    "columns": columns_job,
    "words": words_job,
    "items": items_job,
}
