"""Sorts whatever goes wrong with a request into a `ModelFailure`.

Structured fields decide first, then a few known phrases, then the status: providers reuse each other's
words for different things, and send spent credit as 400, 402, 403 or 429.
"""

import errno
import re
import socket
import ssl
import time
from collections.abc import Iterator

import psutil

from lookout.models.endpoint import Endpoint
from lookout.models.loose import count, parsed, record, records, string
from lookout.models.model import FailureKind, ModelFailure
from lookout.models.titles import provider_title
from lookout.models.waits import reset_wait, stated_wait
from lookout.system.shapes import Json

LONGEST_WORDS = 600
_MARKS: dict[FailureKind, str] = {
    "overflow": "context_length_exceeded exceed_context_size_error model_context_window_exceeded "
    "request_too_large",
    "spent": "billing_error payment_required insufficient_quota credit_balance_exhausted usage_limit_reached "
    "usage_not_included enforced_spend_limit_reached organization_spend_limit_exceeded "
    "project_spend_limit_exceeded organization_usage_limit_exceeded billing_hard_limit_reached",
    "sign_in": "authentication_error invalid_api_key api_key_invalid unauthenticated",
    "rate_limit": "rate_limit_error rate_limit_exceeded",
    "overload": "overloaded_error server_is_overloaded provider_overloaded unavailable",
}
_BAD_REQUEST = {
    "invalid_request_error",
    "invalid_argument",
    "invalid_prompt",
    "invalid_value",
    "not_found_error",
}
_SPENT = re.compile(
    r"credit balance|spend(ing)? (limit|cap)|usage limits?\b|insufficient (credit|balance|funds)"
    r"|(key|credit|budget) limit|budget has been exceeded|credits are depleted|out of credits",
    re.I,
)
_OVERFLOW = re.compile(
    r"(prompt|input) is too long|exceeds? (the )?(\w+ ){0,2}context (window|size|length|limit)"
    r"|input token count.*exceeds the maximum|maximum (context|prompt) length|context.length.exceeded"
    r"|greater than the context length|reduce the length of the messages|exceeded model token limit"
    r"|context window exceeds|context size has been exceeded|longer than the maximum model length",
    re.I,
)
_TOLD: dict[FailureKind, tuple[str, str]] = {
    "rate_limit": ("{name} is limiting the rate of requests", "Wait a little, then retry."),
    "spent": (
        "The credit or quota at {name} is used up",
        "Add credit or raise the limit there, wait for it to reset, or choose another model.",
    ),
    "overload": ("{name} is overloaded or has a fault", "Retry in a while, or choose another model."),
    "sign_in": (
        "{name} refused the key",
        "Enter a working key in Settings or with `lookout provider add {name}`, then retry.",
    ),
    "overflow": (
        "The conversation is too long for this model at {name}",
        "Compact the chat, or choose a model with a larger context window.",
    ),
    "network": (
        "The connection to {name} at {url} failed",
        "Check that the server is up and that its address is right, then retry.",
    ),
    "offline": ("This machine has no network, so {name} can't be reached", "Connect it to a network."),
    "stalled": ("{name} stopped answering", "Retry, or choose another model."),
    "rejected": (
        "{name} refused the request",
        "Change what it objects to or choose another model, then retry.",
    ),
}


def failure(
    kind: FailureKind, endpoint: Endpoint, words: str = "", headers: dict[str, str] | None = None
) -> ModelFailure:
    name, label = endpoint.provider, endpoint.account
    cause = _TOLD[kind][0].format(name=provider_title(name, label), url=endpoint.base_url)
    move = _TOLD[kind][1].format(name=f"{name} --account {label}" if label else name)
    if kind == "sign_in" and not endpoint.key:
        cause = f"{provider_title(name)} wants a key, and has been given none"
    if kind == "sign_in" and endpoint.key_variable:
        move = f"{move[:-1]}; or correct {endpoint.key_variable} and restart the host."
    if endpoint.key and len(endpoint.key) > 3:
        words = words.replace(endpoint.key, "[key]")
    words = " ".join(words.encode(errors="replace").decode().split())[:LONGEST_WORDS]
    return ModelFailure(kind, f"{cause}.", move, words, headers=headers or {})


def is_error(event: Json) -> bool:
    """Whether an event or a body that came with status 200 reports a failure."""
    marks = (event.get("type"), event.get("object"))
    return bool(event.get("error")) or "error" in marks or "response.failed" in marks


