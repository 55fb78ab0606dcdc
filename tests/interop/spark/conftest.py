"""The package is the one that is built beside the program. The driver must do without it."""

import os
import sys
from pathlib import Path

import pytest
from cluster import MASTER, SETTINGS, make_home
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parents[3]
PACKAGE = Path(os.environ.get("FEATCOL", ROOT / "build/featcol")).resolve().parent / "python"

sys.path.insert(0, str(PACKAGE))


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    settings = SETTINGS | {
        "spark.executorEnv.PYTHONPATH": str(PACKAGE),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "100",
        "spark.sql.session.timeZone": "Asia/Kolkata",
        "spark.ui.showConsoleProgress": "false",
    }
    with pytest.MonkeyPatch.context() as patches:
        for name, value in make_home(tmp_path_factory.mktemp("cluster")).items():
            patches.setenv(name, value)
        session = SparkSession.builder.master(MASTER).config(map=settings).getOrCreate()
    yield session
    session.stop()
