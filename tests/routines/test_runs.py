"""A routine's runs: quiet turns, waits, overlaps, failures, and a chat of its own."""

import base64

from tests.routines.rig import DAY, HOUR, MINUTE, seconds
from tests.support.host import eventually
from tests.support.model_server import Hold, call, fail, say

PNG = b"\x89PNG\r\n\x1a\n"


def test_a_run_is_a_quiet_turn_that_may_have_nothing_to_report(rig, host, model):
    routine = rig.create({"cron": "0 9 * * *", "zone": "Asia/Tokyo"}, name="Morning summary")
    assert routine["words"] == "Every day at 09:00 (Asia/Tokyo)" and routine["fires"][0].endswith(
        "T00:00:00.000Z"
    )
    model.script(
        say("Two things need you.", usage=(900, 0, 0, 10)), say("All quiet.", call("NothingToReport")), ""
    )

    first, second, third = rig.fire(routine), rig.fire(routine), rig.fire(routine)

    assert "Look around." in model.requests[0].last and "Morning summary" in model.requests[0].last
    assert [run["due"] for run in (first, second, third)] == routine["fires"]
    assert [(run["state"], run["nothingToReport"]) for run in (first, second, third)] == [
        ("ran", False),
        ("ran", True),
        ("ran", True),
    ]
    assert first["usage"]["input"] == 900 and len(model.requests) == 3
    assert [row["title"] for row in rig.rows("routine")] == ["Routine Morning summary"] * 3
    assert [row["turn"] for row in rig.rows("routine_quiet")] == [2, 3]
    assert not host.settled(rig.chat)["unread"] and rig.notified() == [] and model.breaks() == []


def test_a_fire_waits_behind_the_users_turn_and_skips_while_its_last_run_is_going(rig, host, model):
    routine = rig.create()
    users, routines = Hold("Here you go."), Hold("Looked.")
    model.script(users, routines)
    host.call("steer", chat=rig.chat, message="A long job.")
    model.wait_for(1)

    rig.come_due(routine)
    rig.come_due(routine)
    users.release()
    told = model.wait_for(2).last
    rig.come_due(routine)
    assert host.refused("run_routine", routine="watch")["code"] == "routine_busy"
    routines.release()

    assert "Look around." not in model.requests[0].last
    assert "skipped, because its chat was busy in a turn" in told
    assert rig.states(routine) == ["ran", "skipped", "skipped"]
    assert rig.read(routine)["runs"][0]["reason"] == "its last run was still going"


def test_a_time_lost_to_an_outage_says_so(rig, host, model):
    routine = rig.create()
    rig.fire(routine)
    model.script(hold := Hold(fail("drop")), *[fail("drop")] * 8)
    rig.come_due(routine)
    hold.reached.wait()
    due = seconds(rig.read(routine)["fires"][0])
    rig.go_to(due - 210)  # Eight waits take 183 seconds at most, and the ninth ends after 227 at least.
    hold.release()

    def next_try():
        until = host.call("check", chat=rig.chat)["until"]
        return until and seconds(until) > rig.now() and seconds(until)

    while (again := eventually(next_try)) < due:
        rig.go_to(again)
    rig.go_to(due)
    reason = rig.read(routine)["runs"][0]["reason"]
    host.call("stop", chat=rig.chat)
    assert reason == "its chat was waiting for the network"


def test_a_waiting_run_outlasts_a_stop_and_a_start_over(rig, host, model):
    routine = rig.create()
    for operation in ("stop", "start_over"):
        model.script(hold := Hold())
        host.call("steer", chat=rig.chat, message="A long job.")
        hold.reached.wait()
        rig.come_due(routine)
        host.call(operation, **({"chat": rig.chat} if operation == "stop" else {"agent": rig.agent}))
        host.advance(MINUTE)
        latest = rig.rested(routine)["runs"][0]
        assert (latest["state"], latest["inChat"]) == ("ran", host.call("agent", agent=rig.agent)["chat"])
    assert rig.states(routine) == ["ran", "ran"]


def test_a_routine_for_once_tries_four_more_times_and_notifies_of_each_failure(rig, host, model):
    routine = rig.create(rig.once_in(HOUR))
    model.script(*[fail("sign_in")] * 5)
    rig.come_due(routine)

    waits = []
    while again := (read := rig.rested(routine))["triesAgain"]:
        waits.append(round((seconds(again) - seconds(read["runs"][0]["ended"])) / MINUTE))
        rig.go_to(seconds(again) + 1)

    assert waits == [5, 15, 30, 60] and rig.states(routine) == ["failed"] * 5
    assert [each["title"] for each in rig.notified()] == ['Routine "Watch" failed'] * 5
    assert read["trouble"].startswith("Last run failed") and read["fires"] == []
    assert "Kind of failure: sign in, reported by OpenAI" in model.requests[1].last


def test_a_daily_routine_that_fails_on_monday_tries_once_more_notifies_once_and_runs_on_tuesday(
    rig, host, model
):
    routine = rig.create({"cron": "0 9 * * *"})
    model.script(fail("rejected"), fail("rejected"), "Fine again.", fail("rejected"))

    rig.fire(routine)
    host.advance(5 * MINUTE)
    assert rig.rested(routine)["triesAgain"] is None and len(rig.notified()) == 1
    rig.fire(routine)
    assert rig.read(routine)["trouble"] is None
    rig.fire(routine)

    assert rig.states(routine) == ["failed", "failed", "ran", "failed"] and len(rig.notified()) == 2
    assert [run["attempt"] for run in rig.read(routine)["runs"]] == [0, 0, 1, 0]
    host.call("retry", chat=rig.chat)
    host.settled(rig.chat)
    assert rig.states(routine)[-1] == "ran" and rig.read(routine)["triesAgain"] is None


