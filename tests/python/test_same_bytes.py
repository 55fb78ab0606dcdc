"""CSV, typed columns and Arrow give the same bytes and the same bad rows, on random specs."""

import json
import os
import random

import featcol
import pandas as pd
import pytest
from arrow_data import Batch
from comparing import assert_same, load_folder
from typed_cases import make_case

pytestmark = pytest.mark.filterwarnings("ignore::featcol.FeatcolWarning")

# The cases differ in their values, not in how they use threads.
SEEDS = 30 if os.environ.get("FEATCOL_SANITIZER") == "thread" else 200


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_value_gives_what_its_text_gives(command, seed):
    case = make_case(seed)
    command.run(case.spec, case.csv(), "--on-error", "skip", "--rejects", "bad.jsonl").ok()
    expected = load_folder("out")
    with open("bad.jsonl") as lines:
        bad = [json.loads(line)["line"] - 2 for line in lines]

    features = featcol.load(case.spec)
    encoded = random.Random(seed).sample(list(case.columns), 1)
    arrow = Batch(case.kinds, case.columns, encoded)
    # A list of rows that are all None would be one row's list.
    columns = {name: pd.Series(values, dtype=object) for name, values in case.columns.items()}
    for data in (columns, case.records(), arrow):
        result = features.transform(data, on_error="skip")
        assert [each.row for each in result.rejected] == bad
        assert_same(result, expected)
        summary = features.run(data, "typed", on_error="skip", threads=2)
        assert [each.row for each in summary.rejected] == bad
        assert_same(load_folder("typed"), expected)
    assert arrow.released == 4
