"""The user's own OAuth client, as they paste it."""

import json
import re
from dataclasses import dataclass, field

from lookout.system.errors import Refusal

_ID = re.compile(r"[\w-]{1,200}\.apps\.googleusercontent\.com", re.ASCII)
_SECRET = re.compile(r"[\w-]{16,200}", re.ASCII)
_MAKE_ONE = "In Google Cloud, make an OAuth client of the type Desktop app, and download its JSON."


@dataclass(frozen=True)
class Client:
    id: str
    secret: str = field(repr=False)


def checked_client(id: object, secret: object) -> Client:
    id, secret = (each.strip("\ufeff \t\r\n\"'") if isinstance(each, str) else "" for each in (id, secret))
    if not _ID.fullmatch(id):
        raise _invalid(
            "A client ID ends in .apps.googleusercontent.com.", "Copy it again, from Google Cloud."
        )
    if not _SECRET.fullmatch(secret):
        raise _invalid(
            "The client secret is missing, cut short or hidden by asterisks.",
            "Google shows it only when it is made. Add a new secret to the client, and copy all of it.",
        )
    return Client(id, secret)


def client_in(text: str) -> Client:
    """The file that Google Cloud offers to download."""
    try:
        found = json.loads(text.strip("\ufeff \t\r\n"))
    except (ValueError, RecursionError):
        raise _invalid(
            "That isn't JSON, or not all of it.", "Give the whole of the downloaded file."
        ) from None
    if isinstance(found, dict) and isinstance(client := found.get("installed"), dict):
        return checked_client(client.get("client_id"), client.get("client_secret"))
    if isinstance(found, dict) and "web" in found:
        raise _invalid("That client is a Web application, whose sign-in can't come back here.", _MAKE_ONE)
    if isinstance(found, dict) and found.get("type") == "service_account":
        raise _invalid("That is a service account's key, not an OAuth client.", _MAKE_ONE)
    raise _invalid("That JSON holds no OAuth client.", _MAKE_ONE)


def _invalid(message: str, next: str) -> Refusal:
    return Refusal("invalid_client", message, next)
