"""The tools with which a model reaches other chats. Each calls operations, as any other caller would."""
