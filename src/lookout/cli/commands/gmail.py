"""Gmail, and which models may have mail."""

import getpass
import sys
from typing import Annotated, Literal

import typer

from lookout.cli import client, output
from lookout.cli.arguments import Agent, given
from lookout.cli.inputs import text_file, text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.returning import see_through
from lookout.cli.tables import listing
from lookout.models.titles import provider_title

gmail = typer.Typer(help="Link Gmail accounts.", no_args_is_help=True, rich_markup_mode=None)
training = typer.Typer(
    help="Which providers may train, and so get no mail.", no_args_is_help=True, rich_markup_mode=None
)

Provider = Annotated[str, typer.Argument(help="A provider or a runtime.")]
Label = Annotated[str | None, typer.Option("--account", help="Its label, when the provider has several.")]
_BASES = {"local": "a local server", "terms": "its API's terms", "you": "your word", "unknown": "not known"}


def _call(operation: str, **fields: object) -> Json:
    ensure_host()
    return client.call(operation, **given(**fields))


@gmail.command("list")
def list_accounts() -> None:
    """List the linked accounts."""
    found = _call("gmail")
    rows = [
        (each["email"], each["id"], "Needs sign-in" if each["why"] else "Connected")
        for each in found["accounts"]
    ]
    next = "link" if found["clientId"] else "setup"
    listing(
        found, ("ACCOUNT", "CONNECTOR", "STATE"), rows, f"None is linked. Start with `lookout gmail {next}`."
    )


@gmail.command()
def setup(
    file: Annotated[str | None, typer.Argument(help="The client's downloaded JSON, or - for stdin.")] = None,
    client_id: Annotated[
        str | None, typer.Option(help="In place of the file. The secret is asked for.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Forget the client.")] = False,
) -> None:
    """Save your OAuth client. With nothing given, show how to make one."""
    if remove:
        output.result(_call("remove_gmail_client"), "Forgot the OAuth client.")
    elif file or client_id:
        saved = _call(
            "set_gmail_client",
            file=file and text_file(file),
            clientId=client_id,
            clientSecret=None if file else _secret(),
        )
        output.result(saved, "Saved the OAuth client. Link an account with `lookout gmail link`.")
    else:
        output.result(found := _call("gmail"), _guide(found))


def _secret() -> str:
    return getpass.getpass("Client secret (hidden): ") if sys.stdin.isatty() else text_or_stdin("-")


def _guide(found: Json) -> str:
    lines = ["An agent can:", *(f"  {each}" for each in found["can"])]
    lines += ["It can't:", *(f"  {each}" for each in found["cant"]), ""]
    lines += [f"{at}. {step['text']}.\n   {step['url']}" for at, step in enumerate(found["steps"], 1)]
    lines.append(f"{len(found['steps']) + 1}. Run `lookout gmail setup FILE`.")
    return "\n".join(lines + ([f"\nThe saved client is {found['clientId']}."] if found["clientId"] else []))


@gmail.command()
def link(
    account: Annotated[str | None, typer.Argument(help="A linked account, to sign in to it again.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page here.")] = True,
) -> None:
    """Sign in to a Google account."""
    see_through(_call("link_gmail", account=account), browser=browser)


@gmail.command()
def unlink(
    account: Annotated[str, typer.Argument(help="Its address or ID.")],
    force: Annotated[bool, typer.Option("--force", help="Even if Google can't be told.")] = False,
) -> None:
    """Withdraw Lookout's access at Google, and forget the account."""
    done = _call("unlink_gmail", account=account, force=force)
    left = "" if done["revoked"] else " Remove its access at https://myaccount.google.com/connections."
    output.result(done, f"Unlinked {done['email']}.{left}")


@training.command("list")
def list_training() -> None:
    """List each provider's accounts, and whether they get mail."""
    found = _call("training")
    rows = [
        (each["name"], "may train" if each["mayTrain"] else "off", _BASES[each["basis"]], _gets(each))
        for each in found["accounts"]
    ]
    listing(found, ("ACCOUNT", "TRAINING", "BASIS", "MAIL"), rows, "No provider is set up.")


def _gets(account: Json) -> str:
    return "no" if account["mayTrain"] else "for agents that allow runtimes" if account["runtime"] else "yes"


def _say(provider: str, account: str | None, off: bool | None) -> None:
    ensure_host()
    now = client.call("set_training", provider=provider, account=account, off=off)
    title = now["name"].replace(now["provider"], provider_title(now["provider"]), 1)
    output.result(now, f"{title} gets {'no mail' if now['mayTrain'] else 'mail'}.")


@training.command()
def off(provider: Provider, account: Label = None) -> None:
    """Say that you have turned training off at the provider."""
    _say(provider, account, True)


@training.command()
def on(provider: Provider, account: Label = None) -> None:
    """Say that the provider may train."""
    _say(provider, account, False)


@training.command()
def reset(provider: Provider, account: Label = None) -> None:
    """Go by what Lookout knows."""
    _say(provider, account, None)


@training.command()
def runtimes(agent: Agent, switch: Annotated[Literal["on", "off"], typer.Argument()]) -> None:
    """Let an external runtime have mail when it works for an agent."""
    changed = _call("set_runtime_mail", agent=agent, on=switch == "on")
    gets = "may have mail, if its training is off" if changed["on"] else "gets no mail"
    output.result(changed, f"An external runtime that works for {agent} {gets}.")
