"""Setting providers and models up, through the operations table."""

import asyncio
import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from lookout.models.facts import DEFAULT_CONTEXT_TOKENS
from lookout.models.model import ModelFailure
from lookout.models.providers import PRESETS, PROVIDER_VARIABLES
from lookout.operations.caller import Caller
from lookout.store.events import CHANGES, Change
from lookout.system.errors import Refusal
from tests.models.rig import KEY, Talk
from tests.support.model_server import raw, say


async def refusal(awaitable):
    with pytest.raises(Refusal) as caught:
        await awaitable
    assert caught.value.next
    return caught.value


@pytest.fixture
def dead_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


async def test_nothing_is_set_up(rig):
    found = await refusal(rig.models.default())
    assert (
        found.code == "no_model" and "lookout provider add" in found.next and "OPENAI_API_KEY" in found.next
    )
    assert not rig.models.has_providers()
    assert await rig.call("models") == {
        "default": None,
        "defaultChosen": False,
        "helper": None,
        "models": [],
        "more": False,
        "providers": [],
    }
    assert (await refusal(rig.models.open("nobody/x"))).code == "unknown_provider"
    for ref in ("", "gpt", "/x", "a/", "a b/c", "a/b\n", "a/\0", "a/" + "x" * 400):
        assert (await refusal(rig.models.open(ref))).code == "invalid_model"


async def test_a_key_in_the_environment_makes_a_provider(rigged):
    from lookout.models.catalogue import Entry

    rig = await rigged({name: f" {name}-value\n" for name in PROVIDER_VARIABLES if name.endswith("KEY")})
    found = (await rig.call("providers"))["providers"]
    assert [(one["name"], one["api"], one["hasKey"]) for one in found] == [
        ("anthropic", "anthropic", True),
        ("openai", "responses", True),
        ("gemini", "gemini", True),
        ("openrouter", "chat", True),
    ]
    assert await rig.models.default() == f"anthropic/{PRESETS['anthropic'].model}"
    assert rig.redactor.text("GEMINI_API_KEY-value") == "[secret:GEMINI_API_KEY]"
    assert (await refusal(rig.call("remove_provider", name="openai"))).code == "from_environment"
    for provider in rig.models.providers.all().values():
        assert Entry(provider, PRESETS[provider.name].model).prices(rig.clock.now())


async def test_base_urls_in_the_environment(rigged, server):
    server.key, server.models = KEY, ["text-embedding-3-small", "first", "second"]
    environ = {
        "OPENAI_BASE_URL": f"{server.url}/v1/",
        "OPENAI_API_KEY": KEY,
        "LOOKOUT_CONTEXT_TOKENS": "9,000",
    }
    environ |= {
        "GEMINI_BASE_URL": server.url,
        "GEMINI_API_KEY": "wrong-key",
        "OPENROUTER_API_KEY": "two words",
    }
    rig = await rigged(environ)
    assert await rig.models.default() == "openai/first"
    model = await rig.models.open("openai/any/thing")
    assert model is await rig.models.open("openai/any/thing") and model.info.context_tokens == 9000
    await Talk(model).ask()
    assert (server.requests[0].api, server.requests[0].model) == ("chat", "any/thing")

    with pytest.raises(ModelFailure) as caught:
        await Talk(await rig.models.open("gemini/x")).ask()
    assert caught.value.kind == "sign_in" and "GEMINI_API_KEY" in caught.value.next
    assert "OPENROUTER_API_KEY" in (await refusal(rig.models.open("openrouter/x"))).message
    listed = await rig.call("models")
    assert [one["model"] for one in listed["models"]] == ["openai/first", "openai/second"]
    assert [(one["error"] or {}).get("code") for one in listed["providers"]] == [
        None,
        "sign_in",
        "invalid_key",
    ]
    assert "two words" not in json.dumps(listed)


