"""What a turn takes from the inbox."""

from lookout.chats.cause import LOOKOUT, Cause, Sender
from lookout.chats.inbox import Envelope, choose
from lookout.chats.records import Turn
from lookout.operations.caller import USER


def test_a_message_kept_by_a_stop_waits_for_the_user_whoever_else_wakes_the_chat():
    def envelope(sender, **fields):
        return Envelope(chat="c", sender=sender, cause=Cause(origin="lookout"), timing="step", **fields)

    def taken(waiting, turn):
        return choose(waiting, turn, lambda _: True)

    user = Sender.of(USER)
    kept, wake, new = envelope(user, kept=True), envelope(LOOKOUT), envelope(user)
    woken = Turn(chat="c", number=2, state="running", sender=LOOKOUT, cause=wake.cause, started=0)

    assert taken([kept, wake], None) == taken([kept, wake], woken) == [wake]
    assert taken([kept, new], None) == taken([kept, new], woken) == [kept, new]
