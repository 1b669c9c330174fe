"""Routines under an agent's switches, limits and plans, and as the lead of its chats."""

from tests.routines.rig import HOUR, Rig, seconds
from tests.support.host import eventually
from tests.support.model_server import Hold, call, fail, say


def test_a_paused_agent_skips_its_routines_and_a_run_that_the_pause_cut_goes_on(rig, host, model):
    routine = rig.create()
    model.script(hold := Hold())
    rig.come_due(routine)
    assert hold.reached.wait(30)

    host.call("pause", agent=rig.agent)

    assert rig.fire(routine)["reason"] == "the agent was paused"
    assert host.refused("run_routine", routine="Watch")["code"] == "routine_held"
    host.call("resume", agent=rig.agent)
    host.settled(rig.chat)
    assert rig.states(routine) == ["ran", "skipped"]


def test_an_agent_that_only_you_edit_lists_its_routines_and_changes_none(rig, host, model):
    rig.create()
    host.call("lock_agent", agent=rig.agent, locked=True)
    model.script(*(call("Routine", action=action, name="Watch") for action in ("list", "pause", "delete")))
    host.say(rig.chat, "Go.")
    assert [entry["failed"] for entry in host.entries(rig.chat, "result")] == [False, True, True]


def test_past_its_daily_limit_an_agents_routines_are_skipped(rig, host, model):
    routine = rig.create({"cron": "0 1,2 * * *"})
    rig.go_to((rig.now() // 86400 + 1) * 86400 - 60)
    rig.rested(routine)
    host.call("set_limits", agent=rig.agent, dayTokens=50_000)
    model.script(say("Costly.", usage=(60_000, 0, 0, 10)))
    assert rig.fire(routine)["state"] == "ran"
    assert "limit of 50,000 tokens a day" in rig.fire(routine)["reason"]


def test_a_run_that_waits_behind_the_turn_that_reaches_the_limit_is_skipped_too(rig, host, model):
    rig.go_to((rig.now() // 86400 + 1) * 86400 + 60)
    routine = rig.create()
    host.call("set_limits", agent=rig.agent, dayTokens=50_000)
    model.script(hold := Hold(say("Costly.", usage=(60_000, 0, 0, 10))))
    host.call("steer", chat=rig.chat, message="Think hard.")
    assert hold.reached.wait(30)
    rig.come_due(routine)
    assert rig.read(routine)["runs"][0]["state"] == "waiting"

    hold.release()

    assert host.settled(rig.chat)["state"] == "done"
    [run] = rig.read(routine)["runs"]
    assert run["state"] == "skipped" and "limit of 50,000 tokens a day" in run["reason"]


def test_its_own_chat_starts_a_chat_hears_its_end_and_messages_the_agent(rig, host, model, repo):
    routine = rig.create(name="Lead", runsIn="own")
    model.script(
        call("Delegate", project=str(repo), prompt="Fix it.", title="Fix"),
        call("NothingToReport"),
        when="Look around.",
    )
    model.script(hold := Hold("Fixed."), when="Fix it.")
    model.script(call("Steer", to="Scout", message="The fix landed."), "Passed on.", when="Fixed.")
    rig.fire(routine)
    assert host.call("agent", agent="Scout")["status"] == "Waiting on 1 chat"

    hold.release()

    [message] = eventually(lambda: host.entries(rig.chat, "message"))
    assert (message["sender"]["name"], message["text"]) == ("Lead", "The fix landed.")
    assert eventually(lambda: rig.rows("routine_report"))[0]["data"]["report"] == "Passed on."


def test_five_routines_that_meet_a_spent_plan_share_one_wait_and_run_when_it_is_back(new_host):
    rig = Rig(host := new_host())
    routines = [
        rig.create({"cron": "0 * * * *"}, name=f"Watch {number}", runsIn="own") for number in range(5)
    ]
    host.model.script(*[fail("spent", retry_after=1.5 * HOUR)] * 5)
    rig.come_due(routines[0])
    eventually(lambda: all(rig.read(each)["trouble"] == "Waiting for its plan" for each in routines))
    host.model.reset()

    rig.come_due(routines[0])
    assert rig.read(routines[0])["runs"][0]["reason"] == "its chat was waiting for its plan"
    host.advance(0.75 * HOUR)

    assert [rig.states(each) for each in routines] == [["ran", "skipped"]] * 5
    assert len(host.call("notifications")["notifications"]) <= 1


def test_in_a_chat_that_stops_on_a_spent_plan_the_next_try_waits_for_the_reset(new_host, repo):
    rig = Rig(host := new_host())
    chat = host.run(repo)["chat"]
    routine = host.call("create_routine", chat=chat, name="Later", prompt="Go.", schedule=rig.once_in(HOUR))
    host.model.script(fail("spent", retry_after=5 * HOUR))
    assert rig.fire(routine)["state"] == "failed"
    again = seconds(rig.read(routine)["triesAgain"])
    assert again > rig.now() + 4 * HOUR
    rig.go_to(again + 1)
    assert rig.states(routine) == ["failed", "ran"]
