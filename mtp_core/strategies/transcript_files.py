"""Vendors' transcript files, with what they say."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import dataclass

from hypothesis import strategies as st

from mtp_core.base.wording import check_choice
from mtp_core.strategies import cue_files, nist_files, responses
from mtp_core.strategies.choices import Choices, independent
from mtp_core.strategies.drafts import DrawnSpan, Writer

FORMATS: dict[str, tuple[Writer, str]] = {
    "zoom_vtt": (cue_files.zoom_vtt, ".vtt"),
    "teams_vtt": (cue_files.teams_vtt, ".vtt"),
    "srt": (cue_files.srt, ".srt"),
    "rttm": (nist_files.rttm_file, ".rttm"),
    "stm": (nist_files.stm_file, ".stm"),
    "deepgram": (responses.deepgram, ".json"),
    "assemblyai": (responses.assemblyai, ".json"),
    "whisperx": (responses.whisperx, ".json"),
}
"""Each format's writer and suffix."""


@dataclass(frozen=True)
class DrawnTranscript:
    data: bytes
    spans: list[DrawnSpan] | None
    """What the file says, in its order. None if the file is damaged."""
    line: int | None = None
    """The damaged line, counted from 1."""


def transcript_files(format: str, *, valid: bool = True) -> st.SearchStrategy[DrawnTranscript]:
    """A file as a vendor or a scorer writes it, with the spans from which it was built.

    Args:
        format: `zoom_vtt`, `teams_vtt`, `srt`, `rttm`, `stm`, `deepgram`, `assemblyai` or `whisperx`.
        valid: If false, one line is damaged, so that a reader must refuse the file.
    """
    check_choice("format", format, FORMATS)
    return independent(_files(format, valid))


def rttm() -> st.SearchStrategy[str]:
    """The text of a valid RTTM file in its plainest layout, with at least one turn."""

    def line(turn: DrawnSpan) -> str:
        onset, duration = turn["start_ms"] / 1000, (turn["end_ms"] - turn["start_ms"]) / 1000
        return f"SPEAKER {turn['recording']} 1 {onset:.3f} {duration:.3f} <NA> <NA> {turn['speaker']} <NA> <NA>\n"

    return transcript_files("rttm").map(lambda drawn: "".join(map(line, drawn.spans or ()))).filter(bool)


@st.composite
def _files(draw: st.DrawFn, format: str, valid: bool) -> DrawnTranscript:
    choices = Choices(draw)
    write, suffix = FORMATS[format]
    draft = write(choices, 0 if valid else 1)
    if valid:
        return DrawnTranscript(_saved(choices, draft.lines, suffix), draft.spans)
    position, line, ends_the_file = choices.pick(draft.damages)
    rest = [] if ends_the_file else draft.lines[position + 1 :]
    data = _saved(choices, [*draft.lines[:position], line, *rest], suffix, is_cut=ends_the_file)
    return DrawnTranscript(data, None, position + 1)


def _saved(choices: Choices, lines: list[str], suffix: str, *, is_cut: bool = False) -> bytes:
    newline = "\r\n" if choices.chance(0.35) else "\n"
    if suffix == ".vtt" and choices.chance(0.03):  # Of these formats, only WebVTT's standard allows it.
        newline = "\r"
    endings = 0 if is_cut or not lines else choices.pick((1, 1, 2, 0))
    text = newline.join(lines).rstrip("\r\n") + newline * endings
    # JSON comes from a program, and its standard forbids the mark. Windows' editors add it to the others.
    if suffix == ".json" or not choices.chance(0.25):
        return text.encode()
    if suffix == ".srt" and choices.chance(0.25):
        return choices.pick((BOM_UTF16_LE + text.encode("utf-16-le"), BOM_UTF16_BE + text.encode("utf-16-be")))
    return text.encode("utf-8-sig")
