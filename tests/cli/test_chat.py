"""`lookout chat`, on a terminal and on a pipe."""

from tests.cli.shell import Running, refused
from tests.support.host import eventually
from tests.support.model_server import Hold, call, fail


def only_chat(host, repo):
    [row] = host.call("fleet", project=str(repo))["chats"]
    return row["chat"]


def test_on_a_terminal(host, repo):
    first, last = (
        Hold(call("Bash", command="touch made"), text="Looking.\n"),
        Hold("The end.", text="Again.\n"),
    )
    host.model.script(first, Hold(text="Going on.\n"), last)
    with Running(host, "chat", cwd=repo, terminal=True) as chat:
        chat.expect("›")
        chat.type("/mode ask\r")
        chat.expect("On the default model · ask")
        chat.type("/attach README.md\r")
        chat.expect("With your next message: README.md")
        chat.type("one\\\r\x1b[200~two\rthree\x1b[201~\r")
        chat.expect("Looking.")
        id = only_chat(host, repo)
        chat.type("be quick\r")
        host.until(id, lambda detail: detail["queued"])
        first.release()
        chat.expect("Allow Bash?")
        chat.type("y\r")
        chat.expect("Going on.")
        chat.type("\x03")
        chat.expect("Stopped after")
        chat.type("/retry\r")
        chat.expect("Again.")
        chat.type("\x04")
        assert chat.exit_code() == 0
    assert "The turn goes on" in chat.text and (repo / "made").exists()
    messages = host.entries(id, "message")
    assert [each["text"] for each in messages] == ["one\ntwo\nthree", "be quick"]
    assert messages[0]["attachments"][0]["name"] == "README.md"

    with Running(host, "chat", "--continue", cwd=repo, terminal=True) as chat:
        chat.expect("› be quick")
        last.release()
        chat.expect("Done in")
        eventually(lambda: not host.call("check", chat=id)["unread"])
        host.call("delete_thread", chat=id)
        assert chat.exit_code() == 1
    assert "The chat was deleted." in chat.text


def test_on_a_pipe(host, repo):
    assert refused(host, "chat", "--continue", cwd=repo)["code"] == "unknown_chat"
    host.model.script(
        call("AskUser", question="Which?", options=["Red", "Blue"]), "Red.", "Planned.", fail("sign_in")
    )
    lines = "/etc/hosts is a path\r\n1\n\n/mode plan\nNext\nThis fails\nNever sent\n"
    ran = host.cli("chat", cwd=repo, stdin=lines)
    assert (ran.returncode, ran.stdout) == (1, "Red.\nPlanned.\n"), ran.stderr
    id = only_chat(host, repo)
    assert [each["text"] for each in host.entries(id, "message")] == [
        "/etc/hosts is a path",
        "Next",
        "This fails",
    ]
    assert host.call("check", chat=id)["mode"] == "plan"
