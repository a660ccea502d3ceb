"""The parts of a request that can be left out when a server refuses them. A temperature or a seed never is."""

import re
from collections.abc import Iterable

from mtp_core.base.notices import Notice
from mtp_core.base.wording import listing
from mtp_core.judging.exchange import Failure, Rejected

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


def fallback_notice(parts: list[str]) -> Notice:
    return Notice(rule="fallback", message=f"the server refuses {listing(parts)}, so the requests went without")
