"""Loaded into a host through PYTHONPATH. It stops the process, as Ctrl-Z would, at the step of a move that the
file `tripwire` in the user's home names. The test then does its worst, and lets the host go on."""

import inspect
import os
import signal
import sys
from pathlib import Path


def trip(step):
    wire = Path.home() / "tripwire"
    if wire.exists() and wire.read_text() == step:
        wire.unlink()
        os.kill(os.getpid(), signal.SIGSTOP)


def watch(owner, name, label):
    """`label` is the step's name, or gives it from the call's arguments."""
    real = getattr(owner, name)

    def named(arguments):
        return label(*arguments) if callable(label) else label

    async def awaited(*arguments, **more):
        trip(f"before {named(arguments)}")
        result = await real(*arguments, **more)
        trip(f"after {named(arguments)}")
        return result

    def called(*arguments, **more):
        trip(f"before {named(arguments)}")
        result = real(*arguments, **more)
        trip(f"after {named(arguments)}")
        return result

    setattr(owner, name, awaited if inspect.iscoroutinefunction(real) else called)


def swap(owners, agent, ownership, revision):
    if not ownership.offer:
        return "settling"
    return "taking" if ownership.offer.to == ownership.machine else "offering"


if "lookout.daemon" in sys.orig_argv:
    from lookout.moves import leaving, owners, rows, standstill
    from lookout.plane import objects

    watch(standstill.Standstill, "at_rest", "finishing")
    watch(objects.Parcel, "put", "uploading")
    watch(objects.Parcel, "get", "downloading")
    watch(owners.Owners, "swap", swap)
    watch(rows, "copy_in", "writing")
    watch(leaving.Leaving, "moved", "deleting")
    watch(leaving.Leaving, "_let_go", "forgetting")
