"""The rules for typed values, one by one."""

import datetime as dt
import uuid
import warnings
from decimal import Decimal

import featcol
import numpy as np
import pandas as pd
import pytest
from arrow_data import Batch
from support import NUMERIC, make_spec

NAN = float("nan")
WORDS = ["7", "true", "false", "a", "b", "2024-03-09", "18446744073709551615", "0", "a|b", "1"]
VOCABULARY = {"type": "vocabulary", "vocabulary_list": WORDS}


def load(column, output, field, input=None, **members):
    return featcol.load(
        make_spec({"a": column}, output, fields={"a": field}, input=input, **members)
    )


def words(value, input=None, **field):
    ids = load(VOCABULARY, "ragged", field, input).transform([{"a": value}])["x.values"]
    return [WORDS[id] if id >= 0 else "?" for id in ids]


def numbers(value, input=None, **field):
    is_list = "separator" in field and "shape" not in field
    members = {"length": 4, "pad_value": -1} if is_list else {}
    features = load(
        NUMERIC | {"fill": -5},
        "sequence" if is_list else "dense",
        {"dtype": "float64"} | field,
        input,
        dtype="float64",
        **members,
    )
    return [each for each in features.transform([{"a": value}])["x"].ravel() if each != -1]


@pytest.mark.parametrize(
    "value", [None, "", b"", NAN, np.float32(NAN), pd.NA, pd.NaT, Decimal("nan")]
)
def test_what_is_missing(value):
    assert (words(value), words(value, default="a"), numbers(value)) == ([], ["a"], [-5])


@pytest.mark.parametrize(
    ("value", "word"),
    [
        *(
            (seven, "7")
            for seven in (7, 7.0, "7", b"7", np.uint8(7), np.float16(7), Decimal("7.00"))
        ),
        (np.str_("a"), "a"),
        (-0.0, "0"),
        (True, "true"),
        (np.False_, "false"),
        (2**64 - 1, "18446744073709551615"),
        (dt.date(2024, 3, 9), "2024-03-09"),
        (np.datetime64("2024-03-09"), "2024-03-09"),
        (uuid.UUID(int=1), "?"),
    ],
)
def test_the_word_of_a_value(value, word):
    assert words(value) == [word]


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (7.5, "has a fraction"),
        (Decimal("7.50"), "has a fraction"),
        (2.0**53, "too large to be exact"),
        (np.float32(2**24), "too large to be exact"),
        (float("inf"), "too large to be exact"),
        (dt.datetime(2024, 3, 9), "is a time"),
        (["a"], "is a list"),
        ({"a"}, "is a set"),
        (dt.timedelta(1), "is a timedelta"),
        (np.timedelta64(1, "s"), "is a timedelta64"),
        (b"\xff", "not valid UTF-8"),
        ("\ud800", "surrogate"),
        pytest.param("a" * (2**24 + 1), "limit of 16 MiB", id="long"),
        pytest.param(10**5000, "limit of 1000 digits", id="large"),
    ],
)
def test_what_is_no_word(value, reason):
    with pytest.raises(featcol.BadRow, match=f'row 0: field "a": .*{reason}'):
        words(value)


def test_base_and_format_see_the_digits():
    assert numbers(10, dtype="int64", base=16) == numbers(10.0, dtype="int64", base=16) == [16]
    assert numbers(70010203, dtype="time", format="%y%m%d%H") == [86400 + 3 * 3600]
    assert numbers(1.5, dtype="time", format="unix") == [1]


def test_a_float_must_be_an_exact_integer_in_an_int64_field():
    assert numbers(2.0**53 - 1, dtype="int64") == [2**53 - 1]
    for value in (0.5, 2.0**53):
        with pytest.raises(featcol.BadRow, match="fraction, or too large"):
            numbers(value, dtype="int64")


def test_a_float32_is_read_as_it_is_written():
    assert numbers(np.float32(0.1)) == [0.1]
    assert numbers(np.array([0.1, 0.2], np.float32), separator="|") == [0.1, 0.2]


@pytest.mark.parametrize("key", ["-999", "-999.0", "-9.99e2", " -0999"])
@pytest.mark.parametrize("value", [-999, -999.0, np.float32(-999), Decimal("-999.00")])
def test_a_number_matches_keys_by_value(key, value):
    assert numbers(value, na_values=[key]) == numbers(value, {"na_values": [key]}) == [-5]
    assert numbers(value, map={key: 4}) == [4]
    assert words(value, map={key: "a"}) == ["a"]
    assert words(value, na_values=[key]) == []


