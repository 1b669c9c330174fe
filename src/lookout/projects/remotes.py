"""Where a checkout was cloned from."""

import re
from pathlib import Path

from lookout.system.git import git


async def remote_of(folder: Path) -> str | None:
    """Where it was cloned from: `origin`, else its first remote. A password or token in the address is left out."""
    if not folder.is_dir():
        return None
    found = await git(folder, "config", "--local", "--get-regexp", r"^remote\..*\.url$")
    urls = dict(line.partition(" ")[::2] for line in found.text.splitlines()) if found.ok else {}
    url = urls.get("remote.origin.url") or next(iter(urls.values()), None)
    if not url:
        return None
    return re.sub(r"^(\w[\w+]*://[^:/@]*):[^/]*@", r"\1@", re.sub(r"(?i)^(https?://)[^/]*@", r"\1", url))


def identity_of(remote: str) -> str:
    """The same for a repository's SSH and HTTPS addresses."""
    address = remote.rstrip("/").removesuffix(".git").removeprefix("file://")
    parts = re.fullmatch(r"\w[\w+]*://(?:[^@/]*@)?([^:/]+)(?::\d*)?/(.*)", address) or re.fullmatch(
        r"(?:[^@/]*@)?([^:/]+):(.*)", address
    )
    return f"{parts[1]}/{parts[2].lstrip('/')}".casefold() if parts else address
