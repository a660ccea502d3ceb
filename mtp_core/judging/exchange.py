"""What is sent to a model and what comes back, in terms that every engine shares."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

from mtp_models.dicts.judge_result import Usage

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
        if all(type(count) is int and count >= 0 for count in counts):
            return cls(*counts)
        return None

    def __add__(self, other: "TokenUsage") -> "TokenUsage":
        return TokenUsage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_input_tokens + other.cached_input_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
        )

    def to_dict(self) -> Usage:
        return {
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cached_input_tokens": self.cached_input_tokens,
            "cache_write_tokens": self.cache_write_tokens,
        }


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
    """Wrap a text in tags for a prompt. The tags hold a hash of the text, so the text cannot close them."""
    code = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"<{name}-{code}>\n{defused(text)}\n</{name}-{code}>\n\n"


def defused(text: str) -> str:
    """Replace the `<` of anything that could pass for one of these tags, or for a chat template's token."""
    return _LOOKS_LIKE_A_FENCE.sub("‹", text)


def total_usage(replies: Iterable[Reply]) -> Usage | None:
    """None if a reply did not say what it used."""
    total = TokenUsage()
    for reply in replies:
        if reply.usage is None:
            return None
        total += reply.usage
    return total.to_dict()
