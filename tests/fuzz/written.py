"""What people type, paste and save."""

import base64
import json
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from lookout.cli.scheduling import schedule_of
from lookout.connectors.entries import read_entry, written
from lookout.connectors.pasting import read_paste
from lookout.machines.joining.codes import Code, read_code
from lookout.memory import note
from lookout.plane.addresses import address_of, socket_of
from lookout.plane.roster import Plane
from lookout.plugins.manifest import read_manifest
from lookout.projects import files, jsonc
from lookout.projects.commands import Hooks, WorktreeCommands
from lookout.routines.schedule import Schedule, Timetable
from lookout.skills.front_matter import new_skill, read_head
from lookout.system.errors import Refusal
from lookout.system.text import decode
from lookout.tools.globbing import Pattern
from lookout.workflows.definition import Workflow
from tests.fuzz.harness import parser, storable

NOW = 1_806_192_000  # An hour before Europe's clocks go forward.
REMOTE = {
    "url": "https://u:p@mcp.example.com:8/v1?key=abcdef0123456789",
    "headers": {"Authorization": "Bearer x"},
}
LOCAL = {
    "command": "npx",
    "args": ["-y", "@a/server@1", "--token", "${input:t}"],
    "env": {"API_KEY": "k"},
    "cwd": "/",
}
CODE = Code("a" * 20, "b" * 20, bytes(16), Plane(addresses=["tls://desk:7464"], pin="c" * 64, guest="d" * 32))


@parser(
    json.dumps({"mcpServers": {"docs": REMOTE | {"lookout": {"identity": "on"}}, "local": LOCAL}}),
    f'Add this:\n```json\n// mine\n"docs": {json.dumps(LOCAL | {"disabledTools": ["a"]})},\n```',
    '[mcp_servers.a]\ncommand = "uvx a --b"\nenv_vars = ["A"]\n[mcp_servers.b]\nurl = "http://b"\nbearer_token = "t"',
    f"cursor://x/mcp/install?name=docs&config={base64.b64encode(json.dumps(REMOTE).encode()).decode()}",
    f"vscode:mcp/install?{json.dumps(LOCAL | {'name': 'a'}, separators=(',', ':'))}",
    "lookout://mcp/install?id=a&command=npx&arg=-y&arg=b",
    REMOTE["url"],
)
def pasted_configs(data):
    """What Lookout writes of it reads back the same."""
    for draft in read_paste(decode(data)).drafts:
        storable([draft.id, draft.name, draft.entry, draft.values, draft.notes, draft.tools_off])
        if draft.error:
            storable(draft.error.as_json())
        else:
            assert read_entry(written(draft.entry))[0] == draft.entry


@parser(
    '{\n  // A comment\n  "a": [1, {"b": "//x"},], /* another */\n  "key": "v", # a third\n}',
    '{"key": 1}',
    "",
)
def json_with_comments(data):
    """Setting or removing one key leaves the others."""
    parsed = jsonc.parse(text := decode(data), "file")
    storable(parsed)
    others = {key: value for key, value in parsed.items() if key != "key"}
    for value in ("new", None):
        after = jsonc.parse(jsonc.with_value(text, "key", value), "file")
        assert (after.pop("key", None), repr(after)) == (value, repr(others))


@parser(
    '{"before": [{"tools": "Write|Edit", "command": "true", "timeout": 20}], "after": [{"tools": ["a*"], "command": "x"}]}',
    '{"setup": "make", "teardown": "true", "path": ["~/bin"], "env": {"A": "b"}, "requires": ["uv"]}',
    '{"description": "d", "steps": [{"id": "find", "prompt": "{{input}}", "result": {"type": "object", "properties":'
    ' {"files": {"type": "array", "items": {"pattern": "a"}}}}}, {"id": "b", "each": "find.files", "prompt": "{{item}}"},'
    ' {"id": "c", "needs": ["b"], "prompt": "{{b}}"}]}',
)
def project_files(data):
    shape = Workflow if b"steps" in data else Hooks if b"command" in data else WorktreeCommands
    storable(files._parsed(shape, decode(data), Path("file")))


