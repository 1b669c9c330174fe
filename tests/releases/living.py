"""A few days' use of a host, so that its state folder has something of every feature. Each key is made up."""

import base64
import json
import time
from datetime import UTC, datetime
from pathlib import Path

from standardwebhooks import Webhook

from tests.mcp_server.rig import SignIn
from tests.support.connecting import declare, trust_all
from tests.support.connector import PNG
from tests.support.google import visit
from tests.support.host import eventually, make_repository
from tests.support.model_server import call, fail, say
from tests.support.repositories import approved, commit
from tests.support.skills import write_plugin
from tests.web.client import sign_in, visitor

KEYS = {
    "provider": "made-up-provider-key",
    "secret": "made-up-deploy-token",
    "connector": "made-up-connector-key",
}
MAILBOX = "wren@example.org"


def send_event(host, hook, id):
    """Gives the status that its sender hears."""
    at = datetime.fromisoformat(host.call("status")["now"]).astimezone(UTC)
    headers = {"webhook-id": id, "webhook-timestamp": str(int(at.timestamp()))}
    headers["webhook-signature"] = Webhook(hook["secret"]).sign(id, at, "{}")
    with visitor(host, **headers) as http:
        return http.post(f"/hooks/{hook['routine']}", content="{}").status_code


def at_rest(host):
    def quiet():
        chats, routines = host.call("fleet")["chats"], host.call("routines")["routines"]
        going = any(each["state"] in ("queued", "running", "background") for each in chats)
        return not going and not any(each["running"] for each in routines)

    eventually(quiet, "all work to end")


