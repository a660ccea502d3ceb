"""The size of a prompt, without the model's tokenizer."""

import math
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from mtp_core.judging.exchange import Reply, Request

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_SMALLEST_WINDOW = 1_024

Server = Literal["local", "cloud", "unknown"]
"""`unknown` is a cloud provider's API at another address: a gateway, or Ollama."""


class _TokenRange(NamedTuple):
    usual: float
    least: float
    """No tokenizer goes below this, as a token seldom spans two words."""


def estimated_tokens(request: Request) -> int:
    return math.ceil(sum(_token_range(part).usual for part in (request.system, request.context, request.question)))


def why_cut(request: Request, reply: Reply, server: Server) -> str | None:
    """Some servers drop part of a prompt that is too long, and say so only by the tokens that they count."""
    if reply.usage is None:
        return None
    counted = reply.usage.input_tokens
    estimate = estimated_tokens(request)
    least = sum(_token_range(part).least for part in (request.system, request.context, request.question))
    if not counted or estimate <= _SMALLEST_WINDOW or (least <= _SMALLEST_WINDOW and counted < _SMALLEST_WINDOW - 4):
        return None
    if counted < least or _fills_a_window(counted, estimate, server):
        return f"the server cut the prompt: it read {counted:,} tokens of about {estimate:,}; enlarge its context"
    return None


def _fills_a_window(counted: int, estimate: int, server: Server) -> bool:
    """Ollama keeps a whole window, or half of one and a few tokens more. A cloud provider refuses the prompt."""
    if server == "cloud" or counted < _SMALLEST_WINDOW:
        return False
    if server == "unknown":
        # Half a window is fewer tokens than the prompt has words, so only a whole window needs a guess.
        return counted.bit_count() == 1 and estimate > 1.5 * counted
    return any((counted - extra).bit_count() == 1 for extra in range(5)) and estimate > 1.2 * counted


def cannot_be_checked(request: Request, reply: Reply) -> bool:
    return not (reply.usage and reply.usage.input_tokens) and estimated_tokens(request) > _SMALLEST_WINDOW


@lru_cache(maxsize=256)
def _token_range(text: str) -> _TokenRange:
    least = 0.95 * len(text.split())
    if not text.isascii():
        least += len(_UNSPACED.findall(text)) / 4
    return _TokenRange(usual=max(len(text.encode()) / 4, least), least=least)
