"""A real model behind a real server. Opt in with `LOOKOUT_LIVE_URL=http://127.0.0.1:8080 scripts/test -m live -k llama`.

A model small enough to run anywhere can't do a coding task, so this proves the wire: streaming, the
token counts, the prompt cache, and that the server takes a history with tool calls in it.
"""

import os

import pytest

from tests.support.model_server import call

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]


@pytest.mark.parametrize(("api", "path"), [("chat", "/v1"), ("anthropic", "")])
def test_a_turn_on_llama_cpp(new_host, repo, api, path):
    host = new_host()
    url = os.environ["LOOKOUT_LIVE_URL"] + path
    [model] = host.call("add_provider", name="live", api=api, baseUrl=url, key="unused")["models"]
    # A tiny model calls a tool only after it has seen examples, so the scripted server gives the first two.
    host.call("add_provider", name="live", api=api, baseUrl=host.model.base_url(api), key="unused")
    chat = None
    for word in ("one", "two"):
        host.model.script(call("Bash", command=f"echo {word}"), f"It printed {word}.")
        chat = (
            host.say(chat, f"Run echo {word}") if chat else host.run(repo, f"Run echo {word}", model=model)
        )["chat"]
    host.call("add_provider", name="live", api=api, baseUrl=url, key="unused")

    host.call("steer", chat=chat, message="Run echo three")
    with host.watch("watch_chat", chat=chat, limit=0) as watch:
        watch.connection.settimeout(None)
        updates = watch.until(lambda update: update["chat"] and update["chat"]["state"] != "running")

    ended = updates[-1]["chat"]
    live = [entry for entry in host.entries(chat) if entry["turn"] == 3]
    replies = [entry for entry in live if entry["kind"] == "reply"]
    for entry in live:
        if entry["kind"] in ("reply", "result"):
            print(entry.get("parts") or entry["text"], entry.get("usage", ""))
    assert ended["state"] == "done", ended["error"]
    assert replies[0]["model"] == model and replies[0]["usage"]["output"] > 0
    assert replies[0]["usage"]["input"] + replies[0]["usage"]["cacheRead"] > 1000
    assert any(entry["kind"] == "result" for entry in live), "The model called no tool"
    assert all(reply["usage"]["cacheRead"] > 1000 for reply in replies[1:])
    assert any(update["deltas"] for update in updates)
