"""What teams ask of the other machines: where a chat is, and a way to get an envelope to it."""

from pydantic_core import from_json, to_json

from lookout.agents.roster import Agent
from lookout.chats.cause import LOOKOUT
from lookout.chats.directory import Chats
from lookout.chats.inbox import Envelope
from lookout.chats.log import Log
from lookout.chats.records import FarChat
from lookout.chats.views import ChatRow
from lookout.machines.directory import Directory
from lookout.operations.caller import Caller
from lookout.plane.link import Link
from lookout.post.calls import FarCalls
from lookout.post.charges import Charge, Charges, handoff_command
from lookout.post.delivering import DIRECTION, ENVELOPE
from lookout.post.letters import Address, Letters
from lookout.post.postponing import ACTION, Action, known_of, nothing_to_do
from lookout.system.clock import Clock
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.teams.courier import Elsewhere
from lookout.teams.reports import standing

_LABELS = "labels"


class OtherMachines(Elsewhere):
    def __init__(
        self,
        redactor: Redactor,
        clock: Clock,
        link: Link,
        directory: Directory,
        letters: Letters,
        charges: Charges,
        calls: FarCalls,
        chats: Chats,
        log: Log,
    ) -> None:
        self._redactor = redactor
        self._clock = clock
        self._link = link
        self._directory = directory
        self._letters = letters
        self._charges = charges
        self._calls = calls
        self._chats = chats
        self._log = log
        link.serve(_LABELS, self._own_labels)

    @property
    def here(self) -> str | None:
        return self._letters.here if self._link.joined else None

    def find(self, chat: str, agent: str | None = None, machine: str | None = None) -> FarChat | None:
        if self._directory.alone:
            return None
        listed = self._directory.find_chat(chat)
        row = listed.row if listed and listed.row["chat"] == chat else {}
        charge = next(iter(self._charges.where("chat = ?", chat)), None)
        agent = agent or row.get("agent")
        if not (row or charge or agent or machine):
            return None
        where = self._letters.machine_for(
            Address(agent=agent, chat=chat, machine=charge.machine if charge else machine)
        )
        if where is None or where == self._letters.here:
            return None
        holder = row and row["team"]["holder"]
        return FarChat(
            **{"startedBy": LOOKOUT} | {name: row[name] for name in ("startedBy", "lane", "archived") if row},
            chat=chat,
            title=charge.title if charge else row["title"] if row.get("agent") else "a chat",
            agent=agent,
            folder="",
            payer=charge.agent if charge else holder["agent"] if holder else None,
            machine=where,
            machine_name=self._directory.name_of(where),
            online=self._directory.is_online(where),
        )

    def whole_id(self, start: str) -> str:
        return listed.row["chat"] if (listed := self._directory.find_chat(start)) else start

    def carry(self, to: FarChat, envelope: Envelope) -> None:
        body = self._redactor.json(envelope.model_dump(mode="json"))
        address = Address(agent=to.agent, chat=to.chat, machine=to.machine)
        if envelope.note.get("kind") in ("message", "ask"):
            self._letters.check_room(address)
        self._letters.send(address, ENVELOPE, body)

    def direct(self, caller: Caller, to: FarChat, text: str) -> None:
        address, origin = Address(chat=to.chat, machine=to.machine), self._chats.of(caller)
        self._letters.check_room(address)
        for charge in self._charges.where("chat = ?", to.chat):
            since = origin.turn if origin and origin.chat == charge.waiter else charge.since
            self._charges.change(to.chat, owed=True, since=since)
        body = {
            "caller": self._calls.abroad(caller, []).model_dump(mode="json"),
            "title": to.title,
            "text": text,
        }
        self._letters.send(address, DIRECTION, body)

    def postpone(self, caller: Caller, to: FarChat, operation: str, given: Json) -> str | None:
        listed = self._directory.find_chat(to.chat)
        last = ChatRow(**listed.row) if listed else None
        if why := nothing_to_do(
            operation, last, owed=bool(self._charges.where("chat = ? AND owed", to.chat))
        ):
            return why
        address = Address(chat=to.chat, machine=to.machine)
        self._letters.check_room(address)
        action = Action(
            caller=self._calls.for_later(caller, operation, given),
            operation=operation,
            given=self._redactor.json(given),
            title=to.title,
            at=self._clock.now(),
            **(known_of(last) if last else {}),
        )
        self._letters.send(address, ACTION, action.model_dump(mode="json"))
        return None

    async def labels(self, chat: FarChat) -> list[str]:
        found: list[str] = from_json(await self._link.request(chat.machine, _LABELS, chat.chat.encode()))
        return found

    async def _own_labels(self, sender: str, chat: bytes) -> bytes:
        family = self._chats.family(self._chats.get(chat.decode()))
        return to_json(sorted({label for each in family for label in self._log.labels(each.chat)}))

    def in_charge_of(self, agent: str) -> list[tuple[ChatRow, str]]:
        found = []
        for charge in self._charges.where("agent = ? ORDER BY rowid DESC", agent):
            listed = self._directory.find("chats", charge.chat)
            if listed and not listed.row["archived"]:
                row = ChatRow(**listed.row | {"title": charge.title})
            elif charge.owed and not listed:  # It began a moment ago.
                unknown = dict.fromkeys(("project", "agent", "parent", "model"))
                fresh = {"state": "running", "started_by": LOOKOUT, "turn": 1, "created": 0, "updated": 0}
                row = ChatRow(**dict(charge) | unknown | fresh | {"archived": False, "unread": False})
            else:
                continue
            found.append(self._placed(row, charge))
        return found

    def _placed(self, row: ChatRow, charge: Charge) -> tuple[ChatRow, str]:
        machine = self._directory.name_of(charge.machine)
        notes = [f"on {machine}"]
        if not self._directory.is_online(charge.machine):
            notes.append(f"which is offline (last known: it {standing(row)})")
            row.state = "unreachable"
        if charge.left_behind and row.team.holder:
            notes.append(f"not moved yet ({handoff_command([row.chat], row.team.holder.name, machine)})")
        elif charge.left_behind:
            notes.append("not moved yet")
        return row, ", ".join(notes)

    def teammates(self, section: str) -> list[Agent]:
        rows = (found.row for _, found in self._directory.all("agents"))
        return [Agent(**row) for row in rows if row["section"] == section and not row["archived"]]
