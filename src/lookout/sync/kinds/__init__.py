"""One module for each feature that syncs."""
