"""The short form of `bench/fuzz.py`, and what the long one has found."""

import json
from itertools import islice

import pytest

from lookout.models.sse import EventReader
from tests.fuzz.exported import RECORDS
from tests.fuzz.parsers import PARSERS
from tests.fuzz.sent import CALL, events

DEEP = "[" * 250 + "]" * 250
FOUND = [
    ("streams", events({"tool_calls": [CALL | {"id": "\ud800", "extra_content": "\ud800"}]})),
    (
        "streams",
        events(
            *({"reasoning_details": [{"type": "reasoning.text", "text": half}]} for half in "\ud83d\ude42")
        ),
    ),
    ("streams", events({"tool_calls": [CALL]}).replace('"b"', DEEP)),
    ("streams", events().replace(": 9", ": 1e308")),
    ("provider_errors", '\n\n{"error": {"type": "usage_limit_reached", "resets_in_seconds": 9e13}}'),
    ("provider_errors", f"retry-after: {'9' * 400}s"),
    ("tool_arguments", '{"text": "\\ud800"}'),
    ("tool_arguments", f'{{"list": {DEEP}}}'),
    ("json_with_comments", "/* Never closed"),
    ("json_with_comments", f'{{"list": {DEEP}}}'),
    ("project_files", "// No steps yet"),
    ("exports", json.dumps(RECORDS).replace('"2027-01-31T09:00:00Z"', "1e308")),
    ("exports", json.dumps(RECORDS).replace('"P"', '"\\ud800"')),
    ("exports", json.dumps(RECORDS).replace('"../a/b"', '""')),
    ("exports", json.dumps(RECORDS).replace('"home/a/b"', f'"home/{"x" * 300}"')),
    ("memory_front_matter", "---\n- stray\nlabels: [mail]\n---\nWords."),
    ("join_codes", "Its check sum is right, and it is too short for a pin."),
]


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_is_read_or_refused(name):
    parser = PARSERS[name]
    assert all(parser.take(seed) == (name != "webhook_headers") for seed in parser.seeds)
    for data in islice(parser.inputs(1), 10 if name == "exports" else 200):
        parser.take(data)


@pytest.mark.parametrize(("name", "text"), FOUND, ids=[name for name, _ in FOUND])
def test_what_once_broke_a_parser_is_read_or_refused(name, text):
    PARSERS[name].take(text.encode())


def test_lines_that_are_no_json_do_not_pile_up_in_front_of_an_event():
    stream = b'data: {"cut": \n\ndata: plain words\ndata: {"a":\ndata: 1}\n\n'
    assert EventReader().feed(stream) == [{"a": 1}]
