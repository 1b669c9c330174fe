"""Runs the client scenarios of the MCP conformance suite against a real host. It needs Node.js 22.

    npm install --prefix /tmp/conformance @modelcontextprotocol/conformance@0.1.16
    .venv/bin/python scripts/conformance.py /tmp/conformance/node_modules/.bin/conformance [SCENARIO…]

The suite starts each scenario's servers, and runs this script again with their URL. It then plays the user, who clicks
Sign in and allows access, and the model, which calls each tool.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import httpx2

from tests.support.host import Host, Refused, make_repository
from tests.support.model_server import ModelServer, call

MOST_CLICKS = 3
METADATA_DOCUMENT = "https://conformance-test.local/client-metadata.json"
NOT_OFFERED = {
    "elicitation-sep1034-client-defaults": "a server can't put questions to the user",
    "auth/client-credentials-basic": "its own client proves itself with a key, not a secret",
    "auth/cross-app-access-complete-flow": "no enterprise identity provider",
}


def run_all(suite: str, wanted: list[str]) -> None:
    listed = subprocess.run([suite, "list", "--client"], capture_output=True, text=True, check=True).stdout
    outcomes: Counter[str] = Counter()
    for scenario in wanted or re.findall(r"- (\S+)", listed):
        with tempfile.TemporaryDirectory() as folder:
            options = ["--scenario", scenario, "--timeout", "180000", "--output-dir", folder]
            ran = subprocess.run(
                [suite, "client", "--command", f"{sys.executable} {__file__}", *options],
                capture_output=True,
                text=True,
            )
            checks = [
                each for path in Path(folder).rglob("checks.json") for each in json.loads(path.read_text())
            ]
        counts = Counter(check["status"] for check in checks)
        passed = ran.returncode == 0 and counts["SUCCESS"] > 0
        outcome = "passed" if passed else "not offered" if scenario in NOT_OFFERED else "FAILED"
        outcomes[outcome] += 1
        tally = f"{counts['SUCCESS']} checks passed, {counts['FAILURE']} failed, {counts['WARNING']} warned"
        print(f"{outcome:12}{scenario:45}{NOT_OFFERED.get(scenario, tally)}", flush=True)
        if outcome == "FAILED":
            print(
                *(line for line in (ran.stdout + ran.stderr).splitlines() if "INFO" not in line and line),
                sep="\n",
            )
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    sys.exit(1 if outcomes["FAILED"] else 0)


def play(scenario: str, url: str, context: dict[str, str]) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        ModelServer() as model,
        closing(Host(Path(folder), model)) as host,
    ):
        repo = make_repository(Path(folder).resolve() / "project")
        host.start().call("add_connector", id="suite", url=url)
        if "private_key_pem" in context:
            host.call("save_connector_client", connector="suite", clientId=context["client_id"])
            host.kill()
            asyncio.run(plant(host.home, url, context["private_key_pem"]))
            host.start()
        client = {"clientId": context.get("client_id"), "clientSecret": context.get("client_secret")}
        if scenario == "auth/basic-cimd":
            client["clientId"] = METADATA_DOCUMENT
        found = host.call("test_connector", connector="suite")
        for clicks in range(MOST_CLICKS + 1):
            if found["state"] == "ready":
                for tool in found["tools"]:
                    model.script(call(tool["called"], a=2, b=3), "Done.")
                    host.run(repo)
                found = host.call("connector", connector="suite")
            print(found["status"], found["message"] or "", file=sys.stderr)
            if found["state"] != "needs_sign_in" or clicks == MOST_CLICKS:
                return
            with suppress(Refused):
                httpx2.get(
                    host.call("sign_in_connector", connector="suite", **client)["url"],
                    follow_redirects=True,
                    timeout=60,
                )
            found = host.call("connector", connector="suite")


async def plant(home: Path, url: str, pem: str) -> None:
    """The scenario hands out a private key. Lookout makes its own and imports none, so this one goes straight in."""
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    from lookout.connectors.auth.signing_keys import SigningKeys
    from lookout.connectors.connector import Connector, Entry
    from lookout.store.migrations import open_database
    from lookout.system.clock import Clock
    from lookout.system.redactor import Redactor
    from lookout.vault.vault import Vault

    with closing(open_database(home / "lookout.db")) as db:
        await (vault := Vault(db, home, Redactor())).unlock()
        connector = Connector("yours/suite", "suite", "suite", "yours", Entry(url=url))
        SigningKeys(db, Clock(), vault).keep(connector, None, load_pem_private_key(pem.encode(), None))


if __name__ == "__main__":
    if scenario := os.environ.get("MCP_CONFORMANCE_SCENARIO"):
        play(scenario, sys.argv[-1], json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}")))
    elif len(sys.argv) > 1:
        run_all(sys.argv[1], sys.argv[2:])
    else:
        sys.exit(__doc__)
