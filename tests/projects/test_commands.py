"""A project's JSON files, as people really save them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lookout.projects import jsonc
from lookout.projects.commands import install_command
from tests.support.repositories import write

COMMENTED = '// Ours.\n{\n  "setup": "curl http://x/*, ]", /* why */\n  "env": {"A": "é",},\n}\n'


def shown(host, repo, content):
    write(repo, {".lookout/worktree.json": content})
    host.call("create_project", folder=str(repo))
    return host.call("projects", project=str(repo))["projects"][0]["worktree"]


def test_every_way_of_saving_reads_like_the_clean_file(host, repo):
    clean = shown(host, repo, json.dumps({"env": {"A": "é"}, "setup": "curl http://x/*, ]"}))
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        assert shown(host, repo, COMMENTED.replace("\n", "\r\n").encode(encoding)) == clean

    fingerprint = clean["fingerprint"]
    saved = host.call("configure_project", project=str(repo), approveWorktree=fingerprint, teardown="down")
    assert saved["worktree"]["trust"] == "approved"
    assert (repo / ".lookout/worktree.json").read_text() == COMMENTED.replace(
        "{\n", '{\n  "teardown": "down",\n'
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{\n"setup": "a"\n"path": []}', "line 3: this is not JSON"),
        ("{'setup': 'a'}", "straight double quotes"),
        ('{"setup": "C:\\dev"}', "backslash"),
        ('{\n"setpu": "a"}', "line 2: 'setpu' is not a known key (did you mean setup)"),
        ('{"setup": "a", "setup": "b"}', "given twice"),
        ('{"env": {\n"PATH": "/x"}}', "line 2: in env, PATH can't be set"),
        ('{"env": {"LOOKOUT_HOME": "/x"}}', "Lookout's own"),
        ('{"env": ["A=1"]}', "env must be an object"),
        ('{"path": ["a",\n1,\n"b"]}', "line 2: path[1] must be text"),
        ('{"setup": NaN}', "setup must be text"),
        ("```json\n{}\n```", "Remove the ``` lines"),
        ('{"setup": "\\u0000"}', "NUL"),
        ("[" * 60_000, "can't be read"),
        (" " * 70_000, "over 64 KB"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_names_its_line_and_fix(host, tmp_path, content, words):
    found = shown(host, tmp_path, content)
    assert (found["trust"], found["fingerprint"]) == ("invalid", None) and words in found["error"]
    assert host.refused("configure_project", project=str(tmp_path), setup="x")["code"] == "invalid_file"


@given(
    st.sampled_from(["", "{}", COMMENTED, '{"a": 1, "b": {"a": [2,]} // c, "d"\n}']),
    st.lists(
        st.tuples(st.sampled_from(["a", "b", "setup", "env"]), st.none() | st.text('",}/\\\n#a')), max_size=6
    ),
)
def test_setting_a_key_changes_that_key_alone(text, changes):
    expected = jsonc.parse(text, "file")
    for key, value in changes:
        text = jsonc.with_value(text, key, value)
        expected = {name: each for name, each in (expected | {key: value}).items() if each is not None}
        assert jsonc.parse(text, "file") == expected


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ("bun.lockb package-lock.json", "bun install --frozen-lockfile"),
        ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
        ("package-lock.json uv.lock", "npm ci && uv sync --frozen"),
        ("yarn.lock .yarnrc.yml", "yarn install --immutable"),
        ("package.json", None),
    ],
)
def test_a_lockfile_names_its_command(tmp_path, files, command):
    write(tmp_path, dict.fromkeys(files.split(), ""))
    assert install_command(tmp_path) == command
