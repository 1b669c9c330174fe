import codecs

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.skills.front_matter import LONGEST_DESCRIPTION, new_skill, one_line, read_head
from lookout.skills.shelves import checked_text
from lookout.system.errors import Refusal


@pytest.mark.parametrize(
    ("text", "description"),
    [
        ("---\ndescription: Use when: releasing\n---\n", "Use when: releasing"),
        ("---\ndescription: >-\n  Two\n  lines: here\nname: x\n---\n", "Two lines: here"),
        ("---\ndescription: |\n  One\n\n  ---\n  Two\n---\n", "One --- Two"),
        ("---\ndescription: Kept\n---\nSteps\n\n---\ndescription: Not this\n---\n", "Kept"),
        ('---\ndescription: "Say \\"hi\\"" # why\n---', 'Say "hi"'),
        ("---\ndescription: 'It''s'\n...\n", "It's"),
        ('---\ndescription: "PDF" files, page #3 [draft]\n---\n', '"PDF" files, page #3 [draft]'),
        ("\n\n--- \n# note\nDescription:No space\n---  \n", "No space"),
        ("---\ndescription:\n\tOn the\n\tnext lines\n---\n", "On the next lines"),
        ("---\n  name: x\n  description: Indented\n---\n", "Indented"),
        ("---\ndescription: Top\nmetadata:\n  description: Nested\n---\n", "Top"),
        ("---\ndescription: What\nwhen_to_use: And when\n---\n", "What And when"),
        ("---\nname: x\n---\n# Title\n\nThe first prose.\n", "The first prose."),
        ("# Only a title\n", "Only a title"),
    ],
)
def test_front_matter_as_people_write_it(text, description):
    assert read_head(text).description == description


@pytest.mark.parametrize("ends", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "cp1252"),
    ],
)
def test_any_encoding_and_line_ends(bom, encoding, ends):
    data = bom + "---\ndescription: Café menus\n---\nSteps\n".replace("\n", ends).encode(encoding)
    assert read_head(checked_text(data)).description == "Café menus"


@pytest.mark.parametrize(("text", "cause"), [("", "no description"), ("---\ndescription: x\n", "never ends")])
def test_what_cannot_be_read_says_why(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_head(text)


PIECES = [
    "---",
    "\n",
    "\n",
    "description:",
    "name: ",
    " ",
    "\t",
    ">-",
    "|",
    '"',
    "'",
    "\\",
    "\\ud800",
    "#",
    "&a",
    "[",
    "é",
]


@settings(max_examples=400)
@given(
    st.sampled_from(["", "---\n", "---\ndescription: "]),
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4)),
    st.sampled_from(["", "\n---\n"]),
)
def test_any_text_gives_one_storable_line_or_a_refusal(start, pieces, end):
    try:
        description = read_head(start + "".join(pieces) + end).description
    except Refusal as refusal:
        assert refusal.code == "invalid_skill"
    else:
        assert 0 < len(description) <= LONGEST_DESCRIPTION
        assert len(description.splitlines()) == 1 and description.encode()


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=60).map(one_line).filter(bool))
def test_what_we_write_is_yaml_and_what_yaml_writes_we_read(description):
    ours = new_skill("x", description)
    assert read_head(ours).description == description
    assert yaml.safe_load(ours[4:].partition("\n---\n")[0])["description"] == description
    theirs = yaml.safe_dump({"description": description}, allow_unicode=True, width=20)
    assert read_head(f"---\n{theirs}---\n").description == description
