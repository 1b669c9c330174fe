"""Reads a file that an agent wants to attach, unless it is Lookout's state or a credential."""

import base64
import re
from pathlib import Path

from lookout.chats.attachments import LARGEST_ATTACHMENT
from lookout.chats.files import open_regular
from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from lookout.system.text import decode, is_binary
from lookout.tools.paths import locate

_FOLDERS = {
    ".ssh",
    ".aws",
    ".gnupg",
    ".kube",
    ".docker",
    ".azure",
    "gcloud",
    "keychains",
    "keyrings",
    ".password-store",
}
_NAMES = re.compile(
    r"(.*\.)?env(rc)?(\.(?!example$|sample$|template$|[jt]s$|d\.ts$).*)?|\.?(secrets?|credentials?|tokens?|auth)(\.(json|ya?ml|toml|txt|ini))?"
    r"|[._]netrc|\.(npmrc|pypirc|pgpass|git-credentials|htpasswd)|hosts\.yml|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|cookies"
    r"|.*\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate|tfvars)",
    re.IGNORECASE,
)
_TOKENS = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY|\b(?:sk-[\w-]{20}|[sr]k_live_\w{16}|gh[opsur]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}"
    r"|xox[abprs]-[\w-]{10}|A[KS]IA[0-9A-Z]{16}|AIza[\w-]{35}|npm_\w{36}|hf_\w{30}|whsec_[\w+/]{24}|lookout_[\w-]{43}"
    r"|eyJ[\w-]{10,2000}\.eyJ[\w-]{10})"
)


def attachable(path: str, folder: Path, home: Path, own: Path, redactor: Redactor) -> Json:
    """An upload for `delegate`. `own` is the agent's folder, the one part of `home` that it may send. Blocks."""
    real = locate(folder, path)
    work = (own, home / "worktrees", home / "projects", home / "scratch")
    if real.is_relative_to(home) and not any(map(real.is_relative_to, work)):
        raise _refusal(path, "is part of Lookout's own state")
    for each in (Path(path), real):  # A link counts as what it points to, too.
        if _NAMES.fullmatch(each.name) or _FOLDERS & {part.casefold() for part in each.parts}:
            raise _refusal(path, "looks like a credential")
    with open_regular(real) as file:
        data = file.read(LARGEST_ATTACHMENT + 1)
    if _TOKENS.search(redactor.text(data.decode("latin-1") if is_binary(data) else decode(data))):
        raise _refusal(path, "holds a key or a token")
    return {"name": Path(path).name, "data": base64.b64encode(data).decode()}


def _refusal(path: str, why: str) -> Refusal:
    return Refusal(
        "not_attachable", f"{path} {why}, so it can't be attached.", "Nothing was started. Leave it out."
    )
