"""Teams: handing chats over, subagents, conversations between agents, pauses and caps."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

import typer

from lookout.cli import completing, output
from lookout.cli.arguments import find_chat, given
from lookout.cli.client import call
from lookout.cli.commands.reading import show
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json, one_line
from lookout.cli.tables import listing
from lookout.cli.wording import ago, counted, local_time
from lookout.system.errors import Refusal

_SHORT_ID = 8
_SHORTEST_ID = 4
_SENT = {"message": "to", "ask": "asks", "reply": "replies to"}
_FATES = {"waiting": "waiting for reply", "failed": "not answered", "dropped": "not delivered"}
_TASK_ACTIONS = ("show", "cancel")
_SETTLED = {"stop": "Stopped", "resume": "Resumed", "dismiss": "Dismissed"}

AgentOrAll = Annotated[
    str | None, typer.Argument(help="Left out, all agents.", autocompletion=completing.agents)
]
Limit = Annotated[int, typer.Option("--limit", "-n", min=1, max=500, help="How many.")]


def handoff(
    to: Annotated[
        str, typer.Option(metavar="AGENT", help="Who takes them.", autocompletion=completing.agents)
    ],
    chats: Annotated[
        list[str] | None, typer.Argument(help="Projects' chats.", autocompletion=completing.chats)
    ] = None,
    lane_prefix: Annotated[
        str | None, typer.Option(metavar="P", help="Also every chat whose lane starts with this.")
    ] = None,
) -> None:
    """Put chats in an agent's charge."""
    if not chats and not lane_prefix:
        raise Refusal("invalid_input", "No chat was named.", "Give a chat, or --lane-prefix.")
    ensure_host()
    agent = call(
        "agent", agent=to, machine=None
    )  # --on names the chats' machine, which needn't be the agent's.
    ids = [find_chat(each)["chat"] for each in chats or ()]
    try:
        handed = call("handoff", to=agent["agent"], chats=ids, **given(lanePrefix=lane_prefix or None))
    except Refusal as refusal:
        if refusal.code == "unknown_chat" and not ids:
            refusal = Refusal(
                refusal.code, f"No chat's lane starts with {lane_prefix!r}.", "`lookout ls` shows the lanes."
            )
        raise refusal from None
    output.result(handed, f"Handed {counted(len(handed['chats']), 'chat')} to {agent['name']}.")


def tasks(
    chat: Annotated[
        str | None,
        typer.Argument(
            help="A chat or an agent, for its subagents; or one subagent.", autocompletion=completing.chats
        ),
    ] = None,
    action: Annotated[
        str | None, typer.Argument(help="`show` or `cancel`. Left out, they are listed.")
    ] = None,
    task: Annotated[str | None, typer.Argument(help="One of the chat's subagents, by id.")] = None,
    limit: Limit = 50,
) -> None:
    """List subagents, show one's transcript, or cancel them.

    `tasks CHAT cancel` cancels all of a chat's. `tasks show TASK` and `tasks cancel TASK` need no chat.
    """
    if chat in _TASK_ACTIONS and action not in _TASK_ACTIONS:
        chat, action = action, chat
    if action not in (None, *_TASK_ACTIONS) or (action and not chat):
        raise Refusal(
            "invalid_input",
            f"{action!r} isn't `show` or `cancel`." if chat else "No subagent was named.",
            "Use `lookout tasks show TASK`, `tasks cancel TASK` or `tasks CHAT cancel`.",
        )
    ensure_host()
    found = find_chat(chat) if chat else None
    if found and found["parent"]:
        found, task, action = find_chat(found["parent"]), found["chat"], action or "show"
    if not (found and action):
        return _list_tasks(found, limit)
    if action == "cancel":
        cancelled = call("cancel_task", chat=found["chat"], **given(task=task))
        count = len(cancelled["tasks"])
        return output.result(
            cancelled, f"Cancelled {counted(count, 'subagent')}." if count else "Nothing was at work."
        )
    if not task:
        raise Refusal("invalid_input", "No subagent was named.", "Add its id, which `lookout tasks` lists.")
    return show(call("task_transcript", chat=found["chat"], task=task, limit=1)["task"], steps=True)


