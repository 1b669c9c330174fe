"""What drives a turn."""
