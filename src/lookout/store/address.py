"""Where this host is reached from other devices."""

from lookout.store.settings import Settings

PUBLIC_ADDRESS = "public_address"
LOCAL_ADDRESS = "local_address"
ACCOUNT_ADDRESS = "account_address"


def link_base(settings: Settings) -> str:
    """What links start with, without a last slash: the public address if there is one, else loopback."""
    return str(settings.get(PUBLIC_ADDRESS) or settings.get(LOCAL_ADDRESS, ""))


def account_base(settings: Settings) -> str:
    """For what any of the user's machines can answer: the public address of one that is always on, if any has one."""
    return str(settings.get(ACCOUNT_ADDRESS) or link_base(settings))
