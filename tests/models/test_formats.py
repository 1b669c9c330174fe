"""What every wire format must do alike."""

import asyncio
import base64
import json

import pytest

from lookout.models.messages import Call, CallResult, Image, Message, Text, Thinking
from lookout.models.model import ModelFailure
from lookout.models.sdk.splicing import Splice
from lookout.models.sdk.vendors import vendor_for
from lookout.models.titles import provider_title
from tests.models.rig import KEY, Talk
from tests.support.model_server import APIS, Hold, call, fail, raw, raw_call, say

PNG = Image("image/png", b"\x89PNG\r\n\x1a\n\xff\xfe\xfd pixels")


@pytest.mark.parametrize("ref", [None, "mine/unlisted"])
async def test_a_tool_loop_streams_replays_its_thinking_and_only_ever_grows(rig, server, api, ref):
    server.key = KEY
    talk = await rig.talk(api, ref)
    both = say("Reading … 🙂", call("Read", path="a"), call("Read", path="b"), thinking="Two files.")
    server.script(both, say("", call("Read", path="c"), thinking="One more."), "All read.", "Welcome.")

    reply = await talk.ask("Read a and b", cache_key="chat-1")
    assert [part.kind for part in reply.parts] == ["thinking", "text", "call", "call"]
    assert [json.loads(part.arguments) for part in reply.parts[2:]] == [{"path": "a"}, {"path": "b"}]
    assert (talk.streamed("thinking"), talk.streamed("text")) == ("Two files.", "Reading … 🙂")
    assert (reply.text, reply.stop) == ("Reading … 🙂", "end")
    await talk.answer("<system>A tag that a library might react to.</system>", "", cache_key="chat-1")
    assert (await talk.answer("No such file", failed=True, cache_key="chat-1")).text == "All read."
    await talk.ask("Thanks", cache_key="chat-1")

    last = server.requests[-1]
    assert (server.violations, server.breaks()) == ([], [])
    assert (last.system, last.tools, last.last) == ("Be careful.", ["Read"], "Thanks")
    assert last.results[:2] == ["<system>A tag that a library might react to.</system>", "(no output)"]
    assert "No such file" in last.results[2]
    if api == "gemini":
        assert len([item for item in last.items if item.signature]) == 2
    else:
        assert [item.text for item in last.items if item.kind == "thinking"] == ["Two files.", "One more."]
    assert len({seen.port for seen in server.requests}) == 1


async def test_images_reach_the_model_from_the_user_and_from_a_tool(rig, server, api):
    talk = await rig.talk(api)
    server.script(say("", call("Read", path="a.png"), call("Read", path="b.png")))
    await talk.ask("Like this one", PNG)
    await talk.answer("a.png", "b.png", images=(PNG,))
    images = [base64.b64decode(item.data) for item in server.requests[-1].items if item.kind == "image"]
    assert images == [PNG.data] * 3
    assert (server.violations, server.breaks()) == ([], [])


async def test_the_four_counts_never_overlap_and_are_priced(rig, server, api):
    written, dollars = {
        "chat": (200, 0.0079),
        "responses": (200, 0.0078),
        "anthropic": (200, 0.0156),
        "gemini": (0, 0.01095),
    }[api]
    server.script(say("Hi", usage=(1000, 3000, written, 500), headers={"X-Limit": "7"}))
    reply = await (await rig.talk(api)).ask()
    usage = reply.usage
    assert (usage.input, usage.cache_read, usage.cache_write, usage.output) == (1000, 3000, written, 500)
    assert usage.dollars == pytest.approx(dollars)
    assert reply.headers["x-limit"] == "7"
    assert (await (await rig.talk(api, "mine/unlisted")).ask()).usage.dollars is None


async def test_endings(rig, server, api):
    talk = await rig.talk(api)
    cut = say("Writing", raw_call("Read", '{"path": "a'), stop="length")
    server.script(say(""), say(" \n"), say("No.", stop="refusal"), cut)
    for _ in range(2):
        reply = await talk.ask()
        assert (reply.parts, reply.stop) == ([], "end")
    assert (await talk.ask()).stop == "refusal"
    reply = await talk.ask()
    assert (reply.stop, reply.text) == ("length", "Writing")
    assert reply.parts[-1].arguments == ("{}" if api == "gemini" else '{"path": "a')


async def test_a_request_without_tools_or_a_prompt(rig, server, api):
    reply = await (await rig.talk(api)).ask(tools=[], system="", max_output=2000)
    assert reply.text == "Scripted helper answer"
    assert "2000" in json.dumps(server.helper_requests[0].body)
    assert server.violations == []


