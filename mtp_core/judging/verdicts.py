"""From a reply to a verdict, or to the reason why it is none."""

import json
import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.judging.exchange import Reply, Request, defused
from mtp_core.judging.sizes import why_cut
from mtp_core.validation.contracts import get_contract
from mtp_core.validation.validator import check_against
from mtp_models.dicts.judge_verdict import JudgeVerdict

_CONTRACT = "judge_verdict"
_WRAPPING = re.compile(r"(?:<think>.*?</think>\s*)?(?:```(?:json)?\s*(.*?)\s*```|(.*))", re.DOTALL)
_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--", "*`")


@cache
def wire_schema() -> JsonObject:
    """The contract in the subset that every provider takes: no bounds, so the range is checked here."""
    members = get_contract(_CONTRACT).root["properties"]
    return {
        "type": "object",
        "properties": {
            name: {"type": member["type"], "description": member["description"]} for name, member in members.items()
        },
        "required": list(members),
        "additionalProperties": False,
    }


def fault_of(request: Request, reply: Reply) -> str | None:
    """Why a reply is unusable, or None. The stop signal comes first: `{"score": 10` may be the start of a 100."""
    if cut := why_cut(request, reply):
        return cut
    if reply.stop == "cut":
        return f"the reply was cut ({reply.detail}); raise `--max-output-tokens`, or enlarge the model's context"
    if reply.stop == "refused":
        return f"the model refused: {quote(reply.detail)}"
    if reply.stop != "complete":
        return f"the model gave no verdict: {quote(reply.detail)}"
    if request.wants_verdict:
        # Warnings count too: a repeated `score` has no one value.
        if findings := check_against(_json_part(reply.text).encode(), _CONTRACT).findings:
            return f"the reply is invalid: {findings[0].pointer} {findings[0].message}".replace(":  ", ": ")
    elif not reply.text.strip():
        return "the reply is empty"
    return None


def verdict_of(reply: Reply) -> JudgeVerdict:
    """The verdict in a reply that has no fault."""
    verdict = json.loads(_json_part(reply.text))
    return {"score": int(verdict["score"]), "comment": verdict["comment"], "example": verdict["example"]}


def source_of(example: str, texts: Mapping[str, str]) -> str | None:
    """The name of the first text that holds the example, whatever its case, spacing, emphasis and style of quotes."""
    quoted = _normalized(example).strip("\"'… ").removeprefix("...").removesuffix("...").strip()
    if not quoted:
        return None
    whole_words = re.compile(rf"(?<![a-z0-9]){re.escape(quoted)}(?![a-z0-9])")
    for name, text in texts.items():
        normalized = _normalized(text)
        if quoted in normalized and whole_words.search(normalized):
            return name
    return None


def _json_part(text: str) -> str:
    """The reply without a leading `<think>` block or a code fence."""
    if match := _WRAPPING.fullmatch(text.strip()):
        return match[1] or match[2] or ""
    return text


@lru_cache(maxsize=64)
def _normalized(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", defused(text)).casefold().translate(_PLAIN_MARKS).split())
