"""Checkpoints, changes, restore and rewind, through a host."""

import os
import shutil
from pathlib import Path

from tests.support.host import KEY, eventually, git, make_repository
from tests.support.model_server import Hold, call
from tests.support.repositories import commit, contents, notices, shell, write


def changed(host, chat, **given):
    return {file["path"]: file["status"] for file in host.call("changes", chat=chat, **given)["files"]}


def test_a_restore_gives_back_bytes_and_modes_and_git_never_notices(host, model, repo, tmp_path):
    commit(
        repo,
        {".gitattributes": "* text=auto eol=lf filter=shout\n", ".gitignore": "*.log\n", "kept.log": "1\n"},
    )
    odd = {
        "crlf.txt": b"\xef\xbb\xbfa\r\nb",
        "-n ré sumé\n.txt": "x",
        "deep/er/key": "secret",
        "run": "#!",
        "a.log": "0",
    }
    write(repo, odd | {os.fsdecode(b"\xff.bin"): b"\0\1", "becomes-folder": "f"})
    (repo / "deep/er/key").chmod(0o600)
    (repo / "run").chmod(0o750)
    (repo / "link").symlink_to("run")
    git(repo, "add", "run")
    git(repo, "config", "filter.shout.clean", f"touch {tmp_path}/ran; tr a-z A-Z")
    git(repo, "config", "core.fsmonitor", f"touch {tmp_path}/ran")
    before, theirs = contents(repo), contents(repo / ".git")
    wreck = "rm -r deep link becomes-folder ./-n* *.bin; mkdir becomes-folder; "
    wreck += "echo new | tee crlf.txt *.log becomes-folder/x link"
    model.script(*shell(f"{wreck}; chmod 644 run; chmod 640 README.md"))
    chat = host.run(repo)["chat"]
    after = contents(repo)

    restored = host.call("restore", chat=chat, turn=1)

    assert contents(repo) == before | {"a.log": after["a.log"]}, "Only the ignored file stays as it is."
    assert (restored["deleted"], restored["left"]) == (["becomes-folder/x"], [])
    assert contents(repo / ".git") == theirs and not (tmp_path / "ran").exists()
    host.call("restore", chat=chat, undo=restored["undo"])
    assert contents(repo) == after
    host.call("restore", chat=chat, turn=1, paths=["deep/"])
    assert contents(repo) == after | {"deep/er/key": before["deep/er/key"]}
    host.say(chat, "Go on.")
    assert "The user put files back as they were before turn 1" in model.requests[-1].text
    assert host.refused("restore", chat=chat, turn=3)["code"] == "unknown_turn"
    assert host.refused("restore", chat=chat)["code"] == "invalid_input"


def test_changes_for_a_turn_the_chat_and_what_is_uncommitted(host, model, repo):
    commit(repo, {"old name.txt": "one\ntwo\nthree\n"})
    model.script(*shell(f"echo {KEY} >> README.md; git commit -qam More"))
    chat = host.run(repo)["chat"]
    write(repo, {"mine.txt": "The user's, between turns.\n"})
    model.script(
        *shell("mv 'old name.txt' né.txt; printf '\\0' > image; mkdir node_modules; touch node_modules/x")
    )
    host.say(chat, "Again.")

    (first,) = host.call("changes", chat=chat, turn=1)["files"]
    assert (first["path"], first["added"], first["removed"]) == ("README.md", 1, 0)
    assert first["hunks"][0]["lines"][0] == " A project." and KEY not in str(first)
    assert changed(host, chat, scope="turn") == {"né.txt": "renamed", "image": "added"}
    assert changed(host, chat, scope="uncommitted").keys() == {"né.txt", "image", "mine.txt"}
    assert changed(host, chat).keys() == {"README.md", "né.txt", "image", "mine.txt"}
    assert changed(host, chat, path="image", hunks=False) == {"image": "added"}
    assert [each["changed"]["count"] for each in host.call("checkpoints", chat=chat)["checkpoints"]] == [1, 2]
    assert git(repo, "diff", "--cached", "--name-only") == ""


def test_a_restore_never_takes_what_no_checkpoint_holds(host, model, repo):
    commit(repo, {".gitignore": ".env\n", "notes": "First.", "out": "A file."})
    write(repo, {".env": "KEY=1", "draft": "Mine."})
    with (repo / "huge").open("wb") as huge:
        huge.truncate(60 << 20)
    model.script(
        *shell(
            "printf 'draft\\n*.o' > .gitignore; echo Edited > draft; rm out; mkdir out; touch out/a.o; : > huge"
        )
    )
    chat = host.run(repo)["chat"]

    restored = host.call("restore", chat=chat, turn=1)

    assert (repo / ".env").read_text() == "KEY=1" and (repo / "huge").exists()
    assert (repo / "draft").read_text() == "Mine." and restored["left"] == ["out"]
    host.call("restore", chat=chat, undo=restored["undo"])
    assert (repo / "draft").read_text() == "Edited\n" and (repo / "out/a.o").exists()


