"""Time featcol and its peers in turn, on the same input, and check that their outputs agree.

featcol is timed from start to exit; a peer, from after its imports. Memory is the peak resident
size of the whole process. The exit status is 1 if a job failed, but not for a missed target.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection
from dataclasses import asdict
from pathlib import Path
from typing import Any

import inputs
from contenders import FILE_FORMATS, PEERS, ROOT, STREAM_FORMATS, Bench
from jobs import JOBS
from measure import Failure, Job, run_job


def names_among(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [name for name in text.split(",") if name]
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]} is not one of {', '.join(known)}")
        return names

    return parse


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Inputs stay in {inputs.CACHE}.")
    add = parser.add_argument
    lists = {"jobs": [*JOBS], "peers": [*PEERS], "formats": FILE_FORMATS + STREAM_FORMATS}
    for name, known in lists.items():
        text = f"some of: {', '.join(known)} (all)"
        add(f"--{name}", type=names_among(known), default=known, metavar="A,B", help=text)
    add("--rows", type=int, default=2_000_000, help="sets the size of every job (%(default)s)")
    add("--runs", type=int, help="of each contender (3, but 1 of DuckDB and TensorFlow)")
    add("--adult", type=Path, help="UCI's adult.data, for the census input (made-up rows)")
    add("--scratch", type=Path, default="/dev/shm", help="a tmpfs for output (%(default)s)")
    add("--json", type=Path, default=ROOT / "build/bench.json", help="results (%(default)s)")
    binary = os.environ.get("FEATCOL", ROOT / "build/featcol")
    add("--featcol", type=Path, default=binary, help="the program (%(default)s)")
    binary = os.environ.get("FEATCOL_ARROW", ROOT / "build-arrow/featcol")
    add("--featcol-arrow", type=Path, default=binary, help="the one for Parquet (%(default)s)")

    arguments = parser.parse_args()
    if arguments.rows < 20 or (arguments.runs is not None and arguments.runs < 1):
        parser.error("--rows must be at least 20, and --runs at least 1")
    if not arguments.formats:
        parser.error("--formats needs a format")
    for path in (arguments.featcol, arguments.adult, arguments.scratch, arguments.json.parent):
        if path and not path.exists():
            parser.error(f"{path} does not exist")
    return arguments


def describe_machine(binary: Path) -> dict[str, Any]:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    version = subprocess.run([binary, "--version"], capture_output=True, text=True, check=True)
    return {
        "cpu": model[1] if model else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "featcol": version.stdout.strip(),
    }


def measure(job: Job, scratch: Path) -> dict[str, Any]:
    rows = {path: inputs.line_count(path) for c in job.contenders for path in set(c.inputs)}
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        agreements = run_job(job, Path(folder))
    contenders = [
        {
            "name": contender.name,
            "version": contender.version,
            "rows": sum(rows[path] for path in contender.inputs),
            "input_bytes": contender.input_bytes,
            "seconds": contender.seconds,
            "median": contender.median,
            "peak_mib": contender.peak_mib or None,
        }
        for contender in job.contenders
    ]
    figures = [asdict(figure) | {"verdict": figure.verdict} for figure in job.figures()]
    return {"title": job.title, "contenders": contenders, "equal": agreements, "figures": figures}


def print_result(result: dict[str, Any]) -> None:
    heads = f"{'median s':>9}{'runs':>6}{'rows/s':>13}{'MB/s':>7}{'peak MiB':>10}"
    print(f"  {result['title']:<40}{heads}")
    for entry in result["contenders"]:
        name, median = f"{entry['name']} {entry['version']}", entry["median"]
        peak = f"{entry['peak_mib']:.1f}" if entry["peak_mib"] else "-"
        rates = f"{entry['rows'] / median:>13,.0f}{entry['input_bytes'] / median / 1e6:>7.0f}"
        print(f"    {name:<38}{median:>9.3g}{len(entry['seconds']):>6}{rates}{peak:>10}")
    for text in result["equal"]:
        print(f"  equal in {text}")
    for figure in result["figures"]:
        verdict = f" ({figure['verdict']})" if figure["verdict"] else ""
        print(f"  {figure['label']}: {figure['value']:.2f} {figure['unit']}{verdict}")


def main() -> None:
    arguments = parse_arguments()
    binary = arguments.featcol.resolve()
    machine = describe_machine(binary)
    print(f"{machine['featcol']}\n{machine['cpu']}, {machine['cores']} cores")

    results, failed = {}, []
    with tempfile.TemporaryDirectory(prefix="featcol-bench-", dir=arguments.scratch) as scratch:
        bench = Bench(
            binary=binary,
            arrow_binary=arguments.featcol_arrow.resolve(),
            rows=arguments.rows,
            runs=arguments.runs or 3,
            slow_runs=arguments.runs or 1,
            peers=arguments.peers,
            formats=arguments.formats,
            adult=arguments.adult,
            scratch=Path(scratch).resolve(),
        )
        for name in arguments.jobs:
            print(f"\n{name}", flush=True)
            try:
                results[name] = measure(JOBS[name](bench), bench.scratch)
                print_result(results[name])
            except Failure as failure:
                print(f"  FAILED: {failure}")
                failed.append(name)

    arguments.json.write_text(json.dumps({"machine": machine, "jobs": results}, indent=1) + "\n")
    print(f"\nThe results are in {arguments.json}; bench/chart.py draws them.")
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
