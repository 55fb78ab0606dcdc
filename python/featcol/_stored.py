"""Reading back what a run wrote."""

import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from featcol._errors import BadRow, Error
from featcol._jobs import positive
from featcol._rows import Layout, Rows, Tensors
from featcol._spec import PathLike

MANIFEST = "manifest.json"
# A zip member's own header: its fixed bytes, the last four of which give the size of the rest.
ZIP_HEADER_BYTES = 30
MOST_HEADER_BYTES = 100_000_000

# A tensor's file, and where its data begins and may end.
Place = tuple[Path, int, int]


class Stored(Mapping[str, NDArray[Any]]):
    """A result's tensors by name. They are mapped from its files, and are read-only."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        try:
            self.manifest, places = locate(self.path)
            version = self.manifest["format_version"]
            if version != 1:
                raise ValueError(f"its format {version!r} needs a newer featcol")
            listed = self.manifest["tensors"]
            self._tensors = {name: open_tensor(listed[name], places[name]) for name in listed}
            self.rows: int = self.manifest["rows"]
            self._outputs = {name: each["type"] for name, each in self.manifest["outputs"].items()}
        except (ValueError, LookupError, TypeError, zipfile.BadZipFile) as error:
            raise BadRow(
                f"{self.path} is not a whole npy folder, npz or safetensors file of featcol's "
                f"({error!r}); of a split, name one share"
            ) from error

    def __reduce__(self) -> tuple[Any, ...]:
        return Stored, (self.path,)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._tensors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)

    def batches(
        self,
        batch_size: int,
        *,
        shuffle: bool = False,
        seed: int = 0,
        shard: tuple[int, int] = (0, 1),
        drop_last: bool = False,
    ) -> Iterator[Tensors]:
        """Copies of the rows, `batch_size` at a time, in order or in one that `seed` decides.

        `shard=(i, n)` gives the i-th of n equal parts of that order. Random tables are left out.
        """
        size = positive("batch_size", batch_size)
        if not 0 <= shard[0] < shard[1]:
            raise Error(f"shard must be (i, n) with i from 0 to n - 1, not {shard}")
        first, end = (self.rows * index // shard[1] for index in (shard[0], shard[0] + 1))
        end -= (end - first) % size if drop_last else 0
        parts = (slice(start, min(start + size, end)) for start in range(first, end, size))
        if not shuffle:
            return self._take(parts)
        order = np.random.default_rng(seed).permutation(self.rows)
        return self._take(order[part] for part in parts)

    def _take(self, batches: Iterator[Rows]) -> Iterator[Tensors]:
        tensors = {name: array for name, array in self.items() if not name.endswith(".table")}
        layout = Layout(tensors, [name for name, kind in self._outputs.items() if kind == "ragged"])
        offsets = layout.offsets(tensors)
        for rows in batches:
            taken = layout.take(tensors, offsets, rows)
            yield {
                name: array if array.flags.owndata else array.copy()
                for name, array in taken.items()
            }


def read(path: PathLike) -> Stored:
    """Opens a folder of .npy files, an .npz or a .safetensors that `run` wrote."""
    return Stored(path)


def open_tensor(listed: dict[str, Any], place: Place) -> NDArray[Any]:
    path, start, end = place
    dtype, shape = np.dtype(listed["dtype"]), tuple(listed["shape"])
    if end - start != math.prod(shape) * dtype.itemsize:
        raise ValueError(f"a tensor in {path.name} does not have the size that the manifest lists")
    if start == end:
        return np.empty(shape, dtype)
    return np.asarray(np.memmap(path, dtype, "r", start, shape))


def npy_place(path: Path, file: IO[bytes], size: int) -> Place:
    """The file is at the start of an .npy of that size."""
    start = file.tell()
    np.lib.format.read_magic(file)  # type: ignore[no-untyped-call]
    np.lib.format.read_array_header_1_0(file)  # type: ignore[no-untyped-call]
    return path, file.tell(), start + size


def locate(path: Path) -> tuple[dict[str, Any], dict[str, Place]]:
    """The manifest, and each tensor's place."""
    if path.is_dir():
        return locate_in_folder(path)
    with path.open("rb") as file:
        is_zip = file.read(4) == b"PK\3\4"
        file.seek(0)
        return locate_in_npz(path, file) if is_zip else locate_in_safetensors(path, file)


def locate_in_folder(path: Path) -> tuple[dict[str, Any], dict[str, Place]]:
    if not (path / MANIFEST).exists():
        raise ValueError(f"it has no {MANIFEST}")
    places = {}
    for member in path.glob("*.npy"):
        with member.open("rb") as file:
            places[member.stem] = npy_place(member, file, member.stat().st_size)
    return json.loads((path / MANIFEST).read_bytes()), places


def locate_in_npz(path: Path, file: IO[bytes]) -> tuple[dict[str, Any], dict[str, Place]]:
    places = {}
    with zipfile.ZipFile(file) as archive:
        manifest = json.loads(archive.read(MANIFEST))
        for member in archive.infolist():
            if member.filename.endswith(".npy"):
                file.seek(member.header_offset + ZIP_HEADER_BYTES - 4)
                file.seek(sum(np.frombuffer(file.read(4), "<u2").tolist()), 1)
                places[member.filename.removesuffix(".npy")] = npy_place(
                    path, file, member.file_size
                )
    if "format" in places.keys() - manifest["tensors"].keys():  # laid out for SciPy
        (output,) = manifest["outputs"]
        names = {name: name if "." in name else f"{output}.{name}" for name in places}
        manifest["tensors"] = {names[name]: each for name, each in manifest["tensors"].items()}
        places = {names[name]: place for name, place in places.items()}
    return manifest, places


def locate_in_safetensors(path: Path, file: IO[bytes]) -> tuple[dict[str, Any], dict[str, Place]]:
    size = int.from_bytes(file.read(8), "little")
    if size > MOST_HEADER_BYTES:
        raise ValueError("it has no header")
    header = json.loads(file.read(size))
    manifest = json.loads(header.pop("__metadata__")["featcol"])
    start = file.tell()
    return manifest, {
        name: (path, start + each["data_offsets"][0], start + each["data_offsets"][1])
        for name, each in header.items()
    }
