"""A call that an agent runs itself, put in the terms of our own tools so that every view can draw it."""

import json
import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from lookout.chats.tool import Outcome
from lookout.models.loose import record, records, string
from lookout.system.shapes import Json
from lookout.tools.diffs import describe_change

SERVER = "lookout"
"""The name under which an agent knows our MCP server."""
_READING = ("read", "search", "think", "fetch")
_WRITING = ("edit", "delete", "move")
_OURS = re.compile(
    rf"(?:mcp[\W_]+|Tool: )?{SERVER}[\W_]+([\w-]+)(?::.*)?|([\w-]+) \({SERVER} MCP Server\).*", re.S
)
_OURS_BY_ID = re.compile(rf"mcp_{SERVER}_(\w+?)(?:__|_\d)")
"""Gemini CLI leaves the server out of the title."""


@dataclass
class Reported:
    folder: Path
    fields: Json = field(default_factory=dict)
    diffs: list[Json] = field(default_factory=list)
    """The latest that it showed. They usually come before the result, which then replaces the content."""
    streamed: str = ""
    id: str | None = None
    """In the log, once it is there."""
    name: str = ""
    permitted: bool = False
    refusal: str | None = None
    ended: bool = False

    def take(self, update: Json) -> None:
        self.fields |= {name: value for name, value in update.items() if value not in (None, {}, [], "")}
        self.diffs = [
            each for each in records(update.get("content")) if each.get("type") == "diff"
        ] or self.diffs
        meta = record(update.get("_meta"))
        printed = record(meta.get("terminal_output_delta") or meta.get("terminal_output")).get("data")
        self.streamed = (self.streamed + string(printed))[-30_000:]

    @property
    def only_reads(self) -> bool:
        """A command never counts, whatever the agent takes it for."""
        return self.fields.get("kind") in _READING and not self.command

    @property
    def writes(self) -> bool:
        return self.fields.get("kind") in _WRITING

    @property
    def command(self) -> str:
        given = record(self.fields.get("rawInput"))
        command = given.get("command") or given.get("cmd")
        return shlex.join(map(str, command)) if isinstance(command, list) else string(command)

    def is_ours(self, tools: Collection[str]) -> bool:
        """A call of our MCP server, which is logged and approved when it gets here. A command's title is the
        model's own text, so it can't pass for one."""
        given = record(self.fields.get("rawInput"))
        if given.get("server") == SERVER and string(given.get("tool")) in tools and not self.command:
            return True
        title, id = string(self.fields.get("title")), string(self.fields.get("toolCallId"))
        named = _OURS.fullmatch(title) or _OURS_BY_ID.match(id)
        return bool(
            named and named[named.lastindex or 0] in tools and self.fields.get("kind") in (None, "other")
        )

    def as_call(self) -> tuple[str, Json]:
        kind, title = self.fields.get("kind"), string(self.fields.get("title"))
        given, paths = record(self.fields.get("rawInput")), self._paths()
        path = self._short(paths[0]) if paths else ""
        edits = [
            {"old": string(each.get("oldText")), "new": string(each.get("newText"))} for each in self.diffs
        ]
        old = given.get("old_string") or given.get("oldString")
        if not edits and old:
            edits = [{"old": old, "new": given.get("new_string") or given.get("newString") or ""}]
        if (kind == "execute" or (kind in _READING and self.command)) and "server" not in given:
            return "Bash", {"command": self.command or title}
        if kind == "read" and path:
            return "Read", {"path": path}
        if kind == "edit" and len(paths) == 1 and isinstance(given.get("content"), str):
            return "Write", {"path": path, "content": given["content"]}
        if kind == "edit" and paths and edits:
            return "Edit", {"path": ", ".join(map(self._short, paths)), "edits": edits}
        if kind == "search" and string(given.get("pattern")):
            return "Glob" if re.match("glob|find", title, re.I) else "Grep", {"pattern": given["pattern"]}
        if kind == "fetch" and string(given.get("url")):
            return "Fetch", {"url": given["url"]}
        # In lower case, so that it is never taken for one of our tools.
        name = re.sub(r"\W+", "_", title, flags=re.A).strip("_")[:60].lower() or string(kind) or "tool"
        return name, given or {"title": title}

    def printed(self) -> str:
        blocks = [record(each.get("content")) for each in records(self.fields.get("content"))]
        text = "\n".join(filter(None, (string(block.get("text")) for block in blocks))) or self.streamed
        if fenced := re.fullmatch(r"```\w*\n(.*)\n```\s*", text, re.S):
            return fenced[1]
        output = self.fields.get("rawOutput")
        named = (
            record(output).get(name) for name in ("output", "formatted_output", "aggregated_output", "error")
        )
        known = next((each for each in (output, *named) if isinstance(each, str)), None)
        return text or (known if known is not None else json.dumps(output) if output else "")

    def outcome(self) -> Outcome:
        failed, output = self.fields.get("status") == "failed", record(self.fields.get("rawOutput"))
        detail: Json = {}
        code = output.get("exit_code", record(output.get("metadata")).get("exit"))
        if self.name == "Bash" and (isinstance(code, int) or not failed):
            detail["exitCode"] = code if isinstance(code, int) else 0
            failed = failed or bool(detail["exitCode"])
        if self.writes and not failed and (paths := self._paths()):
            detail = {"path": self._short(paths[0]), **self._change(), "changed": list(map(str, paths))}
        labels = ("untrusted",) if self.fields.get("kind") == "fetch" else ()
        return Outcome(self.printed(), detail, failed=failed, labels=labels)

    def _change(self) -> Json:
        changes = [
            describe_change(
                self._short(self.folder / string(each.get("path"))),
                string(each.get("oldText")),
                string(each.get("newText")),
            )
            for each in self.diffs[:50]
        ]
        counts = {name: sum(each[name] for each in changes) for name in ("added", "removed")}
        return {"diff": "".join(each["diff"] for each in changes), **counts} if changes else {}

    def _paths(self) -> list[Path]:
        given = record(self.fields.get("rawInput"))
        named = [each.get("path") for each in self.diffs or records(self.fields.get("locations"))]
        named = named or [given.get("file_path") or given.get("filePath") or given.get("path")]
        return list(dict.fromkeys(self.folder / path for path in map(string, named) if path))

    def _short(self, path: Path) -> str:
        return str(path.relative_to(self.folder) if path.is_relative_to(self.folder) else path)
