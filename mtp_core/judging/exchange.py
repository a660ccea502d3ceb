"""What is sent to a model and what comes back, in terms that every engine shares."""

import hashlib
import re
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

from mtp_core.base.errors import MtpError
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import check_choice
from mtp_core.judging.verdict_schema import wire_schema
from mtp_models.dicts.judge_result import Usage

# DeepSeek writes its tokens with a full-width bar, U+FF5C.
_LOOKS_LIKE_A_FENCE = re.compile(
    r"<(?=/?\s*[a-z_]+-[0-9a-f]{6,}\s*>|/?\uff5c|\||/?(?:s|SYS|think|(?:start|end)_of_turn)>)", re.IGNORECASE
)
_BRACKETED_TOKEN = re.compile(
    r"\[(?=/?(?:INST|SYSTEM_PROMPT|THINK|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\])", re.IGNORECASE
)

Stop = Literal["complete", "cut", "refused", "other"]


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a judge asks a model: the `system` prompt, then `context` and `question` as one message of the user."""

    system: str
    context: str
    """The fenced texts. Requests about one text share this start, which providers can cache."""
    question: str
    wants_verdict: bool = True
    repeat: int = 0
    fallbacks: frozenset[str] = frozenset()
    """The optional parts to leave out, as the server refuses them."""

    @property
    def schema(self) -> JsonObject | None:
        """The JSON Schema of the reply, or None if the reply is prose."""
        if not self.wants_verdict:
            return None
        return deepcopy(wire_schema())

    @property
    def prompt_sha256(self) -> str:
        """A digest of the whole prompt."""
        return hashlib.sha256("\0".join([self.system, self.context, self.question]).encode()).hexdigest()


@dataclass(frozen=True)
class TokenUsage:
    """The tokens of one reply, as the provider counted them."""

    input_tokens: int = 0
    """All of them, cached ones included."""
    output_tokens: int = 0
    cached_input_tokens: int = 0
    cache_write_tokens: int = 0

    @classmethod
    def of(cls, counts: list[Any]) -> Self | None:
        """None unless the server gave every count.

        Args:
            counts: The four counts, in the order of the fields.
        """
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
        """The counts as a result's `usage`."""
        return {
            "input_tokens": self.input_tokens,
            "output_tokens": self.output_tokens,
            "cached_input_tokens": self.cached_input_tokens,
            "cache_write_tokens": self.cache_write_tokens,
        }


@dataclass(frozen=True, kw_only=True)
class Reply:
    """What a model answered. Only a reply whose `stop` is `complete` can be a verdict."""

    text: str
    stop: Stop = "complete"
    detail: str = ""
    """The provider's own word for why it stopped."""
    model: str | None = None
    usage: TokenUsage | None = None
    created_at: str = ""
    seconds: float | None = None
    is_batched: bool = False
    fallbacks: frozenset[str] = frozenset()
    """The optional parts that its request went without."""

    def __post_init__(self) -> None:
        check_choice("stop", self.stop, get_args(Stop))


FailureKind = Literal["transient", "unreachable", "rate", "request", "batch", "fatal"]


class Failure(MtpError):
    """An engine raises this when no reply came. The judge catches it.

    Args:
        kind: `transient`, `unreachable` and `rate` are retried. `request` and `batch` are final for what they name,
            and `fatal` for the whole run.
        message: The reason, as results show it.
        wait: The seconds that the provider asks to wait.
    """

    def __init__(self, kind: FailureKind, message: str, wait: float | None = None) -> None:
        check_choice("kind of failure", kind, get_args(FailureKind))
        super().__init__(message)
        self.kind, self.wait = kind, wait


class Rejected(Failure):
    """The server finds fault with the form of a request. `said` is its whole answer."""

    def __init__(self, kind: FailureKind, message: str, said: str) -> None:
        super().__init__(kind, message)
        self.said = said


class BatchTooLarge(Failure):
    """The batch has more tokens than the account may queue."""


class NoSuchRoute(Failure):
    """A 404 or its like: an unknown model, a wrong base URL, or an API that this server lacks."""


def fenced(name: str, text: str) -> str:
    """Wrap a text in tags for a prompt. The tags hold a hash of the text, so the text cannot close them."""
    code = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"<{name}-{code}>\n{defused(text)}\n</{name}-{code}>\n\n"


def defused(text: str) -> str:
    """Replace the opening bracket of anything that could pass for one of these tags, or for a chat template's token."""
    return _BRACKETED_TOKEN.sub("⟦", _LOOKS_LIKE_A_FENCE.sub("‹", text))


def total_usage(replies: Iterable[Reply]) -> Usage | None:
    """None if a reply did not say what it used."""
    total = TokenUsage()
    for reply in replies:
        if reply.usage is None:
            return None
        total += reply.usage
    return total.to_dict()
