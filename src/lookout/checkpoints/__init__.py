"""The state of a chat's folder before each turn: what changed, and the way back."""
