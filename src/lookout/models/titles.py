"""What a sentence calls a provider. Commands, fields and the names of models keep its `name`."""

_TITLES = {
    "anthropic": "Anthropic",
    "openai": "OpenAI",
    "gemini": "Gemini",
    "openrouter": "OpenRouter",
    "ollama": "Ollama",
    "lmstudio": "LM Studio",
    "llamacpp": "llama.cpp",
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini-cli": "Gemini CLI",
}


def provider_title(name: str, account: str | None = None) -> str:
    """`OpenAI`, or `OpenAI (work)`. A name that the user made up stays as they wrote it."""
    title = _TITLES.get(name, name)
    return f"{title} ({account})" if account else title
