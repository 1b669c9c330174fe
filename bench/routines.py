"""What idle routines cost, and whether a burst of webhook events loses any across `kill -9`."""

import re
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import httpx2
import psutil
from standardwebhooks import Webhook

from bench.report import Report, duration
from tests.support.host import Host
from tests.support.model_server import ModelServer

ROUTINES_EACH = 50
SENDERS = 16
KILLS_AT = (0.3, 0.7)
"""Shares of the events."""


def idle(host: Host, agents: int, seconds: int) -> str:
    far = (datetime.now(UTC).month + 5) % 12 + 1
    for number in range(agents):
        agent = host.call("create_agent", name=f"Agent {number}")["agent"]
        for each in range(ROUTINES_EACH):
            schedule = {"cron": f"{each} 9 * {far} *"} if each % 2 else {"everyMinutes": 1440 + each}
            host.call(
                "create_routine", agent=agent, name=f"Routine {each}", prompt="Look.", schedule=schedule
            )
    process = psutil.Process(host.restart().pid)
    time.sleep(5)  # The web server loads after the host answers.
    before = sum(process.cpu_times()[:2])
    time.sleep(seconds)
    share = (sum(process.cpu_times()[:2]) - before) / seconds
    memory = process.memory_info().rss >> 20
    return (
        f"{agents * ROUTINES_EACH:,} idle routines take {share:.2%} of a core over {seconds} s,"
        f" in a host of {memory} MB."
    )


def burst(host: Host, events: int) -> Report:
    """Each sender tries again until it is answered, as real ones do."""
    agent = host.call("create_agent")
    made = host.call(
        "create_routine", agent=agent["agent"], name="Alerts", prompt="Triage.", schedule={"webhook": {}}
    )
    signer, answers, waits = Webhook(made["webhook"]["secret"]), {}, []
    up = threading.Event()

    def send(id: str) -> None:
        while id not in answers:
            up.wait()
            now, body, start = datetime.now(UTC), f'{{"alert": "{id}"}}', time.perf_counter()
            headers = {"webhook-id": id, "webhook-timestamp": str(int(now.timestamp()))}
            headers["webhook-signature"] = signer.sign(id, now, body)
            try:
                answers[id] = client.post(
                    f"{host.url}/hooks/{made['routine']}", content=body, headers=headers
                ).status_code
                waits.append(time.perf_counter() - start)
            except httpx2.TransportError:
                time.sleep(0.05)

    with httpx2.Client(trust_env=False, timeout=60) as client, ThreadPoolExecutor(SENDERS) as pool:
        up.set()
        sent = pool.map(send, (f"event{number}" for number in range(events)))
        for share in KILLS_AT:
            while len(answers) < share * events:
                time.sleep(0.005)
            host.kill()
            up.clear()
            host.start()
            up.set()
        list(sent)
    while (now := host.call("routine", routine=made["routine"]))["running"] or now["webhook"]["waiting"]:
        time.sleep(0.2)

    read, before = Counter[str](), None
    while page := host.call("entries", chat=agent["chat"], before=before, limit=2000)["entries"]:
        before = page[0]["seq"]
        read.update(
            re.findall(
                r"id (event\d+)",
                "".join(each["text"] for each in page if each.get("topic") == "routine_data"),
            )
        )
    lost, twice = answers.keys() - read.keys(), [id for id, times in read.items() if times > 1]
    refused = Counter(status for status in answers.values() if status not in (200, 202))
    return Report(
        f"Of {events:,} events from {SENDERS} senders across {len(KILLS_AT)} kills, {len(lost)} were lost and"
        f" {len(twice)} reached the agent twice. The median answer took {duration(statistics.median(waits))}.",
        faults=[
            f"{what}: {which}"
            for what, which in (("Lost", lost), ("Doubled", twice), ("Refused", refused))
            if which
        ],
    )


@contextmanager
def fresh_host() -> Iterator[Host]:
    with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
        host = Host(Path(folder), server).start()
        try:
            yield host
        finally:
            host.close()


def run(agents: int = 100, events: int = 1000, idle_seconds: int = 30) -> Report:
    with fresh_host() as host:
        at_rest = idle(host, agents, idle_seconds)
    with fresh_host() as host:
        sent = burst(host, events)
    return Report(at_rest, *sent.parts, faults=sent.faults)
