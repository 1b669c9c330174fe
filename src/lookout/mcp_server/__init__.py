"""The MCP server: the tools that other apps call, and how those apps sign in."""
