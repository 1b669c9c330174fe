import pytest

from tests.support.host import eventually
from tests.support.sharing import delete_agents


class Team:
    """Agents on a host, each answered from a script of its own."""

    def __init__(self, host):
        self.host = host
        self.scripts = {}
        self.chats = {}
        self.ids = {}
        host.model.script(*[self._answer] * 1000)

    def _answer(self, seen):
        steps = self.scripts.get(self.name_of(seen))
        step = steps.pop(0) if steps else "Done."
        return step(seen) if callable(step) else step

    def name_of(self, seen):
        """A subagent has no profile, so `model.script(when=…)` answers it."""
        return seen.system.partition("Your name is ")[2].partition(".")[0]

    def add(self, name, *steps, **profile):
        agent = self.host.call("create_agent", name=name, **profile)
        self.scripts[name], self.chats[name], self.ids[name] = list(steps), agent["chat"], agent["agent"]
        return agent["chat"]

    def seen(self, name):
        return [seen for seen in self.host.model.requests if self.name_of(seen) == name]

    def heard(self, name, words):
        """The agent's first request whose newest part has these words."""
        return eventually(lambda: next((each for each in self.seen(name) if words in each.last), None), words)

    def at_rest(self):
        def quiet():
            rows = self.host.call("fleet", limit=2000)["chats"]
            return not any(row["state"] in ("running", "queued", "background") for row in rows)

        eventually(quiet, "every chat to come to rest")

    def notifications(self):
        found = self.host.call("notifications", limit=500)["notifications"]
        return [each for each in found if each["chat"] in self.chats.values() and each["state"] == "sent"][
            ::-1
        ]


@pytest.fixture
def team_on():
    return Team


@pytest.fixture
def team(host):
    yield Team(host)
    delete_agents(host)
    host.call("resume")
