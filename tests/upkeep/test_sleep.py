import asyncio

import pytest

from lookout.models.model import ModelFailure
from lookout.upkeep import waking
from tests.support.host import eventually, is_alive
from tests.support.model_server import Hold, call

BATTERY = """
import os, pathlib, types, psutil
psutil.sensors_battery = lambda: types.SimpleNamespace(
    percent=int(pathlib.Path(os.environ["HOME"], "battery").read_text()), power_plugged=False
)
"""


def test_the_machine_stays_awake_for_a_turn_and_its_grace_unless_the_battery_is_low(new_host, repo):
    host = new_host(start=False, LOOKOUT_KEEP_AWAKE=None)
    (tools := host.user_home / "bin").mkdir()
    for name in ("systemd-inhibit", "caffeinate"):
        (tools / name).write_text('#!/bin/sh\necho $$ > "$HOME/inhibitor"\nexec cat\n')
        (tools / name).chmod(0o755)
    (tools / "sitecustomize.py").write_text(BATTERY)
    (battery := host.user_home / "battery").write_text("80")
    host.env |= {"PATH": f"{tools}:{host.env['PATH']}", "PYTHONPATH": str(tools)}
    host.start().model.script(held := Hold(call("AskUser", question="Which?")), Hold("never"))

    def holds_after(seconds):
        host.advance(seconds)
        return host.call("wakefulness")["holding"]

    assert not holds_after(0)
    chat = host.delegate(repo)
    assert holds_after(9 * 3600)
    battery.write_text("20")
    assert not holds_after(61)
    battery.write_text("50")
    assert holds_after(61)

    host.call("set_wakefulness", minutes=30)
    held.release()
    host.settled(chat)
    assert holds_after(28 * 60) and not holds_after(3 * 60)

    (pid := host.user_home / "inhibitor").unlink()
    host.call("answer", chat=chat, answer="That one")
    inhibitor = int(eventually(lambda: pid.exists() and pid.read_text()))
    host.kill()
    eventually(lambda: not is_alive(inhibitor))


async def test_a_request_that_slept_fails_as_a_passing_outage(monkeypatch):
    monkeypatch.setattr(waking, "LOOK_EVERY", 0.001)
    readings = iter([0, 0, 0, 8 * 3600])
    monkeypatch.setattr(waking, "time_asleep", lambda: next(readings))

    with pytest.raises(ModelFailure) as failure:
        async with waking.cut_after_sleep(None):
            await asyncio.Event().wait()

    assert failure.value.kind == "offline"
