"""Hosts in this process, on a real nats-server, so that the link can be used as a feature uses it."""

import asyncio
import gc
import os
import signal
import time
from contextlib import aclosing, suppress
from types import SimpleNamespace

import pytest

from lookout.host.base import Base
from lookout.host.host import Host
from lookout.operations.caller import USER, Caller
from lookout.plane import connection
from lookout.plane.channel import LARGEST_MESSAGE, WINDOW
from lookout.plane.dialing import Route, dial
from lookout.plane.identity import Identity
from lookout.plane.register import Entry
from lookout.plane.subjects import GUEST, ROSTER, subject
from lookout.system.errors import Refusal
from lookout.system.plane_process import running_plane
from lookout.system.redactor import Redactor
from tests.support.host import PATIENCE
from tests.support.machines import Proxy


async def soon(probe):
    async with asyncio.timeout(PATIENCE):
        while not probe():
            await asyncio.sleep(0.01)


async def refusal_of(work):
    with pytest.raises(Refusal) as raised:
        await work
    return raised.value


class Machine:
    def __init__(self, home, name):
        home.mkdir()
        environ = {"PATH": os.environ["PATH"], "SHELL": "/bin/sh", "LOOKOUT_KEEP_AWAKE": "0"}
        self.base = Base(home, environ, Redactor(), os.getpid(), name)
        self.host, self.link, self.id = Host(self.base), self.base.link, self.base.machine.id
        self.proxy = None

    async def call(self, operation, caller=USER, **given):
        return await self.base.table.call(caller, operation, given)


@pytest.fixture
async def three(tmp_path):
    hub, *others = machines = [Machine(tmp_path / name, name) for name in ("hub", "laptop", "vps")]
    try:
        for each in machines:
            await each.host.start()
        port = int((await hub.call("start_plane", listen="127.0.0.1:0"))["server"]["listen"].split(":")[1])
        for each in others:
            each.proxy = Proxy(port)
            code = (await hub.call("install_line", approve=True))["code"]
            await each.call("join_plane", code=code, via=f"127.0.0.1:{each.proxy.port}")
        await soon(lambda: all(one.link.online(other.id) for one in machines for other in machines))
        yield machines
    finally:
        for each in reversed(machines):
            await each.host.close()
            if each.proxy:
                each.proxy.close()


async def test_a_call_carries_any_size_and_ends_with_either_machine(three):
    hub, laptop, vps = three
    started, cancelled = asyncio.Queue(), asyncio.Queue()

    async def echo(sender, body):
        if body == b"refuse":
            raise Refusal("no", "Not that.", "Ask for less.", most=3)
        if body == b"wait":
            started.put_nowait(sender)
            try:
                await asyncio.Future()
            finally:
                cancelled.put_nowait(sender)
        return sender.encode() + body

    vps.link.serve("echo", echo)
    for body in (b"", b"a\nb", os.urandom(12 << 20)):
        assert await laptop.link.request(vps.id, "echo", body) == laptop.id.encode() + body
    assert (await refusal_of(hub.link.request(vps.id, "echo", b"refuse"))).as_json() == {
        "code": "no",
        "message": "Not that.",
        "next": "Ask for less.",
        "most": 3,
    }
    assert (await refusal_of(hub.link.request(vps.id, "echo", bytes(LARGEST_MESSAGE)))).code == "too_large"
    assert (await refusal_of(hub.link.request(vps.id, "unheard", b""))).code == "incompatible_version"

    given_up = asyncio.create_task(hub.link.request(vps.id, "echo", b"wait"))
    await started.get()
    given_up.cancel()
    assert await cancelled.get() == hub.id

    for lost in (laptop, vps):
        waiting = asyncio.create_task(laptop.link.request(vps.id, "echo", b"wait"))
        await started.get()
        lost.proxy.cut()
        assert (await refusal_of(waiting)).code == "lookout_unreachable"
        assert await cancelled.get() == laptop.id
        assert (await refusal_of(laptop.link.request(vps.id, "echo", b""))).code == "lookout_unreachable"
        lost.proxy.mend()
        await soon(lambda: laptop.link.connected and laptop.link.online(vps.id))
    assert await laptop.link.request(vps.id, "echo", b"!") == laptop.id.encode() + b"!"


