"""Which operations are MCP tools, and the little about each that the operations table doesn't say."""

from collections.abc import Mapping
from dataclasses import dataclass, field

PREFIX = "lookout_"


@dataclass(frozen=True)
class Offer:
    operation: str
    line: str
    """What the user reads when choosing an app's tools."""
    advice: str = ""
    """Follows the operation's description, for a model that has read nothing else of Lookout's."""
    defaults: Mapping[str, object] = field(default_factory=dict)
    """In place of the operation's own, so that an answer fits a model's context unless it asks for more."""

    @property
    def tool(self) -> str:
        return PREFIX + self.operation


GROUPS = {
    "Read": [
        Offer(
            "status",
            "The models that can run, plan usage, projects and chat counts",
            "A good first call. `lookout_fleet` lists the chats themselves.",
            {"wait": 2},
        ),
        Offer(
            "fleet",
            "Each chat's state, last reply and error",
            "Use it to follow several chats; `lookout_check` gives one chat's whole reply, and can wait.",
            {"limit": 25},
        ),
        Offer(
            "check",
            "One chat's state, transcript and to-dos, now or when it finishes",
            "Pass `wait` rather than call it in a loop: 50 fits most clients' time limits, and if the state is "
            "still `running`, call again. `done`: read `reply`, or `result` if you gave a schema. `question`: "
            "use `lookout_answer`. `failed`, `stopped` or `quota`: read `error`, then `lookout_retry`. `parked` "
            "and `background` go on by themselves, and `held` waits for the user. `shells` lists commands that "
            "still run; the end of one wakes the chat.",
            {"limit": 20, "longest": 2000},
        ),
        Offer(
            "changes",
            "What a chat changed in each file",
            "Read this before you merge. A file whose `hunks` is null didn't fit: ask for its `path` alone.",
            {"limit": 100, "lines": 600},
        ),
        Offer(
            "models",
            "The models that a chat can run, and their effort levels",
            "Pass a name from here as `model` in other tools. Avoid one whose `planState` is `spent`.",
            {"limit": 40},
        ),
        Offer("usage", "What is left of each provider's plan, and when it resets"),
        Offer("usage_local", "The tokens that this machine has used"),
    ],
    "Start and steer work": [
        Offer(
            "delegate",
            "Start a chat in a project, with its prompt",
            "The chat sees nothing of your conversation, so put the goal, the context and how to check the work "
            "in `prompt`. Pass `worktree: true` when it edits a repository that others also work in, and "
            "`schema` to get its answer as data. A model whose plan is spent is refused as `plan_spent`, with "
            "`openModels`, unless you pass `onQuota`. A folder that is not a project yet needs the user's grant.",
        ),
        Offer(
            "steer",
            "Send a chat a follow-up",
            "`delivered` says when it is read. A parked chat stays parked, and reads it when it goes on.",
        ),
        Offer("answer", "Answer what a chat asks", "`lookout_check` shows what waits, in `questions`."),
        Offer(
            "retry",
            "Go on with a failed or cut-off turn, on another model if need be",
            "For a chat in the state `quota`, pass `wait: true`, or a `model` whose plan is open.",
        ),
        Offer("stop", "Stop a chat's turn and subagents", "It also ends a parked chat's wait."),
        Offer("rewind", "Go back to an earlier turn and send it again, edited"),
        Offer("restore", "Put a chat's files back to a checkpoint"),
        Offer(
            "compact",
            "Summarise a chat's context now",
            "Chats do this by themselves when their context fills; call it before a change of subject.",
        ),
    ],
    "Manage chats": [
        Offer(
            "configure",
            "Change a chat's model, effort, mode or title",
            "A title over 40 characters is refused as `title_too_long`, and nothing changes.",
        ),
        Offer("handoff", "Put chats in an agent's charge", "Use it for work that will outlast you."),
        Offer("mark_read", "Clear chats' unread dots", "Do this for chats whose outcome you told the user."),
        Offer("archive", "Archive chats, or bring them back"),
        Offer(
            "delete_thread",
            "Delete a chat with its transcript",
            "Prefer `lookout_archive`, which can be undone.",
        ),
    ],
    "Agents": [
        Offer("configure_agent", "Change an agent's name, description, instructions, projects or fallbacks"),
    ],
    "Background runs": [
        Offer(
            "tasks",
            "List a chat's subagents",
            "Pass a `task` from here to `lookout_task_transcript`, `lookout_cancel_task` or `lookout_retry`.",
            {"limit": 25},
        ),
        Offer("task_transcript", "Read the end of a subagent's transcript", defaults={"limit": 20}),
        Offer("cancel_task", "Stop a chat's subagents"),
    ],
    "Projects and worktrees": [
        Offer("projects", "List the projects, or read one", defaults={"limit": 25}),
        Offer(
            "create_project",
            "Add a project: a folder, a clone or Scratch",
            "A new folder or a clone is refused as `grant_needed` until the user lets this app add projects.",
        ),
        Offer("configure_project", "Change a project's defaults"),
        Offer("delete_project", "Remove a project and delete its chats", "This can't be undone."),
        Offer("worktrees", "List the worktrees of a project's chats", defaults={"limit": 50}),
        Offer("merge_worktree", "Merge a chat's branch into its project"),
        Offer("push_worktree", "Push a chat's branch to the project's remote"),
    ],
    "Machines": [
        Offer("machines", "List your machines, with their load"),
        Offer("use_machine", "Pick the machine that later calls run on"),
        Offer("doctor", "Check a machine's providers, git and disk, and whether it takes new chats"),
        Offer("configure_machine", "Limit a machine's running chats, or drain it"),
        Offer("install_line", "Get the command with which a new machine joins"),
        Offer("open_add_link", "Bring up a new machine's join request for approval"),
    ],
}
OFFERS = {offer.tool: offer for offers in GROUPS.values() for offer in offers}

DESTRUCTIVE = {"rewind", "restore", "archive", "delete_thread", "delete_project", "merge_worktree"}
DESTRUCTIVE |= {"stop", "cancel_task", "configure_agent", "configure_project"}
"""These end work, or overwrite or remove something. Any other change only adds, or is a setting."""
IDEMPOTENT = {"stop", "cancel_task", "mark_read", "archive", "handoff", "use_machine", "push_worktree"}
IDEMPOTENT |= {"configure", "configure_agent", "configure_project", "configure_machine"}
OPEN_WORLD = {"delegate", "steer", "answer", "retry", "rewind", "create_project", "push_worktree"}
"""These reach a remote, or set a model to work with its tools."""
