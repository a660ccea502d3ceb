"""ELAN's annotation format, EAF. A tier with no parent is a speaker."""

import re
from collections import Counter
from dataclasses import dataclass, field
from xml.parsers import expat

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Timing
from mtp_core.transcripts.non_speech import REMARKS_TIER
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import MILLISECOND, Damage, read_number

_ROOT = "ANNOTATION_DOCUMENT"
_ROOT_TAG = re.compile(rf"<{_ROOT}[\s>]")
# In files from Toolbox and FLEx, the timed tier only numbers the sentences, and a tier below it has their text.
_NUMBERING_TIER = re.compile(r"ref(?:@.*)?|.*phrase-segnum.*", re.IGNORECASE)
_TEXT_TIER = re.compile(r"(?<![a-z])(?:tx|txt|text|transcription|orth)(?![a-z])", re.IGNORECASE)


@dataclass
class _Element:
    line: int
    attributes: dict[str, str]
    children: list["_Element"] = field(default_factory=list)
    """The annotations of a tier."""
    text: str = ""

    def get(self, name: str) -> str:
        return self.attributes.get(name, "").strip()


def detect(source: Source) -> bool:
    start = source.text[:2000]
    return start.lstrip().startswith("<") and bool(_ROOT_TAG.search(start))


def read(draft: Draft) -> None:
    document = _Document(draft)
    slots = _TimeSlots(draft, document.slots)
    spoken = _speech_tiers(draft, document)
    counts = Counter(timed.get("PARTICIPANT") for timed, _ in spoken)
    for timed, worded in spoken:
        participant = timed.get("PARTICIPANT")
        if participant and counts[participant] > 1:
            message = f"{quote(participant)} has several tiers; check that {quote(timed.get('TIER_ID'))} is speech"
            draft.warn(timed.line, "maybe-name", message)
        texts = _texts_by_parent(worded)
        for annotation in timed.children:
            text = annotation.text
            if worded is not timed:
                text = texts.get(annotation.get("ANNOTATION_ID"), "")
            if text.strip():
                with draft.at(annotation.line):
                    start, end, timing = slots.times(annotation)
                    draft.add(participant or timed.get("TIER_ID"), start, end, text, timing=timing)


def _speech_tiers(draft: Draft, document: "_Document") -> list[tuple[_Element, _Element]]:
    """For each speaker, the tier with the times and the tier with the words. Usually they are the same."""
    spoken = []
    for tier in document.tiers:
        is_coded = tier.get("LINGUISTIC_TYPE_REF") in document.coded_types
        if not (tier.get("PARENT_REF") or is_coded or REMARKS_TIER.fullmatch(tier.get("TIER_ID"))):
            worded = _worded_tier(tier, document.tiers)
            if _has_text(worded):
                spoken.append((tier, worded))
    used = {id(tier) for pair in spoken for tier in pair}
    for tier in document.tiers:
        if id(tier) not in used and _has_text(tier):
            reason = "its values come from a controlled vocabulary"
            if REMARKS_TIER.fullmatch(tier.get("TIER_ID")):
                reason = "its name says that it holds no speech"
            if parent := tier.get("PARENT_REF"):
                reason = f"it annotates the tier {quote(parent)}"
            draft.warn(tier.line, "unknown-record", f"skipped the tier {quote(tier.get('TIER_ID'))}: {reason}")
    return spoken


def _worded_tier(timed: _Element, tiers: list[_Element]) -> _Element:
    if _has_text(timed) and not _NUMBERING_TIER.fullmatch(timed.get("TIER_ID")):
        return timed
    for tier in tiers:
        is_text = tier.get("PARENT_REF") == timed.get("TIER_ID") and _TEXT_TIER.search(tier.get("TIER_ID"))
        if is_text and all(annotation.get("ANNOTATION_REF") for annotation in tier.children):
            return tier
    return timed


