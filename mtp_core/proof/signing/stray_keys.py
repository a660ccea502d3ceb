"""Finding private keys, by their content, in a folder that is about to be handed over."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path

from mtp_core.base.files import real_path

_BLOCK_BYTES = 2**22
_LONGEST_KEY = 2**14

# By the words that give a key away: the pattern that confirms it. A mere mention of a header, as in code, is no key.
_IN_TEXT = {
    # PEM, OpenSSH and OpenPGP, also inside a log or a JSON string.
    b"PRIVATE KEY": re.compile(rb"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?:(?!-END ).){0,300}?[A-Za-z0-9+/]{40}", re.DOTALL),
    b"PuTTY-User-Key-File": re.compile(rb"Private-Lines: \d+\s+[A-Za-z0-9+/]{40}"),
    b'"kty"': re.compile(rb'"d"\s*:\s*"[\w-]{40}'),
}
_LENGTH = rb"(?:[\x00-\x7f]|\x81.|\x82..)"
# How a file in DER starts: with a sequence, and then as each format's standard says.
_DER_STARTS = (
    rb"\x02\x01[\x00\x01]\x30.\x06",  # PKCS #8: a version and an algorithm.
    rb"\x02\x01\x00\x02[\x81\x82]",  # PKCS #1: a version and a modulus.
    rb"\x02\x01\x01\x04[\x18-\x42]",  # SEC 1: a version and the key.
    rb"\x30" + _LENGTH + rb"\x06.\x2a\x86\x48\x86\xf7\x0d\x01[\x05\x0c]",  # Encrypted PKCS #8: a cipher.
    rb"\x02\x01\x03\x30" + _LENGTH + rb"\x06\x09",  # PKCS #12: a version and a content type.
)
_DER = re.compile(rb"\x30%b(?:%b)" % (_LENGTH, b"|".join(_DER_STARTS)), re.DOTALL)


def private_keys_in(folder: Path) -> Iterator[Path]:
    """Hidden files count, and so does what a link leads to, since an archive of the folder may take it."""
    seen = {real_path(folder)}
    for parent, folders, names in os.walk(folder, followlinks=True):
        unseen = {real_path(Path(parent, name)): name for name in folders}
        folders[:] = sorted(name for path, name in unseen.items() if path not in seen)
        seen.update(unseen)
        for name in sorted(names):
            file = Path(parent, name)
            if file.is_file() and _holds_a_key(file):
                yield file


def _holds_a_key(file: Path) -> bool:
    with file.open("rb") as stream:
        block = stream.read(_BLOCK_BYTES)
        if _DER.match(block):
            return True
        if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            block = block.decode("utf-16", "replace").encode()
        while not any(words in block and pattern.search(block) for words, pattern in _IN_TEXT.items()):
            if not (following := stream.read(_BLOCK_BYTES)):
                return False
            block = block[-_LONGEST_KEY:] + following
    return True
