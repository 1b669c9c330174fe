"""JSON as people write it: any BOM or line ends, comments, trailing commas. Errors name the line and the fix."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import count

from lookout.system.errors import Refusal
from lookout.system.shapes import Json, nests_too_deeply

# A string or a comment that is never closed is still taken whole, or each would be searched to its end again and again.
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENTS = re.compile(rf"({_STRING})|//[^\n]*|#[^\n]*|/\*[\s\S]*?(?:\*/|\Z)|[^\S\n]|[\ufeff\u200b\x1a]")
_LAST_COMMAS = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_GAP = re.compile(r"[\s:,]*")
_FIXES = {
    "Expecting property name": "Put each key in straight double quotes.",
    "Expecting ','": 'Add the comma or closing bracket that is missing, or write a quote inside text as \\".',
    "Expecting ':'": "Put a colon after the key.",
    "Expecting value": "Put text in straight double quotes.",
    "Invalid \\": "Write a backslash as \\\\.",
    "Invalid control": "Close the quotes on that line; write a line break as \\n.",
    "Unterminated": "Close the quotes.",
    "Extra data": "Keep everything inside one pair of { }.",
}


def parse(text: str, name: str) -> Json:
    """The object in `text`, which came through `system.text.decode`. An empty file is an empty object."""
    plain = strict(text)

    def no_repeats(pairs: list[tuple[str, object]]) -> Json:
        found: Json = {}
        for key, value in pairs:
            if (first := found.setdefault(key, value)) is not value and first != value:
                line = text.count("\n", 0, plain.rfind(json.dumps(key, ensure_ascii=False))) + 1
                raise invalid(name, line, f"{key[:80]!r} is given twice", "Keep one of them.")
        return found

    try:
        parsed = json.loads(plain if plain.strip() else "{}", object_pairs_hook=no_repeats)
        json.dumps(parsed, ensure_ascii=False).encode()
        if nests_too_deeply(parsed):
            raise RecursionError
    except json.JSONDecodeError as error:
        if plain.startswith("```", error.pos):
            raise invalid(name, error.lineno, "this is a Markdown fence", "Remove the ``` lines.") from None
        fix = next(
            (fix for start, fix in _FIXES.items() if error.msg.startswith(start)), "Make it valid JSON."
        )
        raise invalid(
            name, error.lineno, f"this is not JSON ({error.msg.removesuffix(' at')})", fix
        ) from None
    except (RecursionError, ValueError):
        fix = "Take out the endless nesting or number, or the broken \\u escape."
        raise invalid(name, None, "this JSON can't be read", fix) from None
    if not isinstance(parsed, dict):
        raise invalid(name, 1, "it must hold an object", 'Write it as { "key": value }.')
    return parsed


def with_value(text: str, key: str, value: object) -> str:
    """`text`, which parses, with one top-level key set or, for None, removed. Comments and layout stay."""
    if not strict(text).strip():
        closing = "" if strict(f"{text}\n{{").strip() else " */"
        text = f"{text.rstrip()}{closing}\n{{\n}}\n".lstrip()
    plain, written = strict(text), json.dumps(value, ensure_ascii=False)
    members = list(members_of(plain, plain.index("{")))
    found = [index for index, member in enumerate(members) if member[0] == key]
    if not found:
        at = plain.index("{") + 1
        added = f"\n  {json.dumps(key)}: {written}{',' if members else ''}"
        return text if value is None else text[:at] + added + text[at:]
    _, start, middle, end = members[index := found[-1]]
    if value is not None and len(found) == 1:
        return text[:middle] + written + text[end:]
    commas = without_comments(text)
    comma = commas.find(",", end)
    if comma < 0 and index:
        comma = commas.index(",", members[index - 1][3])
    if text[end:].lstrip(", \t").startswith("\n"):  # It had the rest of its line to itself.
        start = len(text[:start].rstrip(" \t").removesuffix("\n"))
    rest = "".join(char for at, char in enumerate(text) if at != comma and not start <= at < end)
    return with_value(rest, key, value)


def line_of(text: str, path: Sequence[str | int]) -> int:
    """Where the value at a path of keys and indexes starts, or the nearest around it that is there."""
    plain = strict(text)
    if (at := plain.find("{")) < 0:
        return 1
    for step in path:
        inside = members_of(plain, at) if plain[at] in "{[" else ()
        at = next((middle for key, _, middle, _ in inside if key == step), at)
    return text.count("\n", 0, at) + 1


def invalid(name: str, line: int | None, cause: str, fix: str) -> Refusal:
    return Refusal("invalid_file", f"{name}{f', line {line}' if line else ''}: {cause}.", fix)


def strict(text: str) -> str:
    """Strict JSON, with every character where it was."""
    return _blank(_LAST_COMMAS, without_comments(text))


def without_comments(text: str) -> str:
    return _blank(_COMMENTS, text)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)


def members_of(plain: str, opening: int) -> Iterator[tuple[str | int, int, int, int]]:
    """Each key of an object, or index of a list, with where it starts, and where its value starts and ends."""

    def past_gap(at: int) -> int:
        gap = _GAP.match(plain, at)
        return gap.end() if gap else at

    decoder, end, indexes = json.JSONDecoder(), opening + 1, count()
    while plain[start := past_gap(end)] not in "}]":
        key, after = decoder.raw_decode(plain, start) if plain[opening] == "{" else (next(indexes), start)
        _, end = decoder.raw_decode(plain, middle := past_gap(after))
        yield key, start, middle, end
