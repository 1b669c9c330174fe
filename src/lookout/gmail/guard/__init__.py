"""Keeps mail from every model that might be trained on it."""
