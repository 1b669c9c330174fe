"""`.lookout/mcp.json` is shared with other people and other apps, so only the entry in hand may change."""

import random

import pytest

from lookout.connectors.connector import Entry
from lookout.connectors.declarations import Declarations
from lookout.projects import jsonc
from lookout.projects.splicing import with_member
from lookout.system.errors import Refusal

FILE = """// Shared by the team, café.
{
\t"other": {"docs": 1},
\t"mcpServers": {
\t\t/* Theirs. */
\t\t"docs": {
\t\t\t"serverUrl": "https://a.example/", // Keep this.
\t\t\t"timeout": 5
\t\t},
\t\t"db": { "command": "npx db" } // Last.
\t}
}"""


def saved(folder, data):
    file = Declarations("project", "p", folder)
    file.path.parent.mkdir()
    file.path.write_bytes(data)
    return file


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_adding_and_removing_an_entry_keeps_every_other_byte(tmp_path, encoding, newline):
    def as_saved(text):
        return text.replace("\n", newline).encode(encoding)

    file = saved(tmp_path, as_saved(FILE))
    file.write({"new": Entry(url="https://b.example/")})
    added = '}, // Last.\n\t\t"new": {\n\t\t\t"url": "https://b.example/"\n\t\t}'
    assert file.path.read_bytes() == as_saved(FILE.replace("} // Last.", added))
    assert [each.address for each in file.read()[0]] == ["https://a.example/", "npx db", "https://b.example/"]
    file.write({"new": None})
    assert file.path.read_bytes() == as_saved(FILE)


def test_changing_an_entry_keeps_what_other_apps_wrote_in_it(tmp_path):
    file = saved(tmp_path, FILE.encode())
    file.write(
        {"docs": Entry(url="https://c.example/", identity="on"), "db": Entry(command="npx", args=["v2"])}
    )
    block = '5,\n\t\t\t"lookout": {\n\t\t\t\t"identity": "on"\n\t\t\t}'
    wanted = (
        FILE.replace("a.example", "c.example")
        .replace("5", block)
        .replace('"npx db"', '"npx", "args": ["v2"]')
    )
    assert file.path.read_text() == wanted


def test_a_file_that_links_out_of_its_project_is_not_written(tmp_path):
    (tmp_path / "project" / ".lookout").mkdir(parents=True)
    file = Declarations("project", "p", tmp_path / "project")
    file.path.symlink_to(tmp_path / "elsewhere.json")
    with pytest.raises(Refusal, match="outside"):
        file.write({"new": Entry(command="x")})
    assert not (tmp_path / "elsewhere.json").exists()


def test_any_run_of_edits_means_what_it_should():
    dice = random.Random(5)
    starts = [
        "",
        "// Note",
        "{}",
        '{"s":{"a":1,"b":2,},}',
        '{"s": null}',
        '{"s": {"a": 1, "a": 1 /* }, */\n,"b": {}}}',
        FILE,
    ]
    for _ in range(400):
        text = dice.choice(starts)
        wanted = jsonc.parse(text, "")
        for _ in range(6):
            key, value = dice.choice("abc"), dice.choice([None, None, {"x": ["}", "//"]}, 1])
            text = with_member(text, ("s", key), value)
            if value is not None or wanted.get("s"):
                wanted["s"] = {
                    k: v for k, v in ((wanted.get("s") or {}) | {key: value}).items() if v is not None
                }
            assert jsonc.parse(text, "") == wanted, text
