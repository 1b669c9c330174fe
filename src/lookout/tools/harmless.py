"""Recognises shell commands that only look. This decides what may run side by side, never what may run."""

import re

_LOOKS = re.compile(
    r"\s*(?:cat|cd|cut|date|df|diff|du|echo|file|find|grep|head|jq|ls|nl|printf|pwd|rg|seq|sleep|stat|tail|tr|"
    r"true|wc|which|git\s+(?:blame|diff|grep|log|ls-files|rev-parse|show|status))(?:\s|$)"
)
_MAY_WRITE = re.compile(r"[>`]|[$<]\(|\s-(?:exec|delete|ok|fprint|fls|-output|-pre)")


def only_looks(command: str) -> bool:
    command = re.sub(r"2>(?:&1|/dev/null)", "", command)
    return not _MAY_WRITE.search(command) and all(map(_LOOKS.match, re.split(r"[|&;\n]+", command.strip())))
