"""Wires the operations that exist for the window."""

from lookout.host.host import Host
from lookout.models.local import LocalOperations
from lookout.terminals.operations import Terminals
from lookout.terminals.signing_in import SignIns
from lookout.web.desktop import DesktopOperations
from lookout.web.folders import PickerOperations
from lookout.web.writing import WritingOperations


def wire_window(host: Host) -> None:
    base, chats = host.base, host.chats.chats
    terminals = Terminals(
        base.events, base.redactor, base.tasks, base.environment, base.processes, base.home, chats
    )
    sign_ins = SignIns(base.redactor, base.environment, host.acp.catalogue)
    base.on_close += [terminals.close, sign_ins.close]
    local = LocalOperations(
        base.environ, lambda: [each.base_url for each in base.models.providers.all().values()]
    )
    host.doctor.checks["Local servers"] = local.check
    base.table.add(
        terminals,
        sign_ins,
        local,
        PickerOperations(),
        DesktopOperations(base.environment, chats),
        WritingOperations(base.db, base.events, base.redactor, base.home, base.projects),
    )
