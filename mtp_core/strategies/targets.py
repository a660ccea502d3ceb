"""What a fuzzed program is given, and how its answer is compared with the right one."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from hypothesis import strategies as st

from mtp_core.base.json_values import JsonPath, pointer_to
from mtp_core.base.wording import counted, quote
from mtp_core.strategies.alignments import DrawnAlignment, alignments
from mtp_core.strategies.building import UNKNOWN_MEMBER
from mtp_core.strategies.documents import CONTRACTS, DrawnDocument, documents
from mtp_core.strategies.transcript_files import FORMATS, DrawnTranscript, transcript_files

_SPAN_MEMBERS = ("recording", "speaker", "start_ms", "end_ms", "text")
_LATEST_MS = 2**53


class Case(NamedTuple):
    data: bytes
    answer: Any
    """What the program must print. For a bad input, what is wrong with it."""


@dataclass(frozen=True, kw_only=True)
class Target:
    suffix: str
    valid_cases: st.SearchStrategy[Case]
    bad_cases: st.SearchStrategy[Case] | None
    difference: Callable[[Any, Any], str | None]
    """Takes what was printed and the right answer."""


def _file_case(drawn: DrawnTranscript) -> Case:
    return Case(drawn.data, f"line {drawn.line} is damaged" if drawn.spans is None else drawn.spans)


def _alignment_case(drawn: DrawnAlignment) -> Case:
    return Case(_encoded({"words": drawn.words, "turns": drawn.turns}), drawn.speakers)


def _document_case(drawn: DrawnDocument) -> Case:
    answer = f"{drawn.pointer} breaks the rule `{drawn.rule}`" if drawn.rule else drawn.document
    return Case(_encoded(drawn.document), answer)


def _encoded(value: Any) -> bytes:
    return f"{json.dumps(value, indent=2, ensure_ascii=False)}\n".encode()


def _difference_of_spans(format: str, printed: Any, right: Any) -> str | None:
    """The order of the spans does not count."""
    try:
        found, wanted = _spans(format, printed), _spans(format, right)
    except ValueError as error:
        return str(error)
    extra, missing = list(found - wanted), list(wanted - found)
    if extra and missing:
        likest = max(extra, key=lambda span: sum(map(lambda a, b: bool(a == b), span, missing[0])))
        for name, value, right_value in zip(_SPAN_MEMBERS, likest, missing[0], strict=True):
            if value != right_value:
                return f"`{name}` is {quote(value)}, and must be {quote(right_value)}"
    if not extra and not missing:
        return None
    span = f"the one from {(missing or extra)[0][2]} ms is {'missing' if missing else 'too many'}"
    return f"it printed {counted(found.total(), 'span')} for {wanted.total():,}: {span}"


def _spans(format: str, printed: Any) -> Counter[tuple[Any, ...]]:
    """The members that the format has, without what sound readers differ in: white space, and spans of nothing."""
    if not isinstance(printed, list) or not all(isinstance(span, dict) for span in printed):
        raise ValueError("it must print a list of objects, one for each span")
    spans: Counter[tuple[Any, ...]] = Counter()
    for span in printed:
        recording = _label(span.get("recording")) if format in ("rttm", "stm") else None
        start, end = (_milliseconds(span, name) for name in ("start_ms", "end_ms"))
        text = None if format == "rttm" else span.get("text")
        if format != "rttm" and not isinstance(text, str):
            raise ValueError(f"a span's `text` is {quote(text)}, and must be a string")
        if start != end if text is None else text.strip():
            spans[recording, _label(span.get("speaker")), start, end, text and " ".join(text.split())] += 1
    return spans


def _milliseconds(span: dict[str, Any], name: str) -> int:
    value = span.get(name)
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < _LATEST_MS:
        raise ValueError(f"a span's `{name}` is {quote(value)}, and must be a number")
    return round(value)


def _label(value: Any) -> str | None:
    """Deepgram's speaker 0 may be printed as `0` or as `"0"`."""
    if value is None or value == "":
        return None
    return value if isinstance(value, str) else json.dumps(value)


def _difference_of_speakers(printed: Any, right: Any) -> str | None:
    if not isinstance(printed, list):
        return "it must print a list, with a speaker or null for each word"
    return _difference_of_json([_label(speaker) for speaker in printed], right)


def _difference_of_json(printed: Any, right: Any, path: JsonPath = ()) -> str | None:
    """`1` equals `1.0`, but not `true`. A program may drop a member that the contract does not know."""
    place = pointer_to(path) or "the answer"
    steps: list[Any]
    if isinstance(printed, dict) and isinstance(right, dict):
        if missing := [name for name in right if name not in printed and name != UNKNOWN_MEMBER]:
            return f"{pointer_to((*path, missing[0]))} is missing, and must be {quote(right[missing[0]])}"
        if added := [name for name in printed if name not in right]:
            return f"{place} has gained {quote(added[0])}, which is {quote(printed[added[0]])}"
        steps = list(printed)
    elif isinstance(printed, list) and isinstance(right, list):
        if len(printed) != len(right):
            return f"{place} has {counted(len(printed), 'item')}, and must have {len(right):,}"
        steps = list(range(len(right)))
    elif printed == right and isinstance(printed, bool) == isinstance(right, bool):
        return None
    elif isinstance(printed, str) and isinstance(right, str) and quote(printed) == quote(right):
        return f"{place} differs; it has {counted(len(printed), 'character')}, for {len(right):,}"
    else:
        return f"{place} is {quote(printed)}, and must be {quote(right)}"
    return next(filter(None, (_difference_of_json(printed[step], right[step], (*path, step)) for step in steps)), None)


TARGETS: dict[str, Target] = {
    **{
        format: Target(
            suffix=suffix,
            valid_cases=transcript_files(format).map(_file_case),
            bad_cases=transcript_files(format, valid=False).map(_file_case),
            difference=partial(_difference_of_spans, format),
        )
        for format, (_, suffix) in FORMATS.items()
    },
    "alignment": Target(
        suffix=".json",
        valid_cases=alignments().map(_alignment_case),
        bad_cases=None,
        difference=_difference_of_speakers,
    ),
    **{
        contract: Target(
            suffix=".json",
            valid_cases=documents(contract).map(_document_case),
            bad_cases=documents(contract, valid=False).map(_document_case),
            difference=_difference_of_json,
        )
        for contract in CONTRACTS
    },
}
