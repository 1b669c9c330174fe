"""Headers into windows, readings into a forecast, and moments into local days."""

import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lookout.store.zone import day_of, next_midnight
from lookout.usage.forecast import Reading, Tank, burned, forecast
from lookout.usage.signals import windows_in

HOUR = 3600


def read(headers):
    found = windows_in(headers, "p/m", 0)
    return [
        (each.name, each.model, each.used, each.resets_at and round(each.resets_at / 60)) for each in found
    ]


def test_every_providers_headers_give_windows():
    soon = time.time() + 2 * HOUR
    iso, epoch = datetime.fromtimestamp(soon, UTC).isoformat(), str(int(soon))
    unified, codex = "anthropic-ratelimit-unified-", "x-codex-primary-"
    assert read({f"{unified}5h-utilization": "0.25", f"{unified}5h-reset": iso}) == [("5h", "", 25, 120)]
    windowless = {f"{unified}status": "rejected", f"{unified}reset": epoch}
    assert read(windowless | {f"{unified}representative-claim": "five_hour"}) == [("5h", "", 100, 120)]
    assert read(windowless | {f"{unified}representative-claim": "seven_day_opus"})[0][1] == "p/m"
    weekly = {f"{codex}used-percent": "12.5", f"{codex}window-minutes": "10079", f"{codex}reset-at": epoch}
    assert read(weekly) == [("7d", "", 12.5, 120)]
    rate = {
        "x-ratelimit-limit-tokens": "200",
        "x-ratelimit-remaining-tokens": "50",
        "x-ratelimit-reset-tokens": "6m0s",
    }
    assert read(rate) == [("tokens", "p/m", 75, 6)]
    own = {
        f"anthropic-ratelimit-input-tokens-{name}": value
        for name, value in (("limit", "10"), ("remaining", "9"))
    }
    assert read(own) == [("input-tokens", "p/m", 10, None)]


@pytest.mark.parametrize("value", ["-1", "", "nan", "inf", "soon"])
def test_a_header_that_is_no_amount_gives_no_window(value):
    names = ("x-ratelimit-limit-tokens", "x-ratelimit-remaining-tokens", "x-codex-primary-used-percent")
    assert read(dict.fromkeys([*names, "anthropic-ratelimit-unified-5h-utilization"], value)) == []


def test_burn_counts_across_a_reset_and_not_twice_for_a_late_reply():
    assert burned([Reading(at, used) for at, used in enumerate([80, 90, 89, 91, 4, 10])]) == 21


def test_accounts_drain_as_one_and_a_reset_in_time_saves_them():
    pace = [Reading(-HOUR, 10), Reading(0, 60)]
    both = forecast("5h", [Tank(40, 4 * HOUR, pace), Tank(60, 3 * HOUR, [])], 0)
    assert (both.rate_per_hour, both.empty_at, both.reopens_at) == (50, 2 * HOUR, 3 * HOUR)
    refilled = forecast("5h", [Tank(40, 9 * HOUR, pace), Tank(60, HOUR, [])], 0)
    assert (refilled.empty_at, refilled.reopens_at) == (pytest.approx(3.8 * HOUR), 9 * HOUR)
    assert forecast("5h", [Tank(40, HOUR / 2, pace)], 0).empty_at is None
    assert forecast("5h", [Tank(40, None, [Reading(-HOUR, 60), Reading(0, 60)])], 0).empty_at is None


ZONES = ["America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Asia/Kathmandu"]


@pytest.mark.parametrize("zone", [ZoneInfo(name) for name in ZONES], ids=ZONES)
def test_a_year_of_midnights_each_begin_the_next_local_day(zone):
    moment = datetime(2027, 1, 1, 12, tzinfo=zone).timestamp()
    for _ in range(366):
        midnight = next_midnight(moment, zone)
        assert day_of(midnight - 1, zone) == day_of(moment, zone) < day_of(midnight, zone)
        moment = midnight


@given(st.lists(st.tuples(st.floats(0, 100), st.none() | st.floats(1, 1e6)), min_size=1, max_size=4))
def test_a_plan_never_reopens_before_it_is_empty(accounts):
    pace = [Reading(-HOUR, 0), Reading(0, 30)]
    found = forecast("5h", [Tank(left, reset, pace) for left, reset in accounts], 0)
    assert found.reopens_at is None or 0 <= found.empty_at < found.reopens_at
