"""Where a server departs from the common format. No list of servers stays true, so a departure is
learnt from the server's own complaint, and the request is sent again."""

import re
from typing import Literal

Quirk = Literal[
    "no_stream_options",
    "max_completion_tokens",
    "no_effort_with_tools",
    "no_effort",
    "reasoning_required",
    "no_reasoning_replay",
    "signature_required",
    "no_images",
]
Dialect = frozenset[Quirk]

_COMPLAINTS: dict[Quirk, str] = {
    "no_stream_options": r"stream_options|include_usage",
    "max_completion_tokens": r"max_completion_tokens",
    "no_effort_with_tools": r"tools with reasoning",
    "no_effort": r"reasoning.?effort|does not support (thinking|reasoning)",
    "reasoning_required": r"reasoning_content.*(passed back|missing|required)|missing.*reasoning_content",
    "no_reasoning_replay": r"reasoning_(content|text|details)|['\"`.]reasoning['\"`]",
    "signature_required": r"missing.*thought.?signature",
    "no_images": r"(not|n't|no endpoints found that) support.{0,30}(image|vision|multi-?modal)"
    r"|image.{0,30}(not |un|only )supported|not a multi-?modal|unknown variant .image_url",
}


def complained_of(words: str) -> Quirk | None:
    return next((quirk for quirk, pattern in _COMPLAINTS.items() if re.search(pattern, words, re.I)), None)
