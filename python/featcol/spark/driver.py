"""Fit and transform files with featcol on a Spark cluster.

    spark-submit featcol_spark.py spec.json /shared/day_* -o /shared/out

The files and the output folder must have the same paths on every machine, and every machine needs
featcol. Run the same command again to finish a job that stopped.
"""

# One file, so that Spark can send its functions to the executors by value. It is also installed
# alone, as featcol_spark.py, so it imports nothing from the package.
#
# NFS remembers "no such file" for up to a minute. So nothing here asks for a path that another
# machine has yet to make: earlier results are found by listing, tasks return their receipts, and
# what one machine writes for another to read gets a name that was never used before.

from __future__ import annotations

import argparse
import errno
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
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

FORMAT_VERSION = 1
SHARD_BYTES = 1 << 30
BAD_SPEC, BAD_USAGE, BAD_DATA, SYSTEM_FAILED = 1, 2, 3, 4
RECEIPT = "receipt.json"
REJECTS = "rejects.jsonl"
SUMMARY = "summary.json"
RESULT_NAME = re.compile(r"(part|fit)-\d+")
WORK_NAME = re.compile(r"(scratch|states|old)-[0-9a-f]{32}")
ENDINGS = {
    "npy": "",
    "npz": ".npz",
    "safetensors": ".safetensors",
    "tfrecord": ".tfrecord",
    "libsvm": ".svm",
    "jsonl": ".jsonl",
    "csv": ".csv",
    "raw": ".bin",
    "parquet": ".parquet",
    "arrow": ".arrow",
}
INCOMPRESSIBLE = ("npy", "npz", "safetensors", "parquet", "arrow")

# featcol's own options, by the commands that they are passed on to.
DIALECT_OPTIONS = ("delimiter", "encoding", "decimal", "thousands", "quote", "escape")
INPUT_OPTIONS = (*DIALECT_OPTIONS, "skip-lines", "header", "names")
INPUT_FLAGS = ("pad-rows",)
ROW_OPTIONS = ("on-error", "max-errors", "where", "sample", "split", "split-by", "seed")
RUN_OPTIONS = ("only", "passthrough", "index-base")
RUN_FLAGS = ("fields", "escape-formulas")
# Abbreviations that a release took, and that have come to fit several options.
ABBREVIATIONS = {"encoding": ("--e",), "passthrough": ("--p", "--pa"), "help": ("--h", "--he")}

Json = dict[str, Any]
Failure = tuple[int, str]  # an exit status and a message


class FeatcolError(Exception):
    """Raised with an exit status and a message."""


def call(*command: str, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    """Runs featcol, and raises its own message if it fails."""
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", errors="surrogateescape"
        )
    except OSError as error:
        if error.errno == errno.E2BIG:
            message = "the files' paths do not fit in one command; use shorter paths or fewer files"
            raise FeatcolError(BAD_USAGE, message) from None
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
    files = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    sizes = {str(path.relative_to(folder)): path.lstat().st_size for path in files}
    return {name: size for name, size in sizes.items() if name != RECEIPT}


def measure_file(path: str) -> Json:
    status = os.stat(path)
    return {"path": path, "bytes": status.st_size, "modified_ns": status.st_mtime_ns}


def measure_folder(path: str) -> Json:
    """The digest shows what the totals cannot, such as a file that moved from day=3 to day=4."""
    walk = os.walk(path, followlinks=True)
    paths = sorted(os.path.join(folder, name) for folder, _, names in walk for name in names)
    files = list(map(measure_file, paths))
    return {
        "path": path,
        "bytes": sum(file["bytes"] for file in files),
        "modified_ns": max((file["modified_ns"] for file in files), default=0),
        "digest": digest(files),
    }


def measure_input(path: str) -> Json:
    if os.path.isdir(path):
        return measure_folder(path)
    if os.path.isfile(path):
        return measure_file(path)
    message = f"{path} is not a file or a folder; name those on a mounted file system"
    raise FeatcolError(BAD_USAGE, message)


