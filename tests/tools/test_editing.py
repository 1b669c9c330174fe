import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lookout.system.errors import Refusal
from lookout.tools.editing import apply_edits
from lookout.tools.text_file import TextFile

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def edit(data, *pairs):
    file = TextFile.of("file", data)
    return file.encode(apply_edits(file, pairs, str)[0])


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("\ufeffa\r\nb\r\nc", "a\nb", "a\nB\nx", "\ufeffa\r\nB\r\nx\r\nc"),
        ("a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", "A\r\nb\nc\r\nD\n"),
        ("a\r\nb\r\n", "a\r\nb", "b\r\na", "b\r\na\r\n"),
        ("a\nb\nc\n", "b\n", "", "a\nc\n"),
        ("a  \nb\t\nc\n", "a\nb\nc", "a\nb\nC", "a  \nb\t\nC\n"),
        ("a = 1  \nb\n", "a = 1\nb", "a = 2\nb", "a = 2  \nb\n"),
        ("foo\nfoobar\n", "foo ", "foo baz", "foo baz\nfoobar\n"),
        ("x = “a” — 1\ny = ‘b’\n", 'x = "a" - 1', 'x = "a" - 2', "x = “a” — 2\ny = ‘b’\n"),
        ("it’s\nit's\n", "it's", "exact", "it’s\nexact\n"),
        ("a\x0cb\u2028c\n", "c", r"\1 $&", "a\x0cb\u2028\\1 $&\n"),
    ],
)
def test_only_what_differs_is_changed(before, old, new, after):
    assert edit(before.encode(), (old, new)) == after.encode()


def test_each_edit_is_found_in_the_original():
    assert edit(b"a b", ("b", "a"), ("a", "b")) == b"b a"


@pytest.mark.parametrize(
    ("data", "pairs", "words"),
    [
        (b"x\ny\nx\n", [("y", "Y"), ("x", "")], "Edit 2: `old` matches 2 places, on lines 1, 3"),
        (b"aaa", [("aa", "")], "matches 2 places"),
        (b"a\n" * 99, [("a", "")], "matches over 20 places"),
        (b"abc", [("ab", ""), ("bc", "")], "Edits 1 and 2 overlap"),
        (b"abc", [("", "x")], "empty `old`"),
        (b"", [("a", "x")], "The file is empty"),
        (b"foobar", [("foo ", "x")], "not in the file"),
        (b"foo", [("foo\n", "x")], "not in the file"),
        (b"#\ndef f():\n\treturn 1\n", [("def f():\n    return 1", "")], "2\tdef f():\n3\t\treturn 1"),
        (b"one\ntotal = price * 2\n", [("total = prize * 2", "")], "nearest text is:\n2\ttotal = price"),
        (b"caf\xe9", [("caf", "\u6f22")], "Windows-1252 has no"),
        (b"\xff\xfea\0b", [("a", "")], "damaged UTF-16-LE"),
    ],
)
def test_a_refusal_names_the_cause(data, pairs, words):
    with pytest.raises(Refusal) as caught:
        edit(data, *pairs)
    assert words in caught.value.message


def test_utf8_with_a_stray_byte_stays_utf8():
    assert edit("é é x ".encode() + b"\xff", ("x", "ü")) == "é é ü ".encode() + b"\xff"


texts = st.text("ab \t\n’'é", max_size=12)


@quick
@given(texts, texts, texts, texts, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8-sig", "utf-16"]))
def test_an_exact_edit_is_a_plain_replacement(head, middle, tail, new, newline, encoding):
    def saved(text):
        return f"{head}{text}{tail}\n".replace("\n", newline).encode(encoding)

    assert edit(saved(f"<{middle}>"), (f"<{middle}>", new)) == saved(new)


junk = st.lists(st.sampled_from([b"a", b" ", b"\n", b"\r\n", b"\r", b"\x81", b"\xe9", b"\xc3\xa9"])).map(
    b"".join
)


@quick
@given(junk, junk, junk, junk)
def test_bytes_that_an_edit_only_quotes_are_kept(head, before, after, tail):
    def saved(word):
        return head + b"<" + before + word + after + b">" + tail

    old = TextFile.of("file", saved(b"OLD")).text.partition("<")[2].partition(">")[0]
    old = "\n".join(line.rstrip(" ") for line in f"<{old}>".split("\n"))
    assert edit(saved(b"OLD"), (old, old.replace("OLD", "fresh"))) == saved(b"fresh")
