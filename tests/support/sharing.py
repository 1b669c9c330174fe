"""A host that several tests share, and what each of them owes it."""

from contextlib import contextmanager

from tests.support.host import Host
from tests.support.model_server import ModelServer


@contextmanager
def running_host(tmp_path_factory, name, **given):
    """A host with a scripted server of its own, for a fixture of any scope."""
    with ModelServer() as server:
        host = Host(tmp_path_factory.mktemp(name), server, **given).start()
        try:
            yield host
        finally:
            host.close()


@contextmanager
def one_test_on(host):
    """The test begins with an empty script, and fails if a request was malformed or the host logged a crash."""
    host.model.reset()
    logged = len(host.log())
    yield host
    assert host.model.violations == []
    assert "Traceback" not in host.log()[logged:]


def delete_agents(host):
    for archived in (False, True):
        for agent in host.call("agents", archived=archived)["agents"]:
            host.call("delete_agent", agent=agent["agent"])


def delete_projects(host):
    for project in host.call("projects")["projects"]:
        host.call("delete_project", project=project["project"])


def delete_routines(host):
    for routine in host.call("routines")["routines"]:
        host.call("delete_routine", routine=routine["routine"])
