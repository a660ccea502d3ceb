"""The size of a prompt, without the model's tokenizer."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from mtp_core.judging.exchange import Reply, Request

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_SMALLEST_WINDOW = 1_024


class _TokenRange(NamedTuple):
    usual: float
    least: float
    """No tokenizer goes below this, as a token seldom spans two words."""


def estimated_tokens(request: Request) -> int:
    return math.ceil(sum(_token_range(part).usual for part in (request.system, request.context, request.question)))


def why_cut(request: Request, reply: Reply) -> str | None:
    """Some servers drop part of a prompt that is too long, and say so only by the tokens that they count."""
    if reply.usage is None:
        return None
    counted = reply.usage.input_tokens
    estimate = estimated_tokens(request)
    least = sum(_token_range(part).least for part in (request.system, request.context, request.question))
    if not counted or estimate <= _SMALLEST_WINDOW or (least <= _SMALLEST_WINDOW and counted < _SMALLEST_WINDOW - 4):
        return None
    # Ollama keeps a whole window or half of one, and a few tokens more.
    fills_a_window = (
        counted >= _SMALLEST_WINDOW
        and any((counted - extra).bit_count() == 1 for extra in range(5))
        and estimate > 1.2 * counted
    )
    if counted < least or fills_a_window:
        return f"the server cut the prompt: it read {counted:,} tokens of about {estimate:,}; enlarge its context"
    return None


def cannot_be_checked(request: Request, reply: Reply) -> bool:
    return not (reply.usage and reply.usage.input_tokens) and estimated_tokens(request) > _SMALLEST_WINDOW


@lru_cache(maxsize=256)
def _token_range(text: str) -> _TokenRange:
    least = 0.95 * len(text.split())
    if not text.isascii():
        least += len(_UNSPACED.findall(text)) / 4
    return _TokenRange(usual=max(len(text.encode()) / 4, least), least=least)
