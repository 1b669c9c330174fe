import gzip
import re
from http.server import BaseHTTPRequestHandler

import httpx2
import pytest

from lookout.system.redactor import Redactor
from lookout.tools import download
from lookout.tools.fetch import fetch_tool
from tests.support.loopback import Loopback
from tests.support.tool_calls import ToolCalls, picture

KEY = "sk-0123456789abcdefghij"
HTML = {"Content-Type": "text/html"}
LONG = "".join(f"line {number} é\n" for number in range(10_000))
PAGE = """<html><head><meta charset="koi8-r"><title>Guide</title><style>p{}</style></head>
<body><nav>Menu</nav><h2>Привет</h2><script>run()</script>
<p>See <a href="next">snake_case</a>.</p><pre>a  = 1</pre></body></html>"""
ROUTES = {
    "/docs/page": (200, HTML, PAGE.encode("koi8-r")),
    "/moved": (302, {"Location": "/docs/page"}, b""),
    "/json": (200, {"Content-Type": "application/json"}, b'{"a": "<b>"}'),
    "/sjis": (200, {"Content-Type": "text/plain; charset=shift_jis"}, "日本".encode("shift_jis")),
    "/unknown": (200, {"Content-Type": "text/plain; charset=nonsense"}, "é".encode()),
    "/deep": (200, HTML, b"<div>" * 2000 + b"bottom"),
    "/long": (200, {"Content-Encoding": "gzip"}, gzip.compress(LONG.encode())),
    "/secret": (200, {}, f"{'x' * 51_190}{KEY}".encode()),
    "/image": (200, {}, picture()),
    "/gone": (404, HTML, b"<p>No such page</p>"),
    "/pdf": (200, {"Content-Type": "application/pdf"}, b"%PDF-1.7"),
    "/loop": (302, {"Location": "/loop"}, b""),
    "/to-file": (302, {"Location": "file:///nothing"}, b""),
    "/huge": (200, {"Content-Length": "999999999"}, b""),
    "/bomb": (200, {"Content-Encoding": "gzip"}, gzip.compress(b"a" * (6 << 20), 1)),
    "/dropped": (200, {"Content-Length": "99"}, b"a"),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/stalled":
            self.rfile.read()
            return
        status, headers, body = ROUTES[self.path]
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    with Loopback(Handler) as server:
        server.start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def call(tmp_path):
    redactor = Redactor()
    redactor.add({KEY: "KEY"})
    return ToolCalls([fetch_tool(redactor)], tmp_path)


async def test_each_kind_of_content(call, site):
    page = await call("Fetch", url=f"{site}/moved")
    assert page.text == (
        f"[From {site}/docs/page]\n# Guide\n\n## Привет\n\n"
        f"See [snake_case]({site}/docs/next).\n\n```\na  = 1\n```"
    )
    for path, text in {"json": '{"a": "<b>"}', "sjis": "日本", "unknown": "é", "deep": "bottom"}.items():
        assert await call.text("Fetch", url=f"{site}/{path}") == text
    image, gone = await call("Fetch", url=f"{site}/image"), await call("Fetch", url=f"{site}/gone")
    assert image.images[0].media_type == "image/png"
    assert gone.failed and gone.text == f"{site}/gone answered 404 Not Found.\nNo such page"
    assert page.labels == image.labels == gone.labels == ("untrusted",)


async def test_pages_cover_the_text_even_if_it_changes(call, site, monkeypatch):
    seen, offset = "", 0
    while offset is not None:
        text = await call.text("Fetch", url=f"{site}/long", offset=offset)
        monkeypatch.setitem(ROUTES, "/long", (200, {}, b"changed"))
        more = re.search(r"\n\[Characters .* offset=(\d+)\.\]$", text)
        assert len(text.encode()) < 51_300
        seen, offset = (seen + text[: more.start()], int(more[1])) if more else (seen + text, None)
    assert seen == LONG
    assert (await call.refusal("Fetch", url=f"{site}/long", offset=99)).code == "past_the_end"
    assert "sk-" not in await call.text("Fetch", url=f"{site}/secret")


async def test_refusals(call, site, monkeypatch):
    codes = {"pdf": "binary_file", "loop": "redirect_loop", "to-file": "bad_url", "dropped": "unreachable"}
    for path, code in (codes | {"huge": "too_large", "bomb": "too_large"}).items():
        assert (await call.refusal("Fetch", url=f"{site}/{path}")).code == code
    for url in ("", "notes.txt", "file:///nothing", "http://", "http://[", "http://a:b"):
        assert (await call.refusal("Fetch", url=url)).code == "bad_url"
    monkeypatch.setattr(download, "TIME_LIMIT", 0.05)
    assert (await call.refusal("Fetch", url=f"{site}/stalled")).code == "timed_out"


def test_which_addresses_are_forbidden():
    forbidden = ["169.254.169.254", "::ffff:169.254.0.1", "64:ff9b::a9fe:1", "fe80::1%eth0", "fd00:ec2::254"]
    assert all(map(download.is_forbidden, [*forbidden, "100.100.100.200", "Metadata.Google.Internal."]))
    assert not any(map(download.is_forbidden, ["127.0.0.1", "::1", "10.0.0.1", "example.test"]))


async def test_every_hop_is_checked_and_pinned_to_its_address(call, monkeypatch):
    """Both DNS and the transport are stand-ins: nothing leaves this process."""
    sent = []

    async def resolve(host):
        return {"site.test": ["2001:db8::1", "192.0.2.1"], "inner.test": ["192.0.2.2", "169.254.0.1"]}[host]

    def answer(request):
        sent.append((request.url.host, request.headers["host"], request.extensions["sni_hostname"]))
        if ":" in request.url.host:
            raise httpx2.ConnectError("No route")
        return httpx2.Response(302, headers={"Location": f"http:/{request.url.path}/"})

    monkeypatch.setattr(download, "resolve", resolve)
    monkeypatch.setattr(download, "getproxies", dict)
    monkeypatch.setattr(
        download, "open_client", lambda _: httpx2.AsyncClient(transport=httpx2.MockTransport(answer))
    )
    for target in ("inner.test", "169.254.0.1"):
        assert (await call.refusal("Fetch", url=f"https://site.test/{target}")).code == "forbidden_address"
    assert sent == [("2001:db8::1", "site.test", "site.test"), ("192.0.2.1", "site.test", "site.test")] * 2
