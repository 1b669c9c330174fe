"""Speaking MCP, through the official SDK. It is slow to import, so nothing loads this until a server is needed."""
