"""What agents and chats remember: Markdown files, private to an agent or a project, or Everywhere."""
