"""The one error that people and models are shown."""

import errno

DISK_FULL = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
DISK_PROBE = 2.0
"""Seconds between tries at a write that must not be lost. A durable timer needs the very disk that is full."""


class Refusal(Exception):
    """Something can't be done: a stable `code`, the cause, and what to do instead."""

    def __init__(self, code: str, message: str, next: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.next = next
        self.details = details

    def as_json(self) -> dict[str, object]:
        return {"code": self.code, "message": self.message, "next": self.next, **self.details}


def disk_full(cause: object) -> Refusal:
    return Refusal(
        "disk_full",
        f"The disk is full or can't be written ({cause}).",
        "Free some space, then try again. What was already saved is intact.",
    )


def explain(error: Exception) -> Refusal:
    """Any exception as a refusal, so that no face shows a traceback."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, OSError) and error.errno in DISK_FULL:
        return disk_full(error.strerror)
    if isinstance(error, FileNotFoundError) and str(error.strerror).startswith("No usable temporary"):
        return disk_full("no temporary folder takes a file")  # `tempfile` hides the cause.
    if isinstance(error, OSError) and error.filename:
        return Refusal(
            "file_error", f"{error.filename}: {error.strerror}.", "Check the path and its permissions."
        )
    return Refusal(
        "internal",
        f"Lookout hit an error of its own: {type(error).__name__}: {error}",
        "Try again. `lookout logs` has the details for a bug report.",
    )
