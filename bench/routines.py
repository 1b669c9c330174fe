"""What idle routines cost, and whether a burst of webhook events loses any across `kill -9`.

Run it from the checkout: `uv run python -m bench.routines`.
"""

import os
import re
import statistics
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import httpx2
import psutil
from standardwebhooks import Webhook

from tests.support.host import Host
from tests.support.model_server import ModelServer

AGENTS, ROUTINES_EACH = 100, 50
IDLE_SECONDS = 60
MOST_IDLE_SHARE = 0.005
EVENTS, SENDERS, KILLS_AFTER = 1000, 16, (300, 700)


def idle(host: Host) -> bool:
    far = (datetime.now(UTC).month + 5) % 12 + 1
    for number in range(AGENTS):
        agent = host.call("create_agent", name=f"Agent {number}")["agent"]
        for each in range(ROUTINES_EACH):
            schedule = {"cron": f"{each} 9 * {far} *"} if each % 2 else {"everyMinutes": 1440 + each}
            host.call(
                "create_routine", agent=agent, name=f"Routine {each}", prompt="Look.", schedule=schedule
            )
    process = psutil.Process(host.restart().pid)
    time.sleep(10)  # The web server loads after the host answers.
    before = sum(process.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    share = (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS
    memory = process.memory_info().rss >> 20
    print(
        f"{AGENTS * ROUTINES_EACH:,} idle routines: {share:.3%} of a core over {IDLE_SECONDS} s, {memory} MB"
    )
    return share < MOST_IDLE_SHARE


def burst(host: Host) -> bool:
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
        sent = pool.map(send, (f"event{number}" for number in range(EVENTS)))
        for count in KILLS_AFTER:
            while len(answers) < count:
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
    print(
        f"{EVENTS:,} events from {SENDERS} senders, across {len(KILLS_AFTER)} kills: "
        f"answers {dict(Counter(answers.values()))}, "
        f"median {statistics.median(waits) * 1000:.0f} ms; {len(lost)} lost, {len(twice)} given to the agent twice"
    )
    return not lost and not twice and set(answers.values()) <= {200, 202}


def main() -> int:
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    met = []
    for measure in (burst, idle):
        with tempfile.TemporaryDirectory() as folder, ModelServer() as server:
            host = Host(Path(folder), server).start()
            try:
                met.append(measure(host))
            finally:
                host.close()
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
