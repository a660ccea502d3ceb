"""The secrets that a system is given. It may print one into its output, which is shared."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

_SHORTEST = 8
_NAMES_A_SECRET = re.compile(r"(?i)(key|token|secret|passw(or)?d|credentials?|auth(orization)?|bearer)(?![a-z])")
# An argument may also be a word to listen for, so an unnamed one must be unlike any word or path.
_LOOKS_RANDOM = re.compile(r"sk[-_][\w-]+|(?=\D*\d)(?=.*[A-Za-z])[\w-]{20,}")


def secrets_given(arguments: Sequence[str] = ()) -> list[str]:
    """Of the environment and the arguments: `TOKEN=X`, `--api-key X`, `Bearer X`, or what looks like a key."""
    words = [word for argument in arguments for word in re.split(r"[\s=:'\"?&]+", argument) if word]
    named = [*os.environ.items(), *pairwise(words)]
    found = {value.strip() for name, value in named if _NAMES_A_SECRET.search(name)}
    found |= set(filter(_LOOKS_RANDOM.fullmatch, words))
    # A plain word could be speech, and masking that would change a score.
    return sorted(
        (secret for secret in found if len(secret) >= _SHORTEST and not secret.isalpha()), key=len, reverse=True
    )


def masked(content: bytes, secrets: Iterable[str], folders: Iterable[os.PathLike[str]]) -> bytes:
    """Text without the secrets, and with the files in the folders named by their names alone."""
    if b"\0" in content:  # A change of length would break a binary file.
        return content
    for folder in folders:
        content = content.replace(os.fsencode(os.path.join(folder, "")), b"")
    for secret in secrets:
        content = content.replace(os.fsencode(secret), b"[hidden]")
    return content
