import asyncio
import codecs
import json
import os
import tracemalloc

import pytest

from lookout.system.redactor import Redactor
from lookout.tools.fetch import fetch_tool
from lookout.tools.files import file_tools
from lookout.tools.search import search_tools
from tests.support.tool_calls import ToolCalls, picture

KEY = "sk-0123456789abcdefghij"
PEM = "-----BEGIN KEY-----\nQUJDREVGR0hJSktM\n-----END KEY-----"
FORMS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "cp1252": lambda text: text.encode("cp1252"),
}


@pytest.fixture
def call(tmp_path):
    redactor = Redactor()
    redactor.add({KEY: "KEY", PEM: "PEM"})
    return ToolCalls(file_tools(redactor, tmp_path / "home"), tmp_path)


def test_the_specs_are_small(tmp_path):
    tools = [*file_tools(Redactor(), tmp_path), *search_tools(Redactor(), tmp_path), fetch_tool()]
    assert len(json.dumps([[t.name, t.description, t.spec.parameters] for t in tools])) < 2800


@pytest.mark.parametrize("form", FORMS)
async def test_a_file_reads_clean_and_keeps_its_form(call, tmp_path, form):
    save, path = FORMS[form], tmp_path / "a.txt"
    path.write_bytes(save("one\ncafé\nthree"))
    path.chmod(0o751)
    note = "\n[Not UTF-8: line 2 has byte 0xE9. Such bytes are shown as Windows-1252.]" * (form == "cp1252")
    assert await call.text("Read", path="a.txt") == "1\tone\n2\tcafé\n3\tthree" + note
    await call("Edit", path="a.txt", edits=[{"old": "one\ncafé", "new": "one\nthé\n€"}])
    assert path.read_bytes() == save("one\nthé\n€\nthree")
    await call("Write", path="a.txt", content="né\nw\n")
    assert path.read_bytes() == save("né\nw\n")
    assert path.stat().st_mode & 0o777 == 0o751


async def test_pages_cover_a_file_exactly(call, tmp_path):
    (tmp_path / "short").write_text("x\n" * 2001)
    assert (await call.text("Read", path="short")).endswith("1-2000 of 2,001. Continue with offset=2001.]")
    assert await call.text("Read", path="short", offset=2001) == "2001\tx"
    assert (await call.text("Read", path="short", offset=7, limit=1)).startswith("7\tx\n[Showing lines 7-7")
    assert "has 2,001 lines" in (await call.refusal("Read", path="short", offset=2002)).message

    lines = [f"{number} {'é' * 300}" for number in range(400)]
    (tmp_path / "wide").write_text("\r\n".join(lines))
    seen = []
    while len(seen) < len(lines):
        page = await call.text("Read", path="wide", offset=len(seen) + 1)
        assert len(page.encode()) < 51_300
        seen += [row.split("\t")[1] for row in page.split("\n") if row[0] != "["]
    assert seen == lines


