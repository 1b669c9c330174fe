"""An agent's chat reads as messages, with its work folded away."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.model_server import Hold, call, fail, say
from tests.window.browser import fits
from tests.window.chatting import box, button, log, new_agent, panel, send

WAIT = "until [ -e go ]; do sleep 0.05; done"


def test_from_a_starter_to_its_steps_and_starting_over(host, model, open_window, axe):
    agent = new_agent(host)
    held = Hold("Saved the notes.")
    model.script(
        call("Profile", description="Keeps notes."),
        call("Glob", pattern="*.md"),
        say("One moment.", call("Write", path="notes.md", content="Milk\n")),
        held,
        call("Read", path="notes.md"),
        fail("rejected"),
    )
    page = open_window(host, f"/agent/{agent['agent']}")
    axe(page)
    button(page, re.compile("^A standing role")).click()
    expect(box(page)).to_have_value(re.compile("your job is to $"))
    expect(box(page)).to_be_focused()
    assert host.entries(agent["chat"]) == []
    page.keyboard.type("keep notes.")
    page.keyboard.press("Enter")

    wrote, looked = button(page, re.compile("^Wrote notes.md")), button(page, re.compile("^Looked for"))
    expect(log(page).get_by_text("One moment.")).to_be_visible()
    expect(log(page).locator(".working .avatar")).to_have_attribute("data-mood", "busy")
    expect(button(page, "Changed its description")).to_be_visible()
    expect(wrote).to_have_count(0)
    button(page, "View steps").click()
    expect(wrote).to_be_visible()
    held.release()
    expect(log(page).get_by_text("Saved the notes.")).to_be_visible()
    expect(wrote).to_have_count(0)

    button(log(page).get_by_role("article").filter(has_text="One moment."), "Message menu").click()
    page.get_by_role("menuitem", name="View steps").click()
    expect(wrote).to_be_visible()
    expect(log(page).get_by_text("Changed 1 file")).to_be_visible()
    lines = button(page, re.compile(r"^Worked for \w+, \d+ steps?$"))
    expect(lines).to_be_focused()
    page.keyboard.press("Escape")
    expect(lines).to_have_count(0)

    worked = button(page, re.compile(r"^Worked for \w+$"))
    worked.click()
    expect(lines).to_have_count(2)
    expect(wrote).to_be_visible()
    expect(looked).to_have_count(0)
    axe(page)
    worked.click()

    send(page, "Read them.")
    button(page.get_by_role("region", name="The turn stopped"), "Close").click()
    expect(button(page, re.compile("^Stopped: "))).to_be_visible()
    expect(worked.last).to_have_css("opacity", "1")

    button(page.get_by_role("heading", level=1), agent["name"]).click()
    expect(panel(page).get_by_label("Description")).to_have_value("Keeps notes.")
    button(page, "Chat menu").click()
    page.get_by_role("menuitem", name="Start over").click()
    button(page.get_by_role("dialog"), "Start over").click()
    expect(button(page, re.compile("^A daily summary"))).to_be_visible()


def test_show_work_keeps_the_newest_steps_then_folds_them(new_host, open_window, axe):
    host = new_host()  # Its clock has not been moved, so it agrees with the page's.
    model = host.model
    agent = new_agent(host)
    host.call("configure_agent", agent=agent["agent"], showWork=True)
    looks = [call("Glob", pattern=f"*.{number}") for number in range(39)]
    model.script(say("", *looks), call("Bash", command=WAIT), "Found nothing.")
    page = open_window(host, f"/agent/{agent['agent']}", phone=True)
    page.clock.install()
    send(page, "Look around.")

    running = log(page).locator(".beside:has(.avatar)")
    expect(running).to_contain_text(f"Running{WAIT}")
    expect(log(page).locator(".step")).to_have_count(4)
    page.clock.fast_forward(40_000)
    expect(running.locator(".step-aside")).to_have_text(re.compile(r"\d+s"))
    assert fits(page)
    axe(page)
    button(page, "36 earlier steps").click()
    expect(log(page).locator(".step")).to_have_count(40)

    Path(agent["home"], "go").touch()
    line = button(page, re.compile(r"^Worked for .*, 40 steps$"))
    expect(log(page).get_by_role("article").last).to_contain_text("Found nothing.")
    expect(button(page, "Stop")).to_have_count(0)
    line.click()
    button(page, "Go to the end").click()
    expect(log(page).get_by_text("Found nothing.")).to_be_in_viewport()
    expect(button(page, re.compile(r"^Looked for \*\.0 "))).not_to_be_in_viewport()
    expect(line).to_be_in_viewport()
    line.click()
    expect(log(page).locator(".stretch .step")).to_have_count(0)
    expect(line).to_be_in_viewport()

    # With more below it, the list's end no longer brings the line back by itself.
    model.script("\n\n".join(["More."] * 40))
    line.click()
    host.say(agent["chat"], "Go on.")
    button(page, re.compile(r"^Looked for \*\.30 ")).evaluate("(step) => step.scrollIntoView()")
    expect(button(page, "1 new")).to_be_visible()
    line.click()
    expect(line).to_have_attribute("aria-expanded", "false")
    expect(line).to_be_in_viewport()


def test_the_new_line_marks_what_came_while_you_were_away(host, model, open_window):
    agent = new_agent(host)
    chat = agent["chat"]
    model.script("Seen already.", "\n\n".join(f"News {number}" for number in range(60)))
    host.say(chat, "Hello.")
    host.call("mark_read", chats=[chat])
    host.say(chat, "And now?")
    page = open_window(host, f"/agent/{agent['agent']}")

    expect(log(page).get_by_text("News 59")).to_be_in_viewport()
    host.until(chat, lambda now: not now["unread"])
    button(page, "New").click()
    expect(log(page).locator(".new-line + article")).to_contain_text("News 0")
    expect(log(page).locator(".new-line")).to_be_in_viewport()
    expect(button(page, "Go to the end")).to_be_visible()

    model.script(say("One.", call("Glob", pattern="*")), say("Two.", call("Glob", pattern="*.a")), Hold())
    host.call("steer", chat=chat, message="More.")
    expect(button(page, "2 new").locator(".avatar")).to_be_visible()
    expect(log(page).locator(".new-line")).to_be_in_viewport()
    host.call("stop", chat=chat)

    page.reload()
    expect(log(page).get_by_text("Two.")).to_be_in_viewport()
    expect(log(page).locator(".new-line")).to_have_count(0)


def test_a_running_thought_shows_its_last_three_lines(host, model, open_window):
    agent = new_agent(host)
    host.call("configure_agent", agent=agent["agent"], showWork=True)
    model.script(Hold(text="\n".join(f"Line {number}" for number in range(9))))
    page = open_window(host, f"/agent/{agent['agent']}")

    def as_thinking(socket):
        """The scripted model can only pause in its text, so that is passed on as a thought."""
        server = socket.connect_to_server()
        server.on_message(lambda frame: socket.send(re.sub(r'"kind": ?"text"', '"kind":"thinking"', frame)))

    page.route_web_socket("**/api/watch", as_thinking)
    page.reload()
    send(page, "Think it over.")
    thought = button(page, re.compile("Line 8$"))
    short = thought.bounding_box()["height"]
    thought.click()
    expect(thought).to_have_attribute("aria-expanded", "true")
    assert round(thought.bounding_box()["height"] / short) == 3
    host.call("stop", chat=agent["chat"])


def test_a_restart_leaves_a_line_between_the_messages(new_host, open_window):
    host = new_host()
    chat, hold = host.call("create_agent")["chat"], Hold()
    host.model.script(hold, "Went on.")
    host.call("steer", chat=chat, message="Work.")
    assert hold.reached.wait(60)
    assert host.restart().settled(chat)["reply"] == "Went on."

    page = open_window(host, f"/chat/{chat}")

    expect(log(page).get_by_text("Stopped because Lookout did")).to_be_visible()
