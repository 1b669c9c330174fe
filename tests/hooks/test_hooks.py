"""A project's commands before and after a tool call."""

import json

from tests.support.host import KEY
from tests.support.model_server import call
from tests.support.repositories import approved, notices, write


def test_approved_hooks_block_and_follow_calls_and_changed_ones_wait(host, model, repo):
    hooks = {
        "before": [
            {"tools": "bash", "command": f"if grep -q danger; then echo Not here, {KEY}; exit 2; fi"},
            {"tools": ["Gre*"], "command": "sleep 900", "timeout": 0.05},
        ],
        "after": [{"tools": "Write|Edit", "command": 'cat > last.json; echo Formatted "$LOOKOUT_FILE"'}],
    }
    approved(host, repo, "hooks", hooks)
    calls = [
        call("Bash", command="touch danger"),
        call("Bash", command="echo fine"),
        call("Grep", pattern="x"),
    ]
    model.script(*calls, call("Write", path="$(a) b", content="1"))
    chat = host.run(repo)["chat"]

    blocked, fine, slow, written = model.requests[-1].results
    assert "Not here" in blocked and KEY not in blocked and not (repo / "danger").exists()
    assert fine == "fine\n" and "didn't run" in slow and f"Formatted {repo}/$(a) b" in written
    seen = json.loads((repo / "last.json").read_text())
    assert (seen["tool"], seen["arguments"]["content"], seen["result"]["failed"]) == ("Write", "1", False)

    write(repo, {".lookout/hooks.json": json.dumps({"before": [{"command": "touch unapproved"}]})})
    model.script(calls[1], calls[1])
    host.say(chat, "Again.")
    (told,) = notices(host, chat, "hooks")
    assert "changed since you approved" in told["data"]["detail"] and not (repo / "unapproved").exists()
    assert "tool hooks changed" in str(host.call("doctor")["findings"])

    write(repo, {".lookout/hooks.json": '{"before": [{"tools": "mcp__.*", "command": "true"}]}'})
    assert "'mcp__.*' is not a tool's name" in str(host.call("doctor")["findings"])
