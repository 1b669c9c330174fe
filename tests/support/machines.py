"""Several real hosts on a real `nats-server`, each behind a loopback proxy that a test can cut.

    def test_it(machines):
        hub, laptop = machines.start("hub", "laptop")   # The first runs the plane.
        laptop.proxy.cut()

Each has `.name`, `.id`, `.proxy`, and a scripted server of its own as `.model`.
"""

import os
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psutil

from lookout.system.plane_process import running_plane
from tests.support.host import Host, eventually, is_alive
from tests.support.model_server import ModelServer


class Proxy:
    """Forwards a loopback port to another."""

    def __init__(self, port):
        self._to = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._sockets = set()
        self._is_cut = False
        self._flowing = threading.Event()
        self._flowing.set()
        self.deaf = False
        """While set, the host is heard by the plane and hears nothing back."""
        self.heard = None
        """Set it to a bytearray to keep all that passes."""
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Hang up on both ends, and on whoever calls."""
        self._is_cut = True
        for each in list(self._sockets):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def stall(self):
        """Pass nothing on and tell neither end, as a network that has gone away does."""
        self._flowing.clear()

    def mend(self):
        self._is_cut = False
        self._flowing.set()

    def close(self):
        self.cut()
        self._flowing.set()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, near):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self._to)) as far:
            self._sockets |= {near, far}
            if not self._is_cut:
                for each in (near, far):
                    each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                back = threading.Thread(target=self._pass_on, args=[far, near, True], daemon=True)
                back.start()
                self._pass_on(near, far)
                back.join()
            self._sockets -= {near, far}

    def _pass_on(self, source, target, back=False):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self._flowing.wait()
                if self.heard is not None:
                    self.heard += data
                if not (back and self.deaf):
                    target.sendall(data)
        self._flowing.wait()
        for each in (source, target):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


class Machines:
    def __init__(self, tmp_path_factory, model=ModelServer):
        self._folders = tmp_path_factory
        self._model = model
        self.hosts = []
        self.keeper = None

    def start(self, *names, **env):
        """Hosts that have joined, run agents, and see each other. The first of all runs the plane."""
        hosts = [self.make(name, start=False, **env) for name in names]
        with ThreadPoolExecutor() as pool:
            list(pool.map(Host.start, hosts))
        for host in hosts:
            self.join(host) if self.keeper else self.found(host)
        self.settle(*hosts)
        return hosts

    def make(self, name, *, start=True, **env):
        """A host that stands alone, until `join`."""
        host = Host(self._folders.mktemp(name), self._model(), **env)
        host.name, host.proxy, host.arguments = name, None, [f"--name={name}"]
        self.hosts.append(host)
        return host.start() if start else host

    def found(self, host, **given):
        status = host.call("start_plane", listen="127.0.0.1:0", **given)
        self.keeper, self.port = host, int(status["server"]["listen"].rpartition(":")[2])
        self._note(host, host.call("reach_plane", via=self.address_for(host)))

    def join(self, host, *, agents=True):
        code = self.keeper.call("install_line", approve=True)["code"]
        self._note(host, host.call("join_plane", code=code, agentsHost=agents, via=self.address_for(host)))
        return host

    def address_for(self, host):
        host.proxy = host.proxy or Proxy(self.port)
        return f"tls://127.0.0.1:{host.proxy.port}"

    def settle(self, *hosts):
        """Wait until these are connected and see each other. By default, all that have joined."""
        hosts = hosts or [host for host in self.hosts if host.proxy]

        ids = {host.id for host in hosts}
        eventually(lambda: all(_online_for(host) >= ids for host in hosts), "the machines to meet")

    def cut(self, host):
        """Cut its link, and wait until it knows, and the others too. `mend` undoes it."""
        host.proxy.cut()
        eventually(lambda: host.call("plane")["state"] == "disconnected", "the link to drop")
        id = _id_in(host.call("plane"))
        eventually(
            lambda: not any(id in _online_for(each) for each in self._awake()), "the others to miss it"
        )

    def mend(self, host):
        """Mend its link, and wait until it and the others that are on the plane see each other."""
        host.proxy.mend()
        self.settle(host)

        def have_met():
            seen = {each.id: online for each in self._awake() if (online := _online_for(each))}
            return all(id in seen.get(host.id, ()) and host.id in online for id, online in seen.items())

        eventually(have_met, "the others to see it")

    def kill_plane(self):
        """`kill -9` the server. Its keeper starts it again; `stop_plane` and `start_plane` keep it down a while."""
        pid = eventually(lambda: running_plane(self.keeper.home), "the plane to run").pid
        os.kill(pid, signal.SIGKILL)
        eventually(lambda: not is_alive(pid), "the plane to end")

    def close(self):
        for host in self.hosts:
            host.close()
            host.model.close()
            if host.proxy:
                host.proxy.close()

    def _note(self, host, status):
        assert status["state"] == "connected", status
        host.id = _id_in(status)

    def _awake(self):
        """Those that have joined and can answer: neither killed nor suspended."""
        running = [host for host in self.hosts if host.proxy and is_alive(host.pid)]
        return [host for host in running if psutil.Process(host.pid).status() != psutil.STATUS_STOPPED]


def _id_in(status):
    return next(each["machine"] for each in status["members"] if each["here"])


def _online_for(host):
    """The ids of the machines that it can reach, its own among them. None while it is off the plane."""
    status = host.call("plane")
    return {
        each["machine"] for each in status["members"] if each["online"] and status["state"] == "connected"
    }


@contextmanager
def several_machines(tmp_path_factory, model=ModelServer):
    """For a fixture of any scope."""
    machines = Machines(tmp_path_factory, model)
    try:
        yield machines
    finally:
        machines.close()
    assert [violation for host in machines.hosts for violation in host.model.violations] == []
