"""What must hold once a torture has calmed down, read from the databases, the repositories and the process table."""

import json
import re
import sqlite3
from collections import Counter
from contextlib import closing, suppress

import psutil

from lookout.system.home import MARK
from tests.support.host import git

TOKEN = re.compile(r"\b(?:input|token)\d+x\b")


def faults_of(torture, ledger):
    heard, sent, faults = Counter(), set(), []
    for host in torture.hosts:
        with closing(sqlite3.connect(f"file:{host.home / 'lookout.db'}?mode=ro", uri=True)) as db:
            entries = [json.loads(row[0]) for row in db.execute("SELECT entry FROM entries ORDER BY id")]
            faults += [
                f"The database: {row[0]}" for row in db.execute("PRAGMA integrity_check") if row[0] != "ok"
            ]
            faults += [
                f"Open turn in {row[0]}" for row in db.execute("SELECT chat FROM turns WHERE ended IS NULL")
            ]
        heard.update(token for entry in entries for token in _heard_in(entry))
        sent |= _sent_in(entries)
        faults += [f"Left running: {each}" for each in _processes_of(host)]
        faults += [f"The provider refused a request: {each}" for each in host.model.violations]
    faults += [f"Lost: {token}" for token in sorted((torture.acknowledged | sent) - heard.keys())]
    faults += [f"Doubled: {token}" for token, times in heard.items() if times > 1]
    ran = Counter(ledger.read_text().split())
    faults += [f"Run twice: {token}" for token, times in ran.items() if times > 1]
    torture.seen.update({"messages and delegations": len(sent), "commands": len(ran)})
    for site in torture.sites:
        git(site.project, "fsck", "--no-dangling")
        faults += [
            f"The checkout: {line}" for line in git(site.project, "status", "--porcelain").splitlines()
        ]
        history = git(site.project, "rev-list", "main")
        merged = [commit for commit, owner in torture.merged.items() if commit and owner is site]
        faults += [f"A merge is gone: {commit}" for commit in merged if commit not in history]
    return faults


def _heard_in(entry):
    if entry["kind"] == "message":
        return TOKEN.findall(entry["text"])[:1] if TOKEN.match(entry["text"]) else []
    return re.findall(r"id (input\d+x)", entry["text"]) if entry.get("topic") == "routine_data" else []


def _sent_in(entries):
    """The tokens of the messages and delegations that a model was told had gone."""
    told = {entry["call"] for entry in entries if entry["kind"] == "result" and not entry.get("failed")}
    parts = [part for entry in entries if entry["kind"] == "reply" for part in entry["parts"]]
    gone = [part for part in parts if part.get("name") in ("Steer", "Delegate") and part["id"] in told]
    return {TOKEN.search(part["arguments"])[0] for part in gone}


def _processes_of(host):
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(MARK, "").endswith(str(host.home)):
                yield process.cmdline()
