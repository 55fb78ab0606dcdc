"""`expr`, held against Python and NumPy."""

import operator
import random
from datetime import UTC, datetime

import numpy as np
import pytest
from support import BAD_DATA, BAD_SPEC, make_csv, make_spec

LIST = {"separator": "|"}


def spec_of(exprs, fields=None, output="dense", **members):
    columns = {f"e{i}": {"type": "numeric", "expr": expr} | members for i, expr in enumerate(exprs)}
    return make_spec(columns, output, fields=fields, dtype="float64")


def test_precedence_is_pythons(featcol):
    exprs = [
        *(
            "-a ^ 2",
            "a ^ b ^ a",
            "a ^ -b",
            "a - b - c",
            "c / a / a",
            "a + b * c",
            "c % b * a",
            "-c % b",
            "c % -b",
        ),
        *(
            "a < b < c",
            "c > b > a",
            "a < c < b",
            "a == a != b",
            "a + 1 >= b",
            "a <= b - 2",
            "not a > b",
            "- -a",
        ),
        *(
            "a > b and b > c or c > a",
            "a < b or b > c and c < a",
            "not a < b or a < b",
            "+a * .5e1",
            "(a + b) * 2.",
        ),
    ]
    want = [eval(expr.replace("^", "**"), {"a": 2, "b": 3, "c": 7}) for expr in exprs]
    assert featcol.run(spec_of(exprs), "a,b,c\n2,3,7\n").lists("x") == [want]


# Each of these is exact or correctly rounded, so results must agree to the last bit.
BINARY = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.mod}
BINARY |= {
    "<": operator.lt,
    ">=": operator.ge,
    "==": operator.eq,
    "and": np.logical_and,
    "or": np.logical_or,
}
CALLS = {
    "abs": (1, np.abs),
    "sqrt": (1, np.sqrt),
    "floor": (1, np.floor),
    "ceil": (1, np.ceil),
    "round": (1, np.rint),
}
CALLS |= {"min": (2, np.minimum), "max": (2, np.maximum), "where": (3, np.where)}


