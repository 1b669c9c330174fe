"""Titles, settings, read marks, archive, delete, search, export and projects."""

import json
from contextlib import closing

from lookout.store.database import Database
from lookout.store.scopes import rows_of
from tests.support.host import KEY, eventually, git, make_repository
from tests.support.model_server import Hold, call, fail
from tests.support.repositories import add_remote

LONG = "Investigate why the nightly deployment pipeline keeps failing"


def test_a_chat_shows_its_opening_words_until_the_helper_titles_it(host, model, repo):
    model.script_helper(slow := Hold('Title: "Nightly deploy failures."\nBecause…'))
    host.call("configure_models", helper="openai/tiny")
    try:
        started = host.call("delegate", project=str(repo), prompt=LONG, title=LONG)
        slow.reached.wait()
    finally:
        host.call("configure_models", helper=None)

    assert started["title"] == "Investigate why the nightly deployment" and "40" in started["titleNote"]
    slow.release()
    host.until(started["chat"], lambda chat: chat["title"] == "Nightly deploy failures")
    assert model.helper_requests[0].model == "tiny" and LONG in model.helper_requests[0].text


def test_titling_has_three_tries_and_a_wake_is_not_one(host, model, repo):
    model.script_helper(*[fail("rejected")] * 3)
    model.script(call("Bash", command="mkfifo gate; cat gate", background=True))
    chat = host.run(repo, "First words", title=None)["chat"]
    eventually(lambda: (repo / "gate").exists() and model.helper_requests)
    (repo / "gate").write_text("open")
    host.until(chat, lambda now: (now["turn"], now["state"]) == (2, "done"))

    for tries in (2, 3, 3):
        host.say(chat, "Later words")
        eventually(lambda tries=tries: len(model.helper_requests) == tries)

    assert all("First words" in seen.text and "Later" not in seen.text for seen in model.helper_requests)
    assert host.call("check", chat=chat)["title"] == "First words"


def test_a_rename_wins_over_the_helper_and_a_long_one_changes_nothing(host, model, repo):
    model.script_helper(slow := Hold("The helper's title"))
    chat = host.run(repo, title=None)["chat"]
    slow.reached.wait()
    tokens = host.call("check", chat=chat)["usage"]["output"]

    assert host.refused("configure", chat=chat, title=LONG, mode="plan")["code"] == "title_too_long"
    assert host.call("configure", chat=chat[:8], title=" My  title ")["mode"] == "auto"
    slow.release()

    assert host.until(chat, lambda now: now["usage"]["output"] > tokens)["title"] == "My title"


def test_effort_is_sent_and_carried_to_the_next_model(host, model, repo):
    chat = host.run(repo, model=host.add_provider("anthropic"), effort="max")["chat"]
    assert model.requests[0].body["output_config"]["effort"] == "max"

    assert host.call("configure", chat=chat, model=host.add_provider("gemini"))["effort"] == "high"
    assert host.entries(chat, "notice")[-1]["title"].startswith("You set model to gemini/")


def test_read_marks_archive_and_delete(host, model, repo):
    def listed(**given):
        return [chat["chat"] for chat in host.call("fleet", project=str(repo), **given)["chats"]]

    model.script(call("Bash", command="seq 20000"), "Printed.", held := Hold("never"))
    checked = host.run(repo, "Count the quokkas.", attachments=[{"name": "a", "data": "aGk="}])
    chat = checked["chat"]
    assert checked["unread"]
    host.call("mark_read", chats=[chat])
    checked = host.call("check", chat=chat)
    assert not checked["unread"] and checked["readTo"] == len(host.entries(chat))

    host.call("steer", chat=chat, message="Again.")
    held.reached.wait()
    assert host.refused("archive", chats=[chat, "missing"])["code"] == "unknown_chat"
    host.call("archive", chats=[chat])
    assert (listed(), listed(archived=True), host.call("check", chat=chat)["state"]) == (
        [],
        [chat],
        "stopped",
    )
    assert not host.say(chat, "Come back.")["archived"] and listed() == [chat]

    host.call("delete_thread", chat=chat)
    assert host.call("search", query="quokkas")["hits"] == [] and (repo / "README.md").exists()
    eventually(lambda: not (host.home / "chats" / chat).exists())
    with closing(Database(host.home / "lookout.db")) as db:
        assert list(rows_of(db, "chat", chat)) == []


