"""The head of a SKILL.md. Real ones are often not valid YAML, so each field is read on its own."""

import json
import re
from dataclasses import dataclass
from itertools import islice

from lookout.system.errors import Refusal

LONGEST_DESCRIPTION = 1024
_HEAD = re.compile(r"---[^\S\n]*\n(.*?)^(?:---|\.\.\.)[^\S\n]*$", re.DOTALL | re.MULTILINE)
_OPENING = re.compile(r"---[^\S\n]*(\n|$)")
_FIELD = re.compile(r"""( *)["']?([A-Za-z][\w-]*)["']?[^\S\n]*:(.*)""")
_BLOCK = re.compile(r"[>|][+\-\d]{0,2}[^\S\n]*(#.*)?")
_QUOTED = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')\s*(#.*)?""")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\u200b]")


@dataclass(frozen=True)
class Head:
    description: str
    only_on_request: bool
    """It is not offered to the model, and goes only with a message that names it."""


def read_head(text: str) -> Head:
    """`text` came through `system.text.decode`. Without a description, the first line of prose is one."""
    text = text.lstrip("\ufeff\u200b \t\n")
    found = _HEAD.match(text)
    if not found and _OPENING.match(text):
        raise Refusal(
            "invalid_skill", "Its front matter never ends.", "Add a line of --- after the last field."
        )
    fields, body = (_fields(found[1]), text[found.end() :]) if found else ({}, text)
    said = " ".join(filter(None, (fields.get("description"), fields.get("when_to_use"))))
    if not (description := said or _first_words(body)):
        raise Refusal(
            "invalid_skill",
            "It has no description and no steps.",
            "Start the file with ---, a `description:` line that says when to use it, and --- again.",
        )
    on_request = fields.get("disable_model_invocation", "").partition(" #")[0].lower() in ("true", "yes")
    return Head(description[:LONGEST_DESCRIPTION], on_request)


def new_skill(name: str, description: str) -> str:
    """Valid YAML, for the other programs that may read it."""
    plain = re.fullmatch(r"[^\W\d][\w ,.'()/-]* [\w,.'()/-]+", description)
    written = description if plain else json.dumps(description, ensure_ascii=False)
    return f"---\nname: {name}\ndescription: {written}\n---\n\n# {name}\n\n"


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


def _fields(head: str) -> dict[str, str]:
    gathered: dict[str, list[str]] = {}
    lines: list[str] = []
    margin = None
    for line in head.expandtabs(2).replace("\xa0", " ").split("\n"):
        field = _FIELD.fullmatch(line)
        if field and (margin is None or len(field[1]) <= margin):
            margin = len(field[1])
            gathered[field[2].lower().replace("-", "_")] = lines = [field[3].strip()]
        elif not line.startswith("#"):
            lines.append(line)
    return {name: one_line(_value(lines)) for name, lines in gathered.items()}


def _value(lines: list[str]) -> str:
    if _BLOCK.fullmatch(lines[0]):
        return " ".join(lines[1:])
    text = " ".join(lines).strip()
    if not (quoted := _QUOTED.fullmatch(text)):
        return "" if text in ("~", "null") else text
    if text.startswith("'"):
        return quoted[1][1:-1].replace("''", "'")
    try:
        return str(json.loads(quoted[1], strict=False))
    except ValueError:  # An escape that only YAML has, or a Windows path.
        return quoted[1][1:-1]


def _first_words(body: str) -> str:
    lines = list(islice((line for line in map(one_line, body.split("\n")) if line.strip("#-=*` ")), 20))
    return next((line for line in lines if not line.startswith("#")), lines[0].lstrip("# ") if lines else "")
