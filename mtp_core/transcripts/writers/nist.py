"""RTTM and STM."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from mtp_core.transcripts.alternations import alternations_text, may_alternate
from mtp_core.transcripts.formats.nist import ABSENT, ESTIMATE_COMMENT, IGNORE_MARKER, NO_LABELS
from mtp_core.transcripts.nist_marks import NistMarks, SpanKey, Stretch
from mtp_core.transcripts.synthetic import SYNTHETIC_COMMENT
from mtp_core.transcripts.times import seconds_text
from mtp_core.transcripts.transcript import Transcript, origins_of, synthetic_recordings
from mtp_core.transcripts.word_turns import word_turns


def rttm(transcript: Transcript) -> str:
    names, lines, heard = renamed(transcript), [], set()
    turns = word_turns(transcript.frame)
    if turns is None:
        turns = transcript.frame.select("recording", "speaker", "start", "end")
    for recording, speaker, start, end in turns.iter_rows():
        onset = max(start, 0)
        if end > onset:
            heard.add(recording)
            times = f"{seconds_text(onset)} {seconds_text(end - onset)}"
            label = names.get(speaker, speaker or ABSENT)
            lines.append(f"SPEAKER {names.get(recording, recording)} 1 {times} <NA> <NA> {label} <NA> <NA>")
    for recording, start, end in transcript.unscored.iter_rows():
        if end > (onset := max(start, 0)):
            times = f"{seconds_text(onset)} {seconds_text(end - onset)}"
            lines.append(f"NOSCORE {names.get(recording, recording)} 1 {times} <NA> <NA> <NA> <NA> <NA>")
    silent = [names.get(id_, id_) for id_ in transcript.recordings if id_ not in heard]
    return _text(transcript, [f"SPKR-INFO {id_} 1 <NA> <NA> <NA> unknown <NA> <NA> <NA>" for id_ in silent] + lines)


def stm(transcript: Transcript) -> str:
    spans: dict[str, list[SpanKey]] = defaultdict(list)
    for recording, speaker, start, end, text, *_ in transcript.frame.drop("words").iter_rows():
        spans[recording].append((speaker, start, end, text))
    unscored: dict[str, list[Stretch]] = defaultdict(list)
    for recording, start, end in transcript.unscored.iter_rows():
        unscored[recording].append((start, end))
    names, lines = renamed(transcript), []
    for recording, origin in zip(transcript.recordings, origins_of(transcript), strict=True):
        rows = list(_stm_rows(spans[recording], unscored[recording], origin.nist_marks)) or [("1", 0, 0, None, "")]
        for channel, start, end, speaker, words in sorted(rows, key=lambda row: row[:2]):
            who = f"{names.get(recording, recording)} {channel} {names.get(speaker or '', speaker or ABSENT)}"
            lines.append(f"{who} {seconds_text(start)} {seconds_text(end)} {words}".rstrip())
    return _text(transcript, lines)


def _stm_rows(
    spans: list[SpanKey], unscored: list[Stretch], marks: NistMarks
) -> Iterator[tuple[str, int, int, str | None, str]]:
    """The channel, start, end, speaker and words of each line of one recording."""
    for (speaker, start, end, text), (channel, choices) in zip(spans, marks.of_spans(spans), strict=True):
        if len(marks.channels) < 2:
            channel = "1"
        words = _stm_words(text)
        if choices:
            words = alternations_text(choices)
            if words.startswith("<"):
                words = f"{ABSENT} {words}"
        yield channel, start or 0, end or 0, speaker, words
    for channel, stretches in (marks.unscored_by_channel or {"1": unscored}).items():
        for start, end in stretches:
            yield channel, start, end, None, IGNORE_MARKER


def _stm_words(text: str) -> str:
    """Empty labels keep the words from being read as labels, as the marker or as an alternation."""
    if text.startswith("<") or text.upper() == IGNORE_MARKER or may_alternate(text):
        return f"{NO_LABELS} {text}"
    return text


def renamed(transcript: Transcript) -> dict[str, str]:
    """A replacement for each id or name that is not a valid field. Distinct labels stay distinct."""
    speakers = transcript.frame["speaker"], transcript.frame["words"].explode().struct["speaker"]
    labels = sorted({*transcript.recordings, *pl.concat(speakers).drop_nulls().unique()})
    taken, names = {*labels, ABSENT}, {}
    for label in labels:
        field = re.sub(r"[\s\0\ufeff]|^(?=[;#\[{])", "_", label)
        if field != label or label == ABSENT:
            while field in taken:
                field += "_"
            taken.add(field)
            names[label] = field
    return names


def _text(transcript: Transcript, lines: list[str]) -> str:
    if synthetic := synthetic_recordings(transcript):
        names = renamed(transcript)
        lines = [f"{SYNTHETIC_COMMENT} {names.get(id_, id_)}" for id_ in synthetic] + lines
    if "estimated" in transcript.frame["timing"]:
        lines = [ESTIMATE_COMMENT, *lines]
    return "".join(f"{line}\n" for line in lines)
