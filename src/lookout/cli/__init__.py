"""The command line: an ordinary client of the host."""
