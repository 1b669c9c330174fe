"""Where teamwork meets plans, limits, Pause, routines and the ends of agents. Each test moves a clock of its own."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.support.days import clear_of_midnight
from tests.support.host import MODEL, Refused, eventually
from tests.support.model_server import Hold, call, fail, say
from tests.usage.scenes import HOUR, in_shell, new_provider


@pytest.fixture
def team(new_host, team_on):
    return team_on(new_host())


def ask(to, message):
    return call("Steer", to=to, message=message, ask=True)


def in_state(host, chat, state):
    return host.until(chat, lambda row: row["state"] == state)


def chats_in(host, repo):
    return {row["title"]: row for row in host.call("fleet", project=str(repo))["chats"]}


def test_whoever_asks_an_agent_that_waits_for_its_plan_hears_until_when(team):
    host = team.host
    hazel = team.add("Hazel", ask("Bud", "Port?"), "", "Bud is out until tonight.", "It is 8080.")
    ivy = team.add("Ivy", ask("Bud", "Colour?"), "")
    bud = team.add(
        "Bud",
        fail("rate_limit", retry_after=5 * HOUR),
        "8080.",
        "Teal.",
        model=new_provider(host, "chat"),
    )

    host.say(hazel, "Ask Bud.")
    host.until(hazel, lambda row: row["reply"] == "Bud is out until tonight.")
    host.say(ivy, "Ask Bud.")  # Her ask stands behind the turn that waits.
    assert team.heard("Ivy", "Bud waits for its plan, until 20")
    in_state(host, bud, "parked")
    host.advance(60)
    assert [each["body"] for each in team.notifications() if each["chat"] != ivy] == [
        "Bud is out until tonight."
    ]

    host.restart().advance(5 * HOUR)
    assert team.heard("Ivy", "Teal.")
    host.until(hazel, lambda row: row["reply"] == "It is 8080.")
    host.advance(60)
    assert "It is 8080." in [each["body"] for each in team.notifications()]


def test_an_answer_is_the_end_of_its_work_even_after_shared_news_and_a_retry(team, repo):
    host, model = team.host, team.host.model
    start = lambda title: call("Delegate", prompt=f"task {title}", title=title)  # noqa: E731
    askers = [team.add(name, ask("Bud", "Build."), "") for name in ("Hazel", "Ivy", "Jo")]
    bud = team.add(
        "Bud",
        *(start("One"), "Started.", start("Two"), "Started.", busy := Hold("Hi."), "Both landed."),
        *(start("Three"), "Started.", fail("sign_in"), "The third landed."),
        projects=[str(repo)],
    )
    work = [Hold("Built.") for _ in range(3)]
    for hold, title in zip(work, ("One", "Two", "Three"), strict=True):
        model.script(hold, when=f"task {title}")

    def asks(number, turn):
        host.say(askers[number], "Go.")
        host.until(bud, lambda row: row["turn"] == turn and row["state"] == "done")

    asks(0, turn=1)
    asks(1, turn=2)
    host.call("steer", chat=bud, message="Hello.")
    assert busy.reached.wait(60)
    for hold in work[:2]:
        hold.release()
    eventually(lambda: {row["state"] for row in chats_in(host, repo).values()} == {"done"})
    busy.release()
    assert team.heard("Hazel", "Both landed.") and team.heard("Ivy", "Both landed.")

    asks(2, turn=5)
    work[2].release()
    team.heard("Jo", "Bud couldn't answer")
    host.call("retry", chat=bud)
    assert team.heard("Jo", "The third landed.")


def test_a_subagent_that_ends_in_the_users_turn_still_brings_the_answer(team):
    host = team.host
    hazel = team.add("Hazel", ask("Bud", "Port?"), "")
    task = call("Task", prompt="a side job", background=True)
    bud = team.add("Bud", task, "Looking.", chatting := Hold("Just between us."), "It is 8080.")
    host.model.script(working := Hold("8080."), when="a side job")
    host.say(hazel, "Go.")
    host.until(bud, lambda row: row["reply"] == "Looking.")
    host.call("steer", chat=bud, message="Hello.")
    assert chatting.reached.wait(60)

    working.release()
    eventually(lambda: host.call("tasks", chat=bud)["tasks"][0]["state"] == "done")
    chatting.release()

    assert "Just between us." not in team.heard("Hazel", "It is 8080.").text


def test_start_over_and_archiving_leave_nobody_waiting(team, repo):
    host = team.host
    hazel = team.add("Hazel", ask("Bud", "Build."), "", "", ask("Bud", "Again."), "")
    start = [call("Delegate", prompt="the task", title="Task"), "Started."]
    bud = team.add("Bud", *start, "Noted.", *start, projects=[str(repo)])
    host.model.script(first := Hold("Built."), Hold("never"), when="the task")

    host.say(hazel, "Go.")
    host.until(bud, lambda row: row["reply"] == "Started.")
    bud = host.call("start_over", agent="Bud")["chat"]
    team.heard("Hazel", "Bud couldn't answer")
    first.release()
    host.until(bud, lambda row: row["reply"] == "Noted.")
    assert "Built." in team.seen("Bud")[-1].last

    host.settled(hazel)
    host.say(hazel, "Once more.")
    host.until(bud, lambda row: row["reply"] == "Started.")
    host.call("archive_agent", agent="Bud")
    assert host.call("check", chat=hazel)["team"]["waitingFor"] == []

    host.call("archive_agent", agent="Bud", restore=True)
    host.call("delete_agent", agent="Bud")  # No limit of its own would hold the chat that it started.
    assert sorted(row["state"] for row in host.call("fleet", project=str(repo))["chats"]) == [
        "done",
        "stopped",
    ]


def test_what_arrives_while_something_is_put_away_neither_runs_nor_stands_in_the_way(team, repo):
    host = team.host
    host.model.script(*[Hold("never")] * 100, when="Knock")

    def amid_messages(to, operation, /, **given):
        def knock():
            with suppress(Refused):
                for _ in range(20):
                    host.call("steer", chat=to, message="Knock")
                    begun.set()

        begun = threading.Event()
        with ThreadPoolExecutor() as pool:
            knocking = pool.submit(knock)
            assert begun.wait(60)
            host.call(operation, **given)
        knocking.result()

    amid_messages(chat := team.add("Hazel"), "archive_agent", agent="Hazel")
    assert host.call("check", chat=chat)["state"] == "stopped"
    amid_messages(chat := team.add("Bud"), "start_over", agent="Bud")
    amid_messages(fresh := host.call("agent", agent="Bud")["chat"], "delete_agent", agent="Bud")
    amid_messages(first := host.delegate(repo, "Knock", worktree=True), "delete_thread", chat=first)
    amid_messages(second := host.delegate(repo, "Knock"), "delete_project", project=str(repo))
    assert {host.refused("check", chat=each)["code"] for each in (chat, fresh, first, second)} == {
        "unknown_chat"
    }


def test_a_stop_while_an_answer_waits_for_the_plan_does_not_wake_whoever_answered(team):
    host = team.host
    answer, spent = Hold("8080."), fail("rate_limit", retry_after=5 * HOUR)
    hazel = team.add("Hazel", ask("Bud", "Port?"), "", spent, model=new_provider(host, "chat"))
    bud = team.add("Bud", answer)
    host.say(hazel, "Ask Bud.")
    answer.release()
    in_state(host, hazel, "parked")

    host.call("stop", chat=hazel)

    assert host.settled(bud)["turn"] == 1
    host.say(bud, "Any news?")
    assert "Hazel was stopped before it acted on your answer" in team.seen("Bud")[-1].text


def test_resume_does_not_undo_a_stop_an_archive_or_a_stopped_conversation(team):
    host, names = team.host, ("Stopped", "Archived", "Silenced", "Spoken", "Resumed")
    holds = {name: Hold("never") for name in names}
    chats = {name: team.add(name, hold, "Went on.") for name, hold in holds.items()}
    hazel = team.add("Hazel", *(step for name in names for step in (ask(name, "Well?"), "")))
    for hold in holds.values():
        host.say(hazel, "Go.")
        assert hold.reached.wait(60)
    host.call("pause")
    host.call("pause", agent="Resumed")
    host.call("resume", agent="Resumed")

    host.call("stop", chat=chats["Stopped"])
    host.call("archive_agent", agent="Archived")
    [mailed] = host.call("agent_messages", chat=chats["Silenced"])["messages"]
    host.call("stop_conversation", conversation=mailed["conversation"])
    host.say(chats["Spoken"], "Hello.")
    host.call("resume")

    team.heard("Hazel", "Went on.")
    team.at_rest()
    assert [len(team.seen(name)) for name in names] == [1, 1, 1, 2, 2]
    heard = team.seen("Hazel")[-1].text
    assert all(f"{name} couldn't answer" in heard for name in ("Stopped", "Archived", "Spoken"))


def test_a_pause_loses_no_subagents_report_and_puts_learning_off(team):
    host, model = team.host, team.host.model
    hazel = team.add("Hazel", call("Steer", to="Bud", message="Look." + " And so on." * 200), "")
    bud = team.add("Bud", call("Task", prompt="a side job"), thinking := Hold(""))
    model.script(working := Hold("never"), "Found it.", when="a side job")
    host.say(hazel, "Go.")
    assert working.reached.wait(60)

    host.call("pause", agent="Bud")
    host.advance(HOUR)
    host.say(hazel, "Still there?")
    assert model.helper_requests == []
    host.call("resume", agent="Bud")

    eventually(lambda: host.call("tasks", chat=bud)["tasks"][0]["state"] == "done")
    thinking.release()
    team.heard("Bud", "Found it.")
    team.at_rest()
    host.call("pause", agent="Bud")
    host.advance(HOUR)
    host.call("resume", agent="Bud")
    host.advance(601)
    assert "And so on." in eventually(lambda: model.helper_requests)[0].text


def test_your_finished_turn_reads_as_done_while_other_messages_wait(team):
    host = team.host
    hazel = team.add("Hazel", call("Steer", to="Bud", message="Waits."), "")
    bud = team.add("Bud", "Here I am.", "And again.")
    host.call("pause", agent="Bud")
    host.say(hazel, "Go.")
    assert host.call("check", chat=bud)["state"] == "held"

    checked = host.say(bud, "Hello.")
    assert (checked["state"], checked["reply"], len(checked["queued"])) == ("done", "Here I am.", 1)
    ran = host.cli("send", "Bud", "Hello.", "--wait", "--json")
    assert ran.returncode == 0 and '"state": "done"' in ran.stdout and "And again." in ran.stdout


def test_neither_a_retry_nor_a_subagents_shell_gets_round_a_guard(team, repo):
    host, model = team.host, team.host.model
    model.script(*[fail("sign_in")] * 2, when="it fails")
    failed = [host.run(repo, "it fails")["chat"] for _ in range(2)]
    model.script(taking_a_place := Hold(), when="it lasts")
    lasting = host.delegate(repo, "it lasts")
    host.call("set_capacity", project=str(repo), most=1)
    hazel, bud = team.add("Hazel"), team.add("Bud", fail("sign_in"))
    host.say(bud, "Hello.")
    host.call("pause", agent="Bud")

    def tries(*calls):
        host.settled(hazel)
        team.scripts["Hazel"] = [in_shell(*calls)]
        host.say(hazel, "Go.")
        return team.seen("Hazel")[-1].results[-1]

    said = tries(
        ("retry", {"chat": failed[0]}), ("retry", {"chat": bud}), ("configure", {"chat": bud, "model": MODEL})
    )
    assert "as many chats run" in said and "a pause or a limit" in said and "Only the user changes" in said

    taking_a_place.release()
    host.settled(lasting)
    host.call("set_capacity", project=str(repo), most=None)
    host.call("set_allowance", agentsWithoutAsking=1)
    assert "too_many_chats" in tries(*(("retry", {"chat": chat}) for chat in failed))
    assert [host.settled(chat)["state"] for chat in failed] == ["done", "failed"]

    host.settled(hazel)
    team.scripts["Hazel"] = [call("Task", prompt="a side job")]
    model.script(in_shell(("delegate", {"project": str(repo), "prompt": "More."})), when="a side job")
    host.say(hazel, "Go.")
    assert "too_many_chats" in model.conversation("a side job")[-1].results[0]


def test_a_handed_chats_turn_in_flight_is_its_new_agents_to_pay_for(team, repo):
    host = clear_of_midnight(team.host)
    hazel = team.add("Hazel", call("Delegate", prompt="the task", title="Task"), "", projects=[str(repo)])
    team.add("Bud")
    host.call("set_limits", agent="Bud", dayTokens=1000)
    step = say("", call("Glob", pattern="*"), usage=(990, 0, 0, 10))
    host.model.script(working := Hold(step), step, "Built.", when="the task")
    host.say(hazel, "Go.")
    assert working.reached.wait(60)
    chat = chats_in(host, repo)["Task"]["chat"]

    host.call("handoff", to="Bud", chats=[chat])
    working.release()

    assert in_state(host, chat, "held")["error"]["code"] == "day_limit"
    assert host.call("limits", agent="Bud")["today"]["tokens"] == 1000
    host.call("handoff", to="Hazel", chats=[chat])
    assert team.heard("Hazel", "Built.")


def test_a_routines_chat_steers_its_agents_chats_and_sessions_stays_short(team, repo):
    host = team.host
    host.model.models = ["scripted", *(f"other-{number}" for number in range(300))]
    host.restart()
    hazel = team.add("Hazel", call("Delegate", prompt="the task", title="Task"), "", "", projects=[str(repo)])
    host.model.script("Built.", second := Hold("Polished."), when="the task")
    host.say(hazel, "Go.")
    host.until(hazel, lambda row: (row["turn"], row["state"]) == (2, "done"))
    chat = chats_in(host, repo)["Task"]["chat"]
    team.scripts["Hazel"] = [
        say(
            "",
            call("Steer", to=chat, message="Polish it."),
            call("Sessions", action="models"),
            call("Sessions", action="models", query="other-299"),
            call("Sessions", action="projects"),
        )
    ]
    given = {"name": "Watch", "prompt": "Look.", "schedule": {"everyMinutes": 10}, "runsIn": "own"}
    host.call("create_routine", agent="Hazel", **given)

    host.advance(601)

    steered, models, one, projects = eventually(
        lambda: next((seen.results for seen in team.seen("Hazel") if len(seen.results) == 4), None)
    )
    assert "reported to 'Hazel'" in steered and projects == f"{repo.name}: {repo}"
    assert len(models) < 2500 and "261 more" in models and one.startswith("openai/other-299: ")
    second.release()
    assert "the task" in team.heard("Hazel", "Polished.").text


def test_an_agent_hears_at_once_that_it_was_handed_an_idle_workflow_host(team, repo):
    host = team.host
    team.add("Hazel", call("Sessions"), "")
    (folder := repo / ".lookout" / "workflows").mkdir(parents=True)
    (folder / "look.json").write_text('{"steps": [{"id": "one", "prompt": "Look."}]}')
    chat = host.call("run_workflow", project=str(repo), workflow="look")["chat"]
    in_state(host, chat, "done")

    host.call("handoff", to="Hazel", chats=[chat])

    listed = eventually(lambda: team.seen("Hazel")[1:])[0].results[0]
    assert (
        "is an idle workflow host, of 1 run" in listed and "never started" not in team.seen("Hazel")[0].text
    )


def test_a_subagents_approval_draws_the_user_to_its_parent(team, repo):
    host = team.host
    host.model.script(call("Task", prompt="a side job"), when="Split it.")
    host.model.script(call("Bash", command="touch made"), when="a side job")
    chat = host.delegate(repo, "Split it.", mode="ask")
    in_state(host, chat, "question")

    host.advance(60)

    [drawn] = host.call("notifications")["notifications"]
    assert (drawn["chat"], drawn["title"], drawn["state"]) == (chat, "A test needs your approval", "sent")
    host.call("answer", chat=chat, answer="allow")
    assert host.call("notifications")["notifications"][-1]["state"] == "withdrawn"
