"""Google on loopback: OAuth for a desktop client, and the Gmail API. Routes, parameters, scopes and the shapes of
requests and answers are held to Google's discovery document."""

import base64
import hashlib
import json
import re
import secrets
import threading
import urllib.request
from email import message_from_bytes, policy
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler
from itertools import count
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import parse_qs, parse_qsl, urlencode, urlsplit

from tests.support.loopback import Loopback

DISCOVERY = json.loads(Path(__file__).with_name("gmail_discovery.json").read_text())
CLIENT_ID, CLIENT_SECRET = "1234-abcd.apps.googleusercontent.com", "client-secret-0123456789"
CLIENT_FILE = json.dumps({"installed": {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET}}, indent=2)
SYSTEM_LABELS = ("INBOX", "UNREAD", "STARRED", "SENT", "DRAFT", "TRASH", "SPAM")
KEPT_APART = 20_000
_TYPES = {"string": str, "integer": int, "boolean": bool, "array": list, "object": dict}
_ids = count(0x18F0000000000001)


class Failure(Exception):
    def __init__(self, status, reason, message="", headers=None):
        error = {"code": status, "message": message or reason, "errors": [{"reason": reason}]}
        self.answer = status, {"error": error}, headers or {}


def faults(value, schema, at="body"):
    schema = DISCOVERY["schemas"].get(schema.get("$ref"), schema)
    if not isinstance(value, _TYPES[schema["type"]]):
        yield f"{at} is not {schema['type']}"
    elif isinstance(value, list):
        for each in value:
            yield from faults(each, schema["items"], at)
    elif isinstance(value, dict):
        for name, each in value.items():
            known = schema["properties"].get(name)
            yield from faults(each, known, f"{at}.{name}") if known else [f"{at}.{name} is unknown"]


