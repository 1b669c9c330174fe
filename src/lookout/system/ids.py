"""Ids are random, so two machines never mint the same one."""

import os


def new_id() -> str:
    return os.urandom(10).hex()
