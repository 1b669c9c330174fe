import json

from tests.support.files import bytes_in
from tests.support.host import eventually, is_alive


def declare(folder, **servers):
    path = folder / ".lookout" / "mcp.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"mcpServers": servers}))
    return path


def rows(host, **scope):
    """By ID, or by origin and ID where two share one."""
    found = host.call("connectors", **{name: str(value) for name, value in scope.items()})["connectors"]
    ids = [each["id"] for each in found]
    return {
        each["id"] if ids.count(each["id"]) == 1 else f"{each['origin']}/{each['id']}": each for each in found
    }


def states(host, **scope):
    return {id: row["state"] for id, row in rows(host, **scope).items()}


def trust_all(host, **scope):
    for row in rows(host, **scope).values():
        if row["owner"]:
            host.call("trust_connector", connector=row["key"], fingerprint=row["fingerprint"], override=True)


def turn(host, where, *calls, **given):
    """The results of these calls, made one after another in a new chat of a project, or in a chat."""
    host.model.script(*calls, "Done.")
    ended = host.say(where, "Go on.") if isinstance(where, str) else host.run(where, **given)
    assert ended["state"] == "done", ended
    return host.model.requests[-1].results[-len(calls) :] if calls else []


def offered(host):
    return [name for name in host.model.requests[-1].tools if name.startswith("mcp__")]


def until_gone(server):
    eventually(lambda: not any(map(is_alive, server.pids)), "the server's processes to end")


def stored(host):
    """Every byte that the host keeps."""
    return bytes_in(host.home)
