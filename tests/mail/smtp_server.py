"""A real SMTP server on loopback, with scripted failures."""

# aiosmtpd finds its hooks by names such as handle_DATA.
# ruff: noqa: N802

import asyncio
import base64
import ssl
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from email.message import EmailMessage
from typing import Any

from aiosmtpd.smtp import SMTP, AuthResult, Envelope, LoginPassword, Session
from mail.factories import get_attachment, parse_message

USER = "team@example.org"
DISCONNECT = "disconnect"
NO_REPLY = "no reply"
# A reply, or a callback that returns one.
Step = str | Callable[[], str]


class FakeSmtpServer:
    """`script[command, recipient]` lists what to do the next times. After that, mail is accepted."""

    def __init__(self, security: str, context: ssl.SSLContext, secret: str | None, **options: Any) -> None:
        self.script: dict[tuple[str, str], list[Step]] = defaultdict(list)
        self.received: list[tuple[str, EmailMessage]] = []
        self.rcpt_counts: Counter[str] = Counter()
        self.logins: list[str] = []
        self.all_encrypted = True
        self.login_refusal: str | None = None
        self._secret = secret
        self._loop = asyncio.new_event_loop()
        starttls = security == "starttls"

        def create_protocol() -> SMTP:
            return SMTP(
                self,
                hostname="post.test",
                tls_context=context if starttls else None,
                authenticator=self._check_password,
                auth_require_tls=starttls,
                loop=self._loop,
                **options,
            )

        listen = self._loop.create_server(create_protocol, "127.0.0.1", 0, ssl=context if security == "tls" else None)
        self._listener = self._loop.run_until_complete(listen)
        port = self._listener.sockets[0].getsockname()[1]
        self.settings = {"server": f"127.0.0.1:{port}", "security": security, "user": USER if secret else None}
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        if not self._loop.is_closed():
            asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _shut_down(self) -> None:
        self._listener.close()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for task in sessions:
            task.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    @property
    def recipients(self) -> list[str]:
        return [recipient for recipient, _ in self.received]

    @property
    def pdfs(self) -> list[tuple[str, bytes]]:
        return [(recipient, get_attachment(message)) for recipient, message in self.received]

    def _check_password(
        self, _: SMTP, __: Session, ___: Envelope, mechanism: str, credentials: LoginPassword
    ) -> AuthResult:
        self.logins.append(mechanism)
        if (credentials.login.decode(), credentials.password.decode()) == (USER, self._secret):
            return AuthResult(success=True)
        return AuthResult(
            success=False, handled=False, message=self.login_refusal or f"535 5.7.8 Not {credentials.password.decode()}"
        )

    async def auth_XOAUTH2(self, server: SMTP, arguments: list[str]) -> AuthResult:
        self.logins.append("XOAUTH2")
        credentials = base64.b64decode(arguments[1]) if arguments[1:] else await server.challenge_auth("")
        if credentials == f"user={USER}\x01auth=Bearer {self._secret}\x01\x01".encode():
            return AuthResult(success=True)
        await server.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False, message=self.login_refusal)

    async def handle_MAIL(self, server: SMTP, session: Session, envelope: Envelope, address: str, _: list[str]) -> str:
        if self._secret and not session.authenticated:
            return "530 5.7.0 Authentication required"
        reply = await self._perform_step(server, self._pop_step("MAIL", address))
        if reply.startswith("250"):
            envelope.mail_from = address
        return reply

    async def handle_RCPT(self, server: SMTP, _: Session, envelope: Envelope, address: str, __: list[str]) -> str:
        self.rcpt_counts[address] += 1
        reply = await self._perform_step(server, self._pop_step("RCPT", address))
        if reply.startswith("250"):
            envelope.rcpt_tos.append(address)
        return reply

    async def handle_DATA(self, server: SMTP, _: Session, envelope: Envelope) -> str:
        (recipient,) = envelope.rcpt_tos
        assert server.transport and envelope.original_content
        self.all_encrypted &= server.transport.get_extra_info("ssl_object") is not None
        step = self._pop_step("DATA", recipient)
        if not step.startswith(("4", "5")):
            self.received.append((recipient, parse_message(envelope.original_content)))
        return await self._perform_step(server, step)

    def _pop_step(self, command: str, address: str) -> str:
        steps = self.script[command, address]
        step = steps.pop(0) if steps else "250 OK"
        return step if isinstance(step, str) else step()

    async def _perform_step(self, server: SMTP, step: str) -> str:
        if step == DISCONNECT:
            assert server.transport
            server.transport.abort()  # type: ignore[attr-defined]
        if step in (DISCONNECT, NO_REPLY):
            await asyncio.Event().wait()
        return step
