"""Starts the installed Chromium when a chat first needs it, with a profile for each agent, and closes it when idle."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from lookout.browser.tabs import Tabs
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.store.address import LOCAL_ADDRESS, PUBLIC_ADDRESS
from lookout.store.settings import Settings
from lookout.store.timers import Timers
from lookout.system.clock import Clock
from lookout.system.environment import Environment
from lookout.system.errors import Refusal
from lookout.system.tasks import Tasks

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Playwright

IDLE = 600
_TIMER = "browser"
_PROGRAMS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")
_NO_CACHE = f"--disk-cache-dir={os.devnull}"
"""It would keep pages unmasked, and swell every backup."""


@dataclass
class Profile:
    context: "BrowserContext"
    tabs: dict[str, Tabs] = field(default_factory=dict)
    """Each chat has its own."""
    users: int = 0


def _prepare(folder: Path) -> None:
    for lock in folder.glob("Singleton*"):  # From a crash, or from another machine's backup.
        lock.unlink(missing_ok=True)
    # Chromium writes what open forms hold into this folder, a revealed password too. A file in its place stops that.
    sessions = folder / "Default" / "Sessions"
    shutil.rmtree(sessions, ignore_errors=True)
    sessions.parent.mkdir(parents=True, exist_ok=True)
    sessions.touch()


class Browsers:
    def __init__(
        self,
        environ: Mapping[str, str],
        environment: Environment,
        settings: Settings,
        clock: Clock,
        timers: Timers,
        tasks: Tasks,
        chats: Chats,
    ) -> None:
        self._named = environ.get("LOOKOUT_CHROMIUM")
        self._environment = environment
        self._settings = settings
        self._clock = clock
        self._timers = timers
        self._chats = chats
        self._playwright: Playwright | None = None
        self._profiles: dict[str, Profile] = {}
        self._changing = asyncio.Lock()
        self._starting: dict[str, asyncio.Future[Profile]] = {}
        """By the chat that asked."""
        timers.on(_TIMER, lambda key: tasks.spawn(self._close_if_idle(key)))

    def closed_addresses(self) -> list[str]:
        """Patterns of hosts that no page may reach: Lookout itself, and cloud metadata."""
        local, public = (urlsplit(self._settings.get(name) or "") for name in (LOCAL_ADDRESS, PUBLIC_ADDRESS))
        own = [f"*:{local.port}"] * bool(local.port) + [f"{public.hostname}:{public.port or 443}"] * bool(
            public.hostname
        )
        return [*own, "169.254.*", "metadata.google.internal"]

    @asynccontextmanager
    async def tabs_of(self, chat: Chat) -> AsyncIterator[Tabs]:
        root = self._chats.root(chat)
        files = self._chats.files_of(root)
        key, folder = (
            (chat.agent, files.parents[1] / "browser") if chat.agent else (root.chat, files / "browser")
        )
        # A launch that was cut short would leave a browser that nothing closes, holding the profile.
        starting = self._starting[chat.chat] = asyncio.ensure_future(self._ready(key, folder, chat.chat))
        starting.add_done_callback(lambda _: self._starting.pop(chat.chat, None))
        profile = await asyncio.shield(starting)
        profile.users += 1
        try:
            tabs = profile.tabs.setdefault(chat.chat, Tabs(profile.context))
            async with tabs.lock:
                yield tabs
        finally:
            profile.users -= 1
            self._timers.set(_TIMER, key, self._clock.now() + IDLE)

    async def stopping(self, chat: Chat) -> None:
        """Close a stopped chat's tabs, and the browser with the last of them: its folder may be about to go."""
        if starting := self._starting.get(chat.chat):
            await asyncio.wait([starting])
        for key, profile in list(self._profiles.items()):
            if tabs := profile.tabs.pop(chat.chat, None):
                await (tabs.close_all() if profile.tabs else self._close_if_idle(key))

    async def close(self) -> None:
        if self._starting:
            await asyncio.wait(self._starting.values())
        for key in list(self._profiles):
            await self._close_if_idle(key)

    async def _ready(self, key: str, folder: Path, chat: str) -> Profile:
        async with self._changing:
            self._timers.set(_TIMER, key, self._clock.now() + IDLE)
            profile = self._profiles.get(key) or await self._launch(key, folder)
            profile.tabs.setdefault(chat, Tabs(profile.context))
            return profile

    async def _launch(self, key: str, folder: Path) -> Profile:
        env = await self._environment.for_commands()
        names = [self._named] if self._named else _PROGRAMS
        if not (
            program := next(filter(None, (shutil.which(name, path=env["PATH"]) for name in names)), None)
        ):
            raise Refusal(
                "no_browser",
                "Neither Chromium nor Chrome is installed.",
                "Ask the user to install one, or set LOOKOUT_CHROMIUM.",
            )
        api = await asyncio.to_thread(import_module, "playwright.async_api")
        playwright = self._playwright = self._playwright or await api.async_playwright().start()
        rules = ", ".join(f"MAP {pattern} ~NOTFOUND" for pattern in self.closed_addresses())
        await asyncio.to_thread(_prepare, folder)
        context = await playwright.chromium.launch_persistent_context(
            folder,
            executable_path=program,
            args=[*_QUIET, _NO_CACHE, f"--host-resolver-rules={rules}"],
            env=dict(env),
            timeout=60_000,
            chromium_sandbox=os.geteuid() != 0,  # Chromium has none for root.
            viewport={"width": 1280, "height": 800},
        )
        context.set_default_timeout(15_000)
        context.set_default_navigation_timeout(45_000)
        profile = self._profiles[key] = Profile(context)
        context.on("close", lambda _: self._forget(key, profile))
        return profile

    def _forget(self, key: str, profile: Profile) -> None:
        if self._profiles.get(key) is profile:
            del self._profiles[key]

    async def _close_if_idle(self, key: str) -> None:
        async with self._changing:
            if (profile := self._profiles.get(key)) and not profile.users:
                self._forget(key, profile)
                with suppress(Exception):  # It may have crashed.
                    await profile.context.close()
            if self._playwright and not self._profiles:
                playwright, self._playwright = self._playwright, None
                with suppress(Exception):
                    await playwright.stop()
