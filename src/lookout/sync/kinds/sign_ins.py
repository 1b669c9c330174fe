"""Browser sign-ins to connectors. An agent's own go only to the machine that runs it."""

import json
from datetime import UTC, datetime

from lookout.agents.roster import Roster
from lookout.connectors.auth.sign_ins import SignIn, SignIns
from lookout.connectors.connector import SECRET
from lookout.connectors.directory import Directory
from lookout.connectors.pool import Pool
from lookout.sync.kind import Kind, Side
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json


class BrowserSignIns(Kind):
    name = "sign-ins"
    page = "connectors"
    changes = ("connector_sign_ins",)

    def __init__(
        self, redactor: Redactor, roster: Roster, directory: Directory, pool: Pool, sign_ins: SignIns
    ) -> None:
        self._redactor = redactor
        self._roster = roster
        self._directory = directory
        self._pool = pool
        self._sign_ins = sign_ins

    async def all(self) -> dict[str, str]:
        return {"/".join(each): self._sign_ins.read(*each).model_dump_json() for each in self._sign_ins.all()}

    def get(self, name: str) -> str | None:
        if _parts(name) not in self._sign_ins.all():
            return None
        if (sign_in := self._sign_ins.read(*_parts(name))) == SignIn():
            raise Refusal("not_synced", "It can't be read from the vault.", "Sign in again.")
        return sign_in.model_dump_json()

    def put(self, name: str, value: str | None) -> None:
        (key, binding), before = _parts(name), state_of(self.get(name))
        self._sign_ins.write(key, binding, SignIn.model_validate_json(value or "{}"))
        if any(before.get(each) != state_of(value).get(each) for each in ("authorization_id", "failure")):
            self._pool.reset(key)

    def title(self, name: str) -> str:
        return f"The sign-in to {name.split('/')[-2]}"

    def show(self, value: str) -> str:
        state = state_of(value)
        if not (tokens := state.get("tokens")):
            return "Not signed in"
        at = datetime.fromtimestamp(max(state["authorization_times"], default=tokens["issued_at"]), UTC)
        return f"Signed in on {at:%Y-%m-%d at %H:%M} UTC\nAllowed: {', '.join(tokens['scopes']) or 'the default'}"

    def digest(self, value: str | None) -> str:
        """It starts with what all the renewals of one sign-in share."""
        return f"{origin_of(value)} {super().digest(value)}" if value else ""

    def settle(self, name: str, agreed: str, mine: str | None, theirs: str | None) -> Side | None:
        """A renewal gives way to a later one, to signing out, and to signing in anew."""
        was, here, there = agreed.partition(" ")[0], origin_of(mine), origin_of(theirs)
        if here == there:
            issued = [(state_of(each).get("tokens") or {}).get("issued_at", 0) for each in (mine, theirs)]
            return "mine" if issued[0] > issued[1] else "theirs"
        return "theirs" if here == was else "mine" if there == was else None

    def concerns(self, name: str) -> bool:
        """Not a project's, whose key differs between machines. Nor one that holds an address with a key in it."""
        (origin, owner, *_), (key, binding) = name.split("/"), _parts(name)
        if origin == "project" or (origin == "agent" and not self._roster.find(owner)):
            return False
        if (connector := self._directory.find(key)) and SECRET.search(connector.entry.url or ""):
            return False
        url = (
            json.loads(self._sign_ins.read(key, binding).tokens or "{}")
            .get("context", {})
            .get("server_url", "")
        )
        return bool(self._redactor.text(url) == url)

    def drop(self, name: str) -> None:
        """With the vault locked or not."""
        key, _ = _parts(name)
        self._sign_ins.forget(key)
        self._pool.reset(key)


def state_of(value: str | None) -> Json:
    """The SDK's record."""
    state: Json = json.loads(SignIn.model_validate_json(value or "{}").tokens or "{}")
    return state


def origin_of(value: str | None) -> str:
    return str(state_of(value).get("authorization_id", ""))


def _parts(name: str) -> tuple[str, str]:
    key, _, binding = name.rpartition("/")
    return key, binding
