"""The plane's certificate. It signs itself: machines know it by its fingerprint, whatever its address."""

import ssl
from datetime import UTC, datetime

from lookout.plane.dialing import fingerprint

_START = "-----BEGIN CERTIFICATE-----"


def new_certificate() -> str:
    """The private key, then the certificate, as PEM."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Lookout control plane")])
    certificate = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(datetime(2000, 1, 1, tzinfo=UTC))
        .not_valid_after(datetime(9999, 12, 31, tzinfo=UTC))
        .sign(key, hashes.SHA256())
    )
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return (private + certificate.public_bytes(Encoding.PEM)).decode()


def pin_of(pem: str) -> str:
    return fingerprint(ssl.PEM_cert_to_DER_cert(pem[pem.index(_START) :]))