async def test_a_link_that_breaks_in_the_middle_of_writing_comes_back(three, caplog):
    _, laptop, _ = three
    for _ in range(5):
        line = laptop.link.connection.line
        with suppress(Exception):
            for count in range(10_000):
                await line.client.publish(laptop.link.subject("noise", laptop.id), bytes(20_000))
                if count == 20:
                    laptop.proxy.cut()
                if count % 3 == 0:
                    await asyncio.sleep(0)
        laptop.proxy.mend()
        await soon(lambda line=line: laptop.link.connected and laptop.link.connection.line is not line)
    del line
    gc.collect()
    assert [each.getMessage() for each in caplog.records if each.levelname == "ERROR"] == []


async def test_a_job_ends_with_its_connection_even_if_it_misses_being_cancelled(three):
    link, running = three[1].link, set()

    async def job():
        running.add(line := link.connection.line)
        try:
            with suppress(asyncio.CancelledError):
                await asyncio.Future()
            await asyncio.Future()
        finally:
            running.remove(line)

    link.while_connected.append(job)
    for _ in range(2):
        (old := link.connection.line).ended.set()
        await soon(lambda old=old: link.connection.line is not old and running == {link.connection.line})


async def test_a_stream_keeps_its_order_and_waits_for_its_reader(three):
    _, laptop, vps = three
    size, made, closed = 10_000, [0], asyncio.Event()

    async def numbers(sender, body):
        try:
            for number in range(int(body)):
                made[0] = number
                yield number.to_bytes(size)
        finally:
            closed.set()

    vps.link.serve_stream("numbers", numbers)
    assert [int.from_bytes(each) async for each in laptop.link.stream(vps.id, "numbers", b"400")] == [
        *range(400)
    ]
    closed.clear()
    async with aclosing(laptop.link.stream(vps.id, "numbers", b"1000000")) as stream:
        await anext(stream)
        await laptop.link.request(vps.id, "roster.read", b"")  # Other calls get past it.
        assert 0 < made[0] * size <= WINDOW + size
    await closed.wait()


async def test_a_returning_machine_catches_up_first_and_goes_on_without_a_plane(three, monkeypatch):
    hub, laptop, _ = three
    link, reading, caught_up = laptop.link, asyncio.Event(), []
    link.on_connected.append(reading.wait)
    link.on_caught_up.append(lambda: caught_up.append(link.connected))

    with monkeypatch.context() as patch:  # It slept for an hour: the wall clock moved, and nothing else.
        patch.setattr(
            connection, "time", SimpleNamespace(time=lambda: time.time() + 3600, monotonic=time.monotonic)
        )
        line = link.connection.line
        assert not link.caught_up
    await soon(lambda: link.connected and link.connection.line is not line)
    assert not link.caught_up
    reading.set()
    await soon(lambda: link.caught_up)

    monkeypatch.setattr(connection, "GRACE", 0.2)
    await hub.call("stop_plane")
    await soon(lambda: caught_up == [True, False])
    assert link.caught_up
    assert [member.name for member in link.members()] == ["hub", "laptop", "vps"]
    assert (await refusal_of(link.bucket("notes").get("a"))).code == "plane_unreachable"


async def test_a_listing_is_whole_and_ends_while_writes_overtake_it(three):
    hub, laptop, _ = three
    mine, theirs, keys = hub.link.bucket("notes"), laptop.link.bucket("notes"), list("abcdefgh")
    assert await theirs.items() == {}
    for key in keys:
        await mine.put(key, b"first")

    async def write():
        for key in keys * 25:
            await mine.put(key, b"later")

    writing = asyncio.create_task(write())
    while not writing.done():
        assert sorted(await theirs.items()) == keys
    await writing
    assert {value for value, _ in (await theirs.items()).values()} == {b"later"}


