"""The features of a featcol spec, the same in training and in serving.

features = featcol.fit("spec.json", "train.csv", "fitted")
for batch in features.batches("train.csv", 4096): ...
featcol.load("fitted").transform({"user_id": 7, "movie_id": [10, 20, 30]})
"""

from featcol import _core
from featcol._errors import BadRow, Error, FeatcolWarning, Rejected, SpecError
from featcol._features import Features, Result, fit, load
from featcol._jobs import Batches, Summary
from featcol._report import Report
from featcol._stored import Stored, read

__version__: str = _core.VERSION
__all__ = [
    "BadRow",
    "Batches",
    "Error",
    "FeatcolWarning",
    "Features",
    "Rejected",
    "Report",
    "Result",
    "SpecError",
    "Stored",
    "Summary",
    "fit",
    "load",
    "read",
]
