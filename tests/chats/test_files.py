import base64
import os
import subprocess

import pytest

from lookout.chats import files
from lookout.chats.files import check_image, find_files, list_folder, read_file
from lookout.system.errors import Refusal
from tests.support.tool_calls import picture


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    (root / "src").mkdir(parents=True)
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/note.txt").write_text("elsewhere")
    (root / "a.txt").write_bytes("é\r\n".encode("utf-16"))
    links = {
        "away": "../outside",
        "note": "../outside/note.txt",
        "code": "src",
        "dead": "gone",
        "loop": "loop",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    return root


def code_of(function, *arguments):
    with pytest.raises(Refusal) as caught:
        function(*arguments)
    return caught.value.code


def test_a_listing_has_folders_first_and_a_cap(root, monkeypatch):
    assert [(entry.path, entry.kind, entry.size) for entry in list_folder(root, "").entries] == [
        ("away", "link-outside", None),
        ("code", "folder", None),
        ("src", "folder", None),
        ("a.txt", "file", 8),
        ("dead", "broken", None),
        ("loop", "broken", None),
        ("note", "file", 9),
    ]
    monkeypatch.setattr(files, "MOST_ENTRIES", 2)
    listing = list_folder(root, str(root)).model_dump(mode="json")
    assert listing["more"] == 5 and listing["entries"][1]["modified"].endswith("Z")


def test_only_a_linked_file_leads_out(root):
    assert read_file(root, "note").text == "elsewhere"
    for path in ("..", "src/../../outside", str(root.parent / "outside/note.txt")):
        assert code_of(list_folder, root, path) == code_of(read_file, root, path) == "outside_folder"
    assert code_of(list_folder, root, "away") == code_of(read_file, root, "away/note.txt") == "link_outside"
    for path in ("dead", "loop", "absent"):
        assert code_of(list_folder, root, path) == code_of(read_file, root, path) == "not_found"
    assert code_of(list_folder, root, "a.txt") == "not_a_folder"


def test_contents_by_kind(root):
    (root / "big").write_text("a" + "é" * 600_000)
    (root / "image").write_bytes(image := picture())
    (root / "blob").write_bytes(b"\0\1")
    os.mkfifo(root / "pipe")
    assert read_file(root, "a.txt").text == "é\n"
    big = read_file(root, "big")
    assert big.cut and big.text == "a" + "é" * 524_287
    shown = read_file(root, "image")
    assert (shown.kind, shown.media_type, base64.b64decode(shown.data)) == ("image", "image/png", image)
    assert read_file(root, "blob").kind == "binary"
    assert code_of(read_file, root, "pipe") == code_of(read_file, root, "src") == "not_a_file"


def test_finding_files_ranks_names_above_paths(root):
    for name in ("src/main.py", "src/domain.py", "src/my_admin.py", "main.log"):
        (root / name).touch()
    (root / ".gitignore").write_text("*.log\n")
    assert find_files(root, "MAIN", 2) == ["main.log", "src/main.py"]
    subprocess.run(["git", "init", "-q", root], check=True)
    assert find_files(root, "main", 9) == ["src/main.py", "src/domain.py", "src/my_admin.py"]
    assert find_files(root, "zzz", 9) == []


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
def test_only_whole_images_of_a_size_that_providers_take_pass(kind):
    image = picture(kind)
    assert check_image(image) == f"image/{kind.lower()}"
    assert code_of(check_image, image[: len(image) // 2]) == code_of(check_image, b"text") == "bad_image"
    assert code_of(check_image, picture(kind, (8001, 1))) == "too_large"
    assert code_of(check_image, image + bytes(files.LARGEST_IMAGE)) == "too_large"