def test_a_failure_is_not_tried_again_when_the_next_time_comes_first(rig, model):
    routine = rig.create({"everyMinutes": 5}, runsIn="own")
    model.script(fail("rejected"))
    assert rig.fire(routine)["state"] == "failed" and rig.read(routine)["triesAgain"] is None
    assert rig.rows("routine_failed")[0]["data"]["chat"] == routine["ownChat"]


def test_its_own_chat_posts_reports_with_their_charts_and_no_turn(rig, host, model):
    routine = rig.create({"everyMinutes": 10}, name="PR watch", runsIn="own")
    own, chart = routine["ownChat"], rig.home / "chart.png"
    chart.write_bytes(PNG + b"first")
    model.script("Two reviews wait.\n![Load](chart.png) ![Key](../../../lookout.db)")
    model.script(
        say("Let me look.", call("Bash", command="pwd")), say("Nothing new.", call("NothingToReport"))
    )

    rig.fire(routine)
    chart.write_bytes(PNG + b"second")
    rig.fire(routine)

    [report] = rig.rows("routine_report")
    assert report["data"]["report"].startswith("Two reviews wait.") and report["data"]["chat"] == own
    assert list(report["data"]["images"]) == ["chart.png"]
    kept = host.call("attachment", chat=rig.chat, blob=report["data"]["images"]["chart.png"]["blob"])
    assert base64.b64decode(kept["data"]) == PNG + b"first"
    assert str(rig.home) in model.requests[2].last
    main = host.settled(rig.chat)
    assert (main["turn"], main["unread"], host.settled(own)["title"]) == (0, False, "PR watch")

    assert [(each["chat"], each["title"]) for each in main["team"]["work"]] == [(own, "PR watch")]

    for _ in range(12):
        rig.fire(routine)
    host.say(rig.chat, "Anything new?")
    assert model.requests[-1].last.count("reported from its own chat") == 10
    assert len(rig.rows("routine_report")) == 13

    host.call("configure", chat=rig.chat, mode="plan")
    rig.change(routine, name="Reviews")
    assert (host.settled(own)["mode"], host.settled(own)["title"]) == ("plan", "Reviews")
    host.call("delete_thread", chat=own)
    own = rig.fire(routine)["inChat"]
    assert own == rig.read(routine)["ownChat"]
    host.call("delete_routine", routine="reviews")
    assert host.settled(own)["archived"]


def test_a_paused_routine_skips_its_times_and_the_agent_hears_once_it_is_resumed(rig, host, model):
    routine = rig.create(paused=True)
    for _ in range(3):
        rig.come_due(routine)
    host.advance(DAY)
    host.say(rig.chat, "Hello.")
    assert "did not run" not in model.requests[0].last

    assert rig.change(routine, paused=False)["skips"] == 27 and len(model.requests) == 1
    rig.fire(routine)

    assert "27 times: skipped, because the routine was paused" in model.requests[1].last
    assert rig.states(routine) == ["skipped", "ran"] and rig.read(routine)["skips"] == 0
    host.call("archive_agent", agent=rig.agent)
    assert rig.fire(routine)["reason"] == "the agent was archived"


def test_after_a_sleep_it_catches_up_once_or_skips_unless_its_next_time_is_close(rig, host, model):
    catching, skipping = rig.create(name="Catching"), rig.create(name="Skipping", missed="skip")

    host.advance(3 * HOUR + 20 * MINUTE)

    late, missed = rig.rested(catching)["runs"]
    assert (late["state"], late["late"], late["due"]) == ("ran", True, catching["fires"][2])
    assert (missed["state"], missed["times"], missed["reason"]) == ("missed", 2, "Lookout was off")
    assert [(run["state"], run["times"]) for run in rig.read(skipping)["runs"]] == [("missed", 3)]
    host.say(rig.chat, "Hello.")
    told = "".join(request.last for request in model.requests)
    assert told.count("2 times: missed") == told.count("3 times: missed") == told.count("It is late") == 1

    host.advance(HOUR + 35 * MINUTE)
    assert rig.rested(catching)["runs"][0]["reason"] == "Lookout was off until its next time was close"


def test_a_chat_of_the_users_has_five_routines_that_fire_there(rig, host, model, repo):
    chat = host.run(repo)["chat"]
    host.call("mark_read", chats=[chat])
    given = {"chat": chat, "prompt": "Is CI green?", "schedule": {"everyMinutes": 15}}
    routine = host.call("create_routine", name="CI", **given)
    for number in range(4):
        host.call("create_routine", name=f"Other {number}", paused=True, **given)
    assert host.refused("create_routine", name="Sixth", **given)["code"] == "too_many_routines"
    model.script(call("NothingToReport"), "It is green now.")

    assert rig.fire(routine)["inChat"] == chat and not host.settled(chat)["unread"]
    rig.fire(routine)
    assert host.settled(chat)["unread"]
    host.call("delete_thread", chat=chat)
    assert host.call("routines")["routines"] == []
    host.advance(HOUR)
    assert len(model.requests) == 3
