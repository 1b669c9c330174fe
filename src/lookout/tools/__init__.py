"""The tools of every chat: files, search, the shell, the web, to-dos and questions."""
