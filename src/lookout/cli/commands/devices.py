"""Signing a phone in, and seeing what is signed in."""

import shlex
import sys
from typing import Annotated

import typer

from lookout.cli import output, tailscale
from lookout.cli.arguments import Yes, confirm
from lookout.cli.client import call
from lookout.cli.launch import ensure_host
from lookout.cli.tables import listing
from lookout.cli.wording import ago
from lookout.system.errors import Refusal

_MARGIN = 2

devices = typer.Typer(help="List the browsers that are signed in, and the tokens.")


@devices.callback(invoke_without_command=True)
def _list(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    ensure_host()
    listed = call("devices")
    rows = [
        [each["id"][:8], each["name"], each["kind"], ago(each["created"]), ago(each["seen"])]
        for each in listed["devices"]
    ]
    listing(listed, ["id", "name", "kind", "added", "last used"], rows, "Nothing is signed in.")


@devices.command()
def revoke(device: Annotated[str, typer.Argument(help="Its id, or the start of it.")]) -> None:
    """Sign a browser out, or end a token."""
    ensure_host()
    output.result(call("revoke_device", device=device), "Revoked. Whatever it had open is closed.")


def phone(
    url: Annotated[str | None, typer.Argument(help="The HTTPS address that forwards to this host.")] = None,
    no_test: Annotated[bool, typer.Option("--no-test", help="Store it without trying it.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Stop answering to the public address.")] = False,
    yes: Yes = False,
) -> None:
    """Set this host's public address, check it, and print a QR code that signs a phone in."""
    ensure_host()
    if off:
        words = "Lookout now answers on this machine only. Turn your proxy or `tailscale serve` off too."
        return output.result(call("set_public_address", address=None), words)
    known = call("public_address")
    address = url or known["address"] or _from_tailscale(known["local"], yes)
    if not (no_test or output.wants_json()):
        output.note(f"Checking that {address} reaches this host…", "dim")
    try:
        address = call("set_public_address", address=address, check=not no_test)["address"]
    except Refusal as refusal:
        if refusal.code == "address_unreachable":
            refusal.next += " If only this machine can't reach that address, add --no-test."
        raise
    link = call("sign_in_link", address="public")
    if not output.wants_json():
        _print_qr(link["qr"])
        output.note("Scan this with your phone, or open the link. It works once, within ten minutes.")
    return output.result({"address": address, "url": link["url"], "expires": link["expires"]}, link["url"])


def _from_tailscale(local: str, yes: bool) -> str:
    if not (offer := tailscale.offer(local)):
        raise Refusal(
            "no_public_address",
            f"A phone needs an HTTPS address that forwards to {local}.",
            "Either install Tailscale here and on the phone, and run `lookout phone` again. Or set up a reverse "
            f"proxy, such as `caddy reverse-proxy --from NAME --to {local}`, and run `lookout phone https://NAME`.",
        )
    if offer.command:
        command = shlex.join(offer.command)
        confirm(
            f"This runs `{command}`, so that the devices on your tailnet reach Lookout at {offer.address}.",
            yes,
        )
        tailscale.serve(offer.command)
    return offer.address


def _print_qr(rows: list[list[bool]]) -> None:
    """Two rows to a line; on a terminal, black on white whatever its own colours are."""
    if not sys.stderr.encoding.lower().startswith("utf"):
        return
    side, blank = [False] * _MARGIN, [[False] * (len(rows) + 2 * _MARGIN)]
    padded = blank * _MARGIN + [side + row + side for row in rows] + blank * (_MARGIN + 1)
    on, off = ("\x1b[30;107m", "\x1b[0m") if output.has_cursor(sys.stderr) else ("", "")
    for upper, lower in zip(padded[::2], padded[1::2], strict=True):
        line = "".join(" ▄▀█"[2 * top + bottom] for top, bottom in zip(upper, lower, strict=True))
        print(f"{on}{line}{off}", file=sys.stderr)
