import pytest

from tests.support.sharing import one_test_on, running_host


@pytest.fixture(scope="module")
def _own_host(tmp_path_factory):
    with running_host(tmp_path_factory, "skills") as host:
        yield host


@pytest.fixture
def host(_own_host):
    """Skills that apply everywhere would reach other tests' chats."""
    with one_test_on(_own_host) as host:
        yield host
