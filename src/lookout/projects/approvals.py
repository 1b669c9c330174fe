"""What a project's files ask to run, runs on this machine only once the user has approved exactly that.

An approval names a subject, such as `worktree`, and the fingerprint of what was read. Operations that
approve must be closed to models.
"""

import hashlib
import json
from typing import Literal

from lookout.store.database import Database
from lookout.store.events import Events
from lookout.system.errors import Refusal

Trust = Literal["none", "approved", "unapproved", "changed", "invalid"]
"""`none`: it asks for nothing. `changed`: an earlier version was approved. `invalid`: it has an error."""


def fingerprint_of(content: object) -> str:
    """Of the meaning, so that line ends, comments and the order of keys don't ask for a new approval."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


class Approvals:
    def __init__(self, db: Database, events: Events) -> None:
        self._db = db
        self._events = events

    def trust(self, project: str, subject: str, fingerprint: str) -> Trust:
        sql = "SELECT fingerprint FROM approvals WHERE project = ? AND subject = ?"
        approved = self._db.value(sql, project, subject)
        return "approved" if approved == fingerprint else "changed" if approved else "unapproved"

    def approve(self, project: str, subject: str, *, seen: str, current: str | None) -> None:
        """`seen` is the fingerprint that the user was shown, and `current` that of what is there now."""
        if seen != current:
            raise Refusal(
                "stale_fingerprint",
                "That fingerprint is not the one of what the file holds now, so nothing was approved.",
                "Read it again, in the project's settings or with `projects`, and approve what it shows.",
            )
        self._db.insert(
            "approvals", {"project": project, "subject": subject, "fingerprint": seen}, replace=True
        )
        self._events.changed("project", project)

    def withdraw(self, project: str, subject: str) -> None:
        self._db.run("DELETE FROM approvals WHERE project = ? AND subject = ?", project, subject)

    def forget(self, project: str) -> None:
        self._db.run("DELETE FROM approvals WHERE project = ?", project)
