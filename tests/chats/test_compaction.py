from tests.support.model_server import Hold, call, fail, say


def small_window(host, api="anthropic"):
    name = host.add_provider(api).partition("/")[0] + "/small-window"
    host.call("configure_model", model=name, contextTokens=20_000)
    return name


def bulky(step):
    return say(
        "", *(call("Bash", command=f"seq -f 'step{step}{side}-%g' 500") for side in "ab"), thinking="More."
    )


def test_a_filling_context_is_compacted_and_the_turn_goes_on(host, model, repo):
    model.script(call("Read", path="README.md"), *map(bulky, range(8)), "The end.")
    model.script_helper("What happened so far.")

    checked = host.run(repo, "Keep the API stable.", model=small_window(host))

    assert checked["reply"] == "The end."
    [opened] = model.breaks()
    after = model.requests[opened]
    assert "What happened so far." in after.text and "Keep the API stable." in after.text
    assert "README.md" in after.text and "step0a-1\n" not in after.text
    assert "thinking" not in [item.kind for item in after.items]
    assert "step0a-1\n" in model.helper_requests[0].text
    assert max(seen.usage[0] + seen.usage[1] + seen.usage[2] for seen in model.requests) < 20_000
    assert len(host.entries(checked["chat"], "result")) == 17


def test_a_summary_that_fails_changes_nothing_and_the_turn_still_finishes(host, model, repo):
    model.script(*map(bulky, range(6)), "The end.")
    model.script_helper(*[fail("overload")] * 20)

    checked = host.run(repo, model=small_window(host, "chat"))

    assert checked["reply"] == "The end." and model.helper_requests
    assert model.breaks() == [] and host.entries(checked["chat"], "summary") == []


def test_an_overflow_compacts_once_and_a_second_one_fails_the_turn(host, model, repo):
    model.script(bulky(0), bulky(1), fail("overflow"), "Fits now.", fail("overflow"), fail("overflow"))

    checked = host.run(repo)
    assert checked["reply"] == "Fits now." and len(host.entries(checked["chat"], "summary")) == 1

    checked = host.say(checked["chat"], "The unanswered question.")
    assert (checked["state"], checked["error"]["code"]) == ("failed", "overflow")
    assert "The unanswered question." in model.requests[-1].last


def test_compacting_by_hand_holds_new_messages_and_builds_on_the_last_summary(host, model, repo):
    model.script(bulky(0), "First.", bulky(1), "Second.")
    model.script_helper(slow := Hold("Summary one."), "Summary two.")
    chat = host.run(repo, "The original goal.")["chat"]

    with host.watch("compact", chat=chat) as compacting:
        slow.reached.wait()
        assert host.call("steer", chat=chat, message="Meanwhile.")["delivered"] == "waiting"
        checked = host.call("check", chat=chat)
        assert (checked["state"], checked["reply"]) == ("queued", None)
        slow.release()
        assert compacting.next()["compacted"] == "now"
    assert host.settled(chat)["reply"] == "Second." and "Summary one." in model.requests[-1].text

    host.call("compact", chat=chat)
    host.say(chat, "Next.")
    assert "Summary one." in model.helper_requests[-1].text
    last = model.requests[-1].text
    assert "Summary two." in last and "Summary one." not in last and "The original goal." in last


def test_a_summary_never_brings_back_what_a_rewind_took_while_it_was_written(host, model, repo):
    model.script(bulky(0), "First.", "Second.")
    model.script_helper(slow := Hold("A stale summary."))
    chat = host.run(repo, "The wrong goal.")["chat"]

    with host.watch("compact", chat=chat) as compacting:
        slow.reached.wait()
        host.call("rewind", chat=chat, turn=1, message="The right goal.", restore=True)
        slow.release()
        assert compacting.next()["compacted"] == "nothing"

    assert host.settled(chat)["reply"] == "Second."
    assert "wrong goal" not in model.requests[-1].text and "stale" not in model.requests[-1].text


def test_a_running_chat_compacts_before_its_next_step(host, model, repo):
    model.script(bulky(0), held := Hold(call("Bash", command="echo latest")))
    chat = host.delegate(repo)
    held.reached.wait()

    assert host.call("compact", chat=chat)["compacted"] == "next_step"
    held.release()

    assert host.settled(chat)["state"] == "done" and model.breaks() == [2]
    assert model.requests[2].results == ["latest\n"]
