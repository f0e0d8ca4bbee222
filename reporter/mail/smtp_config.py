"""The SMTP server's address and encryption, from the spec's [email] section."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

from reporter.errors import make_input_error
from reporter.spec.schema import EmailSpec

_DEFAULT_PORTS = {"starttls": 587, "tls": 465, "none": 25}


@dataclass(frozen=True)
class SmtpConfig:
    host: str
    port: int
    security: str

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def parse_smtp_config(settings: EmailSpec) -> SmtpConfig:
    host, port = _parse_host_and_port(settings.server or "")
    config = SmtpConfig(host, port or _DEFAULT_PORTS[settings.security], settings.security)
    if config.security == "none" and not config.is_local:
        message = f'[email] security = "none" is only for a server on this computer, not {host}. '
        message += 'Use "starttls" or "tls".'
        raise make_input_error("unencrypted_remote_server", message, host=host)
    if config.security == "none" and settings.user:
        message = (
            '[email] user needs security = "starttls" or "tls": a password is never sent unencrypted. '
            "Change security, or remove user."
        )
        raise make_input_error("unencrypted_login", message)
    return config


def _parse_host_and_port(text: str) -> tuple[str, int | None]:
    # `text` is not quoted in the error, in case it is a URL that holds a password.
    error = make_input_error(
        "invalid_server", '[email] server must be a host and a port, such as "smtp.example.org:587".'
    )
    try:
        parts = urlsplit(f"//{text.strip()}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise error from None
    if not host or port == 0 or " " in host or "@" in text or parts.netloc != text.strip():
        raise error
    return host, port
