"""Draws the user to a chat that needs them."""
