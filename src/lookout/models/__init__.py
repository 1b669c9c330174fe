"""Providers, their models and their failures, behind one `Model` seam."""
