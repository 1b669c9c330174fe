"""Bounds on what a chat's commands and file tools can touch, held by the operating system."""
