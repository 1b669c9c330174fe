"""A project's chat in the window: what it draws, and how it follows the host."""

import io
import json
import re
import sqlite3
from contextlib import closing

from PIL import Image
from playwright.sync_api import expect

from tests.support.host import eventually
from tests.support.model_server import Hold, call, fail, say
from tests.window.browser import fits
from tests.window.chatting import box, button, gap_to_end, log, send

HOSTILE = """<script>document.title = "ran"</script>

An <img src="x" onerror="document.title = 'ran'"> inline, AT&amp;T.

![a chart](https://pictures.example/chart.png) [bad](javascript:void(0)) [odd](java&#115;cript:void(0))
[local](/settings) [docs](https://example.org/docs?a=1&amp;b=2)

| Name | Size |
|---|--:|
| **a** | 1 |

- [x] done

```python
def add(a, b):
    return "<b>"
```
"""


def test_a_turn_streams_and_shows_each_step(host, model, repo, open_window, axe):
    (repo / "add.sh").write_text("echo $(($1 - $2))\n")
    (repo / ".gitignore").write_text("go\n")
    picture = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(picture, "PNG")
    (repo / "shot.png").write_bytes(picture.getvalue())
    todos = [{"text": "Fix the sign", "status": "done"}, {"text": "Run it", "status": "doing"}]
    held = Hold(" And it **passes**.", text="Fixed the sign.")
    model.script(
        say("Looking.", call("Read", path="shot.png"), call("Todo", items=todos), thinking="Read first."),
        call("Edit", path="add.sh", edits=[{"old": " - ", "new": " + "}]),
        call("Bash", command="echo so-far-$((1+1)); until [ -e go ]; do sleep 0.05; done; exit 3"),
        call("Forecast", city="Oslo", days=[1, 2], in_celsius=True),
        held,
    )
    project = host.call("create_project", folder=str(repo))["project"]
    page = open_window(host, f"/new?project={project}")
    axe(page)
    box(page).fill("Fix the test.")
    box(page).press("Enter")

    expect(log(page).get_by_text("so-far-2")).to_be_visible()
    expect(page.get_by_text("1 of 2")).to_be_visible()
    (repo / "go").touch()
    expect(log(page).get_by_text("Fixed the sign.")).to_be_visible()
    expect(button(page, "Stop")).to_be_visible()
    held.release()
    expect(log(page).get_by_role("article").last).to_have_text("Fixed the sign. And it passes.")
    expect(log(page).get_by_text("Changed 1 file")).to_be_visible()

    expect(log(page).locator(".diff-line[data-kind=added]")).to_contain_text("echo $(($1 + $2))")
    expect(log(page).get_by_role("img", name="image")).to_have_js_property("naturalWidth", 40)
    expect(button(page, re.compile("^Ran echo"))).to_contain_text("exit code 3")
    button(page, "Thought").click()
    expect(log(page).get_by_text("Read first.")).to_be_visible()
    button(page, "Couldn't use Forecast").click()
    expect(log(page).get_by_role("term")).to_have_text(["City", "Days", "In celsius"])
    assert "{" not in log(page).inner_text()
    axe(page)
    eventually(lambda: not host.call("fleet", project=project)["chats"][0]["unread"], "the chat to be read")


def test_a_link_defined_late_in_a_stream_and_a_badge_lead_where_they_say(host, model, repo, open_window):
    begun = "See [the guide][1].\n\n[![build](https://example.org/b.svg)](https://example.org/ci)\n\n"
    model.script(hold := Hold("[1]: https://example.org/guide", text=begun))
    page = open_window(host, f"/chat/{host.delegate(repo)}")
    expect(log(page).get_by_role("link")).to_have_text(["Image: build"])
    hold.release()
    expect(log(page).get_by_role("link")).to_have_text(["the guide", "Image: build"])
    links = log(page).get_by_role("link").evaluate_all("(all) => all.map((a) => a.pathname)")
    assert links == ["/guide", "/ci"]


