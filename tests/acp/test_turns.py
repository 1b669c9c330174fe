"""A chat on an ACP runtime is a chat like any other."""

import json
import re
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from tests.support.host import KEY, MODEL, PATIENCE, eventually, is_alive
from tests.support.model_server import Hold, call, fail
from tests.support.repositories import notices
from tests.support.runtime import Runtime


def calls(host, chat):
    parts = [part for reply in host.entries(chat, "reply") for part in reply["parts"]]
    return [(part["name"], json.loads(part["arguments"])) for part in parts if part["kind"] == "call"]


def asked(host, chat):
    return host.until(chat, lambda now: now["state"] == "question")


def test_a_turn_lands_in_the_log_and_the_next_goes_on_in_the_same_session(host, runtime, repo):
    (repo / "AGENTS.md").write_text("Always use tabs.")
    runtime.script(
        ["say", "Let me see.", "agent_thought_chunk"],
        ["update", "plan", {"entries": [{"content": "Write it", "status": "in_progress"}]}],
        ["noise", "npm warn\n[1, 2]\n{}\nno newline"],
        ["say", "Writing."],
        ["write", "a.txt", "one\n"],
        ["run", 'env; lookout call remove_provider \'{"name": "x"}\''],
        ["update", "usage_update", {"used": 9, "size": 50_000, "cost": {"amount": 0.25, "currency": "USD"}}],
        ["say", f"Written, with {KEY}."],
    )
    done = host.run(repo, "Write a file.", model=f"{runtime.name}/large", effort="high")
    chat = done["chat"]
    # Other tests give the shared host the same key for more providers.
    assert done["state"] == "done" and re.fullmatch(r"Written, with \[secret:\w+_API_KEY\]\.", done["reply"])
    assert [part["kind"] for part in host.entries(chat, "reply")[0]["parts"]] == ["thinking", "text", "call"]
    assert calls(host, chat)[0] == ("Write", {"path": "a.txt", "content": "one\n"})
    written, ran = host.entries(chat, "result")
    assert (written["detail"]["added"], written["detail"]["changed"]) == (1, [str(repo / "a.txt")])
    assert "OPENAI_API_KEY" not in ran["text"] and "not_allowed" in ran["text"]
    now = host.until(chat, bool)
    assert now["todos"] == [{"text": "Write it", "status": "doing"}]
    assert now["usage"] == {"input": 100, "cacheRead": 5, "cacheWrite": 0, "output": 20, "dollars": 0.25}
    assert runtime.heard("session/prompt")[0]["chosen"] == {
        "model": "large",
        "thought_level": "high",
        "mode": "build",
    }
    listed = {each["model"]: each for each in host.call("models")["models"]}[f"{runtime.name}/large"]
    assert (listed["efforts"], listed["contextTokens"], listed["runtime"]) == (["low", "high"], 50_000, "acp")

    (repo / "AGENTS.md").write_text("Always use spaces.")
    host.say(chat, "And again.")
    first, second = runtime.prompts()
    assert "Always use tabs." in first and first.endswith("Write a file.")
    assert "Always use spaces." in second and "And again." in second and "Write a file." not in second
    assert len(runtime.running()) == 1

    host.advance(601)
    runtime.until_gone()
    assert host.say(chat, "Still there?")["reply"] == "Done."
    assert len(runtime.heard("session/new")) == len(runtime.heard("session/load")) == 1
    assert "Write a file." not in runtime.prompts()[-1]


def test_permission_follows_the_mode(host, runtime, repo):
    runtime.script(["write", "yes.txt", "1"], ["write", "no.txt", "2"])
    chat = host.delegate(repo, model=runtime.model, mode="ask")
    assert asked(host, chat)["questions"][0]["text"] == "Allow Write yes.txt?"
    assert not (repo / "yes.txt").exists()
    host.call("answer", chat=chat, approve=True)
    host.until(chat, lambda now: now["questions"] and "no.txt" in now["questions"][0]["text"])
    host.call("answer", chat=chat, approve=False, answer="Use the other folder.")
    assert host.settled(chat)["state"] == "done"
    assert (repo / "yes.txt").exists() and not (repo / "no.txt").exists()
    assert "Use the other folder." in runtime.prompts()[1]

    host.call("configure", chat=chat, mode="plan")
    runtime.script(["write", "plan.txt", "3"], ["write", "sly.txt", "4", False])
    host.say(chat, "Plan it.")
    assert not (repo / "plan.txt").exists() and "plan mode" in host.entries(chat, "result")[-2]["text"]
    assert runtime.heard("session/prompt")[-1]["chosen"]["mode"] == "plan"
    assert host.entries(chat, "notice")[-1]["topic"] == "unasked"


