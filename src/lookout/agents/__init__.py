"""Named agents: a profile, a home folder and one conversation for life."""