def test_what_a_model_writes_stays_text(host, model, repo, open_window, axe):
    name = "<img src=x onerror=document.title=1>.txt"
    model.script(call("Write", path=name, content="<b>bold</b>\n"), HOSTILE)
    chat = host.run(repo, "<i>Mine</i> too.")["chat"]
    page = open_window(host, f"/chat/{chat}", phone=True, permissions=["clipboard-read", "clipboard-write"])

    reply = log(page).get_by_role("article").last
    expect(reply).to_contain_text('<script>document.title = "ran"</script>')
    expect(reply).to_contain_text('An <img src="x" onerror="document.title = \'ran\'"> inline, AT&T.')
    expect(log(page)).to_contain_text(name)
    expect(log(page)).to_contain_text("<i>Mine</i> too.")
    expect(log(page).locator("img, script, b, i")).to_have_count(0)
    links = reply.get_by_role("link").evaluate_all("(all) => all.map((a) => [a.href, a.target, a.rel])")
    assert links == [
        [address, "_blank", "noopener noreferrer nofollow"]
        for address in ("https://pictures.example/chart.png", "https://example.org/docs?a=1&b=2")
    ]
    expect(reply.get_by_role("cell")).to_have_text(["a", "1"])
    expect(reply.get_by_role("checkbox")).to_be_checked()
    expect(reply.locator(".hljs-keyword").first).to_have_text("def")
    button(reply, "Copy").click()
    expect(button(reply, "Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == 'def add(a, b):\n    return "<b>"'
    assert fits(page)
    axe(page)


def test_approvals_and_questions_wait_over_the_box(host, model, repo, open_window, axe):
    command = f"touch made # {'long ' * 60}\necho the-last-\u202eline"
    model.script(
        call("Bash", command=command),
        call("Edit", path="README.md", edits=[{"old": "A project.", "new": "Another."}]),
        call("AskUser", question="Which colour?", options=["Red", "Blue"]),
        call("AskUser", question="Which size?"),
    )
    page = open_window(host, f"/chat/{host.delegate(repo, mode='ask')}")

    approval = page.get_by_role("region", name="Approval")
    expect(approval.locator("pre")).to_have_text(command.replace("\u202e", "\u2039U+202E\u203a"))
    assert not (repo / "made").exists()
    axe(page)
    button(approval, "Allow").click()
    expect(approval.locator(".diff-line code")).to_have_text(["A project.", "Another."])
    button(approval, "Allow").dispatch_event("click", {"detail": 2})
    approval.get_by_role("textbox").fill("Leave the README alone.")
    page.keyboard.press("Enter")
    button(page.get_by_role("region", name="Question"), "Blue").click()
    expect(page.get_by_role("region", name="Question")).to_contain_text("Which size?")
    send(page, "Large")

    expect(log(page).get_by_text("Done.")).to_be_visible()
    expect(button(page, re.compile("^Didn't edit README.md"))).to_contain_text("denied")
    expect(log(page).locator(".answered .bubble")).to_have_text(
        ["Which colour?", "Blue", "Which size?", "Large"]
    )
    assert (repo / "made").exists() and (repo / "README.md").read_text() == "A project.\n"
    results = model.requests[-1].results
    assert "Leave the README alone." in results[1] and results[2:] == ["Blue", "Large"]


def test_queued_messages_and_a_stop(host, model, repo, open_window):
    held = Hold(text="Half a")
    model.script(held, "Went on.")
    chat = host.delegate(repo)
    host.call("configure", chat=chat, multitask=False)
    page = open_window(host, f"/chat/{chat}")
    expect(log(page).get_by_text("Half a")).to_be_visible()

    queue = page.get_by_role("list", name="Queued messages").get_by_role("listitem")
    for count, text in enumerate(["Never mind this.", "But do this."], 1):
        send(page, text)
        expect(queue).to_have_count(count)
        expect(box(page)).to_be_empty()
    button(queue.first, "Remove").click()
    expect(queue).to_have_count(1)
    button(page, "Stop").click()
    expect(log(page).get_by_text("You stopped it")).to_be_visible()
    expect(log(page).get_by_text("Half a")).to_have_count(1)
    expect(queue).to_contain_text("Goes with your next message")
    button(queue, "Send now").click()

    expect(log(page).get_by_text("Went on.")).to_be_visible()
    assert [entry["text"] for entry in host.entries(chat, "message")] == ["Go.", "But do this."]


def test_a_failure_is_a_panel_then_one_row(new_host, repo, open_window, axe):
    host = new_host()
    host.model.models = ["scripted", "spare"]
    host.model.script(fail("overload", retry_after=100), fail("rejected"), fail("rejected"), "Better.")
    chat = host.delegate(repo, model="openai/scripted")
    page = open_window(host, f"/chat/{chat}")

    waiting = page.get_by_role("region", name="The turn is waiting")
    expect(waiting).to_contain_text("Trying again in")
    button(waiting, "Try now").click()
    stopped = page.get_by_role("region", name="The turn stopped")
    rows = button(log(page), re.compile("^Stopped: "))
    stopped.get_by_role("button", expanded=False).first.click()
    expect(stopped.get_by_role("term")).to_have_text(["The provider said", "Model"])
    expect(rows).to_have_count(0)
    axe(page)

    button(stopped, "Retry").click()
    eventually(lambda: len(host.entries(chat, "ended")) == 2, "the second failure")
    rows.click()
    expect(log(page).get_by_text("2 times")).to_be_visible()
    button(stopped, "Other ways to go on").click()
    page.get_by_role("menuitem", name="spare").click()
    expect(log(page).get_by_text("Better.")).to_be_visible()
    expect(stopped).to_have_count(0)
    expect(rows).to_have_count(1)
    assert host.call("check", chat=chat)["model"] == "openai/spare"


def test_a_dropped_link_and_a_restart_leave_no_gap_and_no_repeat(new_host, repo, open_window):
    host = new_host()
    host.env["LOOKOUT_PORT"] = host.url.rpartition(":")[2]
    host.model.script(say("First.", call("Read", path="README.md")), Hold(text="Cut off"), "After it.")
    page = open_window(host, f"/chat/{host.delegate(repo)}")
    said = log(page).locator("[data-side=theirs]")
    expect(said).to_have_text(["First.", "Cut off"])

    frames = []
    page.on("websocket", lambda renewed: renewed.on("framereceived", lambda frame: frames.append(frame)))
    page.evaluate("dispatchEvent(new Event('online'))")
    eventually(lambda: page.evaluate("true") and "Cut off" in str(frames), "the chat on a new socket")
    expect(said).to_have_text(["First.", "Cut off"])

    host.kill()
    send(page, "Are you there?")
    expect(page.get_by_role("alert").filter(has_text="Not sent.")).to_contain_text("can't be reached")
    host.start()
    expect(said).to_have_text(["First.", "After it."])
    expect(box(page)).to_have_value("Are you there?")
    box(page).press("Enter")
    expect(said).to_have_text(["First.", "After it.", "Done."])


def test_a_long_chat_loads_on_the_way_up_and_opens_at_a_hit(host, model, repo, open_window):
    model.script(*(f"Reply {number}." for number in range(60)))
    chat = host.run(repo, "Message 0.")["chat"]
    for number in range(1, 60):
        host.say(chat, f"Message {number}.")
    page = open_window(host, f"/chat/{chat}")
    expect(log(page).get_by_text("Reply 59.")).to_be_in_viewport()
    assert log(page).get_by_role("article").count() < 60

    def at_the_start():
        log(page).hover()
        page.mouse.wheel(0, -1500)
        return log(page).get_by_text("Message 0.").is_visible()

    eventually(at_the_start, "the first message")
    host.say(chat, "One more.")
    expect(button(page, "1 new")).to_be_visible()
    expect(log(page).get_by_text("Message 0.")).to_be_visible()
    button(page, "1 new").click()
    expect(log(page).get_by_text("Done.")).to_be_in_viewport()
    model.script("\n\n".join(f"Line {number}" for number in range(80)))
    host.say(chat, "At length.")
    expect(log(page).get_by_text("Line 79")).to_be_in_viewport()
    eventually(lambda: gap_to_end(page) < 2, "the list to rest at its end")

    held = Hold(" The end.", text="\n\n".join(f"Part {number}." for number in range(80)))
    model.script(held)
    host.call("steer", chat=chat, message="Again.")
    expect(log(page).get_by_text("Part 79.")).to_be_in_viewport()
    log(page).hover()
    page.mouse.wheel(0, -900)
    expect(log(page).get_by_text("Part 45.")).to_be_in_viewport()
    held.release()
    expect(button(page, "1 new")).to_be_visible()
    expect(log(page).get_by_text("Part 45.")).to_be_in_viewport()

    seq = host.entries(chat, "reply")[7]["seq"]
    page.goto(f"{host.url}/chat/{chat}?at={seq}")
    expect(log(page).locator("[data-found]")).to_have_text("Reply 7.")
    expect(log(page).locator("[data-found]")).to_be_in_viewport()


def test_other_senders_notices_summaries_and_rewinds(host, model, repo, open_window):
    model.script("Kept.", "Taken back.")
    chat = host.run(repo)["chat"]
    host.say(chat, "A wrong turn.")
    to, last = host.entries(chat, "message")[-1]["seq"], host.entries(chat)[-1]
    rewind = {"kind": "rewind", "to": to, "seq": last["seq"] + 1, "turn": last["turn"], "at": last["at"]}
    with closing(sqlite3.connect(host.home / "lookout.db")) as db, db:
        row = chat, rewind["seq"], json.dumps(rewind)
        db.execute("INSERT INTO entries (chat, seq, kind, entry) VALUES (?, ?, 'rewind', ?)", row)
    page = open_window(host, f"/chat/{chat}")
    expect(log(page).get_by_role("article")).to_have_text(["Go.", "Kept."])

    host.say(chat, "A better turn.")
    host.call("configure", chat=chat, mode="plan")
    steer = json.dumps({"chat": chat, "message": "Hello from next door."})
    model.script(call("Bash", command=f"lookout call steer '{steer}'"), when="Pass it on.")
    host.run(repo, "Pass it on.", title="The neighbour")
    expect(log(page).get_by_role("article", name="The neighbour")).to_have_text(
        "Message from The neighbourHello from next door."
    )
    host.settled(chat)
    button(page, "Told that its mode is plan").click()
    expect(log(page)).to_contain_text("you can read and search, but not change files")

    model.script_helper("They said hello.")
    box(page).fill("/compact")
    box(page).press("Enter")
    button(page, "Summarised the earlier conversation").click()
    expect(log(page)).to_contain_text("They said hello.")
