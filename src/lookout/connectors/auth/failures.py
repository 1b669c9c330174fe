"""The SDK's OAuth errors in the user's words. Its own messages speak to programmers."""

from mcp.client.oauth import OAuthError, OAuthUnavailableError, PreRegistrationRequiredError

from lookout.system.errors import Refusal

_AGAIN = "Start the sign-in again."
_A_KEY = "Give the connector an API key instead."
_TELL = "Check the connector's URL, or tell whoever runs the server."
_KNOWN = {
    "access_denied": ("Access wasn't allowed.", _AGAIN),
    "expired": ("The sign-in took too long.", _AGAIN),
    "unknown_state": ("The sign-in took too long.", _AGAIN),
    "settings_changed": ("The connector changed during the sign-in.", _AGAIN),
    "metadata_not_found": ("The server offers no sign-in.", _A_KEY),
    "insecure_server_url": ("A sign-in isn't sent over plain HTTP to another machine.", "Use its HTTPS URL."),
    "pkce_not_advertised": ("The server's sign-in lacks PKCE, so it isn't safe to use.", _A_KEY),
    "resource_mismatch": ("The server's sign-in is for another address than the connector's.", _TELL),
    "iss_mismatch": ("The answer came from another issuer than the one that was asked.", _TELL),
    "iss_missing": ("The answer doesn't name its issuer, as the server said it would.", _TELL),
    "redirect_uri_mismatch": ("The answer came back to another address than the one that was given.", _TELL),
}


def words_of(error: OAuthError) -> str:
    """What the server itself said, if anything."""
    return " ".join((error.description or error.error_code or "").split())[:500]


def refusal_of(error: OAuthError) -> Refusal:
    if isinstance(error.__cause__, Refusal):  # The store's own.
        return error.__cause__
    if isinstance(error, PreRegistrationRequiredError):
        return Refusal(
            "client_needed",
            f"{error.issuer} lets no app register itself.",
            f"Register one there with the redirect URI `{error.redirect_uri}`, then sign in with its client ID.",
            redirectUri=error.redirect_uri,
        )
    said = f" It said: {words_of(error)}" if error.description else ""
    if isinstance(error, OAuthUnavailableError):
        return Refusal(
            "sign_in_unavailable",
            f"The server's sign-in can't be reached. {error}.{said}",
            "Try again later.",
        )
    message, next = _KNOWN.get(error.reason, (f"{error}.", _TELL))
    return Refusal("sign_in_failed", message + said, next)
