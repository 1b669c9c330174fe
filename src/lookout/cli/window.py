"""What `lookout` does with no command."""

import os
import sys

from lookout.cli import output
from lookout.cli.client import call
from lookout.cli.launch import ensure_host
from lookout.system.desktop import launch, opener

_PATIENCE = 1


def open_window(path: str = "/", query: str = "") -> None:
    ensure_host()
    opened = _open_browser(path, query)
    # A link works once, so the one that is printed is not the one that was opened.
    link = _link("local" if opened else None, path, query)
    if not output.wants_json():
        lead = (
            "Lookout is open in your browser. If it isn't, open"
            if opened
            else "Lookout is up. To sign in, open"
        )
        output.note(f"{lead} this link within ten minutes:")
    output.result({"url": link["url"], "expires": link["expires"], "opened": opened}, link["url"])
    if not (opened or link["public"] or output.wants_json()):
        port = call("public_address")["local"].rpartition(":")[2]
        output.note(
            f"From another machine, first run `ssh -L {port}:127.0.0.1:{port}` to this one; or see `lookout phone`.",
            "dim",
        )


def _link(address: str | None, path: str, query: str) -> output.Json:
    link = call("sign_in_link", address=address, path=path)
    return link | {"url": link["url"].replace("#", f"{query}#", 1)}


def _open_browser(path: str, query: str) -> bool:
    someone_elses_screen = sys.platform == "darwin" and "SSH_CONNECTION" in os.environ
    if someone_elses_screen or not (program := opener(os.environ)):
        return False
    return launch([program, _link("local", path, query)["url"]], os.environ, _PATIENCE) == 0