async def test_a_huge_line_is_read_in_bounded_memory(call, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.write(b"x" * 9000)
        file.seek(200 << 20)
        file.write(b"\nend\n")
    tracemalloc.start()
    text = await call.text("Read", path="huge")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert text == f"1\t{'x' * 2000}[… line cut: 209,715,200 bytes in all]\n2\tend"
    assert peak < 5 << 20
    assert (await call.refusal("Edit", path="huge", edits=[{"old": "end", "new": ""}])).code == "too_large"


async def test_what_is_not_a_text_file(call, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/main.py").touch()
    (tmp_path / "a.png").write_bytes(picture())
    (tmp_path / "cut.png").write_bytes(picture()[:200])
    (tmp_path / "a.bin").write_bytes(bytes(range(256)))
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    assert await call.text("Read", path=".") == "src/\na.bin\na.png\ncut.png\nloop\npipe"
    assert await call.text("Read", path="src/main.py") == "[The file is empty.]"
    assert (await call("Read", path="a.png")).images[0].data == (tmp_path / "a.png").read_bytes()
    assert (await call.refusal("Read", path="src/Mian.py")).next == "Did you mean src/main.py?"
    assert (await call.refusal("Read", path="srcs/main.py")).next == "Did you mean src?"
    codes = {"cut.png": "bad_image", "a.bin": "binary_file", "pipe": "not_a_file", "a\0": "bad_path"}
    for path, code in (codes | {"loop": "not_found", "x" * 300: "file_error"}).items():
        assert (await call.refusal("Read", path=path)).code == code
    for path in ("pipe", "src", "new/"):
        assert (await call.refusal("Write", path=path, content="")).code == "not_a_file"
    assert (await call.refusal("Write", path="a.bin/b", content="")).code == "file_error"


async def test_write_makes_folders_follows_links_and_reports_the_change(call, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    real = tmp_path / "a/b/c.txt"
    lines = "".join(f"{number}\n" for number in range(1, 21))
    assert (await call("Write", path="~/a/b/c.txt", content=lines)).detail["added"] == 20
    (tmp_path / "link").symlink_to(real)
    outcome = await call("Write", path="link", content=lines.replace("10\n", "ten\n"))
    assert outcome.detail == {
        "path": "a/b/c.txt",
        "diff": "--- a/a/b/c.txt\n+++ b/a/b/c.txt\n@@ -7,7 +7,7 @@\n 7\n 8\n 9\n-10\n+ten\n 11\n 12\n 13\n",
        "added": 1,
        "removed": 1,
        "changed": [str(real)],
    }
    assert (tmp_path / "link").is_symlink()
    assert call.access("Write", path="link", content="").conflicts(call.access("Read", path=str(real)))
    assert not call.access("Write", path="other", content="").conflicts(call.access("Read", path="link"))
    big = (await call("Write", path="big", content="line\n" * 50_000)).detail
    assert big["added"] == 50_000 and len(big["diff"]) < 52_000

    real.chmod(0o444)
    assert (await call.refusal("Write", path="link", content="")).code == "read_only"
    assert (await call.refusal("Edit", path="link", edits=[{"old": "ten", "new": ""}])).code == "read_only"
    assert "ten" in real.read_text()


async def test_simultaneous_edits_all_land(call, tmp_path):
    (tmp_path / "a").write_text("".join(f"<{number}>\n" for number in range(30)))
    await asyncio.gather(
        *(call("Edit", path="a", edits=[{"old": f"<{n}>", "new": "done"}]) for n in range(30))
    )
    assert (tmp_path / "a").read_text() == "done\n" * 30


@pytest.mark.parametrize("form", ["plain", "crlf", "utf-16"])
async def test_secrets_are_masked_before_any_cut_and_survive_a_rewrite(call, tmp_path, form):
    path, text = tmp_path / ".env", f"{'x' * 1985}{KEY}\n{PEM}\nport=1\n"
    path.write_bytes(FORMS[form](text))
    masked = f"{'x' * 1985}[secret:KEY]\n[secret:PEM]\nport=1\n"
    assert await call.text("Read", path=".env") == f"1\t{'x' * 1985}[secret:KEY]\n2\t[secret:PEM]\n3\tport=1"
    written = await call("Write", path=".env", content=masked.replace("=1", "=2"))
    edited = await call(
        "Edit", path=".env", edits=[{"old": "[secret:PEM]\nport=2", "new": "[secret:PEM]\n3"}]
    )
    assert path.read_bytes() == FORMS[form](text.replace("port=1", "3"))
    miss = await call.refusal("Edit", path=".env", edits=[{"old": "[secret:PEM]\n4", "new": ""}])
    told = f"{written} {edited} {miss.message}"
    assert "sk-" not in told and "QUJD" not in told
    assert "written as it stands" in await call.text("Write", path="copy", content="[secret:KEY]")


async def test_lookouts_own_files_are_refused(call, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/vault.key").write_text("key")
    (tmp_path / "link").symlink_to("home/vault.key")
    for path in ("home/vault.key", "link", "home/../home/lookout.db-wal"):
        assert (await call.refusal("Read", path=path)).code == "private_file"
        assert (await call.refusal("Write", path=path, content="")).code == "private_file"
    assert await call.text("Write", path="vault.key", content="mine") == "Created vault.key (4 bytes)."
