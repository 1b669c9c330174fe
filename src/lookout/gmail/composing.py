"""Builds a message. No text, the model's or a sender's, can add a header or a recipient to it."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass
from email.header import Header
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import formataddr, getaddresses

from lookout.gmail import parts
from lookout.gmail.arguments import Compose
from lookout.system.errors import Refusal
from lookout.system.shapes import Json

MOST_RECIPIENTS = 100
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_NAMED = re.compile(r'\s*(?:"([^"]*)"|([^"<>@]*))\s*<([^<>]*)>\s*')
_ADDRESS = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[a-z0-9-]+(\.[a-z0-9-]+)+", re.ASCII | re.IGNORECASE)
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,900}>")
_MOST_REFERENCES = 20

Person = tuple[str, str]
"""A name and an address."""


@dataclass(frozen=True)
class Composed:
    message: Json
    """As the API takes it."""
    recipients: list[str]


def composed(given: Compose, own: str, answered: Json | None) -> Composed:
    """`answered` is the message that it replies to."""
    to, cc, bcc = ([_person(each) for each in listed] for listed in (given.to, given.cc, given.bcc))
    subject, mail = _one_line(given.subject, "The subject"), MIMEText(_lines(given.body), "plain", "utf-8")
    if answered:
        payload = answered["payload"]
        usual, others = _audience(answered, own)
        to = to or usual
        cc += others if given.reply_all else []
        subject = parts.header(payload, "Subject")
        subject = subject if subject.lower().startswith("re:") else f"Re: {subject}".strip()
        _thread(mail, payload)
    taken: dict[str, None] = {}
    for name, people in (("To", to), ("Cc", cc), ("Bcc", bcc)):
        fresh = {address.lower(): (who, address) for who, address in people if address.lower() not in taken}
        taken |= dict.fromkeys(fresh)
        if fresh:
            mail[name] = ",\n ".join(map(_formatted, fresh.values()))
    if len(taken) > MOST_RECIPIENTS:
        raise _invalid(f"A message goes to at most {MOST_RECIPIENTS} people.")
    plain = subject.isascii() and "=?" not in subject and len(subject) < 900
    mail["Subject"] = subject if plain else Header(subject, "utf-8", header_name="Subject").encode()
    data = mail.as_bytes(policy=compat32.clone(linesep="\r\n", max_line_length=0))
    thread = {"threadId": answered["threadId"]} if answered else {}
    return Composed({"raw": base64.urlsafe_b64encode(data).decode(), **thread}, list(taken))


def people_in(payload: Json, *names: str) -> list[Person]:
    """Split before they are decoded, so that an encoded name stays a name."""
    found = [each for name in names for each in getaddresses([parts.raw_header(payload, name)])]
    return [(parts.decoded(who), sound) for who, address in found if (sound := _sound(address))]


def _audience(answered: Json, own: str) -> tuple[list[Person], list[Person]]:
    """Whom a reply goes to, and who else had the message."""
    payload = answered["payload"]
    if "SENT" in answered.get("labelIds", ()):
        usual = people_in(payload, "To")
    else:
        usual = people_in(payload, "Reply-To") or people_in(payload, "From")
    return usual, [each for each in people_in(payload, "To", "Cc") if each[1].lower() != own]


def _thread(mail: MIMEText, payload: Json) -> None:
    def ids(name: str) -> list[str]:
        return _MESSAGE_ID.findall(parts.raw_header(payload, name))

    if parent := ids("Message-ID")[:1]:
        earlier = ids("References") or ids("In-Reply-To")[:1]
        mail["In-Reply-To"] = parent[0]
        mail["References"] = "\n ".join(dict.fromkeys([*earlier[:1], *earlier[-_MOST_REFERENCES:], *parent]))


def _person(text: str) -> Person:
    named = _NAMED.fullmatch(_one_line(text, "An address"))
    if not (address := _sound(named[3] if named else text)):
        raise _invalid(f"{text[:100]!r} is not one address, as ada@example.org or Ada <ada@example.org> is.")
    return ((named[1] or named[2] or "").strip() if named else "", address)


def _sound(address: str) -> str | None:
    name, _, domain = address.strip().rpartition("@")
    with suppress(UnicodeError):
        if _ADDRESS.fullmatch(address := f"{name}@{domain.encode('idna').decode()}") and "=?" not in name:
            return address
    return None


def _formatted(person: Person) -> str:
    name, address = person
    return formataddr(("" if "=?" in name else name[:100], address))


def _one_line(text: str, what: str) -> str:
    if _CONTROL.search(text):
        raise _invalid(f"{what} can't hold a line break or a control character.")
    return text.strip()


def _lines(body: str) -> str:
    return re.sub(r"\r\n|\r|\n", "\r\n", body)


def _invalid(message: str) -> Refusal:
    return Refusal("invalid_arguments", message, "Nothing was written or sent. Correct it.")
