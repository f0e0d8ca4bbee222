"""A mock of the Microsoft identity platform and of Graph's sendMail on loopback, with the documented replies."""

import base64
import hashlib
import json
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from mail.factories import get_attachment, parse_message
from mail.smtp_server import DISCONNECT, NO_REPLY

CLIENT_ID = "11111111-2222-3333-4444-555555555555"


class FakeMicrosoftServer(ThreadingHTTPServer):
    """`script[recipient]` lists the next replies, as (status, error code, headers). After that, mail is accepted."""

    def __init__(self, context):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.script, self.received, self.requests, self.grants, self.sign_ins = {}, [], [], [], []
        self.access_tokens, self.refresh_tokens, self.issued_secrets = set(), set(), []
        self.sign_in_reply = {"code": "authorisation-code"}
        self.stopping = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    @property
    def pdfs(self):
        return [(recipient, get_attachment(message)) for recipient, message in self.received]

    def open_browser(self, url):
        """Act as a user who signs in at `url`: post `sign_in_reply` to the application's loopback redirect."""
        assert url.startswith(self.url)
        self.sign_ins.append(query := dict(parse_qsl(urlsplit(url).query)))
        if self.sign_in_reply:
            redirect_url = f"http://127.0.0.1:{urlsplit(query['redirect_uri']).port}"
            form = urlencode({**self.sign_in_reply, "state": query["state"]}).encode()
            threading.Thread(target=lambda: urllib.request.urlopen(redirect_url, form, 10).close()).start()
        return True


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        base = f"{self.server.url}/{self.path.split('/')[1]}"
        endpoints = {f"{name}_endpoint": f"{base}/oauth2/v2.0/{name}" for name in ("authorization", "token")}
        self._reply(200, {**endpoints, "issuer": f"{base}/v2.0"})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/v1.0/me/sendMail":
            self._send_mail(body)
        else:
            self._issue_tokens(dict(parse_qsl(body.decode())))

    def _issue_tokens(self, form):
        server = self.server
        server.grants.append(form["grant_type"])
        if form["grant_type"] == "refresh_token":
            is_valid = form["refresh_token"] in server.refresh_tokens
        else:
            challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            is_valid = challenge.decode().rstrip("=") == server.sign_ins[-1]["code_challenge"]
        if not (is_valid and form["client_id"] == CLIENT_ID):
            return self._reply(400, {"error": "invalid_grant", "error_description": "AADSTS70008: It has expired."})
        access_token, refresh_token = f"access-{len(server.grants)}", f"refresh-{len(server.grants)}" * 200
        server.access_tokens.add(access_token)
        server.refresh_tokens.add(refresh_token)
        server.issued_secrets += [access_token, refresh_token[:20]]
        tokens = {"access_token": access_token, "refresh_token": refresh_token}
        return self._reply(200, {**tokens, "token_type": "Bearer", "expires_in": 3600, "scope": form["scope"]})

    def _send_mail(self, body):
        server, message = self.server, parse_message(base64.b64decode(body, validate=True))
        assert self.headers["Content-Type"] == "text/plain"
        (recipient,) = (address.addr_spec for address in message["To"].addresses)
        server.requests.append(recipient)
        if self.headers["Authorization"].removeprefix("Bearer ") not in server.access_tokens:
            return self._reply(401, {"error": {"code": "InvalidAuthenticationToken", "message": "It has expired."}})
        step = server.script[recipient].pop(0) if server.script.get(recipient) else None
        step = step() if callable(step) else step
        if isinstance(step, tuple):
            status, code, headers = step
            return self._reply(status, {"error": {"code": code, "message": "Details."}}, headers)
        server.received.append((recipient, message))
        if step == NO_REPLY:
            server.stopping.wait()
        return None if step in (DISCONNECT, NO_REPLY) else self._reply(202)

    def _reply(self, status, content=None, headers=None):
        body = json.dumps(content).encode() if content else b""
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
