"""Getting an HTTPS address from Tailscale, through its own command."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass

from lookout.cli.output import Json
from lookout.system.errors import Refusal

_PORTS = (443, 8443, 10000)


@dataclass(frozen=True)
class Offer:
    address: str
    command: list[str] | None
    """None when the address forwards to the host already."""


def offer(local: str) -> Offer | None:
    """None without Tailscale. What it serves already is never replaced: another port is taken instead."""
    if not shutil.which("tailscale"):
        return None
    status = _ask("status")
    name = ((status.get("Self") or {}).get("DNSName") or "").rstrip(".")
    if status.get("BackendState") != "Running" or not name:
        raise Refusal(
            "tailscale_down",
            "Tailscale is installed, but this machine has no name on a tailnet.",
            "Run `tailscale up` and turn MagicDNS on; or give your proxy's address: `lookout phone https://NAME`.",
        )
    serving = _ask("serve", "status")
    addresses = {port: f"https://{name}" + (f":{port}" if port != 443 else "") for port in _PORTS}
    for port, address in addresses.items():
        handlers = (serving.get("Web") or {}).get(f"{name}:{port}", {}).get("Handlers", {})
        if handlers.get("/", {}).get("Proxy") == local:
            return Offer(address, None)
    for port, address in addresses.items():
        if str(port) not in (serving.get("TCP") or {}):
            return Offer(address, ["tailscale", "serve", "--bg", f"--https={port}", local])
    raise Refusal(
        "tailscale_full",
        "Tailscale serves other things on each of its usual ports.",
        f"Have `tailscale serve` forward a port to {local}, then run `lookout phone https://{name}:PORT`.",
    )


def serve(command: list[str]) -> None:
    """It may ask the user to turn HTTPS on for their tailnet, so it gets the terminal."""
    if subprocess.run(command, stdout=sys.stderr).returncode:
        raise Refusal(
            "tailscale_failed",
            "Tailscale didn't start forwarding.",
            "If access was denied, run `sudo tailscale set --operator=$USER`. Then run `lookout phone` again.",
        )


def _ask(*arguments: str) -> Json:
    try:
        answer = json.loads(
            subprocess.run(["tailscale", *arguments, "--json"], capture_output=True, timeout=20).stdout
        )
    except (ValueError, subprocess.TimeoutExpired):
        return {}
    return answer if isinstance(answer, dict) else {}