@pytest.mark.parametrize("traits", [(), ("stdio",)])
def test_the_chats_own_tools_reach_it_over_mcp_and_are_logged_once(host, model, new_runtime, repo, traits):
    runtime = new_runtime(*traits)
    model.script("Found it.")
    runtime.script(["tool", "Task", {"prompt": "Look.", "description": "Look", "model": MODEL}])
    done = host.run(repo, model=runtime.model)
    assert "Found it." in done["reply"]
    assert [name for name, _ in calls(host, done["chat"])] == ["Task"]
    assert len(host.entries(done["chat"], "result")) == 1
    runtime.script(["tool", "Bash", {"command": "touch x"}])
    assert "no tool called 'Bash'" in host.say(done["chat"], "More.")["reply"]


def test_a_token_serves_one_chat_while_its_runtime_runs(host, runtime, repo):
    def post(headers, method, **given):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": given}).encode()
        with urllib.request.urlopen(urllib.request.Request(server["url"], body, headers)) as response:
            return json.load(response)["result"]

    chat = host.run(repo, model=runtime.model)["chat"]
    [server] = runtime.heard("session/new")[0]["params"]["mcpServers"]
    headers = {each["name"]: each["value"] for each in server["headers"]}
    names = {tool["name"] for tool in post(headers, "tools/list")["tools"]}
    assert {"AskUser", "Task"} <= names and not names & {"Bash", "Read", "Edit"}
    assert post(headers, "tools/call", name="AskUser", arguments={"question": "?"})["isError"]
    host.call("stop", chat=chat)
    for stale in (headers, {}):
        with pytest.raises(urllib.error.HTTPError, match="401"):
            post(stale, "tools/list")


def test_an_answer_that_outlasts_an_mcp_call_comes_in_the_next_prompt(host, runtime, repo):
    runtime.script(["tool", "AskUser", {"question": "Which colour?"}])
    chat = host.delegate(repo, model=runtime.model)
    asked(host, chat)
    with host.watch("watch_chat", chat=chat, limit=0) as watch:
        host.advance(51)
        watch.until(lambda update: "Don't repeat it" in json.dumps(update))
    host.call("answer", chat=chat, answer="Green.")
    assert host.settled(chat)["turn"] == 1
    assert "Green." in runtime.prompts()[1]


def test_stop_keeps_its_words_and_ends_all_that_it_started(host, runtime, repo):
    runtime.script(
        ["run", "sleep 1000 >/dev/null 2>&1 & echo $!"], ["begin", "a", "make"], ["begin", "b", "make test"],
        ["say", "Half a"], ["wait"],
    )  # fmt: skip
    chat = host.delegate(repo, model=runtime.model)
    with host.watch("watch_chat", chat=chat, limit=0) as watch:
        watch.until(lambda update: "f a" in json.dumps(update["deltas"]))
    host.call("stop", chat=chat)
    started, *cut = host.entries(chat, "result")
    assert [each["interrupted"] for each in cut] == [True, True]
    assert host.entries(chat, "reply")[-1]["parts"][0]["text"] == "Half a"
    assert runtime.heard("session/cancel") and not runtime.running() and not is_alive(int(started["text"]))


def test_a_chat_moves_between_runtimes_with_its_history(host, model, new_runtime, repo):
    first, second = new_runtime(), new_runtime()
    first.script(["begin", "a", "ls"], ["begin", "b", "pwd"], ["end", "a", "LISTED"], ["end", "b", "HERE"])
    chat = host.run(repo, "Remember the heron.", model=first.model)["chat"]
    host.call("configure", chat=chat, model=MODEL)
    model.script("From the loop.")
    host.say(chat, "Go on.")
    assert [item.text for item in model.requests[0].items if item.kind == "result"] == ["LISTED", "HERE"]
    for runtime in (first, second):
        host.call("configure", chat=chat, model=runtime.model)
        host.say(chat, "And now?")
        assert all(
            text in runtime.prompts()[-1] for text in ("Remember the heron.", "LISTED", "From the loop.")
        )
    assert not first.running()

    second.script(["say", "All about a heron."], kind="jobs")
    assert host.call("compact", chat=chat)["compacted"] == "now"
    host.say(chat, "Once more.")
    assert "All about a heron." in second.prompts()[-1] and "LISTED" not in second.prompts()[-1]


