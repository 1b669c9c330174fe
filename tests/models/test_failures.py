import errno
import json
import socket
from datetime import UTC, datetime

import httpx2
import pytest

from lookout.models import failures
from lookout.models.endpoint import Endpoint
from lookout.models.waits import reset_wait, stated_wait

REMOTE = Endpoint("acme", "chat", "https://models.example/v1", "sk-secret-value", "ACME_API_KEY")
QUOTA = "You exceeded your current quota"
NOW = datetime(2027, 1, 1, tzinfo=UTC).timestamp()


def sort(status, error, headers=None):
    return failures.answered(REMOTE, status, json.dumps({"error": error}).encode(), headers or {})


def quotas(*ids):
    return {
        "message": QUOTA,
        "status": "RESOURCE_EXHAUSTED",
        "details": [{"violations": [{"quotaId": id} for id in ids]}],
    }


CASES = {
    "spent": [
        (
            400,
            {"type": "invalid_request_error", "message": "You have reached your specified API usage limits."},
        ),
        (402, {"type": "billing_error"}),
        (429, {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}),
        (429, {"code": "credit_balance_exhausted"}),
        (429, {"code": "organization_spend_limit_exceeded"}),
        (403, {"code": "project_spend_limit_exceeded"}),
        (429, {"code": "organization_usage_limit_exceeded"}),
        (429, {"type": "usage_limit_reached"}),
        (429, {"type": "usage_not_included"}),
        (429, quotas("RequestsPerMinute", "RequestsPerDay")),
        (429, {**quotas("RequestsPerMinute"), "message": "Quota exceeded, limit: 0, model: x"}),
        (402, {"status": "RESOURCE_EXHAUSTED"}),
        (402, {"metadata": {"error_type": "payment_required"}}),
        (403, {"code": 403, "message": "Key limit exceeded (total limit)"}),
        (429, {"type": "rate_limit_error"}, {"anthropic-ratelimit-unified-5h-status": "rejected"}),
    ],
    "rate_limit": [
        (429, {"code": "slow_down"}),
        (429, quotas("RequestsPerMinute")),
        (429, {"message": QUOTA, "status": "RESOURCE_EXHAUSTED"}),
        (429, {"code": "rate_limit_exceeded", "message": "Raise your spend limit for more."}),
        (402, {"metadata": {"error_type": "payment_required"}}, {"retry-after": "5"}),
        (429, {"type": "rate_limit_error"}, {"anthropic-ratelimit-unified-overage-status": "rejected"}),
        (429, "too many requests"),
    ],
    "overload": [
        (503, {"code": "slow_down"}),
        (502, {"metadata": {"error_type": "provider_overloaded"}}),
        (503, {"message": "Loading model", "type": "unavailable_error"}),
        (529, {"type": "overloaded_error"}, {"x-should-retry": "false"}),
        (400, {"message": "Try later"}, {"x-should-retry": "true"}),
        (408, {}),
        (500, None),
    ],
    "sign_in": [(401, "Unauthorized"), (403, {"type": "permission_error"})],
    "overflow": [
        (400, {"type": "exceed_context_size_error"}),
        (400, {"metadata": {"error_type": "context_length_exceeded"}}),
        (400, {"message": "This model's maximum context length is 8192 tokens."}),
        (400, {"message": "Provider returned error", "metadata": {"raw": "prompt is too long"}}),
        (500, {"message": "the request exceeds the available context size"}),
        (413, {"type": "request_too_large"}),
    ],
    "rejected": [
        (400, {"code": "invalid_encrypted_content"}),
        (403, {"metadata": {"flagged_input": "…"}}),
        (404, {"code": "model_not_found"}),
        (500, {"message": "Never again"}, {"x-should-retry": "false"}),
        (400, {"code": [], "details": 7, "metadata": "odd", "message": {"deep": 1}}),
    ],
}


@pytest.mark.parametrize("kind", CASES)
def test_errors_are_sorted_by_their_fields_before_their_words(kind):
    for case in CASES[kind]:
        assert sort(*case).kind == kind, case


