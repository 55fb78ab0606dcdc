"""The Criteo hash job through the Python package's `batches`.

usage: batches.py INPUT

It prints JSON: the seconds, without imports, and the MiB by which the peak memory grew meanwhile.
"""

import json
import re
import sys
import time
from pathlib import Path

import featcol
from peer import SPECS


def resident_mib(name: str) -> float:
    (kib,) = re.findall(rf"^{name}:\s*(\d+)", Path("/proc/self/status").read_text(), re.MULTILINE)
    return int(kib) / 1024


if __name__ == "__main__":
    before, start = resident_mib("VmRSS"), time.perf_counter()
    for _ in featcol.load(SPECS / "criteo_hash.json").batches(sys.argv[1], 4096):
        pass
    seconds, grown = time.perf_counter() - start, resident_mib("VmHWM") - before
    print(json.dumps({"version": featcol.__version__, "seconds": seconds, "grown_mib": grown}))
