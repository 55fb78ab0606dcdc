"""A time's `format`: each part is read, or else the format or the cell is refused."""

import random
from datetime import UTC, datetime, timedelta, timezone

import pytest
from support import BAD_DATA, BAD_SPEC, NUMERIC, make_csv, make_spec


def read(featcol, format, cells, zone="EST5EDT"):
    spec = make_spec({"v": NUMERIC}, fields={"v": {"format": format}}, dtype="int64", shape=[])
    return featcol.run(spec, make_csv(v=cells), env={"TZ": zone})


def seconds(iso):
    return datetime.fromisoformat(iso).replace(tzinfo=UTC).timestamp()


def instants():
    """In the years that %y can tell apart: every new year's edges, and some at random."""
    rng = random.Random(1)
    years = [datetime(year, 1, 1, tzinfo=UTC) for year in range(1971, 2068)]
    edges = [year + timedelta(seconds=step) for year in years for step in (-1, 0, 12 * 3600)]
    return edges + [year + timedelta(seconds=rng.randrange(365 * 86400)) for year in years * 5]


@pytest.mark.parametrize(
    "format",
    [
        "%c",
        "%F %T",
        "%D %r",
        "%x %X",
        "%y%m%d%H%M%S",
        "%C%y-%m-%d %R:%S",
        "%A, %B %e, %Y %l:%M:%S%P",
        "%a %h %d %k:%M:%S %Y",
        "%-d/%-m/%Y %-I:%M:%S %p",
        "%1m/%1d/%4Y %1H:%M:%S",
        "%_d.%^b.%EY%n%OH%t%M%%%S",
        "%Y年%m月%d日 %p %I:%M:%S",
        "%Y-%j %T",
        "%Y-%j %T.%f",
        "%T.%f %j %Y",
        "%F %I:%M:%S.%f %p",
        "%Y-%W-%u %T",
        "%Y-%W-%w %T",
        "%Y %U %a %T",
        "%u %U %y %T",
        "%F (%j, %U) %T",
    ],
)
def test_what_strftime_wrote_is_read_back(featcol, format):
    times = instants()
    result = read(featcol, format, [time.strftime(format) for time in times])
    assert result.lists("x") == [time.timestamp() for time in times]


@pytest.mark.parametrize("minutes", [0, 60, -210, 14 * 60])
def test_offsets(featcol, minutes):
    format, zone, times = "%d/%b/%Y:%T %z", timezone(timedelta(minutes=minutes)), instants()
    result = read(featcol, format, [time.astimezone(zone).strftime(format) for time in times])
    assert result.lists("x") == [time.timestamp() for time in times]


@pytest.mark.parametrize("zone", ["UTC0", "EST5EDT", "JST-9"])
@pytest.mark.parametrize(
    ("format", "tail"), [("%s", ""), ("%s %z", " +0200"), ("%s.%f%z", ".75-05:30")]
)
def test_a_count_of_seconds_is_the_same_in_every_zone(featcol, zone, format, tail):
    assert read(featcol, format, [f"1709993159{tail}"], zone).lists("x") == [1709993159]


@pytest.mark.parametrize(
    ("format", "cell", "iso"),
    [
        ("%Y", "2024", "2024-01-01"),
        ("%b %y", "MARCH 68", "2068-03-01"),
        ("%b %y", "mar   69", "1969-03-01"),
        ("%H:%M", "2:5", "1900-01-01T02:05"),
        ("%j", "060", "1900-03-01"),
        ("%m%d", "35", "1900-03-05"),
        ("%F %T", "2016-12-31 23:59:60", "2017-01-01"),
        ("%F%z", "2024-03-09Z", "2024-03-09"),
        ("%F%z", "2024-03-09-01", "2024-03-09T01:00"),
    ],
)
def test_short_and_loose_cells(featcol, format, cell, iso):
    assert read(featcol, format, [cell]).lists("x") == [seconds(iso)]


@pytest.mark.parametrize(
    ("format", "mention"),
    [
        *[(f"%F {hour} %p", "%p would be") for hour in ("%H", "%-H", "%k", "%OH", "%X", "%R")],
        ("%F %I:%M", "add %p"),
        ("%Y-%W", "a week"),
        ("%U %a", "a week"),
        ("%a %R", "a weekday"),
        ("%G-%-V-%u", "ISO weeks"),
        ("%F %T %^Z", "%Z would"),
        ("%C %F", "%C is"),
        ("%Y-%M-%d", "no month"),
        ("%F %H:%m:%S", "no minutes"),
        ("%s %H", "%s is"),
        ("%2Y%m%d", "a width"),
        ("%F %Q", "does not know"),
        ("%F %", "does not know"),
        ("%F %é", "does not know"),
        ("yyyy-MM-dd", "no directive"),
        ("%%", "no directive"),
    ],
)
def test_a_format_that_would_lose_a_part_is_refused(featcol, format, mention):
    read(featcol, format, ["1"]).fails(BAD_SPEC, 'field "v"', mention)


@pytest.mark.parametrize(
    ("format", "cell", "mention"),
    [
        ("%Y-%j", "2023-366", "exists"),
        ("%Y-%W-%u", "2021-00-1", "exists"),
        ("%Y-%W-%u", "2021-53-1", "exists"),
        ("%F %j", "2024-03-09 070", "contradict"),
        ("%F %H:%m", "2024-03-09 14:05", "contradict"),
        ("%F", "24-03-09", "four digits"),
        ("%2Y-%m", "24-03", "four digits"),
        ("%I %p", "14 PM", "does not match"),
        ("%T.%f", "14:05:59.", "does not match"),
        ("%T%z", "14:05:59+2400", "does not match"),
        ("%T%z", "14:05:59+0160", "does not match"),
        ("%s", "9" * 19, "does not match"),
    ],
)
def test_a_cell_that_is_no_one_time_is_a_bad_row(featcol, format, cell, mention):
    read(featcol, format, [cell]).fails(BAD_DATA, "input.csv:2:", mention)
