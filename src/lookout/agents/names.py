"""What an agent may be called, and the names that Lookout picks from."""

import random
import unicodedata
from collections.abc import Callable
from itertools import chain, count

from lookout.system.errors import Refusal

LONGEST_NAME, LONGEST_DESCRIPTION = 32, 140
RESERVED = {"user", "you", "lookout"}

_NAMES = (  # noqa: SIM905
    "Alder Aspen Basil Birch Bramble Cedar Clover Comet Cove Dune Ember Fennel Fern Finch Flint Harbor Heron "
    "Indigo Juniper Kestrel Lark Linden Maple Marlin Moss Nova Olive Onyx Otter Pebble Pike Plover Quill Reed "
    "Ridge Rowan Sable Sage Sorrel Tansy Teal Thistle Vale Willow Wren Yarrow"
).split()


def key_of(name: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def one_line(text: str, what: str, longest: int) -> str:
    printable = "".join(" " if unicodedata.category(each) == "Cc" else each for each in text[: longest * 100])
    line = unicodedata.normalize("NFC", " ".join(printable.split()))
    if len(line) > longest:
        raise Refusal(
            f"{what}_too_long",
            f"A {what} is one line of at most {longest} characters, and this has {max(len(line), len(text))}.",
            "Shorten it." if what == "name" else "Shorten it, and put the rest in the instructions.",
        )
    return line


def pick_name(is_free: Callable[[str], bool]) -> str:
    names = random.sample(_NAMES, len(_NAMES))
    return next(filter(is_free, chain(names, (f"{names[0]} {number}" for number in count(2)))))
