"""Schedules against a plain minute-by-minute oracle, and as people write them."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.routines.cron import Cron
from lookout.routines.schedule import Schedule, Timetable
from lookout.system.errors import Refusal
from lookout.system.shapes import rfc3339

NOW = datetime(2027, 1, 1, tzinfo=UTC).timestamp()
# Changes of an hour, half an hour, two hours and a whole day; at midnight; in the south; and none at all.
ZONES = [
    "America/New_York",
    "Europe/London",
    "Europe/Dublin",
    "Australia/Lord_Howe",
    "Antarctica/Troll",
    "America/Santiago",
    "America/Havana",
    "America/Nuuk",
    "Africa/Casablanca",
    "Pacific/Chatham",
    "Pacific/Apia",
    "Asia/Kathmandu",
    "UTC",
]


def table(now=NOW, **schedule):
    return Timetable.of(Schedule(**schedule), ZoneInfo("UTC"), now)


def fires(after, count=3, **schedule):
    moments = table(**schedule).upcoming(datetime.fromisoformat(after).timestamp(), count)
    return [rfc3339(moment)[:16] for moment in moments]


@st.composite
def field(draw, low, high, mostly_any=False):
    """A cron field, with the values that it means."""
    form = draw(st.sampled_from(["any"] * (8 if mostly_any else 1) + ["step", "list", "range"]))
    if form == "any":
        return "*", set(range(low, high + 1))
    if form == "step":
        step = draw(st.integers(2, high // 2))
        return f"*/{step}", set(range(low, high + 1, step))
    near_changes = st.integers(low, low + 3)
    values = sorted(draw(st.sets(near_changes | st.integers(low, high), min_size=1, max_size=3)))
    if form == "range":
        return f"{values[0]}-{values[-1]}", set(range(values[0], values[-1] + 1))
    return ",".join(map(str, values)), set(values)


LINES = st.tuples(field(0, 59), field(0, 23), field(1, 28, True), field(1, 12, True), field(0, 6, True))


def matches(line, wall):
    (_, minutes), (_, hours), (day_text, days), (_, months), (weekday_text, weekdays) = line
    if wall.minute not in minutes or wall.hour not in hours:
        return False
    step = int(day_text[2:] or 1) if day_text.startswith("*") else None
    on_day = (wall.day - 1) % step == 0 if step else wall.day in days
    on_weekday = wall.isoweekday() % 7 in weekdays
    both = day_text.startswith("*") or weekday_text.startswith("*")
    day = (on_day and on_weekday) if both else (on_day or on_weekday)
    return day and wall.month in months


def oracle(line, zone, start, end):
    """Watch the wall clock. A minute fires if the clock reaches or jumps past a time of the line for the first time,
    or, for a line of every hour, shows it again."""
    every_hour, minute = len(line[1][1]) == 24, timedelta(minutes=1)
    seen = datetime.fromtimestamp(start - 4 * 3600, zone).replace(tzinfo=None)
    for instant in range(start - 4 * 3600, end + 1, 60):
        wall = datetime.fromtimestamp(instant, zone).replace(tzinfo=None)
        due = every_hour and wall <= seen and matches(line, wall)
        while seen < wall:
            seen += minute
            due = due or matches(line, seen)
        if due and instant > start:
            yield instant


@cache
def changes_in(zone, year):
    first = int(datetime(year, 1, 1, tzinfo=UTC).timestamp())
    days = range(first, first + 366 * 86400, 86400)
    offset = [datetime.fromtimestamp(day, zone).utcoffset() for day in days]
    return [day for day, before, after in zip(days, offset, offset[1:], strict=False) if before != after] or [
        first
    ]


@settings(max_examples=120)
@given(
    LINES,
    st.sampled_from(ZONES),
    st.integers(2010, 2045) | st.just(2011),
    st.integers(0, 3),
    st.integers(-720, 1440),
)
def test_cron_agrees_with_a_minute_by_minute_oracle_around_every_kind_of_clock_change(
    line, name, year, which, shift
):
    zone = ZoneInfo(name)
    changes = changes_in(zone, year)
    start = changes[-which % len(changes)] + shift * 60
    expected = list(oracle(line, zone, start, start + 2 * 86400))

    timetable = table(cron=" ".join(text for text, _ in line), zone=name)

    *found, following = timetable.upcoming(start, len(expected) + 1)
    assert found == expected and following > start + 2 * 86400
    # Starting afresh at any fire, as a restart does, gives the same next one.
    assert [timetable.next(each) for each in found[:40]] == [*found[1:], following][: len(found[:40])]


@settings(max_examples=60)
@given(field(0, 59), field(0, 23))
def test_the_shortest_gap_is_the_shortest_between_real_fires(minute, hour):
    cron = Cron(f"{minute[0]} {hour[0]} * * *")
    times = table(cron=f"{minute[0]} {hour[0]} * * *").upcoming(NOW, len(minute[1]) * len(hour[1]) + 1)
    assert cron.shortest_gap() * 60 == min(later - earlier for earlier, later in pairwise(times))


def test_a_skipped_time_fires_when_the_change_is_over_and_a_repeated_one_fires_once():
    zone = "America/New_York"
    assert fires("2027-03-14T00:00Z", 2, cron="30 2 * * *", zone=zone) == [
        "2027-03-14T07:00",
        "2027-03-15T06:30",
    ]
    assert fires("2027-11-07T00:00Z", 2, cron="30 1 * * *", zone=zone) == [
        "2027-11-07T05:30",
        "2027-11-08T06:30",
    ]
    assert fires("2027-11-07T06:10Z", 1, cron="30 1 * * *", zone=zone) == ["2027-11-08T06:30"]
    assert fires("2027-11-07T05:20Z", 2, cron="*/30 1 * * *", zone=zone) == [
        "2027-11-07T05:30",
        "2027-11-08T06:00",
    ]
    assert fires("2027-01-01T00:00Z", at="2027-03-14T02:30", zone=zone) == ["2027-03-14T07:00"]
    assert fires("2027-01-01T00:00Z", at="2027-11-07 01:30", zone=zone) == ["2027-11-07T05:30"]


@pytest.mark.parametrize(("line", "minutes"), [("*/15 * * * *", 15), ("@hourly", 60), ("20 0-23 * * *", 60)])
def test_a_line_of_every_hour_keeps_its_rhythm_when_the_clocks_go_back(line, minutes):
    night = datetime(2027, 11, 7, 3, tzinfo=UTC).timestamp()
    times = table(cron=line, zone="America/New_York").upcoming(night, 24)
    assert {later - earlier for earlier, later in pairwise(times)} == {minutes * 60}


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("  0\t9  * *   MoN-fRi\r\n", "0 9 * * 1-5"),
        ("0 9 ? * Monday - Friday", "0 9 * * 1-5"),
        ("0 9 * * mon, tues, Thurs", "0 9 * * 1,2,4"),
        ("0 9 * * fri-mon", "0 9 * * 0,1,5,6"),
        ("0 9 * * sat-sun", "0 9 * * 0,6"),
        ("0 22-2 * * 7", "0 0,1,2,22,23 * * 0"),
        ("0 0 1 January,sept *", "0 0 1 1,9 *"),
        ("0 0 1 nov-feb *", "0 0 1 1,2,11,12 *"),
        ("0 0 * * fri#2", "0 0 * * 5#2"),
        (" @Daily ", "0 0 * * *"),
        ("@weekly", "0 0 * * 0"),
    ],
)
def test_lines_read_as_people_write_them(written, plain):
    assert table(cron=written).upcoming(NOW, 30) == table(cron=plain).upcoming(NOW, 30)
    assert table(cron=written).words()


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        ({"cron": "0 9 * * mon-fri", "zone": " europe/paris"}, "Every weekday at 09:00 (Europe/Paris)"),
        (
            {"cron": "30 8,17 * * *", "zone": "America/New York"},
            "Every day at 08:30 and 17:30 (America/New_York)",
        ),
        ({"cron": "*/15 * * * *"}, "Every 15 minutes (UTC)"),
        ({"cron": "0 0 L * *"}, "At 00:00 on the last day of every month (UTC)"),
        ({"every_minutes": 120}, "Every 2 hours"),
        ({"at": "17:00", "zone": "Asia/Tokyo"}, "Once, Fri 1 Jan 2027 at 17:00 (Asia/Tokyo)"),
        ({"at": "8:00", "zone": "Asia/Tokyo"}, "Once, Sat 2 Jan 2027 at 08:00 (Asia/Tokyo)"),
        ({"at": "2027-02-01t12:00:00z"}, "Once, Mon 1 Feb 2027 at 12:00 (UTC)"),
    ],
)
def test_a_schedule_is_said_back_in_words(schedule, words):
    assert table(**schedule).words() == words


@pytest.mark.parametrize(
    ("schedule", "code", "cause"),
    [
        ({"cron": "0 0 30 2 *"}, "never_fires", "no month"),
        ({"cron": "0 0 31 apr,jun *"}, "never_fires", "no month"),
        ({"cron": "61 0 * * *"}, "invalid_cron", "minute"),
        ({"cron": "0 0 32 * *"}, "invalid_cron", "day-of-month"),
        ({"cron": "0 0 * 13 *"}, "invalid_cron", "month"),
        ({"cron": "0 0 * * someday"}, "invalid_cron", "day-of-week"),
        ({"cron": "*/0 * * * *"}, "invalid_cron", "minute"),
        ({"cron": "0 0 0 * * *"}, "invalid_cron", "6 fields"),
        ({"cron": ""}, "invalid_cron", "0 fields"),
        ({"cron": "@reboot"}, "invalid_cron", "shorthand"),
        ({"cron": "@daily", "zone": "Mars/Olympus"}, "invalid_zone", "Mars/Olympus"),
        ({"cron": "@daily", "zone": "../../etc/passwd"}, "invalid_zone", "no time zone"),
        ({"at": "2026-12-31T23:59Z"}, "past_time", "2027-01-01 00:00"),
        ({"at": "tomorrow"}, "invalid_time", "tomorrow"),
        ({"at": "2027-02-30T10:00"}, "invalid_time", "2027-02-30"),
        ({"at": "2027-02-03"}, "invalid_time", "with a time"),
        ({"at": "25:00"}, "invalid_time", "25:00"),
        ({"at": "9999-12-31T23:59"}, "invalid_time", "9999"),
    ],
)
def test_a_bad_schedule_is_refused_with_its_cause(schedule, code, cause):
    with pytest.raises(Refusal) as refused:
        table(**schedule)
    assert refused.value.code == code and cause in refused.value.message


@pytest.mark.parametrize(
    ("line", "gap"),
    [
        ("*/25 * * * *", 10),
        ("0,7 9 1 1 *", 7),
        ("5,55 9,10 * * *", 10),
        ("2,58 0,23 * * *", 4),
        ("2,58 0,23 * * mon", 56),
        ("2,58 0,23 1,31 * *", 4),
        ("0 0 29 2 *", 1440),
    ],
)
def test_the_floor_sees_gaps_across_hours_and_midnights(line, gap):
    assert Cron(line).shortest_gap() == gap
    table(cron=line).keep_to(gap, "")
    with pytest.raises(Refusal, match=f"{gap} minutes apart"):
        table(cron=line).keep_to(gap + 1, "")
