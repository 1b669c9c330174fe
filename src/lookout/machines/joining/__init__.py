"""Adding a machine to the account, and taking one out."""