async def test_a_provider_is_added_outlives_a_restart_gets_a_new_key_and_goes(rigged, server, api, tmp_path):
    rig, server.key = await rigged(), KEY
    address = {"name": "mine", "api": api, "baseUrl": f"{server.url}/"}
    assert (await refusal(rig.call("add_provider", **address, key="wrong-key"))).code == "sign_in"
    assert not rig.models.has_providers() and not rig.db.all("SELECT * FROM vault")

    with rig.events.subscribe(CHANGES) as changes:
        added = await rig.call("add_provider", **address, key=f"\ufeff{KEY}\r\n", requestId="once")
        assert await changes.batch() == [Change("models")]
    assert (added["models"], added["baseUrl"]) == (["mine/scripted"], server.base_url(api))
    shown = json.dumps([added, await rig.call("providers"), await rig.call("models")])
    assert KEY not in shown and not any(KEY.encode() in file.read_bytes() for file in tmp_path.iterdir())

    rig = await rigged()
    assert rig.redactor.text(KEY) == "[secret:MINE_API_KEY]"
    assert (await Talk(await rig.models.open(await rig.models.default())).ask()).text == "Done."
    server.key = "a-newer-key"
    await rig.call("add_provider", name="mine", key=server.key)
    assert (await Talk(await rig.models.open("mine/scripted")).ask()).text == "Done."

    await rig.call("configure_models", default="mine/a", helper="mine/b")
    await rig.call("configure_model", model="mine/a", contextTokens=5000)
    await rig.call("remove_provider", name="mine")
    assert (await refusal(rig.models.open("mine/scripted"))).code == "unknown_provider"
    assert (await refusal(rig.models.default())).code == "no_model" and rig.models.helper() is None
    assert not rig.db.all("SELECT * FROM vault") and not rig.models.overrides()


async def test_bad_input_stores_nothing(rig, server, dead_url):
    mine = {"name": "mine", "baseUrl": server.url}
    for given, code in [
        ({**mine, "name": "My/Server"}, "invalid_name"),
        ({"name": "mine"}, "base_url_needed"),
        ({"name": "anthropic", "test": False}, "key_needed"),
        ({**mine, "api": "soap"}, "invalid_input"),
        ({**mine, "baseUrl": "localhost:8000"}, "invalid_url"),
        ({**mine, "baseUrl": server.url.replace("//", "//me:hunter2@")}, "invalid_url"),
        ({**mine, "baseUrl": f"{server.url}?key=hunter2"}, "invalid_url"),
        ({**mine, "baseUrl": "http://127.0.0.1:99999"}, "invalid_url"),
        ({**mine, "key": "hunter2\r\nx-more: 1"}, "invalid_key"),
        ({**mine, "key": "hunter2é"}, "invalid_key"),
        ({**mine, "key": " "}, "invalid_key"),
        ({**mine, "baseUrl": dead_url}, "network"),
    ]:
        found = await refusal(rig.call("add_provider", **given))
        assert found.code == code and "hunter2" not in json.dumps(found.as_json())
    assert not rig.models.has_providers()

    chat = Caller(kind="chat", name="a chat", chat="1")
    for operation in ("add_provider", "remove_provider", "configure_models", "configure_model"):
        assert (await refusal(rig.call(operation, caller=chat))).code == "not_allowed"


async def test_a_server_that_is_down_and_one_with_no_list(rig, server, api, dead_url):
    await rig.call("add_provider", name="down", api=api, baseUrl=dead_url, test=False)
    server.models = None
    assert (await rig.add(api, "bare"))["models"] == []
    assert (await refusal(rig.models.default())).code == "network"
    with pytest.raises(ModelFailure) as caught:
        await Talk(await rig.models.open("down/x")).ask()
    assert (caught.value.kind, caught.value.words) == ("network", "Connection refused")
    assert dead_url in caught.value.message

    assert await rig.call("configure_models", default="bare/x") == {"default": "bare/x", "helper": None}
    assert await rig.call("configure_models", helper="down/y") == {"default": "bare/x", "helper": "down/y"}
    listed = await rig.call("models")
    assert [one["model"] for one in listed["models"]] == ["bare/x"]
    assert listed["providers"][0]["error"]["code"] == "network"
    assert (
        await refusal(rig.call("configure_models", default=None, helper="no/y"))
    ).code == "unknown_provider"
    assert await rig.call("configure_models", helper=None) == {"default": "bare/x", "helper": None}


