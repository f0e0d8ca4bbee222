"""Sends messages at a limited rate, retries where that is safe, and keeps the delivery log true at every moment."""

import logging
import math
from collections.abc import Callable, Sequence
from time import monotonic, sleep

from reporter.errors import BuildError, InputError
from reporter.mail.addresses import Mailbox
from reporter.mail.client import MailClient, SendResult, SendStatus
from reporter.mail.delivery_log import DeliveryStatus, MessageKey
from reporter.mail.message import OutgoingMessage, create_message_id, serialise_message
from reporter.mail.plan import UNKNOWN_DELIVERY_REASON
from reporter.output.summary import format_count

logger = logging.getLogger("reporter")

# Microsoft 365 allows 30.
DEFAULT_MESSAGES_PER_MINUTE = 25
_RETRY_DELAYS_SECONDS = (2.0, 10.0, 30.0)
_LOCAL_RETRY_DELAYS_SECONDS = (0.2, 1.0, 3.0)
_MAX_CONSECUTIVE_FAILURES = 5
_MAX_THROTTLE_COUNT, _MAX_THROTTLE_SECONDS = 10, 900

# Called with a message, its new status and its Message-ID.
type Recorder = Callable[[OutgoingMessage, DeliveryStatus, str], None]


class MessageSender:
    """After `send_all`, `undelivered` has the reason for each message left, and `stop_reason` what ended the run."""

    def __init__(self, client: MailClient, sender: Mailbox, per_minute: float | None, record: Recorder) -> None:
        self._client, self._sender, self._record = client, sender, record
        is_unpaced = client.is_local and not per_minute
        self._interval_seconds = 0.0 if is_unpaced else 60 / (per_minute or DEFAULT_MESSAGES_PER_MINUTE)
        self._next_send_time = 0.0
        self._consecutive_failure_count = 0
        self.undelivered: dict[MessageKey, str] = {}
        self.stop_reason = ""

    def send_all(self, messages: Sequence[OutgoingMessage]) -> None:
        if (minutes := len(messages) * self._interval_seconds / 60) > 1:
            logger.info("Sending will take about %d minutes.", math.ceil(minutes))
        self.undelivered = dict.fromkeys((message.key for message in messages), "not tried")
        try:
            pending = self._send_batch(messages)
            for delay in _LOCAL_RETRY_DELAYS_SECONDS if self._client.is_local else _RETRY_DELAYS_SECONDS:
                if pending:
                    logger.info("Trying %s again in %g s.", format_count(len(pending), "message"), delay)
                    sleep(delay)
                    pending = self._send_batch(pending)
        except BuildError as error:
            self.stop_reason = str(error)
        except OSError as error:
            self.stop_reason = f"Stopped, because the record of sent mail cannot be kept up to date: {error}."
        except KeyboardInterrupt:
            self.stop_reason = "Interrupted."
        finally:
            self._client.close()

    def _send_batch(self, messages: Sequence[OutgoingMessage]) -> list[OutgoingMessage]:
        """Return those of `messages` that are safe to retry."""
        pending = []
        for message in messages:
            was_open = self._client.is_open
            result = self._send_with_backoff(message)
            if result.status is SendStatus.DROPPED and was_open:
                # Servers close a connection that has been idle or has carried many messages.
                result = self._send_with_backoff(message)
            if result.status in (SendStatus.DEFERRED, SendStatus.DROPPED):
                pending.append(message)
            is_failure = result.status in (SendStatus.DROPPED, SendStatus.UNKNOWN)
            self._consecutive_failure_count = self._consecutive_failure_count + 1 if is_failure else 0
            if self._consecutive_failure_count == _MAX_CONSECUTIVE_FAILURES:
                raise BuildError(
                    f"Stopped after {_MAX_CONSECUTIVE_FAILURES} failed connections in a row: {result.reason}."
                )
        return pending

    def _send_with_backoff(self, message: OutgoingMessage) -> SendResult:
        """Send `message`, repeating it after each wait that the server asks for."""
        for _ in range(_MAX_THROTTLE_COUNT):
            result = self._send_once(message)
            if result.status is not SendStatus.THROTTLED:
                self._report_result(message, result)
                return result
            self.undelivered[message.key] = result.reason
            if result.retry_seconds > _MAX_THROTTLE_SECONDS:
                break
            if result.retry_seconds:
                logger.info("The server asks for a wait of %g s.", result.retry_seconds)
            self._next_send_time = max(self._next_send_time, monotonic() + result.retry_seconds)
        raise BuildError(
            f"The server is limiting this account's sending, and asks for a wait of {result.retry_seconds:g} s. "
            "Run the same command later to send the rest."
        )

    def _report_result(self, message: OutgoingMessage, result: SendResult) -> None:
        if result.status is SendStatus.ACCEPTED:
            logger.info("Sent %s to %s.", message.attachment.path, message.label)
        elif result.status is SendStatus.UNKNOWN:
            logger.warning("Delivery unknown for %s: %s", message.label, result.reason)
        elif result.status is SendStatus.BLOCKED:
            self.undelivered[message.key] = "refused"
            raise BuildError(result.reason)
        else:
            self.undelivered[message.key] = result.reason
            logger.warning("Not sent to %s: %s", message.label, result.reason)

    def _send_once(self, message: OutgoingMessage) -> SendResult:
        self._wait_for_rate_limit()
        message_id = create_message_id(self._sender)
        try:
            content = serialise_message(message, self._sender, message_id)
        except InputError as error:
            return SendResult(SendStatus.REFUSED, str(error))
        is_transmitted = False

        def record_transmission() -> None:
            nonlocal is_transmitted
            self._record(message, DeliveryStatus.UNKNOWN, message_id)
            self.undelivered[message.key] = UNKNOWN_DELIVERY_REASON
            is_transmitted = True

        result = self._client.send(self._sender.address, message.recipient.address, content, record_transmission)
        if result.status is SendStatus.ACCEPTED:
            self._record(message, DeliveryStatus.SENT, message_id)
            del self.undelivered[message.key]
        elif is_transmitted and result.status is not SendStatus.UNKNOWN:
            self._record(message, DeliveryStatus.REFUSED, message_id)
        return result

    def _wait_for_rate_limit(self) -> None:
        if (seconds := self._next_send_time - monotonic()) > 0:
            sleep(seconds)
        self._next_send_time = monotonic() + self._interval_seconds
