"""A provider has one or more accounts. Each is a key, with a plan or a balance of its own."""

import re
from dataclasses import dataclass
from typing import Literal

from lookout.models.endpoint import Api
from lookout.models.titles import provider_title
from lookout.system.errors import Refusal

FIRST_LABEL = "default"
LABEL = r"[a-z0-9][a-z0-9_.@+-]{0,59}"


@dataclass(frozen=True, slots=True)
class Account:
    id: str
    """A new key gets a new id, so nothing learnt of the old one, or signed for it, is carried over."""
    provider: str
    label: str
    api: Api | Literal["acp"]
    source: Literal["environment", "added"]
    has_key: bool
    subscription: bool = False
    """Known to be a plan, though it reports no windows."""

    @property
    def name(self) -> str:
        return self.provider if self.label == FIRST_LABEL else f"{self.provider} ({self.label})"

    @property
    def title(self) -> str:
        return provider_title(self.provider, None if self.label == FIRST_LABEL else self.label)


def checked_label(label: str) -> str:
    label = label.strip().lower()
    if not re.fullmatch(LABEL, label):
        raise Refusal(
            "invalid_name",
            "An account's label is 1 to 60 letters, digits or any of . _ @ + -, with no spaces.",
            "Use a word such as `work`.",
        )
    return label
