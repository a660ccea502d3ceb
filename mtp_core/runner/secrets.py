"""The secrets that a system is given. It may print one into its output, which is shared."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

_SHORTEST = 8
_NAMES_A_SECRET = re.compile(r"(?i)(key|token|secret|passw(or)?d|credentials?|auth(orization)?|bearer)(?![a-z])")
# An argument may also be a word to listen for, so an unnamed one must be unlike any word or path.
_LOOKS_RANDOM = re.compile(r"sk[-_][\w-]+|(?=\D*\d)(?=.*[A-Za-z])[\w-]{20,}")
_PASSWORD_IN_URL = re.compile(r"://[^\s/:@]*:([^\s/]+)@")


def secrets_given(arguments: Sequence[str] = ()) -> list[str]:
    """The X of `TOKEN=X`, `--api-key X`, `Bearer X` or `user:X@host`, and any argument that looks like a key."""
    words = [word for argument in arguments for word in re.split(r"[\s=:'\"?&]+", argument) if word]
    named = [*os.environ.items(), *pairwise(words)]
    found = {value.strip() for name, value in named if _NAMES_A_SECRET.search(name)}
    found |= set(filter(_LOOKS_RANDOM.fullmatch, words))
    passwords = [password for text in (*os.environ.values(), *arguments) for password in _PASSWORD_IN_URL.findall(text)]
    # With its `@`, even a password that is a plain word is no speech.
    found = {secret for secret in (*found, *passwords) if _is_unlike_speech(secret)} | {f":{it}@" for it in passwords}
    return sorted(found, key=len, reverse=True)


def _is_unlike_speech(secret: str) -> bool:
    """Masking a plain word would change a score."""
    return len(secret) >= _SHORTEST and not secret.isalpha()


def masked(content: bytes, secrets: Iterable[str], folders: Iterable[os.PathLike[str]]) -> bytes:
    """Text without the secrets, and with the files in the folders named by their names alone."""
    if b"\0" in content:  # A change of length would break a binary file.
        return content
    for folder in folders:
        content = content.replace(os.fsencode(os.path.join(folder, "")), b"")
    for secret in secrets:
        content = content.replace(os.fsencode(secret), b"[hidden]")
    return content
