"""Makes bad input out of good: a few changes to its bytes, its words, or the values in its JSON."""

import json
import re

_SIGNS = b"{ } [ ] \" ' \\ , : # // /* */ --- ... ``` * ** / - ? @ = % ${ L W"
WORDS = [
    *_SIGNS.split(),
    *(
        each.encode()
        for each in ("\n", "\r", "\r\n", "\t", " ", "\0", "\x85", "\xa0", "\u2028", "\ufeff", "\u201c")
    ),
    *(each.encode() for each in ("²", "٣", "ß", "İ", "😀", "\\ud800", "\\u0000", "%ff", "\xff")),
    *b"0 -1 00 7 13 24 31 32 60 0001 9999 1e308 1e999 NaN Infinity null true \xff \xed\xa0\x80".split(),
    b"9" * 20,
    b"9" * 400,
    b"9" * 5000,
    b"[" * 250 + b"]" * 250,
    b"[" * 2000,
]
VALUES = [
    *(None, True, False, 0, -1, 0.5, 2**63, 10**400, 1e308, float("inf"), float("nan")),
    *("", " ", "\0", "\ud800", "a\nb", "..", "/", "~", "x" * 300, "x" * 5000, "${secret:", "{{", "http://["),
    *([], {}, [None], [[]], [{}], {"": None}, {"\ud800": 1}, json.loads("[" * 300 + "]" * 300)),
]
_WORD = re.compile(rb"\w+")


def mutated(seeds, chance):
    data = chance.choice(seeds)
    for _ in range(chance.choice((1, 1, 2, 3, 6))):
        data = changed(data, chance.choice(seeds), chance)
    return data


def changed(data, other, chance):
    """`other` lends its parts."""
    return chance.choice((_bytes, _word, _value, _value))(data, other, chance)


def _bytes(data, other, chance):
    at, span, start = (
        chance.randint(0, len(data)),
        chance.choice((1, 1, 4, 40)),
        chance.randint(0, len(other)),
    )
    new = (
        b"",
        chance.randbytes(span),
        chance.choice(WORDS),
        other[start : start + span],
        data[at : at + span] * 2,
    )
    return data[:at] + chance.choice(new) + data[at + chance.choice((0, 0, span, span, len(data))) :]


def _word(data, other, chance):
    if not (words := list(_WORD.finditer(data))):
        return data + chance.choice(WORDS)
    start, end = chance.choice(words).span()
    return data[:start] + chance.choice(chance.choice((WORDS, _WORD.findall(other) or WORDS))) + data[end:]


def _value(data, other, chance):
    """In the whole, or else in the object on one of its lines."""
    lines = [line.span() for line in re.finditer(rb"\{.*\}", data)]
    for start, end in ((0, len(data)), *chance.sample(lines, min(len(lines), 1))):
        try:
            places = list(_places(whole := [json.loads(data[start:end])]))
            holder, key = chance.choice(places)
            lender, lent = chance.choice(places)
            holder[key] = (
                chance.choice(VALUES) if chance.random() < 0.8 else json.loads(json.dumps(lender[lent]))
            )
            return data[:start] + json.dumps(whole[0]).encode() + data[end:]
        except (ValueError, RecursionError):
            continue
    return _word(data, other, chance)


def _places(holder, depth=0):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list) and depth < 10:
            yield from _places(holder[key], depth + 1)
