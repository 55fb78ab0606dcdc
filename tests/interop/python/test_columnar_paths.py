"""The package reads Parquet and Arrow paths through pyarrow, as the command reads them itself."""

import json
from pathlib import Path

import featcol as package
import numpy as np
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
from test_columnar_input import KINDS, ONE_NUMBER, WRITERS, write_ipc, write_stream
from twins import SPEC, files_of, write_twin

SPLIT = "a=0.5,b=0.5"


@pytest.mark.parametrize("writer", [*KINDS, "polars", "duckdb", "pyarrow, int96"])
def test_a_folder_gives_what_the_command_does(with_arrow, writer):
    table = write_twin(3000).drop_columns("code")
    for code, part in {"1": table[:1000], "-999": table[1000:].select(range(11, -1, -1))}.items():
        Path(f"data/code={code}").mkdir(parents=True)
        WRITERS[writer](part, f"data/code={code}/rows")
    with_arrow("fit", "spec.json", "data", "--split", SPLIT, "-o", "theirs-fit")
    with_arrow("run", "theirs-fit/spec.json", "data", "--split", SPLIT, "-o", "theirs")
    package.fit("spec.json", "data", "ours-fit", split=SPLIT).run("data", "ours", split=SPLIT)
    assert files_of("ours-fit") == files_of("theirs-fit")
    assert files_of("ours") == files_of("theirs")


@pytest.mark.parametrize("writer", KINDS)
def test_shards_have_each_row_once(with_arrow, writer):
    for name, rows in {"x": range(2000), "y": range(2000, 2001), "z": range(2001, 5000)}.items():
        table = pa.table({"a": rows, "city": ["c"] * len(rows), "token": ["t"] * len(rows)})
        WRITERS[writer](table, name)
    features = package.load(ONE_NUMBER)
    shards = [next(features.batches(["x", "y", "z"], 5000, shard=(i, 4)))["a"] for i in range(4)]
    assert sorted(np.concatenate(shards)) == list(range(5000))
    assert min(map(len, shards)) > 1000


def test_a_bad_row_and_an_absent_name_have_their_file(with_arrow):
    pq.write_table(pa.table({"a": ["1"] * 10}), "good")
    pq.write_table(pa.table({"a": ["1"] * 4500 + ["4x"]}), "bad", row_group_size=1000)
    pq.write_table(pa.table({"aa": ["1"]}), "other")
    features = package.load(ONE_NUMBER)
    with pytest.raises(package.BadRow, match='bad: row 4501: field "a"') as caught:
        features.run(["good", "bad"], "out", shard=(1, 2))
    assert (caught.value.file, caught.value.row) == ("bad", 4510)
    with pytest.raises(package.BadRow, match='other: the input has no name "a"'):
        features.run(["good", "other"], "out")
    with pytest.warns(package.FeatcolWarning):
        features.run("bad", "out", on_error="skip", rejects="ours")
    Path("spec.json").write_text(json.dumps(ONE_NUMBER))
    with_arrow("run", "spec.json", "bad", "--on-error=skip", "--rejects=theirs")
    assert Path("ours").read_text() == Path("theirs").read_text()


@pytest.mark.parametrize("write", [pq.write_table, write_ipc, write_stream])
def test_a_cut_file_is_bad_data_and_an_input_is_not_overwritten(with_arrow, write):
    write(pa.table({"a": range(3000)}), "rows")
    Path("cut").write_bytes(Path("rows").read_bytes()[:-8])
    features = package.load(ONE_NUMBER)
    with pytest.raises(package.BadRow, match="cut: the file is damaged"):
        features.run("cut", "out")
    with pytest.raises(package.Error, match="rows is an input"):
        features.run("rows", "rows", format="npz")


def test_a_folder_that_holds_an_input_is_not_replaced(with_arrow):
    Path("spec.json").write_text(json.dumps(ONE_NUMBER))
    Path("rows.csv").write_text("a\n" + "".join(f"{row}\n" for row in range(50)))
    with_arrow("run", "spec.json", "rows.csv", "-f", "parquet", "--split", SPLIT, "-o", "shares")
    before = files_of("shares")
    with pytest.raises(package.Error, match=r"shares/a\.parquet is an input"):
        package.load(ONE_NUMBER).run("shares/a.parquet", "shares")
    assert files_of("shares") == before


def test_the_members_of_structs_come_from_any_arrow_source(with_arrow):
    table = write_twin(500)
    pq.write_table(table, "rows")
    features = package.fit(SPEC, "rows.csv", "fitted")
    want = next(features.batches("rows.csv", 500))["ids"]
    assert np.array_equal(features.transform(table[7:])["ids"], want[7:])
    assert np.array_equal(next(features.batches(pyarrow.dataset.dataset("rows"), 500))["ids"], want)
    assert len(features.transform(table.schema.empty_table())["ids"]) == 0