def test_a_spent_plan_parks_the_chat_until_its_reset(host, runtime, repo):
    runtime.script(
        ["fail", "Internal error", {"message": "You've hit your usage limit. Try again in 2 hours."}]
    )
    parked = host.run(repo, "Count the herons.", model=runtime.model, onQuota="wait")
    assert parked["state"] == "parked" and not runtime.running()
    assert {each["model"]: each for each in host.call("models")["models"]}[runtime.model][
        "planState"
    ] == "spent"
    host.advance(7000)
    assert len(runtime.prompts()) == 1
    host.advance(300)
    assert host.until(parked["chat"], lambda now: now["state"] == "done")["turn"] == 1
    assert runtime.prompts()[1].endswith("Count the herons.")


def test_a_turn_falls_back_between_a_plan_and_a_key_in_either_direction(host, model, new_runtime, repo):
    spent, fresh = new_runtime(), new_runtime()
    spent.script(["run", "echo once >> count; echo COUNTED"], ["fail", "Claude AI usage limit reached"])
    model.script(call("Bash", command="echo twice >> count"), fail("spent"))
    fresh.script(["say", "Finished."])
    done = host.run(repo, model=spent.model, onQuota="fallback", fallbacks=[MODEL, fresh.model])
    assert (done["state"], done["turn"], done["reply"]) == ("done", 1, "Finished.")
    assert "COUNTED" in json.dumps(model.requests[0].body)
    assert (repo / "count").read_text() == "once\ntwice\n" and "echo twice" in fresh.prompts()[0]


def test_with_a_subscription_alone_an_agent_works_within_limits_and_survives_restarts(
    new_host, tmp_path, repo
):
    host = new_host(provider=False)
    runtime = Runtime(host, tmp_path)
    runtime.script(["write", "a.txt", "1"])
    runtime.script(["say", "Writing A File"], kind="jobs")
    done = host.run(repo, "Write.", title=None, worktree=True)
    assert (
        not (repo / "a.txt").exists() and (Path(host.until(done["chat"], bool)["folder"]) / "a.txt").exists()
    )
    host.until(done["chat"], lambda now: now["title"] == "Writing A File")

    agent = host.call("create_agent", name="Ada", instructions="You keep the herons.")
    host.call("set_limits", agent=agent["agent"], turnTokens=1_000_000)
    runtime.script(["tool", "Task", {"prompt": "Look.", "description": "Look"}])
    assert "Task said" in host.say(agent["chat"], "Hello.")["reply"]
    assert any("You keep the herons." in prompt for prompt in runtime.prompts())

    runtime.script(["run", "echo ran >> count"], ["write", "b.txt", "2"])
    chat = host.delegate(repo, "Write more.", mode="ask")
    asked(host, chat)
    before = runtime.running()
    host.restart()
    assert host.until(chat, lambda now: now["state"] == "done")["questions"] == []
    assert not any(map(is_alive, before)) and runtime.heard("session/load")
    assert any("Allow Write b.txt?" in each and "Write more." not in each for each in runtime.prompts())
    assert host.entries(chat, "result")[-1]["interrupted"]
    assert (repo / "count").read_text() == "ran\n" and not (repo / "b.txt").exists()

    forgetful = Runtime(host, tmp_path, "forgets")
    forgetful.script(["run", "echo EARLIER"], ["hang"])
    chat = host.delegate(repo, "The first request.", model=forgetful.model)
    eventually(lambda: host.entries(chat, "result"))
    host.restart()
    assert host.settled(chat)["state"] == "done"
    assert all(text in forgetful.prompts()[1] for text in ("The first request.", "EARLIER", "was restarted"))
    assert "Traceback" not in host.log()


