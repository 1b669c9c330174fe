"""The version of each item that this machine and the account last agreed on."""

from lookout.store.database import Database
from lookout.system.shapes import Shape


class Agreement(Shape, frozen=True):
    here: str = ""
    there: str = ""
    """It differs from `here` when a machine keeps a text in another form than it was sent."""
    revision: int = 0
    offer: str | None = None
    offered: str = ""


class Agreements:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self, kind: str) -> dict[str, Agreement]:
        rows = self._db.all("SELECT * FROM sync_agreements WHERE kind = ?", kind)
        return {row["name"]: Agreement(**row) for row in rows}

    def get(self, kind: str, name: str) -> Agreement:
        row = self._db.one("SELECT * FROM sync_agreements WHERE kind = ? AND name = ?", kind, name)
        return Agreement(**row) if row else Agreement()

    def put(self, kind: str, name: str, agreement: Agreement) -> None:
        if agreement.here or agreement.there or agreement.offer:
            self._db.insert("sync_agreements", {"kind": kind, "name": name, **dict(agreement)}, replace=True)
        else:
            self._db.run("DELETE FROM sync_agreements WHERE kind = ? AND name = ?", kind, name)

    def forget(self, kind: str, prefix: str = "") -> None:
        self._db.run("DELETE FROM sync_agreements WHERE kind = ? AND instr(name, ?) = 1", kind, prefix)
