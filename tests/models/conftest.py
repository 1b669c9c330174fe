import pytest

from tests.models.rig import Rig
from tests.support.model_server import APIS, ModelServer


@pytest.fixture(scope="session")
def shared_model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def server(shared_model_server):
    server = shared_model_server
    server.reset()
    server.key, server.models, server.pages = None, ["scripted"], {}
    return server


@pytest.fixture
async def rigged(tmp_path, server):
    """Starts `Models` on the test's own database, with the environment given."""
    rigs = []

    async def start(environ=None, **options):
        rigs.append(Rig(tmp_path, server, environ or {}, **options))
        await rigs[-1].start()
        return rigs[-1]

    yield start
    for rig in rigs:
        await rig.close()


@pytest.fixture
async def rig(rigged):
    return await rigged()


@pytest.fixture(params=APIS)
def api(request):
    return request.param
