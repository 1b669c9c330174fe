"""The official TypeScript SDK, which shares no code with the server."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.mcp_server.rig import SignIn
from tests.support.host import PATIENCE
from tests.support.model_server import call


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_it_delegates_checks_reads_the_changes_and_merges(host, model, repo, mode, revision):
    model.script(call("Bash", command="echo hello > a.txt && git add . && git commit -qm Greet"), "Greeted.")
    token = SignIn(host, "Second client").tokens(addsProjects=True)["access_token"]

    command = ["node", Path(__file__).with_name("second_client.mjs"), f"{host.url}/mcp", token, repo, mode]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)

    assert ran.returncode == 0, ran.stderr
    seen = json.loads(ran.stdout)
    assert (seen["revision"], seen["tools"], seen["check"]["reply"]) == (revision, 37, "Greeted.")
    assert [file["path"] for file in seen["changes"]["files"]] == ["a.txt"]
    assert "error" not in seen["merge"] and (repo / "a.txt").read_text() == "hello\n"
    assert seen["refused"]["error"]["code"] == "unknown_chat"
