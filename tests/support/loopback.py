"""The HTTP server under every scripted service."""

import selectors
import socket
import threading
from http.server import ThreadingHTTPServer


class Loopback(ThreadingHTTPServer):
    """Sleeps until it is called or stopped. `serve_forever` would wake all the time to see whether to stop."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)

    def start(self):
        self._stop, stopped = socket.socketpair()
        self._accepting = threading.Thread(target=self._accept, args=[stopped], daemon=True)
        self._accepting.start()
        return self

    def shutdown(self):
        self._stop.close()
        self._accepting.join()

    def _accept(self, stopped):
        with stopped, selectors.DefaultSelector() as waiting:
            for each in (self, stopped):
                waiting.register(each, selectors.EVENT_READ)
            while all(key.fileobj is self for key, _ in waiting.select()):
                self._handle_request_noblock()
