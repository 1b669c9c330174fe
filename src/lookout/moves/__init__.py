"""Moving an agent to another machine, and exporting it to a file."""
