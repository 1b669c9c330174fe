import asyncio
import os
import shutil
import subprocess

import psutil
import pytest

from lookout.system.redactor import Redactor
from lookout.tools import search
from tests.support.tool_calls import ToolCalls

KEY = "sk-0123456789abcdefghij"
PEM = "-----BEGIN KEY-----\nQUJDREVGR0hJSktM\n-----END KEY-----"
FILES = {
    ".gitignore": "build/\n*.log\n!keep.log\n",
    ".github/ci.yml": "needle\n",
    ".venv/.gitignore": "# Made by a tool\n*\n",
    ".venv/lib/c.py": "needle\n",
    "-dash.txt": "--flag\n",
    "app/[id]/page.tsx": "",
    "build/out.js": "needle\n",
    "data.bin": "\0needle\n",
    "keep.log": "",
    "src/a.py": "one\nneedle 1\nthree\nfour\nfive\nNEEDLE É\n",
    "src/debug.log": "needle\n",
    "src/deep/b.ts": "needle\r\n",
}


def save(folder, files):
    for age, (name, text) in enumerate(files.items()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        os.utime(folder / name, (1000 + age, 1000 + age))


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "work", FILES)
    return tmp_path / "work"


@pytest.fixture
def call(folder):
    redactor = Redactor()
    redactor.add({KEY: "KEY", PEM: "PEM"})
    return ToolCalls(search.search_tools(redactor, folder / "home"), folder)


@pytest.fixture(params=["rg", "git"])
def backend(request, folder, tmp_path, monkeypatch):
    """A repository with nothing tracked, one program on PATH, and a user whose settings would mislead it."""
    subprocess.run(["git", "init", "-q", folder], check=True)
    program = shutil.which(request.param)
    assert program, f"These tests need {request.param} on PATH."
    settings = {
        "rgrc": "--ignore-case\n",
        ".config/git/ignore": "*.py\n",
        ".gitconfig": "[color]\nui=always\n",
    }
    save(tmp_path, settings | {".gitignore": "*.ts\n"})
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / request.param).symlink_to(program)
    for name, path in {"PATH": "bin", "HOME": "", "RIPGREP_CONFIG_PATH": "rgrc"}.items():
        monkeypatch.setenv(name, str(tmp_path / path))


@pytest.mark.parametrize("repository", [True, False])
async def test_grep_finds_the_same_with_either_program(backend, call, folder, repository):
    if not repository:
        shutil.rmtree(folder / ".git")
    os.mkfifo(folder / "pipe")
    (folder / "old.txt").write_bytes(b"caf\xe9 noir\n")
    a, b = "src/a.py:2:needle 1", "src/deep/b.ts:1:needle"
    for arguments, rows in [
        ({"pattern": "needle"}, [".github/ci.yml:1:needle", a, b]),
        ({"pattern": r"needle \d+|absent"}, [a]),
        ({"pattern": r"needle(?= 1)"}, [a]),
        ({"pattern": "needle$", "glob": "*.{ts,js,log}"}, [b]),
        ({"pattern": "needle", "glob": "src/*"}, [a]),
        ({"pattern": "needle", "glob": "!src/**"}, [".github/ci.yml:1:needle"]),
        ({"pattern": "needle é", "ignoreCase": True}, ["src/a.py:6:NEEDLE É"]),
        ({"pattern": "needle", "filesOnly": True}, [".github/ci.yml", "src/a.py", "src/deep/b.ts"]),
        ({"pattern": "needle", "path": "build"}, ["build/out.js:1:needle"]),
        ({"pattern": "needle", "path": "src/debug.log"}, ["src/debug.log:1:needle"]),
        ({"pattern": "needle", "path": ".venv"}, [".venv/lib/c.py:1:needle"]),
        ({"pattern": "noir"}, ["old.txt:1:café noir"]),
        ({"pattern": "--flag", "path": "-dash.txt"}, ["-dash.txt:1:--flag"]),
        (
            {"pattern": "one|É", "context": 1},
            ["src/a.py:1:one", "src/a.py-2-needle 1", "--", "src/a.py-5-five", "src/a.py:6:NEEDLE É"],
        ),
    ]:
        assert (await call.text("Grep", **arguments)).split("\n") == rows, arguments
    if repository:
        assert await call.text("Grep", pattern="needle", path="src") == f"{a}\n{b}"
    assert (await call.text("Grep", pattern="repositoryformat")).startswith("No matches")
    assert (await call.refusal("Grep", pattern="f(")).code == "bad_pattern"
    assert (await call.refusal("Grep", pattern="a\0")).code == "bad_pattern"
    assert (await call.refusal("Grep", pattern="a", path="pipe")).code == "not_a_file"
    assert (await call.refusal("Grep", pattern="a", path="scr")).next == "Did you mean src?"


