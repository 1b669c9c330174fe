"""What a chat is offered of its connectors: their tools, and a part of its prompt."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from lookout.chats.records import Chat, Turn
from lookout.chats.seams import Section
from lookout.chats.tool import Tool
from lookout.connectors.calling import AnyArguments, Calling, Runs
from lookout.connectors.connector import Connector, Listed
from lookout.connectors.directory import Directory, Scope
from lookout.connectors.listings import Listing, Listings, Offer, Unreachable
from lookout.connectors.naming import tool_name
from lookout.connectors.pool import Pool
from lookout.connectors.search import search_tools
from lookout.connectors.sites import Sites
from lookout.system.clock import Clock
from lookout.system.patience import within

logger = logging.getLogger(__name__)

MOST_TOOLS, MOST_BYTES = 40, 32_000
"""What a request carries of connectors' tools. Past that, the largest connectors' are searched for."""
FIRST_WAIT, LATER_WAIT = 20, 3
"""Seconds that a turn waits for a server's tools: on the first try, and once it has failed."""
FRESH_SECONDS = 3600
_NAMES_SHOWN = 1500
_NEEDS_THE_USER = ("needs_trust", "changed", "needs_secret")


@dataclass(frozen=True)
class _Kit:
    """One connector's tools, made once for each answer of its server."""

    connector: Connector
    offer: Offer
    tools: list[Tool[Any]]
    unlisted: list[Tool[Any]]
    size: int


class Offering:
    def __init__(
        self,
        clock: Clock,
        directory: Directory,
        sites: Sites,
        listings: Listings,
        pool: Pool,
        calling: Calling,
    ) -> None:
        self._clock = clock
        self._directory = directory
        self._sites = sites
        self._listings = listings
        self._pool = pool
        self._calling = calling
        self._kits: dict[tuple[str, str], _Kit] = {}

    async def prepare(self, chat: Chat, turn: Turn) -> None:
        """Ask the servers whose tools aren't known, or not lately. The turn goes on without one that is slow."""
        scope, waits = Scope.of(chat), []
        for standing in self._directory.standings(scope):
            if standing.veto or (connector := standing.connector).built_in:
                continue
            site = self._sites.of(connector, scope)
            known = self._listings.get(connector, site.place)
            if known and not self._is_due(known):
                continue
            try:
                connection = await self._pool.connect(connector, site)
            except Unreachable:
                continue
            except Exception:
                logger.exception("The connector %s could not be started", connector.key)
                continue
            if connection.session:
                connection.changed.set()
            if not (known and known.offer and known.at):
                seconds = LATER_WAIT if known and known.trouble else FIRST_WAIT
                waits.append((connection.settled, connection.began + seconds))
        for settled, until in waits:
            await within(self._clock, [settled], until - self._clock.now())

    def tools(self, chat: Chat) -> list[Tool[Any]]:
        kits, _ = self._offered(chat)
        searched, tools = _searched(kits), dict[str, Tool[Any]]()
        for kit in kits:
            for listed, tool in zip(
                kit.offer.tools, kit.unlisted if kit.connector.key in searched else kit.tools, strict=True
            ):
                if tool.name in tools:  # An ID with two underscores in it.
                    tool = replace(tool, name=tool_name(kit.connector.id, listed.name, marked=True))
                tools[tool.name] = tool
        return [*tools.values(), *(search_tools(tools) if searched else ())]

    def sections(self, chat: Chat) -> Iterator[Section]:
        kits, lines = self._offered(chat)
        searched = _searched(kits)
        for kit in kits:
            id, told = kit.connector.id, kit.offer.instructions
            words = [_summary(kit)] if kit.connector.key in searched else []
            words += [f"Its server says of its tools: {told}"] if told and kit.tools else []
            if words:
                lines[id] = f"- {id}: {' '.join(words)}"
        if lines:
            text = "\n".join(["# Connectors\n", *lines.values()])
            yield Section("your connectors", text, "Told that its connectors changed", lines)

    def _is_due(self, known: Listing) -> bool:
        if known.trouble:
            return known.trouble.state != "not_for_chats"
        return known.at < self._clock.now() - FRESH_SECONDS

    def _offered(self, chat: Chat) -> tuple[list[_Kit], dict[str, str]]:
        """With a line about each connector that would be offered if the user saw to it."""
        scope, kits, missing = Scope.of(chat), [], dict[str, str]()
        for standing in self._directory.standings(scope):
            connector, veto, offer, place = standing.connector, standing.veto, None, ""
            status = veto.status if veto and (veto.told or veto.code in _NEEDS_THE_USER) else None
            if connector.built_in and not veto:
                offer = Offer.model_construct(tools=connector.built_in.tools())
            elif not veto and (
                known := self._listings.get(connector, place := self._sites.of(connector, scope).place)
            ):
                offer = known.offer
                status = (
                    known.trouble.status if known.trouble and known.trouble.state != "not_for_chats" else None
                )
            if offer:
                kits.append(self._kit(connector, place, offer))
                missing.pop(connector.id, None)
            elif status:
                missing[connector.id] = (
                    f"- {connector.id}: not available ({status}). If you need it, tell the user."
                )
        return sorted(kits, key=lambda kit: kit.connector.id), missing

    def _kit(self, connector: Connector, place: str, offer: Offer) -> _Kit:
        kit = self._kits.get((connector.key, place))
        same = kit and (kit.connector.fingerprint, kit.connector.name) == (
            connector.fingerprint,
            connector.name,
        )
        if not (kit and same and (kit.offer is offer or kit.offer == offer)):
            tools = [self._tool(connector, each) for each in offer.tools]
            size = sum(len(tool.spec.model_dump_json()) for tool in tools)
            unlisted = [replace(tool, listed=False) for tool in tools]
            kit = self._kits[connector.key, place] = _Kit(connector, offer, tools, unlisted, size)
        return kit

    def _tool(self, connector: Connector, listed: Listed) -> Tool[AnyArguments]:
        return Tool(
            tool_name(connector.id, listed.name),
            listed.description or listed.title or listed.name,
            AnyArguments,
            Runs(self._calling, connector, listed),
            "reads" if listed.reads else "changes",
            parameters=listed.parameters,
        )


def _searched(kits: list[_Kit]) -> set[str]:
    """The keys of the connectors whose tools don't fit beside those of the smaller ones."""
    searched, count, size = set(), 0, 0
    for kit in sorted(kits, key=lambda kit: kit.size):
        if count + len(kit.tools) > MOST_TOOLS or size + kit.size > MOST_BYTES:
            searched.add(kit.connector.key)
        else:
            count, size = count + len(kit.tools), size + kit.size
    return searched


def _summary(kit: _Kit) -> str:
    names = ", ".join(tool.name.split("__", 2)[-1] for tool in kit.tools)
    shown = names if len(names) <= _NAMES_SHOWN else names[:_NAMES_SHOWN].rpartition(",")[0] + " and more"
    return f"{len(kit.tools)} tools, which you look up with FindTools and run with CallTool: {shown}."
