"""Keys and secrets, encrypted at rest and masked everywhere else."""
