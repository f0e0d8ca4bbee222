"""The .eml drafts. A file is indexed before it appears, and removed only while it is unchanged."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from pydantic import TypeAdapter

from reporter.errors import InputError, format_quoted_list, make_input_error
from reporter.mail.addresses import Mailbox
from reporter.mail.delivery_log import MessageKey, StoredKey
from reporter.mail.message import OutgoingMessage, serialise_draft
from reporter.output.manifest import DRAFT_INDEX_PATH, PRIVATE_DIRECTORY, has_digest, read_draft_index, serialise_json

DRAFTS_DIRECTORY = "drafts"
_STAGING_DIRECTORY = f"{PRIVATE_DIRECTORY}/new-drafts"
# Unlike the index, this survives a rebuild: drafts that were sent by hand can be marked afterwards.
_DRAFTED_KEYS_PATH = f"{PRIVATE_DIRECTORY}/drafted.json"


def get_draft_path(message: OutgoingMessage) -> str:
    stem, document = PurePosixPath(message.attachment.filename).stem, message.key.document
    if document.athlete is not None:
        return f"{DRAFTS_DIRECTORY}/{stem}.eml"
    # No profile's name has an underscore, and an address may hold characters that a file name cannot.
    address_hash = hashlib.sha256(message.key.address.encode()).hexdigest()[:8]
    return f"{DRAFTS_DIRECTORY}/{'squad' if document.group is None else 'group'}_{stem}_{address_hash}.eml"


def replace_drafts(directory: Path, messages: Sequence[OutgoingMessage], sender: Mailbox | None) -> None:
    """Write a draft for each of `messages` in `directory`, and remove all other unchanged drafts."""
    remove_unchanged_drafts(directory, read_draft_index(directory))
    messages_by_path = {get_draft_path(message): message for message in messages}
    conflicts = [path for path in messages_by_path if (directory / path).exists(follow_symlinks=False)]
    if messages and (directory / DRAFTS_DIRECTORY).is_file():
        raise _make_conflict_error(directory, [DRAFTS_DIRECTORY])
    staging_directory = directory / _STAGING_DIRECTORY
    shutil.rmtree(staging_directory, ignore_errors=True)
    (staging_directory / DRAFTS_DIRECTORY).mkdir(parents=True)
    try:
        hashes = {}
        for path in sorted(messages_by_path.keys() - conflicts):
            content = serialise_draft(messages_by_path[path], sender)
            (staging_directory / path).write_bytes(content)
            hashes[path] = hashlib.sha256(content).hexdigest()
        keys = {path: StoredKey.from_key(message.key).model_dump() for path, message in messages_by_path.items()}
        for path, index in ((DRAFT_INDEX_PATH, hashes), (_DRAFTED_KEYS_PATH, keys)):
            (staging_directory / "index").write_bytes(serialise_json(index))
            (staging_directory / "index").replace(directory / path)
        if hashes:
            (directory / DRAFTS_DIRECTORY).mkdir(mode=0o700, exist_ok=True)
        for path in hashes:
            (staging_directory / path).replace(directory / path)
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)
    if conflicts:
        raise _make_conflict_error(directory, conflicts)


def read_drafted_keys(directory: Path, digest_aliases: Mapping[str, str]) -> dict[str, MessageKey]:
    """Map the path of each draft of the latest dry run in `directory` to the key of its message."""
    try:
        stored_keys = TypeAdapter(dict[str, StoredKey]).validate_json((directory / _DRAFTED_KEYS_PATH).read_bytes())
    except FileNotFoundError, ValueError:
        return {}
    return {path: stored_key.to_key(digest_aliases) for path, stored_key in stored_keys.items()}


def remove_unchanged_drafts(directory: Path, hashes: Mapping[str, str]) -> None:
    """Delete each file in `hashes` (relative path to SHA-256) that still has that digest."""
    for path, sha256 in hashes.items():
        if has_digest(directory / path, sha256):
            (directory / path).unlink()


def _make_conflict_error(directory: Path, paths: list[str]) -> InputError:
    message = (
        f"{directory} holds {format_quoted_list(paths)}, which was edited or not written by reporter, "
        "and is left as it is. Move that away to get a fresh draft."
    )
    return make_input_error("draft_conflict", message, paths=paths)
