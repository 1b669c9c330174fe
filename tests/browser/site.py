"""A small site with a sign-in, for real Chromium to use."""

import html
import re
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs

from tests.support.loopback import Loopback
from tests.support.model_server import call

FORM = """<title>Sign in</title><form method=post action=/session>
<label>Email <input name=user></label><label>Password <input id=p name=password type=password></label>
<label>Code <input name=code></label><button type=button onclick="p.type='text'; console.log(p.value)">Reveal</button>
<button>Sign in</button></form>"""
HOME = """<title>Shop</title><h1>Welcome</h1><div><div><a href=/login target=_blank>Account</a></div></div>
<label>Search <input onkeydown="if (event.key == 'Enter') out.textContent = 'Looked for ' + this.value"></label>
<label>Size <select onchange="out.textContent = 'Picked ' + this.value"><option>S<option>L</select></label>
<a href=/report>Report</a><p id=out></p><script>console.warn("low stock")</script>"""


class Site:
    def __init__(self):
        self.posts = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *arguments):
                pass

            def answer(self, body, status=200, **headers):
                self.send_response(status)
                for name, value in {"Content-Type": "text/html", **headers}.items():
                    self.send_header(name.replace("_", "-"), value)
                self.end_headers()
                self.wfile.write(body.encode())

            def do_GET(self):
                path, _, other = self.path.partition("?")
                if path == "/away":
                    return self.answer("", 302, Location=other)
                if path == "/report":
                    return self.answer("a,b", Content_Disposition='attachment; filename="../report.csv"')
                cookie = f"<p>Cookie: {self.headers.get('Cookie')}"
                return self.answer(
                    {"/login": FORM, "/frame": f"<iframe src='{other}'></iframe>", "/me": cookie}.get(
                        path, HOME
                    )
                )

            def do_POST(self):
                form = {
                    name: value
                    for name, [value] in parse_qs(
                        self.rfile.read(int(self.headers["Content-Length"])).decode()
                    ).items()
                }
                site.posts.append(form)
                self.answer(
                    f"<p>Hello, you sent {html.escape(str(form))}", Set_Cookie="signed=in; Max-Age=9999"
                )

        self._server = Loopback(Handler)
        self.url = f"http://localhost:{self._server.server_port}"
        self._server.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


def visit(url, **arguments):
    return call("Browser", action="open", url=url, **arguments)


def on(label, action, **arguments):
    """Act on the element with this name, in the latest snapshot that has it."""

    def step(seen):
        refs = re.findall(rf'"{label}"[^\n]*?\[ref=(\w+)\]', "\n".join(seen.results))
        return call("Browser", action=action, ref=refs[-1], **arguments)

    return step
