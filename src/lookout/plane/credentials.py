"""What signs a machine in to the user's own NATS, as the text of the file that they gave."""

import re
from typing import Any

from lookout.system.errors import Refusal

_SEED = re.compile(r"^SU[A-Z2-7]{56}$", re.MULTILINE)


def sign_in_with(text: str | None) -> dict[str, Any]:
    """A `.creds` file, an nkey seed, `user:password` or a token, as the client's options."""
    from nats.aio.client import RawCredentials

    lines = [line.strip() for line in (text or "").splitlines()]
    lines = [line for line in lines if line and not line.startswith("#")]
    clean = "\n".join(lines) + "\n"
    if not lines:
        return {}
    if seed := _SEED.search(clean):
        if "BEGIN NATS USER JWT" in clean:
            return {"user_credentials": RawCredentials(clean)}
        return {"nkeys_seed_str": seed[0]}
    if len(lines) > 1:
        raise Refusal(
            "bad_credentials",
            "Those are not NATS credentials.",
            "Give a .creds file, or a file with one line: an nkey seed, user:password, or a token.",
        )
    user, colon, password = lines[0].partition(":")
    return {"user": user, "password": password} if colon else {"token": user}
