"""Every parser that is fuzzed, by name."""

from tests.fuzz import exported, sent, written
from tests.fuzz.harness import Parser

PARSERS = {
    name: found
    for module in (sent, written, exported)
    for name, found in vars(module).items()
    if isinstance(found, Parser)
}