def answered(endpoint: Endpoint, status: int, body: bytes | Json, headers: dict[str, str]) -> ModelFailure:
    """The failure that a server reported, by its status or inside a stream."""
    error = _error_in(body)
    if status == 200:
        status = count(error.get("code"))
    words = " ".join(
        filter(None, [string(error.get("message")), string(record(error.get("metadata")).get("raw"))])
    )
    kind = _by_fields(error, words, status, headers) or _by_words(words, status) or _by_status(error, status)
    if kind in ("overload", "rejected") and not _marks(error) & set(_MARKS["overload"].split()):
        advice: dict[str, FailureKind] = {"true": "overload", "false": "rejected"}
        kind = advice.get(headers.get("x-should-retry", ""), kind)
    found = failure(kind, endpoint, words or (f"HTTP {status}" if status else ""), headers)
    if status == 404 or 300 <= status < 400:
        found.message = (
            f"{provider_title(endpoint.provider)} has no such model, or {endpoint.base_url} is not its API."
        )
        found.next = (
            "Check the model's name and the provider's address, in Settings or with `lookout models`."
        )
    now = time.time()
    found.retry_after = stated_wait(headers, error, now)
    if found.retry_after is None and kind in ("rate_limit", "spent"):
        found.retry_after = reset_wait(headers, error, now)
    return found


def _error_in(body: bytes | Json) -> Json:
    value = parsed(body) if isinstance(body, bytes) else body
    if value is None and isinstance(body, bytes):
        value = re.sub(r"<[^<>]*>", " ", body.decode(errors="replace"))
    if isinstance(value, list) and value:
        value = value[0]
    for wrapper in ("response", "error", "detail"):
        value = record(value).get(wrapper) or value
    return value if isinstance(value, dict) else {"message": str(value)}


def _marks(error: Json) -> set[str]:
    values = [error.get("type"), error.get("code"), error.get("status")]
    values += [
        record(error.get("details")).get("error_code"),
        record(error.get("metadata")).get("error_type"),
    ]
    values += [detail.get("reason") for detail in records(error.get("details"))]
    return {string(value).lower() for value in values}


def _by_fields(error: Json, words: str, status: int, headers: dict[str, str]) -> FailureKind | None:
    details = records(error.get("details"))
    quotas = " ".join(
        string(one.get("quotaId")) for each in details for one in records(each.get("violations"))
    )
    if "PerDay" in quotas or (status == 429 and re.search(r"limit: 0(?![\d.,]\d|\d)", words)):
        return "spent"
    if "PerMinute" in quotas or (status == 402 and "retry-after" in headers):
        return "rate_limit"
    plan = (value for name, value in headers.items() if re.search(r"unified(-\d+[hd])?-status$", name))
    if status == 402 or (status == 429 and "rejected" in plan):
        return "spent"
    marks = _marks(error)
    return next((kind for kind, known in _MARKS.items() if marks.intersection(known.split())), None)


def _by_words(words: str, status: int) -> FailureKind | None:
    if status != 401 and _SPENT.search(words):
        return "spent"
    return "overflow" if status != 429 and _OVERFLOW.search(words) else None


def _by_status(error: Json, status: int) -> FailureKind:
    marks = _marks(error)
    if not 300 <= status < 600:  # An error inside a stream, with no status of its own.
        if marks & {"slow_down", "resource_exhausted"}:
            return "rate_limit"
        return "rejected" if marks & _BAD_REQUEST else "overload"
    moderated = "flagged_input" in record(error.get("metadata"))
    if status in (401, 403) and not moderated:
        return "sign_in"
    kinds: dict[int, FailureKind] = {408: "overload", 409: "overload", 413: "overflow", 429: "rate_limit"}
    return kinds.get(status, "overload" if status >= 500 and status != 501 else "rejected")


def unreachable(endpoint: Endpoint, error: BaseException) -> ModelFailure:
    """The failure behind a connection that could not be made or kept."""
    causes = list(_root_causes(error))
    if not endpoint.is_loopback and all(map(_means_offline, causes)):
        return failure("offline", endpoint, str(causes[0]))
    refused = any(isinstance(cause, ConnectionRefusedError) for cause in causes)
    words = "Connection refused" if refused else str(error) or str(causes[0]) or type(error).__name__
    found = failure("network", endpoint, words)
    if isinstance(causes[0], ssl.SSLCertVerificationError):
        found.next = "If the server's certificate is your own, name it in SSL_CERT_FILE and restart the host."
    return found


def _root_causes(error: BaseException) -> Iterator[BaseException]:
    """One for each address that was tried."""
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _root_causes(inner)
    elif getattr(error, "errno", None) is None and (cause := error.__cause__ or error.__context__):
        yield from _root_causes(cause)
    else:
        yield error


def _means_offline(cause: BaseException) -> bool:
    if isinstance(cause, socket.gaierror):
        return cause.errno == socket.EAI_AGAIN or not _has_interface()
    return isinstance(cause, OSError) and cause.errno in (errno.ENETUNREACH, errno.ENETDOWN)


def _has_interface() -> bool:
    """Whether anything but loopback is up, with an address that reaches beyond its own link."""
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    return any(
        found.family in (socket.AF_INET, socket.AF_INET6)
        and not found.address.startswith(("127.", "::1", "169.254.", "fe80:"))
        for name, addresses in psutil.net_if_addrs().items()
        if name in up
        for found in addresses
    )
