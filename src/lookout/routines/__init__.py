"""Routines: prompts that run on a schedule, or when a webhook arrives, while nobody watches."""
