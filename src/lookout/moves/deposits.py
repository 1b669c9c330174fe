"""Agents' secrets, logins and webhook secrets, kept in the account so that they follow an agent.

The machine that runs an agent is the only one that writes them, and only a machine that it lands on reads them.
Nothing else in the vault leaves the machine: not API keys, and not signing keys.
"""

import asyncio
from collections.abc import Mapping

from lookout.plane.link import Link
from lookout.plane.objects import patiently
from lookout.store.database import Database
from lookout.vault.vault import NONCE, Vault

_KINDS = ("secret/", "login/", "webhook ")
KEPT_IN_THE_ACCOUNT = "(" + " OR ".join(f"slot GLOB '{kind}*'" for kind in _KINDS) + ")"
_MARK = f"substr(vault.sealed, 1, {NONCE})"
_DUE = (
    f"SELECT slot, vault.agent, {_MARK} FROM vault LEFT JOIN deposits USING (slot)"
    f" WHERE vault.agent NOT NULL AND {KEPT_IN_THE_ACCOUNT} AND deposits.sealed IS NOT {_MARK}"
    " UNION ALL SELECT slot, agent, NULL FROM deposits WHERE slot NOT IN (SELECT slot FROM vault) LIMIT 1"
)


class Deposits:
    def __init__(self, db: Database, vault: Vault, link: Link) -> None:
        self._db = db
        self._vault = vault
        self._link = link
        self._bucket = link.bucket("secrets")
        self._writing = asyncio.Lock()
        self._changed = asyncio.Event()

    def changed(self) -> None:
        self._changed.set()

    async def follow(self) -> None:
        """Runs while the link is up, and only after this machine has learnt which agents are still its own."""
        while True:
            self._changed.clear()
            await patiently(self._link, self.flush)
            await self._changed.wait()

    async def flush(self) -> None:
        """Make the account hold what the vault does."""
        async with self._writing:
            await self._vault.unlock()
            while due := self._db.one(_DUE):
                slot, agent, mark = due
                self._db.run("INSERT OR IGNORE INTO deposits VALUES (?, ?, '')", slot, agent)
                if mark is None:
                    await self._bucket.delete(f"{agent} {slot}")
                    self._db.run("DELETE FROM deposits WHERE slot = ?", slot)
                    continue
                if value := self._vault.get(slot):
                    await self._bucket.put(f"{agent} {slot}", value.encode())
                self._db.update("deposits", {"slot": slot}, {"sealed": mark})

    async def fetch(self, agent: str, names: Mapping[str, str]) -> dict[str, str]:
        await self._vault.unlock()
        slots = [slot for slot in names if slot.startswith(_KINDS)] if self._link.joined else []
        found = {slot: await self._bucket.get(f"{agent} {slot}") for slot in slots}
        return {slot: value[0].decode() for slot, value in found.items() if value}

    def arrived(self, agent: str, names: Mapping[str, str], values: Mapping[str, str]) -> None:
        """From the vault they are masked. Those of an agent that the import replaces stay, and are the newer."""
        kept = {row[0] for row in self._db.all("SELECT slot FROM vault WHERE agent = ?", agent)}
        for slot in kept - names.keys():
            if slot.startswith(_KINDS):
                self._vault.remove(slot)
        for slot in values.keys() - kept:
            self._vault.put(slot, names[slot], values[slot], agent=agent)
            self._db.run(f"REPLACE INTO deposits SELECT slot, agent, {_MARK} FROM vault WHERE slot = ?", slot)

    def left(self, agent: str) -> None:
        """They leave this vault, and stay in the account."""
        self._db.run("DELETE FROM deposits WHERE agent = ?", agent)

    def forget_the_account(self) -> None:
        self._db.run("DELETE FROM deposits")
