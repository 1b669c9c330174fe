"""Wires the control plane: running one, joining one, and letting other machines in."""

from collections.abc import Callable

from lookout.host.base import Base
from lookout.host.doctor import Doctor
from lookout.machines.directory import Directory
from lookout.machines.joining.applicant import Applicant
from lookout.machines.joining.checkup import Checkup
from lookout.machines.joining.invitations import Invitations
from lookout.machines.joining.member_operations import MemberOperations
from lookout.machines.joining.plane_operations import PlaneOperations
from lookout.machines.joining.removal import Removal
from lookout.machines.joining.standing import Standing
from lookout.plane.founding import Founding
from lookout.plane.server import Server


def wire_plane(base: Base, directory: Directory, doctor: Doctor, comes_back: Callable[[], bool]) -> None:
    db, account, link, tasks = base.db, base.account, base.link, base.tasks
    server = Server(base.home, base.environ, tasks)
    server.on_changed = lambda: base.events.changed("link")
    founding = Founding(db, base.settings, base.vault, account, link, server, tasks)
    invitations = Invitations(account, link, base.events, base.clock, base.timers, tasks)
    applicant = Applicant(db, base.settings, base.events, base.vault, account, link, founding, tasks)
    removal = Removal(account, link)
    standing = Standing(link, founding, server, applicant, invitations)
    base.table.add(
        PlaneOperations(account, link, founding, applicant, removal, standing),
        MemberOperations(base.events, link, invitations, removal),
    )

    checkup = Checkup(standing, directory, base.projects)
    doctor.checks |= {"Control plane": checkup.link, "Pushing": checkup.pushing}

    def start() -> None:
        if link.joined:
            link.connection.start()
            link.connection.local_start = tasks.spawn(founding.resume())
        elif applicant.is_pending:
            tasks.spawn(applicant.resume())

    async def close() -> None:
        if server.process and not comes_back():
            await server.stop()

    base.on_start.append(start)
    base.on_close.append(close)
