"""Keeps what belongs to the whole account the same on each of its machines."""
