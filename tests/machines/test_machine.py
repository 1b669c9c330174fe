"""This machine's load, cap and drain."""

from tests.support.model_server import Hold


def test_a_drained_machine_finishes_what_it_has_and_starts_nothing_even_after_a_restart(new_host, repo):
    host, hold = new_host(), Hold()
    host.model.script(hold)
    host.call("configure_machine", most=1)
    running, queued = host.delegate(repo, lane="one"), host.delegate(repo)

    drained = host.call("configure_machine", drain=True)

    assert (drained["most"], drained["takesNewChats"], drained["drainedBy"]) == (1, False, "you")
    assert (drained["load"]["running"], drained["load"]["queued"]) == (1, 1)
    hold.release()
    assert [host.settled(chat)["state"] for chat in (running, queued)] == ["done", "done"]

    host.restart()
    assert host.refused("delegate", project=str(repo), prompt="Go.")["code"] == "machine_draining"
    assert host.run(repo, lane="one")["chat"] == running
    checkup = host.call("doctor")
    assert not checkup["takesNewChats"] and "New chats" in [each["name"] for each in checkup["findings"]]

    opened = host.call("configure_machine", drain=False, most=None)
    assert opened["takesNewChats"] and opened["most"] == host.call("capacity")["bySize"]
    assert host.run(repo)["state"] == "done"