def test_other_wrappings():
    wrapped = json.dumps([{"error": quotas("RequestsPerDay")}]).encode()
    assert failures.answered(REMOTE, 429, wrapped, {}).kind == "spent"
    flat = {"type": "error", "code": "rate_limit_exceeded", "message": "Please try again in 250ms."}
    found = failures.answered(REMOTE, 200, flat, {})
    assert (found.kind, found.retry_after) == ("rate_limit", 0.25)
    page = failures.answered(REMOTE, 502, b"<html><h1>Bad\n gateway</h1>" + b"x" * 9000, {})
    assert page.words.startswith("Bad gateway") and len(page.words) == failures.LONGEST_WORDS


def test_a_wrong_key_says_where_to_change_it_and_is_never_repeated():
    found = sort(401, {"message": "Incorrect API key provided: sk-secret-value"})
    assert (found.message, found.words) == ("acme refused the key.", "Incorrect API key provided: [key]")
    assert "lookout provider add acme" in found.next and "ACME_API_KEY" in found.next
    assert "sk-secret" not in repr(REMOTE)


@pytest.mark.parametrize(
    ("headers", "error", "seconds"),
    [
        ({"retry-after-ms": "1500", "retry-after": "9"}, {}, 1.5),
        ({"retry-after": "0.5"}, {}, 0.5),
        ({"retry-after": "Fri, 01 Jan 2027 00:01:00 GMT"}, {}, 60),
        ({"retry-after": "Thu, 31 Dec 2026 00:00:00 GMT"}, {}, 0),
        ({"retry-after": "soon", "retry-after-ms": "nan"}, {}, None),
        ({}, {"details": [{"retryDelay": "34.5s"}]}, 34.5),
        ({}, {"resets_at": NOW + 900}, 900),
        ({}, {"message": "Try again in 20 seconds."}, 20),
    ],
)
def test_a_stated_wait(headers, error, seconds):
    assert stated_wait(headers, error, NOW) == seconds


def test_the_last_used_up_limit_sets_the_wait():
    def wait(prefix, **fields):
        return reset_wait(
            {prefix + name.replace("_", "-"): str(value) for name, value in fields.items()}, {}, NOW
        )

    assert (
        wait(
            "x-ratelimit-", remaining_tokens=0, reset_tokens="6m0s", remaining_requests=3, reset_requests="1h"
        )
        == 360
    )
    assert wait("x-ratelimit-", remaining_tokens=0, reset_tokens=-1) is None
    assert wait("x-ratelimit-", remaining=0, reset=int(NOW + 8) * 1000) == 8
    assert wait("anthropic-ratelimit-", tokens_remaining=0, tokens_reset="2027-01-01T00:00:30Z") == 30
    windows = {"5h_status": "rejected", "5h_reset": NOW + 5, "7d_status": "rejected", "7d_reset": NOW + 70}
    assert wait("anthropic-ratelimit-unified-", **windows) == 70
    assert wait("x-codex-", primary_used_percent=100, primary_reset_at=NOW + 4, secondary_used_percent=9) == 4


def connect_error(*causes):
    """As the client raises it, after trying each of a host's addresses."""
    error = httpx2.ConnectError("All connection attempts failed")
    error.__cause__ = OSError("All connection attempts failed")
    error.__cause__.__cause__ = ExceptionGroup("attempts", causes) if len(causes) > 1 else causes[0]
    return error


def test_offline_means_this_machine_has_no_network(monkeypatch):
    no_route, refused = OSError(errno.ENETUNREACH, "Network is unreachable"), OSError(errno.ECONNREFUSED, "")
    no_name = socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    def kind(*causes, endpoint=REMOTE):
        return failures.unreachable(endpoint, connect_error(*causes)).kind

    assert kind(no_route, no_route) == kind(socket.gaierror(socket.EAI_AGAIN, "Try again")) == "offline"
    assert kind(no_route, refused) == kind(refused) == "network"
    for host in ("localhost", "127.0.0.2", "[::1]"):
        assert kind(no_route, endpoint=Endpoint("local", "chat", f"http://{host}:1/v1")) == "network"
    for connected, expected in ((True, "network"), (False, "offline")):
        monkeypatch.setattr(failures, "_has_interface", lambda connected=connected: connected)
        assert kind(no_name) == expected
