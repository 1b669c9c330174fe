"""The host's rotating log, masked like everything else."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path

from lookout.system.redactor import Redactor

LARGEST = 5 * 1024 * 1024
OLDER_FILES = 4


class _Masking(logging.Formatter):
    def __init__(self, redactor: Redactor) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._redactor = redactor

    def format(self, record: logging.LogRecord) -> str:
        return self._redactor.text(super().format(record))


def log_to(path: Path, redactor: Redactor) -> None:
    path.parent.mkdir(exist_ok=True)
    handler = RotatingFileHandler(path, maxBytes=LARGEST, backupCount=OLDER_FILES, encoding="utf-8")
    handler.setFormatter(_Masking(redactor))
    logging.raiseExceptions = False  # A full disk must not turn each log line into a traceback.
    logging.captureWarnings(True)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("lookout").setLevel(logging.INFO)
