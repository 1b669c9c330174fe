"""Seeded rounds of work and harm. Each round gives the hosts input while one of them is killed.

The seed fixes what is asked and when the harm comes. Where each host is at that moment is left to the machine.
"""

import random
import resource
import threading
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import httpx2
from standardwebhooks import Webhook

from tests.support.host import PATIENCE, Refused, make_repository

INPUTS_A_ROUND = 3
HARMS = ("kill", "clock jump", "kill", "full disk", "kill")
"""By turns. Each comes with a kill."""
AT_REST = ("done", "stopped")
TRY_AGAIN = ("disk_full", "lookout_unreachable", "plane_unreachable")


class Site:
    """One machine, with its agent and project."""

    def __init__(self, host, agent):
        self.host, self.name, self.agent = host, host.name, agent
        self.project = make_repository(host.user_home / f"work-of-{agent}")
        host.call("create_project", folder=str(self.project))
        self.chat = host.call("create_agent", name=agent)["chat"]
        host.call("set_limits", agent=agent, hourTurns=None, dayTokens=None, turnTokens=None)
        routine = partial(host.call, "create_routine", agent=agent, prompt="<run>")
        routine(name="Patrol", schedule={"everyMinutes": 15})
        self.hook = routine(name="Alerts", schedule={"webhook": {}})
        self.ahead = 0
        """Seconds by which its clock has been moved."""


class Torture:
    def __init__(self, seed, hosts):
        self.chance = random.Random(seed)
        self.sites = [Site(host, agent) for host, agent in zip(hosts, ("Ada", "Bud"), strict=True)]
        self.hosts = hosts
        self.acknowledged, self.merged, self.seen = set(), {}, Counter()
        self._unanswered, self._branches, self._count = [], [], 0

    def round(self):
        victim = self.chance.choice(self.hosts)
        harm = HARMS[self.seen["kill"] % len(HARMS)]
        self._unanswered += [self._new_input() for _ in range(INPUTS_A_ROUND)]
        if harm == "clock jump":
            self.jump(self.chance.choice((20, 900, 7200)))
        if harm == "full disk":
            resource.prlimit(victim.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        killer = threading.Timer(self.chance.uniform(0, 0.3) * self.chance.choice((1, 5)), victim.kill)
        killer.start()
        self.offer()
        killer.join()
        victim.start()
        self.seen.update({"kill", harm})

    def offer(self):
        """As a careful client would: the same input, under the same id, until it is answered."""
        waiting, self._unanswered = self._unanswered, []
        for send in waiting:
            try:
                send()
            except Refused as refusal:
                if refusal.code not in TRY_AGAIN:
                    raise
                self._unanswered.append(send)
            except (OSError, ValueError, httpx2.TransportError):  # The host died before it answered.
                self._unanswered.append(send)

    def jump(self, seconds):
        for host in self.hosts:
            host.advance(seconds)
        for site in self.sites:
            site.ahead += seconds

    def calm_down(self):
        """Ends the harm, and does what a chat asks of its user: a retry after a full disk or too many restarts."""
        for host in self.hosts:
            host.model.fault_rate = 0
        for site in self.sites:
            for routine in site.host.call("routines", agent=site.agent)["routines"]:
                if routine["name"] == "Patrol":
                    site.host.call("delete_routine", routine=routine["routine"])
        deadline, quiet = time.monotonic() + PATIENCE + self._count, 0
        while quiet < 3:
            self.offer()
            busy = [row for site in self.sites for row in self._tend(site)] + self._unanswered
            assert time.monotonic() < deadline, f"Stuck: {busy}"
            quiet = 0 if busy else quiet + 1
            self.jump(130)
            time.sleep(0.2)

    def _tend(self, site):
        rows = site.host.call("fleet", limit=2000, machine=site.name)["chats"]
        busy = [row for row in rows if row["state"] not in AT_REST]
        for row in busy:
            if row["state"] in ("failed", "held") and row["error"]["code"] in ("disk_full", "restart_loop"):
                with suppress(Refused):  # Other mail has woken it meanwhile.
                    site.host.call("retry", chat=row["chat"])
        hook = site.host.call("routine", routine=site.hook["routine"])
        busy += site.host.call("waiting_mail")["machines"]
        return busy + [hook] * bool(hook["running"] or hook["webhook"]["waiting"])

    def _new_input(self):
        self._count += 1
        token, (site, other) = f"input{self._count}x", self.chance.sample(self.sites, 2)
        kind = self.chance.choice(("run", "tell", "delegate", "webhook", "branch", "merge"))
        if kind == "webhook":
            return partial(self._post, site, token)
        if kind == "merge" and self._branches:
            return partial(self._merge, *self._branches.pop(0))
        if kind == "branch":
            return partial(self._branch, site, token)
        orders = {"tell": f"<tell {other.agent}>", "delegate": f"<delegate {other.name} {other.project}>"}
        return partial(self._steer, self.chance.choice(self.hosts), site, token, orders.get(kind, "<run>"))

    def _steer(self, through, site, token, order):
        through.call("steer", chat=site.chat, machine=site.name, message=f"{token} {order}", requestId=token)
        self.acknowledged.add(token)

    def _branch(self, site, token):
        chat = site.host.delegate(site.project, f"{token} <commit {token}>", worktree=True, requestId=token)
        self.acknowledged.add(token)
        self._branches.append((site, chat, token))

    def _merge(self, site, chat, token):
        try:
            answer = site.host.call("merge_worktree", chat=chat, requestId=f"merge {token}")
        except Refused as refusal:
            if refusal.code == "internal" or refusal.code in TRY_AGAIN:
                raise
            self.seen[f"merge refused as {refusal.code}"] += 1
        else:
            self.merged[answer["commit"]] = site

    def _post(self, site, token):
        now = datetime.fromtimestamp(time.time() + site.ahead, UTC)
        headers = {"webhook-id": token, "webhook-timestamp": str(int(now.timestamp()))}
        headers["webhook-signature"] = Webhook(site.hook["webhook"]["secret"]).sign(token, now, "{}")
        url = f"{site.host.url}/hooks/{site.hook['routine']}"
        answer = httpx2.post(url, content="{}", headers=headers, trust_env=False, timeout=PATIENCE)
        if answer.status_code in (429, 503):
            raise ConnectionError
        assert answer.status_code in (200, 202), answer.text
        self.acknowledged.add(token)
