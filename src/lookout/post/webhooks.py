"""Any machine takes in any webhook's events, so that one which is always on can stand in for one that sleeps.

While the routine's machine is there, it gives the answer. While it is not, this one makes the same checks from a
bulletin, and sends the event on as mail.
"""

import base64
from collections.abc import Mapping

from pydantic_core import from_json, to_json

from lookout.machines.directory import Directory
from lookout.plane.link import Link
from lookout.plane.post import Post
from lookout.post.bulletins import Bulletins
from lookout.post.letters import Address, Letter, Letters
from lookout.routines.backlog import REMEMBERED, Event
from lookout.routines.book import Book
from lookout.routines.records import Routine
from lookout.routines.signatures import Keys, verified_id
from lookout.routines.webhooks import Secrets, Webhooks, check_room
from lookout.store.database import Database
from lookout.system.clock import Clock
from lookout.system.errors import Refusal
from lookout.system.shapes import Json, Shape
from lookout.teams.controls import Controls

_DOOR = _EVENT = "webhook"


class Door(Shape):
    agent: str | None
    chat: str | None
    closed: bool
    """The routine is paused, or its owner archived. An agent's pause has its own bulletin."""
    public_key: str | None
    secrets: list[str]
    """The current one, then the one that it replaced."""
    old_secret_until: float | None


