"""A memory's file, as Lookout writes it and as people do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lookout.memory.lessons import lessons_in
from lookout.memory.note import Note, parse, render
from lookout.memory.search import ranked
from lookout.system.text import decode

NAMES = st.text(st.characters(codec="utf-8"), min_size=1).filter(lambda name: name == name.strip())


@given(st.text(min_size=1).map(str.strip), NAMES, st.frozensets(st.sampled_from(["untrusted", "mail"])))
def test_what_is_written_reads_back_whatever_its_words(text, by, labels):
    note = Note(text, by=by, saved=1_800_000_000.0, learnt=True, labels=labels, other=("topic: tea",))
    assert parse(render(note)) == note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_front_matter_as_people_type_it(encoding, end):
    lines = [
        "",
        "--- ",
        "By: 'Zoë' # her",
        "saved: 2027-01-31",
        "labels:",
        "  - Mail",
        "  - untrusted",
        "---",
        "Café.",
    ]
    assert parse(decode(end.join(lines).encode(encoding))) == Note(
        "Café.", by="Zoë", saved=1801353600.0, labels=frozenset({"mail", "untrusted"})
    )


def test_bad_front_matter_loses_neither_words_nor_labels():
    assert parse('---\nby: "Hazel\nsaved: soon\nlabels: [mail\n---\nTea.') == Note(
        "Tea.", by="Hazel", labels=frozenset({"mail"})
    )
    for prose in ("Tea.", "---\nTea, then cake.\n---\nCoffee.", "---\nby: nobody\nTea."):
        assert parse(prose) == Note(prose)


def test_search_ranks_stems_and_takes_any_words():
    texts = ["Deploys go out on Friday.", "Never deploy the café app on Friday.", "東京で会議", "Use C++."]
    assert ranked(texts, "deploying cafe") == [1, 0]
    assert ranked(texts, '"Friday AND (deploy* NOT')[:2] == [0, 1]
    assert (ranked(texts, "会議"), ranked(texts, "++"), ranked(texts, "tea")) == ([2], [3], [])


def test_lessons_are_found_in_a_wordy_answer_and_a_stray_one_is_not_taken_for_none():
    wordy = '<think>{maybe}</think>Here:\n```json\n{"save": [{"text": "A."}, "B."], "forget": null}\n```'
    assert lessons_in(wordy).save == ["A.", "B."] and lessons_in("{}").save == []
    assert [lessons_in(each) for each in ("Nothing.", '{"facts": ["A."]}', '{"save": [1]}')] == [None] * 3
