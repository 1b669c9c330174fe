"""This machine's small named values."""

import json
from typing import Any

from lookout.store.database import Database


class Settings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: str, default: Any = None) -> Any:
        stored = self._db.kept.value("SELECT value FROM settings WHERE name = ?", name)
        return default if stored is None else json.loads(stored)

    def forget(self, prefix: str, value: object) -> None:
        """Remove each one whose name starts with `prefix` and which has this value."""
        self._db.run("DELETE FROM settings WHERE instr(name, ?) = 1 AND value = ?", prefix, json.dumps(value))

    def set(self, name: str, value: object) -> None:
        """Store a JSON value; None removes it."""
        if value is None:
            self._db.run("DELETE FROM settings WHERE name = ?", name)
        else:
            self._db.insert("settings", {"name": name, "value": json.dumps(value)}, replace=True)
