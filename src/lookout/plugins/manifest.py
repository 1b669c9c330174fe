"""A plugin.json and the files that it names, checked."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from lookout.connectors.connector import ID, Entry
from lookout.projects import jsonc
from lookout.skills.front_matter import one_line
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.system.text import decode

MANIFEST = "plugin.json"
MOST_OF_A_KIND = 10
NAME = re.compile(r"[a-z0-9-]{1,40}")
_VERSION = re.compile(r"[0-9]{1,9}\.[0-9]{1,9}\.[0-9]{1,9}([-+][0-9A-Za-z.+-]{1,40})?")

Read = Callable[[str], bytes | None]
"""A file's bytes by its path within the plugin; None when there is no such file."""


@dataclass(frozen=True)
class Server:
    id: str
    name: str
    entry: Entry


@dataclass(frozen=True)
class Manifest:
    name: str
    version: str
    display_name: str
    description: str
    author: str
    license: str
    homepage: str
    enabled_by_default: bool
    skills: tuple[str, ...]
    """Their folders, within the plugin's."""
    servers: tuple[Server, ...]


class _File:
    def __init__(self, name: str, read: Read) -> None:
        if (data := read(name)) is None:
            raise Refusal(
                "invalid_plugin", f"The plugin has no file {name}.", f"Add it, or take it out of {MANIFEST}."
            )
        self.name = name
        self._text = decode(data)
        self.fields: Json = jsonc.parse(self._text, name)

    def wrong(self, key: str, cause: str, fix: str) -> Refusal:
        line = jsonc.line_of(self._text, [key]) if key in self.fields else None
        return Refusal("invalid_plugin", jsonc.invalid(self.name, line, cause, fix).message, fix)

    def text(self, key: str, longest: int) -> str:
        value = self.fields.get(key)
        if value is not None and (not isinstance(value, str) or len(value) > longest or "\0" in value):
            raise self.wrong(
                key,
                f"`{key}` must be text of at most {longest:,} characters",
                "Shorten it, or put it in quotes.",
            )
        return value or ""

    def texts(self, key: str) -> list[str]:
        value = self.fields.get(key)
        if value is not None and not (
            isinstance(value, list) and all(isinstance(each, str) and "\0" not in each for each in value)
        ):
            raise self.wrong(key, f"`{key}` must be a list of texts", 'Write it as ["one", "another"].')
        return value or []


def read_manifest(read: Read) -> Manifest:
    file = _File(MANIFEST, read)
    if not NAME.fullmatch(name := file.text("name", 1000)):
        raise file.wrong(
            "name", "`name` must be 1 to 40 lowercase letters, digits and -", "Use a name such as team-kit."
        )
    version = file.fields.get("version")
    if not (isinstance(version, str) and _VERSION.fullmatch(version)):
        raise file.wrong("version", "`version` must be three numbers", 'Write it as "1.2.3".')
    if not isinstance(enabled := file.fields.get("enabledByDefault", True), bool):
        raise file.wrong(
            "enabledByDefault", "`enabledByDefault` must be true or false", "Leave out the quotes."
        )
    if isinstance(author := file.fields.get("author"), dict):
        file.fields["author"] = author.get("name")
    skills = tuple(path.removesuffix("/SKILL.md") for path in _paths(file, "skills"))
    _refuse_twins(file, "skills", [posixpath.basename(path) for path in skills])
    servers = tuple(_server(_File(path, read)) for path in _paths(file, "mcpServers"))
    _refuse_twins(file, "mcpServers", [server.id for server in servers])
    return Manifest(
        name=name,
        version=version,
        display_name=one_line(file.text("displayName", 80)) or name,
        description=one_line(file.text("description", 1024)),
        author=one_line(file.text("author", 200)),
        license=one_line(file.text("license", 200)),
        homepage=one_line(file.text("homepage", 500)),
        enabled_by_default=enabled,
        skills=skills,
        servers=servers,
    )


def _paths(file: _File, key: str) -> list[str]:
    if len(given := file.texts(key)) > MOST_OF_A_KIND:
        cause = f"`{key}` names {len(given)}, and the limit is {MOST_OF_A_KIND}"
        raise file.wrong(key, cause, "Split it into two plugins.")
    paths = [posixpath.normpath(each.replace("\\", "/")) for each in given]
    for written, path in zip(given, paths, strict=True):
        if re.match(r"[/~]|\.\.?(/|$)|[A-Za-z]:", path):
            cause = f"{written[:200]!r} is not inside the plugin's folder"
            raise file.wrong(key, cause, "Give a path from that folder down, such as skills/triage.")
    return paths


def _refuse_twins(file: _File, key: str, names: list[str]) -> None:
    if twin := next((name for name in names if names.count(name) > 1), None):
        raise file.wrong(key, f"two in `{key}` are called {twin[:200]}", "Rename one, or list it once.")


def _server(file: _File) -> Server:
    id = posixpath.splitext(posixpath.basename(file.name))[0]
    if not ID.fullmatch(id):
        raise file.wrong("", "its name is the connector's ID", "Use up to 64 letters, digits, _ and -.")
    for key in ("env", "headers"):
        if key in file.fields:
            cause = f"a plugin's connector can't carry `{key}`"
            raise file.wrong(
                key, cause, "Take it out, and give the connector a key on its page once it is installed."
            )
    url, command = file.text("url", 4000), file.text("command", 4000)
    transport = file.text("transport", 100) or ("http" if url else "stdio")
    if transport == "sse":
        raise file.wrong(
            "transport", "the older SSE transport can't connect", "Use the server's Streamable HTTP address."
        )
    if transport not in ("http", "stdio"):
        raise file.wrong(
            "transport", "`transport` must be http or stdio", "Use http for a URL, stdio for a command."
        )
    if transport == "http" and (command or not _is_plain_url(url)):
        raise file.wrong(
            "url", "http takes a `url` with no password in it, and no `command`", "Give an https:// address."
        )
    if transport == "stdio" and (url or not command.strip()):
        raise file.wrong(
            "command", "stdio takes a `command`, and no `url`", "Name the program, and list its `args`."
        )
    entry = Entry(url=url) if url else Entry(command=command, args=file.texts("args"))
    return Server(id, one_line(file.text("name", 80)) or id, entry)


def _is_plain_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and "@" not in parts.netloc
            and parts.port != 0
        )
    except ValueError:
        return False
