from pathlib import Path

import pytest

from tests.support.machines import several_machines


@pytest.fixture(scope="module")
def _account(tmp_path_factory):
    with several_machines(tmp_path_factory) as machines:
        machines.start("hub")
        machines.start("laptop", "vps-1", PYTHONPATH=str(Path(__file__).with_name("tripwires")))
        yield machines


@pytest.fixture
def account(_account):
    """Three machines: `hub` runs the plane, and agents move between `laptop` and `vps-1`."""
    logged = {host: len(host.log()) for host in _account.hosts}
    for host in _account.hosts:
        host.model.reset()
    _account.settle()
    yield _account
    for host, start in logged.items():
        assert host.model.violations == []
        assert "ERROR lookout" not in host.log()[start:], host.log()[start:]
