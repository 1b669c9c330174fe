import pytest

from tests.notifications.rig import Program
from tests.post.crew import Crew
from tests.support.days import midday_zone
from tests.support.machines import several_machines


@pytest.fixture(scope="package")
def _trio(tmp_path_factory):
    with several_machines(tmp_path_factory) as machines:
        desktop = Program(tmp_path_factory.mktemp("desktop"), "notify-send")
        hosts = [
            *machines.start("hub", "server", TZ=midday_zone()),
            *machines.start("laptop", TZ=midday_zone(), LOOKOUT_NOTIFIER=str(desktop.path)),
        ]
        hosts[2].desktop = desktop
        machines.settle()
        yield machines, hosts


@pytest.fixture
def crew(_trio):
    """On three machines: `hub` runs the plane, and `laptop` has a desktop."""
    crew = Crew(*_trio)
    yield crew
    crew.disband()
    assert [line for host in crew.hosts for line in host.log().splitlines() if " ERROR " in line] == []


@pytest.fixture
def hub(crew):
    return crew.hosts[0]


@pytest.fixture
def server(crew):
    return crew.hosts[1]


@pytest.fixture
def laptop(crew):
    return crew.hosts[2]