def random_expr(rng, fields, depth):
    """An expression's text and values. Raises FloatingPointError if any step is not finite."""
    if depth == 0:
        number = rng.choice([0.1, 0.5, 2, 3, 10])
        return rng.choice([*fields.items(), (str(number), np.full_like(fields["a"], number))])
    name = rng.choice([*BINARY, *CALLS])
    count, function = CALLS.get(name) or (2, BINARY[name])
    texts, values = zip(
        *(random_expr(rng, fields, rng.randrange(depth)) for _ in range(count)), strict=True
    )
    text = f"{name}({', '.join(texts)})" if name in CALLS else f"({texts[0]} {name} {texts[1]})"
    with np.errstate(all="raise"):
        return text, function(*values).astype(fields["a"].dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_random_expressions_equal_numpys(featcol, dtype):
    rng = random.Random(7)
    cells = {
        name: [rng.choice([rng.uniform(-50, 50), rng.randint(-9, 9) + 0.5]) for _ in range(99)]
        for name in "abc"
    }
    fields = {name: np.array(values, dtype) for name, values in cells.items()}
    want = {}
    while len(want) < 400:
        try:
            text, values = random_expr(rng, fields, 5)
        except FloatingPointError:
            continue
        want[f"{text} + 0 * a"] = values  # Reads a field even where the draw had none.
    data = make_csv(**{name: values.tolist() for name, values in fields.items()})
    result = featcol.run(spec_of(want, {"{a,b,c}": {"dtype": dtype}}), data)
    for (text, values), got in zip(want.items(), result["x"].T, strict=True):
        np.testing.assert_array_equal(got, values, err_msg=text)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_logarithms_and_powers(featcol, dtype):
    a = (
        np.concatenate([np.arange(1, 5000), np.geomspace(1e-9, 1e9, 500)])
        .astype(dtype)
        .astype(np.float64)
    )
    want = {f"{name}(a)": getattr(np, name)(a) for name in ("log", "log1p", "log2", "log10")}
    want |= {"exp(clip(a, 0.5, 80))": np.exp(a.clip(0.5, 80)), "a ^ 1.5": a**1.5}
    result = featcol.run(spec_of(want, {"a": {"dtype": dtype}}), make_csv(a=a.tolist()))
    np.testing.assert_allclose(result["x"].T, list(want.values()), rtol=4 * np.finfo(dtype).eps)


def test_one_wider_field_makes_it_float64(featcol):
    spec = spec_of(["a + 1", "a + i", "i + a - a"], {"i": {"dtype": "int64"}})
    assert featcol.run(spec, "a,i\n16777216,1\n").lists("x") == [[16777216, 16777217, 1]]


def test_calendar_equals_pythons(featcol):
    rng = random.Random(2)
    seconds = [
        0,
        -1,
        951782400,
        4107542400,
        *(rng.randrange(-(10**10), 10**10) for _ in range(2000)),
    ]
    spec = spec_of([f"{part}(t)" for part in ("year", "month", "day", "hour", "minute", "weekday")])
    spec["fields"] = {"t": {"format": "unix"}}
    times = [datetime.fromtimestamp(second, UTC) for second in seconds]
    want = [[t.year, t.month, t.day, t.hour, t.minute, t.weekday()] for t in times]
    assert featcol.run(spec, make_csv(t=seconds), env={"TZ": "EST5EDT"}).lists("x") == want


def test_milliseconds_are_not_taken_for_a_time(featcol):
    spec = spec_of(["weekday(t) >= 5"], {"t": {"format": "unix"}})
    featcol.run(spec, "t\n1700000000000\n").fails(BAD_DATA, "milliseconds")


def test_list_functions_equal_numpys(featcol):
    rng = np.random.default_rng(3)
    rows = [rng.uniform(1, 9, rng.integers(1, 30)) for _ in range(200)]
    spec = spec_of(["sum(v)", "mean(v)", "len(v)", "sum(v * v > 9)", "mean((v - mean(v)) ^ 2)"])
    spec["fields"] = {"v": LIST | {"dtype": "float64"}}
    result = featcol.run(spec, make_csv(v=["|".join(map(str, row)) for row in rows]))
    want = [[v.sum(), v.mean(), len(v), (v * v > 9).sum(), v.var()] for v in rows]
    np.testing.assert_allclose(result["x"], want, rtol=1e-12)


FIELDS = {"pair": {"from": ["a", "b"]}, "list": LIST, "other": LIST, "none": LIST | {"from": "gap"}}
FIELDS |= {"words": LIST | {"from": "text", "dtype": "string"}}
ROW = "a,b,unit price,x,gap,list,other,text\n2,0,5,8,,1|2|3,1|2,p|q\n"


@pytest.mark.parametrize(
    ("expr", "members", "want"),
    [
        ("`unit price` * a", {}, [10]),
        ("x + a", {"key": "unit price"}, [7]),
        ("a and 5", {}, [1]),
        ("b or a", {}, [1]),
        ("pair * a + pair", {"center": [1, 2], "scale": 2}, [2.5, -1]),
        ("where(pair > 0, 7, a)", {}, [7, 2]),
        ("sum(pair) + len(pair)", {}, [4]),
        ("where(b > 0, log(b), 4)", {}, [4]),
        ("where(a > 0, a, gap)", {}, [2]),
        ("where(missing(gap), 0, gap)", {}, [0]),
        ("missing(a) + 2 * missing(gap)", {}, [2]),
        ("missing(gap + 1)", {}, [1]),
        ("max(a, b, 3) ** 2", {}, [9]),
        ("b > 0 and 0 / b", {}, [0]),
        ("max(gap, 1)", {"fill": 9}, [9]),
        ("gap > 1", {"fill": 9}, [9]),
        ("where(gap, 1, 2)", {"fill": 9}, [9]),
        ("sum(none) + len(none)", {}, [0]),
        ("mean(none)", {"fill": 9}, [9]),
        ("sum(list * a)", {}, [12]),
        ("len(words)", {}, [2]),
    ],
)
def test_values(featcol, expr, members, want):
    assert featcol.run(spec_of([expr], FIELDS, **members), ROW).lists("x") == [want]


@pytest.mark.parametrize(
    "expr",
    [
        "a / b",
        "a % b",
        "log(b)",
        "exp(a * 50)",
        "gap + 1",
        "sum(list * other)",
        "sqrt(-a) > 1",
        "where(b / b, 1, 2)",
        "max(sqrt(-a), 0)",
    ],
)
def test_bad_rows(featcol, expr):
    featcol.run(spec_of([expr], FIELDS), ROW).fails(BAD_DATA, "input.csv:2:")


@pytest.mark.parametrize(
    ("expr", "mention"),
    [
        *(
            (expr, "expr")
            for expr in ("", "a +", "(a", "a)", "a b", "a = 1", "`a", "1e999 * a", "a $ b")
        ),
        ("lgo(a)", "log"),
        ("log(a, b)", "log"),
        ("clip(a, 1)", "clip"),
        ("words + 1", "words"),
    ],
)
def test_spec_errors(featcol, expr, mention):
    featcol.run(spec_of([expr], FIELDS), ROW).fails(BAD_SPEC, "e0", mention)


def test_sine_and_cosine(featcol):
    angles = np.linspace(-7, 7, 29)
    spec = spec_of(["sin(a)", "cos(a)"], {"a": {"dtype": "float64"}})
    want = np.stack([np.sin(angles), np.cos(angles)], axis=1)
    np.testing.assert_allclose(featcol.run(spec, make_csv(a=angles))["x"], want, atol=1e-15)


def test_the_least_greatest_and_last_of_a_list(featcol):
    spec = spec_of(["min(a)", "max(a)", "last(a)"], {"a": LIST}, fill=-1)
    result = featcol.run(spec, make_csv(a=["3|-2|5|4", "-7", "", "NA|2", "2|NA"]))
    assert result.lists("x") == [[-2, 5, 4], [-7] * 3, [-1] * 3, [-1, -1, 2], [-1] * 3]


def test_a_field_against_a_text(featcol):
    exprs = ['c == "new york"', "c != 'rome'", 'sum(tags == "a")']
    spec = spec_of(exprs, {"c": {"lower": True}, "tags": LIST}, fill=-1)
    result = featcol.run(spec, make_csv(c=["New York", "Rome", ""], tags=["a|b|a", "ab", ""]))
    assert result.lists("x") == [[1, 1, 2], [0, 0, 0], [-1, -1, 0]]


def test_a_field_against_a_time(featcol):
    spec = spec_of(['t - time("2024-03-01")', 'f < time("2024-03-01T00:00:01")'])
    spec["fields"] = {"f": {"dtype": "float32"}}
    rows = make_csv(t=["2024-03-01 00:00:01"], f=[1709251200])
    assert featcol.run(spec, rows).lists("x") == [[1, 1]]
