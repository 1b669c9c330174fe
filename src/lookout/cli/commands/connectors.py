"""`lookout connector`: adding connectors, trusting them, their switches and their keys."""

import getpass
import shlex
import sys
from datetime import datetime
from typing import Annotated, Literal

import typer

from lookout.cli import client, output
from lookout.cli.arguments import Project, Yes, confirm, given
from lookout.cli.commands import connector_auth
from lookout.cli.connector_scope import Id, OfAgent, scope_of
from lookout.cli.inputs import project_named, text_file, text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.tables import facts, listing
from lookout.system.errors import Refusal

connector = typer.Typer(
    help="MCP servers whose tools chats can call.", no_args_is_help=True, rich_markup_mode=None
)

InChat = Annotated[str | None, typer.Option("--chat", metavar="CHAT", help="In one chat.")]
Address = Annotated[list[str], typer.Argument(help="A URL; or, after --, a command and its arguments.")]
_FROM = {"yours": "Everywhere", "project": "the project", "agent": "the agent"}


def _adding_to(project: str | None, agent: str | None) -> Json:
    ensure_host()
    return scope_of(project, agent) if project or agent else {}


def _address(words: list[str]) -> Json:
    remote = len(words) == 1 and "://" in words[0].partition(" ")[0]
    return {"url": words[0]} if remote else {"command": words[0], "args": words[1:]}


def _standing(row: Json) -> str:
    tools = (
        f", with {row['toolCount']} tool{'s' * (row['toolCount'] != 1)}" if row["state"] == "ready" else ""
    )
    return f"{row['status']}{tools}. {row['message'] or ''}".strip()


def _described(found: Json) -> str:
    entry = found["entry"]
    keys = [f"{key['name']} ({'missing' if key['missing'] else 'saved'})" for key in found["keys"]]
    fields = {
        "name": found["name"],
        "key": found["key"],
        "from": found["file"] or found["source"] or _FROM[found["origin"]],
        "url" if entry["url"] else "command": found["address"],
        "folder": entry["cwd"],
        "headers": ", ".join(f"{name}: {value}" for name, value in entry["headers"].items()),
        "variables": " ".join(f"{name}={value}" for name, value in entry["env"].items()),
        "identity": None if entry["identity"] == "off" else entry["identity"],
        "client": entry["auth"] and f"{entry['auth']['clientId']} {entry['auth']['scope'] or ''}",
        "keys": ", ".join(keys),
        "where": None if found["everywhere"] else "chosen projects and agents",
        "state": _standing(found),
        "server": found["server"] and f"{found['server']} (MCP {found['protocol']})",
        "note": " ".join(found["flags"]),
    }
    # What is trusted must be what is shown, so nothing in it may move the cursor or start a line.
    return facts(
        **{name: text and output.spelled_out(text).replace("\n", "\\n") for name, text in fields.items()}
    )


@connector.command("list")
def list_connectors(project: Project = None, agent: OfAgent = None, chat: InChat = None) -> None:
    """List them, with how each stands here."""
    found = client.call("connectors", **scope_of(project, agent, chat))
    rows = [
        (each["id"], each["source"] or _FROM[each["origin"]], each["status"], each["address"])
        for each in found["connectors"]
    ]
    listing(
        found,
        ("id", "from", "state", "address"),
        rows,
        "There are none. Add one with `lookout connector add`.",
    )
    for each in found["connectors"]:
        if each["state"] == "invalid":
            output.note(f"{each['id']}: {each['message']}", "yellow")
    if found["error"]:
        output.note(found["error"], "yellow")


@connector.command()
def show(id: Id, project: Project = None, agent: OfAgent = None) -> None:
    """Show one: what it runs, its keys and its state."""
    found = client.call("connector", connector=id, **scope_of(project, agent))
    output.result(found, _described(found))


@connector.command()
def add(
    id: Annotated[str, typer.Argument(help="Letters, digits, _ and -. It names its tools.")],
    address: Address,
    project: Project = None,
    agent: OfAgent = None,
) -> None:
    """Add one: everywhere, unless a project or an agent is named."""
    added = client.call("add_connector", id=id, **_address(address), **_adding_to(project, agent))
    where = f"to {added['file']}" if added["file"] else "everywhere"
    output.result(
        added, f"Added {added['id']} {where}. Check it with `lookout connector test {added['id']}`."
    )


