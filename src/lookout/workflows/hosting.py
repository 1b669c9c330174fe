"""Which chat hosts a run. Its subagents take their folder, their mode and their payer from that chat."""

from lookout.chats import titles
from lookout.chats.cause import Sender
from lookout.chats.directory import Chats
from lookout.chats.records import Chat
from lookout.chats.tuning import Tuning
from lookout.operations.caller import Caller
from lookout.projects.projects import Project
from lookout.system.errors import Refusal
from lookout.system.ids import new_id

LANE = "workflow:"


class Hosting:
    def __init__(self, chats: Chats, tuning: Tuning) -> None:
        self._chats = chats
        self._tuning = tuning

    def asker(self, caller: Caller) -> Chat | None:
        """The chat of a model that may run workflows; None for a person."""
        if not caller.is_model:
            return None
        chat = self._chats.find(caller.chat or "")
        if chat is None or chat.parent or chat.mode == "plan":
            raise Refusal(
                "not_allowed", "A subagent, or a chat in plan mode, can't run a workflow.", "Ask the user."
            )
        return chat

    def host_for(self, caller: Caller, project: Project, workflow: str) -> Chat:
        """A chat of the project hosts what its own model runs. Otherwise each workflow has a host chat for the
        user, and one for each agent that runs it."""
        asker = self.asker(caller)
        if asker and asker.project == project.project:
            return asker
        payer = asker and (asker.agent or asker.payer)
        found = self._chats.where(
            "lane = ? AND project = ? AND payer IS ?", LANE + workflow, project.project, payer
        )
        found = [each for each in found if each.started_by.is_person == (asker is None)]
        mode = self._tuning.mode_for(caller, None, found[0].mode if found else project.mode or "auto")
        if found:
            self._chats.change(found[0].chat, mode=mode, archived=False)
            return self._chats.get(found[0].chat)
        return self._chats.add(
            Chat(
                chat=new_id(),
                project=project.project,
                folder=project.folder,
                title=f"Workflow {workflow}"[: titles.LONGEST],
                lane=LANE + workflow,
                started_by=Sender.of(caller),
                payer=payer,
                model=asker.model if asker and asker.agent else project.model,
                effort=asker.effort if asker and asker.agent else project.effort,
                mode=mode,
            )
        )
