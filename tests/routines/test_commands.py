"""`lookout routine`."""

import json


def test_a_routines_life_on_the_command_line(rig, host):
    def routine(*arguments, **given):
        ran = host.cli("routine", *arguments, **given)
        return ran.stdout + ran.stderr

    made = routine(
        "new",
        "scout",
        "Digest",
        "-",
        "--cron",
        "0 9 * * MON-fri",
        "--zone",
        "asia/tokyo",
        "--paused",
        stdin="Read.",
    )
    assert "Every weekday at 09:00 (Asia/Tokyo)" in made and "paused" in made and made.count("09:00") == 4
    assert "echo hi (when: output)" in routine(
        "edit", "digest", "--every", "2h", "--check", "echo hi", "--when", "output"
    )
    assert "It fires next on" in routine("resume", "digest")
    assert "Started" in routine("run", "digest")
    [listed] = json.loads(routine("list", "--json"))["routines"]
    rig.rested(listed)
    assert "› Routine Digest\nDone." in host.cli("show", "scout").stdout
    assert "by hand" in routine("show", "digest") and "Scout" in routine("list")

    assert (
        "whsec_" in routine("edit", "digest", "--webhook", "--check", "")
        and rig.read(listed)["check"] is None
    )
    assert routine("new-secret", "digest").startswith("whsec_")
    assert "never fires" in routine("preview", "--cron", "0 0 31 2 *")
    broken = host.cli("routine", "test-check", "scout", "no-such-tool")
    assert broken.returncode == 1 and "The check is broken" in broken.stdout
    assert "Deleted Digest" in routine("delete", "digest", "--yes")
