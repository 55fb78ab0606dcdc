"""Fit and transform CSV files with featcol on a Spark cluster.

    spark-submit featcol_spark.py spec.json /shared/day_* -o /shared/out

The files and the output folder must have the same paths on every machine, and every machine needs
featcol. Run the same command again to finish a job that stopped.
"""

# One file, so that Spark can send its functions to the executors by value.

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import uuid
import zipfile
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

FORMAT_VERSION = 1
SHARD_BYTES = 1 << 30
BAD_SPEC, BAD_USAGE, BAD_DATA, SYSTEM_FAILED = 1, 2, 3, 4
RECEIPT = "receipt.json"
REJECTS = "rejects.jsonl"
ENDINGS = {
    "npy": "",
    "npz": ".npz",
    "safetensors": ".safetensors",
    "tfrecord": ".tfrecord",
    "libsvm": ".svm",
    "jsonl": ".jsonl",
    "csv": ".csv",
    "raw": ".bin",
}

# featcol's own options, by the commands that they are passed on to.
INPUT_OPTIONS = ("delimiter", "encoding", "decimal", "thousands", "skip-lines")
ROW_OPTIONS = ("on-error", "max-errors", "split", "split-by", "seed")
RUN_OPTIONS = ("only", "passthrough", "index-base")

Json = dict[str, Any]


class FeatcolError(Exception):
    """Raised with an exit status and a message."""


def call(*command: str, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    """Runs featcol, and raises its own message if it fails."""
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", errors="surrogateescape"
        )
    except OSError as error:
        message = f"cannot run {command[0]}: {error.strerror}; install it, or see --featcol"
        raise FeatcolError(SYSTEM_FAILED, message) from None
    if done.returncode != 0:
        known = done.returncode in (BAD_SPEC, BAD_USAGE, BAD_DATA)
        message = done.stderr.strip() or f"featcol ended with status {done.returncode}"
        raise FeatcolError(done.returncode if known else SYSTEM_FAILED, message)
    return done


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    hasher = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            hasher.update(block)
    return hasher.hexdigest()


def file_sizes(folder: Path) -> dict[str, int]:
    files = (path for path in folder.rglob("*") if path.is_file() and path != folder / RECEIPT)
    return {str(path.relative_to(folder)): path.stat().st_size for path in files}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Step:
    """One featcol command, whose results and receipt appear as `folder` in a single rename."""

    folder: Path
    command: str
    arguments: tuple[str, ...]  # those after the spec; results have relative paths
    key: str  # of all that the results depend on

    def receipt(self) -> Json | None:
        """None unless this very step has been finished, and its files are still there."""
        try:
            receipt = json.loads((self.folder / RECEIPT).read_bytes())
            is_whole = receipt["key"] == self.key and receipt["files"] == file_sizes(self.folder)
        except (OSError, ValueError, LookupError, TypeError):
            return None
        return receipt if is_whole else None


@dataclass(frozen=True)
class Stage:
    """What steps that run side by side have in common."""

    featcol: str
    version: str
    threads: int
    scratch: Path
    find_spec: Callable[[], str]  # on an executor


def attempt(stage: Stage, step: Step) -> None:
    """Any number of attempts at a step may run at once. They write the same; the first one wins."""
    version = call(stage.featcol, "--version").stdout.split()[1]
    if version != stage.version:
        message = f"an executor has featcol {version}, but the driver has {stage.version}"
        raise FeatcolError(BAD_USAGE, message)
    folder = stage.scratch / f"attempt-{uuid.uuid4().hex}"
    folder.mkdir()
    try:
        command = [step.command, f"--threads={stage.threads}", stage.find_spec(), *step.arguments]
        said = call(stage.featcol, *command, folder=folder).stderr
        receipt = {"key": step.key, "files": file_sizes(folder), "said": said}
        (folder / RECEIPT).write_text(json.dumps(receipt))
        try:
            folder.rename(step.folder)
        except OSError:
            if step.receipt() is None:
                raise
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def task(stage: Stage, numbered: tuple[int, Step]) -> tuple[int, str] | None:
    """Returns a failure that a retry would only repeat, and raises any other for Spark to retry.

    Steps after a failed one give up, but those before it go on, so that the failure reported is
    the first in the input's order.
    """
    number, step = numbered
    failed = stage.scratch / "failed"
    try:
        if step.receipt() is None and all(int(name) >= number for name in os.listdir(failed)):
            attempt(stage, step)
    except OSError as error:
        message = f"{error}; check that every executor can write to the output folder"
        raise RuntimeError(f"featcol failed: {json.dumps(message)}") from None
    except FeatcolError as error:
        status, message = error.args
        if status == SYSTEM_FAILED:
            raise RuntimeError(f"featcol failed: {json.dumps(message)}") from None
        (failed / str(number)).touch()
        return status, message
    return None


