"""Runs chats on other vendors' agents, over the Agent Client Protocol."""
