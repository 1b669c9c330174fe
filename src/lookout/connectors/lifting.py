"""Takes the credentials out of an entry, leaving a `${secret:NAME}` in the place of each.

A false alarm costs little: the server still gets the value, which is merely kept on this machine and masked.
"""

import re
from dataclasses import dataclass, field
from itertools import count
from urllib.parse import unquote

from lookout.connectors.connector import Entry
from lookout.connectors.entries import REFERENCE

_TELLING = re.compile(
    r"(?:key|token|secret|passw(?:or)?d|passphrase|credential|cookie|signature|authorization|bearer)s?$"
    r"|(?:^|[_.-])(?:pat|pass|pwd|auth|dsn|sig|jwt|session|secret|password)(?:[_.-]?(?:id|value|access))?$",
    re.IGNORECASE,
)
_PREFIXED = re.compile(
    r"(?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[a-z]|ntn|hf|sbp|lin_api|tvly|pplx|figd|fc)[-_][\w-]{12,}"
    r"|(?:AKIA|AIza)[\w-]{12,}|eyJ[\w-]+\.[\w-]+\.[\w-]*|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
)
_PLACEHOLDER = re.compile(
    r"<[^<>]*>|\[[^\[\]]*\]|\{\{[^{}]*\}\}|[\w-]{0,8}(?:x{4,}|\*{3,}|\.\.\.|…)"
    r"|(?:[a-z]{2,4}[-_])?(?:your|insert|paste|replace|enter)[-_ ][a-z_ -]*|[a-z_ -]*[-_ ]here",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"\$\{(?:(env|input):)?([A-Za-z_][\w.-]*)(?::-([^{}]*))?\}|\$([A-Z_][A-Z0-9_]*)")
_SETTING = re.compile(r"true|false|none|0|1|[~.]/.*|/[^.]*\..*", re.IGNORECASE)
_SCHEME = re.compile(r"(?:Bearer|Basic|Token|ApiKey|Bot) +", re.IGNORECASE)
_PLAIN_HEADER = re.compile(
    r"accept.*|content-type|user-agent|.*(?:version|toolsets?|tools|readonly|region|language)", re.IGNORECASE
)
_URL = re.compile(r"([a-z][\w+.:-]{0,30}://)(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)", re.IGNORECASE | re.DOTALL)
_PAIR = re.compile(r"(-{0,2}[A-Za-z_][\w.-]*)(=|: ?)(?!//)(.+)", re.DOTALL)
_INSIDE = re.compile(
    r"""(?P<lead>(?P<name>[\w-]{1,60})(?:["']?\s*[=:]\s*["']?(?:Bearer\ )?|(?<=key)\ |(?<=token)\ ))"""
    r"""(?P<value>[^\s"';,&]+)"""
)


def tells_of_a_credential(name: str) -> bool:
    return bool(_TELLING.search(name[-100:]))


def _looks_like_one(text: str) -> bool:
    if _PREFIXED.fullmatch(text) or "PRIVATE KEY-----" in text:
        return True
    runs = re.findall(r"[A-Za-z0-9]{20,}", text) if re.fullmatch(r"[\w+=~-][\w+/=.~-]*", text) else []
    return any(len(re.findall(r"\d", run)) > 1 and not run.isdigit() for run in runs)


@dataclass
class Lifted:
    id: str
    entry: Entry
    values: dict[str, str] = field(default_factory=dict, repr=False)
    """By the secret's name. One that the entry names and this lacks has to be asked for."""

    def header(self, name: str, text: str) -> str:
        if _PLAIN_HEADER.fullmatch(name):
            return self.value(name, text)
        scheme = found[0] if (found := _SCHEME.match(text)) else ""
        called = f"{self.id}_api_key" if name.lower() == "authorization" else name
        return scheme + self._secret(called, text[len(scheme) :])

    def value(self, name: str, text: str) -> str:
        """Of a variable, an option or a query's field."""
        if url := _URL.fullmatch(text):
            lifted = self.url(url)
            return lifted if lifted != text or not tells_of_a_credential(name) else self._secret(name, text)
        is_setting = _SETTING.fullmatch(text) or (text.isdigit() and name.lower().endswith("tokens"))
        if (tells_of_a_credential(name) and not is_setting) or _looks_like_one(text):
            scheme = found[0] if (found := _SCHEME.match(text)) else ""
            return scheme + self._secret(name, text[len(scheme) :])
        return _INSIDE.sub(self._inside, _VARIABLE.sub(self._variable, text))

    def url(self, url: re.Match[str]) -> str:
        scheme, user, host, path, rest = url.groups()
        if user:
            name, colon, password = user.partition(":")
            if colon:
                user = f"{name}:{self._secret(f'{self.id}_password', password)}"
            elif scheme.lower().startswith("http"):
                user = self._secret(f"{self.id}_token", name)
        path = "/".join(self.value(f"{self.id}_path", each) for each in path.split("/"))
        rest = re.sub(
            r"([?&;#]([^=&;#?]*)=)([^&;#]*)",
            lambda pair: pair[1] + self.value(unquote(pair[2]), pair[3]),
            rest,
        )
        return f"{scheme}{user + '@' if user else ''}{host}{path}{rest}"

    def argument(self, before: str, text: str) -> str:
        option = before.lstrip("-") if before.startswith("-") and "=" not in before else ""
        if (pair := _PAIR.fullmatch(text)) and not (tells_of_a_credential(option) or _URL.fullmatch(text)):
            lifting = self.header if option in ("header", "H") else self.value
            return pair[1] + pair[2] + lifting(pair[1].lstrip("-"), pair[3])
        return text if text.startswith("-") else self.value(option or f"{self.id}_argument", text)

    def _inside(self, found: re.Match[str]) -> str:
        """Within a connection string, JSON or a shell line."""
        if tells_of_a_credential(found["name"]) and not found.string.endswith("${", 0, found.start()):
            return found["lead"] + self._secret(found["name"], found["value"])
        return found[0]

    def _variable(self, found: re.Match[str]) -> str:
        """Another client's reference. Those that stand for a credential or a prompt are asked for."""
        if found[0] == "${workspaceFolder}":
            return "."
        if found[2] and (found[1] == "input" or tells_of_a_credential(found[2])):
            return f"${{secret:{_name(found[2])}}}"
        return found[0] if found[3] is None else found[3]

    def _secret(self, called: str, text: str) -> str:
        if variable := _VARIABLE.fullmatch(text):
            called, text = variable[2] or variable[4], variable[3] or ""
        elif REFERENCE.search(text) or not text:
            return _VARIABLE.sub(self._variable, text)
        stem, text = _name(called), "" if _PLACEHOLDER.fullmatch(text[:200]) else text
        names = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
        name = next(each for each in names if not text or self.values.get(each, text) == text)
        if text:
            self.values[name] = text
        return f"${{secret:{name}}}"


def lift(id: str, entry: Entry) -> Lifted:
    lifted = Lifted(id, entry)
    url = _URL.fullmatch(entry.url or "")
    lifted.entry = entry.model_copy(
        update={
            "url": url and lifted.url(url),
            "headers": {name: lifted.header(name, text) for name, text in entry.headers.items()},
            "env": {name: lifted.value(name, text) for name, text in entry.env.items()},
            "args": [lifted.argument(*pair) for pair in zip(["", *entry.args], entry.args, strict=False)],
            "cwd": entry.cwd and entry.cwd.replace("${workspaceFolder}", "."),
        }
    )
    return lifted


def _name(called: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]+", "_", called).strip("_").upper()[:56]
    return name if name[:1].isalpha() else f"KEY_{name}".rstrip("_")
