"""A turn from prompt to reply, and what can be done to it on the way."""

import base64
import io

import pytest
from PIL import Image

from tests.support.host import MODEL, eventually, is_alive
from tests.support.model_server import APIS, Hold, call, raw_call, say


def upload(name, data):
    return {"name": name, "data": base64.b64encode(data).decode()}


def picture():
    buffer = io.BytesIO()
    Image.new("RGB", (4, 4), "red").save(buffer, "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize("api", APIS)
def test_a_turn_reads_edits_and_runs_in_each_wire_format(host, model, repo, api):
    (repo / "add.sh").write_text("echo $(($1 - $2))\n")
    (repo / "shot.png").write_bytes(picture())
    check = call("Bash", command='test "$(sh add.sh 2 3)" = 5 && echo PASS')
    model.script(
        say(
            "Looking.",
            call("Read", path="add.sh"),
            call("Read", path="shot.png"),
            check,
            thinking="First, read.",
        ),
        say(
            "", call("Edit", path="add.sh", edits=[{"old": " - ", "new": " + "}]), check, thinking="The sign."
        ),
        say("Fixed the sign.", thinking="It passes."),
        say("You're welcome.", thinking="Be polite."),
    )

    checked = host.run(repo, "Fix the failing test.", model=host.add_provider(api))

    assert (checked["state"], checked["reply"]) == ("done", "Fixed the sign."), checked["error"]
    assert (repo / "add.sh").read_text() == "echo $(($1 + $2))\n"
    results = model.requests[-1].results
    assert "$1 - $2" in results[0] and "exit code 1" in results[2] and "PASS" in results[4]
    assert "image" in [item.kind for item in model.requests[1].items]
    checked = host.say(checked["chat"], "Thanks.")
    assert [(line["turn"], line["role"], line["text"]) for line in checked["transcript"][-2:]] == [
        (2, "user", "Thanks."),
        (2, "assistant", "You're welcome."),
    ]
    assert {seen.api for seen in model.requests} == {api}
    assert model.breaks() == []
    counts = [checked["usage"][name] for name in ("input", "cacheRead", "cacheWrite", "output")]
    assert counts == [sum(column) for column in zip(*(seen.usage for seen in model.requests), strict=True)]
    assert (checked["usage"]["dollars"] is None) == (api == "chat")


def test_a_chat_moves_between_all_providers_and_leaves_signed_reasoning_behind(host, model, repo):
    chat = None
    for api in ("anthropic", "responses", "gemini", "chat", "anthropic"):
        model.script(say("", call("Bash", command=f"echo on-{api}"), thinking=f"Hm, {api}."), "Done here.")
        if chat:
            host.call("configure", chat=chat, model=host.add_provider(api))
        checked = host.say(chat, "Again.") if chat else host.run(repo, model=host.add_provider(api))
        chat = checked["chat"]
        assert checked["state"] == "done", checked["error"]

    last = model.requests[-1]
    assert [item.text for item in last.items if item.kind == "thinking"] == ["Hm, anthropic."]
    assert len(last.results) == 5 and "You now run on the model anthropic/" in last.text
    assert len(host.entries(chat, "epoch")) == 5


def test_the_first_request_is_small_and_its_prompt_has_no_clock(host, model, repo):
    host.run(repo)
    host.advance(3 * 86400)
    host.run(repo)

    first, second = model.requests
    assert int(first.headers["content-length"]) < 12 * 1024
    assert first.system == second.system and str(repo) in first.system
    assert first.last != second.last and "It is " in first.last


def test_a_message_joins_the_running_turn_and_with_multitask_off_waits_for_its_end(host, model, repo):
    first, second = Hold(call("Bash", command="true")), Hold("First turn over.")
    model.script(first, second, "Second turn over.")
    chat = host.delegate(repo)
    first.reached.wait()

    assert host.call("steer", chat=chat, message="Also this.")["delivered"] == "next_step"
    first.release()
    second.reached.wait()
    assert "Also this." in model.requests[1].last

    host.call("configure", chat=chat, multitask=False)
    for message in ("Later one.", "Never mind.", "Later two."):
        assert host.call("steer", chat=chat, message=message)["delivered"] == "next_turn"
    host.call("unqueue", chat=chat, message=host.call("check", chat=chat)["queued"][1]["id"])
    second.release()

    checked = host.settled(chat)
    assert (checked["turn"], checked["reply"], checked["queued"]) == (2, "Second turn over.", [])
    assert "Later one." in model.requests[2].last and "Later two." in model.requests[2].last
    assert "Never mind." not in model.requests[2].text
    assert model.breaks() == []


def test_a_message_sent_during_the_last_reply_is_still_answered(host, model, repo):
    model.script(last := Hold("All done."), "And that too.")
    chat = host.delegate(repo)
    last.reached.wait()
    host.call("steer", chat=chat, message="One more thing.")
    last.release()

    checked = host.settled(chat)
    assert (checked["turn"], checked["reply"]) == (1, "And that too.")


def test_check_never_reports_the_turn_before(host, model, repo):
    model.script("Old reply.", held := Hold("New reply."))
    chat = host.run(repo)["chat"]

    assert host.call("steer", chat=chat, message="Next.")["delivered"] == "started"
    checked = host.call("check", chat=chat, wait=0.01)
    assert (checked["state"], checked["turn"], checked["reply"]) == ("running", 2, None)
    held.release()


def test_stop_ends_the_whole_process_tree_and_keeps_what_was_queued(host, model, repo):
    command = (
        "(setsid sh -c 'echo $$ >> pids; exec sleep 600' &) ; "
        "env -i sh -c 'trap \"\" TERM; echo $$ >> pids; while :; do sleep 1; done' & "
        "echo half-way; echo $$ >> pids; wait"
    )
    model.script(say("", call("Bash", command=command), call("Bash", command="touch never")), "Picked up.")
    chat = host.delegate(repo)
    eventually(lambda: (repo / "pids").exists() and len((repo / "pids").read_text().split()) == 3)
    host.call("steer", chat=chat, message="Queued words.")

    assert host.call("stop", chat=chat)["state"] == "stopped"

    assert not any(is_alive(int(pid)) for pid in (repo / "pids").read_text().split())
    assert [each["kept"] for each in host.call("check", chat=chat)["queued"]] == [True]
    assert len(model.requests) == 1
    assert host.say(chat, "Carry on.")["reply"] == "Picked up."
    ran, unrun = model.requests[1].results
    assert "may have partly run" in ran and "half-way" in ran and "did not run" in unrun
    assert "Queued words." in model.requests[1].last and not (repo / "never").exists()


def test_stop_keeps_the_text_so_far_and_retry_finishes_the_same_turn(host, model, repo):
    model.script(Hold("unsent", text="The answer begins"), "and ends.")
    chat = host.delegate(repo)
    with host.watch("watch_chat", chat=chat) as watch:
        watch.until(lambda update: update["deltas"])
    assert host.refused("retry", chat=chat)["code"] == "chat_busy"
    host.call("stop", chat=chat)
    assert "The answer begins".startswith(host.call("check", chat=chat)["reply"])

    assert host.call("retry", chat=chat)["model"] == MODEL
    checked = host.settled(chat)

    assert (checked["state"], checked["turn"], checked["reply"]) == ("done", 1, "and ends.")
    assert model.breaks() == []
    assert host.refused("retry", chat=chat)["code"] == "nothing_to_retry"


def test_calls_that_do_not_conflict_run_together_and_the_others_in_order(host, model, repo, tmp_path):
    # Each side of a FIFO waits for the other, so the first call can only end if the second has started.
    model.script(
        call("Bash", command="mkfifo a b"),
        say("", call("Bash", command="cat a"), call("Bash", command="cat b")),
        say(
            "",
            call("Write", path="f", content="one"),
            call("Bash", command="sleep 0.1; echo two >> f"),
            call("Read", path="f"),
        ),
    )
    chat = host.delegate(repo)
    model.wait_for(2)
    (repo / "b").write_text("second")
    (repo / "a").write_text("first")

    assert host.settled(chat)["state"] == "done"
    results = model.requests[-1].results
    assert results[1:3] == ["first", "second"] and "onetwo" in results[-1]


@pytest.mark.parametrize("api", ["chat", "anthropic"])
def test_calls_that_make_no_sense_are_answered_with_the_cause(host, model, repo, api):
    model.script(
        say(
            "",
            raw_call("Bash", '{"command": "touch broken'),
            raw_call("Bash", "[1]"),
            call("Read", file="x"),
            call("bash", command="touch lower"),
            call("no such.tool"),
            call("Bash", command="touch a\0b"),
        )
    )
    assert host.run(repo, model=host.add_provider(api))["state"] == "done"

    broken, listed, misnamed, lower, unknown, nul = model.requests[-1].results
    assert "not a valid JSON object" in broken and "not an object" in listed
    assert "path is required" in misnamed and "Did you mean Bash?" in lower
    assert "no tool called 'no such.tool'" in unknown and "NUL" in nul
    assert sorted(path.name for path in repo.iterdir()) == [".git", "README.md"]


def test_a_call_cut_off_by_the_output_limit_does_not_run(host, model, repo):
    model.script(
        say("", call("Write", path="half.txt", content="hal"), stop="length"),
        say("A long", stop="length"),
        "tale.",
    )

    assert host.run(repo)["reply"] == "tale."
    assert "cut off" in model.requests[1].results[0] and "cut off" in model.requests[2].last
    assert not (repo / "half.txt").exists()


def test_a_model_that_repeats_itself_is_warned_and_then_stopped(host, model, repo):
    model.script(*[call("Read", path="README.md")] * 20)

    checked = host.run(repo)

    assert (checked["state"], checked["error"]["code"]) == ("failed", "repeating")
    assert ["repeating" in seen.last for seen in model.requests] == [False, False, False, True, False, False]


def test_attachments_reach_the_model_by_their_kind(host, model, repo):
    files = [
        upload("../notes.txt", "caf\u00e9\r\n".encode("utf-16")),
        upload("x.bin", b"\0\1"),
        upload("shot", picture()),
    ]

    chat = host.run(repo, "See these.", attachments=files)["chat"]

    seen = model.requests[0]
    assert "café\n" in seen.last and [item.kind for item in seen.items].count("image") == 1
    [saved] = (host.home / "chats" / chat).rglob("x.bin")
    assert saved.read_bytes() == b"\0\1" and str(saved) in seen.last
    attached = host.entries(chat, "message")[0]["attachments"]
    assert [each["name"] for each in attached] == ["notes.txt", "x.bin", "shot"]
    assert host.call("attachment", chat=chat, blob=attached[2]["blob"])["data"] == files[2]["data"]


def test_a_message_past_a_limit_is_refused_and_starts_nothing(host, repo):
    def code(**given):
        return host.refused("delegate", **{"project": str(repo), "prompt": "Go."} | given)["code"]

    assert code(prompt=" \n") == "empty_message"
    assert code(prompt="x" * 400_001) == "message_too_long"
    assert code(attachments=[upload("a", b"a")] * 11) == "too_many_attachments"
    assert code(attachments=[upload("big", bytes(20 * 2**20 + 1))]) == "attachment_too_large"
    assert code(attachments=[{"name": "a", "data": "!!"}]) == "invalid_attachment"
    assert code(project=str(repo / "nowhere")) == "missing_folder"
    assert code(project="nowhere") == "unknown_project"
    assert code(model="nobody/x") == "unknown_provider"
    assert code(effort="enormous") == "invalid_effort"
    assert code(prompt=7) == code(promt="typo") == "invalid_input"
    assert str(repo) not in [project["folder"] for project in host.call("projects")["projects"]]


def test_a_repeated_request_id_changes_nothing(host, model, repo):
    given = {"project": str(repo), "prompt": "Once.", "title": "Once", "requestId": f"start-{repo}"[-100:]}
    first = host.call("delegate", **given)
    host.settled(first["chat"])

    assert host.call("delegate", **given) == first
    assert host.refused("delegate", **given | {"prompt": "Other."})["code"] == "request_id_reused"
    assert len(host.call("fleet", project=str(repo))["chats"]) == len(model.requests) == 1


def test_a_lane_goes_on_in_its_chat(host, repo):
    chat = host.run(repo, lane="docs")["chat"]

    moved = host.call("delegate", project=str(repo), prompt="Go.", lane="docs", mode="plan", onQuota="wait")
    assert moved["chat"] == chat != host.run(repo, lane="tests")["chat"]
    assert moved["changed"] == {"mode": "plan", "onQuota": "wait"}
    assert "You set plan policy to wait, mode to plan" in [
        each["title"] for each in host.entries(chat, "notice")
    ]
    assert host.call("check", chat=chat)["mode"] == "plan"
    (repo / "site").mkdir()
    for other in ("Scratch", str(repo / "site")):
        assert host.refused("delegate", project=other, prompt="Go.", lane="docs")["code"] == "lane_conflict"
    host.settled(chat)


def test_a_watch_streams_and_goes_on_with_no_gap_and_no_repeat(host, model, repo):
    model.script(call("Bash", command="echo hi"), held := Hold("", text="Streaming now"))
    chat = host.delegate(repo)
    held.reached.wait()
    with host.watch("watch_chat", chat=chat) as watch:
        updates = watch.until(lambda update: update["deltas"])
    seen = [entry for update in updates for entry in update["entries"]]
    assert "Streaming now".startswith(updates[-1]["deltas"][0]["text"])
    held.release()

    with host.watch("watch_chat", chat=chat, after=seen[-1]["seq"]) as watch:
        updates = watch.until(lambda update: update["chat"] and update["chat"]["state"] == "done")
        assert seen + [entry for update in updates for entry in update["entries"]] == host.entries(chat)
        host.call("delete_thread", chat=chat)
        assert watch.until(lambda update: update["gone"])


def test_stop_ends_what_a_finished_command_left_even_without_its_mark(host, model, repo):
    leave = "env -i sh -c 'echo $$ >> pids; exec sleep 600' &"
    model.script(
        call("Bash", command=leave), call("Bash", command=f"({leave}); sleep 600", background=True), "Up."
    )
    chat = host.run(repo)["chat"]
    eventually(lambda: (repo / "pids").exists() and len((repo / "pids").read_text().split()) == 2)
    pids = [int(pid) for pid in (repo / "pids").read_text().split()]
    assert all(map(is_alive, pids))

    host.call("stop", chat=chat)

    assert not any(map(is_alive, pids))
