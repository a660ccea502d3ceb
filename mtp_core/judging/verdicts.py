"""From a reply to a verdict, or to the reason why it is none."""

import json
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from mtp_core.base.options import option
from mtp_core.base.wording import quote
from mtp_core.judging.exchange import VERDICT, Reply, Request, defused
from mtp_core.judging.reply_text import Unclear, squeezed, verdict_text, without_reasoning
from mtp_core.judging.sizes import Server, why_cut
from mtp_core.validation.validator import check_against
from mtp_models.dicts.judge_verdict import JudgeVerdict

_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--", "*`")


def fault_of(request: Request, reply: Reply, server: Server) -> str | None:
    """Why a reply is unusable, or None. The stop signal comes first: `{"score": 10` may be the start of a 100."""
    if cut := why_cut(request, reply, server):
        return cut
    detail = reply.detail or reply.stop
    if reply.stop == "cut":
        advice = f"raise {option('max_output_tokens')}, or enlarge the model's context"
        return f"the reply was cut ({detail}); {advice}"
    if reply.stop == "refused":
        return f"the model refused: {quote(detail)}"
    if reply.stop != "complete":
        return f"the model gave no verdict: {quote(detail)}"
    if request.wants_verdict:
        return _fault_of_verdict(request, reply.text)
    if not without_reasoning(reply.text):
        return "the reply is empty"
    return None


def _fault_of_verdict(request: Request, text: str) -> str | None:
    try:
        verdict = verdict_text(text)
    except Unclear as error:
        return f"the reply is ambiguous: {error}"
    # Warnings count too: a repeated `score` has no one value. A damaged list of faults leaves the score sound.
    for finding in check_against(verdict.encode(), VERDICT).findings:
        if not finding.pointer.startswith("/faults"):
            return f"the reply is invalid: {finding.pointer} {finding.message}".replace(":  ", ": ")
    has_prose = without_reasoning(text).strip("`").removeprefix("json").strip() != verdict
    if has_prose and squeezed(verdict) in squeezed(request.context + request.question):
        return "the reply is ambiguous: its only verdict is quoted from the prompt"
    return None


def verdict_of(reply: Reply) -> JudgeVerdict:
    """The verdict in a reply that has no fault. It has `faults` only if the reply gave a valid list."""
    given = json.loads(verdict_text(reply.text))
    verdict: JudgeVerdict = {"score": int(given["score"]), "comment": given["comment"], "example": given["example"]}
    if "faults" in given and check_against(given, VERDICT):
        verdict["faults"] = [{"comment": fault["comment"], "quote": fault["quote"]} for fault in given["faults"]]
    return verdict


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


@lru_cache(maxsize=64)
def _normalized(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", defused(text)).casefold().translate(_PLAIN_MARKS).split())
