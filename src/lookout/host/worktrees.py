"""Wires checkpoints, worktrees and tool hooks."""

from lookout.chats.notices import Notices
from lookout.chats.records import Chat
from lookout.checkpoints.records import Checkpoints
from lookout.checkpoints.reviewing import ReviewingOperations
from lookout.checkpoints.sharing import Sharing
from lookout.checkpoints.sweeping import Sweeping
from lookout.checkpoints.taking import Taking
from lookout.checkpoints.undoing import UndoingOperations
from lookout.hooks.running import ToolHooks
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.doctor import Doctor
from lookout.runtimes.loop import Loop
from lookout.tools.script import Scripts
from lookout.worktrees.branches import BranchOperations
from lookout.worktrees.forge import Forge
from lookout.worktrees.making import Making
from lookout.worktrees.operations import WorktreeOperations
from lookout.worktrees.parting import Partings
from lookout.worktrees.pool import Pool
from lookout.worktrees.pull_requests import PullRequestOperations
from lookout.worktrees.records import Worktrees
from lookout.worktrees.removing import Removing
from lookout.worktrees.repository import Repositories
from lookout.worktrees.setup import Setup
from lookout.worktrees.starting import Starting


class WorktreeParts:
    def __init__(self, base: Base, parts: ChatParts, doctor: Doctor) -> None:
        self.notices = Notices(base.redactor, parts.chats, parts.log, parts.turns)
        self.checkpoints = Checkpoints(base.db, base.events, base.home, parts.chats)
        self.sharing = Sharing(base.db, base.clock, base.home, parts.chats, parts.turns, self.checkpoints)
        self.worktrees = Worktrees(base.db, base.home, parts.chats)
        scripts = Scripts(base.clock, base.processes, parts.shell)
        self.setup = Setup(
            base.machine.name, base.environment, base.projects, parts.chats, self.notices, scripts
        )
        hooks = ToolHooks(base.redactor, base.projects, parts.chats, self.notices, scripts)
        self._add_checkpoints(base, parts, self._add_worktrees(base, parts, doctor))
        parts.seams.around_tool.append(hooks.around_tool)
        doctor.checks["Tool hooks"] = hooks.findings

    def _add_worktrees(self, base: Base, parts: ChatParts, doctor: Doctor) -> WorktreeOperations:
        chats, seams, worktrees, notices, setup = (
            parts.chats,
            parts.seams,
            self.worktrees,
            self.notices,
            self.setup,
        )
        clock, timers, tasks = base.clock, base.timers, base.tasks
        repositories = Repositories(base.environment)
        pool = Pool(base.db, clock, timers, tasks, repositories, base.environ)
        making = Making(chats, notices, self.checkpoints, worktrees, repositories, pool, setup)
        removing = Removing(chats, notices, self.checkpoints, worktrees, repositories, pool, setup, making)
        partings = Partings(clock, timers, tasks, chats, notices, worktrees, pool, removing)
        self.starting = Starting(base.projects, chats, self.sharing, worktrees, repositories, setup)
        parts.starting.steps.append(self.starting.step)
        chats.remakers.append(worktrees.remaking)
        seams.admit.append(making.admit)
        seams.prepare.insert(0, making.prepare)  # Ahead of whatever needs the folder.
        seams.sections.append(making.sections)
        seams.command_env.insert(0, setup.command_env)  # A project's file must not overrule a secret.
        seams.finishing.append(making.finishing)
        seams.describe.append(worktrees.describe)
        parts.removal.archiving.append(partings.archiving)
        parts.removal.releasing.append(partings.release)
        base.on_start.append(partings.recover)
        doctor.checks |= {"Worktree files": setup.findings, "Worktree pool": pool.findings}
        operations = WorktreeOperations(
            base.machine.name, base.projects, chats, notices, worktrees, repositories, pool, making
        )
        forge = Forge(base.environment)
        base.table.add(
            operations,
            BranchOperations(base.projects, chats, worktrees, repositories, making),
            PullRequestOperations(clock, timers, tasks, base.redactor, chats, worktrees, operations, forge),
        )
        return operations

    def _add_checkpoints(self, base: Base, parts: ChatParts, worktrees: WorktreeOperations) -> None:
        chats, seams, checkpoints = parts.chats, parts.seams, self.checkpoints

        def on_our_loop(chat: Chat) -> bool:
            return isinstance(next(each for each in parts.runner.runtimes if each.drives(chat)), Loop)

        taking = Taking(base.clock, base.tasks, chats, parts.log, checkpoints, on_our_loop)
        sweeping = Sweeping(base.clock, base.timers, base.tasks, base.home, chats, checkpoints)
        seams.prepare.append(taking.prepare)
        seams.around_tool += [taking.around_tool, self.sharing.around_tool]
        seams.finishing += [taking.finishing, self.sharing.finishing]
        seams.settled += [taking.settled, self.sharing.settled, sweeping.settled]
        base.table.add(
            ReviewingOperations(
                base.events, base.redactor, chats, checkpoints, taking, worktrees.branch_changes
            ),
            UndoingOperations(
                base.redactor, chats, parts.log, parts.messaging, self.notices, checkpoints, taking
            ),
        )
