"""Workflows on a real host: the graph, failures, restarts, models that run them, and schedules."""

import json
from pathlib import Path

import pytest

from tests.support.host import eventually
from tests.support.model_server import Hold, call, fail

FILES = {"type": "object", "properties": {"files": {"type": "array"}}, "required": ["files"]}
REVIEW = [
    {"id": "find", "prompt": ["Find files", "about {{input}}."], "result": FILES},
    {
        "id": "review",
        "each": "find.files",
        "prompt": "Review {{ item.path }}; keep ${{ secrets.X }} and {{title}}.",
    },
    {"id": "sum", "needs": "review", "prompt": "Sum up."},
]
CHAIN = [{"id": "one", "prompt": "First."}, {"id": "two", "prompt": "Second, after {{one}}"}]


def save(repo, name, steps, **fields):
    path = repo / ".lookout" / "workflows" / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"steps": steps, **fields}, indent=2))
    return path


def start(host, repo, name, **given):
    return host.call("run_workflow", project=str(repo), workflow=name, **given)


def ended(host, run):
    with host.watch("watch_workflow", run=run["run"]) as watch:
        return watch.until(lambda progress: progress["state"] != "running")[-1]


def states(run):
    return {step["step"]: step["state"] for step in run["steps"]}


def notified(host, chat):
    return [
        each["title"]
        for each in reversed(host.call("notifications")["notifications"])
        if each["chat"] == chat
    ]


def test_steps_run_in_order_fan_out_and_hand_their_results_on(host, model, repo):
    save(repo, "review", REVIEW, parallel=2)
    model.script(
        call("Submit", files=[{"path": name} for name in ("a.py", "b.py", "{{input}}")]), when="Find files"
    )
    holds = {name: Hold(f"{name} is fine") for name in ("a.py", "b.py")}
    for name, hold in holds.items():
        model.script(hold, when=f"Review {name}")
    model.script("All fine.", when="Sum up.")

    run = start(host, repo, "Review.json", input="parsing")

    assert all(hold.reached.wait(30) for hold in holds.values())
    review = host.call("workflow_run", run=run["run"])["steps"][1]
    assert [task["state"] for task in review["tasks"]] == ["running", "running", "waiting"]
    assert host.call("check", chat=run["chat"])["state"] == "background"
    assert host.refused("run_workflow", project=str(repo), workflow="review")["code"] == "workflow_busy"
    for hold in reversed(holds.values()):
        hold.release()
    run = ended(host, run)

    assert run["state"] == "done" and run["steps"][2]["tasks"][0]["result"] == "All fine."
    assert "Find files\nabout parsing." in model.requests[0].last and len(model.requests) == 5
    assert model.conversation("Review {{input}}; keep ${{ secrets.X }} and {{title}}.")
    assert '["a.py is fine", "b.py is fine", "Done."]' in model.requests[-1].last
    chat = host.call("check", chat=run["chat"])
    assert (chat["state"], chat["turn"], chat["unread"], chat["workflowRuns"]) == ("done", 0, True, 1)
    assert notified(host, run["chat"]) == ["Workflow review finished"]
    host.say(run["chat"], "What did it find?")
    assert "All fine." in model.requests[-1].last


def test_a_failed_step_holds_back_only_what_needs_it_and_a_resume_keeps_the_rest(host, model, repo):
    save(
        repo,
        "chain",
        [*CHAIN, {"id": "aside", "prompt": "Meanwhile."}, {"id": "none", "each": [], "prompt": "No."}],
    )
    model.script(fail("rejected"), "Mended.", when="First.")

    run = ended(host, start(host, repo, "chain"))

    assert states(run) == {"one": "failed", "two": "waiting", "aside": "done", "none": "done"}
    assert run["reason"].startswith("The step one failed")
    assert host.call("check", chat=run["chat"])["reply"] == run["reason"]
    run = ended(host, host.call("resume_workflow", run=run["run"]))
    assert host.call("check", chat=run["chat"])["reply"] is None
    assert run["state"] == "done" and len(model.conversation("Meanwhile.")) == 1
    assert model.conversation("Second, after Mended.")
    assert host.refused("resume_workflow", run=run["run"])["code"] == "nothing_to_resume"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (call("Submit", files=list(range(101))), "101 items"),
        (call("Submit", files=[1]), "item.path"),
        ("No.", "submitting"),
    ],
)
def test_a_result_that_later_steps_cannot_use_fails_the_run_with_the_cause(host, model, repo, answer, cause):
    save(repo, "review", REVIEW)
    model.script(answer, when="Find files")
    run = ended(host, start(host, repo, "review"))
    assert run["state"] == "failed" and cause in run["reason"]


