"""Puts the SDK's token on each request, and turns its errors into a connector's states."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

import httpx2
from mcp.client.oauth import Challenge, OAuthError, UserAuth

from lookout.connectors.wire.remote import words_in

Explain = Callable[[OAuthError, Challenge | None, str], Exception]
"""Given the server's last challenge, and its words."""


class Bearer(httpx2.Auth):
    def __init__(self, tokens: UserAuth, explain: Explain) -> None:
        self._tokens = tokens
        self._explain = explain
        self._descriptions: dict[str | None, str | None] = {}
        """By error code. The SDK repeats a recent failure from memory, without the server's words."""

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        challenge, words = None, ""
        try:
            async with aclosing(self._tokens.async_auth_flow(request)) as flow:
                with suppress(StopAsyncIteration):
                    request = await anext(flow)
                    while True:
                        response = yield request
                        if challenge := Challenge.from_response(response, self._tokens.server_url):
                            await response.aread()
                            words = challenge.params.get("error_description") or words_in(response.content)
                        request = await flow.asend(response)
        except OAuthError as error:
            error.description = error.description or self._descriptions.get(error.error_code)
            self._descriptions = {error.error_code: error.description}
            raise self._explain(error, challenge, " ".join(words.split())[:500]) from None
