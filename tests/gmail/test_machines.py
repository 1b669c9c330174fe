"""The mail guard holds between machines."""

import json

from tests.machines.views import listed
from tests.support.google import letter
from tests.support.host import eventually
from tests.support.model_server import call
from tests.usage.scenes import in_shell

WORD = "marmalade"


def test_mail_on_one_machine_reaches_no_model_that_may_train_on_another(machines, google, tmp_path):
    hub, laptop = machines.start("hub", "laptop", LOOKOUT_GOOGLE_URL=google.url)
    hub.call("set_training", provider="openai", off=False)
    google.link(laptop, "me@example.com").add(letter(subject=WORD))
    olive = hub.call("create_agent", name="Olive")["chat"]
    hazel = laptop.call("create_agent", name="Hazel")["chat"]
    listed(hub, laptop.call("agent", agent="Hazel")["agent"])
    listed(laptop, hub.call("agent", agent="Olive")["agent"])

    laptop.model.script(call("mcp__gmail_me__search"), f"It is {WORD}.")
    hub.model.script(call("Steer", to="Hazel", message="What came?", ask=True), "Asked.")
    hub.say(olive, "Find out.")
    eventually(lambda: any("is withheld" in seen.last for seen in hub.model.requests), "the answer")
    hub.settled(olive)

    delegate = call("Delegate", machine="hub", project="Scratch", prompt=WORD, title="Buy")
    laptop.model.script(call("Steer", to="Olive", message=WORD), delegate)
    laptop.say(hazel, "Pass it on.")
    assert "may train" in laptop.entries(hazel, "result")[-1]["text"]
    eventually(
        lambda: any("may train" in each["text"] for each in laptop.entries(hazel, "notice")), "its return"
    )
    laptop.settled(hazel)
    laptop.model.script(f"Still {WORD}.")
    laptop.say(hazel, "And now?")

    laptop.model.script(call("mcp__gmail_me__search"), f"Found {WORD}.", when="Search the mail.")
    found = laptop.run("Scratch", "Search the mail.", title=f"About {WORD}")["chat"]
    hub.call("handoff", chats=[found], to="Olive")
    listed(hub, found, reply=f"Found {WORD}.")
    eventually(lambda: any(found in seen.last for seen in hub.model.requests), "the handoff")
    hub.settled(olive)
    hub.model.script(call("Sessions"), when="List them.")
    hub.say(olive, "List them.")
    assert f"{found} finished, on laptop; it has read mail" in hub.entries(olive, "result")[-1]["text"]

    look = in_shell(("fleet", {}), ("agents", {}), ("check", {"chat": hazel}))
    hub.model.script(call("Sessions", chat=hazel), look)
    hub.say(olive, "Look.")
    with hub.watch("watch_sidebar") as sidebar:
        sidebar.until(lambda update: f"Still {WORD}" in json.dumps(update))
    machines.cut(laptop)
    eventually(lambda: "unreachable" in json.dumps(hub.call("agents")))
    assert WORD in hub.call("check", chat=hazel)["reply"]
    hub.model.script(look)
    assert hub.say(olive, "Look again.")["state"] == "done"
    assert "withheld" in hub.model.requests[-1].results[-1]
    assert not [seen.last for seen in hub.model.requests + hub.model.helper_requests if WORD in seen.text]
