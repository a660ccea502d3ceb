"""RTTM without a Python step for each line. Diarization corpora run to millions of turns."""

import re

import polars as pl

from mtp_core.transcripts.frame import WORD
from mtp_core.transcripts.times import LATEST, SECOND

_FIELDS = ("type", "recording", "channel", "start", "duration", "word", "subtype", "speaker", "confidence", "lookahead")
_ABSENT = "<NA>"


def regular_turns(text: str) -> pl.DataFrame | None:
    """The span frame with a column `channel`; None unless the file holds only sound ten-field turns."""
    if "\t" in text or "  " in text:
        text = re.sub(r"[ \t]{2,}|\t", " ", text)
    schema = dict.fromkeys(_FIELDS, pl.String) | dict.fromkeys(("start", "duration"), pl.Float64)
    try:
        fields = pl.read_csv(text.strip().encode(), has_header=False, separator=" ", quote_char=None, schema=schema)
    except pl.exceptions.PolarsError:
        return None
    start, duration = (pl.col(name) * SECOND for name in ("start", "duration"))
    is_sound = pl.all_horizontal(
        pl.col("type") == "SPEAKER",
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
