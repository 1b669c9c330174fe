"""Grows a state folder tenfold, and prints what SQLite did at each size: `python -m tests.agents.work_at_size HOME`."""

import asyncio
import json
import os
import sys
from collections import Counter
from contextlib import aclosing
from pathlib import Path

from lookout.host.base import Base
from lookout.host.host import Host
from lookout.operations.caller import USER
from lookout.system.redactor import Redactor
from tests.support.stored import grow


async def work(home):
    base, counts = Base(home, dict(os.environ), Redactor(), os.getpid(), "test"), Counter()
    own = asyncio.current_task()

    def count(what):
        """Timers and other tasks run in between, whenever they are due."""
        counts[what] += asyncio.current_task() is own

    base.db.connection.set_trace_callback(lambda _: count("queries"))
    base.db.connection.set_progress_handler(lambda: count("instructions"), 1)
    host = Host(base)
    await host.start()
    start = dict(counts)
    counts.clear()
    async with aclosing(host.machines.reach.merged_watches["watch_sidebar"](USER, {})) as updates:
        await anext(updates)
    found = {"start": start, "sidebar": dict(counts)}
    await host.close()
    return found


if __name__ == "__main__":
    home, found = Path(sys.argv[1]), []
    for chats, agents in ((100, 30), (1000, 300)):
        grow(home, chats, agents)
        found.append(asyncio.run(work(home)))
    print(json.dumps(found))
