"""What notifies, what doesn't, and how often."""

from tests.notifications.rig import GRACE
from tests.support.host import KEY, eventually
from tests.support.model_server import Hold, call, fail


def told(host, chat):
    found = host.call("notifications", limit=500)["notifications"]
    return [(each["title"], each["body"], each["state"]) for each in found[::-1] if each["chat"] == chat]


def test_the_users_turn_notifies_unless_they_read_it_or_stopped_it(host, model, repo):
    reply = f"```mermaid\nflowchart TD\n```\n## **Fixed** it with `{KEY}`\n\nDetails."
    model.script(reply, "Seen.", fail("sign_in"), held := Hold())
    chat = host.run(repo)["chat"]
    host.advance(GRACE)
    [(title, body, state)] = told(host, chat)
    assert (title, state) == ("A test", "sent") and body.startswith("Fixed it with [secret:")

    host.say(chat, "Again.")
    host.call("mark_read", chats=[chat])
    host.say(chat, "Fail.")
    host.call("steer", chat=chat, message="Wait.")
    assert held.reached.wait(30)
    host.call("stop", chat=chat)
    host.advance(GRACE)
    assert [(title, state) for title, _, state in told(host, chat)[1:]] == [
        ("A test", "seen"),
        ("A test failed", "sent"),
    ]


def test_neither_a_subagents_end_nor_an_agents_silence_notifies(host, model):
    chat = host.call("create_agent", name="Quiet")["chat"]
    before = host.call("notifications", limit=1)["notifications"]
    model.script(call("Task", prompt="Count."), "Three.", "---")
    assert host.say(chat, "Have it counted.")["state"] == "done"
    assert [each["notification"] for each in host.call("notifications", limit=1)["notifications"]] == [
        each["notification"] for each in before
    ]
    host.call("delete_agent", agent="Quiet")


def test_a_wait_that_goes_on_by_itself_notifies_only_when_the_reply_lands(host, model, repo):
    model.script(fail("rate_limit", retry_after=100), "At last.")
    chat = host.delegate(repo)
    eventually(lambda: host.entries(chat, "pause"))
    assert told(host, chat) == []
    host.advance(101)
    host.settled(chat)
    assert [body for _, body, _ in told(host, chat)] == ["At last."]


def test_a_conversation_notifies_once_in_five_minutes_and_its_last_word_is_not_lost(host, model, repo):
    def waits_for(name):
        return call("Bash", command=f"until [ -e {name} ]; do sleep 0.02; done", background=True)

    model.script(waits_for("one"), waits_for("two"), "Started.", "One is done.", "Two is done.")
    chat = host.run(repo)["chat"]
    for count, name in enumerate(("one", "two"), 2):
        host.advance(GRACE)
        (repo / name).touch()
        eventually(lambda count=count: len(told(host, chat)) == count)
    host.advance(200)
    assert [state for *_, state in told(host, chat)] == ["sent", "waiting", "waiting"]
    host.advance(100)
    assert [each[1:] for each in told(host, chat)] == [
        ("Started.", "sent"),
        ("One is done.", "replaced"),
        ("Two is done.", "sent"),
    ]


def test_a_question_notifies_until_it_is_answered_and_a_chats_own_errand_does_not(host, model, repo):
    errand = (
        f"""lookout call delegate '{{"project": "{repo}", "prompt": "The errand.", "title": "Errand"}}'"""
    )
    model.script(call("AskUser", question="Which port?"), "Done with the errand.", when="The errand.")
    model.script(call("Bash", command=errand))
    chat = host.delegate(repo, mode="ask")
    host.settled(chat)
    host.call("answer", chat=chat, approve=True)
    host.settled(chat)
    assert told(host, chat)[0][::2] == ("A test needs your approval", "withdrawn")
    host.call("mark_read", chats=[chat])

    other = next(each["chat"] for each in host.call("fleet")["chats"] if each["title"] == "Errand")
    assert host.settled(other)["state"] == "question"
    host.advance(GRACE)
    assert told(host, other) == [("Errand has a question", "Which port?", "sent")]
    host.call("answer", chat=other, answer="8080")
    assert host.settled(other)["state"] == "done"
    assert told(host, other) == [("Errand has a question", "Which port?", "withdrawn")]


def test_a_chat_that_restarts_keep_cutting_off_notifies(new_host, repo):
    host = new_host()
    host.model.script(*(holds := [Hold() for _ in range(4)]))
    chat = host.delegate(repo)
    for hold in holds:
        assert hold.reached.wait(30) and told(host, chat) == []
        host.restart()
    [(title, body, _)] = told(host, chat)
    assert title == "A test needs you" and body.startswith("Lookout stopped again")
