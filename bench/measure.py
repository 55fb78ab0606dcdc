"""Running the contenders of a job in turn, for their time and peak memory."""

import json
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]


class Failure(Exception):
    """A command failed, or the contenders' outputs disagree."""


@dataclass
class Contender:
    name: str
    commands: list[Command]  # run in order in a folder of its own, writing to `out` there
    inputs: list[Path]
    runs: int
    is_peer: bool = False  # a peer reports its own time, without its imports
    track_memory: bool = True  # this costs about a millisecond
    version: str = ""
    seconds: list[float] = field(default_factory=list)
    peak_mib: float = 0
    reports: list[dict[str, Any]] = field(default_factory=list)  # a peer's, one for each run
    writes_output: bool = True
    counts_cpu: bool = False  # its seconds are those of the CPU, the kernel's too

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def input_bytes(self) -> int:
        return sum(path.stat().st_size for path in self.inputs)


@dataclass
class Figure:
    label: str
    value: float
    unit: str = "times"
    at_least: float | None = None
    at_most: float | None = None

    @property
    def verdict(self) -> str:
        if self.at_least is not None:
            return f"at least {self.at_least:g}: " + self.word(self.value >= self.at_least)
        if self.at_most is not None:
            return f"at most {self.at_most:g}: " + self.word(self.value <= self.at_most)
        return ""

    @staticmethod
    def word(met: bool) -> str:
        return "met" if met else "MISSED"


@dataclass
class Job:
    title: str
    contenders: list[Contender]
    figures: Callable[[], list[Figure]]  # called once the contenders have run
    # Takes the first contender's output, then another's name and output; says what is equal.
    agree: Callable[[Path, str, Path], str] | None = None


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_command(contender: Contender, command: Command, folder: Path) -> float:
    # A child's own peak would start from this interpreter's; GNU time's children start small.
    memory = folder / "peak"
    prefix: Command = ["time", "-f", "%M", "-o", memory] if contender.track_memory else []
    clock = cpu_of_children if contender.counts_cpu else time.perf_counter
    start = clock()
    done = subprocess.run(
        [*prefix, *command],
        cwd=folder,
        env={**os.environ, "TF_USE_LEGACY_KERAS": "1", "TF_CPP_MIN_LOG_LEVEL": "3"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if contender.is_peer else subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    seconds = clock() - start
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise Failure(f"{shlex.join(map(str, command))} exited {done.returncode}:\n{said}")
    if contender.track_memory:
        contender.peak_mib = max(contender.peak_mib, int(memory.read_text()) / 1024)
    if contender.is_peer:
        report: dict[str, Any] = json.loads(done.stdout)
        contender.version, seconds = report["version"], report["seconds"]
        contender.reports.append(report)
    return seconds


def run_job(job: Job, scratch: Path) -> list[str]:
    """Time the contenders in turn, so that a slow spell hits all alike. Returns what agreed."""
    agreements = []
    for turn in range(max(contender.runs for contender in job.contenders)):
        for place, contender in enumerate(job.contenders):
            if turn >= contender.runs:
                continue
            folder = scratch / str(place)
            folder.mkdir()
            contender.seconds.append(
                sum(run_command(contender, command, folder) for command in contender.commands)
            )
            if job.agree and turn == 0 and contender.writes_output:
                if place == 0:
                    (folder / "out").rename(scratch / "first")
                else:
                    equal = job.agree(scratch / "first", contender.name, folder / "out")
                    agreements.append(f"{contender.name}: {equal}")
            shutil.rmtree(folder)
    return agreements
