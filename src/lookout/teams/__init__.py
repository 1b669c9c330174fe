"""Agents at work together: subagents, the chats that they start, their messages, and the guards on all three."""