async def test_each_failure_is_sorted_and_never_retried(rig, server, api):
    talk = await rig.talk(api)
    kinds = ["rate_limit", "spent", "overload", "sign_in", "overflow", "rejected"]
    cases = [
        (fail(kind, in_stream=late, headers={"x-limit": "0"}), kind) for kind in kinds for late in (0, 1)
    ]
    cases += [(Hold(fail("overload"), text="So far"), "overload"), (fail("drop"), "network")]
    cases += [(raw(200, ": nothing more\n\n"), "network"), (raw(502, "<h1>Bad Gateway</h1>"), "overload")]
    cases += [(raw(307, "", {"location": f"{server.url}/elsewhere"}), "rejected")]
    for number, (step, kind) in enumerate(cases, 1):
        if isinstance(step, Hold):
            step.release()
        server.script(step)
        with pytest.raises(ModelFailure) as caught:
            await talk.ask()
        assert caught.value.kind == kind, step
        assert provider_title(talk.model.info.provider) in caught.value.message
        assert caught.value.next and caught.value.words
        assert number > 12 or caught.value.headers["x-limit"] == "0"
        assert len(server.requests) == number

    server.script(fail("rate_limit", retry_after=7))
    with pytest.raises(ModelFailure) as caught:
        await talk.ask()
    assert caught.value.retry_after == 7


async def test_a_silent_stream_is_stalled(rigged, server, api):
    rig = await rigged(stall_seconds=0.2)
    await rig.call("add_provider", name="mine", api=api, baseUrl=server.base_url(api), test=False)
    server.script(fail("stall"))
    with pytest.raises(ModelFailure) as caught:
        await Talk(await rig.models.open("mine/scripted")).ask()
    assert caught.value.kind == "stalled"


@pytest.mark.parametrize("text", ["", "So far"])
async def test_cancelling_closes_the_stream(rig, server, api, text):
    talk = await rig.talk(api)
    server.script(hold := Hold("never", text=text))
    asking = asyncio.create_task(talk.ask())
    assert await asyncio.to_thread(hold.reached.wait, 20)
    while talk.streamed("text") != text:
        await asyncio.sleep(0.005)
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    assert await asyncio.to_thread(hold.abandoned.wait, 20)
    assert (await talk.ask()).text == "Done."


async def test_concurrent_requests_keep_their_own_headers(rig, server, api):
    model = await rig.open(api)
    holds = [Hold(say(f"Reply {n}", headers={"x-n": str(n)})) for n in range(4)]
    for n, hold in enumerate(holds):
        server.script(hold, when=f"Chat {n}")
    replies = asyncio.gather(*(Talk(model).ask(f"Chat {n}") for n in range(4)))
    await asyncio.to_thread(server.wait_for, 4)
    for hold in reversed(holds):
        hold.release()
    assert [(reply.text, reply.headers["x-n"]) for reply in await replies] == [
        (f"Reply {n}", str(n)) for n in range(4)
    ]


async def test_a_kept_connection_that_was_dropped_is_tried_once_more(rig, server, api):
    def hang_up(seen):
        raise ConnectionAbortedError

    talk = await rig.talk(api)
    server.script("First", hang_up, "Second", hang_up, hang_up)
    await talk.ask()
    assert (await talk.ask()).text == "Second"
    with pytest.raises(ModelFailure) as caught:
        await talk.ask()
    assert (caught.value.kind, len(server.requests)) == ("network", 5)


@pytest.mark.parametrize("stripped", [True, False])
async def test_one_history_passes_through_every_provider_in_mid_loop(rig, server, stripped):
    odd = "functions.Read:0/" + "x" * 70
    talk = Talk(None)
    talk.messages = [
        Message("user", (Text(text="Go"),)),
        Message("assistant", (Call(id=odd, name="Read", arguments='{"path": "z"}'),)),
        Message("tool", (CallResult(odd, "Read", "zed"),)),
    ]
    for api in (*APIS, "chat") if stripped else APIS:
        talk.model = await rig.open(api)
        server.script(say("Next.", call("Read", path=api), thinking=f"Thought of {api}."), "Seen.")
        await talk.step()
        await talk.answer(f"Text of {api}")
        talk.messages.pop()
        assert server.requests[-2].text.count("Thought of") == 0
        if stripped:
            parts = (part for part in talk.messages[-2].parts if not isinstance(part, Thinking))
            talk.messages[-2] = Message(
                "assistant", tuple(one.model_copy(update={"opaque": None}) for one in parts)
            )
    assert server.violations == []
    assert server.requests[-1].results[:5] == ["zed", *(f"Text of {api}" for api in APIS)]


