"""The `lookout` command: finds the one module that a command needs, and lets no traceback out."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any, Literal, NoReturn, get_origin

import typer
from typer.core import TyperGroup

import lookout
from lookout.cli import client, output
from lookout.system.errors import Refusal, explain

COMMANDS = {
    "run": "run",
    "chat": "chat",
    "reading": "ls show search export files",
    "steering": "send answer stop retry compact",
    "managing": "configure read archive delete",
    "changes": "changes checkpoints restore rewind",
    "worktrees": "worktrees branch commit merge push pull pr approve",
    "moves": "agent recovery-key",
    "routines": "routine",
    "workflows": "workflow",
    "teams": "handoff tasks activity pause resume",
    "capacity": "capacity",
    "memory": "memory",
    "secrets": "secret login sandbox",
    "skills": "skill",
    "plugins": "plugin",
    "gmail": "gmail training",
    "connectors": "connector",
    "links": "open",
    "projects": "project",
    "models": "provider models",
    "runtimes": "runtime",
    "usage": "usage",
    "limits": "limits zone",
    "hosting": "up down status doctor",
    "plane": "plane",
    "machines": "machines",
    "sync": "sync",
    "devices": "phone devices",
    "apps": "mcp apps",
    "notify": "notify",
    "upkeep": "restart upgrade backup restore-backup",
    "logs": "logs",
    "calling": "call token",
    "completion": "completion",
}
"""The modules of `lookout.cli.commands`, each with its commands in the order that help lists them. A
command is the module's attribute of that name: a function, or a `typer.Typer` with subcommands. Each is
given `--json`, which `output.result` honours, and `--on`, which `client.Request` does."""

_ONLY_HERE = {
    *("up", "down", "upgrade", "restore-backup", "logs", "completion"),
    *("mcp", "apps", "token", "phone", "plane", "machines", "open"),
}
"""The commands without `--on`."""

_HELP = ["-h", "--help"]
_MODULES = {name: module for module, names in COMMANDS.items() for name in names.split()}


def _takes_json(json: bool = typer.Option(False, "--json", expose_value=False, help="Print JSON.")) -> None:
    """Only lends its option to the real commands."""


def _takes_on(
    on: str = typer.Option(
        "", "--on", metavar="MACHINE", expose_value=False, help="Do it on another machine."
    ),
) -> None:
    """Likewise."""


def _lent(lender: Any) -> list[Any]:
    holder = typer.Typer(add_completion=False)
    holder.command()(lender)
    return typer.main.get_command(holder).params


def _pass_plain_values(parameter: Any) -> None:
    """Typer loads pydantic to check any value, which doubles the time to start. Text needs no check, and nor
    does a default that is a number or one of the choices."""
    checked = parameter.process_value
    kind = getattr(getattr(parameter, "type_descriptor", None), "annotation", None)

    def is_plain(value: object) -> bool:
        if value is None:
            return not parameter.required
        if kind is str:
            return isinstance(value, str)
        if kind == list[str]:
            return isinstance(value, list | tuple) and bool(value)
        return value is parameter.default and (kind is int or get_origin(kind) is Literal)

    def process(context: Any, value: Any) -> object:
        if parameter.callback or not is_plain(value):
            return checked(context, value)
        return list(value) if isinstance(value, tuple) else value

    parameter.process_value = process


def _finished(command: Any, *, anywhere: bool = False) -> Any:
    for each in getattr(command, "commands", {}).values():
        _finished(each, anywhere=anywhere)
    for parameter in command.params:
        _pass_plain_values(parameter)
    # Left as None, it too would be checked.
    command.get_help_option(typer.Context(command, help_option_names=_HELP)).default = False
    if anywhere and not any("--on" in parameter.opts for parameter in command.params):
        command.params += _lent(_takes_on)
        command.params[-1].process_value = lambda context, machine: client.aim(machine)
    command.params += _lent(_takes_json)
    return command


class _Lazy(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _MODULES:
            self.commands = dict.fromkeys(_MODULES, self)  # Typer suggests the nearest of these names.
            return None
        module = import_module(f"lookout.cli.commands.{_MODULES[cmd_name]}")
        found = getattr(module, cmd_name.replace("-", "_"))
        holder = typer.Typer(add_completion=False, rich_markup_mode=None)
        if isinstance(found, typer.Typer):
            holder.add_typer(found, name=cmd_name)
        else:
            holder.command(cmd_name)(found)
        return _finished(typer.main.get_group(holder).commands[cmd_name], anywhere=cmd_name not in _ONLY_HERE)


_app = typer.Typer(
    cls=_Lazy,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": _HELP, "max_content_width": 110},
)


@_app.callback(invoke_without_command=True)
def _root(
    context: typer.Context, version: bool = typer.Option(False, "--version", help="Print the version.")
) -> None:
    """An always-on home for coding agents. With no command, bring the host up and open the window."""
    if version:
        output.result({"version": lookout.__version__}, f"lookout {lookout.__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from lookout.cli.window import open_window

        open_window()


def every_command() -> Iterator[tuple[str, Any]]:
    """Each command and subcommand with the words that run it, in the order of the help. Loads them all."""

    def under(words: str, command: Any) -> Iterator[tuple[str, Any]]:
        yield words, command
        if isinstance(command, TyperGroup):
            context = typer.Context(command)
            for name in command.list_commands(context):
                yield from under(f"{words} {name}", command.get_command(context, name))

    return under("lookout", _finished(typer.main.get_group(_app)))


def _dispatch() -> int:
    if "_LOOKOUT_COMPLETE" in os.environ:
        import_module("typer.completion").completion_init()
    try:
        code = _finished(typer.main.get_group(_app)).main(prog_name="lookout", standalone_mode=False)
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "lookout")
        output.failure(
            Refusal("invalid_input", error.format_message(), f"`{path} --help` shows how to use it.")
        )
        return 1 if output.wants_json() else 2
    except typer.Abort:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        raise
    except Exception as error:
        output.failure(explain(error))
        return 1
    return code if isinstance(code, int) else 0


def _prepare_streams() -> None:
    """A stream may be closed, or unable to encode what a model wrote."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def main() -> NoReturn:
    try:
        _prepare_streams()
        code = _dispatch()
    except KeyboardInterrupt:
        code = 128 + signal.SIGINT
    except OSError:  # Even the error could not be printed.
        code = 1
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(code)  # Python's own exit would try a failed write again, and complain of it.
