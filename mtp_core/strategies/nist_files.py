"""RTTM and STM. The first record is never damaged, since nothing else shows what format the file is in."""

from collections.abc import Callable
from itertools import count

from mtp_core.strategies.choices import Choices
from mtp_core.strategies.drafts import Draft, Utterance, cast, meeting

_RECORDINGS = ("m", "ES2004a", "m2", "007", "call.2026-03-02", "team_sync-1", "réunion", "M")
_SPEAKERS = (
    "A",
    "B",
    "0",
    "1",
    "speaker_0",
    "SPEAKER_01",
    "007",
    "a",
    "NA",
    "None",
    "José",
    "李明",
    "Lee,A",
    "spk#2",
)
_COMMENTS = (";; made by a diarizer", ";;", ";; SPEAKER m 1 0.00 1.00 <NA> <NA> A <NA> <NA>", "")


def rttm_file(choices: Choices, least: int) -> Draft:
    draft, recordings, records = Draft(), _recordings(choices), count()
    seconds, joined = _seconds(choices), _joiner(choices)
    channel, field_count = choices.pick(("1", "1", "0")), choices.pick((10, 10, 10, 9, 8))

    def write(choices: Choices, turn: Utterance) -> None:
        recording, speaker = choices.pick(recordings), str(turn.speaker)

        def line(onset: str, duration: str, speaker: str = speaker, fields: int = field_count) -> str:
            row = ["SPEAKER", recording, channel, onset, duration, "<NA>", "<NA>", speaker, confidence, "<NA>"]
            return joined(row[:fields])

        confidence = "0.87" if choices.chance(0.1) else "<NA>"
        _add_comment(choices, draft)
        if choices.chance(0.07):
            draft.add(joined(["SPKR-INFO", recording, channel, *["<NA>"] * 3, "unknown", speaker, "<NA>", "<NA>"]))
        onset, duration = seconds(turn.start_ms), seconds(turn.end_ms - turn.start_ms)
        if choices.chance(0.05):
            noise = ["NON-SPEECH", recording, channel, onset, seconds(500), "<NA>", "noise", *["<NA>"] * 3]
            draft.add(joined(noise))
        damaged = line(onset, "-1.5"), line("-1.5", duration), line(onset, "nan"), line("abc", duration)
        miscounted = line(onset, duration, fields=5), line(onset, duration, "A B", 10)
        draft.add(line(onset, duration), *(damaged + miscounted if next(records) else ()))
        if turn.end_ms > turn.start_ms:
            draft.spans.append(turn._replace(words=[]).span(recording))

    meeting(choices, cast(choices, _SPEAKERS), 2 * least, write)
    return draft


def stm_file(choices: Choices, least: int) -> Draft:
    draft, recordings, records = Draft(), _recordings(choices), count()
    seconds, joined = _seconds(choices), _joiner(choices)
    channel, labels = choices.pick(("1", "A")), choices.pick(([], [], ["<o,f0,female>"], ["<O>"]))
    if labels and choices.chance(0.5):
        draft.add(';; LABEL "O" "Overall" "All segments"')

    def write(choices: Choices, said: Utterance) -> None:
        recording = choices.pick(recordings)
        if choices.chance(0.1):  # After the first word, these are neither a label nor a comment.
            said = said._replace(words=[*said.words, choices.pick(("<inaudible>", ">", "so;;"))])
        has_spoken = any(span["recording"] == recording for span in draft.spans)
        words = [] if has_spoken and choices.chance(0.08) else said.words

        def line(start: str, end: str) -> str:
            return joined([recording, channel, str(said.speaker), start, end, *labels, *words])

        _add_comment(choices, draft)
        start, end = seconds(said.start_ms), seconds(said.end_ms)
        backwards = line(seconds(said.end_ms + 1000), start), line(seconds(said.start_ms + 1), start)
        damaged = *backwards, line(start, "abc"), line("1.2.3", end), line(start, "nan")
        cut = joined([recording, channel, str(said.speaker), start]) if has_spoken else None
        draft.add(line(start, end), *(damaged if next(records) else ()), cut=cut)
        if words:
            draft.spans.append(said.span(recording))

    meeting(choices, cast(choices, _SPEAKERS), least + 1, write)
    return draft


def _recordings(choices: Choices) -> list[str]:
    return choices.several(lambda: choices.pick(_RECORDINGS), 1, 3, more=0.45)


def _seconds(choices: Choices) -> Callable[[int], str]:
    style = choices.pick(("three places", "three places", "shortest", "six places"))

    def written(ms: int) -> str:
        text = f"{ms // 1000}.{ms % 1000:03}"
        if style == "shortest":
            return text.rstrip("0").rstrip(".")
        return f"{text}000" if style == "six places" else text

    return written


def _joiner(choices: Choices) -> Callable[[list[str]], str]:
    gaps = choices.pick(([" "], [" "], [" "], ["\t"], ["   "], [" ", "\t", "  "]))
    before, after = choices.pick([("", "")] * 6 + [("", " "), ("  ", "")])

    def joined(fields: list[str]) -> str:
        rest = (gaps[index % len(gaps)] + field for index, field in enumerate(fields[1:]))
        return before + fields[0] + "".join(rest) + after

    return joined


def _add_comment(choices: Choices, draft: Draft) -> None:
    if choices.chance(0.15):
        draft.add(choices.pick(_COMMENTS))
