"""The mail guard holds between machines."""

from tests.support.google import letter
from tests.support.host import eventually
from tests.support.model_server import call

WORD = "marmalade"


def test_an_answer_is_withheld_and_a_delegation_refused_between_machines(machines, google):
    hub, laptop = machines.start("hub", "laptop", LOOKOUT_GOOGLE_URL=google.url)
    hub.call("set_training", provider="openai", off=False)
    google.link(laptop, "me@example.com").add(letter(subject=WORD))
    olive = hub.call("create_agent", name="Olive")["chat"]
    hazel = laptop.call("create_agent", name="Hazel")["chat"]
    eventually(lambda: all(len(each.call("agents")["agents"]) == 2 for each in (hub, laptop)))

    laptop.model.script(call("mcp__gmail_me__search"), f"It is {WORD}.")
    hub.model.script(call("Steer", to="Hazel", message="What came?", ask=True), "Asked.")
    hub.say(olive, "Find out.")
    eventually(lambda: any("is withheld" in seen.last for seen in hub.model.requests), "the answer")
    hub.settled(olive)

    delegate = call("Delegate", machine="hub", project="Scratch", prompt=WORD, title="Buy")
    laptop.model.script(call("Steer", to="Olive", message=WORD), delegate)
    laptop.say(hazel, "Pass it on.")
    assert "may train" in laptop.entries(hazel, "result")[-1]["text"]