def test_plain_folders_nested_repositories_and_agents_homes(host, model, tmp_path):
    folder = tmp_path / "-plain földer"
    inner = make_repository(folder / "inner")
    write(folder, {"a.txt": "a", "inner/.gitignore": "*.tmp", "empty/new.txt": "n"})
    git(folder / "empty", "init", "-q")
    before = contents(folder)
    model.script(*shell("rm a.txt empty/new.txt; echo x | tee inner/README.md inner/x.tmp inner/y"))
    chat = host.run(folder)["chat"]
    assert changed(host, chat).keys() == {"a.txt", "empty/new.txt", "inner/README.md", "inner/y"}
    host.call("restore", chat=chat, turn=1)
    (inner / "x.tmp").unlink()
    assert contents(folder) == before
    assert host.refused("changes", chat=chat, scope="uncommitted")["code"] == "not_a_repository"

    agent = host.call("create_agent")
    model.script(call("Write", path="plan.md", content="Plan."), "Done.")
    host.say(agent["chat"], "Plan.")
    home = Path(agent["home"])
    assert host.call("restore", chat=agent["chat"], turn=1)["deleted"] == ["plan.md"]
    assert all(bytes(host.home) not in data for data, _ in contents(home.with_name("checkpoints")).values())


def test_a_failed_snapshot_is_told_and_no_older_one_stands_in(host, model, repo):
    checked = host.run(repo)
    chat, objects = checked["chat"], host.home / "checkpoints" / checked["project"] / "objects"
    write(repo, {"README.md": "Newer.\n"})
    objects.rename(objects.with_name("away"))
    objects.touch()
    assert host.say(chat, "Two.")["state"] == "done"
    objects.unlink()
    objects.with_name("away").rename(objects)

    assert [notice["title"] for notice in notices(host, chat, "checkpoint")] == ["Checkpoint failed"]
    assert host.refused("restore", chat=chat, turn=2)["code"] == "no_checkpoint"
    model.script(*shell("echo Newest > README.md"))
    host.say(chat, "Three.")
    host.call("restore", chat=chat, turn=3)
    assert (repo / "README.md").read_text() == "Newer.\n"


def test_a_huge_folder_is_skipped_with_one_notice(host, tmp_path):
    for number in range(50):
        with (tmp_path / f"{number}.raw").open("wb") as sparse:
            sparse.truncate(45 << 20)
    chat = host.run(tmp_path)["chat"]
    assert host.say(chat, "Again.")["state"] == "done"
    assert [notice["title"] for notice in notices(host, chat, "checkpoint")] == ["Checkpoint skipped"]
    assert "too large" in host.refused("changes", chat=chat)["message"]


def test_rewind_takes_back_turns_with_or_without_their_files(host, model, repo):
    chat = host.run(repo, "Keep this.")["chat"]
    model.script(*shell("touch wrong"))
    host.say(chat, "A bad idea.")

    assert host.call("rewind", chat=chat, turn=2, message="A better idea.")["turn"] == 3
    assert [line["text"] for line in host.settled(chat)["transcript"] if line["role"] == "user"] == [
        "Keep this.",
        "A better idea.",
    ]
    assert "A bad idea." not in model.requests[-1].text and (repo / "wrong").exists()
    assert host.refused("rewind", chat=chat, turn=2)["code"] == "unknown_turn"

    model.script(held := Hold("Done."))
    host.call("rewind", chat=chat, turn=1, restore=True)
    assert host.refused("restore", chat=chat, turn=1)["code"] == "chat_busy"
    held.release()
    host.settled(chat)
    assert "Keep this." in model.requests[-1].text and "A better idea." not in model.requests[-1].text
    assert not (repo / "wrong").exists()


def test_the_sweep_keeps_what_is_wanted_and_drops_idle_chats(new_host, repo):
    host = new_host()
    host.model.script(*shell("echo Changed > README.md"))
    checked = host.run(repo)
    chat, store = checked["chat"], host.home / "checkpoints" / checked["project"]
    host.advance(86400)
    eventually(lambda: list(store.glob("objects/pack/*.pack")), "the sweep")
    host.restart().call("restore", chat=chat, turn=1)
    assert (repo / "README.md").read_text() == "A project.\n"

    host.advance(90 * 86400)
    eventually(lambda: not store.exists(), "the store to go")
    assert host.refused("restore", chat=chat, turn=1)["code"] == "no_checkpoint"
    shutil.rmtree(repo / ".git")
    host.say(chat, "Again.")
    assert host.call("restore", chat=chat, turn=2)["written"] == []


def test_two_chats_in_one_checkout_are_each_told_once(host, model, repo):
    model.script(
        call("Bash", command="echo a > by-command"),
        held := Hold(call("Bash", command="touch later")),
        when="First",
    )
    first = host.delegate(repo, "First.")
    model.wait_for(2)
    model.script(
        call("Write", path="by-tool", content="b"), call("Bash", command="touch more"), when="Second"
    )
    second = host.run(repo, "Second.")["chat"]
    held.release()
    host.settled(first)

    for chat, other, files in ((first, second, ["by-tool"]), (second, first, ["by-command"])):
        (told,) = notices(host, chat, "shared_checkout")
        assert (told["data"]["chat"], told["data"]["files"]) == (other, files)
    assert f"`to` set to {first}" in model.conversation("Second")[-1].text

    host.advance(601)
    model.script(*shell("touch alone"))
    assert notices(host, host.run(repo)["chat"], "shared_checkout") == []
