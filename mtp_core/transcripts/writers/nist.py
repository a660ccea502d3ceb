"""RTTM and STM."""

import re

from mtp_core.transcripts.formats.nist import ABSENT, ESTIMATE_COMMENT, IGNORE_MARKER, NO_LABELS
from mtp_core.transcripts.synthetic import SYNTHETIC_COMMENT
from mtp_core.transcripts.times import seconds_text
from mtp_core.transcripts.transcript import Transcript, synthetic_recordings


def rttm(transcript: Transcript) -> str:
    names, lines, heard = renamed(transcript), [], set()
    for recording, speaker, start, end in transcript.frame.select("recording", "speaker", "start", "end").iter_rows():
        onset = max(start, 0)
        if end > onset:
            heard.add(recording)
            times = f"{seconds_text(onset)} {seconds_text(end - onset)}"
            label = names.get(speaker, speaker or ABSENT)
            lines.append(f"SPEAKER {names.get(recording, recording)} 1 {times} <NA> <NA> {label} <NA> <NA>")
    silent = [names.get(id_, id_) for id_ in transcript.recordings if id_ not in heard]
    return _text(transcript, [f"SPKR-INFO {id_} 1 <NA> <NA> <NA> unknown <NA> <NA> <NA>" for id_ in silent] + lines)


def stm(transcript: Transcript) -> str:
    names = renamed(transcript)
    rows = [
        (recording, speaker, start, end, _stm_words(text))
        for recording, speaker, start, end, text, *_ in transcript.frame.drop("words").iter_rows()
    ]
    rows += [(recording, None, start, end, IGNORE_MARKER) for recording, start, end in transcript.unscored.iter_rows()]
    heard = {row[0] for row in rows}
    rows += [(recording, None, 0, 0, "") for recording in transcript.recordings if recording not in heard]
    lines = []
    for recording, speaker, start, end, words in sorted(rows, key=lambda row: (row[0], row[2])):
        who = f"{names.get(recording, recording)} 1 {names.get(speaker, speaker or ABSENT)}"
        lines.append(f"{who} {seconds_text(start)} {seconds_text(end)} {words}".rstrip())
    return _text(transcript, lines)


def _stm_words(text: str) -> str:
    """Empty labels keep the first word from being read as labels, or as the marker."""
    if text.startswith("<") or text.upper() == IGNORE_MARKER:
        return f"{NO_LABELS} {text}"
    return text


def renamed(transcript: Transcript) -> dict[str, str]:
    """A replacement for each id or name that is not a valid field. Distinct labels stay distinct."""
    labels = sorted({*transcript.recordings, *transcript.frame["speaker"].drop_nulls().unique()})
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