def test_other_values_match_keys_too():
    assert words(1.5, map={"1.50": "a"}) == ["a"]
    assert words(7, map={"07": "a", "7": "b"}) == ["b"]
    assert words(True, map={"TRUE": "a"}) == ["a"]
    assert numbers(False, na_values=["False"]) == [-5]
    assert numbers(True, map={"1": 9}) == [1]
    assert (
        numbers(-np.inf, na_values=["-inf"]) == numbers(np.float32(9.9), na_values=["9.9"]) == [-5]
    )
    assert numbers(dt.date(9999, 12, 31), dtype="time", na_values=["9999-12-31"]) == [-5]
    assert words(2**64 - 1, na_values=[str(2**64 - 2), "1"]) == [str(2**64 - 1)]
    assert words(2**53 + 1, na_values=[str(2**53)]) == ["?"]
    assert numbers("-999.0", na_values=["-999"]) == [-999]


def test_decimal_and_thousands_concern_text_only():
    german = {"decimal": ",", "thousands": "."}
    assert numbers(1.234, german) == numbers("1,234", german) == numbers(Decimal("1.234"), german)
    assert numbers(1.234, german) == [1.234]
    assert numbers(-1.5, german, na_values=["-1,5"]) == [-5]


@pytest.mark.parametrize("format", [{}, {"format": "%d/%m/%Y"}, {"format": "unix"}])
@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        (dt.date(1970, 1, 2), 86400),
        (dt.datetime(1970, 1, 1, 0, 1, 1, 999999), 61),
        (dt.datetime(1969, 12, 31, 23, 59, 57, 500000), -3),
        (dt.datetime(1970, 1, 1, 3, tzinfo=dt.timezone(dt.timedelta(hours=2))), 3600),
        (pd.Timestamp("1970-01-01 09:00:05.000000001", tz="Asia/Tokyo"), 5),
        *((np.datetime64("1970-02-01").astype(f"M8[{unit}]"), 31 * 86400) for unit in "MDhms"),
        (np.datetime64(-2_500_000_000, "ns"), -3),
    ],
)
def test_a_time_is_its_utc_seconds(value, seconds, format):
    assert numbers(value, dtype="time", **format) == [seconds]
    features = load(NUMERIC | {"fill": -5}, "dense", {"dtype": "time"} | format, dtype="int64")
    for column in (pd.Series([value, None]), np.array([value, value])):
        assert features.transform({"a": column})["x"][0] == seconds
    assert features.transform(pd.DataFrame({"a": [value, None]}))["x"][1] == -5


def test_a_time_is_no_number():
    with pytest.raises(featcol.BadRow, match='is a time; set the field.s "dtype" to "time"'):
        numbers(dt.date(2024, 1, 1))


def test_a_list_gives_its_items():
    assert words([" a", "", None, NAN, 7.0, "a|b"], separator="|") == ["a", "7", "a|b"]
    assert words("a|b", separator="|") == words(("a", "b"), separator="|") == ["a", "b"]
    assert words(7, separator="|") == ["7"]
    assert words(107, separator="") == ["1", "0", "7"]
    assert words([" a"], {"trim": False}, separator="|") == ["?"]
    assert words([], separator="|", default=["a", "b"]) == ["a", "b"]
    assert numbers([1, None, NAN, "2 "], separator="|") == [1, -5, 2]
    assert numbers([-999], separator="|", na_values=["-999"]) == []


@pytest.mark.parametrize("separator", [{}, {"separator": " "}])
def test_a_list_fills_a_shape(separator):
    assert numbers([1, None, NAN, 4], shape=[2, 2], **separator) == [1, -5, -5, 4]
    assert numbers([[1, 2], [3, 4]], shape=[2, 2], **separator) == [1, 2, 3, 4]
    assert numbers([3], shape=[1], **separator) == numbers(3, shape=[1], **separator) == [3]
    assert numbers(None, shape=[2], default=[8, 9], **separator) == [8, 9]
    for wrong, reason in [([1, 2, 3], "has 3 item"), ([[1, 2, 3], [4]], "not as the field's")]:
        with pytest.raises(featcol.BadRow, match=reason):
            numbers(wrong, shape=[2, 2], **separator)


def test_a_text_needs_a_separator_to_fill_a_shape():
    with pytest.raises(featcol.BadRow, match='give the field a "separator"'):
        numbers("1 2", shape=[2])