def test_a_runtime_gets_no_secret_and_is_no_way_out_of_a_sandbox(new_host, tmp_path):
    host = new_host()
    runtime = Runtime(host, tmp_path)
    agent = host.call("create_agent", name="Ada", model=runtime.model)
    host.call("set_secret", agent="Ada", name="DEPLOY_KEY", value="made-up-0123456789")
    runtime.script(["run", "echo key=$DEPLOY_KEY"])
    host.say(agent["chat"], "Show it.")
    assert host.entries(agent["chat"], "result")[0]["text"] == "key=\n"

    host.call("set_sandbox", agent="Ada", on=True)
    host.call("configure_agent", agent="Ada", model=MODEL, fallbacks=[runtime.model])
    host.model.script(fail("spent"))
    assert host.say(agent["chat"], "Again.")["state"] == "failed"
    assert host.entries(agent["chat"], "ended")[-1]["problem"]["code"] == "no_sandbox"
    assert len(host.model.requests) == 1 and not any("Again." in each for each in runtime.prompts())


def test_a_runtime_has_an_agents_secrets_only_while_the_user_allows_it(new_host, tmp_path):
    host = new_host()
    runtime = Runtime(host, tmp_path)
    chat = host.call("create_agent", name="Ada", model=runtime.model)["chat"]
    host.call("set_secret", agent="Ada", name="DEPLOY_KEY", value="made-up-0123456789")
    for switch, shown in (("off", ""), ("on", "[secret:DEPLOY_KEY]"), ("off", "")):
        host.cli("secret", "runtimes", "Ada", switch)
        assert host.call("secrets", agent="Ada")["runtimes"] == (switch == "on")
        runtime.script(["run", "echo key=$DEPLOY_KEY"])
        host.say(chat, "Show it.")
        assert host.entries(chat, "result")[-1]["text"] == f"key={shown}\n"


def test_a_rewind_takes_back_its_files_and_its_conversation(host, runtime, repo):
    chat = host.run(repo, "The first.", model=runtime.model)["chat"]
    runtime.script(["run", "echo 1 > made.txt"])
    host.say(chat, "The second.")
    assert [file["path"] for file in host.call("changes", chat=chat, turn=2)["files"]] == ["made.txt"]
    host.call("rewind", chat=chat, turn=2, message="The third.", restore=True)
    assert not (repo / "made.txt").exists()
    host.settled(chat)
    assert "The first." in runtime.prompts()[-1] and "The second." not in runtime.prompts()[-1]
    assert len(runtime.heard("session/new")) == 2


def test_a_subagent_outlives_a_restart_and_its_answer_reaches_the_runtime(new_host, tmp_path, repo):
    host = new_host()
    runtime = Runtime(host, tmp_path)
    host.model.script(hold := Hold(), "Found it.")
    runtime.script(["tool", "Task", {"prompt": "Look.", "description": "Look", "model": MODEL}])
    chat = host.delegate(repo, model=runtime.model)
    assert hold.reached.wait(PATIENCE)
    host.restart()
    host.until(chat, lambda now: now["state"] == "done")
    assert "Found it." in runtime.prompts()[1] and len(host.entries(chat, "result")) == 1


@pytest.mark.parametrize("step", [["write", "theirs", "1"], ["run", "touch theirs"]])
def test_a_runtime_and_another_chat_in_one_folder_are_told_of_each_other(host, model, repo, runtime, step):
    model.script(call("Write", path="ours", content="1"))
    ours = host.run(repo)["chat"]
    runtime.script(step, ["say", "Done."])
    theirs = host.run(repo, model=runtime.model)["chat"]

    for chat, files in ((ours, ["theirs"]), (theirs, ["ours"])):
        host.say(chat, "Go on.")
        assert [each["data"]["files"] for each in notices(host, chat, "shared_checkout")] == [files]


def test_a_limit_ends_a_prompt_between_its_rounds_of_calls(host, runtime):
    def request(used):
        return ["update", "usage_update", {"used": used, "size": 200_000}]

    agent = host.call("create_agent", name="Metered", model=runtime.model)
    host.call("set_limits", agent="Metered", turnTokens=2500)
    first, second = [request(1000), ["run", "echo a"], ["run", "echo b"]], [request(2000), ["run", "echo c"]]
    runtime.script(*first, *second, ["hang"])

    held = host.say(agent["chat"], "Work.")
    assert (held["state"], held["error"]["code"], held["usage"]["input"]) == ("held", "turn_limit", 3000)
    assert len(host.entries(agent["chat"], "result")) == 3

    runtime.script(["say", "Finished."])
    host.call("retry", chat=agent["chat"])
    assert host.settled(agent["chat"])["reply"] == "Finished." and "Work." not in runtime.prompts()[-1]
    host.call("delete_agent", agent="Metered")
