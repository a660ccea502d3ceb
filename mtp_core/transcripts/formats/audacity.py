"""Audacity's exported labels: a start, an end and a text, with tabs between them."""

import re

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.labels import looks_like_name, split_if_mostly_labelled
from mtp_core.transcripts.source import Source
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
    if number_with_tab := next((number for number, match in labels.items() if "\t" in (match[3] or "")), None):
        draft.warn(number_with_tab, "maybe-name", "all the columns after the times are read as speech, names included")
    parts = split_if_mostly_labelled(texts) or [(None, text) for text in texts]
    for (number, match), (speaker, text) in zip(labels.items(), parts, strict=True):
        with draft.at(number):
            start, end = (read_number(time.replace(",", ".")) for time in (match[1], match[2]))
            if start == end:  # A point label says only when the speech starts.
                draft.add(speaker, start, None, text)
            else:
                draft.add(speaker, start, end, text)
    if len(set(texts)) < len(texts) and all(looks_like_name(text) and not text.endswith(".") for text in texts):
        draft.warn(1, "maybe-name", f"labels such as {quote(texts[0])} may name speakers, but are read as speech")
