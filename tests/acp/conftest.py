import pytest

from tests.support.runtime import Runtime


@pytest.fixture
def new_runtime(host, tmp_path):
    """Adds runtimes to the shared host, and removes them after the test."""
    added = []

    def add(*traits, **given):
        added.append(Runtime(host, tmp_path, *traits, **given))
        return added[-1]

    yield add
    for runtime in added:
        host.call("remove_runtime", name=runtime.name)


@pytest.fixture
def runtime(new_runtime):
    return new_runtime()
