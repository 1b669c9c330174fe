"""The operations on chats and their projects."""