async def test_grep_is_bounded_and_keeps_secrets(backend, call, folder):
    save(folder, {"many": "hay\n" * 100_000, "wide": f"{'w' * 1_000_000}\n" + f"{'w' * 600}\n" * 150})
    rows = (await call.text("Grep", pattern="hay")).split("\n")
    assert len(rows) == 201 and rows[-1].startswith("[Cut after 200 matches.")
    wide = await call.text("Grep", pattern="^w")
    assert "1,000,000 bytes in all" in wide and "[Cut after" in wide and len(wide.encode()) < 52_000

    save(
        folder, {"env": f"{'x' * 488}{KEY}\n{PEM}\n", "home/vault.key": "QUJD", "home/lookout.db-wal": "QUJD"}
    )
    assert await call.text("Grep", pattern="xxx|QUJD") == (
        f"env:1:{'x' * 488}[secret:KEY]\nenv:3:[part of a secret]"
    )
    assert (await call.refusal("Grep", pattern=".", path="home/vault.key")).code == "private_file"


async def test_a_slow_search_ends_at_its_limit_or_when_cancelled(call, tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "pid")
    save(tmp_path, {"bin/rg": f"#!/bin/sh\necho $$ > {tmp_path}/pid\nexec {shutil.which('sleep')} 100\n"})
    (tmp_path / "bin/rg").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    running = asyncio.create_task(call("Grep", pattern="a"))
    pid = int(await asyncio.to_thread((tmp_path / "pid").read_text))
    running.cancel()
    await asyncio.wait([running])
    assert running.cancelled() and not psutil.pid_exists(pid)
    monkeypatch.setattr(search, "TIME_LIMIT", 0.05)
    assert (await call.text("Grep", pattern="a")).startswith("[Stopped after 0.05 seconds")


async def test_glob_lists_newest_first_without_ignored_files(call, folder):
    save(folder, {".git/hook.py": "", "src/deep/.gitignore": "!\nskipped.py\n", "src/deep/skipped.py": ""})
    (folder / "src/loop").symlink_to(folder)
    for arguments, rows in [
        ({"pattern": "**/*.{py,ts,js}"}, ["src/deep/b.ts", "src/a.py"]),
        ({"pattern": "*.py", "path": ".venv"}, [".venv/lib/c.py"]),
        ({"pattern": "*.log"}, ["keep.log"]),
        ({"pattern": "./src/*"}, ["src/a.py"]),
        ({"pattern": "src/**"}, ["src/deep/b.ts", "src/a.py", "src/deep/.gitignore"]),
        ({"pattern": "*", "path": "src"}, ["src/deep/b.ts", "src/a.py", "src/deep/.gitignore"]),
        ({"pattern": "*", "path": "build"}, ["build/out.js"]),
        ({"pattern": f"{folder}/src/*.{{py,ts}}"}, ["src/a.py"]),
        ({"pattern": "../*.txt", "path": "src"}, ["-dash.txt"]),
        ({"pattern": "app/[id]/*"}, ["app/[id]/page.tsx"]),
    ]:
        assert (await call.text("Glob", **arguments)).split("\n") == rows, arguments
    assert (await call.text("Glob", pattern="*.rs")).startswith("No files match.")
    assert (await call.refusal("Glob", pattern="{a,b}" * 30)).code == "bad_pattern"
    save(folder, {f"many/{number}.c": "" for number in range(501)})
    rows = (await call.text("Glob", pattern="*.c")).split("\n")
    assert rows[0] == "many/500.c" and rows[500].startswith("[Cut: the newest 500 of 501 files.")
