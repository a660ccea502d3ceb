"""From two transcripts to the pairs of recordings that are scored."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.wording import counted, listing, printable
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.speech import Speech, TimedText
from mtp_core.scoring.pair import Pair, Side
from mtp_core.transcripts.transcript import Transcript, origins_of

_MOST_LISTED = 10


def pair_up(reference: dict[str, Side], hypothesis: dict[str, Side], regions: Mapping[str, Array] | None) -> list[Pair]:
    """By id. A recording that only the hypothesis has is an error, unless the UEM lists it or it is silent."""
    extra = [id_ for id_, side in hypothesis.items() if id_ not in reference and len(side.speech.start)]
    if unknown := [id_ for id_ in extra if id_ not in (regions or ())]:
        raise DataError(
            f"{printable(hypothesis[unknown[0]].path or '')}: the reference lacks {some(unknown)}; it has "
            f"{some(reference)}. Rename the files, or pair them in a file for `--pairs`"
        )
    return [
        Pair(recording=id_, reference=reference.get(id_, Side()), hypothesis=hypothesis.get(id_, Side()))
        for id_ in sorted([*reference, *extra])
    ]


def with_regions(pairs: list[Pair], regions: Mapping[str, Array] | None, unscored: Mapping[str, Array]) -> list[Pair]:
    if regions is not None and len(regions) == len(pairs) == 1:
        regions = {pairs[0].recording: next(iter(regions.values()))}
    if regions is not None and not any(pair.recording in regions for pair in pairs):
        raise DataError(f"the UEM lists {some(regions)}, and none of {some([pair.recording for pair in pairs])}")
    unlisted = [pair.recording for pair in pairs if regions and pair.recording not in regions]
    if slips := [
        (id_, meant)
        for id_ in {*(regions or ())} - {p.recording for p in pairs}
        for meant in unlisted
        if meant.casefold() == id_.casefold()
    ]:
        raise DataError(f"the UEM lists {listing(slips[0][:1])}, where the reference has {listing(slips[0][1:])}")
    nothing = np.zeros((0, 2), np.int64)
    return [
        replace(
            pair,
            regions=None if regions is None else regions.get(pair.recording, nothing),
            unscored=unscored.get(pair.recording),
        )
        for pair in pairs
    ]


def is_one_recording(transcript: Transcript) -> bool:
    """A single file with a single recording pairs with another whatever their ids. A folder never does."""
    return [origin.path for origin in origins_of(transcript)] == [transcript.path]


def sides_of(
    transcript: Transcript, *, with_text: bool, offset: int | None = None, speaker_map: Mapping[str, str] | None = None
) -> dict[str, Side]:
    if transcript.format == "uem":
        raise UsageError(f"{printable(transcript.path)} is a UEM, which holds no speech; give it as `--uem`")
    frame = transcript.frame
    speakers = frame["speaker"]
    labels = speakers.drop_nulls().unique().sort().to_list()
    codes = speakers.cast(pl.Enum(labels)).to_physical().cast(pl.Int64).fill_null(len(labels)).to_numpy()
    labels.append(None)
    start, end = (frame[name].fill_null(0).to_numpy() + (offset or 0) for name in ("start", "end"))
    is_untimed, is_estimated = ((frame["timing"] == mark).to_numpy() for mark in ("none", "estimated"))
    is_worded = (frame["text"] != "").to_numpy()
    texts = frame["text"].to_list() if with_text else []
    has_word_times = with_text and bool(frame["words"].list.len().sum())
    rows = _rows_by_recording(frame)
    sides = {}
    for id_, origin in zip(transcript.recordings, origins_of(transcript), strict=True):
        own = rows.get(id_, slice(0, 0))
        heard = np.flatnonzero(np.bincount(codes[own]))
        sides[id_] = Side(
            speech=Speech(
                labels=[labels[code] for code in heard.tolist()],
                speaker=np.searchsorted(heard, codes[own]),
                start=start[own],
                end=end[own],
                texts=texts[own],
                words=_word_times(frame[own], offset or 0) if has_word_times else {},
            ),
            path=origin.path,
            has_no_place_for_words=origin.format == "rttm",
            lacks_words=id_ in rows and not is_worded[own].any(),
            lacks_times=bool(is_untimed[own].any()),
            has_estimates=bool(is_estimated[own].any()),
            has_clock_times=origin.has_clock_times,
            offset=offset,
            names={str(label): str(name) for label, name in (speaker_map or {}).items()},
        )
    return sides


def stretches_of(frame: pl.DataFrame) -> dict[str, Array]:
    """Each recording's rows of start and end."""
    if frame.is_empty():
        return {}
    frame = frame.sort("recording", "start", "end")
    times = frame.select("start", "end").to_numpy()
    return {id_: times[own] for id_, own in _rows_by_recording(frame).items()}


def digest(regions: Mapping[str, Array] | None) -> str:
    if regions is None:
        return "all"
    return "uem-" + hashlib.sha256(repr({id_: own.tolist() for id_, own in regions.items()}).encode()).hexdigest()[:12]


def reference_digest(transcripts: Iterable[Transcript]) -> str:
    """Of who says what and when, whatever the files' names and formats."""
    content = hashlib.sha256()
    for transcript in transcripts:
        content.update(
            transcript.frame.select("speaker", "start", "end", "text").write_csv(include_header=False).encode()
        )
        content.update(transcript.unscored.drop("recording").write_csv(include_header=False).encode())
    return content.hexdigest()[:16]


def some(ids: Collection[str]) -> str:
    shown = list(ids)[:_MOST_LISTED]
    more = f", of {len(ids):,} in all" if len(ids) > len(shown) else ""
    return f"the recording{'s' * (len(ids) > 1)} {listing(shown)}{more}" if ids else counted(0, "recording")


def _rows_by_recording(frame: pl.DataFrame) -> dict[str, slice]:
    rows, start = {}, 0
    for length, id_ in frame["recording"].rle().struct.unnest().iter_rows():
        rows[id_], start = slice(start, start + length), start + length
    return rows


def _word_times(frame: pl.DataFrame, offset: int) -> dict[int, list[TimedText]]:
    """The words of each span that they spell out in full. Elsewhere the span's own times must serve."""
    return {
        index: [(word["text"], word["start"] + offset, word["end"] + offset) for word in words]
        for index, (text, words) in enumerate(frame.select("text", "words").iter_rows())
        if words and " ".join(word["text"] for word in words) == text
    }
