"""The forms in which a program may print a value without having changed it."""

import base64
import html
import json
import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus


def forms_of(value: str) -> set[str]:
    return {
        value,
        *_in_urls(value),
        *_in_json(value),
        *_in_shells(value),
        *_in_html(value),
        *_as_bytes(value.encode()),
    }


def _in_urls(value: str) -> Iterator[str]:
    for safe in ("", "/", "!*'()", "!#$&'()*+,/:;=?@"):  # Python's two, then JavaScript's two.
        for form in (quote(value, safe), quote_plus(value, safe)):
            yield form
            yield re.sub(r"%[0-9A-F]{2}", lambda escape: escape[0].lower(), form)


def _in_json(value: str) -> Iterator[str]:
    for ascii in (True, False):
        form = json.dumps(value, ensure_ascii=ascii)[1:-1]
        yield form
        yield form.replace("/", "\\/")
        yield re.sub("[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", form)
    yield repr(value)[1:-1]


def _in_shells(value: str) -> Iterator[str]:
    yield value.replace("'", "'\\''")
    yield value.replace("'", "'\"'\"'")
    yield re.sub(r'["$`\\]', r"\\\g<0>", value)  # In double quotes, as `export -p` prints it.
    yield re.sub(r"""[ !"$&'()*,;<>?\[\\\]^`{|}]|^[#~]""", r"\\\g<0>", value)  # `printf %q`
    controls = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\", "'": "\\'"}
    yield "".join(controls.get(each, each) for each in value)  # Within $'…'.


def _in_html(value: str) -> Iterator[str]:
    yield html.escape(value, quote=False)
    for apostrophe in ("&#x27;", "&#39;", "&#039;", "&apos;", "'"):
        form = html.escape(value).replace("&#x27;", apostrophe)
        yield form
        yield form.replace("&quot;", "&#34;")


def _as_bytes(data: bytes) -> Iterator[str]:
    yield from (data.hex(), data.hex().upper(), _wrapped(data.hex(), 60))
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        for whole in (encode(data).decode(), encode(data + b"\n").decode()):
            yield from (whole, _wrapped(whole, 76), _wrapped(whole, 64))
        for before in range(3):
            # Inside a longer text, only the characters that the value's bits decide alone are known.
            start, end = -(-before * 8 // 6), (before + len(data)) * 8 // 6
            yield encode(bytes(before) + data).decode()[start:end]


def _wrapped(text: str, width: int) -> str:
    return "\n".join(text[start : start + width] for start in range(0, len(text), width))
