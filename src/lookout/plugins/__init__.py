"""Plugins: folders that bundle skills and connectors."""
