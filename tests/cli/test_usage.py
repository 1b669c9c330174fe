"""The commands for plans, usage and limits."""

from tests.cli.shell import as_json, ok, refused
from tests.support.host import KEY, MODEL
from tests.support.model_server import fail, say
from tests.usage.scenes import GPT, unified


def test_plans_accounts_and_limits(new_host, repo):
    host = new_host()
    claude = host.add_provider("anthropic")
    host.add_provider("responses")
    assert "billed per token" in ok(host, "usage")
    host.model.script(fail("rate_limit", headers=unified(1.0)), say("Moved.", usage=(1200, 0, 0, 34)))
    ran = as_json(host, "run", "Go.", "-p", repo, "--title", "A test", "-m", claude, "--fallback", MODEL)
    assert (ran["reply"], ran["runningOn"]) == ("Moved.", MODEL)
    shown = ok(host, "usage")
    assert "5h" in shown and "100%" in shown and "It resets at" in shown
    assert as_json(host, "usage")["providers"] == host.call("usage")["providers"]
    assert refused(host, "run", "Go.", "-p", repo, "-m", claude)["code"] == "plan_spent"
    assert ok(host, "usage", "--by", "model").splitlines()[1].split() == [
        MODEL,
        *["1,200", "0", "0", "34", "1", "0", "0", "unknown"],
    ]

    added = host.cli("provider", "add", "anthropic", "--account", "work", "--key-stdin", stdin=f"{KEY}-work")
    assert "the account work of Anthropic" in added.stdout and "work" in ok(host, "provider", "list")
    assert "spent" not in ok(host, "models")
    ok(host, "provider", "remove", "anthropic", "--account", "work")
    assert "spent" in ok(host, "models") and "It resets at" not in ok(host, "usage", "--recheck")

    host.call("create_agent", name="Hazel")
    assert "--day-dollars" in host.cli("limits", "Hazel", "--fallback", GPT, "--hour-turns", "4").stderr
    capped = host.cli("limits", "Hazel", "--day-dollars", "$7.5", "--hour-turns", "none", "--allow", GPT)
    assert "$7.5" in capped.stdout and f"{MODEL}, {GPT}" in capped.stdout and "can't hold" in capped.stderr
    assert as_json(host, "limits", "Hazel")["hourTurns"] is None
    assert refused(host, "limits", "Hazel", "--day-tokens", "lots")["code"] == "invalid_input"
    assert ok(host, "zone", "Asia/Tokyo") == "Asia/Tokyo\n"
