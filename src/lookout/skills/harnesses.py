"""Where Claude Code, Codex and other agents keep their skills and their global rules. Lookout only reads them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lookout.chats.seams import Section
from lookout.projects.rules import LONGEST, rules_at
from lookout.skills.shelves import Shelf, Source

CLAUDE, CODEX, SHARED = "Claude Code", "Codex", ".agents"
_MOST_RULES_FILES = 50


class Harnesses:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._user = Path.home()
        self._claude = Path(environ.get("CLAUDE_CONFIG_DIR") or self._user / ".claude")
        self._codex = Path(environ.get("CODEX_HOME") or self._user / ".codex")

    def shelves(self) -> list[Shelf]:
        folders = (
            (self._claude, CLAUDE),
            (self._user / ".agents", SHARED),
            (self._codex, CODEX),
            (Path("/etc/codex"), CODEX),
        )
        return [Shelf(folder / "skills", "everywhere", harness) for folder, harness in folders]

    def shelves_in(self, folder: Path, source: Source, within: Path) -> list[Shelf]:
        if folder == self._user:  # Those are the user's own.
            return []
        folders = ((".claude", CLAUDE), (".agents", SHARED), (".codex", CODEX))
        return [Shelf(folder / name / "skills", source, harness, within=within) for name, harness in folders]

    def rules(self, known: str = "") -> Iterator[Section]:
        """Each text once, and not the one that is `known`: people link these files to one another."""
        seen, room = {known}, 2 * LONGEST
        for path, harness in self._rules_files():
            if (text := rules_at(path)) and text not in seen and len(text) <= room:
                seen.add(text)
                room -= len(text)
                title = f"# The user's rules for every project, kept for {harness} ({path})"
                yield Section(
                    f"the rules file {path}",
                    f"{title}\n\n{text}",
                    f"Told that {path.name} changed",
                    file=path,
                )

    def _rules_files(self) -> list[tuple[Path, str]]:
        override = self._codex / "AGENTS.override.md"
        more: list[Path] = []
        with suppress(OSError):
            more = sorted(islice((self._claude / "rules").rglob("*.md"), _MOST_RULES_FILES))
        return [
            (self._claude / "CLAUDE.md", CLAUDE),
            (override if rules_at(override) else self._codex / "AGENTS.md", CODEX),
            *((path, CLAUDE) for path in more if str(path).isprintable()),
        ]
