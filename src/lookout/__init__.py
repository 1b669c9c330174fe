"""Lookout: a self-hosted, always-on home for coding agents."""

__version__ = "0.1.0"