class WebhookRelay:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        link: Link,
        post: Post,
        directory: Directory,
        bulletins: Bulletins,
        letters: Letters,
        controls: Controls,
        book: Book,
        secrets: Secrets,
        webhooks: Webhooks,
    ) -> None:
        self._db = db
        self._clock = clock
        self._link = link
        self._post = post
        self._directory = directory
        self._bulletins = bulletins
        self._letters = letters
        self._controls = controls
        self._book = book
        self._secrets = secrets
        self._webhooks = webhooks
        webhooks.elsewhere = self._receive
        link.serve(_EVENT, self._answer)
        letters.on(_EVENT, self._take, self._settle)
        post.on("webhook taken", lambda _, body: self._note(body["routine"], body["id"], waiting=False))
        bulletins.follow(self._refresh_one, "routine")
        bulletins.follow(self._refresh_owned, "agent", "chat")
        bulletins.on(_DOOR, lambda id, _: None if book.find(id) else bulletins.give_way(_DOOR, id))

    async def _refresh_one(self, changed: str | None) -> None:
        every = (
            ()
            if changed
            else {*(each.routine for each in self._book.where("1")), *self._bulletins.subjects(_DOOR)}
        )
        for id in [changed] if changed else every:
            await self._publish(id)

    async def _refresh_owned(self, owner: str | None) -> None:
        """An agent or a chat takes its routines along when it is archived, deleted or moved."""
        if owner:
            told = self._bulletins.all_own(_DOOR)
            ids = {id for id, door in told.items() if owner in (door["agent"], door["chat"])}
            for id in ids | {each.routine for each in self._book.of_owner(owner) if each.is_webhook}:
                await self._publish(id)

    async def _publish(self, id: str) -> None:
        await self._secrets.unlock()
        routine, own = self._book.find(id), self._bulletins.own(_DOOR, id)
        if routine and routine.is_webhook:
            door = self._door_of(routine)
            if not own or door != self._revealed(own):
                door.secrets = list(map(self._bulletins.hide, door.secrets))
                self._bulletins.post(_DOOR, id, door.model_dump(mode="json"))
        elif own and not routine and self._owner(Door(**own), None) not in (None, self._letters.here):
            self._bulletins.give_way(_DOOR, id)  # It moved, and its new machine may not have spoken yet.
        else:
            self._bulletins.withdraw(_DOOR, id)

    def _door_of(self, routine: Routine) -> Door:
        webhook = routine.timetable.schedule.webhook
        return Door(
            agent=routine.agent,
            chat=routine.chat,
            closed=self._webhooks.is_closed(routine),
            public_key=webhook.public_key if webhook else None,
            secrets=self._secrets.stored(routine),
            old_secret_until=routine.old_secret_until,
        )

    def _revealed(self, value: Json) -> Door:
        return Door(**value | {"secrets": list(map(self._bulletins.reveal, value["secrets"]))})

    def _owner(self, door: Door, wrote: str | None) -> str | None:
        return self._letters.machine_for(_address(door, wrote))

    async def _receive(self, endpoint: str, headers: Mapping[str, str], body: bytes) -> bool | None:
        wrote, value = next(iter(self._bulletins.each(_DOOR, endpoint).items()), (None, None))
        if value is None or not (owner := self._owner(Door(**value), wrote)):
            return None
        if self._directory.is_online(owner):
            answer = await self._ask(owner, endpoint, headers, body)
            if "error" in answer:
                raise Refusal(**answer["error"])
            if answer:
                return self._note(endpoint, answer["id"], waiting=False) and bool(answer["new"])
        await self._secrets.unlock()
        return self._stand_in(endpoint, self._revealed(value), wrote, headers, body)

    async def _ask(self, owner: str, endpoint: str, headers: Mapping[str, str], body: bytes) -> Json:
        """Empty if that machine has gone, or no longer has the routine."""
        asked = to_json([endpoint, dict(headers), base64.b64encode(body).decode()])
        try:
            answer: Json = from_json(await self._link.request(owner, _EVENT, asked))
        except Refusal:
            return {}
        return answer

    async def _answer(self, sender: str, asked: bytes) -> bytes:
        endpoint, headers, body = from_json(asked)
        if not self._book.find(endpoint):
            return b"{}"
        try:
            id, new = await self._webhooks.receive_here(endpoint, headers, base64.b64decode(body))
        except Refusal as refusal:
            return to_json({"error": refusal.as_json()})
        return to_json({"id": id, "new": new})

    def _stand_in(
        self, endpoint: str, door: Door, wrote: str | None, headers: Mapping[str, str], body: bytes
    ) -> bool:
        now = self._clock.now()
        live = () if door.public_key else door.secrets[: 2 if (door.old_secret_until or 0) > now else 1]
        id = verified_id(headers, body, Keys(endpoint, tuple(live), door.public_key), now)
        event = self._webhooks.event_of(id, headers, body)
        if self._db.one("SELECT 1 FROM relayed_events WHERE routine = ? AND id = ?", endpoint, event.id):
            return False
        check_room(
            paused=door.closed or bool(door.agent and self._controls.is_paused(door.agent)),
            waiting=self._db.value(
                "SELECT count(*) FROM relayed_events WHERE routine = ? AND waiting", endpoint
            ),
        )
        self._letters.check_room(_address(door, wrote))
        sent = {
            "routine": endpoint,
            "from": self._letters.here,
            "id": event.id,
            "at": now,
            "kind": event.kind,
        }
        with self._db.transaction():
            self._note(endpoint, event.id, waiting=True)
            self._letters.send(
                _address(door, wrote), _EVENT, sent | {"body": base64.b64encode(event.body).decode()}
            )
        return True

    def _note(self, routine: str, id: str, *, waiting: bool) -> bool:
        """True for an event that is new here."""
        now, key = self._clock.now(), {"routine": routine, "id": id}
        with self._db.transaction():
            known = self._db.one("SELECT 1 FROM relayed_events WHERE routine = ? AND id = ?", routine, id)
            self._db.insert("relayed_events", key | {"at": now, "waiting": waiting}, replace=True)
            self._db.run("DELETE FROM relayed_events WHERE at < ?", now - REMEMBERED)
        return not known

    def _take(self, letter: Letter) -> None:
        """Its sender was told that it is stored, so it is, even if the routine has since been paused."""
        sent = letter.body
        if routine := self._book.find(sent["routine"]):
            event = Event(sent["id"], sent["at"], "new", sent["kind"], base64.b64decode(sent["body"]))
            self._webhooks.take(routine, event)
        self._settle(letter)

    def _settle(self, letter: Letter) -> None:
        sent = letter.body
        if sent["from"] == self._letters.here:
            self._note(sent["routine"], sent["id"], waiting=False)
        elif self._directory.has(sent["from"]):
            self._post.send(sent["from"], "webhook taken", {"routine": sent["routine"], "id": sent["id"]})


def _address(door: Door, wrote: str | None) -> Address:
    return Address(agent=door.agent, chat=door.chat, machine=wrote)
