"""An agent starts chats, hears of them and steers them."""

from pathlib import Path

from tests.support.host import KEY, eventually
from tests.support.model_server import Hold, call, fail, say


def chats_of(host, repo):
    return {row["title"]: row for row in host.call("fleet", project=str(repo))["chats"]}


def steer(host, repo, title, **arguments):
    return lambda _: call("Steer", to=chats_of(host, repo)[title]["chat"], **arguments)


def test_chats_that_end_while_their_agent_is_busy_are_one_quiet_turn(host, model, repo, team):
    start = [
        call("Delegate", prompt=f"task {name}", title=name, lane=name, worktree=False)
        for name in ("Alpha", "Beta")
    ]
    lead = team.add(
        "Lead", say("", *start), busy := Hold("Started."), call("Sessions"), "", projects=[str(repo)]
    )
    model.script(alpha := Hold("Alpha is fixed."), when="task Alpha")
    model.script(beta := Hold(fail("sign_in")), when="task Beta")

    host.call("steer", chat=lead, message="Go.")
    busy.reached.wait()
    assert host.call("check", chat=lead)["team"]["waitingOn"] == 2
    alpha.release()
    beta.release()
    rows = [host.settled(row["chat"]) for row in chats_of(host, repo).values()]
    assert {row["team"]["holder"]["name"] for row in rows} == {"Lead"}
    busy.release()
    team.at_rest()

    checked = host.call("check", chat=lead)
    assert (checked["turn"], checked["team"]["waitingOn"]) == (2, 0)
    news = team.seen("Lead")[2].last
    assert "Alpha is fixed." in news and "'Beta'" in news and "failed" in news
    assert "'Alpha' finished, lane Alpha: Alpha is fixed." in team.seen("Lead")[3].results[-1]
    assert "directs this chat" in model.conversation("task Alpha")[0].last


def test_an_agent_answers_a_question_but_never_an_approval(host, model, repo, team):
    lead = team.add(
        "Lead",
        call(
            "Delegate",
            prompt="the task",
            title="Task",
            mode="ask",
            schema={"properties": {"port": {"type": "integer"}}},
        ),
        "Started.",
        steer(host, repo, "Task", action="answer", message="8080"),
        "Answered.",
        steer(host, repo, "Task", action="answer", message="allow"),
        "Left for the user.",
        projects=[str(repo)],
    )
    model.script(
        call("AskUser", question="Which port?"),
        call("Bash", command="touch a"),
        call("Submit", port=8080),
        when="the task",
    )

    host.say(lead, "Go.")
    team.heard("Lead", "Only the user can answer an approval")
    chat = chats_of(host, repo)["Task"]["chat"]
    assert not (repo / "a").exists() and host.entries(chat, "result")[0]["detail"]["by"]["name"] == "Lead"
    host.call("answer", chat=chat, answer="allow")

    assert team.heard("Lead", '{"port": 8080}')


def test_an_agent_steers_retries_stops_and_archives_under_its_own_name(host, model, repo, team):
    model.script(fail("rejected"), "Recovered.", held := Hold("never"), when="the task")
    lead = team.add(
        "Lead",
        call("Delegate", prompt="the task", title="Task"),
        "Started.",
        steer(host, repo, "Task", action="retry", model="openai/other"),
        "Retried.",
        steer(host, repo, "Task", message="One more thing."),
        lambda seen: held.reached.wait() and steer(host, repo, "Task", action="archive")(seen),
        steer(host, repo, "Task", action="configure", model="openai/third"),
        steer(host, repo, "Task", action="stop"),
        lambda _: call("Sessions", action="read", chat=chats_of(host, repo)["Task"]["chat"]),
        steer(host, repo, "Task", action="archive"),
        "Over.",
        projects=[str(repo)],
    )

    host.call("steer", chat=lead, message="Go.")
    checked = host.until(lead, lambda now: now["reply"] == "Over.")

    assert (checked["state"], checked["turn"]) == ("done", 3)
    results = team.seen("Lead")[-1].results
    assert "still at work" in results[3] and "Stopped by Lead." in results[6]
    assert "Lead set model to openai/third" in results[6]
    assert [seen.model for seen in model.conversation("the task")] == ["scripted", "other", "other"]
    assert host.call("fleet", project=str(repo), archived=True)["chats"][0]["title"] == "Task"


def test_news_waits_for_background_work_but_not_for_ever(host, model, repo, team):
    lead = team.add(
        "Lead", call("Delegate", prompt="the task", title="Task"), "Started.", projects=[str(repo)]
    )
    model.script(
        call("Bash", command="mkfifo gate; cat gate", background=True), "Building.", "Built.", when="the task"
    )

    host.say(lead, "Go.")
    host.settled(chats_of(host, repo)["Task"]["chat"])
    host.advance(29 * 60)
    checked = host.call("check", chat=lead)
    assert (checked["turn"], checked["team"]["waitingOn"]) == (1, 1)

    host.advance(61)
    team.heard("Lead", "still working in the background")
    eventually((repo / "gate").exists)
    (repo / "gate").write_text("")
    assert "finished" in team.heard("Lead", "Built.").last


