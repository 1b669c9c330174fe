"""Fetch: a URL as text, a page at a time. Whatever comes back was written by strangers."""

import asyncio
from dataclasses import dataclass
from importlib import import_module

from pydantic import Field

from lookout.chats.files import check_image
from lookout.chats.tool import Arguments, Outcome, Tool, Use
from lookout.models.messages import Image
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.text import image_type

LARGEST_PAGE = 50 << 10
_LARGEST_ERROR = 2000
_MOST_KEPT = 4
_LABELS = ("untrusted",)


class Fetch(Arguments):
    url: str
    offset: int | None = Field(None, ge=0, description="As given at the end of the last part")


def fetch_tool(redactor: Redactor | None = None) -> Tool[Fetch]:
    """With a `redactor`, text is masked before it is paged, so that no page's end splits a secret."""
    return Tool(
        "Fetch",
        "Get an http(s) URL as Markdown, text or an image, 50 KB at a time. Runs no JavaScript.",
        Fetch,
        _Fetcher(redactor or Redactor()).run,
        "reads",
    )


@dataclass(frozen=True)
class _Document:
    url: str
    status: int
    text: str


class _Fetcher:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._unfinished: dict[tuple[str, str], _Document] = {}
        """Documents that a chat is partway through: offsets hold even if the page changes meanwhile."""

    async def run(self, given: Fetch, use: Use) -> Outcome:
        key, offset = (use.chat, given.url), given.offset or 0
        kept = self._unfinished.pop(key, None)
        document = kept if kept and offset else await self._get(given.url)
        if isinstance(document, Outcome):
            return document
        text, size = _page(document.text, offset), len(document.text)
        if (end := offset + len(text)) < size:
            text += f"\n[Characters {offset:,}-{end:,} of {size:,}. Continue with offset={end}.]"
            self._unfinished[key] = document
            if len(self._unfinished) > _MOST_KEPT:
                del self._unfinished[next(iter(self._unfinished))]
        text = text or "[The page has no text. It may need JavaScript.]"
        if document.url != given.url and not offset:
            text = f"[From {document.url}]\n{text}"
        return Outcome(text, {"url": document.url, "status": document.status}, labels=_LABELS)

    async def _get(self, url: str) -> _Document | Outcome:
        await asyncio.to_thread(import_module, "lookout.tools.web_page")
        from lookout.tools.download import download
        from lookout.tools.web_page import as_text

        page = await download(url)
        detail = {"url": page.url, "status": page.status}
        if page.status < 300 and image_type(page.body):
            image = Image(await asyncio.to_thread(check_image, page.body), page.body)
            return Outcome(f"{page.url} ({image.media_type})", detail, (image,), labels=_LABELS)
        try:
            text = await asyncio.to_thread(lambda: self._redactor.text(as_text(page)))
        except Refusal:
            if page.status < 300:
                raise
            text = ""
        if page.status < 300:
            return _Document(page.url, page.status, text)
        text = f"{page.url} answered {page.status} {page.reason}.\n{text[:_LARGEST_ERROR]}"
        return Outcome(text.strip(), detail, failed=True, labels=_LABELS)


def _page(text: str, offset: int) -> str:
    if offset and offset >= len(text):
        raise Refusal(
            "past_the_end",
            f"Offset {offset} is past the end of the text, at {len(text)}.",
            "Use a lower one.",
        )
    page = text[offset : offset + LARGEST_PAGE].encode()[:LARGEST_PAGE].decode(errors="ignore")
    if offset + len(page) < len(text) and (line_end := page.rfind("\n")) > len(page) // 2:
        return page[: line_end + 1]
    return page
