"""Any service that Apprise knows, by its URL: ntfy, Telegram, Slack, mail.

These functions import much and block, so they run in a thread.
"""

import logging
import re
from typing import TYPE_CHECKING

from lookout.notifications.message import PATIENCE, Message, Undelivered
from lookout.system.errors import Refusal

if TYPE_CHECKING:
    from apprise import NotifyBase

HIDDEN = "••••"


def _service(url: str) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset

    logging.getLogger("apprise").propagate = False  # Its lines quote parts of the URL.
    asset = AppriseAsset(app_id="Lookout", app_desc="Lookout", image_url_mask="", image_url_logo="")
    return Apprise.instantiate(url, asset=asset)


def describe(url: str) -> tuple[str, str]:
    """The service's name, and as much of the URL as is safe to show: even an ntfy topic is a password."""
    scheme = re.match(r"([A-Za-z][\w+.-]{0,30})://", url)
    service = _service(url) if scheme else None
    if not scheme or service is None:
        raise Refusal(
            "invalid_url",
            f"Apprise can't read that {scheme[1]}:// URL." if scheme else "That is not an Apprise URL.",
            "Give one such as ntfys://ntfy.sh/TOPIC, tgram://BOT_TOKEN/CHAT_ID or jsons://HOST/PATH.",
        )
    if not service.enabled:
        raise Refusal(
            "invalid_url",
            f"{service.service_name} needs a package or a system that this machine lacks.",
            "Use another service.",
        )
    return str(service.service_name), f"{scheme[1].lower()}://{HIDDEN}"


def send(url: str, link: str, message: Message) -> None:
    from apprise import Apprise

    if (service := _service(url)) is None:
        raise Undelivered("Apprise can no longer read this URL.", lasting=True)
    if getattr(service, "click", True) is None:  # ntfy opens this on a tap.
        vars(service)["click"] = link
    result = Apprise(service).notify(
        f"{message.body}\n{link}".strip(), message.title, body_format="text", timeout=PATIENCE
    )
    if not result:
        said = next((entry.message for entry in result.logs()), "") or "It didn't answer in time."
        for part in sorted(re.findall(r"[^/:@?&=]{4,}", url.partition("://")[2]), key=len, reverse=True):
            said = said.replace(part, HIDDEN)
        raise Undelivered(said[:300])
