"""Keeping a host going: safe restarts, staying awake, and backups."""
