"""A model that carries out the orders in what it reads, and fails now and then."""

import itertools
import random
import re

from tests.support.model_server import ModelServer, call, fail, say

ORDER = re.compile(r"<(run|commit|delegate|tell) ?([^>]*)>")
FAULTS = (fail("overload"), fail("drop"), fail("rate_limit", retry_after=1), fail("overload", in_stream=True))
_numbers = itertools.count()


class Actor(ModelServer):
    """Each call carries a token that was never used before, so whatever shows twice was doubled by the host."""

    def __init__(self, seed, ledger):
        super().__init__()
        self.fault_rate = 0.1
        self._chance = random.Random(seed)
        self._ledger = ledger
        ledger.touch()

    def step_for(self, seen):
        scripted = super().step_for(seen)
        self.requests.clear()
        self.helper_requests.clear()
        if scripted != "Done.":
            return scripted
        if self._chance.random() < self.fault_rate:
            return self._chance.choice(FAULTS)
        spoke = max((index for index, item in enumerate(seen.items) if item.role == "assistant"), default=-1)
        said = "\n".join(item.text for item in seen.items[spoke + 1 :] if item.kind == "text")
        calls = [self._call(*order) for order in ORDER.findall(said)[:8]]
        return say("On it.", *calls) if calls else "Done."

    def _call(self, order, what):
        token = f"token{next(_numbers)}x"
        noted = f"echo {token} >> {self._ledger}"
        if order == "run":
            return call("Bash", command=f"{noted}; sleep 0.1")
        if order == "commit":
            return call(
                "Bash", command=f"{noted}; echo {token} > {what} && git add {what} && git commit -qm Add"
            )
        if order == "tell":
            return call("Steer", to=what, message=token)
        machine, _, project = what.partition(" ")
        return call("Delegate", machine=machine, project=project, prompt=f"{token} <run>", title=token[5:])
