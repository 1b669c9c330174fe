"""One chat's tabs, and what the model is shown of them."""

import asyncio
import re
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING

from lookout.browser.logins import MASK
from lookout.system.errors import Refusal
from lookout.system.redactor import mask_of
from lookout.vault.encodings import forms_of

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Dialog, Locator, Page

MOST_TABS = 10
FILLED = "data-lookout-filled"
"""Marks a field that holds a password, so that a screenshot can cover it."""
_OPENS_A_TAB = "(element) => element.closest('a[href][target=_blank]:not([download])') !== null"
_TAB_SECONDS = 10


class Tabs:
    def __init__(self, context: "BrowserContext") -> None:
        self._context = context
        self.lock = asyncio.Lock()
        self.pages: list[Page] = []
        """The one in front is last."""
        self.console: deque[str] = deque(maxlen=200)
        self._typed: set[str] = set()

    @property
    def page(self) -> "Page":
        if not self.pages:
            raise Refusal(
                "no_page", "No page is open; the browser closes when it is idle.", "Open one first."
            )
        return self.pages[-1]

    async def new(self) -> "Page":
        if len(self.pages) >= MOST_TABS:
            raise Refusal("too_many_tabs", f"{MOST_TABS} tabs are open.", "Close one first.")
        self._adopt(await self._context.new_page())
        return self.page

    async def close_all(self) -> None:
        for page in list(self.pages):
            with suppress(Exception):  # The browser may have crashed.
                await page.close()

    def element(self, ref: str | None) -> "Locator":
        if not (found := re.fullmatch(r"\[?(?:ref=)?(\w{1,20})\]?", (ref or "").strip())):
            raise Refusal(
                "invalid_arguments",
                "That action needs `ref`, such as e12.",
                "Take it from the last snapshot.",
            )
        return self.page.locator(f"aria-ref={found[1]}")

    async def click(self, ref: str | None) -> None:
        """A link's new tab comes some time after the click, and belongs in the snapshot that follows it."""
        element = self.element(ref)
        if not await element.evaluate(_OPENS_A_TAB):
            return await element.click()
        opened = asyncio.ensure_future(self.page.wait_for_event("popup", timeout=0))
        try:
            await element.click()
            with suppress(Exception):  # The page's own script may have taken the click.
                async with asyncio.timeout(_TAB_SECONDS):
                    await (await opened).wait_for_load_state("domcontentloaded")
        finally:
            opened.cancel()

    def hide(self, value: str) -> None:
        """The Redactor leaves short values alone. Here, where one was typed, it is hidden whatever its length."""
        flat = " ".join(value.split()) or value  # As a snapshot has it.
        for each in (value, flat, flat.replace("'", "''")):
            self._typed |= forms_of(each) if len(each) > 3 else {each}

    def masked(self, text: str) -> str:
        hidden = "|".join(map(re.escape, sorted(self._typed, key=len, reverse=True)))
        return re.sub(hidden, lambda _: mask_of(MASK), text) if hidden else text

    async def snapshot(self) -> str:
        tree = await self.page.aria_snapshot(mode="ai")
        lines = [line.replace(" [cursor=pointer]", "") for line in tree.splitlines()]
        # A container with no name and no text of its own only adds depth.
        kept = [
            line for line in lines if not re.fullmatch(r" *- generic( \[active\])?( \[ref=\w+\])?:?", line)
        ]
        halved = [" " * ((len(line) - len(line.lstrip())) // 2) + line.lstrip() for line in kept]
        return "\n".join([f"{await self.page.title()} ({self.page.url})", *halved])

    async def listing(self) -> str:
        lines = [f"{number}. {await page.title()} ({page.url})" for number, page in enumerate(self.pages, 1)]
        return "\n".join(lines) + " ← in front" if lines else "No page is open."

    def _adopt(self, page: "Page") -> None:
        async def answer(dialog: "Dialog") -> None:
            self.console.append(f"[{dialog.type} accepted] {self.masked(dialog.message)[:1000]}")
            with suppress(Exception):
                await dialog.accept()

        async def popped_up(popup: "Page") -> None:
            if len(self.pages) < MOST_TABS:
                self._adopt(popup)
            else:
                await popup.close()

        self.pages.append(page)
        page.on(
            "console",
            lambda message: self.console.append(f"[{message.type}] {self.masked(message.text)[:1000]}"),
        )
        page.on(
            "pageerror", lambda error: self.console.append(f"[uncaught] {self.masked(error.message)[:1000]}")
        )
        page.on("dialog", answer)
        page.on("popup", popped_up)
        page.on("close", lambda closed: self.pages.remove(closed) if closed in self.pages else None)