def test_a_list_that_holds_itself_is_a_bad_row():
    loop = []
    loop += [loop] * 100
    with pytest.raises(featcol.BadRow, match="nested too deeply"):
        words(loop, separator="|")


def test_a_list_over_the_limit_is_a_bad_row_beside_good_ones():
    features = load({"type": "identity", "num_buckets": 9}, "ragged", {"separator": "|"})
    result = features.transform({"a": [[1], [2] * (2**20 + 1), "3|4"]}, on_error="skip")
    assert [(each.row, each.code) for each in result.rejected] == [(1, "limit")]
    assert result["x.values"].tolist() == [1, 3, 4]


@pytest.mark.parametrize(
    ("listed", "value", "mention"),
    [(["a"], "a ", "blanks around it"), (["True", "false"], True, 'vocabulary has "True"')],
)
def test_probable_skew_is_warned_of_once(listed, value, mention):
    features = load(VOCABULARY | {"vocabulary_list": listed}, "ragged", {})
    with pytest.warns(featcol.FeatcolWarning, match=mention) as caught:
        for only in (None, None, "x"):
            assert features.transform({"a": value}, only)["x.values"].tolist() == [-1]
    assert [each.filename for each in caught] == [__file__]
    with pytest.warns(featcol.FeatcolWarning) as caught:
        features.run({"a": value}, "out")
    assert sum(mention in str(each.message) for each in caught) == 1


def test_what_is_no_skew_is_not_warned_of():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert words(" a", {"trim": False}) == ["?"]
        assert words(True) == ["true"]


def test_an_arrow_type_that_no_field_takes_is_refused_only_if_it_is_read():
    features = load(NUMERIC, "dense", {})
    columns = {"a": [1], "b": [2]}
    assert features.transform(Batch({"a": "int", "b": "ttu"}, columns))["x"].tolist() == [[1]]
    with pytest.raises(featcol.BadRow, match='the column "a" is a time of day'):
        features.transform(Batch({"a": "ttu", "b": "int"}, columns))


def test_a_float32_is_too_coarse_for_unix_time():
    with pytest.raises(featcol.BadRow, match="too large to be exact"):
        numbers(np.float32(1709993159), dtype="time", format="unix")


def test_the_corners_of_lists():
    assert words([" a "], shape=[1]) == ["a"]
    assert words([" "], shape=[1]) == []
    assert words(7, separator="", map={"07": "a"}) == ["7"]
    assert words([7], separator="", map={"07": "a"}) == ["a"]
    with pytest.raises(featcol.BadRow, match="has 1 item"):
        numbers("1\x002", shape=[2])


def test_a_column_of_times_loses_nothing():
    features = load(NUMERIC, "dense", {"dtype": "time"}, dtype="int64", shape=[])
    assert features.transform({"a": np.array([10**15], "M8[s]")})["x"].tolist() == [10**15]
    (batch,) = features.batches({"a": np.array([1], "M8[ns]")}, 1, passthrough="a")
    assert batch["passthrough.a"].tolist() == ["1970-01-01 00:00:00.000000001"]


def test_a_float32_stays_one_in_a_nullable_column():
    features = load(NUMERIC, "dense", {"dtype": "float64"}, dtype="float64", shape=[])
    column = pd.Series([0.1], dtype="float32").astype("Float32")
    assert features.transform({"a": column})["x"].tolist() == [0.1]


def test_a_list_field_takes_typed_and_printed_lists_alike():
    assert words(["a", "b"], list=True) == words("['a', 'b']", list=True) == ["a", "b"]
    assert words([], list=True, default=["a"]) == []
    assert words(None, list=True, default=["a"]) == ["a"]
    features = load(NUMERIC | {"fill": -5}, "sequence", {"list": True}, length=3)
    for value in ([1, None, 3], "[1, None, 3]"):
        assert features.transform({"a": value})["x"].ravel().tolist() == [1, -5, 3]
    with pytest.raises(featcol.BadRow, match="one row or several"):
        features.transform({"a": ["[1, 2]", "[3]"]})


def test_a_doubtful_word_in_a_request_is_told_of_once():
    features = load(VOCABULARY, "ragged", {})
    with pytest.warns(featcol.FeatcolWarning, match="looks like 10.0") as caught:
        for _ in range(2):
            features.transform({"a": "7.0"})
    assert len(caught) == 1
