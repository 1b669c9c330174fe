"""Values that an agent's commands get, and that its model never reads."""
