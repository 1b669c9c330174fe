"""An MCP server that wants to know who calls, with its authorization server. It shares no code with Lookout."""

import base64
import hashlib
import json
import secrets
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

from tests.support.loopback import Loopback

TOOLS = [
    {"name": "status", "description": "Says how the fleet is.", "annotations": {"readOnlyHint": True}},
    {"name": "deploy", "description": "Deploys a service."},
]


class GuardedServer:
    """`guard` is "oauth", "key" or None. Register a copied JWK in `keys` to have it believed."""

    def __init__(self, guard="oauth"):
        self.guard = guard
        self.api_key = "key-" + secrets.token_hex(8)
        self.registers = True
        self.denies = False
        self.token_outage = False
        self.wants_signature = False
        self.deploy_scope = None
        self.issuer_path = "/auth"
        self.clients = {}
        self.keys = {}
        self.access = {}
        self.refresh = {}
        self.codes = {}
        self.seen = []
        """Every request: its path, headers and body."""
        self.calls = []
        self.audit = []
        self.asked = []
        self.grants = []
        self._http = Loopback(_Handler)
        self._http.owner = self
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/mcp"
        self._http.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._http.shutdown()
        self._http.server_close()

    @property
    def issuer(self):
        return self.origin + self.issuer_path

    def believe(self, copied):
        jwk = json.loads(copied)
        self.keys[jwk["kid"]] = jwt.PyJWK(jwk)

    def answer(self, path, query, headers, body):
        self.seen.append((path, dict(headers), body))
        if path == "/mcp":
            return self._mcp(headers, json.loads(body)) if body else (405, {}, {})
        if self.guard != "oauth":
            return 404, {}, {}
        if path == "/.well-known/oauth-protected-resource/mcp":
            return 200, {}, {"resource": self.url, "authorization_servers": [self.issuer]}
        if path == f"/.well-known/oauth-authorization-server{self.issuer_path}":
            return 200, {}, self.metadata()
        if path == "/register":
            client = json.loads(body) | {"client_id": secrets.token_hex(6)}
            self.clients[client["client_id"]] = client
            return 201, {}, client
        routes = {"/authorize": self._authorize, "/token": self._token, "/revoke": self._revoke}
        return routes[path](query | dict(parse_qsl(body))) if path in routes else (404, {}, {})

    def metadata(self):
        return {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.origin}/authorize",
            "token_endpoint": f"{self.origin}/token",
            "revocation_endpoint": f"{self.origin}/revoke",
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none", "client_secret_post", "private_key_jwt"],
        } | ({"registration_endpoint": f"{self.origin}/register"} if self.registers else {})

    def _authorize(self, asked):
        self.asked.append(asked)
        if asked["redirect_uri"] not in self.clients.get(asked["client_id"], {}).get("redirect_uris", ()):
            return 400, {}, {"error": "invalid_request"}
        self.codes[code := secrets.token_hex(8)] = asked
        answer = (
            {"error": "access_denied", "error_description": "<b>No</b>"} if self.denies else {"code": code}
        )
        return (
            302,
            {"Location": f"{asked['redirect_uri']}?{urlencode(answer | {'state': asked['state']})}"},
            {},
        )

    def _token(self, form):
        if self.token_outage:
            return 503, {}, {}
        self.grants.append(grant := form["grant_type"])
        if form.get("client_secret") != self.clients.get(form["client_id"], {}).get("client_secret"):
            return 401, {}, {"error": "invalid_client"}
        if grant == "client_credentials":
            try:
                self._verified(form["client_assertion"], self.issuer, issuer=form["client_id"])
            except (KeyError, jwt.PyJWTError):
                return (
                    401,
                    {},
                    {"error": "invalid_client", "error_description": "Nobody registered that key."},
                )
            scope = form.get("scope", "")
        elif grant == "refresh_token":
            scope = self.refresh.pop(form["refresh_token"], None)
        else:
            asked = self.codes.pop(form["code"], {})
            proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            scope = asked["scope"] if asked.get("code_challenge") == proof.decode().rstrip("=") else None
        if scope is None or form["resource"] != self.url:
            return 400, {}, {"error": "invalid_grant"}
        tokens = {"access_token": "at-" + secrets.token_hex(12), "token_type": "Bearer", "expires_in": 3600}
        self.access[tokens["access_token"]] = (form["client_id"], scope)
        if grant != "client_credentials":
            tokens["refresh_token"] = "rt-" + secrets.token_hex(12)
            self.refresh[tokens["refresh_token"]] = scope
        return 200, {}, tokens | {"scope": scope}

    def _revoke(self, form):
        self.refresh.pop(form["token"], None)
        self.access.clear()
        return 200, {}, {}

    def _verified(self, token, audience, **checks):
        key = self.keys[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(
            token, key, ["ES256"], audience=audience, options={"require": ["exp", "jti"]}, **checks
        )

    def _mcp(self, headers, message):
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        metadata = f'resource_metadata="{self.origin}/.well-known/oauth-protected-resource/mcp"'
        if self.guard == "key" and token != self.api_key:
            return 401, {}, {"error": "Bad key"}
        if self.guard == "oauth" and token not in self.access and token != self.api_key:
            return 401, {"WWW-Authenticate": f'Bearer {metadata}, scope="fleet.read"'}, {}
        if "id" not in message:
            return 202, {}, None
        params = message.get("params", {})
        if message["method"] == "initialize":
            info = {"name": "guarded", "version": "1"}
            result = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}
        elif message["method"] == "tools/list":
            result = {"tools": [tool | {"inputSchema": {"type": "object"}} for tool in TOOLS]}
        elif message["method"] == "tools/call":
            wanted = params["name"] == "deploy" and self.deploy_scope
            if wanted and wanted not in self.access[token][1].split():
                challenge = f'Bearer error="insufficient_scope", scope="{wanted}", {metadata}'
                return 403, {"WWW-Authenticate": challenge}, {}
            if self.wants_signature and not self._is_signed(params):
                return 403, {}, {"error": "unknown_key", "error_description": "Nobody registered that key."}
            self.calls.append(params | {"client": self.access.get(token, [None])[0]})
            result = {
                "content": [{"type": "text", "text": f"{params['name']} done with {token or 'nothing'}"}]
            }
        else:
            error = {"code": -32601, "message": "Method not found"}
            return 200, {}, {"jsonrpc": "2.0", "id": message["id"], "error": error}
        return 200, {}, {"jsonrpc": "2.0", "id": message["id"], "result": result}

    def _is_signed(self, params):
        try:
            cause = params["_meta"]["lookout/cause"]
            claims, header = self._verified(cause, self.url), jwt.get_unverified_header(cause)
        except (KeyError, jwt.PyJWTError):
            return False
        fresh = all(row["jti"] != claims["jti"] for row in self.audit)
        self.audit.append(claims | header)
        return fresh and header["typ"] == "lookout-cause+jwt" and claims["tool"] == params["name"]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        parts = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, headers, answer = self.server.owner.answer(
            parts.path, dict(parse_qsl(parts.query)), self.headers, body
        )
        data = b"" if answer is None else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in (
            headers | {"Content-Type": "application/json", "Content-Length": len(data)}
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_DELETE = do_POST

    def log_message(self, *arguments):
        pass
