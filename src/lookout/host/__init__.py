"""Wires the features together, starts them and stops them. Holds no rules."""
