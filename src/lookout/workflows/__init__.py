"""Workflows: a saved graph of subagent steps, run in a host chat."""
