"""From a reply, with its reasoning, prose and code fences, to a verdict or to the reason why it is none."""

import json
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from mtp_core.base.options import option
from mtp_core.base.wording import quote
from mtp_core.judging.exchange import VERDICT, Reply, Request, defused
from mtp_core.judging.prompt_size import Server, why_cut
from mtp_core.validation.validator import check_against
from mtp_models.dicts.judge_verdict import JudgeVerdict

_TAGS = "think|thinking|thought|reasoning"
_REASONING_START = re.compile(rf"<(?:{_TAGS})>|\[THINK\]")
_REASONING_END = re.compile(rf"</(?:{_TAGS})>|\[/THINK\]")
_STARTS_LIKE_JSON = re.compile(r"""\{\s*(?:["']|\w+\s*:|\Z)""")
_FLAT_BRACES = re.compile(r"\{[^{}]*\}")
_ENDS_IN_AN_OPEN_LIST = re.compile(r"\[\s*\Z")
# `score: 40`, `the score should be 40` and `40/100`, but not the range in `score (0-100)`.
_STATED_SCORE = re.compile(
    r"score\W{1,8}(?:(?:is|of|to|as|it|should|would|be)\W{1,4}){0,3}(\d{1,3})(?!\d|\s*(?:-|–|to)\s*\d)"
    r"|(?<![\d.])(\d{1,3})\s?(?:/|out of)\s?100\b",
    re.IGNORECASE,
)
_MOST_BRACES = 1_000
_DECODER = json.JSONDecoder()

_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--", "*`")


class Unclear(Exception):
    """The text holds no single verdict."""


class _Object(NamedTuple):
    start: int
    end: int
    value: dict[str, Any]


def verdict_text(text: str) -> str:
    """The one JSON object with a score. Where there is none, the whole answer, for the contract to refuse."""
    answer = without_reasoning(text)
    objects, is_broken = _objects_in(answer)
    verdicts = [found for found in objects if "score" in found.value]
    if not verdicts:
        return answer
    first = verdicts[0]
    if is_broken or _ENDS_IN_AN_OPEN_LIST.search(answer, 0, first.start):
        raise Unclear("it holds other JSON around or beside the verdict")
    chosen = answer[first.start : first.end]
    if any(squeezed(answer[other.start : other.end]) != squeezed(chosen) for other in verdicts):
        raise Unclear("it holds more than one verdict")
    prose = _outside(answer, verdicts)
    if _REASONING_START.search(prose) or _REASONING_END.search(prose):
        raise Unclear("its verdict cannot be told from its reasoning")
    for stated in _STATED_SCORE.finditer(prose):
        if int(stated[1] or stated[2]) != first.value["score"]:
            raise Unclear("it states another score beside the verdict")
    return chosen


def without_reasoning(text: str) -> str:
    """What follows the reasoning. Some chat templates write the opening tag themselves, so the reply may lack it."""
    text = text.strip()
    objects: list[_Object] = []
    if not _REASONING_START.match(text):
        objects, _ = _objects_in(text)  # A verdict may quote the closing tag.
    for end in _REASONING_END.finditer(text):
        if not any(found.start < end.start() < found.end for found in objects):
            return text[end.end() :].strip()
    return text


def squeezed(text: str) -> str:
    return "".join(text.split())


def _objects_in(text: str) -> tuple[list[_Object], bool]:
    """The outermost JSON objects, and whether another one starts but never ends."""
    objects: list[_Object] = []
    is_broken = False
    start = text.find("{")
    for _ in range(_MOST_BRACES):
        if start < 0:
            return objects, is_broken
        try:
            value, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
            if _STARTS_LIKE_JSON.match(text, start) and not _FLAT_BRACES.match(text, start):
                is_broken = True
        else:
            objects.append(_Object(start, end, value))
        start = text.find("{", end)
    return objects, True


def _outside(text: str, objects: list[_Object]) -> str:
    starts = [0, *(found.end for found in objects)]
    ends = [*(found.start for found in objects), len(text)]
    return " and ".join(text[start:end] for start, end in zip(starts, ends, strict=True))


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