def packed(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def letter(body="Hello.", subject="Hello", sender="Ada <ada@example.org>", **headers):
    mail = EmailMessage()
    for name, value in {"From": sender, "Subject": subject, **headers}.items():
        mail[name.replace("_", "-")] = value
    mail.set_content(body)
    return mail


class Mailbox:
    def __init__(self, email):
        self.email = email
        self.messages, self.drafts, self.apart = {}, {}, {}
        self.labels = {name: name for name in SYSTEM_LABELS}

    def add(self, mail, labels=("INBOX", "UNREAD"), thread=None):
        id = f"{next(_ids):x}"
        raw = mail if isinstance(mail, bytes) else mail.as_bytes()
        self.messages[id] = {"id": id, "threadId": thread or id, "labelIds": list(labels), "raw": raw}
        return id

    def parsed(self, id):
        return message_from_bytes(self.messages[id]["raw"], policy=policy.default)

    def sent(self):
        return [id for id, each in self.messages.items() if "SENT" in each["labelIds"]]

    def _brief(self, id):
        return {name: self.messages[id][name] for name in ("id", "threadId", "labelIds")}

    def _part(self, part, id):
        headers = [{"name": name, "value": re.sub(r"\r?\n", "", str(value))} for name, value in part.items()]
        shown = {"partId": id, "mimeType": part.get_content_type(), "filename": part.get_filename("")}
        if part.is_multipart():
            inner = [self._part(each, f"{id}.{at}".lstrip(".")) for at, each in enumerate(part.get_payload())]
            return shown | {"headers": headers, "body": {"size": 0}, "parts": inner}
        data = part.get_payload(decode=True)
        body = {"data": packed(data)}
        if shown["filename"] or len(data) > KEPT_APART:
            body = {"attachmentId": secrets.token_urlsafe(60)}
            self.apart[body["attachmentId"]] = data
        return shown | {"headers": headers, "body": {"size": len(data), **body}}

    def _thread(self, id):
        if not (found := [each["id"] for each in self.messages.values() if each["threadId"] == id]):
            raise Failure(404, "notFound")
        return found

    def _take(self, message, label):
        """A message joins a thread only on Google's three conditions."""
        raw = base64.urlsafe_b64decode(message["raw"])
        mail, thread = message_from_bytes(raw, policy=policy.default), message.get("threadId")
        others = [self.parsed(each) for each in self._thread(thread)] if thread else []
        joins = any(
            mail["In-Reply-To"] == each["Message-ID"]
            and each["Message-ID"] in mail.get("References", "")
            and mail["Subject"].removeprefix("Re: ") == each["Subject"].removeprefix("Re: ")
            for each in others
        )
        return self._brief(self.add(raw, [label], thread if joins else None))

    def getProfile(self):
        return {"emailAddress": self.email}

    def messages_get(self, id, format="full", metadataHeaders=()):
        if id not in self.messages:
            raise Failure(404, "notFound")
        payload = self._part(message_from_bytes(self.messages[id]["raw"]), "")
        if format == "metadata":
            wanted = [name.lower() for name in metadataHeaders]
            headers = [each for each in payload["headers"] if not wanted or each["name"].lower() in wanted]
            payload = {"mimeType": payload["mimeType"], "headers": headers}
        snippet = "It&#39;s the start"
        return self._brief(id) | {"payload": payload, "snippet": snippet, "internalDate": "1798189200000"}

    def messages_attachments_get(self, messageId, id):
        return {"size": len(self.apart[id]), "data": packed(self.apart[id])}

    def messages_send(self, body):
        return self._take(body, "SENT")

    def threads_list(self, q="", maxResults="100", pageToken="p0", includeSpamTrash="false"):
        if not re.fullmatch(r"p\d+", pageToken):
            raise Failure(400, "invalidArgument", "Invalid pageToken")
        matching = [each for each in self.messages.values() if q.encode() in each["raw"]]
        threads, start = list(dict.fromkeys(each["threadId"] for each in matching[::-1])), int(pageToken[1:])
        end = start + int(maxResults)
        page = {"threads": [{"id": id} for id in threads[start:end]]} if threads else {}
        more = {"nextPageToken": f"p{end}"} if end < len(threads) else {}
        return page | more | {"resultSizeEstimate": len(threads)}

    def threads_get(self, id, **given):
        return {"id": id, "messages": [self.messages_get(each, **given) for each in self._thread(id)]}

    def threads_modify(self, id, body):
        add, remove = body.get("addLabelIds", []), body.get("removeLabelIds", [])
        if {*add, *remove} - self.labels.keys():
            raise Failure(400, "invalidArgument", "Invalid label")
        for each in map(self.messages.get, self._thread(id)):
            each["labelIds"] = [
                label for label in dict.fromkeys(each["labelIds"] + add) if label not in remove
            ]
        return {"id": id}

    def labels_list(self):
        return {"labels": [{"id": id, "name": name} for id, name in self.labels.items()]}

    def labels_create(self, body):
        self.labels[id := f"Label_{len(self.labels)}"] = body["name"]
        return {"id": id, "name": body["name"]}

    def drafts_create(self, body, id=None):
        id, message = id or f"r-{next(_ids)}", self._take(body["message"], "DRAFT")
        self.drafts[id] = message["id"]
        return {"id": id, "message": message}

    def drafts_get(self, id, format="full"):
        return {"id": id, "message": self.messages_get(self.drafts.get(id), format)}

    def drafts_update(self, id, body):
        del self.messages[self.drafts_get(id)["message"]["id"]]
        return self.drafts_create(body, id)

    def drafts_list(self, maxResults):
        return {"drafts": [{"id": id, "message": self._brief(each)} for id, each in self.drafts.items()]}

    def drafts_send(self, body):
        id = self.drafts.pop(self.drafts_get(body["id"])["id"])
        self.messages[id]["labelIds"] = ["SENT"]
        return self._brief(id)


class Google:
    def __init__(self):
        self.mailboxes, self.codes = {}, {}
        self.refresh_tokens, self.access_tokens = {}, {}
        """Each one's account and scope."""
        self.calls, self.violations = [], []
        self.failures = {}
        """By a method's name, `token` or `revoke`: what its next calls meet. None drops the connection."""
        self._lock = threading.Lock()
        self._http = Loopback(_Exchange)
        self._http.google = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        self._http.start()

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def consent(self, url, email, *, scope=None):
        """The address that a browser is sent back to once the user has allowed access."""
        assert url.startswith(f"{self.url}/o/oauth2/v2/auth?")
        asked = dict(parse_qsl(urlsplit(url).query))
        assert (asked["client_id"], asked["response_type"]) == (CLIENT_ID, "code")
        assert asked["code_challenge_method"] == "S256"
        assert re.match(r"http://(127\.0\.0\.1|localhost):\d+/", asked["redirect_uri"])
        self.mailboxes.setdefault(email, Mailbox(email))
        self.codes[code := f"4/{secrets.token_urlsafe()}"] = asked, email, scope or asked["scope"]
        return f"{asked['redirect_uri']}?{urlencode({'state': asked['state'], 'code': code})}"

    def link(self, host, email):
        """Returns the account's mailbox."""
        host.call("set_gmail_client", file=CLIENT_FILE)
        assert visit(self.consent(host.call("link_gmail")["url"], email))[0] == 200
        return self.mailboxes[email]

    def withdraw(self, email):
        for tokens in (self.refresh_tokens, self.access_tokens):
            for token in [token for token, (owner, _) in tokens.items() if owner == email]:
                del tokens[token]

    def answer(self, verb, address, headers, data):
        path, query = urlsplit(address).path[1:], parse_qs(urlsplit(address).query)
        if path == "o/oauth2/v2/auth":
            return 200, {"page": "Choose an account"}, {}
        with self._lock:
            if path in ("token", "revoke"):
                self._meet(path)
                return *getattr(self, f"_{path}")(dict(parse_qsl(data.decode()))), {}
            for method in DISCOVERY["methods"]:
                pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", method["path"])
                if method["httpMethod"] == verb and (found := re.fullmatch(pattern, path)):
                    return 200, self._api(method, found.groupdict(), query, headers, data), {}
        self.violations.append(f"no method is {verb} {path}")
        raise Failure(404, "notFound")

    def _meet(self, name):
        self.calls.append(name)
        if self.failures.get(name):
            raise self.failures[name].pop(0) or ConnectionAbortedError

    def _token(self, form):
        if (form["client_id"], form.get("client_secret")) != (CLIENT_ID, CLIENT_SECRET):
            return 401, {"error": "invalid_client", "error_description": "Unauthorized"}
        granted, lasting = self.refresh_tokens.get(form.get("refresh_token")), {}
        if form["grant_type"] == "authorization_code" and form["code"] in self.codes:
            asked, *granted = self.codes.pop(form["code"])
            assert packed(hashlib.sha256(form["code_verifier"].encode()).digest()) == asked["code_challenge"]
            assert form["redirect_uri"] == asked["redirect_uri"]
            if asked["access_type"] == "offline" and "consent" in asked["prompt"]:
                lasting = {"refresh_token": f"1//{secrets.token_urlsafe()}"}
                self.refresh_tokens[lasting["refresh_token"]] = granted
        if not granted:
            return 400, {"error": "invalid_grant", "error_description": "Token has been expired or revoked."}
        self.access_tokens[token := f"ya29.{secrets.token_urlsafe()}"] = granted
        return 200, {"access_token": token, "expires_in": 3599, "scope": granted[1], **lasting}

    def _revoke(self, form):
        if form["token"] not in self.refresh_tokens:
            return 400, {"error": "invalid_token"}
        self.withdraw(self.refresh_tokens[form["token"]][0])
        return 200, {}

    def _api(self, method, given, query, headers, data):
        self._meet(name := method["id"].removeprefix("gmail.users.").replace(".", "_"))
        email, scope = self.access_tokens.get(headers["authorization"].removeprefix("Bearer "), (None, ""))
        if email is None:
            raise Failure(401, "authError", "Invalid Credentials")
        if scope not in method["scopes"]:
            raise Failure(403, "insufficientPermissions")
        assert given.pop("userId") == "me"
        for key, values in query.items():
            known = method["parameters"][key]
            assert known["location"] == "query" and {*values} <= {*known.get("enum", values)}, key
            assert known.get("repeated") or len(values) == 1, key
            given[key] = values if known.get("repeated") else values[0]
        if "request" in method:
            given["body"] = json.loads(data)
            self.violations += faults(given["body"], method["request"])
        answer = getattr(self.mailboxes[email], name)(**given)
        self.violations += faults(answer, method["response"], "answer")
        return answer


def visit(address):
    """The status and the page that a browser gets."""
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            return page.status, page.read().decode()
    except HTTPError as page:
        with page:
            return page.code, page.read().decode()


class _Exchange(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_GET(self):
        google, data = self.server.google, self.rfile.read(int(self.headers.get("content-length", 0)))
        try:
            status, body, headers = google.answer(self.command, self.path, self.headers, data)
        except Failure as failure:
            status, body, headers = failure.answer
        except ConnectionAbortedError:
            return
        except (AssertionError, KeyError, TypeError) as fault:
            google.violations.append(f"{self.path}: {fault!r}")
            status, body, headers = Failure(400, "badRequest").answer
        sent = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(sent),
            **headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(sent)

    do_POST = do_PUT = do_GET