def read_record(path: Path, *members: str) -> Json | None:
    """None unless the file is a JSON object with those members."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and record.keys() >= set(members) else None


def whole_receipt(folder: Path) -> Json | None:
    """None unless a step has been finished there, and its files are still there."""
    receipt = read_record(folder / RECEIPT, "key", "files")
    return receipt if receipt and receipt["files"].items() <= file_sizes(folder).items() else None


def is_untouched(folder: Path) -> bool:
    """Whether every file in it is as a step wrote it."""
    receipt = read_record(folder / RECEIPT, "key", "files")
    if receipt is None or folder.is_symlink():
        return False
    sizes, finished = file_sizes(folder), (folder / RECEIPT).stat().st_mtime_ns
    is_older = ((folder / name).stat().st_mtime_ns <= finished for name in sizes)
    return sizes.items() <= receipt["files"].items() and all(is_older)


def entries(folder: Path, name: re.Pattern[str]) -> list[Path]:
    return [path for path in folder.iterdir() if name.fullmatch(path.name)]


def unused_path(folder: Path, kind: str) -> Path:
    return folder / f"{kind}-{uuid.uuid4().hex}"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Step:
    """One featcol command, whose results and receipt appear as `folder` in a single rename."""

    folder: Path
    command: str
    arguments: tuple[str, ...]  # those after the spec and its operands; results have relative paths
    key: str  # of all that the results depend on
    states: tuple[str, ...] = ()  # what a merge reads; any other step reads the input


@dataclass(frozen=True)
class Stage:
    """What steps that run side by side have in common."""

    featcol: str
    version: str
    threads: int
    scratch: Path
    find_spec: Callable[[], str]  # on an executor
    find_file_list: Callable[[], str]  # likewise; it is too long to send with each task


def execute(stage: Stage, step: Step, folder: Path) -> Json:
    """Runs the step in that folder, and returns the receipt that it leaves there."""
    operands = step.states or json.loads(Path(stage.find_file_list()).read_bytes())
    command = [step.command, f"--threads={stage.threads}", stage.find_spec(), *operands]
    said = call(stage.featcol, *command, *step.arguments, folder=folder).stderr
    receipt: Json = {"key": step.key, "said": said}
    if step.command == "run":
        receipt["summary"] = json.loads((folder / SUMMARY).read_bytes())
        (folder / SUMMARY).unlink()
    receipt["files"] = file_sizes(folder)
    (folder / RECEIPT).write_text(json.dumps(receipt))
    return receipt


def attempt(stage: Stage, step: Step) -> Json:
    """Any number of attempts at a step may run at once. They write the same; the first one wins."""
    version = call(stage.featcol, "--version").stdout.split()[1]
    if version != stage.version:
        message = f"an executor has featcol {version}, but the driver has {stage.version}"
        raise FeatcolError(BAD_USAGE, message)
    folder = unused_path(stage.scratch, "attempt")
    folder.mkdir()
    try:
        receipt = execute(stage, step, folder)
        try:
            folder.rename(step.folder)
        except OSError:
            winner = whole_receipt(step.folder)
            if winner is None or winner["key"] != step.key:
                raise
        return receipt
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def task(stage: Stage, numbered: tuple[int, Step]) -> Json | Failure | None:
    """Returns the receipt, or a failure that a retry would only repeat. Spark retries any other.

    Steps after a failed one give up, but those before it go on, so that the failure reported is
    the first in the input's order.
    """
    number, step = numbered
    failed = stage.scratch / "failed"
    try:
        if any(int(name) < number for name in os.listdir(failed)):
            return None
        return attempt(stage, step)
    except OSError as error:
        message = f"{error}; check that every executor can write to the output folder"
        raise RuntimeError(f"featcol failed: {json.dumps(message)}") from None
    except FeatcolError as error:
        status, message = error.args
        if status == SYSTEM_FAILED:
            raise RuntimeError(f"featcol failed: {json.dumps(message)}") from None
        (failed / str(number)).touch()
        return status, message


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
        self.key = digest(FORMAT_VERSION, self.version, self.inputs)
        total = sum(file["bytes"] for file in self.inputs)
        self.shard_count: int = options.shards or max(1, -(-total // SHARD_BYTES))
        self.out: Path = options.output.resolve()
        self.work = self.out / ".featcol-spark"
        self.check_output()

    def measure_inputs(self) -> list[Json]:
        return list(map(measure_input, self.files))

    def check_output(self) -> None:
        if self.out.exists() and not self.work.is_dir() and any(self.out.iterdir()):
            raise FeatcolError(BAD_USAGE, f"{self.out} is neither empty nor an earlier result")
        for path in (*self.spec.files, *map(Path, self.files)):
            if self.out in path.resolve().parents:
                raise FeatcolError(BAD_USAGE, f"{path} lies in the output folder; choose another")
            if self.out.is_relative_to(path.resolve()):
                raise FeatcolError(BAD_USAGE, f"the output lies in {path}; choose another folder")

    def option(self, name: str) -> Any:
        return getattr(self.options, name.replace("-", "_"))

    def passed(self, *names: str) -> list[str]:
        return [f"--{name}={self.option(name)}" for name in names if self.option(name) is not None]

    def dialect(self) -> list[str]:
        flags = [f"--{flag}" for flag in INPUT_FLAGS if self.option(flag)]
        return [*self.passed(*INPUT_OPTIONS), *flags]

    def shard(self, index: int) -> list[str]:
        return [f"--shard={index}/{self.shard_count}", *self.dialect(), *self.passed(*ROW_OPTIONS)]

    def run_step(self, folder: Path, spec: Spec, *arguments: str) -> Step:
        return Step(folder, "run", arguments, digest(self.key, spec.digest, "run", arguments))

    def fit_step(self, spec: Spec, parts: Sequence[Step], *arguments: str) -> Step:
        """Merges the parts' states or, without any, reads the input."""
        key = digest(self.key, spec.digest, [part.key for part in parts], arguments)
        folder = self.earlier_states.get(key) or unused_path(self.work, "states")
        states = tuple(str(part.folder / "state") for part in parts)
        return Step(folder, "fit", arguments, key, states)

    def find_earlier_work(self) -> None:
        states = entries(self.work, WORK_NAME)
        self.earlier_results = set(entries(self.out, RESULT_NAME))
        found = {folder: whole_receipt(folder) for folder in (*states, *self.earlier_results)}
        self.receipts = {folder: receipt for folder, receipt in found.items() if receipt}
        self.earlier_states = {self.receipts[f]["key"]: f for f in states if f in self.receipts}

    def is_finished(self, step: Step) -> bool:
        return self.receipts.get(step.folder, {}).get("key") == step.key

    def set_aside(self, path: Path) -> None:
        kept = unused_path(self.out, "kept") / path.name
        kept.parent.mkdir()
        path.rename(kept)
        say(f"warning: {path} is not as the driver wrote it, so it is kept as {kept}")

    def clear(self, folder: Path) -> None:
        """Frees the name of an earlier result, and deletes nothing that may be the user's."""
        if folder not in self.earlier_results:
            return
        if is_untouched(folder):
            # Moved first, so that a kill cannot leave a part of it without its receipt.
            shutil.rmtree(folder.rename(unused_path(self.work, "old")), ignore_errors=True)
        else:
            self.set_aside(folder)

    def clear_index(self) -> None:
        index = self.out / "index.json"
        if read_record(index, "format_version", "inputs", "shards"):
            index.unlink()
        elif os.path.lexists(index):
            self.set_aside(index)

    def run_steps(self, name: str, spec: Spec, steps: list[Step]) -> list[Json]:
        """Runs those that are not yet finished, and returns the receipts of all."""
        waiting = [step for step in steps if not self.is_finished(step)]
        say(f"{name}: {len(waiting)} of {len(steps)} to do")
        for step in waiting:
            self.clear(step.folder)
        outcomes = self.run_tasks(name, spec, waiting) if waiting else []
        for outcome in outcomes:
            if isinstance(outcome, tuple):
                raise FeatcolError(*outcome)
        if None in outcomes:
            message = f"{name}: a task failed on only some of the executors; run the job again"
            raise FeatcolError(SYSTEM_FAILED, message)
        self.receipts.update(zip((step.folder for step in waiting), outcomes))
        return [self.receipts[step.folder] for step in steps]

    def pack_file_list(self, archive: Path) -> str:
        with zipfile.ZipFile(archive, "w") as packed:
            packed.writestr("files.json", json.dumps(self.files))
        return "files.json"

    def send_once(self, pack: Callable[[Path], str]) -> Callable[[], str]:
        if pack not in self.sent:
            archive = self.archives / f"featcol-{len(self.sent)}.zip"
            self.sent[pack] = self.cluster.send(archive, pack(archive))
        return self.sent[pack]

    def run_tasks(self, name: str, spec: Spec, steps: list[Step]) -> list[Any]:
        finders = self.send_once(spec.pack), self.send_once(self.pack_file_list)
        scratch = unused_path(self.work, "scratch")
        (scratch / "failed").mkdir(parents=True)
        stage = Stage(self.featcol, self.version, self.cluster.threads(), scratch, *finders)
        try:
            return self.cluster.map(name, partial(task, stage), list(enumerate(steps)))
        except Exception as error:
            # What Spark raises holds the task's last traceback, as text.
            found = re.search(r'featcol failed: (".*")', str(error))
            if found is None:
                raise
            raise FeatcolError(SYSTEM_FAILED, json.loads(found[1])) from None
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def plan_fit(self, spec: Spec, *flags: str) -> tuple[list[list[Step]], Step]:
        """A fit of each shard and the levels of a tree of merges, and then the last merge."""
        to_state = (*flags, "--partial", "-ostate")
        merge = ("--merge", *self.dialect())
        fan_in = self.options.fan_in
        steps = [
            self.fit_step(spec, [], *self.shard(i), *to_state) for i in range(self.shard_count)
        ]
        levels = [steps]
        while len(steps) > fan_in:
            groups = [steps[i : i + fan_in] for i in range(0, len(steps), fan_in)]
            steps = [self.fit_step(spec, group, *merge, *to_state) for group in groups]
            levels.append(steps)
        return levels, self.fit_step(spec, steps, *merge, *flags, "-ofitted")

    def fit_round(self, spec: Spec, folder: Path, *flags: str) -> Path:
        """Returns the fitted folder. The driver reads it, so the driver moves it into place."""
        levels, last = self.plan_fit(spec, *flags)
        if self.is_finished(replace(last, folder=folder)):
            warn([self.receipts[folder]])
            return folder / "fitted"
        for level, steps in enumerate(levels):
            self.run_steps(f"merge, level {level}" if level else "fit", spec, steps)
        warn(self.run_steps("last merge", spec, [last]))
        self.clear(folder)
        last.folder.rename(folder)
        return folder / "fitted"

    def fit(self) -> list[Path]:
        """Returns each round's fitted folder. A fit that depends on another takes one more."""
        rounds = [self.fit_round(self.spec, self.out / "fit-1")]
        while (rounds[-1] / "unfinished.json").exists():
            unfinished = Spec(self.featcol, rounds[-1] / "unfinished.json")
            folder = self.out / f"fit-{len(rounds) + 1}"
            rounds.append(self.fit_round(unfinished, folder, "--extend"))
        return rounds

    def transform(self, spec: Spec) -> list[Json]:
        options = self.options
        name = "tensors" + ENDINGS[options.format]
        name += f".{options.compress}" if options.compress else ""
        arguments = [*self.passed(*RUN_OPTIONS), f"--format={options.format}", f"-o{name}"]
        arguments += [f"--{flag}" for flag in RUN_FLAGS if self.option(flag)]
        arguments.append(f"--summary={SUMMARY}")
        if options.on_error == "skip" or options.max_errors is not None:
            arguments.append(f"--rejects={REJECTS}")
        steps = [
            self.run_step(self.out / f"part-{i:05}", spec, *self.shard(i), *arguments)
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
        for path in entries(self.work, WORK_NAME):
            shutil.rmtree(path, ignore_errors=True)
        for path in self.earlier_results - kept:
            if read_record(path / RECEIPT, "key", "files"):
                self.clear(path)

    def run(self, cluster: Cluster, archives: Path) -> None:
        self.cluster, self.archives = cluster, archives
        self.sent: dict[Callable[[Path], str], Callable[[], str]] = {}
        self.work.mkdir(parents=True, exist_ok=True)
        self.clear_index()
        self.find_earlier_work()
        rounds = self.fit() if self.spec.awaits_fit else []
        spec = Spec(self.featcol, rounds[-1] / "spec.json") if rounds else self.spec
        shards = self.transform(spec)
        if self.measure_inputs() != self.inputs:
            raise FeatcolError(BAD_DATA, "the input changed during the job; run it again")
        parts = {(self.out / shard["path"]).parent for shard in shards}
        fits = {folder.parent for folder in rounds}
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
    return {name: receipt["summary"][name] for name in ("rows", "skipped")}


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
    add("files", type=Path, metavar="FILE", nargs="+", help="or folders; read in order as one set")
    add("-o", "--output", type=Path, metavar="DIR", required=True, help="the folder to write")
    add("-f", "--format", choices=ENDINGS, default="npy", help="of each shard (default: npy)")
    add("--compress", choices=("gz", "zst"), help="for a format that streams")
    add("--shards", type=int, metavar="N", help="default: one for each GiB of input")
    add("--fan-in", type=int, metavar="N", default=8, help="states in a merge (default: 8)")
    add("--featcol", metavar="PATH", default="featcol", help="the program, if not on PATH")
    passed = parser.add_argument_group("passed on to featcol (see featcol run --help)")
    for name in (*INPUT_OPTIONS, *ROW_OPTIONS, *RUN_OPTIONS):
        passed.add_argument(f"--{name}", metavar="VALUE")
    for name in (*INPUT_FLAGS, *RUN_FLAGS):
        passed.add_argument(f"--{name}", action="store_true")
    for name, spellings in ABBREVIATIONS.items():
        action = "help" if name == "help" else "store"
        add(*spellings, dest=name, action=action, default=argparse.SUPPRESS, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args(arguments)
    if options.fan_in < 2 or (options.shards is not None and options.shards < 1):
        parser.error("--shards must be 1 or more, and --fan-in 2 or more")
    if options.compress and options.format in INCOMPRESSIBLE:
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
