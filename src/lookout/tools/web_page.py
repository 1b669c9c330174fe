"""A download as text for a model. This module is slow to import, and its work blocks."""

import codecs
import re
from contextlib import suppress
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from lookout.system.errors import Refusal
from lookout.system.text import BOMS, decode, is_binary
from lookout.tools.download import Download
from lookout.tools.text_file import with_newlines

_CLUTTER = "script, style, noscript, template, svg, iframe, nav, body > footer, [role=navigation], [hidden]"
_BINARY = re.compile(r"(image|audio|video|font)/(?!svg)|application/(pdf|zip|gzip)")


def as_text(page: Download) -> str:
    wide = (page.charset or "").lower().startswith(("utf-16", "utf-32"))
    if (
        _BINARY.match(page.media_type)
        or page.body.startswith(b"%PDF-")
        or (is_binary(page.body) and not wide)
    ):
        raise Refusal(
            "binary_file",
            f"{page.url} is {page.media_type or 'binary data'} ({len(page.body):,} bytes), not text.",
            "Download it to a file with Bash.",
        )
    is_html = page.media_type in ("text/html", "application/xhtml+xml") or (
        not page.media_type and page.body.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html"))
    )
    text = _decoded(page, is_html)
    return _markdown(text, page.url) if is_html else text


def _decoded(page: Download, is_html: bool) -> str:
    """By the BOM, else the header, else the document's own word, as a browser does."""
    if not page.body.startswith(tuple(bom for bom, _ in BOMS)):
        for charset in filter(
            None, (page.charset, EncodingDetector.find_declared_encoding(page.body, is_html))
        ):
            with suppress(LookupError, ValueError):
                name = codecs.lookup(charset).name
                return with_newlines(page.body.decode("cp1252" if name == "iso8859-1" else name, "replace"))
    return decode(page.body)


def _markdown(html: str, url: str) -> str:
    soup = BeautifulSoup(html, "html.parser")
    for element in soup.select(_CLUTTER):
        element.extract()
    title = soup.title.extract().get_text(strip=True) if soup.title else ""
    if base := soup.select_one("base[href]"):
        url = _absolute(url, str(base["href"])) or url
    for name, attribute in (("a", "href"), ("img", "src")):
        for element in soup.select(f"{name}[{attribute}]"):
            element[attribute] = _absolute(url, str(element[attribute]))
    converter = MarkdownConverter(heading_style="ATX", escape_underscores=False, escape_asterisks=False)
    try:
        text = str(converter.convert_soup(soup)).strip()
    except RecursionError:  # Unclosed tags nest without end.
        text = soup.get_text("\n", strip=True)
    return text if title in text[:500] else f"# {title}\n\n{text}"


def _absolute(base: str, link: str) -> str:
    try:
        return "" if link.startswith(("data:", "javascript:")) else urljoin(base, link)
    except ValueError:
        return ""