def test_search_takes_plain_words(host, model, repo):
    model.script("The Zürich gateway drops websocket upgrades.")
    chat = host.run(repo, "Why does the wombat proxy fail?", title="Marsupial outage")["chat"]

    for query in ("wombat", "zurich websock", "marsupial", '"wombat (proxy*', "wombat-proxy:"):
        assert [hit["chat"] for hit in host.call("search", query=query)["hits"]] == [chat], query
    [hit] = host.call("search", query="gateway", chat=chat)["hits"]
    assert "Zürich gateway" in hit["snippet"] and host.entries(chat)[hit["seq"] - 1]["kind"] == "reply"
    assert host.call("search", query='"*()%')["hits"] == []


def test_export_and_the_pages_of_a_transcript(host, model, repo):
    model.script(call("Bash", command="echo '```'"), "It printed a fence.")
    chat = host.run(repo, f"My key is {KEY}", attachments=[{"name": "a.txt", "data": "aGk="}])["chat"]

    markdown = host.call("export", chat=chat)["text"]
    assert "## You\n\nMy key is [secret:" in markdown and "````\n```\n````" in markdown
    exported = json.loads(host.call("export", chat=chat, format="json")["text"])
    assert exported["entries"] == host.entries(chat) and list(exported["blobs"].values()) == ["aGk="]

    whole = host.call("check", chat=chat)["transcript"]
    end = host.call("check", chat=chat, limit=1)
    start = host.call("check", chat=chat, before=end["transcript"][0]["seq"])
    assert end["earlier"] and not start["earlier"] and start["transcript"] + end["transcript"] == whole


def test_a_folder_or_a_worktree_of_a_repository_joins_its_project(host, model, repo, tmp_path):
    (repo / "src").mkdir()
    git(repo, "worktree", "add", "-q", tmp_path / "mine")
    model.script(call("Bash", command="pwd"))

    inside, beside = host.run(repo / "src"), host.run(tmp_path / "mine")

    [project] = host.call("projects", project=str(repo))["projects"]
    assert inside["project"] == beside["project"] == project["project"] and project["folder"] == str(repo)
    assert model.requests[1].results == [f"{repo / 'src'}\n"]
    assert host.call("file", chat=beside["chat"], path="README.md")["text"] == "A project.\n"


def test_a_second_clone_joins_its_project_by_every_road(host, repo):
    _, other = add_remote(repo)
    git(repo.parent, "clone", "-q", repo, local := repo.with_name("local"))
    project = host.call("create_project", folder=str(repo))["project"]

    for clone in (other, local):
        checked = host.run(clone)
        assert (checked["project"], checked["folder"]) == (project, str(clone))
    assert host.call("projects", project=str(other))["projects"][0]["project"] == project
    assert host.refused("delete_project", project=str(other))["code"] == "unknown_project"

    assert host.call("create_project", folder=str(other), name="Other")["project"] == project
    git(local, "commit", "-qm", "Only in the clone", "--allow-empty")
    apart = host.run(local, worktree=True)
    assert (apart["project"], apart["state"]) == (project, "done")
    assert git(repo, "rev-parse", apart["worktree"]["branch"]) == git(local, "rev-parse", "HEAD")
    assert git(local, "branch", "--list", "lookout/*") == ""


def test_projects_by_folder_clone_and_scratch(host, tmp_path):
    origin = make_repository(tmp_path / "-origin é")
    cloned = host.call("create_project", clone=str(origin), folder=str(tmp_path / "copy"), name="The copy")
    assert (tmp_path / "copy" / "README.md").exists() and cloned["repository"]
    assert (
        host.refused("create_project", clone=str(origin), folder=str(tmp_path / "copy"))["code"]
        == "folder_exists"
    )
    assert (
        host.refused("create_project", clone="--upload-pack=x", folder=str(tmp_path / "no"))["code"]
        == "clone_failed"
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["-origin é", "copy"]
    assert host.refused("create_project", folder=str(origin), name="the COPY")["code"] == "name_taken"

    host.call("configure_project", project="the copy", model="openai/chosen", mode="plan")
    checked = host.run("The copy")
    assert (checked["model"], checked["mode"]) == ("openai/chosen", "plan")
    assert host.run("scratch")["folder"] == str(host.home / "scratch")

    host.call("delete_project", project=cloned["project"])
    assert (
        host.refused("check", chat=checked["chat"])["code"] == "unknown_chat" and (tmp_path / "copy").exists()
    )
