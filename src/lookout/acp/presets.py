"""The agents that Lookout knows how to find, install and sign in, and how to make each ask before it acts."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from lookout.projects.projects import Mode
from lookout.system.shapes import Json

USUAL_MODES: Mapping[Mode, tuple[str, ...]] = {
    "auto": (),
    "ask": ("default", "read-only"),
    "plan": ("plan", "read-only"),
}
"""For each of our modes, the agent's own to pick: the first that it offers, else the one that it starts in."""


@dataclass(frozen=True)
class Preset:
    title: str
    package: str
    """On npm."""
    program: str
    arguments: tuple[str, ...]
    sign_in: tuple[str, ...]
    """The program's arguments for the vendor's own sign-in, in a form that needs no browser on its machine."""
    plan: str | None
    """The subscription that it runs on. None where it may as well bill by the token."""
    asks: str
    """What ask and plan mode come to there."""
    modes: Mapping[Mode, tuple[str, ...]] = field(default_factory=lambda: USUAL_MODES)
    sign_in_variables: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    """For an agent that opens sessions while signed out: arguments with which its program then exits with 1."""
    variables: Mapping[str, str] = field(default_factory=dict)
    job_variables: Mapping[str, str] = field(default_factory=dict)
    job_meta: Json | None = None
    """With `job_variables`, what takes its tools away for a helper job."""


PRESETS = {
    "claude": Preset(
        "Claude Code",
        "@agentclientprotocol/claude-agent-acp",
        "claude-agent-acp",
        (),
        ("--cli", "auth", "login", "--claudeai"),
        "Claude Pro or Max",
        "It asks before edits and commands, except what its own settings allow.",
        modes={"auto": ("default",), "ask": ("default",), "plan": ("default",)},
        status=("--cli", "auth", "status"),
        job_meta={"claudeCode": {"options": {"tools": [], "strictMcpConfig": True, "persistSession": False}}},
    ),
    "codex": Preset(
        "Codex",
        "@agentclientprotocol/codex-acp",
        "codex-acp",
        (),
        ("cli", "login", "--device-auth"),
        "ChatGPT",
        "It runs commands unasked in its own read-only sandbox, and asks to go beyond it.",
        modes={"auto": ("agent-full-access",), "ask": ("read-only",), "plan": ("read-only",)},
    ),
    "gemini-cli": Preset(
        "Gemini CLI",
        "@google/gemini-cli",
        "gemini",
        ("--acp",),
        (),
        "Google AI",
        "It asks before edits and commands, except what its own settings allow.",
        modes={"auto": ("default",), "ask": ("default",), "plan": ("default",)},
        sign_in_variables=("NO_BROWSER=true", "GEMINI_CLI_TRUST_WORKSPACE=true"),
        variables={"GEMINI_CLI_TRUST_WORKSPACE": "true"},  # It takes no MCP server in a folder it distrusts.
    ),
    "opencode": Preset(
        "opencode",
        "opencode-ai",
        "opencode",
        ("acp",),
        ("auth", "login"),
        None,
        "It asks before edits and commands. Its own MCP servers' tools run unasked.",
        variables={"OPENCODE_PERMISSION": json.dumps({"edit": "ask", "bash": "ask"})},
        job_variables={"OPENCODE_PERMISSION": json.dumps({"*": "deny"})},
    ),
}
