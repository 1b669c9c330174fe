"""Between machines a subject is `lookout.<kind>.<to>.<from>`, so that NATS permissions can pin both ends."""

EVERYONE = "all"
GUEST = "guest"
"""Stands for a machine that has a join code and nothing else."""

ROSTER = "lookout.roster"
DISCONNECTS = "lookout.disconnects"
"""Lookout's own plane tells here of each connection that ends."""


def subject(kind: str, to: str = "*", sender: str = "*") -> str:
    return f"lookout.{kind}.{to}.{sender}"


def sender_of(subject: str) -> str:
    return subject.rpartition(".")[2]


def replies_to(machine: str) -> str:
    return f"_INBOX.{machine}"
