"""Draw featcol's lead over its fastest peer in each job as an SVG bar chart, on standard output.

usage: chart.py build/bench.json > docs/performance.svg
"""

import json
import sys
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

WIDTH, MARGIN = 820, 14
BARS_LEFT, LONGEST_BAR = 380, 260
LINE, BAR = 22, 14
BLUE, GREY = "#1a66c2", "#59636e"


class Lead(NamedTuple):
    ratio: float
    title: str
    peer: str
    memory: str


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def lead_of(job: dict[str, Any]) -> Lead:
    ours, *peers = job["contenders"]
    peer = min(peers, key=lambda entry: entry["median"])
    memory = f"{ours['peak_mib']:,.0f} / {peer['peak_mib']:,.0f}"
    name = f"{peer['name']} {peer['version']}"
    return Lead(peer["median"] / ours["median"], job["title"], name, memory)


def draw_lead(lead: Lead, y: int, unit: float) -> list[str]:
    length = unit * lead.ratio
    return [
        text(BARS_LEFT - 8, y, lead.title, 'text-anchor="end"'),
        f'<rect x="{BARS_LEFT}" y="{y - BAR + 2}" width="{length:.1f}" height="{BAR}" '
        f'fill="{BLUE}"/>',
        text(BARS_LEFT + max(length, unit) + 6, y, f"{lead.ratio:.1f}×"),
        text(WIDTH - MARGIN, y, lead.memory, 'text-anchor="end"'),
    ]


def draw(results: dict[str, Any]) -> str:
    # Only peers have a version of their own, but for the jobs that time a library from within.
    leads = [
        lead_of(job)
        for job in results["jobs"].values()
        if job["contenders"][-1]["version"] and job["contenders"][0]["name"] == "featcol"
        if not job["contenders"][0]["version"]
    ]
    if not leads:
        sys.exit("These results hold no job with a peer.")
    leads.sort(reverse=True)
    unit, top = LONGEST_BAR / max(leads[0].ratio, 1), MARGIN + BAR
    bottom = top + len(leads) * LINE
    peers = " or ".join(sorted({lead.peer for lead in leads}))
    machine = results["machine"]
    note = f"The dashed line is equal speed. {machine['cpu']}, {machine['cores']} cores."
    bars = [part for n, at in enumerate(leads, 1) for part in draw_lead(at, top + n * LINE, unit)]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
            f'height="{bottom + LINE + MARGIN}" font-family="sans-serif" font-size="12" '
            'fill="#1f2328">',
            "<title>How many times as fast featcol is as its fastest peer, in each job</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            text(MARGIN, top, f"Speed against the fastest peer, {peers}", 'font-weight="bold"'),
            text(WIDTH - MARGIN, top, "peak MiB: featcol / peer", 'text-anchor="end"'),
            *bars,
            f'<path d="M{BARS_LEFT + unit:.1f} {top + 6}V{bottom + 6}" stroke="#1f2328" '
            'stroke-dasharray="3 2"/>',
            text(MARGIN, bottom + LINE, note, f'fill="{GREY}"'),
            "</svg>",
        ]
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(draw(json.loads(Path(sys.argv[1]).read_text())))
