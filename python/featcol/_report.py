"""What `check` finds."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from featcol._sources import paths_of
from featcol._spec import PathLike

Baseline = PathLike | Mapping[str, Any]


class Report(dict[str, Any]):
    """The JSON report of `featcol check`. It is true if the check passed, and serves as a baseline.

    `html` is the same as a page.
    """

    def __init__(self, text: str, html: str) -> None:
        super().__init__(json.loads(text))
        self._text = text
        self.html = html

    @property
    def ok(self) -> bool:
        return self["ok"]

    @property
    def findings(self) -> list[dict[str, Any]]:
        return self["diagnostics"]

    @property
    def columns(self) -> dict[str, dict[str, Any]]:
        """Each column's rates and drift. There are none if the source could not be read."""
        return self["data"][0]["columns"] if self["data"] else {}

    def save(self, path: PathLike) -> None:
        """Writes the page if the name ends in .html, and else the JSON."""
        is_page = Path(path).suffix.lower() in (".html", ".htm")
        Path(path).write_text(self.html if is_page else self._text, encoding="utf-8")

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [f"{at['severity']}: {at['message']} [{at['code']}]" for at in self.findings]
        return "\n".join([f"<featcol.Report: {'passed' if self else 'failed'}>", *lines])


def name_of(source: Any) -> bytes:
    """What a report calls the source."""
    paths = paths_of(source)
    if paths is None:
        return os.fsencode(f"<{type(source).__name__}>")
    return paths[0] + (f" and {len(paths) - 1} more".encode() if len(paths) > 1 else b"")
