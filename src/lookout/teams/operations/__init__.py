"""The operations on subagents, delegated chats and teams."""
