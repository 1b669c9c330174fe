"""Wires chats, our own loop and the tools that every chat has."""

from lookout.chats.answers import Answers
from lookout.chats.asking import Asking
from lookout.chats.calls import Calls
from lookout.chats.compaction import Compaction
from lookout.chats.directory import Chats
from lookout.chats.inbox import Inbox
from lookout.chats.live import LiveTurn
from lookout.chats.log import Log
from lookout.chats.messaging import Messaging
from lookout.chats.modes import Modes
from lookout.chats.operations.compacting import CompactingOperations
from lookout.chats.operations.folders import FolderOperations
from lookout.chats.operations.managing import ManagingOperations
from lookout.chats.operations.projects import ProjectOperations
from lookout.chats.operations.reading import ReadingOperations
from lookout.chats.operations.searching import SearchingOperations
from lookout.chats.operations.starting import StartingOperations
from lookout.chats.operations.steering import SteeringOperations
from lookout.chats.prompt import Workplace
from lookout.chats.questions import Questions
from lookout.chats.removal import Removal
from lookout.chats.runner import Runner
from lookout.chats.seams import Seams
from lookout.chats.steps import Steps
from lookout.chats.stream import Stream
from lookout.chats.titles import Titles
from lookout.chats.tuning import Tuning
from lookout.chats.turns import Turns
from lookout.chats.views import Views
from lookout.host.base import Base
from lookout.runtimes.loop import Loop
from lookout.store.zone import user_zone
from lookout.tools.background import Background
from lookout.tools.bash import bash_tool
from lookout.tools.conversing import conversing_tools
from lookout.tools.fetch import fetch_tool
from lookout.tools.files import file_tools
from lookout.tools.search import search_tools
from lookout.tools.shell import Shell
from lookout.tools.watching import watching_tools


class ChatParts:
    def __init__(self, base: Base) -> None:
        db, clock, redactor = base.db, base.clock, base.redactor
        self.seams = seams = Seams(zone=lambda: user_zone(base.settings))
        self.chats = chats = Chats(db, base.events, clock, base.home)
        self.log = log = Log(db, base.events, clock)
        self.inbox = Inbox(db)
        self.turns = turns = Turns(db, clock, base.timers, redactor, chats, log, self.inbox, seams)

        def go_live(chat: str) -> LiveTurn:
            return LiveTurn(chat, db, redactor, chats, log, turns, seams, Stream(chat, base.events, redactor))

        self.runner = Runner(db, redactor, base.tasks, chats, turns, seams, go_live)
        self.asking = Asking(db, base.models, chats, seams)
        self.compaction = Compaction(log, self.asking, redactor)
        self.calls = Calls(db, redactor, chats, log, seams)
        self.questions = Questions(db, redactor, chats, turns)
        self.messaging = Messaging(log, turns, self.questions)
        self.tuning = Tuning(base.models, chats, log)
        self.removal = Removal(chats, self.inbox, turns, self.runner)
        self.views = Views(db, chats, self.inbox, self.questions, self.runner, seams)
        self.shell = Shell(base.environment, base.processes, chats, seams)
        self.background = Background(db, clock, base.tasks, chats, turns, self.shell)
        self.runner.runtimes.append(Loop(Steps(clock, chats, self.asking, self.compaction), self.calls))
        self._fill_seams(base)
        self._add_operations(base)

    def _fill_seams(self, base: Base) -> None:
        seams, chats = self.seams, self.chats
        workplace = Workplace(chats, base.home, base.machine.name)
        modes, answers = Modes(chats, self.questions), Answers(chats)
        tools = [
            *file_tools(base.redactor, base.home),
            *search_tools(base.redactor, base.home),
            bash_tool(chats, self.shell, self.background),
            *watching_tools(chats, self.background),
            fetch_tool(base.redactor),
            *conversing_tools(chats, self.questions),
        ]
        unattended = [tool for tool in tools if tool.name != "AskUser"]
        seams.tools += [lambda chat: unattended if chat.parent else tools, answers.tools]
        seams.sections += [workplace.sections, modes.sections, workplace.rules]
        seams.prepare.append(workplace.prepare)
        seams.around_tool.append(modes.around_tool)
        seams.before_end.append(answers.before_end)
        seams.settled.append(Titles(base.db, base.redactor, base.tasks, chats, self.log, self.asking).settled)
        seams.stopping += [self.background.stopping, self.shell.stopping]
        seams.describe.append(self.background.describe)
        base.on_start.append(self.background.recover)

    def _add_operations(self, base: Base) -> None:
        chats, log, tuning = self.chats, self.log, self.tuning
        compacting = CompactingOperations(chats, log, self.turns, self.asking, self.compaction)
        self.seams.admit += [compacting.admit, self.removal.admit]
        self.starting = StartingOperations(
            base.redactor, base.models, base.projects, chats, tuning, self.messaging
        )
        base.table.add(
            self.starting,
            SteeringOperations(
                base.redactor,
                chats,
                self.inbox,
                self.turns,
                self.runner,
                self.questions,
                tuning,
                self.messaging,
            ),
            compacting,
            ReadingOperations(base.events, base.projects, chats, log, self.runner, self.views),
            ManagingOperations(base.db, base.redactor, chats, log, tuning, self.removal, self.views),
            SearchingOperations(base.db, chats, log, self.views),
            FolderOperations(base.redactor, base.home, chats),
            ProjectOperations(base.home, base.projects, chats, tuning, self.removal),
        )
