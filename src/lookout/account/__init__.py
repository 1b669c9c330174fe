"""The key that a user's machines share."""
