"""Real ACP programs, pointed at the scripted model server. docs/development.md says how to opt in."""

import json
import os
import re
import time
from datetime import datetime
from pathlib import Path

import psutil
import pytest

from tests.support.host import MODEL
from tests.support.model_server import ModelServer, call, fail, raw, say

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


class Claude:
    name = "claude"

    def variables(self, server, home):
        return {
            "ANTHROPIC_BASE_URL": server.url,
            "CLAUDE_CODE_OAUTH_TOKEN": "sk-ant-oat01-made-up-for-a-test",
        }

    def write(self, path):
        return call("Write", file_path=str(path), content="Hello\n")

    def tool(self, name, **given):
        return call(f"mcp__lookout__{name}", **given)

    def spent(self, reset):
        limit = {"status": "rejected", "reset": str(reset), "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
        return raw(429, {"type": "error", "error": {"type": "rate_limit_error", "message": "Limit"}}, headers)


class Codex:
    name = "codex"

    def variables(self, server, home):
        (home / ".codex").mkdir()
        (home / ".codex" / "config.toml").write_text(
            'model = "scripted"\nmodel_provider = "test"\nweb_search = "disabled"\n[model_providers.test]\n'
            f'name = "test"\nbase_url = "{server.base_url("responses")}"\nwire_api = "responses"\n'
        )
        return {}

    def write(self, path):
        patch = f"*** Begin Patch\n*** Add File: {path.name}\n+Hello\n*** End Patch"
        return call("exec_command", cmd=f"apply_patch <<'END'\n{patch}\nEND")

    def tool(self, name, **given):
        return call(f"mcp__lookout/{name}", **given)

    def spent(self, reset):
        return raw(429, {"error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": reset}})


class Gemini:
    name = "gemini-cli"

    def variables(self, server, home):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
        }
        (home / ".gemini").mkdir()
        (home / ".gemini" / "settings.json").write_text(json.dumps(settings))
        return {"GOOGLE_GEMINI_BASE_URL": server.url, "GEMINI_API_KEY": "made-up-for-a-test"}

    def write(self, path):
        return call("write_file", file_path=str(path), content="Hello\n")

    def tool(self, name, **given):
        return call(f"mcp_lookout_{name}", **given)

    def spent(self, reset):
        return fail("spent")


class Opencode:
    name = "opencode"

    def variables(self, server, home):
        options = {"baseURL": server.base_url("chat"), "apiKey": "unused"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
        config = {"model": "test/scripted", "provider": {"test": provider}}
        return {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_CONFIG_CONTENT": json.dumps(config)}

    def write(self, path):
        return call("write", filePath=str(path), content="Hello\n")

    def tool(self, name, **given):
        return call(f"lookout_{name}", **given)

    def spent(self, reset):
        return fail("spent", retry_after=0.01)


@pytest.fixture
def server():
    """Real agents send much that our own requests never would, so its rules are not held against them."""
    with ModelServer(strict=False) as server:
        yield server


def offline_host(new_host):
    assert [name for name, link in psutil.net_if_stats().items() if link.isup] == ["lo"], (
        "Run it with only loopback."
    )
    return new_host(PATH=f"{os.environ['LOOKOUT_LIVE_RUNTIMES']}{os.pathsep}{os.environ['PATH']}")


def at_rest(host, chat):
    while (found := host.call("check", chat=chat, wait=30))["state"] in ("queued", "running"):
        pass
    return found


@pytest.mark.parametrize("vendor", [Claude(), Codex(), Gemini(), Opencode()], ids=lambda vendor: vendor.name)
def test_it_edits_in_a_worktree_steers_resumes_and_meets_a_spent_plan(new_host, server, repo, vendor):
    host = offline_host(new_host)
    model = host.call("add_runtime", name=vendor.name, variables=vendor.variables(server, host.user_home))[
        "model"
    ]
    assert host.call("check_runtime", name=vendor.name)["problem"] is None
    ada = host.call("create_agent", name="Ada", model=MODEL)

    def write(seen):
        return say("Writing it.", vendor.write(Path(host.until(chat, bool)["folder"]) / "hello.txt"))

    server.script(write, "Written.")
    chat = host.delegate(repo, "Write hello.txt.", model=model, worktree=True, mode="ask")
    assert at_rest(host, chat)["state"] == "question"
    hello = Path(host.until(chat, bool)["folder"]) / "hello.txt"
    assert not hello.exists()
    host.call("answer", chat=chat, approve=True)
    assert at_rest(host, chat)["reply"].endswith("Written.")
    assert hello.read_text() == "Hello\n" and not (repo / "hello.txt").exists()
    assert [result["detail"].get("changed") for result in host.entries(chat, "result")] == [[str(hello)]]
    assert host.until(chat, bool)["usage"]["input"] > 0

    host.restart()
    host.call("configure", chat=chat, mode="auto")
    host.call("steer", chat=chat, message="Are you there?")
    assert at_rest(host, chat)["reply"].endswith("Done.")
    assert (
        "Write hello.txt." in server.requests[-1].text and "before you joined" not in server.requests[-1].text
    )

    bo = host.call("create_agent", name="Bo", model=model)
    server.script(vendor.tool("Steer", to="Ada", message="The file is written."), "Told her.")
    host.call("steer", chat=bo["chat"], message="Tell Ada.")
    assert at_rest(host, bo["chat"])["reply"].endswith("Told her.")
    assert [(each["name"], each["failed"]) for each in host.entries(bo["chat"], "result")] == [
        ("Steer", False)
    ]
    assert (
        at_rest(host, ada["chat"])
        and host.entries(ada["chat"], "message")[0]["text"] == "The file is written."
    )

    server.script_helper(*["A summary of it."] * 5)
    server.script(*["A summary of it."] * 5)  # Codex can't have its tools taken away.
    assert host.call("compact", chat=bo["chat"])["compacted"] == "now"
    assert host.entries(bo["chat"], "summary")[0]["text"] == "A summary of it."

    server.reset()
    server.script(*[vendor.spent(reset := int(time.time()) + 7200)] * 50)
    host.model.script("Finished on the key.")
    host.call("configure", chat=chat, onQuota="fallback", fallbacks=[MODEL])
    host.call("steer", chat=chat, message="One more thing.")
    assert at_rest(host, chat)["reply"] == "Finished on the key."
    usage = {each["provider"]: each for each in host.call("usage")["providers"]}
    [closed] = usage[vendor.name]["accounts"][0]["closed"]
    if vendor.name in ("claude", "codex"):
        assert abs(datetime.fromisoformat(closed["resetsAt"]).timestamp() - reset) < 120
    assert "Traceback" not in host.log()


@pytest.mark.parametrize("name", ["claude", "codex", "gemini-cli"])
def test_signed_out_it_says_so_and_its_own_sign_in_starts(new_host, repo, name):
    host = offline_host(new_host)
    chat = host.delegate(repo, model=host.call("add_runtime", name=name)["model"])
    assert at_rest(host, chat)["state"] == "failed"
    assert host.entries(chat, "ended")[0]["problem"]["code"] == "sign_in"
    assert host.call("check_runtime", name=name)["problem"]["code"] == "sign_in"
    host.call("open_runtime_sign_in", name=name)
    shown = ""
    with host.watch("watch_runtime_sign_in", name=name) as watch:
        while not re.search(r"https://\S*auth|Google", shown):
            shown += watch.next()["text"]
    host.call("close_runtime_sign_in", name=name)
