"""Modes, questions, to-dos, typed answers and rules: what shapes a turn from outside."""

from tests.support.model_server import Hold, call, say

VERDICT = {
    "type": "object",
    "properties": {"verdict": {"$ref": "#/$defs/verdict"}},
    "required": ["verdict"],
    "$defs": {"verdict": {"enum": ["pass", "fail"]}},
}


def test_plan_mode_only_reads_and_leaving_it_keeps_the_epoch(host, model, repo):
    write = call("Write", path="new.txt", content="x")
    model.script(
        say("", call("Read", path="README.md"), write, call("Bash", command="touch b")), "A plan.", write
    )

    chat = host.run(repo, mode="plan")["chat"]
    read, *refused = model.requests[1].results
    assert "A project." in read and all("plan mode" in text for text in refused)
    assert not (repo / "new.txt").exists() and not (repo / "b").exists()

    host.call("configure", chat=chat, mode="auto")
    host.say(chat, "Do it.")
    assert (repo / "new.txt").exists() and "The mode is auto" in model.requests[2].last
    assert model.breaks() == []


def test_ask_mode_waits_for_each_change(host, model, repo):
    model.script(
        say("", call("Read", path="README.md"), *(call("Bash", command=f"touch {name}") for name in "abc"))
    )
    chat = host.delegate(repo, mode="ask")

    [question] = host.settled(chat)["questions"]
    assert (question["kind"], question["tool"], question["arguments"]) == (
        "approval",
        "Bash",
        {"command": "touch a"},
    )
    assert host.refused("answer", chat=chat, answer="maybe")["code"] == "invalid_input"
    assert not (repo / "a").exists()
    host.call("answer", chat=chat, answer="Allow")
    host.settled(chat)
    assert (
        host.refused("answer", chat=chat, question=question["question"], approve=True)["code"]
        == "no_question"
    )
    host.call("answer", chat=chat, approve=False, answer="Not that file.")
    host.settled(chat)
    host.call("steer", chat=chat, message="Leave the rest.")

    assert host.settled(chat)["state"] == "done"
    assert [(repo / name).exists() for name in "abc"] == [True, False, False]
    assert "Not that file." in model.requests[1].results[2] and "Leave the rest." in model.requests[1].last


def test_a_question_waits_for_its_answer_or_for_stop(host, model, repo):
    todos = [{"text": "Ask", "status": "doing"}, {"text": "Build", "status": "pending"}]
    model.script(
        call("Todo", items=todos),
        call("AskUser", question="Colour?", options=["red"]),
        call("AskUser", question="Size?"),
    )

    checked = host.run(repo)
    chat = checked["chat"]
    assert (checked["state"], checked["questions"][0]["options"], checked["todos"]) == (
        "question",
        ["red"],
        todos,
    )
    host.call("answer", chat=chat, answer="Blue, please")
    assert host.settled(chat)["questions"][0]["text"] == "Size?"
    assert model.requests[-1].results[-1] == "Blue, please"

    host.call("stop", chat=chat)
    assert host.call("check", chat=chat)["questions"] == []
    assert host.refused("answer", chat=chat, answer="Large")["code"] == "no_question"


def test_a_slow_pattern_in_a_schema_is_a_mismatch_and_freezes_nothing(host, model, repo):
    slow, long = "^(a|a)+$", "a" * 60 + "!"
    schema = {
        "additionalProperties": False,
        "patternProperties": {slow: {"pattern": slow}},
    }
    model.script(call("Submit", a=long), call("Submit", **{long: "a"}), call("Submit", a="aa"))

    assert host.run(repo, schema=schema)["result"] == {"a": "aa"}
    assert all("took too long" in seen.last for seen in model.requests[1:])


def test_a_typed_answer_is_checked_against_its_schema(host, model, repo):
    model.script(call("Submit", verdict="perhaps"), "It passes.", call("Submit", verdict="pass"))

    checked = host.run(repo, schema=VERDICT)
    assert (checked["state"], checked["result"], checked["resultError"]) == (
        "done",
        {"verdict": "pass"},
        None,
    )
    assert "$.verdict" in model.requests[1].results[0] and "Call Submit" in model.requests[2].last
    assert len(model.requests) == 3

    chat = checked["chat"]
    checked = host.say(chat, "Again.")
    assert (checked["state"], checked["result"], checked["resultError"]) == ("done", None, "schema")

    model.script(call("Submit", count=3))
    assert host.say(chat, "Count.", schema={"properties": {"count": {"type": "integer"}}})["result"] == {
        "count": 3
    }
    assert host.say(chat, "Just talk.", schema=None)["resultError"] is None
    assert "Submit" not in model.requests[-1].tools


def test_a_schema_that_cannot_be_used_is_refused(host, model, repo):
    remote = {"properties": {"a": {"$ref": f"{model.url}/schema.json"}}}
    for schema in ({"type": "thing"}, {"type": "array"}, {"$ref": "#/nowhere"}, {"$schema": []}, remote):
        assert (
            host.refused("delegate", project=str(repo), prompt="Go.", schema=schema)["code"]
            == "invalid_schema"
        )


def test_rules_are_read_and_a_change_is_told_at_the_next_step(host, model, repo):
    (repo / "CLAUDE.md").write_bytes("Use tabs, café.\r\nAlways.".encode("utf-16"))
    (repo / "web").mkdir()
    (repo / "web" / "AGENTS.md").write_bytes(b"\xef\xbb\xbfUse React.\r\n")
    (repo / "web" / "CLAUDE.md").write_text("Never read.")
    mine = host.home / "AGENTS.md"
    mine.write_text("Answer in French.")
    model.script(held := Hold(call("Bash", command="true")))
    try:
        chat = host.delegate(repo / "web")
        held.reached.wait()
    finally:
        mine.unlink()
    (repo / "web" / "AGENTS.md").write_text("Use Svelte.")
    held.release()
    host.settled(chat)
    host.say(chat, "More.")

    first, second, third = model.requests
    assert (
        first.system.index("French")
        < first.system.index("Use tabs, café.\nAlways.")
        < first.system.index("\nUse React.")
    )
    assert "Never read." not in first.system
    assert "Use Svelte." in second.last and "no longer applies" in second.last and "Svelte" not in third.last
    assert model.breaks() == []

    host.call("configure", chat=chat, model="openai/another")
    host.say(chat, "In a new epoch.")
    assert "Use Svelte." in model.requests[-1].system and "French" not in model.requests[-1].system
    assert not any("Svelte" in item.text for item in model.requests[-1].items)
