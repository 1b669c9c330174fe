"""The machines that run chats: their load, their limits, and which one a caller means."""
