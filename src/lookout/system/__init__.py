"""What the operating system gives: time, files, processes, git. Knows nothing of chats."""
