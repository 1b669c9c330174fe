"""Worktrees, and the way from a chat's work to the project's branch and its remote."""

from typing import Annotated

import typer

from lookout.cli import output
from lookout.cli.arguments import Chat, Project, Yes, confirm, find_chat, given
from lookout.cli.client import call
from lookout.cli.inputs import project_named
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import facts, listing, with_machines
from lookout.system.errors import Refusal

ChatOrProject = Annotated[
    str | None, typer.Argument(metavar="[CHAT]", help="A chat. Left out, the project's own branch.")
]


def _project(named: str | None) -> str:
    ensure_host()
    return project_named(named or ".")


def worktrees(
    project: Project = None,
    removed: Annotated[bool, typer.Option("--removed", help="Also those whose folder is gone.")] = False,
) -> None:
    """List the worktrees that Lookout made for chats."""
    ensure_host()
    found = call("worktrees", removed=removed, **given(project=project and project_named(project)))
    rows = [
        (
            each["chat"][:8],
            each["title"],
            "kept" if each["kept"] else each["state"],
            each["branch"],
            each["path"],
        )
        for each in found["worktrees"]
    ]
    empty = "No worktrees. Start a chat in one with `lookout run --worktree`."
    machines = [each["machine"] for each in found["worktrees"]]
    listing(found, *with_machines(("chat", "title", "state", "branch", "folder"), rows, machines), empty)


def branch(chat: ChatOrProject = None, project: Project = None) -> None:
    """Fetch, and show how far ahead and behind a chat's or the project's branch is."""

    def distance(apart: Json | None) -> str | None:
        return f"{apart['ahead']} ahead of {apart['branch']}, {apart['behind']} behind" if apart else None

    whose = {"chat": find_chat(chat)["chat"]} if chat else {"project": _project(project)}
    found = call("branch_status", fetch=True, **whose)
    remote = distance(found["upstream"]) or ("not pushed" if found["remote"] else "none")
    words = facts(
        branch=found["branch"] or "none: the checkout is detached",
        uncommitted=str(found["uncommitted"]),
        project=distance(found["project"]),
        remote=remote + " (as last seen: it doesn't answer now)" * found["unreachable"],
    )
    output.result(found, words)


def commit(
    chat: Chat, message: Annotated[str, typer.Option("--message", "-m", metavar="TEXT", help="What changed.")]
) -> None:
    """Commit all that is uncommitted in a chat's checkout."""
    made = call("commit_changes", chat=find_chat(chat)["chat"], message=message)
    output.result(made, f"Committed {made['commit'][:10]} on {made['branch'] or 'a detached HEAD'}.")


def merge(chat: Chat) -> None:
    """Merge a chat's branch into the project's current branch."""
    merged = call("merge_worktree", chat=find_chat(chat)["chat"])
    output.result(merged, f"{merged['message']}.")


def push(chat: ChatOrProject = None, project: Project = None) -> None:
    """Push a chat's branch, or the project's own."""
    whose = {"chat": find_chat(chat)["chat"]} if chat else {"project": _project(project)}
    pushed = call("push_worktree" if chat else "push_project", **whose)
    output.result(pushed, f"{pushed['message']}.")


def pull(project: Project = None) -> None:
    """Update the project's own branch from its remote."""
    merged = call("update_project", project=_project(project))
    output.result(merged, f"{merged['message']}.")


def pr(
    chat: Chat,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The chat's title by default.")] = None,
    body: Annotated[str | None, typer.Option(metavar="TEXT", help="Its commits by default.")] = None,
    base: Annotated[str | None, typer.Option(metavar="BRANCH", help="The branch to propose to.")] = None,
    draft: Annotated[bool, typer.Option("--draft", help="Open it as a draft.")] = False,
    status: Annotated[bool, typer.Option("--status", help="Only show its state and checks.")] = False,
) -> None:
    """Push a chat's branch and open a pull request for it."""
    id, fields = find_chat(chat)["chat"], given(title=title, body=body, base=base, draft=draft)
    answer = call("pull_request", chat=id) if status else call("open_pull_request", chat=id, **fields)
    if found := answer["pullRequest"]:
        words = facts(
            link=found["url"],
            state=found["state"],
            checks=found["checks"],
            failing=", ".join(found["failing"]),
        )
    elif answer["compareUrl"]:
        words = f"Pushed. {answer['note']}\nOpen the pull request at {answer['compareUrl']}"
    else:
        words = "That chat's branch has no pull request."
    output.result(answer, words)


def approve(project: Project = None, yes: Yes = False) -> None:
    """Read what a project's worktree file and hooks ask to run, and approve it on this machine."""
    found = call("projects", project=_project(project))["projects"][0]
    files = {"approveWorktree": found["worktree"], "approveHooks": found["hooks"]}
    waiting = {name: file for name, file in files.items() if file["trust"] in ("unapproved", "changed")}
    errors = [file["error"] for file in files.values() if file["error"]]
    if errors and not waiting:
        raise Refusal("invalid_file", "\n".join(errors), "Then approve it.")
    for file in waiting.values():
        output.note(file["file"], "bold")
        for line in _asked_by(file):
            output.note(output.spelled_out(f"  {line}".replace("\n", "\n    ")))
    if waiting:
        confirm("Once approved, these run on this machine, as you.", yes)
        seen = {name: file["fingerprint"] for name, file in waiting.items()}
        found = call("configure_project", project=found["project"], **seen)
    for error in errors:
        output.note(error, "yellow")
    output.result(found, "Approved." if waiting else f"Nothing in {found['name']} waits for approval.")


def _asked_by(file: Json) -> list[str]:
    return [
        *(f"{name}: {file[name]}" for name in ("setup", "teardown") if file.get(name)),
        *(f"in front of PATH: {folder}" for folder in file.get("path", ())),
        *(f"variable: {name}={value}" for name, value in file.get("env", {}).items()),
        *(f"requires: {command}" for command in file.get("requires", ())),
        *(
            f"{when} {', '.join(hook['tools']) or 'every tool'}: {hook['command']}"
            for when in ("before", "after")
            for hook in file.get(when, ())
        ),
    ]
