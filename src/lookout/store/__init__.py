"""SQLite and what rides on its transactions: migrations, timers, events, settings."""
