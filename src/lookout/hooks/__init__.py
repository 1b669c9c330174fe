"""A project's own commands, before and after a tool call."""