def _list_tasks(chat: Json | None, limit: int) -> None:
    whose = {} if chat is None else {"agent": chat["agent"]} if chat["agent"] else {"chat": chat["chat"]}
    found = call("tasks", limit=limit, **whose)
    rows = [
        (
            each["task"][:_SHORT_ID],
            each["state"],
            each["title"],
            each["startedBy"]["name"],
            ago(each["created"]),
        )
        for each in found["tasks"]
    ]
    listing(found, ("task", "state", "title", "for", "started"), rows, "There are no subagents.")
    if found["more"]:
        output.note("There are more: raise --limit.", "dim")


def activity(
    action: Annotated[
        Literal["show", "stop", "resume", "dismiss"] | None, typer.Argument(help="Left out, they are listed.")
    ] = None,
    conversation: Annotated[str | None, typer.Argument(help="Its id, or the start of it.")] = None,
    since: Annotated[Literal["hour", "today", "week"], typer.Option(help="How far back to list.")] = "week",
    limit: Limit = 100,
) -> None:
    """List the conversations between agents, or show, stop, resume or dismiss one."""
    ensure_host()
    if not action:
        return _list_conversations(since, limit)
    found = _find_conversation(conversation or "")
    if action == "show":
        return _print_messages(found)
    changed = call(f"{action}_conversation", conversation=found["conversation"])
    return output.result(changed, f"{_SETTLED[action]} the conversation of {_parties(found)}.")


def _parties(conversation: Json) -> str:
    *others, last = [party["name"] for party in conversation["parties"]] or ["deleted chats"]
    return f"{', '.join(others)} and {last}" if others else last


def _list_conversations(since: str, limit: int) -> None:
    now = datetime.now(UTC).astimezone()
    starts = {"hour": now - timedelta(hours=1), "today": now.replace(hour=0, minute=0, second=0)}
    found = call(
        "agent_activity", limit=limit, **given(since=starts[since].isoformat() if since in starts else None)
    )
    rows = [
        (
            each["conversation"][:_SHORT_ID],
            each["state"],
            _parties(each),
            str(each["messages"]),
            ago(each["updated"]),
            each["why"] or one_line(each["opening"], 80),
        )
        for each in found["conversations"]
    ]
    heads = ("id", "state", "between", "messages", "active", "about")
    listing(found, heads, rows, "No agents have messaged each other in that time.")
    if why := call("team_controls")["allPaused"]:
        output.note(f"{why} `lookout resume` lets them go on.", "yellow")


def _find_conversation(start: str) -> Json:
    listed = call("agent_activity", since="1970-01-01T00:00:00Z", limit=1000)["conversations"]
    found: list[Json] = [each for each in listed if each["conversation"].startswith(start)]
    if len(start) < _SHORTEST_ID or len(found) != 1:
        raise Refusal(
            "unknown_conversation",
            f"{start[:100]!r} doesn't name one conversation." if start else "No conversation was named.",
            f"Give at least {_SHORTEST_ID} characters of an id that `lookout activity` lists.",
        )
    return found[0]


def _print_messages(conversation: Json) -> None:
    found = call("agent_messages", conversation=conversation["conversation"], limit=2000)
    if output.wants_json():
        return output.print_json(found)
    output.say(_parties(conversation), "bold")
    output.say(" · ".join(filter(None, (conversation["state"], conversation["why"]))), "dim")
    for each in found["messages"]:
        who = f"{each['sender']['name']} {_SENT[each['kind']]} {each['recipient']['name']}"
        output.say(
            "\n" + " · ".join(filter(None, (who, local_time(each["at"]), _FATES.get(each["state"])))), "cyan"
        )
        output.say(each["text"].strip())
    return None


def _name_of(agent: str | None) -> str | None:
    ensure_host()
    return None if agent is None else str(call("agent", agent=agent)["name"])


def pause(agent: AgentOrAll = None) -> None:
    """Stop what an agent does by itself. Your own messages still run."""
    name = _name_of(agent)
    output.result(call("pause", **given(agent=agent)), f"Paused {name or 'all agents'}.")


def resume(agent: AgentOrAll = None) -> None:
    """Let a paused agent go on, or lift the pause of all."""
    name = _name_of(agent)
    controls = call("resume", **given(agent=agent))
    words = f"Resumed {name or 'all agents'}."
    if controls["allPaused"]:
        words = f"{name} still waits. {controls['allPaused']} `lookout resume` lifts that."
    elif not name and controls["paused"]:
        names = ", ".join(str(_name_of(each)) for each in controls["paused"])
        words = f"Lifted the pause of all. Still paused: {names}. `lookout resume AGENT` lets one go on."
    output.result(controls, words)
