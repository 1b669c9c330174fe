"""The window's terminals: the user's own shell, in a chat's folder."""
