"""The subcommands of `lookout connector` for signing in and for caller identity."""

import getpass
import sys
from typing import Annotated, Literal

import typer

from lookout.cli import client, output
from lookout.cli.arguments import Project
from lookout.cli.connector_scope import Id, OfAgent, scope_of
from lookout.cli.output import Json
from lookout.cli.returning import see_through
from lookout.system.errors import Refusal


def _call(operation: str, id: str, project: str | None, agent: str | None, **fields: object) -> Json:
    return client.call(operation, connector=id, **scope_of(project, agent), **fields)


def _line() -> str:
    """Unbuffered, since a pasted address may follow it."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as stdin:
        return stdin.readline(10_000).decode(errors="replace")


def sign_in(
    id: Id,
    project: Project = None,
    agent: OfAgent = None,
    client_id: Annotated[
        str | None, typer.Option(help="For a server that lets no app register itself.")
    ] = None,
    client_secret: Annotated[
        bool,
        typer.Option("--client-secret", help="Read that client's secret from a hidden prompt, or stdin."),
    ] = False,
    browser: Annotated[bool, typer.Option("--browser/--no-browser", help="Open the page here.")] = True,
) -> None:
    """Sign in to its server in a browser, on this machine or any other."""
    secret = None
    if client_secret:
        secret = getpass.getpass("Client secret (hidden): ") if sys.stdin.isatty() else _line()
    started = _call("sign_in_connector", id, project, agent, clientId=client_id, clientSecret=secret)
    see_through(started, browser=browser)


def sign_out(id: Id, project: Project = None, agent: OfAgent = None) -> None:
    """Forget its browser sign-in, and have the server revoke it."""
    ended = _call("sign_out_connector", id, project, agent)
    output.result(
        ended, "Signed out." if ended["revoked"] else "Signed out here. The server revoked nothing."
    )


def identity(
    id: Id,
    setting: Annotated[
        Literal["off", "on", "signed"] | None, typer.Argument(help="Left out, it says how it is.")
    ] = None,
    project: Project = None,
    agent: OfAgent = None,
) -> None:
    """Tell its server who calls; and show what it signs in with."""
    if setting:
        _call("configure_connector", id, project, agent, identity=setting)
    found = _call("connector_credentials", id, project, agent)
    lines = [f"Caller identity: {found['identity']}"]
    if key := found["key"]:
        lines.append(f"Key: {key['kid']}")
    if own := found["client"]:
        lines.append(f"Client: {own['clientId']}" + (f" at {own['issuer']}" if own["issuer"] else ""))
    if signed_in := found["signIn"]:
        lines.append(f"Signed in at {signed_in['issuer']}")
    if found["keyed"] and (own or signed_in):
        lines.append("Its saved key is in charge.")
    output.result(found, "\n".join(lines))


def public_key(
    id: Id,
    project: Project = None,
    agent: OfAgent = None,
    pem: Annotated[bool, typer.Option("--pem", help="As PEM, rather than a JWK.")] = False,
) -> None:
    """Print the public key to register with its server."""
    key = _call("connector_public_key", id, project, agent)
    output.result(key, key["pem" if pem else "jwk"].strip())


def rotate(id: Id, project: Project = None, agent: OfAgent = None) -> None:
    """Replace its signing key, and print the new public key."""
    key = _call("rotate_connector_key", id, project, agent)
    output.note("Register this key with the server. The old one is gone.")
    output.result(key, key["jwk"])


def own_client(
    id: Id,
    client_id: Annotated[str | None, typer.Argument(help="The ID that the server gave you.")] = None,
    scope: Annotated[str | None, typer.Option(help="Scopes, with spaces between.")] = None,
    project: Project = None,
    agent: OfAgent = None,
    alone: Annotated[bool, typer.Option("--alone", help="Only for --agent, on a shared connector.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Stop using a client.")] = False,
) -> None:
    """Have it sign in as its own client, and pin the issuer that the server names now."""
    if bool(client_id) == remove:
        raise Refusal("invalid_input", "Give either a client ID or --remove.", "See --help.")
    found = _call("save_connector_client", id, project, agent, clientId=client_id, scope=scope, alone=alone)
    output.result(found, "Removed." if remove else f"Saved. Its issuer is {found['client']['issuer']}.")


def add_to(group: typer.Typer) -> None:
    for command in (sign_in, sign_out, identity, public_key, rotate):
        group.command()(command)
    group.command("client")(own_client)
