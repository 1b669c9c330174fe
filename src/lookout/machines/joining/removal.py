"""Taking a machine out of the account. The roster's next entry leaves it out and carries a new key."""

from contextlib import suppress

from lookout.account.keys import AccountKeys
from lookout.plane.buckets import PREFIX
from lookout.plane.errors import plane_errors
from lookout.plane.link import Link
from lookout.plane.register import STREAM
from lookout.plane.roster import Member
from lookout.system.errors import Refusal

_CATCH_UP = "roster.read"


class Removal:
    def __init__(self, account: AccountKeys, link: Link) -> None:
        self._account = account
        self._link = link
        self._membership = link.membership
        link.serve(_CATCH_UP, self._catch_up)

    async def remove(self, named: str) -> tuple[Member, bool]:
        """The machine, and whether the plane is known to have shut it out."""
        link, membership = self._link, self._membership
        membership.held()
        await link.connection.settled()
        await link.register.read()
        member, keeper = membership.roster.named(named), membership.roster.plane.keeper
        if member.id == membership.machine.id:
            raise Refusal(
                "is_this_machine", f"{member.name} is this machine.", "`lookout machines leave` takes it out."
            )
        if member.id == keeper:
            raise Refusal(
                "runs_the_plane",
                f"{member.name} runs the control plane, so it can't be shut out of it.",
                "Run `lookout machines leave --force` on each other machine, which changes its key. Then start a "
                "plane on one of them, and join the rest to it.",
            )
        await link.register.change(lambda roster: roster.without(member.id))
        shut_out = keeper == membership.machine.id
        if keeper and not shut_out:
            with suppress(Refusal):
                await link.request(keeper, _CATCH_UP, b"")
                shut_out = True
        return member, shut_out

    async def leave(self, *, force: bool) -> None:
        link, membership = self._link, self._membership
        me, roster = membership.machine, membership.roster
        others = [member.name for member in roster.members if member.id != me.id]
        await self._account.ready()
        if roster.plane.keeper == me.id:
            if others and not force:
                raise Refusal(
                    "runs_the_plane",
                    f"{me.name} runs the control plane for {', '.join(others)}.",
                    "Remove them first. Or add --force, which deletes the plane and leaves each of them on its own.",
                )
        else:
            try:
                await link.connection.settled()
                await (link.register.change(lambda now: now.without(me.id)) if others else self._clear())
            except Refusal as refusal:
                if link.joined and not force:
                    refusal.next = (
                        "Try again when it is back. Or add --force, and remove this machine on another."
                    )
                    raise
        if link.joined:
            membership.leave()

    async def _clear(self) -> None:
        """The last machine leaves the user's NATS fit for a new account."""
        with plane_errors():
            for stream in await self._link.jetstream.streams_info():
                if (name := stream.config.name or "") == STREAM or name.startswith(f"KV_{PREFIX}"):
                    await self._link.jetstream.delete_stream(name)

    async def _catch_up(self, sender: str, body: bytes) -> bytes:
        await self._link.register.read()
        return b""
