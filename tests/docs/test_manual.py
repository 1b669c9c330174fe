"""The manual against the product: its links lead somewhere, and the commands that it shows exist."""

import re
from pathlib import Path

from lookout.cli.main import every_command

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    dead = [
        f"{page.name} -> {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert dead == []
    assert set(PAGES[1:]) <= {file for file, _ in links(PAGES[0])}


def shown(page):
    """Each `lookout …` in code, as far as a comment, a pipe or another program's arguments."""
    fenced = [block.replace("\\\n", " ") for block in FENCED.findall(page.read_text())]
    inline = [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", prose(page))]
    for code in [block for block in fenced if block.startswith("```sh")] + inline:
        unquoted = re.sub(r"\"[^\"\n]*\"|'[^'\n]*'", "TEXT", code)
        for line in re.findall(r"(?:^|[|&(])\s*(lookout [^\n|&#)]*)", unquoted, re.MULTILINE):
            yield line.partition(" -- ")[0].replace("[", "").replace("]", "").split()


def test_every_command_and_option_shown_exists():
    commands, unknown = dict(every_command()), []
    for page in PAGES:
        for words in shown(page):
            depth = max(count for count in range(1, len(words) + 1) if " ".join(words[:count]) in commands)
            command, rest = commands[" ".join(words[:depth])], words[depth:]
            options = {
                "--help",
                *(flag for each in command.params for flag in each.opts + each.secondary_opts),
            }
            wrong = [word for word in rest if re.match(r"--?\w", word) and word not in options]
            if wrong or (hasattr(command, "commands") and rest and rest[0][0].islower()):
                unknown.append(f"{page.name}: {' '.join(words)}")
    assert unknown == []


def test_no_option_is_a_switch_in_one_command_and_takes_a_value_in_another():
    kinds = {}
    for _, command in every_command():
        for option in command.params:
            for name in (each for each in option.opts if each.startswith("--")):
                kinds.setdefault(name, set()).add(option.is_flag)
    assert "--wait" in kinds and [name for name, seen in kinds.items() if len(seen) > 1] == []
