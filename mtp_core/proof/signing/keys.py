"""P-256 and Ed25519 keys, in the PEM files that `openssl` writes. No message shows any part of a key."""

import hashlib
import os
import re
from dataclasses import dataclass

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from mtp_core.base.decoding import file_text
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.options import for_caller
from mtp_core.base.wording import printable
from mtp_models.dicts.proof_report import Signer

_LARGEST_FILE = 2**16
_PEM_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----\n.*?\n-----END \1-----", re.DOTALL)
_MAKE_A_KEY = "`openssl genpkey -algorithm ed25519 -out key.pem` makes one"
_MAKE_A_PUBLIC_KEY = "`openssl pkey -in key.pem -pubout -out public.pem` writes it"


@dataclass(frozen=True)
class PublicKey:
    key: ec.EllipticCurvePublicKey | ed25519.Ed25519PublicKey

    @property
    def signer(self) -> Signer:
        der = self.key.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
        digest = hashlib.sha256(der).hexdigest()
        if isinstance(self.key, ec.EllipticCurvePublicKey):
            return {"algorithm": "P-256", "key_sha256": digest}
        return {"algorithm": "Ed25519", "key_sha256": digest}

    def has_signed(self, message: bytes, signature: bytes) -> bool:
        try:
            if isinstance(self.key, ec.EllipticCurvePublicKey):
                self.key.verify(signature, message, ec.ECDSA(hashes.SHA256()))
            else:
                self.key.verify(signature, message)
        except InvalidSignature:
            return False
        return True


@dataclass(frozen=True)
class PrivateKey:
    key: ec.EllipticCurvePrivateKey | ed25519.Ed25519PrivateKey

    @property
    def signer(self) -> Signer:
        return PublicKey(self.key.public_key()).signer

    def sign(self, message: bytes) -> bytes:
        if isinstance(self.key, ec.EllipticCurvePrivateKey):
            return self.key.sign(message, ec.ECDSA(hashes.SHA256()))
        return self.key.sign(message)


def read_private_key(path: PathLike) -> PrivateKey:
    """PKCS #8 or SEC 1. Raises UsageError for anything else."""
    blocks = _pem_blocks(path)
    label = next((label for label in blocks if label.endswith("PRIVATE KEY")), None)
    if label is None and any(label.endswith(("PUBLIC KEY", "CERTIFICATE")) for label in blocks):
        raise _refusal(path, "this is a public key; signing needs the private key")
    if label is None:
        raise _refusal(path, f"this is no private key in PEM; {_MAKE_A_KEY}")
    if label.startswith("OPENSSH"):
        raise _refusal(path, f"this is an OpenSSH key, and signing needs one from OpenSSL; {_MAKE_A_KEY}")
    # SEC 1 marks encryption in a header, and PKCS #8 in the label.
    if "ENCRYPTED" in label or "Proc-Type: 4,ENCRYPTED" in blocks[label]:
        example = for_caller(
            command="--sign <(openssl pkey -in key.pem)", library="openssl pkey -in key.pem -out plain.pem"
        )
        advice = f"decrypt it with `openssl pkey`, as in {example}"
        raise _refusal(path, f"the key is encrypted; {advice}")
    try:
        key = serialization.load_pem_private_key(blocks[label].encode(), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise _unreadable(path) from None
    if isinstance(key, ed25519.Ed25519PrivateKey):
        return PrivateKey(key)
    if isinstance(key, ec.EllipticCurvePrivateKey) and isinstance(key.curve, ec.SECP256R1):
        return PrivateKey(key)
    raise _refusal(path, f"{_other_kind(key.public_key())}; {_MAKE_A_KEY}")


def read_public_key(path: PathLike) -> PublicKey:
    """Raises UsageError for anything but a public key of a supported kind."""
    blocks = _pem_blocks(path)
    label = next((label for label in blocks if label.endswith("PUBLIC KEY")), None)
    if label is None and any(label.endswith("PRIVATE KEY") for label in blocks):
        raise _refusal(path, f"this is a private key, and checking needs only the public key; {_MAKE_A_PUBLIC_KEY}")
    if label is None and "CERTIFICATE" in blocks:
        raise _refusal(path, "this is a certificate; `openssl x509 -pubkey -noout` prints its public key")
    if label is None:
        raise _refusal(path, f"this is no public key in PEM; {_MAKE_A_PUBLIC_KEY}")
    try:
        key = serialization.load_pem_public_key(blocks[label].encode())
    except (ValueError, UnsupportedAlgorithm):
        raise _unreadable(path) from None
    if isinstance(key, ed25519.Ed25519PublicKey):
        return PublicKey(key)
    if isinstance(key, ec.EllipticCurvePublicKey) and isinstance(key.curve, ec.SECP256R1):
        return PublicKey(key)
    raise _refusal(path, _other_kind(key))


def _pem_blocks(path: PathLike) -> dict[str, str]:
    """By label. A key that was pasted into a mail or a CI setting may be indented, or in another encoding."""
    if "-----BEGIN" in os.fspath(path):
        raise UsageError("give the path of the key's file, not the key itself")
    with open(path, "rb") as stream:
        data = stream.read(_LARGEST_FILE)
    try:
        text = file_text(data, os.fspath(path))
    except DataError:
        return {}
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    blocks = {match[1]: match[0] for match in _PEM_BLOCK.finditer("\n".join(lines))}
    if not blocks and "-----BEGIN" in text:
        raise _refusal(path, "the key is cut short, or has lost its line breaks")
    return blocks


def _other_kind(key: object) -> str:
    kind = "a key of another kind"
    if isinstance(key, rsa.RSAPublicKey):
        kind = "an RSA key"
    elif isinstance(key, ec.EllipticCurvePublicKey):
        kind = f"a key on the curve {key.curve.name}"
    return f"this is {kind}, and a report is signed with P-256 or Ed25519"


def _unreadable(path: PathLike) -> UsageError:
    return _refusal(path, "the key is damaged, or is neither P-256 nor Ed25519")


def _refusal(path: PathLike, message: str) -> UsageError:
    return UsageError(f"{printable(os.fspath(path))}: {message}")
