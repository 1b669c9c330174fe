"""Much stored makes no more work for a start, or for the sidebar's first screenful."""

import json
import subprocess
import sys
from pathlib import Path

from lookout.agents.sidebar import RECENT, SCREENFUL
from tests.agents.test_sidebar import Mirror


def test_ten_times_as_much_starts_and_shows_with_the_same_work(new_host, repo):
    host = new_host()
    host.run(repo, worktree=True)
    host.say(host.call("create_agent", name="Agent 0")["chat"], "Hello.")
    host.kill()
    command = [sys.executable, "-m", "tests.agents.work_at_size", host.home]
    small, large = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2], env=host.env))
    assert 0 < large["start"]["queries"] <= small["start"]["queries"] * 1.1
    assert large["start"]["instructions"] <= small["start"]["instructions"] * 1.1
    assert 0 < large["sidebar"]["queries"] <= small["sidebar"]["queries"] * 1.1
    # Counting a project's chats and ordering the agents pass over an index entry or a row of each.
    assert large["sidebar"]["instructions"] - small["sidebar"]["instructions"] < 900 * 4 + 270 * 30

    host.start().call("configure_agent", agent="Agent 200", pinned=True)
    host.call("configure_agent", agent="Agent 1", section="Later")
    with host.watch("watch_sidebar") as watch:
        first, *rest = Mirror(watch).opening
    assert (len(first["agents"]), len(first["chats"]), len(first["projects"])) == (SCREENFUL, SCREENFUL, 1)
    names = [row["name"] for page in (first, *rest) for row in page["agents"]]
    assert (names[:3], names[-1], len(set(names))) == (["Agent 200", "Agent 0", "Agent 2"], "Agent 1", 300)
    assert sum(len(page["chats"]) for page in (first, *rest)) == RECENT
