import logging
import socket
import ssl
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
import trustme
from mail.smtp_server import FakeSmtpServer

from reporter.mail import delivery


@pytest.fixture(scope="session")
def certificate_authority() -> trustme.CA:
    return trustme.CA()


@pytest.fixture(autouse=True)
def _isolate_environment(
    certificate_authority: trustme.CA, tmp_path: Path, monkeypatch: pytest.MonkeyPatch, caplog: pytest.LogCaptureFixture
) -> None:
    certificate_authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.delenv("REPORTER_SMTP_PASSWORD", raising=False)
    monkeypatch.delenv("REPORTER_SMTP_TOKEN", raising=False)
    caplog.set_level(logging.INFO, "reporter")


@pytest.fixture(autouse=True)
def _restrict_to_loopback(monkeypatch: pytest.MonkeyPatch) -> None:
    """Fail a test that resolves any host but this computer, and bypass proxies, so that none reaches a real service."""
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"The test tried to reach {host}.")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(autouse=True)
def sleep_calls(monkeypatch: pytest.MonkeyPatch) -> list[float]:
    """The sender's waits, on a clock that moves only when it waits."""
    durations: list[float] = []
    monkeypatch.setattr(delivery, "sleep", durations.append)
    monkeypatch.setattr(delivery, "monotonic", lambda: sum(durations))
    return durations


@pytest.fixture
def directory(tmp_path: Path) -> Path:
    return tmp_path / "report"


@pytest.fixture
def start_smtp_server(certificate_authority: trustme.CA) -> Iterator[Callable[..., FakeSmtpServer]]:
    servers: list[FakeSmtpServer] = []

    def start(
        security: str = "starttls",
        secret: str | None = None,
        certificate: trustme.LeafCert | None = None,
        **options: Any,
    ) -> FakeSmtpServer:
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        (certificate or certificate_authority.issue_cert("127.0.0.1")).configure_cert(context)
        servers.append(FakeSmtpServer(security, context, secret, **options))
        return servers[-1]

    yield start
    for started in servers:
        started.stop()


@pytest.fixture
def smtp_server(start_smtp_server: Callable[..., FakeSmtpServer]) -> FakeSmtpServer:
    return start_smtp_server()
