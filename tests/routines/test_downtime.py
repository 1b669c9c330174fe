"""Sleeps and crashes: each due time is accounted for exactly once."""

import random
from collections import Counter

from tests.routines.rig import DAY, HOUR, MINUTE, Rig, seconds
from tests.support.host import eventually
from tests.support.model_server import Hold


def test_a_routine_for_once_runs_late_within_a_day_and_is_missed_after_that(new_host):
    rig = Rig(host := new_host())
    soon = rig.create(rig.once_in(5 * MINUTE), name="Invoice")
    rig.off_for(15 * MINUTE)
    assert [(run["state"], run["late"]) for run in rig.rested(soon)["runs"]] == [("ran", True)]

    lost = rig.create(rig.once_in(5 * MINUTE), name="Call back")
    rig.off_for(3 * DAY)
    assert rig.states(lost) == ["missed"] and len(host.model.requests) == 1
    host.say(rig.chat, "Morning.")
    assert '"Call back" did not run' in host.model.requests[1].last
    assert "missed, because Lookout was off" in host.model.requests[1].last


def test_a_restart_between_the_two_half_pasts_fires_once(new_host):
    rig = Rig(new_host())
    year = 2027 if rig.now() < seconds("2027-11-07T00:00Z") else 2055  # The same calendar.
    rig.go_to(f"{year}-11-07T05:00Z")
    routine = rig.create({"cron": "30 1 * * *", "zone": "America/New_York"})
    rig.fire(routine)
    rig.off_for(40 * MINUTE)
    rig.go_to(f"{year}-11-07T06:31Z")
    assert [run["due"] for run in rig.rested(routine)["runs"]] == [f"{year}-11-07T05:30:00.000Z"]


def test_a_cut_off_check_is_not_run_again_and_a_later_time_still_catches_up(new_host):
    rig = Rig(new_host())
    began = rig.home / "began"
    check = {"command": "echo >> began; test -e on || sleep 600; echo news", "when": "output"}
    routine = rig.create(check=check)
    rig.come_due(routine)
    eventually(lambda: began.exists() and began.read_text())
    rig.host.kill()
    (rig.home / "on").touch()

    rig.off_for(HOUR + 10 * MINUTE)

    late, cut_off = rig.rested(routine)["runs"]
    assert (cut_off["state"], cut_off["reason"]) == (
        "skipped",
        "its check broke: Lookout stopped while it ran",
    )
    assert (late["state"], late["late"], began.read_text()) == ("ran", True, "\n\n")


def test_over_a_month_of_sleeps_and_crashes_each_due_time_is_accounted_for_exactly_once(new_host):
    rig, dice = Rig(host := new_host()), random.Random(7)
    # The same days and hours each time, with a change of the clocks among them.
    rig.go_to("2055-03-01T00:10Z")
    start = rig.now()
    routines = [
        rig.create({"cron": "30 2 * * *", "zone": "America/New_York"}, name="Nightly"),
        rig.create({"everyMinutes": 420}, name="Skipping", missed="skip"),
        rig.create(
            {"cron": "0 */6 * * *"},
            name="Checked",
            check={"command": "echo $((RANDOM % 2))", "when": "changes"},
        ),
        rig.create({"everyMinutes": 600}, name="Apart", runsIn="own"),
    ]
    record = [{} for _ in routines]

    def collect():
        """Gives the next time that any of them is due."""
        rested = [rig.rested(routine) for routine in routines]
        for read, runs in zip(rested, record, strict=True):
            runs |= {run["run"]: run for run in read["runs"]}
        return min(seconds(read["fires"][0]) for read in rested)

    step, next_time = 0, collect()
    while rig.now() < start + 30 * DAY:
        step += 1
        if step % 30 == 8:  # A crash in the middle of a run.
            host.model.script(hold := Hold(), when='routine "Apart"')
            rig.change(routines[3], paused=False)
            rig.come_due(routines[3])
            assert hold.reached.wait(30)
            rig.off_for(dice.uniform(0, 2 * DAY))
        elif step % 30 == 22:  # A crash as a time comes, wherever that catches it.
            rig.go_to(next_time)
            rig.off_for(dice.uniform(0, HOUR))
        elif (roll := dice.random()) < 0.4:
            host.advance(dice.uniform(0, 2 * DAY))
        elif roll < 0.5:
            rig.change(dice.choice(routines), paused=dice.random() < 0.5)
        else:
            rig.go_to(next_time)
        next_time = collect()

    for routine, runs in zip(routines, record, strict=True):
        first = routine["fires"][0]
        after = seconds(first) - 60 * routine["schedule"].get("everyMinutes", 1)
        due = host.call("preview_schedule", schedule=routine["schedule"], after=after, count=200)["fires"]
        due = due[: due.index(rig.read(routine)["fires"][0])]
        covered = [[each for each in due if run["due"] <= each <= run["lastDue"]] for run in runs.values()]
        assert Counter(each for times in covered for each in times) == Counter(due) and len(due) >= 29
        assert [len(times) for times in covered] == [run["times"] for run in runs.values()]
        assert all(run["reason"] for run in runs.values() if run["state"] in ("skipped", "missed"))
        rows = rig.rows("routine", routine["ownChat"])
        turns = Counter(row["data"]["run"] for row in rows if row["data"]["routine"] == routine["routine"])
        assert turns == Counter(id for id, run in runs.items() if run["state"] == "ran")
    assert {run["state"] for runs in record for run in runs.values()} >= {"ran", "missed", "skipped", "quiet"}
    assert "Traceback" not in host.log()
