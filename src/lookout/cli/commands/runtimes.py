"""Other vendors' agents, as runtimes."""

import os
import shlex
import subprocess
from typing import Annotated

import typer

from lookout.cli import client, output, tables
from lookout.cli.far_terminal import sign_in_there
from lookout.cli.launch import ensure_host
from lookout.cli.output import Json
from lookout.system.errors import Refusal

runtime = typer.Typer(
    help="Run chats on Claude Code, Codex, Gemini CLI, opencode or any ACP agent.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Name = Annotated[str, typer.Argument(help="claude, codex, gemini-cli, opencode, or a name of your own.")]
_NEXT = {"missing": "lookout runtime install {name}", "found": "lookout runtime add {name}"}


def _call(operation: str, **fields: object) -> Json:
    ensure_host()
    return client.call(operation, **fields)


def _report(name: str, done: str = "") -> None:
    """Exits 1 if it doesn't work yet."""
    found = _call("check_runtime", name=name)
    if problem := found["problem"]:
        words = " ".join(filter(None, [problem["message"], problem["words"], problem["next"]]))
    else:
        words = f"{found['title']} starts. Use it as the model {found['model']}."
    output.result(found, f"{done} {words}".strip())
    raise typer.Exit(int(bool(problem)))


def _standing(each: Json) -> str:
    if each["problem"]:
        return f"{each['problem']['message']} {each['problem']['next']}"
    return _NEXT.get(each["state"], "").format(**each) or shlex.join(each["command"] or ())


@runtime.command("list")
def list_() -> None:
    """List the runtimes that are added, found or can be installed."""
    found = _call("runtimes")
    rows = [[each["name"], each["state"], each["plan"] or "", _standing(each)] for each in found["runtimes"]]
    tables.listing(found, ["NAME", "STATE", "PLAN", "COMMAND"], rows, "")


@runtime.command()
def add(
    name: Name,
    command: Annotated[list[str] | None, typer.Argument(help="After `--`. A preset needs none.")] = None,
    env: Annotated[
        list[str] | None,
        typer.Option(help="NAME=VALUE for its environment, or NAME to take this shell's value."),
    ] = None,
) -> None:
    """Add a runtime that is installed, and check that it starts."""
    variables = {}
    for variable, has_value, value in (each.partition("=") for each in env or ()):
        if not has_value and variable not in os.environ:
            raise Refusal(
                "invalid_input", f"This shell has no {variable}.", f"Set it, or pass {variable}=VALUE."
            )
        variables[variable] = value if has_value else os.environ[variable]
    if command and os.sep in command[0]:
        command[0] = os.path.abspath(command[0])  # noqa: PTH100  # A link keeps its own name.
    _call("add_runtime", name=name, command=command or None, variables=variables)
    _report(name, "Added.")


@runtime.command()
def install(name: Name) -> None:
    """Install or update a preset with npm, into Lookout's own folder, and add it."""
    if not output.wants_json():
        output.note("Installing with npm, which can take a few minutes.", "dim")
    _call("install_runtime", name=name)
    _report(name, "Installed.")


@runtime.command("sign-in")
def sign_in(name: Name) -> None:
    """Run the vendor's own sign-in, here or with --on on another machine. Lookout stores no credentials."""
    found = _call("check_runtime", name=name)
    if found["state"] == "missing":
        raise Refusal(**{field: found["problem"][field] for field in ("code", "message", "next")})
    if not found["signIn"]:
        cause = f"{found['title']} names no sign-in that Lookout can run."
        raise Refusal("no_sign_in", cause, "Sign in as its own manual says.")
    env = os.environ | {
        variable: value for variable, value in found["variables"].items() if value is not None
    }
    code = (
        sign_in_there(name)
        if client.is_aimed()
        else subprocess.run(found["signIn"], env=env, check=False).returncode
    )
    if code:
        raise Refusal("sign_in_failed", f"The sign-in ended with exit code {code}.", "Try it again.")
    _report(name)


@runtime.command()
def check(name: Name) -> None:
    """Start a runtime, and learn its models."""
    _report(name)


@runtime.command()
def remove(name: Name) -> None:
    """Remove a runtime. Its program and its sign-in stay."""
    output.result(_call("remove_runtime", name=name), "Removed.")
