"""What a caller hears when the plane, or a machine on it, is away."""

from collections.abc import Iterator
from contextlib import contextmanager

from lookout.system.errors import Refusal

PLANE_UNREACHABLE = "plane_unreachable"


def plane_unreachable(cause: object = None) -> Refusal:
    return Refusal(
        PLANE_UNREACHABLE,
        f"The control plane can't be reached{f' ({cause})' if cause else ''}.",
        "Try again when it is back. `lookout plane status` says more.",
    )


def unreachable(name: str, why: str = "is offline") -> Refusal:
    return Refusal(
        "lookout_unreachable", f"{name} {why}.", "Call again in a moment, or once that machine is back."
    )


def stands_alone(name: str) -> Refusal:
    return Refusal(
        "stands_alone",
        f"{name} stands alone: it is on no control plane.",
        "Start one with `lookout plane up` on a machine that is always on, or join one with `lookout up --join CODE`.",
    )


def in_words(error: BaseException) -> str:
    if isinstance(error, TimeoutError):
        return "it gave no answer"
    if isinstance(error, ConnectionRefusedError):
        return "nothing listens there"
    if type(error).__name__ in ("ServiceUnavailableError", "NoStreamResponseError"):
        return "JetStream doesn't answer"
    said = getattr(error, "description", None) or getattr(error, "strerror", None) or str(error)
    return str(said).removeprefix("nats: ").strip("' ") or type(error).__name__


@contextmanager
def plane_errors() -> Iterator[None]:
    """Raise what NATS raises as `plane_unreachable`. A write that ends so may have been stored."""
    from nats.errors import Error

    try:
        yield
    except (Error, TimeoutError, ConnectionError) as error:
        raise plane_unreachable(in_words(error)) from error
