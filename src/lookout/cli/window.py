"""What `lookout` does with no command."""

from lookout.cli import output
from lookout.cli.client import call
from lookout.cli.launch import ensure_host


def open_window() -> None:
    ensure_host()
    url = call("status")["url"]
    output.result({"url": url}, f"Lookout is up at {url}")
