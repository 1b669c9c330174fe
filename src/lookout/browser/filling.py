"""Types a password or a code into a page.

The field is held by a handle, which dies with its document, and its origin is read from the browser rather than from
the page. So a redirect or a swapped frame while the card waits can only make the fill fail.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from lookout.browser.cards import Cards
from lookout.browser.origins import login_origin, origin_of
from lookout.browser.tabs import FILLED, Tabs
from lookout.chats.tool import Use
from lookout.system.errors import Refusal

if TYPE_CHECKING:
    from playwright.async_api import ElementHandle

_USERNAME_FIELD = """field => {
    const fields = [...(field.form || document).querySelectorAll("input")];
    return fields.slice(0, fields.indexOf(field)).reverse()
        .find(each => ["text", "email", "tel"].includes(each.type) && each.checkVisibility()) || null;
}"""


async def _origin(field: "ElementHandle") -> str:
    frame = await field.owner_frame()
    origin = login_origin(frame.url if frame else "")
    while frame := frame and frame.parent_frame:
        if origin_of(frame.url) != origin:
            raise Refusal(
                "foreign_frame",
                f"That field belongs to {origin}, framed by another site.",
                "Open its own sign-in page.",
            )
    return origin


async def _type(tabs: Tabs, field: "ElementHandle", origin: str, value: str) -> None:
    if await _origin(field) != origin:
        raise Refusal(
            "page_changed", "The page moved to another site, so nothing was filled.", "Look at it again."
        )
    tabs.hide(value)
    await field.evaluate("(field, mark) => field.setAttribute(mark, '')", FILLED)
    await field.fill(value)


async def fill_login(tabs: Tabs, cards: Cards, use: Use, ref: str | None, username: str) -> None:
    field = await tabs.element(ref).element_handle()
    origin = await _origin(field)
    await _must_be_masked(field)
    name = (await field.evaluate_handle(_USERNAME_FIELD)).as_element()
    typed = await name.input_value() if name else ""
    username, password = await cards.password(use, origin, (username or typed).strip()[:1024])
    await _must_be_masked(field)
    if name and username and username != typed:
        with suppress(Exception):  # It may be read only, on the second page of a sign-in.
            await name.fill(username, timeout=2000)
    await _type(tabs, field, origin, password)


async def fill_code(tabs: Tabs, cards: Cards, use: Use, ref: str | None) -> None:
    field = await tabs.element(ref).element_handle()
    origin = await _origin(field)
    await _type(tabs, field, origin, await cards.code(use, origin))


async def _must_be_masked(field: "ElementHandle") -> None:
    """A comment box on the right site would publish the password."""
    if not await field.evaluate("field => field.matches('input[type=password i]')"):
        raise Refusal(
            "not_a_password_field", "That is not a password field.", "Pass the `ref` of the one that is."
        )
