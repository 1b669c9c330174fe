"""What an agent could start a chat with, a line each. It rereads these on every turn, so they are kept short."""

from lookout.operations.caller import Caller
from lookout.operations.router import Router
from lookout.system.shapes import Json

MOST_LINES = 40


async def offered(router: Router, caller: Caller, what: str, query: str, machine: str | None) -> str:
    """`what` is `models`, `projects` or `agents`."""
    answer = await router.call(caller, what, {"machine": machine})
    if what == "models":
        allowed = (await router.call(caller, "limits", {"agent": caller.agent}))["allowedModels"]
        usable = [each for each in answer["models"] if allowed is None or each["model"] in allowed]
        usable.sort(key=lambda each: (each["model"] != answer["default"], each["billing"] != "plan"))
        lines = [_model(each, answer["default"]) for each in usable]
    else:
        lines = list(map(_project if what == "projects" else _agent, answer[what]))
    lines = [line for line in lines if query.casefold() in line.casefold()]
    more = [f"And {len(lines) - MOST_LINES} more; narrow it with `query`."] if len(lines) > MOST_LINES else []
    return "\n".join(lines[:MOST_LINES] + more) or "There are none."


def _model(model: Json, default: str | None) -> str:
    if model["planState"] == "spent":
        plan = f"spent until {model['resetsAt'] or 'an unknown time'}"
    elif model["planLeft"] is not None:
        plan = f"{model['planLeft']:.0f}% of its plan left"
    else:
        plan = "billed per token" if model["billing"] == "per_token" else "open"
    efforts = f"; efforts {', '.join(model['efforts'])}" if model["efforts"] else ""
    return f"{model['model']}{' (the default)' * (model['model'] == default)}: {plan}{efforts}"


def _project(project: Json) -> str:
    where = f" on {project['machine']}" if project.get("machine") else ""
    return f"{project['name']}{where}: {project['folder']}{'' if project['repository'] else ' (no git)'}"


def _agent(agent: Json) -> str:
    return f"{agent['name']} ({agent['state']}): {agent['description'] or 'no description'}"
