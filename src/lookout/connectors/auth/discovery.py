"""Finding a server's sign-in, as the SDK does but for one allowance to older servers."""

from dataclasses import replace

import httpx2
from mcp.client.oauth import (
    AuthorizationServerMetadata,
    Challenge,
    Discovery,
    OAuthError,
    OAuthSteps,
    StepContext,
)


class Steps(OAuthSteps):
    async def discover(self, ctx: StepContext, /) -> Discovery:
        """Under the 2025-03-26 revision a server is its own issuer, and some give that issuer a path. That is let
        pass only if every endpoint is on the server's own origin, which then stands as the issuer."""
        try:
            return await super().discover(ctx)
        except OAuthError as error:
            if error.reason != "issuer_mismatch":
                raise
            lenient = replace(ctx, settings=replace(ctx.settings, skip_issuer_metadata_validation=True))
            found = await super().discover(lenient)
            server = found.authorization_server
            places = (
                server.issuer,
                server.token_endpoint,
                server.authorization_endpoint,
                server.registration_endpoint,
                server.revocation_endpoint,
            )
            if any(each and httpx2.URL(each).origin != httpx2.URL(ctx.server_url).origin for each in places):
                raise
            return found


async def server_of(url: str, challenge: Challenge | None = None) -> AuthorizationServerMetadata:
    return (await Steps().discover(StepContext(server_url=url, challenge=challenge))).authorization_server


def is_published(server: AuthorizationServerMetadata) -> bool:
    """For a server that publishes nothing, the SDK guesses the endpoints of that same revision."""
    guessed = not server.model_extra and server.registration_endpoint == f"{server.issuer}/register"
    return bool(server.authorization_endpoint) and not guessed