@pytest.mark.parametrize("how", ["stop_workflow", "stop"])
def test_stopping_a_run_or_its_chat_stops_its_subagents(host, model, repo, how):
    save(repo, "chain", CHAIN)
    model.script(hold := Hold(), when="First.")
    run = start(host, repo, "chain")
    assert hold.reached.wait(30)

    host.call(how, **({"chat": run["chat"]} if how == "stop" else {"run": run["run"]}))

    assert hold.abandoned.wait(30) and states(ended(host, run)) == {"one": "stopped", "two": "waiting"}
    assert host.call("check", chat=run["chat"])["state"] == "done" and notified(host, run["chat"]) == []
    assert ended(host, host.call("resume_workflow", run=run["run"]))["state"] == "done"


def test_a_step_can_have_its_own_model_and_worktree(host, model, repo):
    fix = {"id": "fix", "prompt": "Fix.", "worktree": True, "model": "openai/other"}
    save(repo, "fix", [fix, {"id": "merge", "needs": "fix", "prompt": "Merge."}])
    model.script(call("Write", path="fixed.txt", content="Fixed."))
    run = ended(host, start(host, repo, "fix"))
    folder = Path(host.call("check", chat=run["steps"][0]["tasks"][0]["chat"])["folder"])
    assert model.requests[0].model == "other" and (folder / "fixed.txt").exists()
    assert not (repo / "fixed.txt").exists()
    assert f"on these branches: {run['steps'][0]['tasks'][0]['branch']}." in model.requests[-1].last


def test_a_run_has_a_bounded_number_of_subagents(host, model, repo):
    steps = [{"id": name, "each": list(range(100)), "prompt": "Go."} for name in "abcd"]
    save(repo, "wide", steps, parallel=1)
    model.script(hold := Hold())
    run = start(host, repo, "wide")
    assert hold.reached.wait(30)
    assert "at most 300" in host.call("stop_workflow", run=run["run"])["steps"][3]["reason"]


