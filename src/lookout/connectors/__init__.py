"""Connectors: MCP servers whose tools chats can call."""
