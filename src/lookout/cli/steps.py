"""Tool calls, problems and questions as a few short lines."""

import json
from collections.abc import Iterator

from lookout.cli.output import Json, one_line, spelled_out
from lookout.cli.wording import counted, local_time

Line = tuple[str, str | None]
"""Text and its style."""

_SUBJECTS = ("command", "pattern", "path", "url", "question", "prompt", "to", "action", "id", "name")
_TODO_SIGNS = {"pending": "○", "doing": "◐", "done": "●"}
_DIFF_STYLES = {"+": "green", "-": "red"}
_DIFF_LINES = 12
_OUTPUT_LINES = 4


def arguments_of(call: Json) -> Json:
    try:
        return dict(json.loads(call["arguments"]))
    except (ValueError, TypeError, RecursionError):
        return {}


def call_title(call: Json) -> str:
    """The tool, and what it was used on."""
    arguments = arguments_of(call)
    subject = next((arguments[name] for name in _SUBJECTS if isinstance(arguments.get(name), str)), "")
    return f"{one_line(call['name'], 60)} {one_line(subject, 100)}".strip()


def result_lines(title: str, result: Json) -> Iterator[Line]:
    detail, failed = result["detail"], result["failed"]
    outcome = _outcome(result)
    yield f"{'✗' if failed else '✓'} {title}{f' · {outcome}' if outcome else ''}", "red" if failed else "cyan"
    if result["interrupted"]:
        return
    if detail.get("diff"):
        changed = [line for line in detail["diff"].split("\n")[2:] if line[:1] in _DIFF_STYLES]
        for line in changed[:_DIFF_LINES]:
            yield f"    {line[:160]}", _DIFF_STYLES[line[0]]
        if len(changed) > _DIFF_LINES:
            yield f"    … {counted(len(changed) - _DIFF_LINES, 'more line')}", "dim"
    elif "todos" in detail:
        for todo in detail["todos"]:
            done = todo["status"] == "done"
            yield f"    {_TODO_SIGNS[todo['status']]} {one_line(todo['text'])}", "dim" if done else None
    elif failed or "exitCode" in detail:
        printed = [line for line in result["text"].splitlines() if line.strip()]
        for line in (printed[:-1] if detail.get("exitCode") else printed)[-_OUTPUT_LINES:]:
            yield f"    {line if len(line) <= 300 else line[:299] + '…'}", "dim"


def _outcome(result: Json) -> str:
    detail = result["detail"]
    if result["interrupted"]:
        return "interrupted"
    if detail.get("exitCode"):
        return f"exit {detail['exitCode']}"
    if "added" in detail:
        return f"+{detail['added']} -{detail['removed']}"
    if "matches" in detail:
        return counted(detail["matches"], "match", "matches")
    if "background" in detail:
        return "in the background"
    return one_line(str(detail.get("answer", "")), 100)


def problem_lines(problem: Json) -> Iterator[Line]:
    yield problem["message"], "red"
    if problem["words"] and problem["words"] not in problem["message"]:
        yield f"The provider said: {one_line(problem['words'], 600)}", "dim"
    if problem["resetsAt"]:
        yield f"It resets at {local_time(problem['resetsAt'])}.", None
    yield problem["next"], None


def question_lines(question: Json) -> Iterator[Line]:
    """An approval shows all that would run: its own `text` is cut short."""
    if question["tool"] and question["arguments"]:
        yield f"? Allow {question['tool']}?", "yellow"
        for line, style in _argument_lines(question["arguments"]):
            yield f"    {spelled_out(line)}", style
    else:
        yield f"? {question['text']}", "yellow"
    for number, option in enumerate(question["options"], 1):
        yield f"  {number}. {one_line(option, 500)}", None


def _argument_lines(arguments: Json) -> Iterator[Line]:
    for name, value in arguments.items():
        if name == "edits" and isinstance(value, list) and all(_is_edit(edit) for edit in value):
            for edit in value:
                yield from ((f"-{line}", "red") for line in edit["old"].split("\n"))
                yield from ((f"+{line}", "green") for line in edit["new"].split("\n"))
        else:
            first, *rest = (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)).split(
                "\n"
            )
            yield f"{name}: {first}", None
            yield from ((f"  {line}", None) for line in rest)


def _is_edit(edit: object) -> bool:
    return (
        isinstance(edit, dict)
        and edit.keys() == {"old", "new"}
        and all(isinstance(v, str) for v in edit.values())
    )