async def test_whose_word_sets_the_window_and_the_price(rig, server):
    pricing = {"prompt": "0.000003", "completion": "0.000015", "input_cache_read": "0.0000003"}
    server.models = [
        {"id": "gpt-5", "max_model_len": 7000, "pricing": pricing, "supported_parameters": ["tools"]},
        {"id": "gpt-4o", "pricing": {"prompt": "-1", "completion": "-1"}},
        "unheard-of",
        *("whisper-1", "gpt-4o-mini-tts", "gpt-image-1", "nomic-embed-text"),
        {"id": "painter", "architecture": {"output_modalities": ["image"]}},
    ]
    await rig.add("chat", "mine")
    listed = (await rig.call("models"))["models"]
    assert [(one["model"], one["contextTokens"], one["contextSource"], one["prices"]) for one in listed] == [
        ("mine/gpt-5", 7000, "server", {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": None}),
        ("mine/gpt-4o", 128_000, "catalogue", None),
        ("mine/unheard-of", DEFAULT_CONTEXT_TOKENS, "default", None),
    ]
    assert listed[0]["efforts"] == []

    async def facts(ref):
        server.script(say("Hi", usage=(10**6, 10**6, 10**6, 10**6)))
        model = await rig.models.open(ref)
        return model.info.context_tokens, (await Talk(model).ask()).usage.dollars

    assert await facts("mine/gpt-5") == (7000, pytest.approx(21.3))
    await rig.call("configure_model", model="mine/gpt-5", contextTokens=5000)
    await rig.call("configure_model", model="mine/gpt-5", outputPrice=1)
    assert await facts("mine/gpt-5") == (5000, pytest.approx(7.3))
    await rig.call("configure_model", model="mine/gpt-5", contextTokens=None)
    assert await facts("mine/gpt-5") == (7000, pytest.approx(7.3))
    await rig.call("configure_model", model="mine/gpt-4o", inputPrice=0)
    assert (await facts("mine/gpt-4o"))[1] is None
    await rig.call("configure_model", model="mine/gpt-4o", outputPrice=0)
    assert (await facts("mine/gpt-4o"))[1] == 0
    assert (await refusal(rig.call("configure_model", model="mine/x", inputPrice=-1))).code == "invalid_input"


async def test_local_servers_report_the_window_that_they_really_run(rig, server):
    server.models = [{"id": "m:latest", "meta": {"n_ctx_train": 131072}}]
    server.pages = {
        "/props": {"default_generation_settings": {"n_ctx": 8192}},
        "/api/v0/models": {"data": [{"id": "m", "max_context_length": 99999, "loaded_context_length": 6000}]},
        "/api/ps": {"models": [{"name": "m:latest", "context_length": 4096}]},
    }
    for name, window in (("lmstudio", 6000), ("ollama", 4096), ("llamacpp", 8192)):
        assert (await rig.open("chat", f"{name}/m")).info.context_tokens == window

    server.pages["/props"]["default_generation_settings"]["n_ctx"] = 32768
    rig.clock.advance(61)
    async with asyncio.timeout(20):
        while (await rig.models.open("llamacpp/m")).info.context_tokens != 32768:
            await asyncio.sleep(0.005)


async def test_openrouters_key_is_tried_though_its_list_is_public(rig, server):
    server.pages["/v1/key"] = raw(401, {"error": {"code": 401, "message": "User not found."}})
    assert (await refusal(rig.add("chat", "openrouter"))).code == "sign_in"


def test_a_compatible_server_loads_no_sdk(server, tmp_path):
    program = """
import asyncio, pathlib, sys
from tests.models.rig import Rig, Talk

async def main():
    assert not {"httpx2", "genai_prices"} & sys.modules.keys()
    rig = Rig(pathlib.Path(sys.argv[1]), None, {"OPENAI_BASE_URL": sys.argv[2]})
    await rig.start()
    print((await Talk(await rig.models.open("openai/x")).ask()).text)
    await rig.close()
    assert not {"pydantic_ai", "openai", "anthropic", "google.genai"} & sys.modules.keys()

asyncio.run(main())
"""
    command = [sys.executable, "-c", program, tmp_path, server.base_url("chat")]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert (done.stdout, done.stderr) == ("Done.\n", "")
