"""Teamwork in words: a chat's part in it, what it sends and hears, and its subagents' reports."""

from collections.abc import Iterator

from lookout.cli.output import Json, one_line
from lookout.cli.steps import Line
from lookout.cli.wording import counted

_VERBS = {"message": "Messaged", "ask": "Asked", "reply": "Replied to", "direction": "Followed up with"}
_ACTIONS = {
    "retry": "Retried",
    "stop": "Stopped",
    "archive": "Archived",
    "merge": "Merged",
    "answer": "Answered",
    "configure": "Changed the settings of",
}
_HEARD = (
    "news",
    "task",
    "unanswered",
    "asked_waits",
    "handoff",
    "postponed",
    "moved",
    "not_moved",
    "routine_failed",
)
_QUOTED_LINES = 4
_SHORT_ID = 8


def standing(chat: Json) -> str:
    """Who directs a chat, and what it waits on."""
    team, lane = chat["team"], chat["lane"]
    holder = team["holder"]
    words = [f"{'handed to' if holder['handed'] else 'started by'} {holder['name']}"] if holder else []
    words += [f"lane {lane}"] if lane and not chat["agent"] else []
    words += ["paused"] if team["paused"] else []
    words += [f"held with {each['other']['name']}" for each in team["held"]]
    words += [f"couldn't answer {team['unanswered']['name']}"] if team["unanswered"] else []
    words += [f"waiting for {each['name']}" for each in team["waitingFor"]]
    words += [f"waiting on {counted(team['waitingOn'], 'chat')}"] if team["waitingOn"] else []
    subagents = sum(bool(each["parent"]) for each in team["work"])
    return ", ".join(words + ([f"{counted(subagents, 'subagent')} at work"] if subagents else []))


def sender_words(message: Json) -> str:
    kind, name = message["note"].get("kind"), message["sender"]["name"]
    return (
        f"{'Reply from' if kind == 'reply' else 'Message from'} {name}" if kind in _VERBS else f"From {name}"
    )


def _quoted(text: object) -> Iterator[Line]:
    lines = [line for line in str(text or "").splitlines() if line.strip()]
    yield from ((f"    {one_line(line, 300)}", "dim") for line in lines[:_QUOTED_LINES])
    if len(lines) > _QUOTED_LINES:
        yield f"    … {counted(len(lines) - _QUOTED_LINES, 'more line')}", "dim"


def heard_lines(notice: Json) -> Iterator[Line]:
    """Nothing for a notice that isn't about the team."""
    topic, data = notice["topic"], notice["data"]
    if topic == "replied":
        yield f"→ {one_line(notice['title'])}", "cyan"
    elif topic in ("routine", "routine_report"):
        yield "", ""
        yield f"› {one_line(notice['title'])}", "bold"
    elif topic == "routine_quiet":
        yield f"· {notice['title']}", "dim"
    elif topic in _HEARD:
        id = f" ({data['chat'][:_SHORT_ID]})" if data.get("chat") else ""
        failed = topic in ("unanswered", "routine_failed") or data.get("state") in ("failed", "quota")
        yield f"← {one_line(notice['title'])}{id}", "red" if failed else "cyan"
        said = data.get("why") or data.get("reason") or data.get("reply")
        yield from _quoted(notice["text"] if topic in ("unanswered", "not_moved") else said)


def sent_lines(arguments: Json, result: Json) -> Iterator[Line]:
    """Nothing for a call that didn't reach another agent, chat or subagent."""
    name, detail = result["name"], result["detail"]
    if name == "Steer" and (sent := detail.get("sent")) and sent["kind"] in _VERBS:
        yield f"→ {_VERBS[sent['kind']]} {one_line(sent['to']['name'])}", "cyan"
        yield from _quoted(arguments.get("message"))
    elif name == "Steer" and detail.get("action") in _ACTIONS:
        verb = "Nothing to merge from" if detail["answer"].get("result") == "up_to_date" else None
        yield f"→ {verb or _ACTIONS[detail['action']]} {one_line(detail['title'])}", "cyan"
    elif name == "Steer" and detail.get("waitsFor"):
        words = f"Will {arguments.get('action')} {detail['title']} once {detail['waitsFor']} is back"
        yield f"→ {one_line(words)}", "cyan"
    elif name == "Delegate" and detail.get("chat"):
        yield f"→ Delegated {one_line(detail['title'])} ({detail['chat'][:_SHORT_ID]})", "cyan"
    elif name == "Task" and detail.get("task"):
        state = detail.get("state", "in the background")
        words = f"Subagent {one_line(detail['title'])} ({detail['task'][:_SHORT_ID]}) · {state}"
        yield f"{'✗' if result['failed'] else '→'} {words}", "red" if result["failed"] else "cyan"
        yield from _quoted(detail.get("reply"))
