"""A small ACP agent that does what a script says, and notes what it is sent. It is run as a program:

    acp_agent.py FOLDER [TRAIT...]

Each prompt takes the next list of steps from FOLDER/script/, and a helper job's from FOLDER/jobs/.
"""

import json
import os
import queue
import subprocess
import sys
import threading
import urllib.request
import uuid
from pathlib import Path

FOLDER, TRAITS = Path(sys.argv[1]), sys.argv[2:]
OFFERED = {"model": ["small", "large"], "thought_level": ["low", "high"], "mode": ["build", "plan"]}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


class Failed(Exception):
    pass


class Agent:
    def __init__(self):
        self.chosen = {name: values[0] for name, values in OFFERED.items()}
        self.answers, self.cancelled = queue.Queue(), threading.Event()
        self.session, self.servers = None, []

    def serve(self):
        for line in sys.stdin:
            message = json.loads(line)
            with (FOLDER / "heard").open("a") as heard:
                heard.write(json.dumps({"pid": os.getpid(), "chosen": self.chosen, **message}) + "\n")
            if "method" not in message:
                self.answers.put(message["result"])
            elif message["method"] == "session/cancel":
                self.cancelled.set()
            elif "id" in message and "mute" not in TRAITS:
                threading.Thread(target=self.answer, args=(message,), daemon=True).start()

    def answer(self, message):
        try:
            handler = getattr(self, message["method"].replace("session/", "on_"))
            send(id=message["id"], result=handler(message["params"]))
        except Failed as failed:
            send(id=message["id"], error=failed.args[0])

    def initialize(self, given):
        abilities = {
            "loadSession": "forgets" not in TRAITS,
            "mcpCapabilities": {"http": "stdio" not in TRAITS},
        }
        methods = [{"id": "in", "name": "Sign in", "type": "terminal", "args": ["sign-in"]}]
        return {"protocolVersion": 1, "agentCapabilities": abilities, "authMethods": methods}

    def on_new(self, given):
        if "locked" in TRAITS and not (FOLDER / "signed-in").exists():
            raise Failed({"code": -32000, "message": "Authentication required"})
        self.session, self.servers = uuid.uuid4().hex, given["mcpServers"]
        return {"sessionId": self.session, **self.options()}

    def on_load(self, given):
        self.session, self.servers = given["sessionId"], given["mcpServers"]
        self.say("A replay.")
        return self.options()

    def on_set_config_option(self, given):
        self.chosen[given["configId"]] = given["value"]
        return self.options()

    def options(self):
        options = [
            {
                "id": name,
                "category": name,
                "currentValue": self.chosen[name],
                "options": [{"value": v} for v in values],
            }
            for name, values in OFFERED.items()
        ]
        return {"configOptions": options}

    def on_prompt(self, given):
        steps = [["say", "Done." if self.servers else "A helper's answer"]]
        for path in sorted((FOLDER / ("script" if self.servers else "jobs")).glob("*"))[:1]:
            steps = json.loads(path.read_text())
            path.unlink()
        for name, *arguments in steps:
            getattr(self, name)(*arguments)
        usage = {"inputTokens": 100, "outputTokens": 20, "cachedReadTokens": 5, "totalTokens": 125}
        return {"stopReason": "cancelled" if self.cancelled.is_set() else "end_turn", "usage": usage}

    def update(self, kind, fields):
        send(
            method="session/update",
            params={"sessionId": self.session, "update": {"sessionUpdate": kind, **fields}},
        )

    def say(self, text, kind="agent_message_chunk"):
        for piece in (text[:3], text[3:]):
            self.update(kind, {"content": {"type": "text", "text": piece}})

    def begin(self, id, command):
        call = {
            "toolCallId": id,
            "kind": "execute",
            "status": "in_progress",
            "rawInput": {"command": command},
        }
        self.update("tool_call", call)

    def end(self, id, text, status="completed"):
        content = [{"type": "content", "content": {"type": "text", "text": text}}]
        self.update("tool_call_update", {"toolCallId": id, "status": status, "content": content})

    def may(self, call):
        options = [{"optionId": kind, "kind": kind} for kind in ("allow_always", "allow_once", "reject_once")]
        given = {"sessionId": self.session, "toolCall": call, "options": options}
        send(id=uuid.uuid4().hex, method="session/request_permission", params=given)
        return self.answers.get()["outcome"].get("optionId") == "allow_once"

    def write(self, name, text, asks=True):
        id, path = uuid.uuid4().hex, Path(name).absolute()
        self.update("tool_call", {"toolCallId": id, "title": "Write", "kind": "edit", "status": "pending"})
        diff = {"type": "diff", "path": str(path), "oldText": None, "newText": text}
        self.update("tool_call_update", {"toolCallId": id, "content": [diff], "rawInput": {"content": text}})
        if asks and not self.may({"toolCallId": id}):
            return self.end(id, "Refused.", "failed")
        path.write_text(text)
        return self.end(id, "Written.")

    def run(self, command):
        self.begin(id := uuid.uuid4().hex, command)
        ran = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.end(id, ran.stdout + ran.stderr)

    def tool(self, name, arguments):
        call = {"toolCallId": uuid.uuid4().hex, "title": f"mcp__lookout__{name}", "kind": "other"}
        self.update("tool_call", call | {"status": "in_progress", "rawInput": arguments})
        assert self.may(call)
        request = {
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": {"name": name, "arguments": arguments},
        }
        text = self.over_mcp(json.dumps(request).encode())["result"]["content"][0]["text"]
        self.end(call["toolCallId"], text)
        self.say(f"{name} said: {text}")

    def over_mcp(self, request):
        [server] = self.servers
        pairs = {each["name"]: each["value"] for each in server.get("headers") or server["env"]}
        if "url" in server:
            with urllib.request.urlopen(urllib.request.Request(server["url"], request, pairs)) as response:
                return json.load(response)
        with subprocess.Popen([server["command"], *server["args"]], env=pairs, stdin=-1, stdout=-1) as bridge:
            bridge.stdin.write(request + b"\n")
            bridge.stdin.flush()
            return json.loads(bridge.stdout.readline())

    def noise(self, text):
        print(text, end="", flush=True)

    def fail(self, message, data=None):
        raise Failed({"code": -32603, "message": message, "data": data})

    def wait(self):
        self.cancelled.wait()

    def hang(self):
        threading.Event().wait()

    def crash(self):
        print("Out of cheese.", file=sys.stderr, flush=True)
        os._exit(3)


if __name__ == "__main__":
    if "sign-in" not in TRAITS:
        Agent().serve()
    elif input("Visit https://example.org/in?a=1\nCode: ") == "1234":
        (FOLDER / "signed-in").touch()
        print("Signed in.")
    else:
        sys.exit("Wrong code.")
