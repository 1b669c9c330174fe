"""The host's HTTP face."""
