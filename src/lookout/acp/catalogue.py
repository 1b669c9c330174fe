"""The runtimes that the user has set up on this machine, and how each is started."""

import asyncio
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from lookout.acp.offers import Offers
from lookout.acp.presets import PRESETS, Preset
from lookout.chats.records import Problem
from lookout.models.accounts import FIRST_LABEL, Account
from lookout.models.providers import NAME
from lookout.models.registry import Models
from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.environment import Environment
from lookout.system.errors import Refusal
from lookout.system.ids import new_id
from lookout.system.shapes import Shape
from lookout.vault.vault import Vault

_SECRET = re.compile("KEY|TOKEN|SECRET|PASS|CREDENTIAL|HEADER", re.I)


class Registered(Shape):
    name: str
    account: str
    command: list[str] | None
    """None for a preset's own, which is looked for at each start."""
    variables: dict[str, str | None]
    """None stands for a value in the vault."""
    offers: Offers | None = None
    problem: Problem | None = None

    @property
    def preset(self) -> Preset | None:
        """Also for a command of the user's own that runs a preset's program."""
        if self.command is None:
            return PRESETS.get(self.name)
        names = {Path(self.command[0]).name, *(re.sub(r"(?<=.)@.*", "", each) for each in self.command[1:])}
        return next((each for each in PRESETS.values() if names & {each.program, each.package}), None)

    @property
    def title(self) -> str:
        return PRESETS[self.name].title if self.command is None else self.name

    @property
    def subscription(self) -> bool:
        keyed = any(name.upper().endswith("API_KEY") for name in self.variables)
        return bool(self.preset and self.preset.plan and not keyed)


@dataclass(frozen=True)
class Launch:
    runtime: Registered
    command: list[str]
    env: dict[str, str]


