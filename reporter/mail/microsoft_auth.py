"""Browser sign-in to Microsoft 365. The refresh token is kept in the system's credential store, or only in memory."""

import contextlib
import itertools
import logging
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import keyring
import msal
import truststore
from keyring.errors import KeyringError
from msal.oauth2cli.oauth2 import BrowserInteractionTimeoutError

from reporter.errors import BuildError
from reporter.mail.sanitise import collapse_whitespace

logger = logging.getLogger("reporter")

AUTHORITY_URL = "https://login.microsoftonline.com"
SIGN_IN_TIMEOUT_SECONDS = 300
_REQUEST_TIMEOUT_SECONDS = 30
_SCOPES = ["https://graph.microsoft.com/Mail.Send"]
# Windows stores at most 1,280 characters in one credential, and a refresh token can be longer.
_CHUNK_LENGTH = 1200


class MicrosoftSession:
    """The tokens of `account` for the application `client_id` in `tenant` (any organisation if None)."""

    def __init__(self, client_id: str, tenant: str | None, account: str) -> None:
        self._client_id, self._tenant, self._account = client_id, tenant or "organizations", account
        self._store = _TokenStore(f"{account.lower()} {client_id}")
        self._refresh_token = self._store.read()

    def acquire_access_token(self) -> str:
        """Redeem the refresh token or, failing that, sign in through the browser. Raise BuildError on failure."""
        try:
            with _use_system_certificates():
                result = self._redeem_refresh_token() or self._sign_in()
        except BrowserInteractionTimeoutError as error:
            raise BuildError(
                "The sign-in to Microsoft 365 was not completed in time. Run the command again."
            ) from error
        except (OSError, ValueError, RuntimeError) as error:
            raise BuildError(
                f"The sign-in to Microsoft 365 failed: {collapse_whitespace(str(error))} "
                "Check the connection, and [email] tenant."
            ) from error
        if "access_token" not in result:
            cause = collapse_whitespace(result.get("error_description") or result.get("error") or "no token")
            raise BuildError(
                f"The sign-in to Microsoft 365 failed: {cause} "
                "Check [email] client_id and tenant against the registered application (docs/email.md)."
            )
        if refresh_token := result.get("refresh_token"):
            self._refresh_token = refresh_token
            self._store.write(refresh_token)
        return str(result["access_token"])

    def sign_out(self) -> None:
        """Forget the refresh token, so that the next run can choose another account."""
        self._refresh_token = ""
        self._store.delete()

    @cached_property
    def _application(self) -> Any:
        return msal.PublicClientApplication(
            self._client_id,
            authority=f"{AUTHORITY_URL}/{self._tenant}",
            instance_discovery=False,
            timeout=_REQUEST_TIMEOUT_SECONDS,
        )

    def _redeem_refresh_token(self) -> dict[str, Any] | None:
        if not self._refresh_token:
            return None
        result: dict[str, Any] = self._application.acquire_token_by_refresh_token(self._refresh_token, _SCOPES)
        return result if "access_token" in result else None

    def _sign_in(self) -> dict[str, Any]:
        logger.info("Sign in to Microsoft 365 as %s in the browser.", self._account)
        result: dict[str, Any] = self._application.acquire_token_interactive(
            _SCOPES,
            login_hint=self._account,
            timeout=SIGN_IN_TIMEOUT_SECONDS,
            auth_uri_callback=lambda url: logger.warning("No browser opened. On this computer, visit %s", url),
        )
        return result


class _TokenStore:
    """One secret in the credential store, in numbered chunks. Without a usable store, nothing is kept."""

    def __init__(self, user: str) -> None:
        self._user = user

    def read(self) -> str:
        with contextlib.suppress(KeyringError):
            return "".join(chunk for _, chunk in self._iter_chunks())
        return ""

    def write(self, secret: str) -> None:
        self.delete()
        with contextlib.suppress(KeyringError):
            for index, chunk in enumerate(itertools.batched(secret, _CHUNK_LENGTH, strict=False)):
                keyring.set_password(_format_service(index), self._user, "".join(chunk))

    def delete(self) -> None:
        with contextlib.suppress(KeyringError):
            for service, _ in self._iter_chunks():
                keyring.delete_password(service, self._user)

    def _iter_chunks(self) -> Iterator[tuple[str, str]]:
        for service in map(_format_service, itertools.count()):
            if not (chunk := keyring.get_password(service, self._user)):
                return
            yield service, chunk


def _format_service(chunk_index: int) -> str:
    return f"reporter Microsoft 365 ({chunk_index + 1})"


@contextlib.contextmanager
def _use_system_certificates() -> Iterator[None]:
    """msal takes no SSL context, and would trust only the certificates that come with requests."""
    truststore.inject_into_ssl()
    try:
        yield
    finally:
        truststore.extract_from_ssl()
