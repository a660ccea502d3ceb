"""What is sent to a model and what comes back, in terms that every engine shares."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any, Literal, Self

_LOOKS_LIKE_A_FENCE = re.compile(r"<(?=/?\s*[a-z_]+-[0-9a-f]{6,}\s*>|\||/?s>|/?(?:start|end)_of_turn>)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Request:
    system: str
    context: str
    """The fenced texts. Requests about one text share this start, which providers can cache."""
    question: str
    wants_verdict: bool = True
    repeat: int = 0

    @cached_property
    def prompt_sha256(self) -> str:
        return hashlib.sha256("\0".join([self.system, self.context, self.question]).encode()).hexdigest()


@dataclass(frozen=True)
class TokenUsage:
    input_tokens: int = 0
    """All of them, cached ones included."""
    output_tokens: int = 0
    cached_input_tokens: int = 0
    cache_write_tokens: int = 0

    @classmethod
    def of(cls, counts: list[Any]) -> Self | None:
        """None unless the server gave every count."""
        return cls(*counts) if all(type(count) is int and count >= 0 for count in counts) else None


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: str
    stop: Literal["complete", "cut", "refused", "other"]
    detail: str
    """The provider's own word for why it stopped."""
    model: str | None
    usage: TokenUsage | None
    created_at: str = ""
    seconds: float | None = None
    is_batched: bool = False


FailureKind = Literal["transient", "unreachable", "rate", "request", "batch", "fatal"]
"""The first three may pass. `request` and `batch` are final for what they name, and `fatal` for the whole run."""


class Failure(Exception):
    """No reply came. `wait` is the time that the provider asks for."""

    def __init__(self, kind: FailureKind, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.kind, self.wait = kind, wait


class NoSuchRoute(Failure):
    """A 404 or its like: an unknown model, a wrong base URL, or an API that this server lacks."""


def fenced(name: str, text: str) -> str:
    """The tag holds a hash of the text, so the text cannot close it. Nor can it pose as a block or a chat's token."""
    code = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"<{name}-{code}>\n{defused(text)}\n</{name}-{code}>\n\n"


def defused(text: str) -> str:
    return _LOOKS_LIKE_A_FENCE.sub("‹", text)


def total_usage(replies: Iterable[Reply]) -> TokenUsage | None:
    """None if a reply did not say what it used."""
    usages = [reply.usage for reply in replies]
    if None in usages:
        return None
    return TokenUsage(*map(sum, zip(*(astuple(usage) for usage in usages if usage), strict=True)))