@parser(
    '{"name": "kit", "version": "1.2.3", "author": {"name": "A"}, "skills": ["s/SKILL.md"], "mcpServers": ["a.json"]}'
    '\n\n{"name": "A", "transport": "http", "url": "https://example.com"}',
    '{"name": "kit", "version": "1.0.0-a", "mcpServers": ["b.json"]}\n\n{"command": "npx", "args": ["a"]}',
)
def plugin_manifests(data):
    manifest, _, server = data.partition(b"\n\n")
    storable(read_manifest(lambda name: manifest if name == "plugin.json" else server))


@parser(
    "---\nname: a\ndescription: >-\n  Two\n  lines\nwhen_to_use: 'It''s time' # why\n---\n# Steps\nDo it.",
    '---\ndescription: "A \\"b\\" \\u00e9"\ndisable-model-invocation: true\n...\n',
    "# Title\n\nProse alone.",
)
def skill_front_matter(data):
    description = read_head(decode(data)).description.strip()
    storable(description)
    assert not description or read_head(new_skill("a", description)).description == description


@parser(
    '---\nby: "Hazel"\nedited-by: you # me\nsaved: 2027-01-31T09:00:00Z\nlearnt: true\nlabels: [mail]\nx: 1\n---\nWords.',
    "---\nlabels:\n  - untrusted\n# A comment\ntags:\n  - a\n---\nWords.\n---\nMore.",
)
def memory_front_matter(data):
    """Saving it again loses nothing, least of all a label."""
    read = replace(note.parse(decode(data)), edited_by="you")
    again = note.parse(decode(note.render(read).encode()))
    assert replace(again, saved=None) == replace(read, saved=None)


@parser(
    *(
        f"cron|{line}|Europe/Paris"
        for line in ("0 9 * * mon-fri", "*/15 22-6 1,L jan-mar ?", "30 2 * * 5#2", "@daily")
    ),
    "cron|0 0 LW 2 5L|Australia/Lord_Howe",
    "cron|5-40/7 */5 29 2 0|america/new york",
    "at|2027-10-31T02:30|Europe/Paris",
    "at|2027-04-01 17:00:00.5+05:30|UTC",
    "at|2:30|Europe/Paris",
    "every|90 mins|UTC",
)
def schedules(data):
    """Its times are to come, in order, and no closer than it says."""
    kind, value, zone = (*decode(data).split("|", 2), "", "")[:3]
    given = schedule_of(*(value if kind == each else None for each in ("at", "every", "cron")), zone or None)
    try:
        asked = Schedule.model_validate(given)
    except ValidationError:
        return
    timetable = Timetable.of(asked, ZoneInfo("UTC"), NOW)
    times = timetable.upcoming(NOW, 4)
    assert times and times[0] > NOW and times == sorted(set(times))
    storable([timetable, timetable.words(), timetable.say(times[-1])])
    timetable.keep_to(5, "Less often.")


@parser(
    f"lookout join '{CODE.written()}' --name vps", base64.urlsafe_b64decode(CODE.written()[9:] + "==")[:-4]
)
def join_codes(data):
    """As it was pasted, or as the inside of a code whose check sum is right."""
    summed = base64.urlsafe_b64encode(data + zlib.crc32(data).to_bytes(4)).decode().rstrip("=")
    code = read_code(decode(data) if b"lookout" in data else f"lookout1_{summed}")
    assert read_code(code.written()) == code


@parser("wss://plane.example.com:443/nats", "desk:7464", "[::1]:80")
def addresses(data):
    with suppress(Refusal):
        assert socket_of(str(socket := socket_of(decode(data)))) == socket
    assert address_of(address := address_of(decode(data))) == address


@parser("src/**/*.{py,ts}", "[a-z]?/[!x]*/", "{a,{b,c}}/./d")
def globs(data):
    pattern = Pattern.parse(decode(data))
    assert not pattern.matches("src/a/b.py") or pattern.after("src").may_go_on
