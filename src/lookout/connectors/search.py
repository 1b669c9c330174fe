"""For more tools than a request should carry: one tool finds them and another calls them.

What is found arrives as a result, so the chat's tools stay the same and no epoch is opened.
"""

import math
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.connectors.calling import AnyArguments
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

MOST_FOUND = 8
Tools = Mapping[str, Tool[Any]]


class FindArguments(Arguments):
    query: str = Field(min_length=1, max_length=1000, description="A few words, or tools' names.")


class CallArguments(Arguments):
    name: str = Field(description="The full name that FindTools gave.")
    arguments: Json = Field(default_factory=dict)


def search_tools(tools: Tools) -> list[Tool[Any]]:
    finds = "Find connectors' tools that are not among your own, with the arguments that each takes."
    return [
        Tool("FindTools", finds, FindArguments, partial(_find, tools), "reads"),
        Tool(
            "CallTool",
            "Call a tool that FindTools gave.",
            CallArguments,
            partial(_call, tools),
            "changes",
            stands_for=partial(_meant, tools),
        ),
    ]


def ranked(tools: Tools, query: str) -> list[Tool[Any]]:
    """Those that it names; else by the words that they share with it, rare words and words of a name first."""
    asked = set(re.split(r"[\s,]+", query))
    named = [tool for name, tool in tools.items() if name in asked or name.split("__", 2)[-1] == query]
    if named:
        return named
    words = {
        name: (_words(name.removeprefix("mcp__")), _words(tool.description)) for name, tool in tools.items()
    }
    scores = dict.fromkeys(tools, 0.0)
    for word in _words(query):
        hits = {name: 3 * (word in own) + (word in told) for name, (own, told) in words.items()}
        rarity = math.log(1 + len(tools) / (1 + sum(map(bool, hits.values()))))
        for name, weight in hits.items():
            scores[name] += weight * rarity
    return [tools[name] for name in sorted(tools, key=lambda name: -scores[name]) if scores[name]]


def _words(text: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return {re.sub(r"(?<=...)(?:ing|ed|es|s|e)$", "", word) for word in re.findall(r"[^\W_]+", spaced)}


async def _find(tools: Tools, given: FindArguments, use: Use) -> Outcome:
    if not (found := ranked(tools, given.query.strip())):
        return Outcome("No tool matches. Try other words, or a connector's ID.")
    lines = [tool.spec.model_dump_json() for tool in found[:MOST_FOUND]]
    if more := [tool.name for tool in found[MOST_FOUND:][:40]]:
        lines.append(f"Weaker matches: {', '.join(more)}")
    return Outcome("\n".join(["Call these with CallTool.", *lines]))


def _meant(tools: Tools, given: CallArguments) -> tuple[Tool[Any], BaseModel]:
    if given.name not in tools:
        near = ", ".join(tool.name for tool in ranked(tools, given.name[:200])[:3])
        next = f"Did you mean {near}?" if near else "Look for it with FindTools."
        raise Refusal("unknown_tool", f"No connector has a tool called {given.name[:100]!r}.", next)
    return tools[given.name], AnyArguments(given.arguments)


async def _call(tools: Tools, given: CallArguments, use: Use) -> Outcome:
    tool, arguments = _meant(tools, given)
    return await tool.run(arguments, use)
