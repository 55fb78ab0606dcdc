"""A spec with the files that it names: all that a model is made of."""

import contextlib
import errno
import json
import os
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from featcol import _core
from featcol._errors import Error, SpecError

PathLike = str | os.PathLike[str]
SpecLike = PathLike | Mapping[str, Any]

# One byte more than the limit, so that the compiler refuses a longer spec.
MOST_SPEC_BYTES = (64 << 20) + 1
MOST_KEPT_TABLE_BYTES = 16 << 20


class LargeTable:
    """It is held open instead of in memory, so it outlasts being renamed over or removed."""

    def __init__(self, path: bytes) -> None:
        self.path = path
        self.descriptor = os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self.descriptor)
        self.first_stamp = self.stamp()

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (self.read(),)

    def stamp(self) -> tuple[int, int]:
        status = os.fstat(self.descriptor)
        return status.st_size, status.st_mtime_ns

    def reopen(self) -> int:
        """Unlike a duplicate, it shares its position with no other thread or process."""
        if self.stamp() != self.first_stamp:
            raise Error(
                f"{os.fsdecode(self.path)} was written to after it was loaded; load it again, "
                "and next time rename a new file over it"
            )
        return os.open(f"/proc/self/fd/{self.descriptor}", os.O_RDONLY)

    def read(self) -> bytes:
        with open(self.reopen(), "rb") as file:
            return file.read()


Files = dict[bytes, bytes | LargeTable]


@dataclass
class Spec:
    name: bytes
    text: bytes
    files: Files = field(default_factory=dict)
    swaps: bytes = b""  # NAME=FILE for each join that has another table, a line each

    def compile(self, settings: dict[str, bytes]) -> "_core.Model":
        """A file is read once and then kept, so that later models and pickles are the same."""
        spec = self.swapped(settings.get("join", b""))
        settings = spec.with_swaps(settings)
        return _core.compile(spec.name, spec.text, spec.read, spec.open_large, settings)

    def held(self) -> "_core.HeldFiles":
        """For a fit, which compiles again and copies the files. It must end before this does."""
        return tuple(
            (path, data, None)
            if isinstance(data, bytes)
            else (path, b"", f"/proc/self/fd/{data.descriptor}")
            for path, data in self.files.items()
        )

    def with_swaps(self, settings: dict[str, bytes]) -> dict[str, bytes]:
        return settings | {"join": self.swaps} if self.swaps else settings

    def swapped(self, swaps: bytes) -> "Spec":
        """The same with these tables too, which are read anew."""
        if not swaps:
            return self
        fresh = dict(line.partition(b"=")[::2] for line in swaps.split(b"\n"))
        kept = [line for line in self.swaps.splitlines() if line.partition(b"=")[0] not in fresh]
        files = {path: data for path, data in self.files.items() if path not in fresh.values()}
        return Spec(self.name, self.text, files, b"\n".join([*kept, swaps]))

    def read(self, path: bytes) -> bytes | int:
        if path not in self.files:
            try:
                self.files[path] = Path(os.fsdecode(path)).read_bytes()
            except OSError as error:
                return error.errno or errno.EIO
        known = self.files[path]
        return known if isinstance(known, bytes) else known.read()

    def open_large(self, path: bytes) -> int:
        """A new descriptor, or -1 for a table that is left to `read`, as is any failure."""
        with contextlib.suppress(OSError):
            if path not in self.files and os.path.getsize(path) > MOST_KEPT_TABLE_BYTES:
                self.files[path] = LargeTable(path)
        known = self.files.get(path)
        return known.reopen() if isinstance(known, LargeTable) else -1


def as_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


def open_spec(spec: SpecLike | Spec) -> Spec:
    """The files that a dict names are relative to the working folder."""
    if isinstance(known := getattr(spec, "_spec", spec), Spec):  # also of a Features
        return known
    if not isinstance(spec, str | os.PathLike | Mapping):
        raise TypeError(f"a spec is a path or a dict, not a {type(spec).__name__}")
    if isinstance(spec, Mapping):
        try:
            text = json.dumps(spec, indent=1, default=as_json, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise SpecError(f"<spec>: {error}") from None
        return Spec(b"<spec>", text.encode())
    path = Path(spec) / "spec.json" if Path(spec).is_dir() else Path(spec)
    with path.open("rb") as file:
        return Spec(os.fsencode(path), file.read(MOST_SPEC_BYTES))
