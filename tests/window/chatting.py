"""The parts of a chat's screen, as a person finds them."""

import uuid


def box(page):
    return page.get_by_role("textbox", name="Message", exact=True)


def log(page):
    return page.get_by_role("region", name="Conversation")


def panel(page):
    return page.get_by_role("complementary", name="Side panel")


def button(within, name):
    return within.get_by_role("button", name=name, exact=isinstance(name, str))


def send(page, text):
    box(page).fill(text)
    button(page, "Send").click()


def new_agent(host, **profile):
    """With a name that no other test on the shared host has."""
    return host.call("create_agent", name=f"Wren {uuid.uuid4().hex[:4]}", **profile)


def gap_to_end(page):
    return log(page).evaluate("(list) => list.scrollHeight - list.scrollTop - list.clientHeight")
