"""What a new machine and one of the account's say to each other.

The new one knocks, sealed with its code's secret, and knocks again until it is let in or refused. The answer that
lets it in is sealed with that secret and for its own key, so neither the plane nor a copy of the code can read it.
"""

import hmac

from lookout.plane.membership import Place
from lookout.plane.roster import Member
from lookout.system.shapes import Json, Shape

KNOCK, WELCOME = "knock", "welcome"
LONGEST_HOLD = 15.0
LINK = "lookout://add/"


class Knock(Shape):
    code: str
    protocol: int
    member: str
    """A `Member`, sealed."""
    holds: bool
    """The answer may wait for the user to decide."""


class Welcome(Shape):
    place: Place
    keys: list[str]


class Answer(Shape):
    """With neither a refusal nor a welcome, the user has yet to approve."""

    refusal: Json | None = None
    welcome: str | None = None


def number_to_compare(code: str, member: Member) -> str:
    """Both ends show it, so the user knows that the request is from the machine before them."""
    keys = f"{member.id} {member.nats_user} {member.signing_key} {member.sealing_key}"
    digits = f"{int.from_bytes(hmac.digest(code.encode(), keys.encode(), 'sha256')) % 10**6:06}"
    return f"{digits[:3]} {digits[3:]}"
