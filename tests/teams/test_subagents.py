from pathlib import Path

from tests.support.host import eventually, git
from tests.support.model_server import Hold, call, fail, say


def test_subagents_run_side_by_side_apart_from_the_conversation_and_can_be_continued(host, model, repo):
    def go_on(seen):
        [task] = [each for each in host.call("tasks", chat=chat)["tasks"] if each["title"] == "Readme"]
        return call("Task", task=task["task"], prompt="Now the licence.")

    both = say(
        "",
        call("Task", prompt="job one", title="Readme", model="openai/small"),
        call("Task", prompt="job two"),
    )
    model.script(both, go_on, call("Task", action="list"), "Merged.", when="private plan")
    model.script(
        one := Hold(call("Read", path="README.md")), "It is a project.", "There is none.", when="job one"
    )
    model.script(two := Hold(fail("rejected")), when="job two")
    chat = host.delegate(repo, "private plan")
    assert one.reached.wait(60) and two.reached.wait(60)
    assert [row["chat"] for row in host.call("fleet", project=str(repo))["chats"]] == [chat]
    one.release()
    two.release()

    assert host.settled(chat)["turn"] == 1
    first, second, continued, listed = model.conversation("private plan")[-1].results
    assert "It is a project." in first and "failed" in second and "There is none." in continued
    assert "'Readme' finished" in listed and "'job two' failed" in listed
    last = model.conversation("job one")[-1]
    assert last.model == "small" and "A project." in last.text and "private plan" not in last.text
    assert not {"Task", "AskUser"} & set(last.tools) and "You are a subagent" in last.system
    task = host.call("tasks", chat=chat, query="readme")["tasks"][0]["task"]
    assert host.call("task_transcript", chat=chat, task=task)["transcript"][-1]["text"] == "There is none."
    assert host.call("task_transcript", task=task[:8])["task"] == task
    assert host.call("cancel_task", task=task) == {"tasks": []}
    assert host.refused("retry", task=task)["code"] == "nothing_to_retry"
    assert host.refused("cancel_task", task=chat)["code"] == "unknown_task"
    assert host.refused("cancel_task")["code"] == "invalid_input"


def test_a_background_subagent_wakes_its_parent_and_a_cancelled_one_does_not(host, model, repo):
    tasks = [call("Task", prompt=name, background=True) for name in ("slow job", "doomed job")]
    model.script(say("", *tasks), "Started.", "Heard.", when="the parent")
    model.script(slow := Hold("Found it."), when="slow job")
    model.script(doomed := Hold("never"), when="doomed job")

    checked = host.run(repo, "the parent")
    chat = checked["chat"]
    assert checked["state"] == "background" and len(checked["team"]["work"]) == 2
    doomed.reached.wait()
    [task] = host.call("tasks", chat=chat, query="doomed")["tasks"]
    assert host.call("cancel_task", chat=chat, task=task["task"])["tasks"] == [task["task"]]
    assert host.call("check", chat=chat)["turn"] == 1
    slow.release()

    assert host.until(chat, lambda now: now["reply"] == "Heard.")["state"] == "done"
    told = model.conversation("the parent")[-1].last
    assert "Found it." in told and "was stopped" in told


def test_stop_ends_subagents_too(host, model, repo):
    model.script(
        say("", call("Task", prompt="a job"), call("Task", prompt="a job", background=True)),
        when="the parent",
    )
    model.script(*(holds := [Hold("never"), Hold("never")]), when="a job")
    chat = host.delegate(repo, "the parent")
    assert all(hold.reached.wait(60) for hold in holds)

    host.call("stop", chat=chat)

    assert [task["state"] for task in host.call("tasks", chat=chat)["tasks"]] == ["stopped"] * 2
    checked = host.call("check", chat=chat)
    assert (checked["state"], checked["turn"]) == ("stopped", 1)


