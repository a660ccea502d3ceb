"""The span frame itself, saved as Parquet."""

import io
import json
from typing import TYPE_CHECKING, Any

from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.formats.rows import stated_timing
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.synthetic import SYNTHETIC_KEY
from mtp_core.transcripts.times import LATEST, Damage

if TYPE_CHECKING:
    import polars as pl

METADATA_KEY = "mtp"

_MOST_SPANS = 10_000_000
_FEWEST_ROWS_FOR_COLUMNS = 200
# White space other than single spaces between words, and marks of direction.
_UNTIDY = r"^ | $|  |[\s\x1c-\x1f\p{Bidi_Control}&&[^ ]]"


def detect(source: Source) -> bool:
    return source.data.startswith(b"PAR1")


def read(draft: Draft) -> None:
    import polars as pl

    data = draft.source.data
    try:
        if pl.scan_parquet(io.BytesIO(data)).select(pl.len()).collect().item() > _MOST_SPANS:
            raise draft.refusal(1, "input-limit", f"the file holds more than the limit of {_MOST_SPANS:,} spans")
        frame = _typed(draft, pl.read_parquet(io.BytesIO(data)))
        extras = pl.read_parquet_metadata(io.BytesIO(data)).get(METADATA_KEY, "{}")
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise draft.refusal(1, "damaged", f"the Parquet file is damaged, or is no span frame ({cause})") from None
    with draft.at(1):
        _read_extras(draft, extras)
    if frame.height >= _FEWEST_ROWS_FOR_COLUMNS and _needs_no_change(frame):
        from mtp_core.transcripts.frame import in_order
        from mtp_core.transcripts.nist_columns import SpanRows

        draft.frame, draft.frame_spans = in_order(frame), SpanRows(frame)
        draft.recordings |= dict.fromkeys(frame["recording"].unique().to_list())
        return
    for number, (recording, speaker, start, end, text, timing, id_, words) in enumerate(frame.iter_rows(), 1):
        with draft.at(number):
            if max(abs(start or 0), abs(end or 0)) > LATEST:
                raise Damage("the time is out of range; it counts microseconds")
            timed = [Word(**word) for word in words or () if _is_sound(word)]
            mark = stated_timing(timing)
            draft.add(
                speaker,
                start,
                end,
                text or "",
                recording=recording,
                timing=mark,
                id=id_,
                words=timed,
                keep_wordless=True,
            )


def _typed(draft: Draft, frame: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    from mtp_core.transcripts.frame import SCHEMA

    times = [frame.schema[name] for name in ("start", "end") if name in frame.schema]
    if "text" not in frame.schema or not all(dtype.is_integer() or dtype == pl.Null for dtype in times):
        message = "a span frame has the column `text`, and its `start` and `end` are integer microseconds"
        raise draft.refusal(1, "unknown-format", message)
    missing = [pl.lit(None).alias(name) for name in SCHEMA if name not in frame.schema]
    return frame.with_columns(missing).select(pl.col(name).cast(dtype) for name, dtype in SCHEMA.items())


def _needs_no_change(frame: "pl.DataFrame") -> bool:
    """Whether reading it row by row would give the same rows, as it does for a frame that mtp made."""
    import polars as pl

    start, end, text, speaker, timing = map(pl.col, ("start", "end", "text", "speaker", "timing"))
    is_timed = timing.is_in(["exact", "estimated"]) & start.is_between(-LATEST, end) & (end <= LATEST)
    is_untimed = (timing == "none") & start.is_null() & end.is_null()
    is_sound_word = pl.all_horizontal(
        pl.element().struct["text"].str.contains(r"[^\s\x1c-\x1f]").fill_null(False),
        *(pl.element().struct[edge].is_not_null() for edge in ("start", "end")),
    )
    is_sound = pl.all_horizontal(
        pl.col("recording") != "",
        is_timed | is_untimed,
        (text != "").all() | ((text == "") & (end > start)).fill_null(False).all(),
        ~text.str.contains(_UNTIDY),
        speaker.is_null() | ((speaker != "") & ~speaker.str.contains(_UNTIDY)),
        pl.col("words").list.eval(is_sound_word).list.all(),
    )
    return bool(frame.select(is_sound.fill_null(False).all()).item())


def _read_extras(draft: Draft, text: str) -> None:
    try:
        extras = json.loads(text)
        draft.recordings |= dict.fromkeys(name for name in map(str, extras.get("recordings", ())) if name.strip())
        draft.unscored += [(str(name), int(start), int(end)) for name, start, end in extras.get("unscored", ())]
        draft.synthetic.update(map(str, extras.get(SYNTHETIC_KEY, ())))
    except (ValueError, TypeError, AttributeError):
        raise Damage("the list of recordings in the file's metadata cannot be read") from None


def _is_sound(word: dict[str, Any] | None) -> bool:
    return bool(word and (word["text"] or "").strip() and None not in (word["start"], word["end"]))
