"""Writes Criteo's rows as snappy Parquet, with a library's usual row groups and dictionaries.

usage: to_parquet.py polars|pyarrow COPIES INPUT OUTPUT
"""

import sys

import polars as pl
import pyarrow.parquet
from peer import INTEGERS
from peer_polars import scan_criteo

writer, copies, source, output = sys.argv[1:]
rows = scan_criteo(source).cast(dict.fromkeys(INTEGERS, pl.Int64)).collect()
rows = pl.concat([rows] * int(copies))
if writer == "polars":
    rows.write_parquet(output, compression="snappy")
else:
    pyarrow.parquet.write_table(rows.to_arrow(), output, compression="snappy")