@connector.command()
def paste(
    config: Annotated[str, typer.Argument(help="A config file, an install link, or - for stdin.")] = "-",
    project: Project = None,
    agent: OfAgent = None,
    id: Annotated[str | None, typer.Option(help="The ID, for a config with one server.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace those with the same ID.")] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Only show what it would add.")] = False,
    yes: Yes = False,
) -> None:
    """Add the servers of another client's config, or of an install link. Keys in it go to the vault."""
    is_text = "mcp/install?" in config or config.lstrip().startswith(("{", "http://", "https://"))
    fields = given(config=config if is_text else text_file(config), id=id) | _adding_to(project, agent)
    drafts = client.call("preview_connectors", **fields)
    if preview:
        return output.result(drafts, "\n".join(map(_draft, drafts["connectors"])))
    if drafts["link"]:
        output.note(_draft(drafts["connectors"][0]))
        confirm("It will run in every project, as you.", yes)
    added = client.call("add_connectors", **fields, replace=replace)
    for line in [*added["notes"], *(f"Skipped {each['id']}: {each['error']}" for each in added["skipped"])]:
        output.note(line, "yellow")
    for each in added["connectors"]:
        for name in each["missingSecrets"]:
            output.note(f"Set {name} with `lookout connector key {each['id']} --secret {name}`.", "yellow")
    return output.result(added, f"Added {', '.join(each['id'] for each in added['connectors'])}.")


def _draft(draft: Json) -> str:
    entry = draft["entry"]
    lines = [
        f"{draft['id']}: {draft['error'] or entry['url'] or shlex.join([entry['command'], *entry['args']])}",
        *(f"  {name} goes to the vault." for name in draft["secrets"]),
        *(f"  {name} is yet to be set." for name in draft["missingSecrets"]),
        *(f"  {note}" for note in draft["notes"]),
        *["  It replaces one with the same ID."] * draft["replaces"],
    ]
    return "\n".join(output.spelled_out(line).replace("\n", "\\n") for line in lines)


@connector.command()
def edit(id: Id, address: Address, project: Project = None, agent: OfAgent = None) -> None:
    """Give one another URL or command. Its keys and sign-in don't carry over."""
    changed = client.call(
        "configure_connector", connector=id, **_address(address), **scope_of(project, agent)
    )
    output.result(changed, _described(changed))


@connector.command()
def remove(id: Id, project: Project = None, agent: OfAgent = None, yes: Yes = False) -> None:
    """Remove one, with its keys."""
    found = client.call("connector", connector=id, **scope_of(project, agent))
    confirm(f"{found['name']} will be removed from {found['file'] or 'every project'}, with its keys.", yes)
    output.result(client.call("remove_connector", connector=found["key"]), f"Removed {found['id']}.")


@connector.command()
def trust(id: Id, project: Project = None, agent: OfAgent = None, yes: Yes = False) -> None:
    """Read what a project's or an agent's connector would run, and trust it on this machine."""
    found = client.call("connector", connector=id, **scope_of(project, agent))
    if found["trust"] in ("none", "approved"):
        return output.result(found, f"{found['name']} needs no further trust.")
    output.note(_described(found))
    replaces = " It takes the place of yours with the same ID there." * found["overrides"]
    confirm(f"Once trusted, it runs on this machine, as you.{replaces}", yes)
    trusted = client.call(
        "trust_connector", connector=found["key"], fingerprint=found["fingerprint"], override=True
    )
    return output.result(trusted, f"Trusted {found['id']}.")


@connector.command()
def test(id: Id, project: Project = None, agent: OfAgent = None) -> None:
    """Connect to one now. Exits with 1 unless it is ready."""
    found = client.call("test_connector", connector=id, **scope_of(project, agent))
    output.result(found, _standing(found))
    if found["state"] != "ready":
        raise typer.Exit(1)


def _switch(id: str, on: bool, scope: Json) -> None:
    found = client.call("switch_connector", connector=id, on=on, **scope)
    output.result(found, f"{found['name']}: {_standing(found)}")


@connector.command()
def on(id: Id, project: Project = None, agent: OfAgent = None, chat: InChat = None) -> None:
    """Turn one on."""
    _switch(id, True, scope_of(project, agent, chat))


@connector.command()
def off(id: Id, project: Project = None, agent: OfAgent = None, chat: InChat = None) -> None:
    """Turn one off; with --chat, for that chat alone."""
    _switch(id, False, scope_of(project, agent, chat))


