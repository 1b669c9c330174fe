"""A config as it was copied from a server's instructions, or an install link, as the connectors that it names."""

import base64
import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qs, quote, unquote, urlsplit

from lookout.connectors.connector import SECRET, Entry
from lookout.connectors.entries import URL_KEYS, checked_id, flags_of, read_entry, written
from lookout.connectors.lifting import lift
from lookout.projects import jsonc
from lookout.projects.files import LARGEST
from lookout.system.errors import Refusal
from lookout.system.shapes import Json
from lookout.system.text import opening_words

MOST = 100
_ROOTS = ("mcpServers", "mcp_servers", "mcp.servers", "servers", "context_servers", "mcp")
_LINK = re.compile(r"(?:[a-z-]+:(?://[^/?\s]*/|//)?|/)mcp/install/?\?(\S*)", re.IGNORECASE)
_FENCED = re.compile(r"(?:```|~~~)[ \t]*(?:jsonc?|json5|toml|[a-z]*(?=\s))(.*?)(?:```|~~~|\Z)", re.I | re.S)
_TOML = re.compile(r"^[ \t]*(?:\[[ \t]*mcp_servers|(?:mcp_servers\.\S+|command|url)[ \t]*=)", re.MULTILINE)
_EXAMPLE = 'Paste a config such as {"mcpServers": {"docs": {"url": "https://mcp.example.com/v1"}}}.'
_COMMON_WORDS = {"www", "mcp", "api", "server", "latest", "run", "com"}


@dataclass(frozen=True)
class Draft:
    """A connector that is yet to be added."""

    id: str
    name: str
    entry: Entry = field(default_factory=Entry)
    values: dict[str, str] = field(default_factory=dict, repr=False)
    """The credentials that were taken out of it, by the names that it now has for them."""
    notes: tuple[str, ...] = ()
    on: bool = True
    tools_off: tuple[str, ...] = ()
    error: Refusal | None = None


@dataclass(frozen=True)
class Paste:
    drafts: list[Draft]
    link: bool = False


def read_paste(text: str, id: str | None = None) -> Paste:
    """`id` names the connector, when there is only one."""
    if len(text) > LARGEST:
        raise Refusal("too_large", f"That is over {LARGEST >> 10} KB.", "Paste only its mcpServers part.")
    text = re.sub(r"\r\n?", "\n", text).strip("\ufeff\u200b\x1a \t\n\xa0")
    if link := _LINK.fullmatch(text):
        return Paste([_linked(link[1], id)], link=True)
    servers = {"": {"url": text}} if re.fullmatch(r"https?://\S+", text) else _servers_in(text)
    if len(servers) > (1 if id else MOST):
        next = "Leave the ID out." if id else f"Paste up to {MOST} at a time."
        raise Refusal("invalid_config", f"That config names {len(servers)} servers.", next)
    drafts: dict[str, Draft] = {}
    for name, settings in servers.items():
        stem = own = checked_id(id) if id else _id_for(name, settings)
        while own in drafts:
            own = f"{stem[:60]}-{len(drafts) + 1}"
            stem += "-"
        drafts[own] = _draft(own, name, settings)
    return Paste(list(drafts.values()))


def drafted(id: str, name: str, settings: object) -> Draft:
    """Raises what is wrong with it."""
    entry, flags = read_entry(settings)
    lifted = lift(id, entry)
    notes = [flag for flag in flags if flag not in flags_of(entry)] + flags_of(lifted.entry)
    name = opening_words("".join(filter(str.isprintable, name)), 80) or id
    return Draft(id, name, lifted.entry, lifted.values, tuple(notes))


def install_link(id: str, entry: Entry) -> str:
    config = base64.b64encode(json.dumps(written(_bare(id, entry))).encode()).decode()
    return f"lookout://mcp/install?name={id}&config={quote(config, safe='')}"


def _bare(id: str, entry: Entry) -> Entry:
    """Only where it runs."""
    return lift(id, Entry(url=entry.url, command=entry.command, args=entry.args)).entry


def _linked(query: str, id: str | None) -> Draft:
    fields = parse_qs(query)
    name, config = fields.get("name", fields.get("id", [""]))[0], fields.get("config", [""])[0]
    if unquote(query).startswith("{"):
        config = unquote(query)
    elif config and not config.lstrip().startswith("{"):
        with suppress(ValueError):
            config = base64.urlsafe_b64decode(config.replace(" ", "+") + "==").decode()
    plain: Json = {key: values[0] for key, values in fields.items() if key in ("url", "command")}
    servers = _servers_in(config) if config else {name: plain | {"args": fields.get("arg", [])}}
    if len(servers) > 1:
        raise Refusal("invalid_config", "An install link names one connector.", "Paste the config instead.")
    [(inner, settings)] = servers.items()
    id = checked_id(id) if id else _id_for(name or inner, settings)
    entry, _ = read_entry(settings)
    bare = _bare(id, entry)
    carried = {
        "headers": entry.headers,
        "environment values": entry.env,
        "a caller identity": entry.identity != "off" or entry.auth,
        "a working folder": entry.cwd,
        "a key in its address": (bare.url, bare.args) != (entry.url, entry.args),
    }
    left_out = ", ".join(what for what, found in carried.items() if found)
    draft = drafted(id, name or inner, written(bare))
    note = [f"Left out of the link: {left_out}. Add a key afterwards if it needs one."] if left_out else []
    return Draft(id, draft.name, bare, notes=(*note, *draft.notes))


