"""Signature envelopes, made by another library than the one that opens them."""

import datetime
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

SIGNER = "ZULMIRA FICTICIA QUINTELA:12345678909"


@cache
def identity():
    key = rsa.generate_private_key(65537, 2048)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, SIGNER)])
    day = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, day, day + datetime.timedelta(365))
    return builder.sign(key, hashes.SHA256()), key


def signed(data, encoding=Encoding.DER, *, detached=False):
    builder = pkcs7.PKCS7SignatureBuilder().set_data(data).add_signer(*identity(), hashes.SHA256())
    return builder.sign(
        encoding, [pkcs7.PKCS7Options.Binary, *[pkcs7.PKCS7Options.DetachedSignature] * detached]
    )


def encrypted(data, encoding=Encoding.DER):
    builder = pkcs7.PKCS7EnvelopeBuilder().set_data(data).add_recipient(identity()[0])
    return builder.encrypt(encoding, [pkcs7.PKCS7Options.Binary])


def streamed(data, size=1000):
    """BER as a streaming signer writes it: no lengths, and the content in pieces. It names no signer."""
    pieces = (data[at : at + size] for at in range(0, len(data), size))
    content = b"".join(b"\x04\x82" + len(piece).to_bytes(2) + piece for piece in pieces)
    before = "3080 06092a864886f70d010702 a080 3080 020101 3100 3080 06092a864886f70d010701 a080 2480"
    return bytes.fromhex(before) + content + bytes(6) + b"\x31\x00" + bytes(6)
