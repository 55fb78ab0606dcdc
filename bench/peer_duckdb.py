"""The benchmark's hash job in DuckDB. See peer.py."""

from pathlib import Path

import duckdb
import numpy as np
from peer import BUCKETS, INTEGERS, TOKENS, main, save


def hash_job(path: str, out: Path) -> None:
    types = {"label": "INTEGER"}
    types |= dict.fromkeys(INTEGERS, "FLOAT") | dict.fromkeys(TOKENS, "VARCHAR")
    select = ["label"]
    select += [f"ln(1 + greatest(coalesce({name}, 0), 0))::FLOAT AS {name}" for name in INTEGERS]
    select += [f"(hash({name}) % {BUCKETS})::INTEGER AS {name}" for name in TOKENS]
    literal = path.replace("'", "''")
    done = duckdb.sql(
        f"SELECT {', '.join(select)} FROM read_csv('{literal}', delim='\t', header=false, "
        f"quote='', auto_detect=false, columns={types})"
    ).fetchnumpy()
    save(
        out,
        label=done["label"],
        dense=np.stack([done[name] for name in INTEGERS]).T,
        ids=np.stack([done[name] for name in TOKENS]).T,
    )


if __name__ == "__main__":
    # The bar would land on standard output, among the JSON.
    duckdb.sql("SET enable_progress_bar = false")
    main(duckdb.__version__, {"hash": hash_job})
