"""Looks through a folder that is in use, where files and folders may go meanwhile."""

import os
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path


def found_in(folder, pattern="*"):
    """The files and folders of that name, at any depth."""
    return [
        Path(parent, name)
        for parent, folders, files in os.walk(folder)
        for name in folders + files
        if fnmatch(name, pattern)
    ]


def bytes_in(folder, *, without=None):
    """All that its files hold, leaving out the folders called `without`."""
    held = []
    for path in found_in(folder):
        with suppress(FileNotFoundError):
            if path.is_file() and without not in path.parts:
                held.append(path.read_bytes())
    return b"".join(held)