async def test_buckets_compare_and_set_across_a_change_of_key_and_the_plane_can_read_nothing(three):
    hub, laptop, vps = three
    mine, theirs = hub.link.bucket("notes"), laptop.link.bucket("notes")
    made = await asyncio.gather(*(each.create("Librarian", b"a private thought") for each in (mine, theirs)))
    [revision] = filter(None, made)
    await mine.put("gone", b"soon")
    assert await theirs.delete("gone")
    assert not await theirs.delete("gone")
    assert await mine.items() == {"Librarian": (b"a private thought", revision)}

    async with aclosing(theirs.watch()) as changes:
        assert {(await anext(changes)).key, (await anext(changes)).key} == {"Librarian", "gone"}
        old_key = hub.base.account.key_id
        await hub.call("remove_machine", name="vps")
        await soon(lambda: hub.link.membership.place.resealed == hub.base.account.key_id)
        stored = [sealed async for _, _, sealed in mine._entries(follow=False)]
        assert hub.base.account.key_id != old_key
        assert stored and all(map(hub.base.account.is_current, stored))
        assert not any(map(vps.base.account.knows, stored))
        assert await theirs.get("Librarian") == (b"a private thought", revision)

        laptop.proxy.cut()
        newer = await mine.update("Librarian", b"another", revision)
        laptop.proxy.mend()
        assert await anext(changes) == ("Librarian", b"another", newer)
    assert await theirs.update("Librarian", b"stale", revision) is None
    assert await theirs.create("gone", b"back")

    await hub.call("stop_plane")
    kept = b"".join(each.read_bytes() for each in (hub.base.home / "plane").rglob("*") if each.is_file())
    assert b"lookout-notes" in kept
    assert not [word for word in (b"Librarian", b"private thought", b"laptop") if word in kept]


async def test_the_plane_lets_a_machine_speak_only_as_itself_and_a_removed_one_not_at_all(three):
    hub, laptop, vps = three
    plane, log = hub.link.membership.roster.plane, hub.base.home / "plane" / "nats.log"

    def route(name, identity):
        return Route(plane.addresses, name, plane.pin, None, {"nkeys_seed_str": identity.nats_seed})

    own = route(vps.id, vps.link.membership.identity)
    line = await dial(own)
    guest = await dial(route(GUEST, Identity(bytes.fromhex(plane.guest))))
    as_laptop, to_laptop = subject("call", hub.id, laptop.id), subject("call", laptop.id)
    await line.client.publish(as_laptop, b"")
    await line.client.subscribe(to_laptop)
    await guest.client.publish("$JS.API.STREAM.NAMES", b"")
    denied = [as_laptop, to_laptop, "$JS.API.STREAM.NAMES"]
    await soon(lambda: all(f'Subject "{each}"' in log.read_text() for each in denied))
    await guest.close()

    # An entry of the roster counts only with the signature of the machine that it names.
    roster = hub.link.membership.roster
    wrong = Entry(by=laptop.id, roster=roster.without(hub.id).model_copy(update={"generation": 99}), keys={})
    signed = vps.link.membership.identity.sign(wrong.model_dump_json().encode())
    await vps.link.jetstream.publish(ROSTER, vps.base.account.seal("roster", signed))
    await hub.link.register.read()
    assert hub.link.membership.roster == roster

    assert (await laptop.call("remove_machine", name="vps"))["shutOut"]
    await line.ended.wait()
    await line.close()
    assert (await refusal_of(dial(own))).code == "plane_refused"
    other_pin = Route(plane.addresses, hub.id, "0" * 64, None, own.sign_in)
    assert (await refusal_of(dial(other_pin))).code == "wrong_certificate"


async def test_reads_outlast_the_reloads_that_joining_and_removing_cause(three):
    hub, laptop, _ = three
    notes, server = laptop.link.bucket("notes"), running_plane(hub.base.home)
    revision = await notes.put("a", b"1")
    for _ in range(15):
        server.send_signal(signal.SIGHUP)
        for _ in range(10):
            assert await notes.get("a") == (b"1", revision)


async def test_an_app_can_ask_for_a_line_but_never_let_a_machine_in(three):
    hub, app = three[0], Caller(kind="app", name="Editor")
    assert not (await hub.call("install_line", app))["approved"]
    for operation, given in (
        ("install_line", {"approve": True}),
        ("install_line", {"agentsHost": True}),
        ("answer_join", {"request": "1", "approve": True}),
        ("remove_machine", {"name": "vps"}),
        ("recovery_key", {}),
        ("stop_plane", {}),
    ):
        assert (await refusal_of(hub.call(operation, app, **given))).code == "not_allowed"