class Catalogue:
    def __init__(
        self, db: Database, events: Events, vault: Vault, environment: Environment, models: Models, home: Path
    ) -> None:
        self._db = db
        self._events = events
        self._vault = vault
        self._environment = environment
        self._models = models
        self._home = home

    def all(self) -> list[Registered]:
        return [Registered(**row) for row in self._db.kept.all("SELECT * FROM runtimes ORDER BY rowid")]

    def find(self, name: str) -> Registered | None:
        row = self._db.one("SELECT * FROM runtimes WHERE name = ?", name)
        return Registered(**row) if row else None

    def get(self, name: str) -> Registered:
        if found := self.find(name):
            return found
        raise Refusal(
            "unknown_runtime",
            f"There is no runtime called {name[:60]!r}.",
            "`lookout runtime list` shows them.",
        )

    def accounts(self) -> dict[str, Account]:
        return {
            each.name: Account(each.account, each.name, FIRST_LABEL, "acp", "added", True, each.subscription)
            for each in self.all()
        }

    async def check(self, name: str, command: list[str] | None, variables: dict[str, str]) -> None:
        """Must have returned before `add`."""
        if not re.fullmatch(NAME, name):
            cause = "A runtime's name is 1 to 40 lower-case letters, digits, dots, dashes or underscores."
            raise Refusal("invalid_name", cause, f"Use a name of your own, or one of {', '.join(PRESETS)}.")
        if name in self._models.providers.all():
            raise Refusal("name_taken", f"A provider is called {name}.", "Give the runtime another name.")
        if command is None and name not in PRESETS:
            cause = f"{name} is not one of {', '.join(PRESETS)}, so Lookout doesn't know how to start it."
            raise Refusal("command_needed", cause, f"Run `lookout runtime add {name} -- COMMAND`.")
        if (command and not command[0].strip()) or "\0" in "".join([*(command or ()), *variables.values()]):
            cause = "A command starts with its program, and neither it nor a variable has a NUL character."
            raise Refusal("invalid_input", cause, 'Pass it as a list, such as ["goose", "acp"].')
        if not all(re.fullmatch(r"[A-Za-z_]\w*", each, re.A) for each in variables):
            cause = "A variable's name is letters, digits and underscores."
            raise Refusal("invalid_input", cause, "Correct the name.")
        if any(map(_SECRET.search, variables)):
            await self._vault.unlock()

    def add(self, name: str, command: list[str] | None, variables: dict[str, str]) -> None:
        """One that is replaced gets a new account, so that nothing learnt of the old one is carried over."""
        self._forget_secrets(name)
        for variable in filter(_SECRET.search, variables):
            self._vault.put(_slot(name, variable), variable, variables[variable])
        plain = {
            variable: None if _SECRET.search(variable) else value for variable, value in variables.items()
        }
        row = Registered(name=name, account=new_id(), command=command, variables=plain)
        if self.find(name):
            self._db.update("runtimes", {"name": name}, dict(row))
        else:
            self._db.insert("runtimes", dict(row))
        self._models.provider_changed(name)

    def remove(self, name: str) -> None:
        self._forget_secrets(self.get(name).name)
        self._db.run("DELETE FROM runtimes WHERE name = ?", name)
        self._models.provider_changed(name)

    def note(self, runtime: Registered, **learnt: object) -> None:
        """Keep its `offers`, or its `problem`, unless it has been replaced meanwhile."""
        now = self.find(runtime.name)
        if now and now.account == runtime.account and any(getattr(now, k) != v for k, v in learnt.items()):
            self._db.update("runtimes", {"name": runtime.name}, learnt)
            self._events.changed("models")

    def offers(self, name: str) -> Offers:
        found = self.find(name)
        return (found and found.offers) or Offers()

    def folder_of(self, preset: str) -> Path:
        """Where Lookout installs it."""
        return self._home / "runtimes" / preset

    async def located(self, name: str, command: list[str] | None) -> list[str] | None:
        """The command with its program's full path; None if the program isn't there."""
        path = (await self._environment.for_commands())["PATH"]
        if command is None:
            command = [PRESETS[name].program, *PRESETS[name].arguments]
            path = f"{self.folder_of(name) / 'node_modules' / '.bin'}:{path}"
        program = command[0].replace("~", str(Path.home()), 1) if command[0][:2] == "~/" else command[0]
        found = await asyncio.to_thread(shutil.which, program, path=path)
        return [str(Path(found).absolute()), *command[1:]] if found else None

    async def launch(self, name: str) -> Launch:
        """The host's provider keys are not in its environment."""
        runtime = self.get(name)
        if not (command := await self.located(name, runtime.command)):
            raise missing(runtime.name, runtime.command)
        preset = runtime.preset
        env = await self._environment.for_commands() | dict(preset.variables if preset else {})
        return Launch(runtime, command, env | await self.variables(runtime))

    async def sign_in_command(self, runtime: Registered) -> list[str] | None:
        if not (command := await self.located(runtime.name, runtime.command)):
            return None
        if preset := runtime.preset:
            env = ["env", *preset.sign_in_variables] if preset.sign_in_variables else []
            return [*env, *(each for each in command if each not in preset.arguments), *preset.sign_in]
        arguments = runtime.offers.sign_in if runtime.offers else None
        return None if arguments is None else [*command, *arguments]

    async def variables(self, runtime: Registered) -> dict[str, str]:
        found = {}
        for name, value in runtime.variables.items():
            if value is None:
                await self._vault.unlock()
                value = self._vault.get(_slot(runtime.name, name))
            if value is None:
                cause = f"{name} of the runtime {runtime.name} can't be read from the vault."
                raise Refusal("key_lost", cause, "Add the runtime again, with its variables.")
            found[name] = value
        return found

    def _forget_secrets(self, name: str) -> None:
        for variable in earlier.variables if (earlier := self.find(name)) else ():
            self._vault.remove(_slot(name, variable))


def missing(name: str, command: list[str] | None) -> Refusal:
    if command is None:
        cause, next = f"{PRESETS[name].title} is not installed.", f"Run `lookout runtime install {name}`."
    else:
        cause = (
            f"The runtime {name} can't start: its program, {command[0][:200]}, was not found or can't be run."
        )
        next = f"Install it, or give its path with `lookout runtime add {name} -- COMMAND`."
    return Refusal("runtime_missing", cause, next)


def _slot(name: str, variable: str) -> str:
    return f"runtime/{name}/{variable}"
