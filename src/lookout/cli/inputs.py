"""What people hand to a command: text from stdin, folders, and files as they were saved."""

import base64
import json
import os
import re
import sys
from pathlib import Path

from lookout.cli import client
from lookout.cli.client import is_aimed
from lookout.cli.output import Json
from lookout.system.errors import Refusal
from lookout.system.text import decode

# The host has the last word on limits. These only keep an endless file from being read to its end.
LARGEST_STDIN = 48 << 20
LARGEST_ATTACHMENT = 20 << 20
LARGEST_TEXT_FILE = 1 << 20

_STRING = r'("(?:[^"\\\n]|\\.)*")'


def text_or_stdin(argument: str) -> str:
    if argument != "-":
        return argument
    data = sys.stdin.buffer.read(LARGEST_STDIN + 1)
    if len(data) > LARGEST_STDIN:
        raise Refusal(
            "too_large",
            f"stdin has more than {LARGEST_STDIN >> 20} MB.",
            "Put it in a file, and name its path.",
        )
    return decode(data)


def absolute(path: str) -> str:
    if path.startswith("~") or (path.startswith("/") and is_aimed()):
        return path  # The host expands it, by the links that its own machine has.
    try:
        return str(Path(path).resolve())
    except FileNotFoundError:
        raise Refusal(
            "missing_folder",
            "The current folder no longer exists.",
            "Change to one that does, or give a full path.",
        ) from None


def project_named(named: str) -> str:
    """A folder as a full path. Anything else is a project's name or id, and so is any bare word with `--on`."""
    is_folder = named and not client.is_aimed() and Path(named).is_dir()
    return absolute(named) if named in (".", "..") or "/" in named or is_folder else named


def _read(path: str, largest: int, next: str) -> bytes:
    with Path(os.path.expanduser(path)).open("rb") as file:  # noqa: PTH111  (pathlib raises on an unknown ~user)
        data = file.read(largest + 1)
    if len(data) > largest:
        raise Refusal("too_large", f"{path} has more than {largest >> 20} MB, which is the limit.", next)
    return data


def text_file(path: str) -> str:
    return (
        text_or_stdin(path)
        if path == "-"
        else decode(_read(path, LARGEST_TEXT_FILE, "Check the path, or shorten it."))
    )


def uploads(paths: list[str] | None) -> list[Json]:
    next = "Put it in the chat's folder, and name its path instead."
    return [
        {
            "name": Path(path).name.encode(errors="replace").decode(),
            "data": base64.b64encode(_read(path, LARGEST_ATTACHMENT, next)).decode(),
        }
        for path in paths or ()
    ]


def schema_file(path: str) -> Json:
    """A JSON Schema, with the comments and trailing commas that editors allow."""
    text = text_file(path)
    for extra in (r"(?://|#)[^\n]*|/\*[\s\S]*?(?:\*/|\Z)", r",(?=\s*[}\]])"):
        # Blanked rather than removed, so that an error's line and column are the file's own.
        text = re.sub(f"{_STRING}|{extra}", lambda found: found[1] or re.sub(".", " ", found[0]), text)
    next = 'Give a JSON Schema, such as {"type": "object", "properties": {…}}.'
    try:
        schema = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal("invalid_schema", f"{path} isn't JSON: {error}.", next) from None
    if not isinstance(schema, dict):
        raise Refusal("invalid_schema", f"{path} doesn't hold a JSON object.", next)
    return schema


def project_here() -> str | None:
    """The current folder's project, if it is one."""
    try:
        return str(client.call("projects", project=project_named("."))["projects"][0]["project"])
    except Refusal:
        return None