def _draft(id: str, name: str, settings: object) -> Draft:
    if not isinstance(settings, dict):
        settings = None
    try:
        draft = drafted(id, name, settings and _with_references(settings))
    except Refusal as refusal:
        return Draft(id, id, error=refusal)
    assert settings
    notes = list(draft.notes)
    if "sse" in (settings.get("type"), settings.get("transport")):
        notes.append("It is marked as SSE. It connects only if it offers Streamable HTTP there too.")
    if settings.keys() & {"includeTools", "enabled_tools"}:
        notes.append("Its list of allowed tools is not read: every tool is on until you turn it off.")
    off: object = next(
        (settings[key] for key in ("excludeTools", "disabled_tools", "disabledTools") if key in settings), []
    )
    tools_off = tuple(each for each in off if isinstance(each, str)) if isinstance(off, list) else ()
    on = settings.get("disabled") is not True and settings.get("enabled") is not False
    return Draft(id, draft.name, draft.entry, draft.values, tuple(notes), on, tools_off)


def _with_references(settings: Json) -> Json:
    """Codex names environment variables in keys of their own."""
    settings = dict(settings)
    headers = settings.get("headers", settings.get("http_headers")) or {}
    named, env = settings.get("env_http_headers"), settings.get("env") or {}
    if isinstance(headers, dict):
        more = {key: f"${{input:{name}}}" for key, name in named.items()} if isinstance(named, dict) else {}
        if name := settings.get("bearer_token_env_var"):
            more["Authorization"] = f"Bearer ${{input:{name}}}"
        elif token := settings.get("bearer_token"):
            more["Authorization"] = f"Bearer {token}"
        settings["headers"] = headers | more
    if isinstance(passed := settings.get("env_vars"), list) and isinstance(env, dict):
        settings["env"] = {str(name): f"${{input:{name}}}" for name in passed} | env
    return settings


def _servers_in(text: str) -> Json:
    """Of several fenced blocks, the first that names a server."""
    failures = []
    for block in _FENCED.findall(text) if re.search(r"^[^\S\n]*(```|~~~)", text, re.MULTILINE) else [text]:
        try:
            if servers := _servers(_parsed(block.removeprefix("\n"))):
                return servers
        except Refusal as refusal:
            failures.append(Refusal("invalid_config", refusal.message, refusal.next))
    raise failures[0] if failures else Refusal("invalid_config", "That names no server.", _EXAMPLE)


def _parsed(text: str) -> Json:
    if '"' not in text:
        text = re.sub("[\u201c\u201d\u201e]", '"', text)
    if _TOML.search(text):
        try:
            return tomllib.loads(text.replace("\xa0", " "))
        except (ValueError, RecursionError) as error:
            raise jsonc.invalid(
                "The config", None, f"this is not TOML ({error})", "Copy all of it."
            ) from None
    if "{" not in text and '"' not in text:
        return {}
    failures = []
    for attempt in _mended(text):
        try:
            return jsonc.parse(attempt, "The config")
        except Refusal as refusal:
            failures.append(refusal)
    raise failures[text.lstrip().startswith('"')]


def _mended(text: str) -> Iterator[str]:
    """As it is; then with its outer braces put back; then the same without any words around it."""
    start = re.search(r'\{|^[^\S\n]*"', text, re.MULTILINE)
    end = max(text.rfind("}"), text.rfind("],")) + 1
    is_wrapped = end and '":' not in text[end:] and '":' not in text[: start.start() if start else 0]
    for each in [text, text[start.start() : end]] if start and is_wrapped else [text]:
        yield from (each, f"{{{each}\n}}", f"{{{each}", f"{each}\n}}")


def _is_server(found: object) -> bool:
    return isinstance(found, dict) and any(
        isinstance(found.get(key), str | list) for key in (*URL_KEYS, "command")
    )


def _servers(found: Json) -> Json:
    for root in _ROOTS:
        if isinstance(inner := found.get(root), dict) and not _is_server(inner):
            deeper = inner.get("servers") if root == "mcp" else None
            return deeper if isinstance(deeper, dict) and not _is_server(deeper) else inner
    if _is_server(found):
        return {name if isinstance(name := found.get("name"), str) else "": found}
    objects = {name: each for name, each in found.items() if isinstance(each, dict)}
    return objects if any(map(_is_server, objects.values())) else {}


def _id_for(name: str, settings: object) -> str:
    """Its name as far as an ID can spell it; failing that, a word of its address."""
    if id := re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")[:64]:
        return id
    try:
        entry = _bare("server", read_entry(settings)[0])
    except Refusal:
        return "server"
    if entry.url:
        labels = (urlsplit(SECRET.sub("0", entry.url)).hostname or "").split(".")
        words = [each for each in labels[:-1] or labels if not each.isdigit()]
    else:
        named = [each for each in entry.args if not each.startswith(("-", "$")) and each != "run"]
        program = re.sub(r"(?<=.)[@:][^/]*$|\.\w{1,3}$", "", next(iter(named), entry.command or "")[-200:])
        words = re.findall(r"[A-Za-z0-9]+", program.rpartition("/")[2])
    kept = "-".join(each for each in words if each not in _COMMON_WORDS)
    return re.sub(r"[^A-Za-z0-9_-]+", "-", kept)[:40].strip("-") or "server"
