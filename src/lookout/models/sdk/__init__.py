"""Anthropic, OpenAI Responses and Gemini, through pydantic-ai: these formats change too often to own."""
