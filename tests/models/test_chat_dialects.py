"""The ways in which compatible servers depart from Chat Completions."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.models.messages import Image
from lookout.models.model import ModelFailure
from lookout.models.sse import DONE, EventReader
from tests.support.model_server import call, raw, say


def chunk(finish=None, **delta):
    return {"choices": [{"delta": delta, "finish_reason": finish}]}


def fragment(name=None, arguments=None, **outer):
    return chunk(tool_calls=[{**outer, "function": {"name": name, "arguments": arguments}}])


def stream(*chunks, end="data: [DONE]\n\n"):
    return raw(200, ": keep-alive\n\n" + "".join(f"data: {json.dumps(one)}\n\n" for one in chunks) + end)


def complaint(words, status=400):
    return raw(status, {"error": {"message": words}})


A, B = '{"path": "a"}', '{"path": "b"}'
TWO_CALLS = {
    "no index": [fragment("Read", A[:5], id="1"), fragment("", A[5:]), fragment("Read", B, id="2")],
    "index always 0": [fragment("Read", A, id="1", index=0), fragment("Read", B, id="2", index=0)],
    "no ids": [fragment("Read", A), fragment("Read", B[:3]), fragment(None, B[3:])],
    "one id for all": [fragment("Read", A, id="x", index=0), fragment("Read", B, id="x", index=1)],
    "interleaved": [
        fragment("Read", "", id="1", index=0),
        fragment("Read", B[:4], id="2", index=1),
        fragment("", A, id="", index=0),
        fragment("", B[4:], index=1),
    ],
    "head repeated": [
        fragment("Read", A[:4], id="1", index=0),
        fragment("Read", A[4:], id="1", index=0),
        fragment("Read", "", id="1", index=0),
        fragment("Read", B, id="2", index=1),
    ],
    "a new id on each fragment": [
        fragment("Read", A[:4], id="1", index=0),
        fragment(None, A[4:], id="2", index=0),
        fragment("Read", B, id="3", index=1),
    ],
    "objects": [fragment("Read", {"path": "a"}, id="1"), fragment("Read", {"path": "b"}, id="2")],
}


@pytest.mark.parametrize("way", TWO_CALLS)
async def test_fragments_make_whole_calls(rig, server, way):
    talk = await rig.talk("chat")
    usage = {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 4}}
    server.script(*(stream(*TWO_CALLS[way], chunk(finish), usage) for finish in ("", "stop")))
    for reply in (await talk.ask(), await (await rig.talk("chat")).ask()):
        assert [(part.name, part.arguments) for part in reply.parts] == [("Read", A), ("Read", B)]
        assert (reply.stop, reply.usage.input, reply.usage.output) == ("end", 9, 4)


@pytest.mark.parametrize("way", ["no ids", "one id for all", "no index"])
def test_a_chat_gives_each_call_an_id_of_its_own(host, model, repo, way):
    model.script(*(stream(*TWO_CALLS[way], chunk("stop")) for _ in range(2)), "Done.")
    chat = host.run(repo)["chat"]
    assert len({result["call"] for result in host.entries(chat, "result")} - {""}) == 4
    assert model.violations == []


async def test_odd_but_whole_answers(rig, server):
    talk = await rig.talk("chat")
    whole = {
        "choices": [{"message": {"content": "Whole", "tool_calls": None}}],
        "usage": {"prompt_tokens": 3},
    }
    nested = {"choices": [{"finish_reason": "stop", "usage": {"prompt_tokens": 9, "cached_tokens": 4}}]}
    server.script(
        raw(200, json.dumps(whole, indent=2)),
        stream(chunk(content="No end mark"), nested, end=""),
        stream(chunk(content="\ud83d"), chunk(content="\ude42 \ud83d")),
        stream(chunk(content=[{"type": "text", "text": "Blocks"}]), {"choices": None, "usage": None}),
        stream(fragment("Read", "", id="1")),
    )
    reply = await talk.ask()
    assert (reply.text, talk.streamed("text"), reply.usage.input) == ("Whole", "Whole", 3)
    reply = await talk.ask()
    assert (reply.text, reply.usage.input, reply.usage.cache_read) == ("No end mark", 5, 4)
    assert (await talk.ask()).text == "🙂 \ufffd"
    reply = await talk.ask()
    assert (reply.text, reply.usage.dollars) == ("Blocks", None)
    assert (await talk.ask()).parts[0].arguments == "{}"


async def test_answers_that_are_failures_despite_their_status(rig, server):
    talk = await rig.talk("chat")
    for step, kind in [
        (stream(chunk(content="Half"), end=""), "network"),
        (stream(chunk("error")), "overload"),
        (stream(chunk("MALFORMED_FUNCTION_CALL")), "overload"),
        (stream(chunk("model_context_window_exceeded")), "overflow"),
        (stream({"choices": [{"error": {"code": 429, "message": "Slow"}}]}), "rate_limit"),
        (raw(200, {"error": {"code": 402, "message": "Pay"}}), "spent"),
        (raw(200, {"error": "the runner has stopped"}), "overload"),
        (raw(200, 'error: {"code": 400, "type": "exceed_context_size_error"}\n\n'), "overflow"),
        (raw(200, "<!doctype html>\n<p>Welcome</p>"), "rejected"),
    ]:
        server.script(step)
        with pytest.raises(ModelFailure) as caught:
            await talk.ask()
        assert caught.value.kind == kind, step


async def test_reasoning_and_signatures_go_back_as_they_came(rig, server):
    talk = await rig.talk("chat")
    extra = {"google": {"thought_signature": "c2ln"}}
    thought = chunk(reasoning="Hm", reasoning_text="Hm")
    server.script(stream(thought, fragment("Read", A, id="1", extra_content=extra)))
    await talk.ask()
    await talk.answer("a")
    replayed = server.requests[-1].body["messages"][2]
    assert (talk.streamed("thinking"), replayed["reasoning"]) == ("Hm", "Hm")
    assert replayed["tool_calls"][0]["extra_content"] == extra


async def test_openrouter(rig, server):
    talk = await rig.talk("chat", "openrouter/anthropic/claude-x")
    block, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "xyz"}
    server.script(
        stream(
            chunk(reasoning="Let ", reasoning_details=[{**block, "text": "Let "}]),
            chunk(reasoning="me", reasoning_details=[{**block, "text": "me"}]),
            chunk(reasoning_details=[{**block, "signature": "sig"}, sealed]),
            fragment("Read", A, id="1"),
            {"choices": [], "usage": {"prompt_tokens": 5, "cost": 0.25}},
        )
    )
    assert (await talk.ask(cache_key="c", effort="high", variant="fast")).usage.dollars == 0.25
    await talk.answer("a", cache_key="c")
    await talk.ask()

    first, second, unmarked = (seen.body for seen in server.requests)
    assert (first["model"], first["reasoning"]) == ("anthropic/claude-x", {"effort": "high"})
    assert first["provider"] == {"sort": "throughput"}
    assert second["messages"][2]["reasoning_details"] == [
        {**block, "text": "Let me", "signature": "sig"},
        sealed,
    ]
    assert ["cache_control" in json.dumps(one) for one in second["messages"]] == [True, False, False, True]
    assert "cache_control" not in json.dumps(unmarked)
    assert server.breaks() == []


@pytest.mark.parametrize(
    ("refusal", "mended"),
    [
        (complaint('Unknown name "stream_options"'), lambda body: "stream_options" not in body),
        (complaint("Use 'max_completion_tokens' instead."), lambda body: body["max_completion_tokens"] == 99),
        (complaint('"m" does not support thinking'), lambda body: "reasoning_effort" not in body),
        (
            complaint("Function tools with reasoning_effort are not supported in /v1/chat/completions."),
            lambda body: body["reasoning_effort"] == "none",
        ),
        (
            complaint("property 'reasoning_content' is unsupported", 422),
            lambda body: "reasoning_content" not in body["messages"][2],
        ),
        (
            complaint("The reasoning_content in the thinking mode must be passed back to the API."),
            lambda body: body["messages"][4]["reasoning_content"],
        ),
        (
            complaint("Function call is missing a thought_signature in functionCall parts."),
            lambda body: "skip_thought" in json.dumps(body["messages"][4]),
        ),
        (
            complaint("image input is not supported - hint: provide the mmproj", 500),
            lambda body: "can't see images" in body["messages"][6]["content"],
        ),
    ],
)
async def test_a_complaint_is_met_once_and_remembered(rig, server, refusal, mended):
    talk, options = await rig.talk("chat"), {"effort": "high", "max_output": 99}
    server.script(say("", call("Read", path="a"), thinking="Hm"), call("Read", path="b"), refusal)
    await talk.ask()
    await talk.answer("a")
    assert (await talk.answer("b", images=(Image("image/png", b"x"),), **options)).text == "Done."
    await talk.ask(**options)
    assert len(server.requests) == 5
    assert mended(server.requests[3].body) and mended(server.requests[4].body)


async def test_a_complaint_that_outlasts_its_remedy_is_a_failure_and_teaches_nothing(rig, server):
    talk = await rig.talk("chat")
    server.script(*[complaint("bad stream_options")] * 2)
    with pytest.raises(ModelFailure, match="refused the request"):
        await talk.ask()
    await talk.ask()
    assert ["stream_options" in seen.body for seen in server.requests] == [True, False, True]


@settings(derandomize=True, max_examples=60, database=None, deadline=None)
@given(st.lists(st.integers(0, 90)))
def test_events_are_the_same_wherever_the_bytes_are_cut(cuts):
    data = (
        '\ufeffdata:{"a":"é\u2028"}\r\n\r\n: hi\n\nevent: x\ndata: {"b":\ndata: 2}\n\ndata: [DONE]'.encode()
    )
    reader, edges = EventReader(), [0, *sorted(cuts), len(data) + 90]
    events = [event for n in range(len(edges) - 1) for event in reader.feed(data[edges[n] : edges[n + 1]])]
    assert events + reader.finish() == [{"a": "é\u2028"}, {"b": 2}, DONE]
