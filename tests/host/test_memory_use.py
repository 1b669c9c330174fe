import psutil

from tests.support.model_server import call


def test_memory_levels_off_as_chats_go_idle(new_host, tmp_path):
    """Each chat prints 2 MB and is told 100 KB, so a round that stayed in memory would show."""
    host, sizes = new_host(), []
    for _ in range(3):
        for _ in range(4):
            host.model.reset()
            host.model.script(
                *[lambda seen: "Done." if seen.results else call("Bash", command="yes | head -c 2000000")]
                * 20
            )
            chats = [host.delegate(tmp_path, "word " * 20_000) for _ in range(10)]
            assert {host.settled(chat)["state"] for chat in chats} == {"done"}
        sizes.append(psutil.Process(host.pid).memory_info().rss)

    assert sizes[2] - sizes[1] < 4 * 2**20, sizes
