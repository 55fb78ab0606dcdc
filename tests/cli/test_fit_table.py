"""The table with which a fit ends."""

from pathlib import Path

from fitting import VOCABULARY, ZSCORE, fit, quantiles
from support import make_csv, make_spec

SPEC = make_spec(
    {
        "n": ZSCORE,
        "b": quantiles(2, key="n"),
        "w": VOCABULARY | {"fit": {"min_count": 2}},
        "seen": {"type": "count", "column": "w", "fit": {}},
    },
    "sparse",
)
ROWS = make_csv(n=[1000, 1000, 5000, 5000], w="aaab")


def table(result):
    return [" ".join(line.split()) for line in result.ok().stderr.splitlines()[1:]]


def test_it_has_sizes_coverage_and_scales(featcol):
    assert table(fit(featcol, SPEC, ROWS)) == [
        "column size coverage learnt",
        '"n" 1 number - center 3,000, scale 2,000',
        '"b" 2 buckets - boundaries 5,000',
        '"w" 1 word 75% 2 distinct in the data',
        '"seen" 2 ids - 4 rows',
    ]


def test_an_extension_counts_the_new_words(featcol):
    fit(featcol, SPEC, ROWS).ok()
    more = make_csv(n="12345", w="accdd")
    lines = table(fit(featcol, Path("fitted/spec.json"), more, "--extend", out="more"))
    assert '"w" 3 words 100% 2 new, 3 distinct in the data' in lines


def test_a_quiet_or_partial_fit_has_none(featcol):
    assert fit(featcol, SPEC, ROWS, "--quiet").ok().stderr == ""
    assert table(fit(featcol, SPEC, ROWS, "--partial", out="state")) == []


def test_a_name_stays_text(featcol):
    spec = make_spec({"a\x1b[2J\nb": ZSCORE | {"key": "n"}})
    (line,) = table(fit(featcol, spec, ROWS))[1:]
    assert line.isprintable()
