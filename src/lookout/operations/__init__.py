"""The one table of things that can be asked of a host, and who may ask."""
