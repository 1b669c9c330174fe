"""Each encoding is made here by the library or the program that really makes it."""

import base64
import html
import json
import shlex
import subprocess
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lookout.system.errors import Refusal
from lookout.system.redactor import Redactor
from lookout.vault.encodings import forms_of

MASK = "[secret:TOKEN]"
SECRETS = st.text(st.sampled_from("abcXYZ0189 '\"\\/&<>$`+=%\né🙂"), min_size=8, max_size=70)
ESCAPES = [str, quote, quote_plus, json.dumps, shlex.quote, html.escape, lambda text: text.encode().hex()]


def knowing(value):
    redactor = Redactor()
    redactor.add(dict.fromkeys(forms_of(value), "TOKEN"))
    return redactor


def streamed(redactor, text, data):
    whole, stream = text.encode(), redactor.stream()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(whole)), max_size=6)))
    pieces = [stream.feed(whole[a:b]) for a, b in zip([0, *cuts], [*cuts, len(whole)], strict=True)]
    return b"".join([*pieces, stream.close()]).decode()


@given(SECRETS, st.sampled_from(ESCAPES), st.data())
def test_an_escaped_secret_is_masked_however_it_is_split(value, escape, data):
    masked = streamed(knowing(value), f"«{escape(value)}»", data)

    assert masked.replace(MASK, "").strip("«»'\"") == "" and MASK in masked


@given(
    SECRETS,
    st.binary(max_size=5),
    st.binary(max_size=5),
    st.sampled_from([base64.b64encode, base64.urlsafe_b64encode]),
    st.data(),
)
def test_base64_is_masked_at_each_alignment(value, before, after, encode, data):
    masked = streamed(knowing(value), encode(before + value.encode() + after).decode(), data)

    assert MASK in masked and len(masked.replace(MASK, "")) <= (len(before) + len(after)) * 4 / 3 + 6


@pytest.mark.parametrize(
    "command", ['printf %q "$V"', "declare -p V", 'echo "${V@Q}"', 'echo "$V" | base64', "set | grep ^V="]
)
def test_what_a_real_shell_prints_is_masked(command):
    value = 'it\'s a "$ecret" (with) `signs` & more, long enough for base64 to wrap its lines'
    printed = subprocess.run(
        ["bash", "-c", command], env={"V": value, "PATH": "/usr/bin:/bin"}, capture_output=True, text=True
    ).stdout

    assert len(knowing(value).text(printed)) < len(MASK) + 20 and MASK in knowing(value).text(printed)


def test_a_uuid_that_is_a_secret_is_masked_and_another_is_not():
    secret, other = "123e4567-e89b-12d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174999"
    assert knowing(secret).text(f"{secret} {other}") == f"{MASK} {other}"


def test_a_file_with_a_secret_in_two_forms_gets_each_back_in_its_place():
    redactor = knowing("hunter2-hunter2")
    original = f"plain: hunter2-hunter2\nhex: {b'hunter2-hunter2'.hex()}\n"

    assert redactor.restore(redactor.text(original) + "more\n", original) == original + "more\n"
    with pytest.raises(Refusal, match="several different values"):
        redactor.restore(f"hex: {MASK}\n", original)
