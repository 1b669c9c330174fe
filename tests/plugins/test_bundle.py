import os

import pytest

from lookout.plugins.bundle import read_bundle
from lookout.plugins.copies import Copies
from lookout.system.errors import Refusal
from tests.support.skills import write_plugin

URL = "https://mcp.example.com/v1"


@pytest.fixture
def folder(tmp_path):
    return write_plugin(tmp_path.resolve() / "kit")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": "Team Kit"}, "line 2: `name`"),
        ({"name": "x" * 41}, "1 to 40"),
        ({"version": "1.0"}, "three numbers"),
        ({"version": 1}, "three numbers"),
        ({"enabledByDefault": "no"}, "true or false"),
        ({"description": 7}, "must be text"),
        ({"skills": "skills/triage"}, "must be a list"),
        ({"skills": [f"skills/{n}" for n in range(11)]}, "limit is 10"),
        ({"mcpServers": [f"{n}.json" for n in range(11)]}, "limit is 10"),
        ({"skills": ["skills/../../other"]}, "not inside"),
        ({"skills": ["..\\other"]}, "not inside"),
        ({"mcpServers": ["/somewhere/docs.json"]}, "not inside"),
        ({"skills": ["skills/absent"]}, "no file skills/absent/SKILL.md"),
        ({"mcpServers": ["absent.json"]}, "no file absent.json"),
        ({"skills": ["skills/triage", "./skills/triage/"]}, "two in `skills`"),
        ({"connector": {"url": URL, "headers": {"A": "b"}}}, "can't carry `headers`"),
        ({"connector": {"command": "x", "env": {}}}, "can't carry `env`"),
        ({"connector": {"transport": "sse", "url": URL}}, "SSE"),
        ({"connector": {"transport": "http", "url": "file:///x"}}, "takes a `url`"),
        ({"connector": {"url": "https://me:word@mcp.example.com"}}, "no password"),
        ({"connector": {"transport": "stdio"}}, "takes a `command`"),
        ({"connector": {"command": "x", "args": "-y"}}, "must be a list"),
    ],
)
def test_a_manifest_is_checked(folder, fields, cause):
    with pytest.raises(Refusal, match=cause):
        read_bundle(write_plugin(folder, **fields))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda kit: (kit / "out").symlink_to(kit.parent), "out is a link that leaves"),
        (lambda kit: (kit / "skills/triage/key").symlink_to("../../../key"), "leaves"),
        (lambda kit: (kit / "skills/again").symlink_to(kit), "folder that holds it"),
        (lambda kit: (kit / "self").symlink_to("self"), "link to nothing"),
        (lambda kit: os.mkfifo(kit / "pipe"), "named pipe"),
        (lambda kit: (kit / "plugin.json").unlink(), "has no plugin.json"),
        (lambda kit: (kit / "plugin.json").write_text('{\n"name" "x"}'), "line 2"),
        (lambda kit: (kit / "skills/triage/SKILL.md").write_text("---\n"), "skills/triage: Its front matter"),
    ],
)
def test_a_folder_is_checked(folder, spoil, cause):
    spoil(folder)
    with pytest.raises(Refusal, match=cause):
        read_bundle(folder)


def test_200_files_and_1_mb_are_the_limits(folder):
    used = sum(map(len, read_bundle(folder).files.values()))
    (folder / ".git").mkdir()
    (folder / ".git/pack").write_bytes(bytes(2 << 20))
    for number in range(198):
        (folder / str(number)).write_bytes(bytes((1 << 20) - used if number == 0 else 0))
    assert len(read_bundle(folder).files) == 200
    (folder / "1").write_text("x")
    with pytest.raises(Refusal, match="more than 1 MB"):
        read_bundle(folder)
    (folder / "1").write_text("")
    (folder / "extra").touch()
    with pytest.raises(Refusal, match="more than 200 files"):
        read_bundle(folder)


def test_a_copy_has_no_links_keeps_programs_and_outlives_a_crash_in_an_update(folder, tmp_path):
    manifest = folder / "plugin.json"
    manifest.write_bytes(
        manifest.read_text().replace("{", "{ // ours", 1).replace("\n", "\r\n").encode("utf-16")
    )
    (folder / "run").touch(mode=0o755)
    (folder / "alias").symlink_to("run")
    copies = Copies(tmp_path / "plugins")
    copies.put("team-kit", copies.draft(read_bundle(folder)))
    copy = copies.folder_of("team-kit")
    assert not (copy / "alias").is_symlink() and os.access(copy / "alias", os.X_OK)

    copies.draft(read_bundle(write_plugin(folder, version="2.0.0")))
    copy.rename(copy.with_name(".old-team-kit"))
    copies.recover()
    assert list(copy.parent.iterdir()) == [copy] and copies.manifest("team-kit").version == "1.0.0"
