"""The first line of a Markdown message, as plain text."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from lookout.system.text import opening_words

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LONGEST_LINE = 400


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default")


@lru_cache(maxsize=1024)
def first_line(markdown: str) -> str:
    """Prose comes before code, wherever it is."""
    blocks = parser().parse(markdown)
    prose = (
        "".join("\n" if part.type.endswith("break") else part.content for part in block.children or ())
        for block in blocks
    )
    lines = (line for text in (*prose, *(block.content for block in blocks)) for line in text.splitlines())
    return opening_words(next((line for line in lines if line.strip()), ""), LONGEST_LINE)
