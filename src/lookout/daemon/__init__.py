"""The host as a process: `python -m lookout.daemon`, which `lookout up` runs."""
