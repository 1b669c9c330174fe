import argparse
import gc
import json
import os
import sys
from contextlib import suppress

from lookout.system.errors import Refusal, explain
from lookout.system.home import find_home
from lookout.system.reaper import fork_under_reaper


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m lookout.daemon")
    parser.add_argument("--name", help="this machine's name")
    parser.add_argument("--ready-fd", type=int, help="gets one line of JSON: `url`, or `error`")
    parser.add_argument("--root", type=int, help="for a restart: the reaper that is there already")
    parser.add_argument("--lock", type=int, help="for a restart: the descriptor that holds the lock")
    arguments = parser.parse_args()
    home, waiting = find_home(), arguments.ready_fd

    def report(line: dict[str, object], words: str) -> None:
        nonlocal waiting
        with suppress(OSError):
            if waiting is None:
                print(words, file=sys.stderr, flush=True)
            else:
                with os.fdopen(waiting, "w") as pipe:
                    waiting = None
                    pipe.write(json.dumps(line) + "\n")

    root = arguments.root or fork_under_reaper(home)
    gc.disable()  # Until the host is up: what it makes meanwhile, it keeps.
    try:
        from lookout.daemon.serving import serve

        serve(
            home,
            root,
            arguments.lock,
            arguments.name,
            lambda url: report({"url": url}, f"Lookout is up at {url}"),
        )
    except Exception as error:
        refusal: Refusal = explain(error)
        report({"error": refusal.as_json()}, f"{refusal.message} {refusal.next}")
        return 1
    return 0


if __name__ == "__main__":
    os._exit(main())  # Everything is on disk by now; a thread stuck in a call must not hold the lock.