async def test_effort_is_sent_as_the_nearest_that_the_model_has(rig, server, api):
    talk = await rig.talk(api)
    await talk.ask(effort="low")
    await talk.ask(effort="max")
    sent = {
        "chat": lambda body: body["reasoning_effort"],
        "responses": lambda body: body["reasoning"]["effort"],
        "anthropic": lambda body: body["output_config"]["effort"],
        "gemini": lambda body: body["generationConfig"]["thinkingConfig"]["thinking_level"].lower(),
    }[api]
    top = {"chat": "high", "gemini": "xhigh"}.get(api, "max")
    assert [sent(seen.body) for seen in server.requests] == ["low", top]
    assert talk.model.info.efforts[-1] == top


async def test_anthropic_caching_thinking_and_the_fast_variant(rig, server):
    talk = await rig.talk("anthropic")
    server.script(*[say("Hi", usage=(1000, 0, 0, 0))] * 2, say("Cut", stop="model_context_window_exceeded"))
    plain, fast = await talk.ask(), await talk.ask(cache_key="chat-1", variant="fast")
    first, second = (seen.body for seen in server.requests)
    assert "cache_control" not in json.dumps(first) and "speed" not in first
    assert first["thinking"]["type"] == "adaptive"
    marked = (second["system"][-1], second["tools"][-1], second["messages"][-1]["content"][-1])
    assert all(block["cache_control"]["type"] == "ephemeral" for block in marked)
    assert second["speed"] == "fast" and fast.usage.dollars > plain.usage.dollars
    with pytest.raises(ModelFailure) as caught:
        await talk.ask()
    assert caught.value.kind == "overflow"


@pytest.mark.parametrize("api", ["anthropic", "responses", "gemini"])
async def test_a_spliced_history_is_what_the_library_would_make_of_the_whole(rig, server, api):
    talk = await rig.talk(api)
    reads = [
        say(f"Step {n} 🙂" * (n % 2), call("Read", path=str(n)), thinking=f"Why {n}" * (n < 2))
        for n in range(4)
    ]
    server.script(reads[0], reads[1], "Read.", reads[2], reads[3], "Read again.")
    for steps in (2, 1):
        await talk.ask("Look", PNG, cache_key="chat-1")
        for _ in range(steps):
            await talk.answer("A result", images=(PNG,), cache_key="chat-1")
    talk.messages.append(Message("tool", (CallResult(talk.messages[-1].parts[-1].id, "Read", "Last"),)))
    await talk.ask("And this", cache_key="chat-1")
    assert len(Splice(talk.messages, vendor_for(api), server.requests[-1].model).tail) == 5

    talk.messages = [Message(each.role, each.parts) for each in talk.messages[:-1]]
    await talk.step(cache_key="chat-1")
    spliced, whole = (seen.body for seen in server.requests[-2:])
    assert spliced == whole and server.violations == []
    assert json.dumps(whole.get("messages")).count("cache_control") == (api == "anthropic")


async def test_responses_stores_nothing_and_names_its_cache(rig, server):
    await (await rig.talk("responses")).ask(cache_key="chat-1", variant="fast")
    body = server.requests[0].body
    assert (body["store"], body["prompt_cache_key"], body["service_tier"]) == (False, "chat-1", "priority")
    assert "reasoning.encrypted_content" in body["include"] and body["reasoning"]["summary"] == "auto"

    await (await rig.talk("responses", "openai/gpt-4.1")).ask(effort="high")
    assert not {"reasoning", "include"} & server.requests[1].body.keys()


async def test_a_long_prompt_is_priced_at_its_tier(rig, server):
    server.script(say("Hi", usage=(100_000, 200_000, 0, 1000)))
    reply = await (await rig.talk("responses")).ask()
    assert reply.usage.dollars == pytest.approx(0.4 + 0.04 + 0.015)


async def test_no_key_but_the_providers_own_is_sent(rig, server, api, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "someone-elses")
    await rig.call("add_provider", name="open", api=api, baseUrl=server.base_url(api))
    await Talk(await rig.models.open("open/scripted")).ask()
    assert not {"authorization", "x-api-key", "x-goog-api-key"} & server.requests[0].headers.keys()


@pytest.mark.parametrize("api", APIS)
async def test_a_calls_arguments_are_heard_as_they_stream(rig, server, api):
    server.script(call("Read", name="notes.txt"))
    talk = await rig.talk(api)
    await talk.ask()
    assert "notes.txt" in talk.streamed("arguments") and talk.streamed("text") == ""
