import pytest

from tests.support.host import Host
from tests.support.model_server import ModelServer


@pytest.fixture(scope="module")
def _own_host(tmp_path_factory):
    with ModelServer() as server:
        host = Host(tmp_path_factory.mktemp("skills"), server).start()
        yield host
        host.close()


@pytest.fixture
def host(_own_host):
    """Skills that apply everywhere would reach other tests' chats."""
    _own_host.model.reset()
    yield _own_host
    assert _own_host.model.violations == []
    assert "Traceback" not in _own_host.log()