class Life:
    def __init__(self, host, root):
        self.host, self.root, self.call, self.script = host, root, host.call, host.model.script
        self.repo = make_repository(root / "project")
        self.project = {"project": str(self.repo)}
        self.kept = dict(KEYS)
        """What the tests need to know: keys, tokens and the ids of chats."""

    def settings(self):
        call, url = self.call, self.host.model.base_url("chat")
        channel = call("add_channel", url=url.replace("http", "json"), name="Phone")["channel"]
        call("configure_channel", channel=channel, enabled=False)
        call("add_provider", name="work", baseUrl=url, key=KEYS["provider"])
        call("add_provider", name="spare", baseUrl=url, key="made-up-spare-key")
        call("configure_models", default="work/scripted", helper="work/scripted")
        call("configure_model", model="work/scripted", contextTokens=200_000, inputPrice=1, outputPrice=4)
        call("set_training", provider="spare", off=True)
        call("set_time_zone", zone="Europe/Paris")
        call("save_rules", text="Write plainly.\n")
        call("save_memory", text="The office is shut on Fridays.", everywhere=True)
        call("save_new_chat_draft", text="A thought for later")
        call("create_skill", name="release-notes", description="Write release notes")
        call("set_skill", name="release-notes", on=False)
        call("install_plugin", folder=str(write_plugin(self.root / "tools/team-kit")))

    def a_project(self):
        call, project = self.call, self.project
        steps = [{"id": "find", "prompt": "Look at {{input}}."}, {"id": "sum", "prompt": "Sum up {{find}}."}]
        approved(self.host, self.repo, "worktree", {"env": {"APP_MODE": "test"}, "setup": "true"})
        approved(self.host, self.repo, "hooks", {"after": [{"tools": "Write", "command": "echo Checked."}]})
        commit(
            self.repo,
            {"AGENTS.md": "Run the tests.\n", ".lookout/workflows/review.json": json.dumps({"steps": steps})},
        )
        call("set_capacity", most=8, **project)
        call("save_memory", text="Releases are cut from main.", **project)
        call("create_skill", name="triage-bugs", description="Sort bugs", **project)
        call("set_skill", name="triage-bugs", on=False, **project)
        run = call("run_workflow", workflow="review", input="the docs", **project)["run"]
        eventually(lambda: call("workflow_run", run=run)["ended"], "the workflow")
        call("schedule_workflow", workflow="review", input="main", schedule={"cron": "0 7 1 1 *"}, **project)
        call("create_project", scratch=True)

    def agents(self):
        call, wren = self.call, {"agent": "Wren"}
        for name in ("Wren", "Bud", "Old"):
            profile = {
                "description": f"{name} helps",
                "instructions": "Be brief.",
                "projects": [str(self.repo)],
            }
            self.kept[name] = call("create_agent", name=name, section="Crew", **profile)["chat"]
        call("set_sandbox", agent="Old", on=True, network=False)
        call("archive_agent", agent="Old")
        call("set_photo", data=PNG, **wren)
        call("set_secret", name="DEPLOY_TOKEN", value=KEYS["secret"], **wren)
        call("save_login", site="https://example.org", username="wren", password="made-up-password", **wren)
        call("set_limits", turnTokens=900_000, dayDollars=10, hourTurns=50, **wren)
        call("save_memory", text="Deploys go out on Monday.", **wren)
        call("create_skill", name="deploy", description="Deploy the site", **wren)
        call("set_skill", name="deploy", on=False, **wren)
        call("configure_memory", agent="Bud", learn=False)
        call("set_runtime_secrets", agent="Bud", on=True)
        call("set_runtime_mail", agent="Bud", on=True)
        call("lock_agent", agent="Bud")

    def connectors(self, guarded, google):
        call, ops = self.call, {"connector": "ops"}
        call("add_connector", id="toy", command="toy-connector")
        call("set_connector_key", connector="toy", kind="variable", name="TOY_KEY", value=KEYS["connector"])
        assert call("test_connector", connector="toy")["state"] == "ready"
        declare(self.repo, local={"command": "toy-connector"})
        trust_all(self.host, **self.project)
        call("switch_connector", connector="local", on=False, **self.project)
        call("add_connector", id="ops", url=guarded.url)
        assert visit(call("sign_in_connector", **ops)["url"])[0] == 200
        call("configure_connector", identity="signed", **ops)
        call("save_connector_client", clientId="fleet", **ops)
        call("save_connector_client", clientId="wren", agent="Wren", alone=True, **ops)
        call("place_connector", everywhere=False, projects=[str(self.repo)], agents=["Wren"], **ops)
        call("switch_connector", on=False, **ops)  # Its server will be gone.
        google.link(self.host, MAILBOX)
        self.kept["google"] = google.refresh_tokens

    def chats(self):
        host, kept = self.host, self.kept
        window = {"used-percent": "12", "window-minutes": "10080", "reset-at": int(time.time()) + 500_000}
        self.script(
            say("A plan.", call("Todo", items=[{"text": "Greet", "status": "doing"}]), thinking="Hm."),
            call("Write", path="greeting.txt", content="Hello.\n"),
            call("Edit", path="greeting.txt", edits=[{"old": "Hello", "new": "Ahoy"}]),
            call("mcp__toy__send", text="a word"),
            call("Task", prompt="Count the files."),
            "There are four.",
            say(
                "I wrote the greeting.",
                headers={f"x-codex-primary-{name}": at for name, at in window.items()},
            ),
        )
        files = [
            {"name": "dot.png", "data": PNG},
            {"name": "a.txt", "data": base64.b64encode(b"Notes").decode()},
        ]
        kept["greeting"] = host.run(self.repo, "Write a greeting.", title="Greeting", attachments=files)[
            "chat"
        ]
        self.script(call("Bash", command="rm greeting.txt"), "Removed.")
        host.say(kept["greeting"], "Remove it.")
        self.call("restore", chat=kept["greeting"], turn=2)
        self.call("save_draft", chat=kept["greeting"], text="And then")
        self.call("switch_connector", connector="toy", on=False, chat=kept["greeting"])

        self.script(
            call("Bash", command="echo new > feature.txt; git add .; git commit -qm Feature"), "Committed."
        )
        kept["worktree"] = host.run(self.repo, "Add a feature.", title="Feature", worktree=True)["chat"]
        self.script(call("Submit", verdict="pass"))
        schema = {"type": "object", "properties": {"verdict": {"type": "string"}}}
        judged = host.run(self.repo, "Judge it.", title="Verdict", schema=schema, worktree=True)["chat"]
        self.call("archive", chats=[judged])
        self.script("Word. " * 40_000, "That is all.")
        long = host.run(self.repo, "Say a lot.", title="Long")["chat"]
        host.say(long, "Go on.")
        self.call("compact", chat=long)
        self.call("add_runtime", name="toy", command=["toy-agent"])
        (self.root / "tools/agent/script/1").write_text(json.dumps([["say", "From another agent."]]))
        assert host.run(self.repo, "Say hello.", title="Runtime", model="toy/default")["state"] == "done"
        self.script(fail("rejected"))
        host.run(self.repo, "Fail.", title="Failed")

    def teamwork(self):
        self.script(
            call("Bash", command="echo $DEPLOY_TOKEN; echo 'To do' > notes.md"),
            call("Steer", to="Bud", message="Is the site up?", ask=True),
            call("Delegate", prompt="Tidy the docs.", title="Tidy", lane="docs", worktree=False),
            call("Steer", to="user", message="The docs are in hand."),
            when="Check the site.",
        )
        self.host.say(self.kept["Wren"], "Check the site.")
        at_rest(self.host)

    def routines(self):
        call, wren = self.call, {"agent": "Wren", "prompt": "Look around."}
        call("create_routine", name="Morning", schedule={"cron": "0 8 * * *"}, **wren)
        call("create_routine", name="Paused", schedule={"everyMinutes": 60}, paused=True, **wren)
        check = {"command": "echo 12", "when": "changes"}
        call(
            "create_routine", name="Watch", schedule={"everyMinutes": 2880}, runsIn="own", check=check, **wren
        )
        hook = call("create_routine", name="Alerts", schedule={"webhook": {}}, **wren)
        self.kept["hook"] = {"routine": hook["routine"], "secret": hook["webhook"]["secret"]}
        assert send_event(self.host, self.kept["hook"], "first") == 202
        call("run_routine", routine="Watch")
        eventually(lambda: call("routine", routine="Alerts")["runs"], "the event's run")
        at_rest(self.host)

    def access(self):
        app = SignIn(self.host, "Editor")
        self.kept["app"] = app.tokens() | {
            "client": app.client,
            "host": self.host.url.removeprefix("http://"),
        }
        self.call("configure_app", app="Editor", turnOff=["lookout_archive"])
        asked = {"name": "lookout_configure", "arguments": {"chat": self.kept["greeting"], "effort": "high"}}
        headers = {"Authorization": f"Bearer {self.kept['app']['access_token']}", "Accept": "*/*"}
        with visitor(self.host, **headers) as http:
            http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": asked})
        self.kept["token"] = self.call("token", name="A script")["token"]
        self.kept["cookie"] = sign_in(self.host)

    def another_machine(self, machines):
        """It joins, takes on work, hands an agent over, and goes off with a message on its way."""
        host = self.host
        machines.hosts.append(host)
        machines.found(host)
        [server] = machines.start("server")
        machines.settle()
        server.call("create_agent", name="Hazel", section="Crew")
        server.call("create_agent", name="Guest", model="openai/scripted")
        server.call("create_project", folder=str(make_repository(self.root / "server/site")))
        eventually(lambda: {"Hazel", "Guest"} < {each["name"] for each in host.call("agents")["agents"]})
        server.call("move_agent", agent="Guest", to="laptop")
        eventually(
            lambda: Path(host.call("agent", agent="Guest")["home"]).is_relative_to(host.home), "the move"
        )
        self.script(
            call("Delegate", prompt="Build it.", project="site", machine="server"), when="Build the site."
        )
        host.say(self.kept["Wren"], "Build the site.")
        eventually(
            lambda: "Build it." in json.dumps(host.entries(self.kept["Wren"], "notice")), "news from afar"
        )
        at_rest(host)
        host.call("sync_now")
        server.close()
        self.script(call("Steer", to="Hazel", message="Are you there?"), when="Write to Hazel.")
        host.say(self.kept["Wren"], "Write to Hazel.")
        host.call("stop_plane")

    def unfinished_work(self):
        host, kept = self.host, self.kept
        self.script(call("AskUser", question="Which colour?", options=["Red", "Blue"]))
        kept["question"] = host.run(self.repo, "Paint it.", title="Question")["chat"]
        self.script(fail("spent", retry_after=7200))
        kept["parked"] = host.run(self.repo, "Wait.", title="Parked", model="spare/scripted", onQuota="wait")[
            "chat"
        ]
        self.call("steer", chat=kept["parked"], message="And one thing more.", queue=True)
        self.script(call("AskUser", question="Shall I?"))
        host.say(kept["Bud"], "Ask me.")
        self.call("pause", agent="Bud")
