"""Other tests lean on the scripted server's refusals, so here each one is provoked."""

import httpx2
import pytest

from lookout.models.messages import Message, Text
from lookout.models.model import ModelFailure
from tests.models.rig import TOOLS, Talk
from tests.support.model_server import call, say


def exchange(api, calls, results, name="Read", text="Hi", signature="skip_thought_signature_validator"):
    """A request written by hand, since the adapters would mend some of these faults."""
    user, tool = {"role": "user", "content": text}, {"name": name}
    if api == "chat":
        made = [{"id": id, "function": {"name": "Read", "arguments": "{}"}} for id in calls]
        answers = [{"role": "tool", "tool_call_id": id, "content": "ok"} for id in results]
        messages = [user, {"role": "assistant", "content": "So", "tool_calls": made}, *answers]
        return "/v1/chat/completions", {"model": "m", "messages": messages, "tools": [{"function": tool}]}
    if api == "responses":
        made = [{"type": "function_call", "call_id": id, "name": "Read", "arguments": "{}"} for id in calls]
        answers = [{"type": "function_call_output", "call_id": id, "output": "ok"} for id in results]
        items = [user, {"role": "assistant", "content": "So"}, *made, *answers]
        return "/v1/responses", {"model": "m", "input": items, "tools": [tool]}
    if api == "anthropic":
        made = [{"type": "tool_use", "id": id, "name": "Read", "input": {}} for id in calls]
        answers = [{"type": "tool_result", "tool_use_id": id, "content": "ok"} for id in results]
        messages = [
            user,
            {"role": "assistant", "content": made or "So"},
            {"role": "user", "content": answers},
        ]
        return "/v1/messages", {"model": "m", "messages": messages[: 3 if results else 2], "tools": [tool]}
    made = [{"functionCall": {"id": id, "name": "Read"}, "thoughtSignature": signature} for id in calls]
    answers = [{"functionResponse": {"id": id, "name": "Read", "response": {}}} for id in results]
    turns = [("user", [{"text": text}]), ("model", made or [{"text": "So"}]), ("user", answers)]
    contents = [{"role": role, "parts": parts} for role, parts in turns if parts]
    body = {"contents": contents, "tools": [{"functionDeclarations": [tool]}]}
    return "/v1beta/models/gemini-3-flash:streamGenerateContent", body


def test_it_refuses_what_providers_refuse(server, api):
    cases = [
        (exchange(api, "ab", "ab"), None),
        (exchange(api, "ab", "a"), "unpaired call 'b'"),
        (exchange(api, "a", "ab"), "unpaired result 'b'"),
        (exchange(api, "aa", "aa"), "duplicate call id"),
        (exchange(api, "a", "a", text=""), "empty text"),
        (exchange(api, "a", "a", name="mcp.tool"), "bad tool name"),
        (exchange(api, "", ""), "must end with a user message"),
        (exchange(api, [""], [""]), "bad call id"),
    ]
    if api == "gemini":
        cases.append((exchange(api, "a", "a", signature=""), "missing a thoughtSignature"))
        cases.append((exchange(api, "a", "a", signature="Zm9yZWlnbg=="), "corrupted"))
    with httpx2.Client(base_url=server.url, trust_env=False) as client:
        for (path, body), fault in cases:
            server.reset()
            response = client.post(path, json=body)
            assert response.status_code == (400 if fault else 200)
            assert len(server.violations) == bool(fault)
            assert not fault or (
                fault in server.violations[0] and fault in response.json()["error"]["message"]
            )


@pytest.mark.parametrize("edit", ["system", "tools", "history"])
async def test_signed_thinking_is_bound_to_all_before_it(rig, server, edit):
    talk = await rig.talk("anthropic")
    server.script(say("Hi", thinking="Hm"))
    await talk.ask()
    if edit == "history":
        talk.messages[0] = Message("user", (Text(text="Edited"),))
    options = {
        "system": {"system": "Edited"},
        "tools": {"tools": [TOOLS[0].model_copy(update={"name": "R"})]},
    }
    with pytest.raises(ModelFailure, match="refused the request"):
        await talk.ask(**options.get(edit, {}))
    assert server.violations == ["anthropic: thinking block is bound to a different conversation"]
    assert server.breaks() == [1]


@pytest.mark.parametrize("api", ["anthropic", "responses"])
async def test_an_altered_signature_is_refused(rig, server, api):
    talk = await rig.talk(api)
    server.script(say("Hi", thinking="Hm"))
    await talk.ask()
    talk.messages[1].parts[0].opaque["signature"] = "forged"
    with pytest.raises(ModelFailure, match="refused the request"):
        await talk.ask()
    assert len(server.violations) == 1


async def test_conversations_have_queues_of_their_own(rig, server):
    model = await rig.open("chat")
    server.script("general", lambda seen: f"echo {seen.last}")
    server.script("a1", "a2", when="apple")
    server.script("b1", when="berry")
    server.script_helper("title")
    fruit, other = Talk(model), Talk(model)
    said = [await fruit.ask("apple"), await other.ask(), await fruit.ask("berry"), await fruit.ask()]
    said += [await other.ask(tools=[]), await other.ask("you"), await fruit.ask()]
    assert [reply.text for reply in said] == ["a1", "general", "b1", "a2", "title", "echo you", "Done."]
    assert server.breaks("apple") == [] and server.breaks() == [1, 2, 4, 5]


async def test_a_call_has_a_fresh_id_each_time(rig, server):
    server.script(*[call("Read", name="x")] * 2)
    model = await rig.open("chat")
    first, second = [(await Talk(model).ask()).parts[0] for _ in range(2)]
    assert first.id != second.id and first.arguments == '{"name": "x"}'
