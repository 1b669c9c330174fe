"""A branch and a folder of its own for a chat, and the way its work gets back."""
