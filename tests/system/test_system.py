import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lookout.system import logs
from lookout.system.redactor import Redactor
from lookout.system.text import decode, opening_words

SECRETS = {"abababab": "SHORT", "ababababcc": "LONGER", "c" * 30 + "é" + "a" * 30: "LONG"}


@given(st.lists(st.sampled_from([*SECRETS, "a", "b", "ab", "c" * 30, "é", " "]), max_size=12), st.data())
def test_a_stream_is_masked_like_the_whole_however_it_is_split(pieces, data):
    redactor = Redactor()
    redactor.add(SECRETS)
    whole = "".join(pieces).encode()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(whole)), max_size=8)))

    stream = redactor.stream()
    masked = b"".join(stream.feed(whole[a:b]) for a, b in zip([0, *cuts], [*cuts, len(whole)], strict=True))
    masked = (masked + stream.close()).decode()

    assert masked == redactor.text(whole.decode())
    assert not any(secret in masked for secret in SECRETS)


def test_only_known_values_are_masked_and_a_stream_holds_back_no_more_than_it_must():
    redactor = Redactor()
    redactor.add({"sk-0123456789": "KEY", "short": "TOO_SHORT"})

    assert redactor.text("sk-0123456789 sk-0123456780 short") == "[secret:KEY] sk-0123456780 short"
    assert redactor.stream().feed(b"the key is sk-01") == b"the key is "


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(encoding):
    assert decode("a café\r\nis a café".encode(encoding)) == "a café\nis a café"


def test_opening_words_are_whole():
    assert opening_words("Fix the\n well-known  flaky test", 20) == "Fix the well-known"
    assert opening_words("x" * 50, 10) == "x" * 10


def test_the_log_rotates_and_is_masked(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "LARGEST", 500)
    monkeypatch.setattr(logging.root, "handlers", [])
    redactor = Redactor()
    redactor.add({"sk-0123456789": "KEY"})
    logs.log_to(tmp_path / "logs" / "host.log", redactor)

    for _ in range(200):
        logging.getLogger("lookout.test").info("sent sk-0123456789")
    logging.root.handlers[0].close()
    logging.captureWarnings(False)

    texts = [path.read_text() for path in (tmp_path / "logs").iterdir()]
    assert len(texts) == 1 + logs.OLDER_FILES and all(
        "[secret:KEY]" in text and len(text) <= 500 for text in texts
    )
