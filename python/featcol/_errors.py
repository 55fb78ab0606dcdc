"""Failures, warnings, and the rows that were left out."""

import errno
import os
import sys
import warnings
from types import FrameType
from typing import NamedTuple

# The values of featcol_status.
BAD_SPEC, BAD_USAGE, BAD_DATA = 1, 2, 3


class Error(ValueError):
    """A wrong argument or option. The other failures that are not the system's derive from it."""


class SpecError(Error):
    """The spec is not valid, or awaits a fit."""


class BadRow(Error):
    """Data that the spec cannot read.

    `row` counts from 0. It is None if no one row is at fault, as when a name is absent. A row of a
    file also has its `file` and, if that is CSV and not read in shards, its `line`.
    """

    def __init__(
        self,
        message: str,
        row: int | None = None,
        code: str = "bad-data",
        file: str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(message)
        self.row, self.code, self.file, self.line = row, code, file, line


class FeatcolWarning(UserWarning):
    """Something is legal, but probably not meant."""


class Rejected(NamedTuple):
    """A bad row that was skipped, placed as in `BadRow`."""

    row: int
    reason: str
    code: str
    file: str | None = None
    line: int | None = None


def failure(
    status: int, number: int, message: str, code: str, file: str | None, line: int, row: int
) -> Exception:
    """The exception for a failure in C, which counts rows from 1 and has 0 for what is unknown."""
    if status == BAD_DATA:
        return BadRow(message, row - 1 if row else None, code, file, line or None)
    if status in (BAD_SPEC, BAD_USAGE):
        return SpecError(message) if status == BAD_SPEC else Error(message)
    return OSError(number or errno.EIO, message)


def warn(lines: str) -> None:
    """Warns of each line, in the name of the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(os.path.dirname(__file__) + os.sep):
        frame, level = frame.f_back, level + 1
    for line in filter(None, lines.split("\n")):
        warnings.warn(line, FeatcolWarning, stacklevel=level)