class Cluster(Protocol):
    def threads(self) -> int:
        """The CPUs that a task may use."""

    def send(self, archive: Path, member: str) -> Callable[[], str]:
        """Unpacks a zip file on every executor. The result finds the member there."""

    def map(self, name: str, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        """Runs a task for each item."""


class Spark:
    def __init__(self) -> None:
        from pyspark import SparkConf, SparkContext

        self.context = SparkContext(conf=SparkConf().setIfMissing("spark.app.name", "featcol"))
        self.context.setLogLevel("WARN")

    def threads(self) -> int:
        return int(self.context.getConf().get("spark.task.cpus", "1"))

    def send(self, archive: Path, member: str) -> Callable[[], str]:
        from pyspark import SparkFiles

        self.context.addArchive(archive.as_uri())
        return lambda: os.path.abspath(os.path.join(SparkFiles.get(archive.name), member))

    def map(self, name: str, function: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
        self.context.setJobDescription(name)
        return self.context.parallelize(items, len(items)).map(function).collect()

    def close(self) -> None:
        self.context.stop()


class Spec:
    """A spec and the files that it names, on the driver's machine."""

    def __init__(self, featcol: str, path: Path) -> None:
        self.path = path.parent.resolve() / path.name
        description = json.loads(call(featcol, "describe", str(self.path), "--json").stdout)
        self.awaits_fit: bool = description["awaits_fit"]
        self.files = [self.path, *dict.fromkeys(map(Path, description["files"]))]
        self.digest = digest([file_digest(file) for file in self.files])

    def pack(self, archive: Path) -> str:
        """Each file keeps its whole path, so "../words.txt" stays right. Returns the spec's."""

        def member(path: Path) -> str:
            return os.path.relpath(path, "/")

        folders = {member(folder) for file in self.files for folder in file.parents} - {"."}
        with zipfile.ZipFile(archive, "w") as packed:
            for folder in sorted(folders):
                packed.writestr(f"{folder}/", b"")
            for name, file in {member(file): file for file in self.files}.items():
                with file.open("rb") as source, packed.open(name, "w", force_zip64=True) as target:
                    shutil.copyfileobj(source, target)
        return member(self.path)


class Job:
    """What the driver does. Making one checks the arguments, and changes nothing."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        featcol = options.featcol
        self.featcol: str = os.path.abspath(featcol) if "/" in featcol else featcol
        self.version = call(self.featcol, "--version").stdout.split()[1]
        self.spec = Spec(self.featcol, options.spec)
        self.files = [str(path.absolute()) for path in options.files]
        self.inputs = self.measure_inputs()
        total = sum(file["bytes"] for file in self.inputs)
        self.shard_count: int = options.shards or max(1, -(-total // SHARD_BYTES))
        self.out: Path = options.output.resolve()
        self.work = self.out / ".featcol-spark"
        self.check_output()

    def measure_inputs(self) -> list[Json]:
        for path in self.files:
            if not os.path.isfile(path):
                message = f"{path} is not a file; name files on a mounted file system"
                raise FeatcolError(BAD_USAGE, message)
        return [
            {"path": path, "bytes": status.st_size, "modified_ns": status.st_mtime_ns}
            for path, status in zip(self.files, map(os.stat, self.files))
        ]

    def check_output(self) -> None:
        if self.out.exists() and not self.work.is_dir() and any(self.out.iterdir()):
            raise FeatcolError(BAD_USAGE, f"{self.out} is neither empty nor an earlier result")
        for path in (*self.spec.files, *map(Path, self.files)):
            if self.out in path.resolve().parents:
                raise FeatcolError(BAD_USAGE, f"{path} lies in the output folder; choose another")

    def passed(self, *names: str) -> list[str]:
        values = {name: getattr(self.options, name.replace("-", "_")) for name in names}
        return [f"--{name}={value}" for name, value in values.items() if value is not None]

    def step(self, folder: Path, spec: Spec, command: str, *arguments: str) -> Step:
        key = digest(FORMAT_VERSION, self.version, spec.digest, self.inputs, command, arguments)
        return Step(folder, command, arguments, key)

    def shard(self, index: int) -> list[str]:
        options = self.passed(*INPUT_OPTIONS, *ROW_OPTIONS)
        return [*self.files, f"--shard={index}/{self.shard_count}", *options]

    def run_steps(self, name: str, spec: Spec, steps: list[Step]) -> list[Json]:
        """Runs those that are not yet finished, and returns the receipts of all."""
        waiting = [step for step in steps if step.receipt() is None]
        say(f"{name}: {len(waiting)} of {len(steps)} to do")
        for step in waiting:
            if step.folder.exists():
                shutil.rmtree(step.folder)
        if waiting:
            self.run_tasks(name, spec, waiting)
        receipts = [receipt for step in steps if (receipt := step.receipt()) is not None]
        if len(receipts) < len(steps):
            message = f"{name}: results are missing; do the executors share {self.out}?"
            raise FeatcolError(SYSTEM_FAILED, message)
        return receipts

    def run_tasks(self, name: str, spec: Spec, steps: list[Step]) -> None:
        if spec.path not in self.sent:
            archive = self.archives / f"spec-{len(self.sent)}.zip"
            self.sent[spec.path] = self.cluster.send(archive, spec.pack(archive))
        scratch = self.work / f"scratch-{uuid.uuid4().hex}"
        (scratch / "failed").mkdir(parents=True)
        threads = self.cluster.threads()
        stage = Stage(self.featcol, self.version, threads, scratch, self.sent[spec.path])
        try:
            failures = self.cluster.map(name, partial(task, stage), list(enumerate(steps)))
        except Exception as error:
            # What Spark raises holds the task's last traceback, as text.
            found = re.search(r'featcol failed: (".*")', str(error))
            if found is None:
                raise
            raise FeatcolError(SYSTEM_FAILED, json.loads(found[1])) from None
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        for failure in failures:
            if failure is not None:
                raise FeatcolError(*failure)

    def fit_round(self, spec: Spec, folder: Path, *flags: str) -> Path:
        """Fits each shard, and merges the states in a tree. Returns the fitted folder."""
        states = self.work / f"states-{digest(self.step(folder, spec, *flags, *self.shard(0)).key)}"
        steps = [
            self.step(
                states / f"0-{i}", spec, "fit", *self.shard(i), *flags, "--partial", "-ostate"
            )
            for i in range(self.shard_count)
        ]
        levels = [steps]
        fan_in = self.options.fan_in

        def merge(folder: Path, parts: list[Step], *result: str) -> Step:
            paths = [str(part.folder / "state") for part in parts]
            options = [*self.passed(*INPUT_OPTIONS), *flags, *result]
            return self.step(folder, spec, "fit", "--merge", *paths, *options)

        while len(steps) > fan_in:
            steps = [
                merge(states / f"{len(levels)}-{i}", steps[i : i + fan_in], "--partial", "-ostate")
                for i in range(0, len(steps), fan_in)
            ]
            levels.append(steps)
        last = merge(folder, steps, "-ofitted")
        if last.receipt() is None:
            states.mkdir(exist_ok=True)
            for level, steps in enumerate(levels):
                self.run_steps(f"merge, level {level}" if level else "fit", spec, steps)
        warn(self.run_steps("last merge", spec, [last]))
        return folder / "fitted"

    def fit(self) -> Spec:
        """A fit that depends on another, as quantiles of a z-score do, takes a second round."""
        folder = self.fit_round(self.spec, self.out / "fit-1")
        if (folder / "unfinished.json").exists():
            unfinished = Spec(self.featcol, folder / "unfinished.json")
            folder = self.fit_round(unfinished, self.out / "fit-2", "--extend")
        return Spec(self.featcol, folder / "spec.json")

    def transform(self, spec: Spec) -> list[Json]:
        options = self.options
        name = "tensors" + ENDINGS[options.format]
        name += f".{options.compress}" if options.compress else ""
        arguments = [*self.passed(*RUN_OPTIONS), f"--format={options.format}", f"-o{name}"]
        arguments += ["--fields"] if options.fields else []
        if options.on_error == "skip" or options.max_errors is not None:
            arguments.append(f"--rejects={REJECTS}")
        steps = [
            self.step(self.out / f"part-{i:05}", spec, "run", *self.shard(i), *arguments)
            for i in range(self.shard_count)
        ]
        receipts = self.run_steps("transform", spec, steps)
        shards = [
            {"path": f"{step.folder.name}/{name}", **counts(receipt)}
            for step, receipt in zip(steps, receipts)
        ]
        empty = not any(shard["rows"] for shard in shards)
        warn(
            [r for r, shard in zip(receipts, shards) if shard["rows"] or shard["skipped"] or empty]
        )
        return shards

    def remove_leftovers(self, kept: set[Path]) -> None:
        """States, the attempts of killed drivers, and what an earlier job had and this has not."""
        for path in self.work.iterdir():
            shutil.rmtree(path, ignore_errors=True)
        for path in set(self.out.iterdir()) - kept:
            if re.fullmatch(r"(part|fit)-\d+", path.name) and (path / RECEIPT).exists():
                shutil.rmtree(path)

    def run(self, cluster: Cluster, archives: Path) -> None:
        self.cluster, self.archives = cluster, archives
        self.sent: dict[Path, Callable[[], str]] = {}
        self.work.mkdir(parents=True, exist_ok=True)
        (self.out / "index.json").unlink(missing_ok=True)
        spec = self.fit() if self.spec.awaits_fit else self.spec
        shards = self.transform(spec)
        if self.measure_inputs() != self.inputs:
            raise FeatcolError(BAD_DATA, "the input changed during the job; run it again")
        parts = {(self.out / shard["path"]).parent for shard in shards}
        fits = set() if spec is self.spec else {self.out / "fit-1", spec.path.parents[1]}
        self.remove_leftovers(parts | fits)
        index = {
            "format_version": FORMAT_VERSION,
            "format": self.options.format,
            "rows": sum(shard["rows"] for shard in shards),
            "skipped": sum(shard["skipped"] for shard in shards),
            "fitted_spec": str(spec.path.relative_to(self.out)) if fits else None,
            "inputs": self.inputs,
            "shards": shards,
        }
        (self.work / "index.json").write_text(json.dumps(index, indent=2) + "\n")
        (self.work / "index.json").replace(self.out / "index.json")
        say(f"{index['rows']} rows and {index['skipped']} skipped: see {self.out / 'index.json'}")


def counts(receipt: Json) -> Json:
    """From run's summary, since most formats have no manifest."""
    (rows,) = re.findall(r"^(\d+) rows? in ", receipt["said"], re.MULTILINE)
    skipped = re.findall(r"^warning: skipped (\d+) bad row", receipt["said"], re.MULTILINE)
    return {"rows": int(rows), "skipped": sum(map(int, skipped))}


def warn(receipts: list[Json]) -> None:
    """Passes on the first few of featcol's warnings. The receipts have them all."""
    lines = (line for receipt in receipts for line in receipt["said"].splitlines())
    for line in list(dict.fromkeys(line for line in lines if "warning: " in line))[:10]:
        say(line)


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("spec", type=Path, metavar="SPEC", help="it is fitted first if it awaits that")
    add("files", type=Path, metavar="FILE", nargs="+", help="read in order as one data set")
    add("-o", "--output", type=Path, metavar="DIR", required=True, help="the folder to write")
    add("-f", "--format", choices=ENDINGS, default="npy", help="of each shard (default: npy)")
    add("--compress", choices=("gz", "zst"), help="for a format that streams")
    add("--shards", type=int, metavar="N", help="default: one for each GiB of input")
    add("--fan-in", type=int, metavar="N", default=8, help="states in a merge (default: 8)")
    add("--featcol", metavar="PATH", default="featcol", help="the program, if not on PATH")
    passed = parser.add_argument_group("passed on to featcol (see featcol run --help)")
    for name in (*INPUT_OPTIONS, *ROW_OPTIONS, *RUN_OPTIONS):
        passed.add_argument(f"--{name}", metavar="VALUE")
    passed.add_argument("--fields", action="store_true")
    options = parser.parse_intermixed_args(arguments)
    if options.fan_in < 2 or (options.shards is not None and options.shards < 1):
        parser.error("--shards must be 1 or more, and --fan-in 2 or more")
    if options.compress and options.format in ("npy", "npz", "safetensors"):
        parser.error(f"--compress does not apply to {options.format}")
    return options


def main(arguments: Sequence[str], connect: Callable[[], Any] = Spark) -> int:
    try:
        job = Job(parse_arguments(arguments))
        with tempfile.TemporaryDirectory() as archives, closing(connect()) as cluster:
            job.run(cluster, Path(archives))
    except FeatcolError as error:
        say(error.args[1])
        return error.args[0]
    except OSError as error:
        say(f"featcol_spark: {error}")
        return SYSTEM_FAILED
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
