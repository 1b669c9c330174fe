"""What an operation costs on another machine, and what it takes to hold a large account in one sidebar."""

import asyncio
import http.client
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import sync_playwright

from bench.report import Report, Table, duration
from lookout.host.base import Base
from lookout.host.doctor import Doctor
from lookout.host.plane import wire_plane
from lookout.machines.directory import Directory
from lookout.machines.listening import BUCKET
from lookout.operations.caller import USER
from lookout.system.ids import new_id
from lookout.system.plane_process import running_plane
from lookout.system.redactor import Redactor
from lookout.system.shapes import Json
from tests.machines.views import sidebar_of
from tests.support.host import Host, eventually, make_repository
from tests.support.model_server import ModelServer
from tests.window.browser import WIDE, build_window, launch, sign_in_url

CALLS_FOR_A_COMMAND = 25
AGENTS_EACH = 100
IDLE_SECONDS = 10


def cpu(*pids: int) -> float:
    """Seconds, to the nanosecond where the system says."""
    with suppress(OSError):
        threads = (thread for pid in pids for thread in Path(f"/proc/{pid}/task").iterdir())
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9
    return sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in pids)


def cost(work: Callable[[], object], rounds: int, pids: list[int]) -> tuple[float, float]:
    """The median time, and the mean CPU time of the hosts and the plane."""
    times = []
    for _ in range(rounds // 10):
        work()
    before = cpu(*pids)
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), (cpu(*pids) - before) / rounds


def operations(desk: Host, vps: Host, project: Path, calls: int) -> Table:
    plane = running_plane(desk.home)
    assert plane
    pids, chats = [desk.pid, vps.pid, plane.pid], [each.run(project)["chat"] for each in (desk, vps)]
    headers = {"Authorization": f"Bearer {desk.call('token')['token']}", "Content-Type": "application/json"}
    rows = []
    with closing(http.client.HTTPConnection(urlsplit(desk.url).netloc)) as web:

        def over_http(name: str, **given: object) -> None:
            web.request("POST", f"/api/{name}", json.dumps(given).encode(), headers)
            assert "error" not in (answer := json.load(web.getresponse())) or answer["error"] is None, answer

        ways: dict[str, tuple[Callable[[str], object], int]] = {
            "`check`, over HTTP": (lambda chat: over_http("check", chat=chat), calls),
            "`check`, over the socket": (lambda chat: desk.call("check", chat=chat), calls),
            "`configure`, over HTTP": (lambda chat: over_http("configure", chat=chat, title=new_id()), calls),
            "`lookout call check`": (
                lambda chat: desk.cli("call", "check", json.dumps({"chat": chat})),
                max(calls // CALLS_FOR_A_COMMAND, 1),
            ),
        }
        for label, (work, rounds) in ways.items():
            here, there = (cost(lambda: work(chat), rounds, pids) for chat in chats)  # noqa: B023
            times = duration(here[0]), duration(there[0]), f"{there[0] / here[0]:.1f}"
            rows.append((label, *times, f"{duration(here[1])}, {duration(there[1])}"))
    return Table(("Operation", "Here", "On another machine", "Ratio", "CPU of hosts and plane"), rows)


async def simulated(folder: Path, name: str, code: str) -> Base:
    """A member with a real link and keys of its own, which runs nothing."""
    folder.mkdir()
    base = Base(folder, {}, Redactor(), os.getpid(), name)
    wire_plane(base, Directory(base.db, base.events, base.machine, base.link), Doctor(base), lambda: False)
    await base.vault.start()
    await base.table.call(USER, "join_plane", {"code": code})
    return base


async def publish(base: Base, slot: int, row: Json) -> None:
    value = json.dumps(["agents", row["agent"], row]).encode()
    await base.link.bucket(BUCKET).put(f"{base.machine.id}/{slot}", value)


def agents_in_sidebar(desk: Host, wanted: int) -> None:
    with sidebar_of(desk) as sidebar:
        sidebar.until(lambda: sum("mood" in row for row in sidebar.rows.values()) >= wanted)


async def crowd(desk: Host, folder: Path, hosts: int) -> tuple[Table, str]:
    bases, total, rows = [], hosts * AGENTS_EACH, []

    async def report(label: str, work: Callable[[], object]) -> None:
        before, start = cpu(desk.pid), time.perf_counter()
        await asyncio.to_thread(work)
        rows.append((label, duration(time.perf_counter() - start), duration(cpu(desk.pid) - before)))

    desk.call("create_agent")
    pattern = desk.call("agents")["agents"][0]
    try:
        for number in range(hosts):
            code = (await asyncio.to_thread(desk.call, "install_line", approve=True))["code"]
            bases.append(await simulated(folder / f"host-{number}", f"host-{number}", code))
        memory = psutil.Process(desk.pid).memory_info().rss

        async def fill(number: int, base: Base) -> None:
            for slot in range(AGENTS_EACH):
                name, position = f"Agent {number}.{slot}", number * AGENTS_EACH + slot + 1
                await publish(
                    base,
                    slot,
                    pattern | {"agent": new_id(), "chat": new_id(), "name": name, "position": position},
                )

        filled = report(
            f"{hosts} hosts publish at once, until one sidebar has them all",
            lambda: agents_in_sidebar(desk, total + 1),
        )
        await asyncio.gather(filled, *(fill(*each) for each in enumerate(bases)))
        grown = (psutil.Process(desk.pid).memory_info().rss - memory) >> 20
        await report("Another sidebar has them all", lambda: agents_in_sidebar(desk, total + 1))
        with sidebar_of(desk) as sidebar:
            row = pattern | {"agent": new_id(), "chat": new_id(), "name": "Latecomer"}
            shown = report("One more agent shows", lambda: sidebar.row(row["agent"]))
            await asyncio.gather(shown, publish(bases[0], AGENTS_EACH, row))
        rows.append(("The window shows them", duration(await asyncio.to_thread(in_the_window, desk)), ""))
        await report("With nothing happening", lambda: time.sleep(IDLE_SECONDS))
        await asyncio.to_thread(desk.restart)
        await report("After a restart, a sidebar has them all", lambda: agents_in_sidebar(desk, total + 2))
        return Table((f"{total:,} agents", "Time", "The host's CPU"), rows), f"The host grew by {grown} MB."
    finally:
        for base in bases:
            base.link.connection.stop()
            await base.tasks.close()
            base.db.close()


def in_the_window(desk: Host) -> float:
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(**WIDE)
        page.goto(sign_in_url(desk, "/settings/appearance"))
        page.get_by_text("Show more of").wait_for()
        start = time.perf_counter()
        page.reload()
        page.get_by_text("Show more of").wait_for()
        return time.perf_counter() - start


def run(hosts: int = 50, calls: int = 250) -> Report:
    build_window()
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    with tempfile.TemporaryDirectory() as temporary, ModelServer() as model:
        folder = Path(temporary).resolve()
        desk, vps = (Host(folder / name, model) for name in ("desk", "vps"))
        try:
            desk.start().call("start_plane", listen="127.0.0.1:0")
            vps.start().call("join_plane", code=desk.call("install_line", approve=True)["code"], name="vps")
            eventually(lambda: [each["online"] for each in desk.call("machines")["machines"]] == [True, True])
            costs = operations(desk, vps, make_repository(folder / "project"), calls)
            return Report(costs, *asyncio.run(crowd(desk, folder, hosts)))
        finally:
            vps.close()
            desk.close()
