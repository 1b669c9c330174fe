"""Wires what an agent uses without reading it, and what bounds it: secrets, the browser with its logins, the sandbox."""

from collections.abc import Callable
from functools import partial

from lookout.acp.links import Links
from lookout.acp.runtime import AcpRuntime
from lookout.browser.browsers import Browsers
from lookout.browser.cards import Cards
from lookout.browser.logins import Logins
from lookout.browser.operations import LoginOperations
from lookout.browser.tool import BrowserTool
from lookout.chats.records import Chat
from lookout.host.agents import AgentParts
from lookout.host.base import Base
from lookout.host.chats import ChatParts
from lookout.host.doctor import Doctor
from lookout.notifications.record import Notifications
from lookout.runtimes.loop import Loop
from lookout.sandbox.operations import SandboxOperations
from lookout.sandbox.sandboxes import Sandboxes
from lookout.secrets.keeping import Secrets
from lookout.secrets.operations import SecretOperations
from lookout.system import git


def _runs_its_own_commands(parts: ChatParts, chat: Chat) -> bool:
    return not isinstance(next(each for each in parts.runner.runtimes if each.drives(chat)), Loop)


def wire_secrets(
    base: Base, parts: ChatParts, agents: AgentParts, notifications: Notifications, links: Links
) -> None:
    seams, secrets = parts.seams, Secrets(base.db, base.events, base.vault)
    operations = SecretOperations(
        base.db,
        base.redactor,
        base.vault,
        parts.chats,
        parts.log,
        parts.turns,
        agents.roster,
        notifications,
        secrets,
    )
    seams.prepare.insert(0, secrets.prepare)
    seams.command_env.append(secrets.command_env)
    links.secret_env = secrets.runtime_env

    def gets_them(chat: Chat) -> bool:
        """Whoever doesn't is told of none, and asks for none."""
        if not chat.agent:
            return False
        return secrets.go_to_runtimes(chat.agent) or not _runs_its_own_commands(parts, chat)

    seams.sections.append(lambda chat: secrets.sections(chat) if gets_them(chat) else ())
    seams.tools.append(lambda chat: operations.tools(chat) if gets_them(chat) else ())
    agents.activity.words["AskSecret"] = "Asking for a secret"
    base.table.add(operations)


def wire_browser(
    base: Base, parts: ChatParts, agents: AgentParts, notifications: Notifications, is_on: Callable[[], bool]
) -> None:
    db, clock, timers, chats, roster = base.db, base.clock, base.timers, parts.chats, agents.roster
    logins = Logins(db, base.events, base.vault)
    cards = Cards(db, base.events, clock, timers, chats, parts.questions, roster, notifications, logins)
    browsers = Browsers(base.environ, base.environment, base.settings, clock, timers, base.tasks, chats)
    tools = [BrowserTool(base.redactor, chats, browsers, cards).tool]
    parts.seams.tools.append(lambda _: tools if is_on() else ())
    parts.seams.stopping.append(browsers.stopping)
    agents.activity.words["Browser"] = "Using the browser"
    base.on_start.append(cards.recover)
    base.on_close.append(browsers.close)
    base.table.add(LoginOperations(base.vault, chats, parts.questions, roster, logins, cards))


def wire_sandbox(
    base: Base, parts: ChatParts, agents: AgentParts, runtime: AcpRuntime, doctor: Doctor
) -> Sandboxes:
    sandboxes = Sandboxes(
        base.db, base.home, base.projects, parts.chats, agents.roster, partial(_runs_its_own_commands, parts)
    )
    operations = SandboxOperations(base.db, base.events, base.projects, agents.roster)
    base.processes.confine = sandboxes.confine
    base.on_close.append(git.guard_with(sandboxes.hosts_git.guard))
    runtime.checks.append(sandboxes.refuse_runtime)
    parts.seams.prepare.append(sandboxes.prepare)
    parts.seams.around_tool.insert(0, sandboxes.around_tool)  # Nobody is asked to approve what can't run.
    parts.seams.sections.append(sandboxes.sections)
    parts.seams.may_show.append(sandboxes.may_show)
    parts.starting.steps.append(sandboxes.start)
    doctor.checks["Sandbox"] = operations.findings
    base.table.add(operations)
    return sandboxes
