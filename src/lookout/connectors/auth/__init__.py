"""How Lookout proves itself to a connector's server: browser sign-ins, its own client, and who calls."""
