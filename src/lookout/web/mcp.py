"""What the MCP server needs of the door: the user's own tokens, and the address that a request came to."""

from typing import TYPE_CHECKING

from lookout.mcp_server.gateway import Gateway, Guest
from lookout.mcp_server.toolset import Admit, Toolset
from lookout.operations.caller import USER
from lookout.web.address import LOOPBACK_HOST, Address
from lookout.web.credentials import Credentials

if TYPE_CHECKING:
    from starlette.requests import HTTPConnection


def own_tokens(credentials: Credentials, gateway: Gateway) -> Admit:
    def admit(token: str, resource: str) -> Toolset | None:
        if not (credential := credentials.find("token", token)):
            return None
        credentials.touch(credential)
        caller = USER.model_copy(update={"over_mcp": True})
        return Guest(
            gateway, caller, credential.id, lambda: () if credentials.stands(credential.id) else None
        )

    return admit


def origin_of(address: Address, request: "HTTPConnection") -> str:
    """The guard has passed `Host`. A proxy may have rewritten it to loopback, but then says that it forwards."""
    host = request.headers["host"].lower()
    forwarded = any(name in request.headers for name in ("forwarded", "x-forwarded-for", "x-forwarded-host"))
    if address.public and (forwarded or not LOOPBACK_HOST.fullmatch(host)):
        return address.public
    return f"http://{host}"
