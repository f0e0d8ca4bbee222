"""One PDF for one recipient, and its MIME serialisation."""

import re
from dataclasses import dataclass
from email import charset, policy, utils
from email.header import Header
from email.mime.application import MIMEApplication
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart

from reporter.mail.addresses import Mailbox
from reporter.mail.delivery_log import MessageKey
from reporter.mail.finished_build import Attachment
from reporter.mail.manifest import MessageContent

# Newer policies decode a name of the form "=?utf-8?...?=", including its line breaks. compat32 leaves it as text.
_WIRE_POLICY = policy.compat32.clone(linesep="\r\n")
_PLAIN_HEADER_PATTERN = re.compile(r"(?!.*=\?)[ -~]{0,200}")
# Neither quoted-printable nor base64 can contain "=_".
_BOUNDARY = "=_reporter"
_BODY_CHARSET = charset.Charset("utf-8")
_BODY_CHARSET.body_encoding = charset.QP


@dataclass(frozen=True)
class OutgoingMessage:
    """`label` names the recipient and the address in the command's output."""

    key: MessageKey
    label: str
    recipient: Mailbox
    content: MessageContent
    attachment: Attachment


def create_message_id(sender: Mailbox) -> str:
    return utils.make_msgid(domain=sender.address.rpartition("@")[2])


def serialise_message(message: OutgoingMessage, sender: Mailbox, message_id: str) -> bytes:
    return _serialise_mime(message, sender, {"Message-ID": message_id})


def serialise_draft(message: OutgoingMessage, sender: Mailbox | None) -> bytes:
    """The mail program that sends a draft adds the Message-ID, and the sender if `sender` is None."""
    return _serialise_mime(message, sender, {"X-Unsent": "1"})


def _serialise_mime(message: OutgoingMessage, sender: Mailbox | None, headers: dict[str, str]) -> bytes:
    mime = MIMEMultipart(boundary=_BOUNDARY)
    if sender:
        mime["From"] = _format_address_header(sender)
    mime["To"] = _format_address_header(message.recipient)
    subject = message.content.subject
    mime["Subject"] = subject if _PLAIN_HEADER_PATTERN.fullmatch(subject) else _encode_header(subject)
    mime["Date"] = utils.formatdate(localtime=True)
    for name, value in headers.items():
        mime[name] = value
    body = MIMENonMultipart("text", "plain")
    body.set_payload(message.content.body, _BODY_CHARSET)
    mime.attach(body)
    pdf = MIMEApplication(message.attachment.read(), "pdf")
    pdf.add_header("Content-Disposition", "attachment", filename=message.attachment.filename)
    mime.attach(pdf)
    return mime.as_bytes(policy=_WIRE_POLICY)


def _format_address_header(mailbox: Mailbox) -> str:
    if _PLAIN_HEADER_PATTERN.fullmatch(mailbox.name):
        return utils.formataddr((mailbox.name, mailbox.address))
    return f"{_encode_header(mailbox.name)} <{mailbox.address}>"


def _encode_header(text: str) -> str:
    return Header(text, "utf-8", header_name="Subject").encode(maxlinelen=76)
