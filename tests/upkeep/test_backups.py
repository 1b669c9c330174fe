import io
import json
import tarfile
from pathlib import Path

from tests.support.model_server import Hold


def test_a_running_host_is_backed_up_and_comes_back_in_another_home(new_host, tmp_path):
    host = new_host()
    model = host.add_provider("anthropic")
    agent = host.call("create_agent", name="Keeper", instructions="Keep things.", model=model)
    Path(agent["home"], "outside").symlink_to(tmp_path)
    (dotfiles := tmp_path / "dotfiles").mkdir()
    (dotfiles / "rules.md").write_text("Be brief.")
    (host.home / "AGENTS.md").symlink_to(dotfiles / "rules.md")
    (host.home / "linked").symlink_to(dotfiles)
    scratch = host.run("Scratch", model=model)["chat"]
    host.model.script(held := Hold("never"), "Finished elsewhere.")
    host.call("steer", chat=agent["chat"], message="Work.")
    held.reached.wait()

    file = Path(json.loads(host.cli("backup", tmp_path, "--json").stdout)["path"])
    assert file.stat().st_mode & 0o777 == 0o600 and "there already" in host.cli("backup", file).stderr
    assert "lookout down" in host.cli("restore-backup", file, "--yes").stderr
    host.kill()

    other = new_host(provider=False)
    other.call("create_agent", name="Replaced")
    other.kill()
    assert "--yes" in other.cli("restore-backup", file).stderr
    previous = json.loads(other.cli("restore-backup", file, "--yes", "--json").stdout)["previous"]
    other.start()

    assert other.settled(agent["chat"])["reply"] == "Finished elsewhere."
    [keeper] = other.call("agents")["agents"]
    assert (
        Path(keeper["home"], "AGENTS.md").read_text() == "Keep things."
        and Path(keeper["home"], "outside").is_symlink()
    )
    assert other.say(scratch, "Again.")["project"] == other.run("Scratch", model=model)["project"]
    assert [(other.home / name).read_text() for name in ("AGENTS.md", "linked/rules.md")] == ["Be brief."] * 2
    assert (Path(previous) / "lookout.db").exists()


def test_a_backup_that_is_cut_short_foreign_or_leaves_its_folder_changes_nothing(new_host, tmp_path):
    host = new_host(provider=False)
    whole = Path(host.call("backup")["path"]).read_bytes()
    host.kill()
    (tmp_path / "cut").write_bytes(whole[:-20])
    for name, member in (("foreign", "notes.txt"), ("escaping", "../../../escaped")):
        with tarfile.open(tmp_path / name, "w:gz") as tar:
            tar.addfile(tarfile.TarInfo(member), io.BytesIO())
    with tarfile.open(tmp_path / "linking", "w:gz") as tar:
        tar.add(tmp_path, "agents", recursive=False)
        (tmp_path / "link").symlink_to(host.user_home)
        tar.add(tmp_path / "link", "agents/link")
        tar.addfile(tarfile.TarInfo("agents/link/escaped"), io.BytesIO())
    before = (host.home / "lookout.db").stat().st_ino

    for name in ("cut", "foreign", "escaping", "linking"):
        assert (
            json.loads(host.cli("restore-backup", tmp_path / name, "--yes", "--json").stdout)["error"]["code"]
            == "bad_backup"
        )

    assert (host.home / "lookout.db").stat().st_ino == before and not list(host.user_home.rglob("escaped"))
