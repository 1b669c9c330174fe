"""Chat Completions: a frozen format that every compatible server speaks in a dialect of its own."""
