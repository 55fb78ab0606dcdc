"""The settings of a run of the benchmark, and the contenders that they make."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import Command, Contender, Failure

ROOT = Path(__file__).resolve().parent.parent
HASH_SPEC = ROOT / "specs/criteo_hash.json"
VOCABULARY_SPEC = ROOT / "specs/criteo_vocab.json"
CENSUS_SPEC = ROOT / "specs/census.json"
DECIMALS_SPEC = ROOT / "bench/decimals.json"
RATINGS_SPEC = ROOT / "bench/ratings.json"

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
    arrow_binary: Path
    rows: int
    runs: int
    slow_runs: int  # for DuckDB and TensorFlow
    peers: list[str]
    formats: list[str]
    adult: Path | None
    scratch: Path

    def command(self, verb: str, spec: Path | str, files: list[Path], *options: str) -> Command:
        binary = self.arrow_binary if files[0].suffix == ".parquet" else self.binary
        return [binary, verb, spec, *files, *options]

    def run(self, name: str, spec: Path, files: list[Path], *options: str) -> Contender:
        command = self.command("run", spec, files, "-o", "out", *options)
        return Contender(name, [command], files, self.runs)

    def fit_and_run(self, name: str, spec: Path, file: Path, *fit_options: str) -> Contender:
        fit = self.command("fit", spec, [file], "-o", "fitted", *fit_options)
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
        return self.write_spec(name, spec)

    def write_spec(self, name: str, spec: dict[str, Any]) -> Path:
        path = self.scratch / f"{name}.json"
        path.write_text(json.dumps(spec))
        return path
