"""Who may set up what, and a model's own tool."""

import json

from tests.routines.rig import HOUR, Rig
from tests.support.model_server import call


def results(host, chat):
    return [entry["text"] for entry in host.entries(chat, "result")]


def test_an_agent_creates_edits_lists_pauses_and_deletes_its_routine(rig, host, model):
    made = {
        "name": "Digest",
        "prompt": "Read my mail. Be brief.",
        "cron": "0 9 * * mon-fri",
        "zone": "Europe/Paris",
    }
    model.script(
        call("Routine", action="create", paused=True, **made),
        call("Routine", action="edit", name="digest", old="Be brief.", new="Always report back."),
        call("Routine", action="edit", name="digest", old="absent", new="x"),
        call("Routine", action="edit", name="digest", cron="0 8 * * *"),
        call("Routine", action="resume", name="Digest"),
        call("NothingToReport"),
    )
    host.say(rig.chat, "Every weekday at 9, but keep it paused.")

    created, edited, missed, moved, resumed, not_a_run = results(host, rig.chat)
    assert "Digest (paused): Every weekday at 09:00 (Europe/Paris)" in created and "Would fire: " in created
    assert "Read my mail. Always report back." in edited and "is not in the prompt" in missed
    assert "Every day at 08:00 (Europe/Paris)" in moved and "Next fires: " in resumed
    assert "not a routine's run" in not_a_run
    verbs = [row["data"]["verb"] for row in rig.rows("routine_changed")]
    assert verbs == ["Added", "Changed", "Changed", "Resumed"]

    [routine] = host.call("routines", agent="scout")["routines"]
    usage = rig.fire(routine)["usage"]
    model.script(call("Routine", action="list"), call("Routine", action="delete", name="Digest"))
    host.say(rig.chat, "What does it cost? Then delete it.")
    assert f"it read {usage['input'] + usage['cacheRead']:,} tokens" in results(host, rig.chat)[-2]
    assert (
        "in the main chat" in results(host, rig.chat)[-2]
        and "Skipped since: 0" in results(host, rig.chat)[-2]
    )
    assert host.call("routines")["routines"] == [] and model.breaks() == []


def test_limits_hold_on_every_way_in(rig, host):
    def refusal(schedule, **given):
        fields = {"agent": rig.agent, "name": "New", "prompt": "Go.", "schedule": schedule} | given
        return host.refused("create_routine", **fields)["code"]

    assert refusal({"everyMinutes": 14}) == refusal({"cron": "*/25 * * * *"}) == "too_frequent"
    assert refusal({"everyMinutes": 4}, runsIn="own") == "too_frequent"
    assert refusal({}) == refusal({"everyMinutes": 15, "cron": "@daily"}) == "invalid_input"
    assert (
        refusal({"cron": "@daily"}, prompt=" ") == refusal({"cron": "@daily"}, agent=None) == "invalid_input"
    )
    assert refusal({"webhook": {"publicKey": "whpk_short"}}) == "invalid_key"
    frequent = rig.create({"everyMinutes": 5}, runsIn="own", paused=True)
    assert host.refused("configure_routine", routine="Watch", runsIn="chat")["code"] == "too_frequent"
    assert refusal({"cron": "@daily"}, name=" WATCH ") == "name_taken"
    assert rig.read(frequent)["runsIn"] == "own"

    reminder = rig.create(rig.once_in(HOUR), name="Reminder", requestId="one")
    assert rig.create(rig.once_in(HOUR), name="Reminder", requestId="one")["routine"] == reminder["routine"]
    for number in range(48):
        rig.create({"cron": "@yearly"}, name=f"Routine {number}", paused=True)
    assert refusal({"cron": "@daily"}) == "too_many_routines"
    rig.fire(reminder)
    rig.create(name="In place of the reminder")
    assert len(host.call("routines", agent=rig.agent)["routines"]) == 50


def test_a_model_reaches_only_its_own_routines_and_never_a_webhook(rig, host, model):
    theirs, hook = Rig(host, "Other").create(name="Theirs"), rig.create({"webhook": {}}, name="Alerts")
    new = {"name": "New", "prompt": "Go.", "schedule": {"cron": "@daily"}}
    attempts = [
        ("routine", {"routine": theirs["routine"]}),
        ("delete_routine", {"routine": theirs["routine"]}),
        ("create_routine", new | {"agent": "Other"}),
        ("create_routine", new | {"schedule": {"webhook": {}}}),
        ("configure_routine", {"routine": "Alerts", "schedule": {"cron": "@daily"}}),
        ("delete_routine", {"routine": "Alerts"}),
        ("new_webhook_secret", {"routine": "Alerts"}),
        ("test_check", {"check": {"command": "true", "when": "fails"}}),
    ]
    script = "; ".join(f"lookout call {name} '{json.dumps(given)}'" for name, given in attempts)
    model.script(call("Bash", command=f"{script}; lookout call routines; env"))

    host.say(rig.chat, "Go.")

    [printed] = results(host, rig.chat)
    assert printed.count("not_allowed") == len(attempts) and "Alerts" in printed and "Theirs" not in printed
    assert hook["webhook"]["secret"] not in printed and "WEBHOOK_SECRET" not in printed


def test_a_models_routine_is_no_way_round_ask_or_plan_mode(rig, host, model):
    create = call(
        "Routine", action="create", name="W", prompt="Go.", everyMinutes=15, check="touch ran", when="fails"
    )
    host.call("configure", chat=rig.chat, mode="plan")
    model.script(create, call("Routine", action="list"))
    host.say(rig.chat, "Go.")
    assert "plan mode" in results(host, rig.chat)[0] and results(host, rig.chat)[1] == "You have no routines."

    host.call("configure", chat=rig.chat, mode="ask")
    model.script(create)
    assert host.say(rig.chat, "Go.")["questions"][0]["arguments"]["check"] == "touch ran"
    host.call("answer", chat=rig.chat, answer="allow")
    host.until(rig.chat, lambda chat: chat["state"] == "done")
    [routine] = host.call("routines")["routines"]
    assert rig.fire(routine)["state"] == "quiet"

    (rig.home / "ran").unlink()
    host.call("configure", chat=rig.chat, mode="plan")
    assert "plan mode" in rig.fire(routine)["reason"] and not (rig.home / "ran").exists()


def test_a_project_chat_carries_little_for_its_routines(host, model, repo):
    model.script(call("Routine", action="create", name="CI", prompt="Is it green?", everyMinutes=15))
    chat = host.run(repo)["chat"]
    carried = [each for each in model.requests[0].definitions if "outine" in json.dumps(each)]
    assert len(json.dumps(carried, separators=(",", ":"))) < 1200
    assert host.call("routines", chat=chat)["routines"][0]["name"] == "CI"