@connector.command()
def where(
    id: Id,
    project: Annotated[list[str] | None, typer.Option("--project", "-p", help="May be repeated.")] = None,
    agent: Annotated[list[str] | None, typer.Option(help="May be repeated.")] = None,
    everywhere: Annotated[bool, typer.Option("--everywhere", help="In every project and agent.")] = False,
) -> None:
    """Keep one of yours to chosen projects and agents, or let it run everywhere."""
    if everywhere == bool(project or agent):
        raise Refusal("invalid_input", "Give either --everywhere, or projects and agents.", "See --help.")
    ensure_host()
    chosen = {} if everywhere else {"projects": [*map(project_named, project or ())], "agents": agent or []}
    found = client.call("place_connector", connector=id, everywhere=everywhere, **chosen)
    output.result(found, f"{found['name']} runs {'everywhere' if everywhere else 'only there'}.")


@connector.command()
def tools(
    id: Id,
    tool: Annotated[str | None, typer.Argument(help="Left out, they are listed.")] = None,
    switch: Annotated[Literal["on", "off"] | None, typer.Argument()] = None,
    project: Project = None,
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="For this agent alone.")] = None,
) -> None:
    """List one's tools, or turn a tool on or off."""
    scope = scope_of(project, agent)
    if tool and not switch:
        raise Refusal("invalid_input", f"Say whether {tool} is to be on or off.", "Add `on` or `off`.")
    if tool:
        fields = given(tool=tool, on=switch == "on", forAgent=agent)
        changed = client.call("switch_connector_tool", connector=id, **fields, **scope)
        return output.result(changed, f"{tool} is {switch}{f' for {agent}' if agent else ''}.")
    found, own = (
        client.call("connector", connector=id, **scope),
        agent and client.call("agent", agent=agent)["agent"],
    )
    rows = [
        (
            each["name"],
            each["effect"],
            "on" if each["on"] != (own in each["exceptions"]) else "off",
            each["description"],
        )
        for each in found["tools"]
    ]
    return listing(
        found, ("tool", "it", "switch", "description"), rows, f"None are known. {_standing(found)}"
    )


@connector.command()
def key(
    id: Id,
    header: Annotated[str | None, typer.Option(metavar="NAME", help="Instead of Authorization.")] = None,
    variable: Annotated[str | None, typer.Option(metavar="NAME", help="For a local command.")] = None,
    secret: Annotated[str | None, typer.Option(metavar="NAME", help="One that its entry names.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Forget it instead.")] = False,
    project: Project = None,
    agent: OfAgent = None,
) -> None:
    """Save an API key on this machine. Its value comes from a hidden prompt, or from stdin."""
    named = given(header=header, variable=variable, secret=secret) or {"header": "Authorization"}
    if len(named) > 1:
        raise Refusal(
            "invalid_input", "Give one of --header, --variable and --secret.", "Save one at a time."
        )
    [(kind, name)] = named.items()
    fields = {"connector": id, "kind": kind, "name": name, **scope_of(project, agent)}
    if remove:
        return output.result(client.call("remove_connector_key", **fields), "Removed.")
    value = getpass.getpass("Key (hidden): ") if sys.stdin.isatty() else text_or_stdin("-")
    return output.result(client.call("set_connector_key", **fields, value=value), "Saved on this machine.")


@connector.command()
def activity(
    id: Annotated[str | None, typer.Argument(help="Left out, of every connector.")] = None,
    project: Project = None,
    agent: OfAgent = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many.")] = 50,
) -> None:
    """List what their tools changed, newest first."""
    found = client.call("connector_activity", **given(connector=id), **scope_of(project, agent), limit=limit)
    rows = [
        (
            f"{datetime.fromisoformat(each['at']).astimezone():%Y-%m-%d %H:%M}",
            *(each["account"], each["tool"], each["outcome"], each["title"], each["touched"] or ""),
        )
        for each in found["lines"]
    ]
    listing(
        found, ("when", "connector", "tool", "outcome", "chat", "touched"), rows, "Nothing was changed yet."
    )


@connector.command()
def link(id: Id, project: Project = None, agent: OfAgent = None) -> None:
    """Print an install link for one. It carries no credential."""
    found = client.call("connector_link", connector=id, **scope_of(project, agent))
    output.result(found, found["link"])


connector_auth.add_to(connector)