def test_handoff_by_lane_and_a_chat_deleted_while_awaited(host, model, repo, team):
    first, second = team.add("First"), team.add("Second")
    model.script(held := Hold("never"), when="long task")
    for name in ("one", "two"):
        host.run(repo, lane=f"{repo}/{name}"[-90:], title=f"Chat {name}")
    busy = host.delegate(repo, "long task", title="Busy")
    held.reached.wait()

    handed = host.call("handoff", to="First", lanePrefix=f"{repo}/one"[-90:-3], chats=[busy])

    assert len(handed["chats"]) == 3 and host.settled(first)["turn"] == 1
    assert all(f"'Chat {name}'" in team.seen("First")[0].last for name in ("one", "two"))
    assert host.refused("handoff", to="First", chats=[second])["code"] == "agent_chat"

    host.call("handoff", to="Second", chats=[busy])
    assert host.call("check", chat=busy)["team"]["holder"] == {
        "agent": team.ids["Second"],
        "name": "Second",
        "handed": True,
    }
    host.call("delete_thread", chat=busy)
    team.heard("Second", "was stopped")
    host.say(first, "Anything new?")
    assert "no longer in your charge" in team.seen("First")[-1].last


def test_a_lane_keeps_its_project_until_its_chat_is_handed_on(host, repo, team):
    def delegated(**given):
        team.scripts["Lead"][:] = [call("Delegate", prompt="Go.", title="Notes", lane="notes", **given)]
        host.say(lead, "Go on.")
        team.at_rest()
        return [each for each in host.entries(lead, "result") if "chat" in each["detail"]][-1]["detail"][
            "chat"
        ]

    lead = team.add("Lead", projects=[str(repo)])
    team.add("Other")
    chat = delegated(project="Scratch")
    assert delegated() == chat and host.call("check", chat=chat)["turn"] == 2

    host.call("handoff", to="Other", chats=[chat])
    assert delegated(project="Scratch") != chat


def test_attachments_are_never_state_or_credentials(host, model, repo, team):
    def attach(path):
        return call("Delegate", prompt="the task", title="Task", attachments=[str(path)])

    (repo / ".env").write_text("A=1")
    (repo / "innocent.txt").symlink_to(repo / ".env")
    (repo / "notes.md").write_text("ghp_" + "a" * 36)
    refused = [repo / ".env", repo / "innocent.txt", repo / "notes.md", host.home / "logs" / "host.log"]
    lead = team.add("Lead", say("", *map(attach, refused)), attach("spec.md"), projects=[str(repo)])
    Path(host.call("agent", agent="Lead")["home"], "spec.md").write_text(f"Call it with {KEY}.")

    host.say(lead, "Go.")
    team.at_rest()

    assert all("can't be attached" in text for text in team.seen("Lead")[1].results)
    [seen] = model.conversation("the task")
    assert "Call it with [secret:" in seen.last and len(chats_of(host, repo)) == 1


def test_a_cap_forms_a_fair_line_that_outlasts_a_restart(new_host, repo, team_on):
    host = new_host()
    team = team_on(host)
    batch = [call("Delegate", prompt=f"batch {n}", title=f"Batch {n}", worktree=False) for n in range(4)]
    caps = [call("Steer", to=to, action="cap", most=2) for to in (str(repo), "Scratch")]
    host.call("create_project", scratch=True)
    lead = team.add("Lead", say("", *caps, *batch), "Started.", projects=[str(repo)])
    host.model.script(Hold("lost"), first := Hold("Done."), when="batch 0")
    host.model.script(Hold("lost"), Hold("never"), when="batch 1")
    host.model.script(Hold("never"), when="my own")
    host.say(lead, "Go.")
    assert host.call("delegate", project=str(repo), prompt="my own", title="Mine")["delivered"] == "waiting"
    eventually(lambda: host.model.conversation("batch 0") and host.model.conversation("batch 1"))
    assert "only for a project that it works on" in team.seen("Lead")[1].results[1]

    host.restart()
    first.release()
    host.settled(chats_of(host, repo)["Batch 0"]["chat"])

    states = {title: row["state"] for title, row in chats_of(host, repo).items()}
    assert states == {
        "Batch 0": "done",
        "Batch 1": "running",
        "Mine": "running",
        "Batch 2": "queued",
        "Batch 3": "queued",
    }
    [project] = [each for each in host.call("capacity")["projects"] if each["most"]]
    assert (project["running"], project["changedBy"]["name"]) == (2, "Lead")

    assert host.call("stop", chat=chats_of(host, repo)["Batch 3"]["chat"])["state"] == "stopped"
    host.call("set_capacity", most=2)
    host.call("set_capacity", project=str(repo), most=None)
    assert chats_of(host, repo)["Batch 2"]["state"] == "queued"
    host.call("set_capacity", most=None)
    assert host.settled(chats_of(host, repo)["Batch 2"]["chat"])["state"] == "done"
    assert host.model.conversation("batch 3") == []
