"""A team in the window: its messages, its chats and subagents, and the controls on it."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.days import midday_zone
from tests.support.host import eventually, git
from tests.support.model_server import Hold, call, fail, say
from tests.teams.conftest import team  # noqa: F401
from tests.teams.test_guards import relay, until_held
from tests.window.browser import fits

# ruff: noqa: F811


@pytest.fixture
def check(axe):
    def run(page):
        assert fits(page)
        axe(page)

    return run


@pytest.fixture
def midday(host):
    """For a page that lists what happened today. The host, whose zone is chosen, won't take the page's."""
    host.call("set_time_zone", zone="UTC")
    yield {"timezone_id": midday_zone()}
    host.call("set_time_zone", zone=None)


def button(within, name):
    return within.get_by_role("button", name=name)


def transcript(page):
    return page.get_by_role("region", name="Conversation", exact=True)


def chats_of(host, repo):
    return {row["title"]: row["chat"] for row in host.call("fleet", project=str(repo))["chats"]}


def test_an_ask_waits_is_answered_and_opens_as_a_chat(host, team, open_window, check):
    hazel = team.add(
        "Hazel",
        "Hello.",
        say(
            "",
            call("Steer", to="Bud", message="The branch is `fix-login`."),
            call("Steer", to="Bud", message="Is it safe to merge?\nLook at the tests first.", ask=True),
        ),
        "",
        call("Steer", to="user", message="Bud says it is **safe** to merge."),
        "",
        call("Steer", to="Cleo", message="Can you ship it?", ask=True),
        "",
        "Cleo needs a new sign-in.",
        section="Release",
    )
    host.say(hazel, "Hello.")
    bud = team.add(
        "Bud",
        "Noted.",
        answer := Hold("Yes. All **42** tests pass."),
        section="Release",
        description="Reviews.",
    )
    team.add("Cleo", fail("sign_in"))
    page = open_window(host, f"/chat/{hazel}")
    rows = transcript(page)
    host.say(hazel, "Ask Bud about the login fix.")

    asked = button(rows, "Asked Bud")
    expect(asked).to_have_text("Asked Bud 2 messages · waiting for reply")
    expect(rows.get_by_role("status")).to_have_text("Waiting for Bud")
    button(rows, "The team changed").click()
    expect(rows.get_by_role("list", name="Teammates")).to_have_text("Bud Reviews.")
    asked.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Newest of 2 messagesIs it safe to merge?")
    check(page)

    answer.release()
    expect(rows.get_by_role("article", name="Hazel").last).to_have_text(
        re.compile("^Bud says it is safe to merge.Worked for .*Notified you$")
    )
    expect(asked).to_have_text("Asked Bud 2 messages")
    expect(rows.get_by_text("Waiting for Bud")).to_have_count(0)
    button(rows, "Reply from Bud").click()
    thread = page.get_by_role("dialog", name="Hazel and Bud")
    expect(thread.get_by_role("article")).to_have_count(3)
    opened = thread.locator("[aria-current]")
    expect(opened).to_contain_text("Yes. All 42 tests pass.")
    expect(opened).to_have_attribute("data-side", "left")
    check(page)
    page.keyboard.press("Escape")

    team.at_rest()
    host.say(hazel, "Have Cleo ship it.")
    expect(button(rows, "Asked Cleo")).to_contain_text("not answered")
    button(rows, "Cleo couldn't answer").click()
    expect(button(rows, "Open chat")).to_be_visible()
    check(page)

    phone = open_window(host, f"/chat/{bud}", phone=True)
    expect(button(transcript(phone), "Message from Hazel")).to_have_count(2)
    expect(button(transcript(phone), "Replied to Hazel")).to_be_visible()
    check(phone)
    button(transcript(phone), "Message from Hazel").first.click()
    expect(phone.get_by_role("dialog").locator("[aria-current]")).to_contain_text("The branch is fix-login.")
    check(phone)


def test_delegated_chats_come_back_as_one_row_and_lead_back_to_their_agent(
    host, model, repo, team, open_window, check
):
    starts = [
        call("Delegate", prompt=f"task {name}", title=name, lane=f"fix/{at}", worktree=True)
        for at, name in enumerate(("Fix smoke e2e", "Bump node", "Trim logs"))
    ]
    lead = team.add(
        "Lead",
        say("", *starts),
        busy := Hold("Started three chats."),
        call("Sessions"),
        lambda _: call("Steer", to=chats_of(host, repo)["Fix smoke e2e"], action="merge"),
        "The smoke fix has landed.",
        projects=[str(repo)],
    )
    commit = "echo ok > smoke && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Fix"
    model.script(call("Bash", command=commit), "The smoke test **passes** now.", when="task Fix smoke")
    model.script("Node is at 22.", when="task Bump")
    model.script(fail("rejected"), when="task Trim")
    host.call("steer", chat=lead, message="Start three chats, and merge what passes.")
    assert busy.reached.wait(60)
    chats = chats_of(host, repo)
    for chat in chats.values():
        host.settled(chat)
    busy.release()

    page = open_window(host, f"/chat/{lead}")
    rows = transcript(page)
    button(rows, "2 finished, 1 failed").press("Enter")
    finished = rows.get_by_role("button", name="Fix smoke e2e finished", exact=True)
    finished.press("Enter")
    expect(rows.get_by_text("The smoke test passes now.")).to_be_visible()
    expect(button(rows, "Merged Fix smoke e2e")).to_contain_text(
        f"into {git(repo, 'branch', '--show-current').strip()}"
    )
    button(rows, "Worked for").first.click()
    expect(button(rows, "Delegated Trim logs")).to_contain_text("failed")
    check(page)
    button(rows, "Open chat").press("Escape")
    expect(finished).to_be_focused()
    expect(finished).to_have_attribute("aria-expanded", "false")

    finished.click()
    button(rows, "Open chat").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Fix smoke e2e")
    expect(rows.get_by_role("article", name="Lead")).to_contain_text("From Lead")
    page.get_by_role("link", name="Trim logs").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Started by Lead · lane fix/2")
    check(page)
    check(open_window(host, f"/chat/{chats['Fix smoke e2e']}", phone=True))

    team.add("Bud")
    button(page, "Chat menu").click()
    page.get_by_role("menuitem", name="Hand to").click()
    page.get_by_role("menu").get_by_text("Bud").click()
    expect(page.get_by_role("link", name="Back to Bud")).to_be_visible()
    row = page.get_by_role("link", name="Fix smoke e2e")
    expect(row.locator(".avatar")).to_be_visible()
    row.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Handed to Bud · lane fix/0")

    button(page, "Chat menu").click()
    page.get_by_role("menuitem", name="Hand by lane prefix").click()
    page.get_by_label("Lanes that start with").fill("fix/")
    page.get_by_role("dialog").get_by_label("Agent").select_option(label="Bud")
    expect(page.get_by_role("dialog")).to_contain_text("3 chats: ")
    check(page)
    button(page, "Hand over").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert {host.call("check", chat=chat)["team"]["holder"]["name"] for chat in chats.values()} == {"Bud"}
    page.get_by_role("link", name="Back to Bud").click()
    expect(button(rows, "Was handed Fix smoke e2e").first).to_be_visible()


def test_subagents_show_under_their_agent_in_their_step_and_in_search(
    host, model, team, open_window, check, midday
):
    jobs = [
        call("Task", prompt=f"job {name}", title=name) for name in ("Read logs", "Scan", "Sort", "Clean up")
    ]
    scout = team.add("Scout", say("", *jobs), "All four are back.")
    model.script(call("Glob", pattern="*"), Hold("never"), when="job Read logs")
    model.script(scan := Hold("Scanned."), when="job Scan")
    model.script(sort := Hold("Sorted."), when="job Sort")
    model.script(call("Bash", command="touch cleaned"), "Cleaned.", when="job Clean up")
    host.call("configure", chat=scout, mode="ask")
    host.call("steer", chat=scout, message="Look into last night.")
    page = open_window(host, f"/chat/{scout}", **midday)

    work = page.get_by_role("list", name="Scout's work").get_by_role("link")
    expect(work.first).to_have_text("Clean upNeeds you")
    expect(work).to_have_count(3)
    expect(page.get_by_role("region", name="Approval")).to_contain_text("Asked by the subagent Clean up")
    button(page, "View steps").click()
    step = button(transcript(page), "Subagent: Read logs")
    step.click()
    expect(page.get_by_role("region", name="Transcript of Read logs")).to_contain_text("Looked for")
    check(page)
    phone = open_window(host, f"/chat/{scout}", phone=True)
    button(phone, "View steps").click()
    button(phone, "Subagent: Read logs").click()
    expect(button(phone, "Cancel")).to_be_visible()
    check(phone)

    button(page, "Cancel").click()
    expect(step).to_contain_text("stopped")
    button(page, "Allow").click()
    scan.release()
    sort.release()
    expect(transcript(page).get_by_text("All four are back.")).to_be_visible()
    expect(work).to_have_count(0)

    page.keyboard.press("ControlOrMeta+k")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("ControlOrMeta+]")
    page.keyboard.press("ControlOrMeta+]")
    expect(page.get_by_role("tab", name="Work")).to_have_attribute("aria-selected", "true")
    expect(page.get_by_role("dialog")).to_contain_text("Today")
    check(page)
    page.get_by_role("option", name="Scan Scout").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Scan")
    check(page)
    page.get_by_role("link", name="Back to Scout").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Scout")


def test_a_question_says_which_agent_answered_it(host, model, repo, team, open_window):
    def answer(_):
        return call("Steer", to=chats_of(host, repo)["Serve"], action="answer", message="8080")

    start = call("Delegate", prompt="the task", title="Serve")
    lead = team.add("Lead", start, "", answer, "", "", projects=[str(repo)])
    model.script(call("AskUser", question="Which port?"), "It listens.", when="the task")
    host.say(lead, "Go.")
    page = open_window(host, f"/chat/{lead}")

    button(page, "Serve waits for an answer").click()
    expect(transcript(page).get_by_text("Which port?")).to_be_visible()
    button(page, "Open chat").click()
    expect(transcript(page).get_by_text("Answered by Lead")).to_be_visible()


def test_caps_are_set_in_settings_and_a_turn_past_its_allowance_asks(new_host, repo, open_window, check):
    host = new_host()
    page = open_window(host, "/settings/chat")
    allowance = page.get_by_label("Agents without asking")
    allowance.fill("lots")
    allowance.press("Enter")
    expect(page.get_by_text("isn't a whole number")).to_be_visible()
    allowance.fill("30")
    allowance.press("Enter")
    page.get_by_label("Chats at once").fill("3")
    page.get_by_label("Chats at once").press("Enter")
    eventually(
        lambda: (host.call("capacity")["most"], host.call("team_controls")["agentsWithoutAsking"]) == (3, 30)
    )
    check(page)
    check(open_window(host, "/settings/chat", phone=True))

    jobs = [call("Task", prompt=f"job {number}") for number in range(31)]
    lead = host.call("create_agent", name="Lead", projects=[str(repo)])
    cap = call("Steer", to=repo.name, action="cap", most=2)
    host.model.script(say("", *jobs), cap, "Capped.", when="Fan out")
    host.model.script(*["Done."] * 31)
    host.call("steer", chat=lead["chat"], message="Fan out.")
    page.goto(f"{host.url}/chat/{lead['chat']}")
    expect(page.get_by_role("region", name="Approval")).to_contain_text("Allow 30 more?")
    check(page)
    button(page, "Allow").click()
    expect(transcript(page).get_by_text("Capped.")).to_be_visible()

    page.keyboard.press("ControlOrMeta+k")
    page.get_by_role("tab", name="Work").click()
    page.get_by_role("option", name="Show older").click()
    expect(page.get_by_role("option", name="job")).to_have_count(31)
    expect(page.get_by_role("option", name="Show older")).to_have_count(0)

    page.goto(f"{host.url}/project/{lead['projects'][0]}")
    group = page.get_by_role("region", name="Running chats")
    expect(group).to_contain_text("Last changed by Lead.")
    expect(group.get_by_label("Chats at once")).to_have_value("2")
    group.get_by_label("Chats at once").fill("")
    page.keyboard.press("Enter")
    expect(group).to_contain_text("Last changed by you.")
    assert host.call("capacity")["projects"][0]["most"] is None
    check(page)


def test_a_held_conversation_is_settled_and_a_live_one_stopped(host, team, open_window, check, midday):
    ping = team.add("Ping", *relay("Pong"))
    team.add("Pong", *relay("Ping"))
    host.call("steer", chat=ping, message="Pass it on.")
    until_held(team)
    page = open_window(host, f"/chat/{team.chats['Pong']}", **midday)
    banner = page.get_by_role("region", name="Held with Ping")
    expect(banner).to_contain_text("back and forth")
    expect(page.get_by_role("list", name="Queued messages")).to_contain_text("From Ping: Pass it on.")
    check(page)
    phone = open_window(host, f"/chat/{ping}", phone=True, **midday)
    expect(button(phone, "Messaged Pong").last).to_contain_text("held")
    check(phone)
    button(banner, "Resume").click()
    eventually(lambda: until_held(team)["messages"] > 7)

    hazel = team.add("Hazel", call("Steer", to="Bud", message="Build the release."), "")
    team.add("Bud", building := Hold("never"))
    host.say(hazel, "Go.")
    assert building.reached.wait(60)
    button(page, "Menu of Agents").click()
    page.get_by_role("menuitem", name="Agent activity").click()
    listed = page.get_by_role("list", name="Conversations").get_by_role("listitem")
    live, held = listed.filter(has_text="Hazel and Bud").first, listed.filter(has_text="Ping and Pong").first
    expect(live).to_contain_text("Live")
    check(page)
    phone.keyboard.press("ControlOrMeta+k")
    phone.get_by_role("option", name="Agent activity").click()
    expect(button(phone, "Stop conversation")).to_be_visible()
    check(phone)
    button(live, "Stop conversation").click()
    expect(live).to_contain_text("You stopped it.")
    eventually(lambda: host.call("check", chat=team.chats["Bud"])["state"] == "stopped")
    button(live, "Dismiss").click()

    page.get_by_role("tab", name="Last hour").click()
    button(held, "Show messages").click()
    thread = page.get_by_role("dialog", name="Ping and Pong")
    expect(thread.get_by_role("article").nth(7)).to_be_attached()
    check(page)
    button(thread, "Dismiss").click()
    expect(button(thread, "Dismiss")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(held).to_contain_text("Done")
    page.keyboard.press("Escape")
    expect(banner).to_have_count(0)


def test_an_agent_is_paused_locked_and_resumed(host, team, open_window, check):
    bud = team.add("Bud", busy := Hold("Done."))
    hazel = team.add("Hazel", call("Steer", to="Bud", message="When you have a moment."), "")
    host.call("steer", chat=bud, message="Think.")
    page = open_window(host, f"/chat/{bud}?panel=profile")
    host.say(hazel, "Go.")
    waiting = page.get_by_role("list", name="Queued messages")
    expect(waiting).to_have_text("From Hazel: When you have a moment.Arrives when this turn ends")

    page.get_by_role("button", name="Pause", exact=True).click()
    banner = page.get_by_role("region", name="Paused")
    expect(banner).to_contain_text("Bud is paused.")
    busy.release()
    button(page, re.compile("^Limits and access")).click()
    page.get_by_role("switch", name="Only you edit it").click()
    expect(page.get_by_role("switch", name="Only you edit it")).to_be_checked()
    assert team.ids["Bud"] in host.call("team_controls")["locked"]
    check(page)
    check(open_window(host, f"/chat/{bud}?panel=profile", phone=True))
    button(banner, "Resume").click()
    expect(button(page, "Message from Hazel")).to_be_visible()
    expect(banner).to_have_count(0)

    button(page, "Menu of Agents").click()
    page.get_by_role("menuitem", name="Pause all agents").click()
    expect(banner).to_contain_text("All agents are paused.")
    expect(button(banner, "Resume all")).to_be_visible()
    button(page, "Menu of Agents").click()
    page.get_by_role("menuitem", name="Resume all agents").click()
    expect(banner).to_have_count(0)
