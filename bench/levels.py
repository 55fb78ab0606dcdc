"""Jobs that look for cliffs: other kinds of input, each against plain Criteo on one thread."""

import json
from pathlib import Path
from typing import Any

import inputs
import synthetic
from contenders import HASH_SPEC, Bench
from measure import Command, Contender, Figure, Job

NA_VALUES = ["NA", "N/A", "n/a", "NaN", "nan", "-nan", "NULL", "null", "None", "none", "?", "-"]
NA_VALUES += ["#N/A", "#NA", "<NA>", "\\N", "missing", "unknown", "-999", "1.#QNAN"]
FILLED = {"type": "numeric", "fill": 0}
DECILES = {"type": "bucketized", "fit": {"num_buckets": 10}}


def on_one_thread(
    bench: Bench, name: str, verb: str, spec: Path, file: Path, *options: str
) -> Contender:
    files: Command = ["--data", file] if verb == "check" else [file, "-o", "out"]
    command: Command = [bench.binary, verb, spec, *files, "-j", "1", *options]
    return Contender(name, [command], [file], bench.runs, counts_cpu=True)


def decimals_spec(
    bench: Bench, count: int, column: dict[str, Any], output: str, **field: Any
) -> Path:
    cells = f"x{{1..{count}}}"
    outputs = {"x": {"type": output, "columns": [cells]}}
    spec = {"version": 1, "columns": {cells: column}, "outputs": outputs}
    return bench.write_spec(f"{output}{count}", spec | {"fields": {cells: field} if field else {}})


def levels_job(bench: Bench) -> Job:
    rows = bench.rows // 2
    criteo = inputs.criteo(rows)
    hashing = json.loads(HASH_SPEC.read_text())
    hashing["input"]["na_values"] = NA_VALUES
    markers = bench.write_spec("markers", hashing)
    time = {"t{1..4}": {"dtype": "time", "format": "%b %d, %Y %I:%M %p"}}
    hours = bench.spec(
        "hours", "t{1..4}", {"type": "numeric", "expr": "hour(x)"}, "dense", fields=time
    )
    hashed = {"type": "hash_bucket", "hash_bucket_size": 1_000_000}
    words = bench.spec("nfc", "w{1..8}", hashed, "ids", fields={"w{1..8}": {"normalize": "nfc"}})
    filled = decimals_spec(bench, 100, FILLED, "dense")
    quantiles = decimals_spec(bench, 500, DECILES, "ids", default=0)

    def level(share: int, *arguments: Any) -> tuple[Contender, int]:
        return on_one_thread(bench, *arguments), share

    plain = on_one_thread(bench, "plain Criteo", "run", HASH_SPEC, criteo)
    spaced = inputs.spaced_criteo(rows // 2)
    foreign = inputs.generated("foreign", synthetic.foreign_words, rows)
    others = [
        level(3, 'cells written "a", "b"', "run", HASH_SPEC, spaced, "--delimiter", ","),
        level(3, "a stray quote in every row", "run", HASH_SPEC, inputs.criteo_with_inches(rows)),
        level(3, "decimals, half of them NA", "run", filled, inputs.decimals(rows // 4, 100, 0.5)),
        level(2, "20 na_values", "run", markers, criteo),
        level(2, "--split", "run", HASH_SPEC, criteo, "--split", "train=0.9,test=0.1"),
        level(6, "times", "run", hours, inputs.generated("times", synthetic.times, rows)),
        level(6, "text outside ASCII under nfc", "run", words, foreign),
        level(8, "quantiles of 500 columns", "fit", quantiles, inputs.decimals(rows // 10, 500)),
        level(4, "check --data", "check", HASH_SPEC, criteo),
        level(6, "check --data with distributions", "check", HASH_SPEC, criteo, "-f", "json"),
    ]

    def rate(contender: Contender) -> float:
        return contender.input_bytes / contender.median

    def figures() -> list[Figure]:
        return [
            Figure(other.name, rate(other) / rate(plain), "of plain", at_least=round(1 / share, 3))
            for other, share in others
        ]

    return Job("Bytes a CPU-second, on one thread", [plain, *(at for at, _ in others)], figures)


def wide_job(bench: Bench) -> Job:
    cells = 25 * bench.rows

    def make(count: int) -> Contender:
        spec = decimals_spec(bench, count, FILLED, "dense")
        file = inputs.decimals(max(cells // count, 1), count)
        return on_one_thread(bench, f"{count:,} columns", "run", spec, file)

    narrow, wide = make(1000), make(50_000)

    def figures() -> list[Figure]:
        return [Figure("time for a cell, against 1,000", wide.median / narrow.median, at_most=4)]

    return Job("As many decimal cells, in more columns", [narrow, wide], figures)
