"""RTTM, STM and CTM without a Python step for each line. Corpora run to millions of lines."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from mtp_core.transcripts.draft import FrameSpan
from mtp_core.transcripts.frame import WORD
from mtp_core.transcripts.times import LATEST, SECOND

_RTTM_FIELDS = (
    *("type", "recording", "channel", "start", "duration"),
    *("word", "subtype", "speaker", "confidence", "lookahead"),
)
_ABSENT = "<NA>"

_STM_FIELDS = ("recording", "channel", "speaker", "start", "end", "text")
_CTM_FIELDS = ("recording", "channel", "start", "duration", "text", "confidence")
_SPACE = r"[\s\x1c-\x1f]"
"""What Python splits at."""


def _fields(text: str, names: Sequence[str], *, numbers: Sequence[str]) -> pl.DataFrame | None:
    if "\t" in text or "  " in text:
        text = re.sub(r"[ \t]{2,}|\t", " ", text)
    schema = {name: pl.Float64 if name in numbers else pl.String for name in names}
    try:
        return pl.read_csv(text.strip().encode(), has_header=False, separator=" ", quote_char=None, schema=schema)
    except (pl.exceptions.PolarsError, UnicodeError):
        return None


def regular_turns(text: str) -> pl.DataFrame | None:
    """The span frame with a column `channel`; None unless all are sound ten-field turns, on one channel a recording."""
    if (fields := _fields(text, _RTTM_FIELDS, numbers=("start", "duration"))) is None:
        return None
    start, duration = (pl.col(name) * SECOND for name in ("start", "duration"))
    is_sound = pl.all_horizontal(
        pl.col("type") == "SPEAKER",
        pl.col("channel") == pl.col("channel").first().over("recording"),
        pl.col("word", "subtype", "confidence", "lookahead") == _ABSENT,
        ~pl.col("recording", "channel", "speaker").str.contains(r"[\s\x1c-\x1f]"),
        start.is_between(0, LATEST),
        duration.is_between(1, LATEST),
    )
    if not fields.select(is_sound.fill_null(False).all()).item():
        return None
    return fields.select(
        "recording",
        speaker=pl.when(pl.col("speaker") != _ABSENT).then("speaker"),
        start=start.round().cast(pl.Int64),
        end=start.round().cast(pl.Int64) + duration.round().cast(pl.Int64),
        text=pl.lit(""),
        timing=pl.lit("exact"),
        id=pl.lit(None, pl.String),
        words=pl.lit([], pl.List(WORD)),
        channel="channel",
    ).sort("recording", "start", maintain_order=True)


def regular_segments(lines: list[str], *, labels: str, ignore_marker: str) -> pl.DataFrame | None:
    """The spans in file order, with a column `channel`; None unless each line is plain speech on the same channel."""
    try:
        records = pl.Series("line", lines, pl.String)
    except UnicodeError:
        return None
    records = records.filter(records != "")
    if records.str.contains(f"[{_SPACE}&&[^ ]]").any() or records.str.contains("  ", literal=True).any():
        records = records.str.replace_all(f"{_SPACE}+", " ")
    fields = records.str.splitn(" ", len(_STM_FIELDS)).struct.rename_fields(_STM_FIELDS).struct.unnest()
    fields = fields.with_columns(pl.col("start", "end").cast(pl.Float64, strict=False) * SECOND)
    recording, channel, speaker, start, end, text = map(pl.col, _STM_FIELDS)
    is_plain = pl.all_horizontal(
        ~recording.str.starts_with(";;"),
        recording != "#",
        channel == channel.first(),
        start.is_between(0, end),
        end.is_between(0, LATEST),
        ~text.str.contains(f"^(?:{labels})(?: |$)"),
        ~text.str.contains("{", literal=True),
        text.str.head(len(ignore_marker) + 1).str.to_uppercase() != ignore_marker,
    )
    if fields.is_empty() or not fields.select(is_plain.fill_null(False).all()).item():
        return None
    return fields.select(
        recording,
        speaker=pl.when(speaker != "<NA>").then(speaker),
        start=start.round().cast(pl.Int64),
        end=end.round().cast(pl.Int64),
        text=text,
        timing=pl.lit("exact"),
        id=pl.lit(None, pl.String),
        words=pl.lit([], pl.List(WORD)),
        channel=channel,
    )


def regular_words(text: str) -> pl.DataFrame | None:
    """A span for each recording, with a column `channel`; None unless each line is a plain word on the same channel."""
    has_confidence = len(text.lstrip().partition("\n")[0].split()) == len(_CTM_FIELDS)
    names = _CTM_FIELDS if has_confidence else _CTM_FIELDS[:-1]
    if (fields := _fields(text, names, numbers=("start", "duration", "confidence"))) is None:
        return None
    start, duration = (pl.col(name) * SECOND for name in ("start", "duration"))
    confidence = pl.col("confidence") if has_confidence else pl.lit(None, pl.Float64)
    is_plain = pl.all_horizontal(
        ~pl.col("recording").str.contains("^(?:;;|#$)"),
        pl.col("channel") == pl.col("channel").first(),
        ~pl.col("recording", "channel", "text").str.contains(_SPACE),
        ~pl.col("text").str.contains("^(?i:<ALT)"),
        start.is_between(0, LATEST),
        duration.is_between(0, LATEST),
        confidence.is_finite().fill_null(True),
    )
    if fields.is_empty() or not fields.select(is_plain.fill_null(False).all()).item():
        return None
    words = fields.lazy().select(
        "recording",
        "channel",
        "text",
        start=start.round().cast(pl.Int64),
        end=start.round().cast(pl.Int64) + duration.round().cast(pl.Int64),
        speaker=pl.lit(None, pl.String),
        confidence=pl.when(confidence.is_between(0, 1)).then(confidence),
    )
    spans = (
        words.sort("start", maintain_order=True)
        .group_by("recording")
        .agg(
            pl.col("speaker", "start").first(),
            pl.col("end").max(),
            pl.col("text").str.join(" "),
            timing=pl.lit("exact"),
            id=pl.lit(None, pl.String),
            words=pl.struct(*WORD.to_schema()),
            channel=pl.col("channel").first(),
        )
    )
    return spans.sort("recording").collect()


class SpanRows(Sequence[FrameSpan]):
    """A frame's rows as spans, each made when it is asked for."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame.drop("words")

    def __len__(self) -> int:
        return self._frame.height

    def __getitem__(self, index: Any) -> Any:
        return FrameSpan(*self._frame.row(range(len(self))[index]))
