"""Taking a PDF out of its signature envelope (PKCS #7, or CMS). Runs in the child, and verifies nothing."""

import base64
import email
import re
from collections.abc import Iterator

from asn1crypto import cms

from documents.reading.kinds import Kind, is_der_envelope, kind_by_content, looks_like_pdf
from documents.reading.limits import MAX_ENVELOPES
from documents.reading.result import Problem, UnreadableError

_ARMOUR = re.compile(rb"-----(?:BEGIN|END) [^-\r\n]*-----")


def enveloped_pdf(data: bytes) -> bytes:
    """The PDF in an envelope, which each further signer may have put in another."""
    for _ in range(MAX_ENVELOPES):
        try:
            data = envelope_content(data)
        except (UnreadableError, MemoryError):
            raise
        except Exception:  # The parser raises half a dozen kinds.
            raise UnreadableError(Problem.DAMAGED_ENVELOPE) from None
        if kind_by_content(data) is not Kind.ENVELOPE:
            if not looks_like_pdf(data):
                raise UnreadableError(Problem.ENVELOPE_WITHOUT_PDF)
            return data[data.index(b"%PDF-") :]
    raise UnreadableError(Problem.TOO_COMPLEX)


def signers(data: bytes) -> Iterator[str]:
    """The names on the certificates that an envelope carries, apart from those of authorities."""
    for _ in range(MAX_ENVELOPES):
        if kind_by_content(data) is not Kind.ENVELOPE:
            return
        for choice in _opened(data)["content"]["certificates"]:
            if choice.name == "certificate" and not choice.chosen.ca:
                yield str(choice.chosen.subject.native.get("common_name", ""))
        data = envelope_content(data)


def envelope_content(data: bytes) -> bytes:
    """What one envelope holds. Raises UnreadableError, or whatever the parser does if it is damaged."""
    envelope = _opened(data)
    kind = envelope["content_type"].native
    if "enveloped" in kind or "encrypted" in kind:
        raise UnreadableError(Problem.ENCRYPTED_ENVELOPE)
    if kind != "signed_data":
        raise UnreadableError(Problem.ENVELOPE_WITHOUT_PDF)
    inner = envelope["content"]["encap_content_info"]
    if not inner["content"].contents:
        signed = len(envelope["content"]["signer_infos"])  # Otherwise it only carries certificates.
        raise UnreadableError(Problem.DETACHED_SIGNATURE if signed else Problem.ENVELOPE_WITHOUT_PDF)
    if inner["content_type"].native != "data":
        raise UnreadableError(Problem.ENVELOPE_WITHOUT_PDF)
    return bytes(inner["content"])


def _opened(data: bytes) -> cms.ContentInfo:
    return cms.ContentInfo.load(data if is_der_envelope(data) else _from_text(data))


def _from_text(data: bytes) -> bytes:
    """Base64: bare, in PEM's armour, or under S/MIME's headers."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if re.match(rb"[\w-]+:", data):
        data = str(email.message_from_bytes(data).get_payload()).encode()
    return base64.b64decode(_ARMOUR.sub(b"", data) + b"==")