def test_an_agent_runs_one_and_is_woken_with_its_results_but_not_in_plan_mode(host, model, repo):
    agent = host.call("create_agent", projects=[str(repo)])
    chat = agent["chat"]
    host.say(chat, "Hello.")
    assert "Workflow" not in model.requests[0].tools
    save(repo, "chain", CHAIN, description="Two steps.")
    model.script(
        call("Workflow", action="list"),
        call("Workflow", action="run", name="chain"),
        "Started.",
        when="Run it.",
    )
    model.script(hold := Hold("Both done."), when="Second, after")

    assert host.say(chat, "Run it.")["state"] == "background"
    hold.release()
    host.until(chat, lambda detail: (detail["turn"], detail["state"]) == (3, "done"))

    assert "Two steps. Steps: one, two." in host.entries(chat, "result")[0]["text"]
    assert "The result of two:\nBoth done." in model.requests[-1].last
    assert str(repo) in model.conversation("First.")[0].system
    host.call("configure", chat=chat, mode="plan")
    model.script(call("Workflow", action="run", name="chain"))
    host.say(chat, "Again.")
    assert "plan mode" in host.entries(chat, "result")[-1]["text"]
    host.call("delete_agent", agent=agent["agent"])


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (
            [{"id": "a", "prompt": "{{b}}"}, {"id": "b", "prompt": "x", "needs": ["a"]}],
            "cycle: a needs b needs a",
        ),
        ([{"id": "a", "prompt": "x", "needs": "a"}], "cycle: a needs a"),
        ([{"id": "find", "prompt": "x"}, {"id": "b", "prompt": "{{fnid.files}}"}], "did you mean find"),
        ([{"id": "a", "prompt": "x", "each": "gone.files"}], "'gone', which is not a step"),
        ([{"id": "a", "prompt": "x"}, {"id": "a", "prompt": "y"}], "two steps are called a"),
        ([{"id": "a", "promt": "x"}], "did you mean prompt"),
        ([{"id": "a", "prompt": "{{item}}"}], "has no each"),
        ([{"id": "a", "prompt": "x", "each": 3}], "each must be a list"),
        ([{"id": "a", "prompt": "x", "result": {"type": "nonsense"}}], "In the step a"),
        ([{"id": "a", "prompt": "x", "model": "nowhere/model"}], "In the step a"),
        ([], "1 to 50 steps"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause_before_anything_runs(host, model, repo, steps, cause):
    save(repo, "bad", steps)
    assert cause in host.refused("run_workflow", project=str(repo), workflow="bad")["message"]
    assert model.requests == []


def test_a_file_as_people_save_it_reads_like_a_clean_one_and_a_broken_one_is_listed(host, repo):
    path = save(repo, "chain", CHAIN)
    text = "// Two steps.\n" + path.read_text().replace('"First."', '"First.", /* soon */')
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    path.with_name("broken.json").write_text('{\n"steps": [')

    assert ended(host, start(host, repo, "chain"))["state"] == "done"

    broken, chain = host.call("workflows", project=str(repo))["workflows"]
    assert "broken.json, line 2" in broken["error"] and chain["steps"] == ["one", "two"]
    assert "broken, chain" in host.refused("run_workflow", project=str(repo), workflow="../chain")["next"]


def test_finished_steps_survive_a_restart_and_a_schedule_makes_up_no_missed_time(new_host, repo):
    host = new_host()
    path = save(repo, "chain", CHAIN)
    host.model.script(hold := Hold(), when="Second, after")
    run = start(host, repo, "chain")
    assert hold.reached.wait(30)
    path.write_text("Edited meanwhile.")

    host.restart()

    assert ended(host, run)["state"] == "done" and len(host.model.conversation("First.")) == 1

    def after(seconds):
        def runs():
            found = host.call("workflows", project=str(repo))["workflows"][0]["runs"]
            return found[0]["state"] != "running" and found

        host.advance(seconds)
        return eventually(runs)[0]

    one = {"project": str(repo), "workflow": "chain"}
    save(repo, "chain", CHAIN)
    assert host.refused("schedule_workflow", **one, schedule={"everyMinutes": 5})["code"] == "too_frequent"
    assert host.call("schedule_workflow", **one, schedule={"everyMinutes": 60})["words"] == "Every hour"
    assert (after(3600)["origin"], after(0)["state"]) == ("schedule", "done")
    missed = after(2.5 * 3600)
    assert missed["state"] == "missed" and "and 1 more" in missed["reason"]
    path.write_text("{")
    assert after(1800)["state"] == after(3600)["state"] == "failed"
    assert notified(host, run["chat"]) == ["Workflow chain finished", "Workflow chain failed"]
    host.call("schedule_workflow", **one, schedule=None)
    assert after(3600) == after(3600) and len(host.model.conversation("First.")) == 2


def test_the_command_line_runs_lists_and_schedules(host, model, repo):
    save(repo, "chain", CHAIN)
    model.script(fail("rejected"), when="First.")
    model.script("The answer.", when="Second, after")

    failed = host.cli("workflow", "run", "chain", cwd=repo)
    assert failed.returncode == 1 and "one: failed" in failed.stderr
    run = failed.stderr.split()[1].rstrip(".")
    resumed = host.cli("workflow", "resume", run)

    assert (resumed.returncode, resumed.stdout) == (0, "The answer.\n")
    assert "two: done" in host.cli("workflow", "show", run).stdout
    assert "Every 2 days" in host.cli("workflow", "schedule", "chain", "--every", "2 Days", cwd=repo).stdout
    assert f"done {run}" in host.cli("workflow", "list", "-p", repo).stdout
    assert "no schedule" in host.cli("workflow", "schedule", "chain", "--off", cwd=repo).stdout
