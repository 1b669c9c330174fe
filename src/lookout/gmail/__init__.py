"""Gmail, the official connector, and the guard that keeps mail from models that may train on it."""
