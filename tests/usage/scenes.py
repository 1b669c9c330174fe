"""What the tests of plans and limits say again and again."""

import json
import shlex
import time
from datetime import datetime
from itertools import count

from tests.support.host import KEY, MODELS
from tests.support.model_server import call

CLAUDE, GPT, GEMINI = MODELS["anthropic"], MODELS["responses"], MODELS["gemini"]
HOUR = 3600
_numbers = count(1)


def epoch(moment):
    return datetime.fromisoformat(moment).timestamp()


def from_now(host, moment):
    return epoch(moment) - epoch(host.call("status")["now"])


def unified(five_hours, week=0.1, reset=5 * HOUR):
    """Anthropic's headers for a plan, with the fraction used of each window."""
    headers = {}
    for name, used, wait in (("5h", five_hours, reset), ("7d", week, 100 * HOUR)):
        prefix = f"anthropic-ratelimit-unified-{name}"
        headers[f"{prefix}-utilization"] = used
        headers[f"{prefix}-reset"] = int(time.time() + wait)
        headers[f"{prefix}-status"] = "rejected" if used >= 1 else "allowed"
    return headers


def new_provider(host, api="anthropic", *labels):
    """A provider that nothing is known of yet, with a key for each label. Returns a model of it."""
    name = f"fresh{next(_numbers)}"
    for label in labels or ["default"]:
        url = host.model.base_url(api)
        host.call(
            "add_provider", name=name, api=api, baseUrl=url, key=f"{KEY}-{label}", account=label, test=False
        )
    return f"{name}/{MODELS[api].partition('/')[2]}"


def new_agent(host, model=MODELS["chat"], **limits):
    agent = host.call("create_agent", name=f"Agent {next(_numbers)}", model=model)
    if limits:
        host.call("set_limits", agent=agent["agent"], **limits)
    return agent


def in_shell(*calls):
    """A Bash call in which the chat calls operations, as itself."""
    lines = [f"lookout call {name} {shlex.quote(json.dumps(given))}" for name, given in calls]
    return call("Bash", command="; ".join(lines), timeout=120)


def notices(host, *chats):
    return [each for each in host.call("notifications", limit=500)["notifications"] if each["chat"] in chats]


def usage_of(host, model):
    return next(each for each in host.call("usage")["providers"] if model.startswith(f"{each['provider']}/"))
