"""Audacity's exported labels: a start, an end and a text, with tabs between them."""

import re
from collections import Counter

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.speaker_labels import Labelled, is_speaker, looks_like_name, split_if_mostly_labelled
from mtp_core.transcripts.times import read_number

_LABEL = re.compile(r"(-?\d+[.,]\d+)\t(-?\d+[.,]\d+)(?:\t(.*))?")
# A label of a spectral selection has its frequencies on a second line.
_FREQUENCIES = "\\\t"


def detect(source: Source) -> bool:
    lines = [line for line in source.head if not line.startswith(_FREQUENCIES)]
    texts = [match[3] or "" for match in map(_LABEL.fullmatch, lines) if match]
    has_words = any(re.search(r"[^\W\d_eE]", text) for text in texts)
    return has_words and 2 * len(texts) >= len(lines)


def read(draft: Draft) -> None:
    labels = {}
    for number, line in enumerate(draft.source.lines, 1):
        if match := _LABEL.fullmatch(line):
            labels[number] = match
        elif line and not line.startswith(_FREQUENCIES):
            draft.damage(number, f"{quote(line)} is not a label: a start, an end and a text, with tabs between them")
    texts = [match[3] or "" for match in labels.values()]
    parts = _split_columns(draft, list(labels), texts) or split_if_mostly_labelled(texts) or [(None, t) for t in texts]
    for (number, match), (speaker, text) in zip(labels.items(), parts, strict=True):
        with draft.at(number):
            start, end = (read_number(time.replace(",", ".")) for time in (match[1], match[2]))
            if start == end:  # A point label says only when the speech starts.
                draft.add(speaker, start, None, text)
            else:
                draft.add(speaker, start, end, text)
    if len(set(texts)) < len(texts) and all(looks_like_name(text) and not text.endswith(".") for text in texts):
        draft.warn(1, "maybe-name", f"labels such as {quote(texts[0])} may name speakers, but are read as speech")


def _split_columns(draft: Draft, numbers: list[int], texts: list[str]) -> list[Labelled]:
    """Scripts add a column for the speaker. Empty if there is none."""
    rows = [text.split("\t") for text in texts]
    counts = Counter(row[0] for row in rows if len(row) > 1)
    parts: list[Labelled] = []
    for number, row in zip(numbers, rows, strict=True):
        if len(row) == 2 and is_speaker(row[0], counts[row[0]]):
            parts.append((row[0].strip() or None, row[1]))
            continue
        if len(row) > 1:
            message = "it is unclear which column is the speech; add a header row, such as `start end speaker text`"
            raise draft.refusal(number, "unknown-format", message)
        parts.append((None, row[0]))
    return parts if counts else []