def test_a_subagent_neither_works_on_nor_wakes_its_parent_while_another_is_being_stopped(host, model, repo):
    tasks = [call("Task", prompt=name, background=True) for name in ("stubborn job", "quick job")]
    model.script(*tasks, "Waiting.", when="the parent")
    stubborn = "trap 'touch asked' TERM; touch up; while :; do sleep 0.02; done"
    model.script(call("Bash", command=stubborn), when="stubborn job")
    model.script(quick := Hold(call("Write", path="late", content="x")), "Finished.", when="quick job")
    chat = host.run(repo, "the parent")["chat"]
    assert quick.reached.wait(60) and eventually((repo / "up").exists)

    with host.watch("stop", chat=chat) as stopping:
        eventually((repo / "asked").exists)
        quick.release()
        stopping.next()

    assert [task["state"] for task in host.call("tasks", chat=chat)["tasks"]] == ["stopped"] * 2
    assert host.call("check", chat=chat)["turn"] == 1 and not (repo / "late").exists()


def test_a_subagent_is_in_its_parents_mode_and_asks_through_it(host, model, repo):
    model.script(call("Task", prompt="a job"), when="the parent")
    model.script(call("Bash", command="touch a"), call("Bash", command="touch b"), when="a job")

    checked = host.run(repo, "the parent", mode="ask")
    chat = checked["chat"]
    assert (checked["state"], checked["questions"][0]["arguments"]) == ("question", {"command": "touch a"})
    host.call("configure", chat=chat, mode="plan")
    host.call("answer", chat=chat, answer="allow")

    assert host.settled(chat)["state"] == "done"
    assert (repo / "a").exists() and not (repo / "b").exists()


def test_a_waited_subagent_is_resumed_after_a_kill_and_not_started_again(new_host, repo):
    host = new_host()
    host.model.script(call("Task", prompt="a job"), "Got it.", when="the parent")
    host.model.script(
        call("Bash", command="echo x >> ran"), held := Hold("lost"), "The report.", when="a job"
    )
    chat = host.delegate(repo, "the parent")
    held.reached.wait()

    assert host.restart().settled(chat)["reply"] == "Got it."

    assert len(host.call("tasks", chat=chat)["tasks"]) == 1 and (repo / "ran").read_text() == "x\n"
    [result] = host.model.conversation("the parent")[-1].results
    assert "The report." in result


def test_past_its_allowance_a_turn_asks_the_user(host, model, repo):
    model.script(say("", *(call("Task", prompt=f"job {n}") for n in range(6))), when="the parent")
    host.call("set_allowance", agentsWithoutAsking=2)
    try:
        chat = host.delegate(repo, "the parent")
        for approve, started in ((True, 2), (False, 4)):
            [question] = eventually(lambda: host.call("check", chat=chat)["questions"])
            assert question["kind"] == "approval" and f"{started} chats" in question["text"]
            assert len(host.call("tasks", chat=chat)["tasks"]) == started
            host.call("answer", chat=chat, approve=approve)
        assert host.settled(chat)["state"] == "done"
    finally:
        host.call("set_allowance", agentsWithoutAsking=24)

    results = model.conversation("the parent")[-1].results
    assert sum("allowed no more" in text for text in results) == 2


def test_a_subagent_can_have_a_worktree_of_its_own(host, model, repo):
    git(repo, "commit", "-q", "--allow-empty", "-m", "The parent's own")
    model.script(call("Task", prompt="a job", worktree=True), when="the parent")
    model.script(call("Bash", command="touch new.txt; git log -1 --format=%s"), when="a job")

    chat = host.run(repo, "the parent")["chat"]

    [task] = host.call("tasks", chat=chat)["tasks"]
    assert Path(task["worktree"]["path"], "new.txt").exists() and not (repo / "new.txt").exists()
    assert model.conversation("a job")[-1].results == ["The parent's own\n"]
    assert task["worktree"]["branch"] in model.conversation("the parent")[-1].results[0]
    model.script(call("Task", prompt="a job", worktree=True), when="no git here")
    host.run("Scratch", "no git here")
    assert "can't have a worktree" in model.conversation("no git here")[-1].results[0]
