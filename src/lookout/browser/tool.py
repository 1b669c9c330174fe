"""The Browser tool."""

import asyncio
import re
from contextlib import suppress
from fnmatch import fnmatch
from itertools import count
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field

from lookout.browser.browsers import Browsers
from lookout.browser.cards import Cards
from lookout.browser.filling import fill_code, fill_login
from lookout.browser.origins import origin_of
from lookout.browser.tabs import FILLED, Tabs
from lookout.chats.directory import Chats
from lookout.chats.tool import Access, Arguments, Outcome, Tool, Use
from lookout.models.messages import Image
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor

PAGE = 20_000
_PATIENCE = {"login": None, "code": None, "download": 900}
"""Seconds, where not `_USUAL`: some of Playwright's calls wait for ever on a busy page. A card waits for the user."""
_USUAL = 120
_DESCRIPTION = (
    "Use a real browser. Most actions answer with a snapshot whose elements have refs. `login` (ref: the password "
    "field) and `code` (a one-time code) are filled by the user: never type or ask for a password."
)
_ONLY_LOOK = {"open", "snapshot", "scroll", "screenshot", "console", "tabs", "back", "close"}
Action = Literal[
    "open",
    "snapshot",
    "click",
    "type",
    "select",
    "scroll",
    "back",
    "tabs",
    "close",
    "screenshot",
    "console",
    "download",
    "login",
    "code",
]


class BrowserArguments(Arguments):
    action: Action
    url: str | None = None
    ref: str | None = None
    text: str | None = Field(
        None, description="To type, the option to select, `up` to scroll up, or a login's username."
    )
    submit: bool | None = Field(None, description="Press Enter after typing.")
    tab: int | None = Field(None, description="Bring this tab forward first; 0 opens a new one.")
    offset: int | None = None


class BrowserTool:
    def __init__(self, redactor: Redactor, chats: Chats, browsers: Browsers, cards: Cards) -> None:
        self._redactor = redactor
        self._chats = chats
        self._browsers = browsers
        self._cards = cards
        self.tool = Tool(
            "Browser",
            _DESCRIPTION,
            BrowserArguments,
            self._run,
            "changes",
            access=lambda *_: Access(writes=True),
            only_reads=lambda given: given.action in _ONLY_LOOK,
        )

    async def _run(self, given: BrowserArguments, use: Use) -> Outcome:
        url = self._checked(given.url) if given.action == "open" else ""
        tabs = None
        try:
            async with (
                self._browsers.tabs_of(self._chats.get(use.chat)) as tabs,
                asyncio.timeout(_PATIENCE.get(given.action, _USUAL)),
            ):
                await _bring_forward(tabs, given)
                if given.action == "screenshot":
                    return await _screenshot(tabs)
                text = await self._act(tabs, given, use, url) or await tabs.snapshot()
        except TimeoutError:
            raise Refusal("page_stuck", "The page didn't finish in time.", "Close its tab.") from None
        except Exception as error:
            if not type(error).__module__.startswith("playwright"):
                raise
            cause = str(error).partition("\nCall log:")[0][:1000]  # The log would repeat what was typed.
            cause = tabs.masked(cause) if tabs else cause
            return Outcome(
                f"{cause}\nTake a snapshot to see the page as it is.", failed=True, labels=("untrusted",)
            )
        text, start = tabs.masked(self._redactor.text(text)), max(given.offset or 0, 0)
        more = f"\n[More: snapshot with offset {start + PAGE}]" if len(text) > start + PAGE else ""
        return Outcome(text[start : start + PAGE] + more, labels=("untrusted",))

    def _checked(self, url: str | None) -> str:
        url = (url or "").strip()
        if re.match(r"[\w.-]+(:\d+)?(/|$)", url):
            url = f"{'http' if url.startswith(('localhost', '127.')) else 'https'}://{url}"
        if not origin_of(url):
            raise Refusal(
                "invalid_url", "The browser opens http and https addresses only.", "Use Read for a file."
            )
        parts = urlsplit(url)
        names = (
            parts.hostname or "",
            f"{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}",
        )
        if any(fnmatch(name, pattern) for name in names for pattern in self._browsers.closed_addresses()):
            raise Refusal(
                "closed_address",
                "That is Lookout itself, or a metadata address.",
                "The browser never opens it.",
            )
        return url

    async def _act(self, tabs: Tabs, given: BrowserArguments, use: Use, url: str) -> str | None:
        """Returns what to say in place of a snapshot."""
        match given.action:
            case "open":
                await (tabs.page if tabs.pages else await tabs.new()).goto(url, wait_until="domcontentloaded")
            case "click":
                await tabs.click(given.ref)
            case "type":
                await tabs.element(given.ref).fill(given.text or "")
            case "select":
                await tabs.element(given.ref).select_option(given.text or "")
            case "scroll" if given.ref:
                await tabs.element(given.ref).scroll_into_view_if_needed()
            case "scroll":
                await tabs.page.mouse.wheel(0, -700 if given.text == "up" else 700)
            case "back":
                await tabs.page.go_back(wait_until="domcontentloaded")
            case "login":
                await fill_login(tabs, self._cards, use, given.ref, given.text or "")
            case "code":
                await fill_code(tabs, self._cards, use, given.ref)
            case "download":
                return await _download(tabs, given.ref, use.folder)
            case "console":
                return "\n".join(tabs.console) or "The console is empty."
            case "close" | "tabs":
                if given.action == "close":
                    await tabs.page.close()
                return await tabs.listing()
        if given.submit and given.action in ("type", "login", "code"):
            await tabs.element(given.ref).press("Enter")
        if given.action != "snapshot":
            with suppress(Exception):  # A page that never goes quiet is shown as it is.
                await tabs.page.wait_for_load_state("networkidle", timeout=1500)
        return None


async def _bring_forward(tabs: Tabs, given: BrowserArguments) -> None:
    if given.tab == 0 and given.action == "open":
        await tabs.new()
    elif given.tab:
        if not 1 <= given.tab <= len(tabs.pages):
            raise Refusal("unknown_tab", f"There is no tab {given.tab}.", "List them with `tabs`.")
        tabs.pages.append(tabs.pages.pop(given.tab - 1))
        await tabs.page.bring_to_front()


async def _screenshot(tabs: Tabs) -> Outcome:
    covered = [frame.locator(f"[{FILLED}]") for frame in tabs.page.frames]
    picture = await tabs.page.screenshot(type="jpeg", quality=70, mask=covered)
    return Outcome(tabs.masked(tabs.page.url), images=(Image("image/jpeg", picture),), labels=("untrusted",))


async def _download(tabs: Tabs, ref: str | None, folder: Path) -> str:
    async with tabs.page.expect_download(timeout=60_000) as begun:
        await tabs.element(ref).click()
    download = await begun.value
    target = folder / "downloads"
    if target.is_symlink():
        raise Refusal("file_error", f"{target} is a link, so nothing was saved there.", "Remove the link.")
    name = Path(re.sub(r"[^\w. -]", "_", download.suggested_filename).strip(". ")[-100:] or "download")
    paths = (target / (f"{name.stem}-{number}{name.suffix}" if number > 1 else name) for number in count(1))
    path = next(each for each in paths if not each.exists() and not each.is_symlink())
    await download.save_as(path)
    return f"Saved {path.stat().st_size:,} bytes to {path}"
