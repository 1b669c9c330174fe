"""The operations on connectors. Only the user changes anything about one."""
