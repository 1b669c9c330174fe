"""One server's settings, in whichever client's spelling, as an `Entry`; and an `Entry` as Lookout writes it."""

import re
import shlex
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import ValidationError

from lookout.connectors.connector import ID, SECRET, Entry
from lookout.system.errors import Refusal
from lookout.system.shapes import Json, faults

URL_KEYS = ("url", "httpUrl", "serverUrl")
HEADER = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]{1,100}")
VARIABLE = re.compile(r"[^=\s\0]{1,200}")
REFERENCE = re.compile(r"\$\{[^{}]{0,200}\}")
_MOST_VALUES = 300
_NOT_RUN = {
    "headersHelper": "Lookout doesn't run a headersHelper command.",
    "envFile": "Lookout doesn't read an envFile. Give it each variable instead.",
}
_ITSELF = re.compile(r"(?:^|[\s/'])lookout(?:-agents)?(?:[@=]\S*)? mcp(?:$|[\s'])")


def invalid(cause: str, next: str = "Fix that in its settings.") -> Refusal:
    return Refusal("invalid_connector", cause, next)


def checked_id(id: str) -> str:
    if not ID.fullmatch(id):
        raise invalid(
            f"{id[:80]!r} can't be an ID, which is up to 64 letters, digits, _ and -.",
            "Use an ID such as docs.",
        )
    return id


def read_entry(settings: object) -> tuple[Entry, tuple[str, ...]]:
    """With what Lookout ignores in it. Keys that only other clients know are passed over."""
    if not isinstance(settings, dict):
        raise invalid("Its settings must be an object, in { }.")
    given = {key: value for key, value in settings.items() if value not in (None, "")}
    url = next((given[key] for key in URL_KEYS if key in given), None)
    if (url is None) == ("command" not in given):
        raise invalid(
            "It has neither a url nor a command." if url is None else "It has both a url and a command.",
            "Give a url for a remote server, or a command for a local one.",
        )
    fields = _local(given) if url is None else _remote(url, given)
    block = given.get("lookout", {})
    if not isinstance(block, dict) or block.keys() - {"identity", "auth"}:
        raise invalid("Its lookout block must be an object with only identity and auth.")
    try:
        entry = Entry.model_validate(fields | {key: value for key, value in block.items() if value})
    except ValidationError as error:
        raise invalid(f"Its settings are wrong: {faults(error)}.") from None
    if not entry.url and (entry.identity == "signed" or entry.auth):
        raise invalid("Signing, and signing in as a client, need a remote URL.", "Set its identity to on.")
    if len(entry.texts) > _MOST_VALUES:
        raise invalid(f"It has over {_MOST_VALUES} arguments, headers and variables.")
    if any("\0" in text or re.search("[\ud800-\udfff]", text) for text in [*entry.texts, entry.cwd or ""]):
        raise invalid("It holds a character that can't be sent.")
    return entry, (*(words for key, words in _NOT_RUN.items() if key in given), *flags_of(entry))


def flags_of(entry: Entry) -> list[str]:
    references = (each for text in [*entry.texts, entry.cwd or ""] for each in REFERENCE.findall(text))
    return [
        f"{each} stays as written: only ${{secret:NAME}} expands."
        for each in dict.fromkeys(references)
        if not SECRET.fullmatch(each)
    ]


def written(entry: Entry) -> Json:
    settings = entry.model_dump(exclude_defaults=True, exclude={"identity", "auth"})
    block: Json = {} if entry.identity == "off" else {"identity": entry.identity}
    if entry.auth:
        block["auth"] = entry.auth.model_dump(exclude_none=True)
    return settings | ({"lookout": block} if block else {})


def starts_lookout(entry: Entry) -> bool:
    """What this misses is found when the server names itself."""
    return bool(entry.command and _ITSELF.search(" ".join([entry.command, *entry.args])))


def _remote(url: object, given: Json) -> Json:
    url = _text(url, "url").strip()
    try:
        parts = urlsplit(SECRET.sub("0", url))
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if url.startswith(("ws:", "wss:")) or given.get("type") == "ws":
        raise invalid("It is a WebSocket server.", "Use its Streamable HTTP address, if it has one.")
    if not sound or not url.isprintable() or " " in url:
        raise invalid("Its url is not an http or https address.", "Write it as https://mcp.example.com/v1.")
    headers = _texts(given.get("headers", given.get("http_headers", {})), "headers", HEADER)
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise invalid("A header's value must be one line of plain ASCII.")
    return {"url": url, "headers": {name: value.strip() for name, value in headers.items()}}


def _local(given: Json) -> Json:
    command, args = given["command"], given.get("args", [])
    if not isinstance(args, list):
        raise invalid('Its args must be a list, such as ["-y", "some-server"].')
    words = command if isinstance(command, list) else [_text(command, "command").strip()]
    if not args and isinstance(command, str) and "/" not in words[0].partition(" ")[0]:
        with suppress(ValueError):  # A whole command line, as some clients take it.
            words = shlex.split(command)
    if not (words and words[0]):
        raise invalid("Its command is empty.")
    return {
        "command": _text(words[0], "command"),
        "args": [_text(each, "args") for each in [*words[1:], *args]],
        "env": _texts(given.get("env", given.get("environment", {})), "env", VARIABLE),
        "cwd": given.get("cwd"),
    }


def _text(value: object, field: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float):
        raise invalid(f"Its {field} must hold text, in double quotes.")
    return str(value)


def _texts(given: object, field: str, names: re.Pattern[str]) -> dict[str, str]:
    if not isinstance(given, dict):
        raise invalid(f'Its {field} must be an object, such as {{"NAME": "value"}}.')
    if not all(names.fullmatch(name) and name.isprintable() for name in given):
        raise invalid(f"A name in its {field} is empty, or has a space or a sign that names can't have.")
    return {name: _text(value, field) for name, value in given.items() if value is not None}