def _has_text(tier: _Element) -> bool:
    return any(annotation.text.strip() for annotation in tier.children)


def _texts_by_parent(tier: _Element) -> dict[str, str]:
    texts: dict[str, str] = {}
    for annotation in tier.children:
        if parent := annotation.get("ANNOTATION_REF"):
            texts[parent] = f"{texts.get(parent, '')} {annotation.text}"
    return texts


class _TimeSlots:
    """A slot may have no time. It then lies between its neighbours, for the slots are listed in order."""

    def __init__(self, draft: Draft, slots: list[_Element]) -> None:
        times: dict[str, int | None] = {}
        for slot in slots:
            times[slot.get("TIME_SLOT_ID")] = None
            if slot.get("TIME_VALUE"):
                with draft.at(slot.line):
                    times[slot.get("TIME_SLOT_ID")] = read_number(slot.get("TIME_VALUE"), MILLISECOND)
        self._times = times
        self._earliest = _carried(list(times.items()))
        self._latest = _carried(list(reversed(times.items())))

    def times(self, annotation: _Element) -> tuple[int | None, int | None, Timing]:
        first, last = annotation.get("TIME_SLOT_REF1"), annotation.get("TIME_SLOT_REF2")
        for slot in first, last:
            if slot not in self._times:
                raise Damage(f"there is no time slot {quote(slot)}")
        if self._times[first] is None or self._times[last] is None:
            return self._earliest[first], self._latest[last], "estimated"
        return self._times[first], self._times[last], "exact"


def _carried(times: list[tuple[str, int | None]]) -> dict[str, int | None]:
    """Each slot's time, or else the last time before it in the list."""
    carried = {}
    known = None
    for slot, time in times:
        if time is not None:
            known = time
        carried[slot] = known
    return carried


class _Document:
    """The elements that matter, with their lines."""

    def __init__(self, draft: Draft) -> None:
        self.slots: list[_Element] = []
        self.tiers: list[_Element] = []
        self.coded_types: set[str] = set()
        """The types of tier whose values are picked from a list, such as gestures."""
        self._draft = draft
        self._annotation: _Element | None = None
        self._is_value = False
        if not detect(draft.source):
            raise draft.refusal(1, "unknown-format", f"this is no XML with the element `{_ROOT}`")
        text = draft.source.text
        xml = text.lstrip()
        self._blank_lines = text.count("\n", 0, len(text) - len(xml))
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = self._refuse_entities
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._open, self._close
        self._parser.CharacterDataHandler = self._take
        try:
            self._parser.Parse(xml, True)
        except expat.ExpatError as error:
            message = f"the XML is damaged or cut short: {expat.ErrorString(error.code)}"
            raise draft.refusal(error.lineno + self._blank_lines, "damaged", message) from None

    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._blank_lines

    def _refuse_entities(self, *_: object) -> None:
        raise self._draft.refusal(self._line(), "damaged", "the file declares a document type, which ELAN never does")

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        element = _Element(self._line(), attributes)
        self._is_value = name == "ANNOTATION_VALUE"
        if name == "TIME_SLOT":
            self.slots.append(element)
        elif name == "TIER":
            self.tiers.append(element)
        elif name in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION") and self.tiers:
            self._annotation = element
            self.tiers[-1].children.append(element)
        elif name == "LINGUISTIC_TYPE" and element.get("CONTROLLED_VOCABULARY_REF"):
            self.coded_types.add(element.get("LINGUISTIC_TYPE_ID"))
        elif name == "HEADER" and element.get("TIME_UNITS") not in ("", "milliseconds"):
            message = f"the times are in {quote(element.get('TIME_UNITS'))}; mtp reads only milliseconds"
            raise self._draft.refusal(element.line, "unknown-format", message)

    def _close(self, _: str) -> None:
        self._is_value = False

    def _take(self, text: str) -> None:
        if self._is_value and self._annotation:
            self._annotation.text += text
