"""Changes one member of a JSON file that others write too. Every other character stays where it was."""

import json
import re
from collections.abc import Sequence

from lookout.projects.jsonc import members_of, strict, without_comments


def with_member(text: str, path: Sequence[str], value: object) -> str:
    """`text`, which parses, with the member at a path of keys set or, for None, removed."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not strict(text).strip():
        text = f"{text.rstrip()}{newline}{{}}{newline}".lstrip()
    plain = strict(text)
    opening = plain.index("{")
    for depth, key in enumerate(path, 1):
        members = list(members_of(plain, opening))
        found = [member for member in members if member[0] == key]
        if found and depth < len(path) and plain[found[-1][2]] == "{":
            opening = found[-1][2]
            continue
        if value is None and not (found and depth == len(path)):
            return text
        if found and (value is None or len(found) > 1):
            return with_member(_without(text, members, found[-1]), path, value)
        for inner in reversed(path[depth:]):
            value = {inner: value}
        if not found:
            return _appended(text, opening, members, key, value, newline)
        _, start, middle, end = found[0]
        return text[:middle] + _laid_out(text, value, _indent_at(text, start), newline) + text[end:]
    return text


Member = tuple[str | int, int, int, int]


def _appended(text: str, opening: int, members: list[Member], key: str, value: object, newline: str) -> str:
    end = members[-1][3] if members else opening + 1
    closing = strict(text).index("}", end)
    if members and "\n" not in text[opening:closing]:
        return f"{text[:end]}, {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}{text[end:]}"
    outer = _indent_at(text, opening)
    indent = _indent_at(text, members[-1][1]) if members else outer + _unit(text)
    member = f"{newline}{indent}{json.dumps(key)}: {_laid_out(text, value, indent, newline)}"
    at = len(text[:closing].rstrip())  # After any comment on the last member.
    trailing = "," in without_comments(text)[end:closing]
    member += "," * trailing + ("" if "\n" in text[at:closing] else newline + outer)
    return text[:end] + "," * (bool(members) and not trailing) + text[end:at] + member + text[at:]


def _without(text: str, members: list[Member], member: Member) -> str:
    _, start, _, end = member
    bare, index = without_comments(text), members.index(member)
    after = end + len(bare[end:]) - len(bare[end:].lstrip())
    comma = after if bare[after] == "," else bare.index(",", members[index - 1][3]) if index else -1
    if re.match(r"[ \t,]*\r?\n", text[end:]):  # It had the rest of its line to itself.
        start = len(text[:start].rstrip(" \t").removesuffix("\n").removesuffix("\r"))
    elif bare[after] != "," and index and not text[comma + 1 : start].strip(" "):
        start = comma
    return "".join(char for at, char in enumerate(text) if at != comma and not start <= at < end)


def _laid_out(text: str, value: object, indent: str, newline: str) -> str:
    flat = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict):
        return flat
    return json.dumps(value, ensure_ascii=False, indent=_unit(text)).replace("\n", newline + indent)


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _unit(text: str) -> str:
    found = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    return found[0] if found else "  "
