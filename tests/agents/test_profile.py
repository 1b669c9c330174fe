"""Pins, sections, order, photos, and instructions edited from two sides."""

import base64
import io
from pathlib import Path

import pytest
from PIL import Image

from lookout.agents.merging import merged
from lookout.system.errors import Refusal
from tests.web.client import sign_in, visitor


def test_organizing_agents(new_host):
    host = new_host()
    for name in "ABCDEF":
        host.call("create_agent", name=name, pinned=True)
    host.call("create_agent", name="G", section="Équipe", avatar="owl:teal", showWork=True)
    assert host.refused("configure_agent", agent="G", pinned=True)["code"] == "too_many_pins"
    host.call("configure_agent", agent="A", pinned=True, before=None)
    assert not host.call("archive_agent", agent="B")["pinned"]
    moved = host.call("configure_agent", agent="G", pinned=True, before="D")
    assert (moved["pinned"], moved["avatar"], moved["showWork"]) == (True, "owl:teal", True)
    ordered = sorted(host.call("agents")["agents"], key=lambda each: each["position"])
    assert "".join(each["name"] for each in ordered) == "CGDEFA"

    host.call("create_section", name="Ops")
    assert host.refused("create_section", name="éQUIPE")["code"] == "name_taken"
    assert host.refused("create_section", name=" ")["code"] == "invalid_name"
    host.call("configure_section", section="ops", name="OPS", before="Équipe")
    assert [each["name"] for each in host.call("sections")["sections"]] == ["OPS", "Équipe"]
    host.call("delete_section", section=moved["section"])
    assert host.call("agent", agent="G")["section"] is None
    assert host.refused("delete_section", section="Équipe")["code"] == "unknown_section"


def test_a_photo_is_redrawn_and_kept_in_the_agents_folder(host):
    agent = host.call("create_agent")
    id, exif = agent["agent"], Image.Exif()
    exif[0x010E] = "Taken at home"
    Image.new("RGB", (900, 600), "red").save(upload := io.BytesIO(), "JPEG", exif=exif)
    version = host.call("set_photo", agent=id, data=base64.b64encode(upload.getvalue()).decode())["photo"]
    for wrong in (b"<svg/>", upload.getvalue()[:2000], b""):
        assert (
            host.refused("set_photo", agent=id, data=base64.b64encode(wrong).decode())["code"] == "bad_image"
        )
    with visitor(host, Cookie=sign_in(host)) as client:
        served = client.get(f"/photo/{id}?v={version}").content
        assert Image.open(io.BytesIO(served)).size == (512, 512) and b"Taken at home" not in served
        assert (Path(agent["home"]).parent / "photo.webp").read_bytes() == served
        assert host.call("set_photo", agent=id, data=None)["photo"] is None
        assert client.get(f"/photo/{id}").status_code == 404
    host.call("delete_agent", agent=id)


def test_instructions_keep_both_edits_or_save_nothing(host):
    base = "One.\nTwo.\nThree.\n"
    agent = host.call("create_agent", instructions=base)
    id = agent["agent"]
    (Path(agent["home"]) / "AGENTS.md").write_bytes(b"One.\r\nTwo.\r\nTheirs.\r\n")
    saved = host.call(
        "configure_agent", agent=id, instructions="Mine.\nTwo.\nThree.\n", instructionsBase=base
    )
    assert saved["instructions"] == "Mine.\nTwo.\nTheirs.\n"
    clash = host.refused(
        "configure_agent", agent=id, name="Unsaved", instructions="One.\nTwo.\nOurs.\n", instructionsBase=base
    )
    assert (clash["code"], clash["theirs"]) == ("instructions_conflict", saved["instructions"])
    assert host.call("agent", agent=id) == saved
    host.call("delete_agent", agent=id)


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "expected"),
    [
        ("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"),
        ("a\nb", "a\nB", "a\nb\nc\n", "a\nB\nc"),
        ("a\nb\nc\n", "b\nc\n", "a\nb\nC\n", "b\nC\n"),
        ("a\n", "a\n", "b\n", "b\n"),
        ("a\n", "b\n", "b\n", "b\n"),
        ("a\n", "b\n", "c\n", None),
        ("", "mine", "theirs", None),
    ],
)
async def test_merging(base, mine, theirs, expected):
    if expected is None:
        with pytest.raises(Refusal, match="same lines"):
            await merged("text", base, mine, theirs)
    else:
        assert await merged("text", base, mine, theirs) == expected
