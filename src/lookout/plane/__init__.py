"""The control plane, which is NATS: running one, and each machine's link to it."""
