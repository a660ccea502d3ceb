"""What an engine is sent and what it gives back, in terms that all engines share."""

import hashlib
import json
import re
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Protocol, Self, get_args, runtime_checkable

from mtp_core.base.errors import MtpError
from mtp_core.base.findings import Finding
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import check_choice, listing
from mtp_core.validation.contracts import load_schema
from mtp_models.dicts.judge_journal import ReplyStop
from mtp_models.dicts.judge_result import Usage

VERDICT = "judge_verdict"

# DeepSeek writes its tokens with a full-width bar, U+FF5C.
_LOOKS_LIKE_A_FENCE = re.compile(
    r"<(?=/?\s*[a-z_]+-[0-9a-f]{6,}\s*>|/?\uff5c|\||/?(?:s|SYS|think|(?:start|end)_of_turn)>)", re.IGNORECASE
)
_BRACKETED_TOKEN = re.compile(
    r"\[(?=/?(?:INST|SYSTEM_PROMPT|THINK|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\])", re.IGNORECASE
)

# The parts of a request that are left out when a server refuses them. A temperature or a seed never is.
JSON_SCHEMA = "json_schema"
"""In its place go JSON mode, if the API has it, and the schema as a part of the prompt."""
JSON_MODE = "json_object"
STORE = "store"
NEW_OUTPUT_CAP = "max_completion_tokens"
"""In its place goes `max_tokens`."""
CACHE_MARK = "prompt_cache_breakpoint"

_FORMAT = r"(?:response|output).?(?:format|schema|config|mime)|json.?(?:schema|object|mode)|structured.output"
_UNKNOWN = r"unsupported|not supported|unknown|unrecognized|unexpected|extra|not (?:permitted|allowed)"
_REFUSALS = {
    CACHE_MARK: r"prompt_cache",
    STORE: r"\bstore\b",
    NEW_OUTPUT_CAP: rf"\A(?=.*max_completion_tokens)(?=.*(?:{_UNKNOWN}))",
    JSON_SCHEMA: _FORMAT,
    JSON_MODE: _FORMAT,
}


@cache
def wire_schema() -> JsonObject:
    """The contract in the subset that every provider takes: all members required, and no bounds."""
    contract = load_schema(VERDICT, annotated=True)
    return _strict_object(contract, contract["$defs"])


@cache
def scoring_schema() -> JsonObject:
    """The part of the schema that can change a score. A model writes `faults` last, when the score is given."""
    members = {name: member for name, member in wire_schema()["properties"].items() if name != "faults"}
    return wire_schema() | {"properties": members, "required": list(members)}


def schema_in_words() -> str:
    """The end of a prompt for a server that takes no schema."""
    return f"\n\nReply with one JSON object that follows this JSON Schema:\n{json.dumps(wire_schema())}"


def _strict_object(schema: JsonObject, definitions: JsonObject) -> JsonObject:
    members = {}
    for name, member in schema["properties"].items():
        members[name] = {"type": member["type"], "description": member["description"]}
        if "items" in member:
            item = definitions[member["items"]["$ref"].rpartition("/")[2]]
            members[name]["items"] = _strict_object(item, definitions)
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}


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
    stop: ReplyStop = "complete"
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
        check_choice("stop", self.stop, get_args(ReplyStop))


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


@runtime_checkable
class Engine(Protocol):
    """A way to ask a model, for `Judge(engine=...)`. The judge adds the retries, the limits and the journal.

    Results and the journal know an engine by its attribute `name`, or else by its class's name.
    """

    async def complete(self, request: Request) -> Reply:
        """Ask once, and raise Failure if no reply comes.

        Args:
            request: What to ask.
        """


@runtime_checkable
class BatchEngine(Engine, Protocol):
    async def submit(self, requests: dict[str, Request]) -> str | None:
        """The id of a new batch, or None if this endpoint has no batch API."""

    async def collect(self, batch_id: str) -> dict[str, Reply | Failure] | None:
        """The outcome of each request that the provider accounts for, or None while the batch runs."""


class OpenEngine(BatchEngine, Protocol):
    """An engine as one run holds it."""

    async def close(self) -> None: ...


def refused_part(failure: Failure, sent: Iterable[str]) -> str | None:
    """Which of the optional parts that were sent to try without, or None if that would not help."""
    if not isinstance(failure, Rejected):
        return None
    sent = set(sent)
    for part, refusal in _REFUSALS.items():
        if part in sent and re.search(refusal, failure.said, re.IGNORECASE | re.DOTALL):
            return part
    # The mark turns the message from a string into a list, which servers refuse in many different words.
    if CACHE_MARK in sent and failure.kind == "request":
        return CACHE_MARK
    return None


def fallback_notice(parts: list[str]) -> Finding:
    return Finding(rule="fallback", message=f"the server refuses {listing(parts)}, so the requests went without")
