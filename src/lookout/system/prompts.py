"""Prompts are text files, in the `prompts/` folder of the package that sends them."""

from functools import cache
from importlib.resources import files


@cache
def prompt(package: str, name: str) -> str:
    return (files(package) / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
