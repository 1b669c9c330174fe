"""Providers and their models."""

import os
import sys
from typing import Annotated, Literal

import typer

from lookout.cli import completing, output
from lookout.cli.arguments import given, settings
from lookout.cli.client import call
from lookout.cli.inputs import text_or_stdin
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.cli.providing import unread_keys, variable
from lookout.cli.tables import listing
from lookout.cli.wording import counted
from lookout.models.titles import provider_title
from lookout.system.errors import Refusal

provider = typer.Typer(help="Add, list and remove model providers.")
models = typer.Typer()

_NONE_YET = "No provider is set up. Add one with `lookout provider add NAME`."

Account = Annotated[
    str | None, typer.Option(metavar="LABEL", help="One of its accounts, each with its own key.")
]
Price = Annotated[str | None, typer.Option(metavar="DOLLARS", help="For a million tokens.")]


@provider.command()
def add(
    name: Annotated[
        str,
        typer.Argument(
            help="anthropic, openai, gemini, openrouter, ollama, lmstudio, llamacpp, or your own."
        ),
    ],
    api: Annotated[
        Literal["chat", "responses", "anthropic", "gemini"] | None,
        typer.Option(help="The wire format; chat is OpenAI's Chat Completions."),
    ] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The server's address.")] = None,
    account: Account = None,
    key_stdin: Annotated[bool, typer.Option("--key-stdin", help="Read the key from stdin.")] = False,
    key: Annotated[
        str | None,
        typer.Option("--key", metavar="KEY", help="Avoid this: `ps` and your shell's history show it."),
    ] = None,
    no_test: Annotated[bool, typer.Option("--no-test", help="Store it without trying it.")] = False,
) -> None:
    """Add a provider or one more account of it, or replace one. Its key goes in the vault.

    The key comes from stdin, from NAME_API_KEY (but not for --account), or from a hidden prompt.
    """
    if key_stdin:
        if not (key := _typed_key(name) if sys.stdin.isatty() else text_or_stdin("-").strip()):
            raise Refusal(
                "invalid_input", "There was no key on stdin.", "Pipe it in, or leave out --key-stdin."
            )
    elif key is None:
        key = None if account else _from_environment(name, "API_KEY")
        key = key or (_typed_key(name) if sys.stdin.isatty() else None)
    base_url = base_url or _from_environment(name, "BASE_URL")
    ensure_host()
    try:
        added = call(
            "add_provider",
            name=name,
            test=not no_test,
            **given(api=api, baseUrl=base_url, key=key or None, account=account),
        )
    except Refusal as refusal:
        refusal.next = refusal.next.replace("`test` off", "--no-test").replace("`baseUrl`", "--base-url")
        raise
    listed = "" if no_test else f" It lists {counted(len(added['models']), 'model')}."
    output.result(added, f"Added {_named(name, account)}, at {added['baseUrl']}.{listed}")


def _named(provider: str, account: str | None) -> str:
    title = provider_title(provider)
    return f"the account {account} of {title}" if account else title


def _from_environment(provider: str, ending: str) -> str | None:
    name = variable(provider, ending)
    if value := os.environ.get(name, "").strip():
        output.note(f"Using {name} from this shell.", "dim")
    return value or None


def _typed_key(provider: str) -> str:
    import getpass

    return getpass.getpass(
        output.clean(f"Key for {provider_title(provider)} (hidden; Enter for none): ")
    ).strip()


def _tell_problems(providers: list[Json]) -> None:
    for each in providers:
        if each["error"]:
            output.note(f"{each['name']}: {each['error']['message']} {each['error']['next']}", "yellow")
    if hint := unread_keys():
        output.note(hint)


@provider.command("list")
def list_providers() -> None:
    """List the providers. Keys are never shown."""
    ensure_host()
    found = call("providers")
    rows = [
        (
            each["name"],
            each["api"],
            each["baseUrl"],
            "yes" if account["hasKey"] else "no",
            account["source"],
            account["label"],
        )
        for each in found["providers"]
        for account in each["accounts"]
    ]
    listing(found, ("name", "api", "address", "key", "source", "account"), rows, _NONE_YET)
    _tell_problems(found["providers"])


@provider.command()
def remove(
    name: Annotated[str, typer.Argument(autocompletion=completing.providers)], account: Account = None
) -> None:
    """Remove a provider and its keys, or one account."""
    ensure_host()
    output.result(call("remove_provider", name=name, account=account), f"Removed {_named(name, account)}.")


@models.callback(invoke_without_command=True)
def list_models(
    context: typer.Context,
    default: Annotated[str | None, typer.Option(metavar="MODEL", help="What new chats run on.")] = None,
    helper: Annotated[
        str | None, typer.Option(metavar="MODEL", help="What writes titles and agents' memories.")
    ] = None,
) -> None:
    """List the models, or choose the default and the helper. `default` resets either."""
    if choices := settings(default=default, helper=helper):
        ensure_host()
        chosen = call("configure_models", **choices)
        output.result(chosen, _choices(chosen))
    elif context.invoked_subcommand is None:
        ensure_host()
        found = call("models")
        rows = [
            (
                each["model"],
                f"{each['contextTokens']:,}",
                _prices(each["prices"]),
                _plan(each),
                " ".join(each["efforts"]),
            )
            for each in found["models"]
        ]
        empty = "No provider lists a model." if found["providers"] else _NONE_YET
        listing(found, ("model", "context", "$/M in, out", "plan", "efforts"), rows, empty)
        if found["default"] and not output.wants_json():
            output.say(f"\n{_choices(found)}")
        _tell_problems(found["providers"])


def _choices(chosen: Json) -> str:
    default, helper = chosen["default"] or "Lookout's pick", chosen["helper"] or "each chat's own model"
    return f"Default: {default}\nHelper: {helper}"


def _plan(model: Json) -> str:
    left = model["planLeft"]
    return "spent" if model["planState"] == "spent" else "open" if left is None else f"{left:.0f}% left"


def _prices(prices: Json | None) -> str:
    return f"{prices['input']:g}, {prices['output']:g}" if prices else "unknown"


@models.command("set")
def set_model(
    model: Annotated[str, typer.Argument(help="As provider/model.")],
    context_tokens: Annotated[str | None, typer.Option(metavar="TOKENS", help="Its context window.")] = None,
    input_price: Price = None,
    output_price: Price = None,
    cache_read_price: Price = None,
    cache_write_price: Price = None,
) -> None:
    """Set a model's context window or prices. `default` resets one."""
    changes = settings(
        contextTokens=context_tokens,
        inputPrice=input_price,
        outputPrice=output_price,
        cacheReadPrice=cache_read_price,
        cacheWritePrice=cache_write_price,
    )
    ensure_host()
    found = call("configure_model", model=model, **changes)
    words = {
        "contextTokens": "a context of {:,} tokens",
        "inputPrice": "input at ${:g}",
        "outputPrice": "output at ${:g}",
        "cacheReadPrice": "cache reads at ${:g}",
        "cacheWritePrice": "cache writes at ${:g}",
    }
    said = ", ".join(form.format(found[field]) for field, form in words.items() if found[field] is not None)
    output.result(found, f"{found['model']} has {said or 'no settings of yours'}.")
