"""The durable record of what was sent: an append-only file of one JSON event a line."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from reporter.errors import make_input_error
from reporter.mail.finished_build import DocumentKey
from reporter.output.manifest import PRIVATE_DIRECTORY, StoredModel, parse_versioned_json

DELIVERY_LOG_PATH = f"{PRIVATE_DIRECTORY}/sent.jsonl"
# Format 2 adds "group", and its digests cover an athlete's own results only.
_LOG_FORMAT = 2


class DeliveryStatus(StrEnum):
    # Written before the message is transmitted, so it is what a killed process leaves behind.
    UNKNOWN = "unknown"
    SENT = "sent"
    REFUSED = "refused"


@dataclass(frozen=True)
class MessageKey:
    """A message is sent once for each document, address and digest of the results."""

    document: DocumentKey
    address: str
    digest: str


class StoredKey(StoredModel):
    """A MessageKey as it is stored."""

    athlete: str | None
    group: str | None = None
    address: str
    digest: str

    @classmethod
    def from_key(cls, key: MessageKey) -> StoredKey:
        return cls(athlete=key.document.athlete, group=key.document.group, address=key.address, digest=key.digest)

    def to_key(self, digest_aliases: Mapping[str, str]) -> MessageKey:
        digest = digest_aliases.get(self.digest, self.digest)
        return MessageKey(DocumentKey(self.athlete, self.group), self.address, digest)


class _Event(StoredKey):
    format: int = _LOG_FORMAT
    time: str = ""
    fate: DeliveryStatus
    message_id: str = ""


class DeliveryLog:
    """The latest status of each message sent from `directory`. `digest_aliases` translates format 1 digests."""

    def __init__(self, directory: Path, digest_aliases: Mapping[str, str]) -> None:
        self._path = directory / DELIVERY_LOG_PATH
        content = self._path.read_bytes() if self._path.exists() else b""
        # A line without its newline was truncated by a crash, before anything could depend on it.
        self._valid_byte_count = content.rfind(b"\n") + 1
        lines = content[: self._valid_byte_count].splitlines()
        events = (self._parse_event(line, line_number) for line_number, line in enumerate(lines, 1))
        self._statuses = {event.to_key(digest_aliases): event.fate for event in events}

    def get_status(self, key: MessageKey) -> DeliveryStatus | None:
        return self._statuses.get(key)

    def list_sent_keys(self) -> list[MessageKey]:
        return [key for key, status in self._statuses.items() if status is DeliveryStatus.SENT]

    def append_event(self, key: MessageKey, status: DeliveryStatus, message_id: str = "") -> None:
        """Record `status` for `key`, and return only once it is on the disk."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        event = _Event(**dict(StoredKey.from_key(key)), time=time, fate=status, message_id=message_id)
        line = json.dumps(event.model_dump()).encode() + b"\n"
        with open(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if file.tell() > self._valid_byte_count:
                file.truncate(self._valid_byte_count)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._valid_byte_count += len(line)
        self._statuses[key] = status

    def _parse_event(self, line: bytes, line_number: int) -> _Event:
        try:
            return _Event.model_validate(parse_versioned_json(line, self._path, _LOG_FORMAT))
        except ValueError as error:
            message = (
                f"{self._path}, the record of what was sent, is damaged at line {line_number}. "
                "Restore it, or remove that line: its message may then be sent again."
            )
            raise make_input_error("delivery_log_damaged", message, path=str(self._path), line=line_number) from error
