"""Plans, usage and limits: what each account has left, who spent what, and who may spend more."""
