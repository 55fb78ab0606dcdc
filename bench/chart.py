"""Draw the benchmark's jobs against peers as an SVG bar chart, on standard output.

usage: chart.py build/bench.json > docs/performance.svg
"""

import json
import sys
from html import escape
from pathlib import Path
from typing import Any

WIDTH, MARGIN = 720, 16
BARS_LEFT, LONGEST_BAR = 150, 400
LINE, BAR = 24, 16
OURS, THEIRS = "#1a66c2", "#a3acb8"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def draw_job(job: dict[str, Any], top: int) -> list[str]:
    """A heading and a bar for each contender, featcol first. Each job has its own scale."""
    ours = job["contenders"][0]
    slowest = max(entry["median"] for entry in job["contenders"])
    parts = [text(MARGIN, top, f"{job['title']}: {ours['rows']:,} rows", 'font-weight="bold"')]
    for place, entry in enumerate(job["contenders"], 1):
        y, length = top + place * LINE, LONGEST_BAR * entry["median"] / slowest
        label = f"{entry['median']:.2f} s"
        if entry is not ours:
            label += f", {entry['median'] / ours['median']:.1f} times as long"
        name = f"{entry['name']} {entry['version']}".strip()
        parts += [
            text(BARS_LEFT - 8, y, name, 'text-anchor="end"'),
            f'<rect x="{BARS_LEFT}" y="{y - BAR + 3}" width="{length:.1f}" height="{BAR}" '
            f'fill="{OURS if entry is ours else THEIRS}"/>',
            text(BARS_LEFT + length + 6, y, label),
        ]
    return parts


def draw(results: dict[str, Any]) -> str:
    # Only peers have a version of their own, but for the jobs that time a library from within.
    jobs = [
        job
        for job in results["jobs"].values()
        if job["contenders"][-1]["version"] and job["contenders"][0]["name"] == "featcol"
        if not job["contenders"][0]["version"]
    ]
    if not jobs:
        sys.exit("These results hold no job with a peer.")
    parts, top = [], MARGIN + BAR
    for job in jobs:
        parts += draw_job(job, top)
        top += (len(job["contenders"]) + 1) * LINE + MARGIN
    machine = results["machine"]
    note = f"Shorter is better. {machine['cpu']}, {machine['cores']} cores."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top + MARGIN}" '
            'font-family="sans-serif" font-size="13" fill="#1f2328">',
            "<title>Seconds that featcol and its peers take for each job</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            text(MARGIN, top, note, 'fill="#59636e"'),
            "</svg>",
        ]
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(draw(json.loads(Path(sys.argv[1]).read_text())))
