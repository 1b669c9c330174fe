"""The folders that chats work in, and their rules."""
