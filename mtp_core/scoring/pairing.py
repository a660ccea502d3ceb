"""From two transcripts to the pairs of recordings that are scored."""

import hashlib
import io
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.findings import refusal
from mtp_core.base.options import for_caller, option
from mtp_core.base.wording import counted, listing, printable, quote
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.speech import Speech, TimedText, shifted
from mtp_core.scoring.pair import Pair, Side
from mtp_core.transcripts.alternations import alternations_text
from mtp_core.transcripts.nist_marks import NistMarks
from mtp_core.transcripts.transcript import Transcript, origins_of
from mtp_core.transcripts.word_turns import word_turns

T = TypeVar("T")

# Past this, scoring would take many minutes or gigabytes.
MOST_RECORDINGS = 100_000
_MOST_LISTED = 10


def spelled_as(ids: Collection[str], by_id: Mapping[str, T]) -> dict[str, T]:
    """Respell the keys that differ from an id only in how accents are encoded. macOS decomposes them in file names."""
    spellings = {unicodedata.normalize("NFC", id_): id_ for id_ in ids if id_ not in by_id}
    known = set(ids)
    respelled = {}
    for id_, value in by_id.items():
        if id_ not in known:
            id_ = spellings.pop(unicodedata.normalize("NFC", id_), id_)
        respelled[id_] = value
    return respelled


def pair_up(reference: dict[str, Side], hypothesis: dict[str, Side], regions: Mapping[str, Array] | None) -> list[Pair]:
    """By id. A recording that only the hypothesis has is an error, unless the UEM lists it or it is silent."""
    hypothesis = spelled_as(reference, hypothesis)
    regions = spelled_as(hypothesis, regions or {})
    extra = [id_ for id_, side in hypothesis.items() if id_ not in reference and not side.is_silent]
    if unknown := [id_ for id_ in extra if id_ not in regions]:
        file = printable(hypothesis[unknown[0]].path or "")
        raise DataError(
            f"{file}: the reference lacks {describe_recordings(unknown)}; it has {describe_recordings(reference)}. "
            f"Rename the files, or pair them in a file for {for_caller(command='--pairs', library='score_pairs')}"
        )
    return [
        Pair(recording=id_, reference=reference.get(id_, Side()), hypothesis=hypothesis.get(id_, Side()))
        for id_ in sorted([*reference, *extra])
    ]


def in_order_of(reference: Transcript, hypothesis: Transcript) -> Transcript:
    """Untimed rows that all have ids of the reference take its order. A batch job may save them in any order."""
    rows = hypothesis.frame
    if rows["id"].has_nulls() or rows["start"].null_count() < len(rows):
        return hypothesis
    keys = ["id"] if len(reference.recordings) == len(hypothesis.recordings) == 1 else ["recording", "id"]
    places = reference.frame.select(keys).with_row_index("place").unique(keys, keep="none")
    rows = rows.join(places, on=keys, how="left", maintain_order="left")
    if rows["place"].has_nulls():
        return hypothesis
    return replace(hypothesis, frame=rows.sort("place", maintain_order=True).drop("place"))


def with_regions(pairs: list[Pair], regions: Mapping[str, Array] | None, unscored: Mapping[str, Array]) -> list[Pair]:
    """Give each pair its scored regions from the UEM, and the time that its reference ignores."""
    if regions is None:
        return [replace(pair, unscored=unscored.get(pair.recording)) for pair in pairs]
    recordings = [pair.recording for pair in pairs]
    regions = spelled_as(recordings, regions)
    if len(regions) == len(pairs) == 1:
        regions = dict(zip(recordings, regions.values(), strict=True))
    _check_uem_ids(regions, recordings)
    no_time = np.zeros((0, 2), np.int64)
    return [
        replace(pair, regions=regions.get(pair.recording, no_time), unscored=unscored.get(pair.recording))
        for pair in pairs
    ]


def _check_uem_ids(uem_ids: Collection[str], recordings: list[str]) -> None:
    if not any(recording in uem_ids for recording in recordings):
        raise DataError(f"the UEM lists {describe_recordings(uem_ids)}, and none of {describe_recordings(recordings)}")
    unlisted = {recording.casefold(): recording for recording in recordings if recording not in uem_ids}
    for uem_id in sorted(set(uem_ids) - set(recordings)):
        if meant := unlisted.get(uem_id.casefold()):
            raise DataError(f"the UEM lists {quote(uem_id)}, where the reference has {quote(meant)}")


def is_one_recording(transcript: Transcript) -> bool:
    """A single file with a single recording pairs with another whatever their ids. A folder never does."""
    return [origin.path for origin in origins_of(transcript)] == [transcript.path]


def sides_of(
    transcript: Transcript,
    *,
    offset: int | None = None,
    speaker_map: Mapping[str, str] | None = None,
    max_pause: int | None = None,
) -> dict[str, Side]:
    check_is_speech(transcript.path, transcript.format)
    check_recording_count(transcript.path, len(transcript.recordings))
    frame = transcript.frame
    labels, codes = _coded(frame["speaker"])
    start, end = _times(frame)
    untimed = _recordings_with(frame, frame["timing"] == "none")
    estimated = _recordings_with(frame, frame["timing"] == "estimated")
    worded = _recordings_with(frame, frame["text"] != "")
    texts, word_times = [""] * len(frame), []
    if worded:
        texts = frame["text"].to_list()
        if frame["words"].list.len().sum():
            word_times = _word_times(frame)
    findings = defaultdict(list)
    for finding in transcript.findings:
        findings[finding.path].append(finding)
    rows_of = rows_by_recording(frame)
    turns = _word_turns(frame, max_pause) if worded else {}
    sides = {}
    for id_, origin in zip(transcript.recordings, origins_of(transcript), strict=True):
        rows = rows_of.get(id_, slice(0, 0))
        speaker_codes = np.bincount(codes[rows]).nonzero()[0]
        span_marks = []
        if origin.nist_marks.spans:
            span_marks = list(origin.nist_marks.of_spans(frame[rows].select("speaker", "start", "end", "text").rows()))
        speech = Speech(
            labels=[labels[code] for code in speaker_codes.tolist()],
            speaker=speaker_codes.searchsorted(codes[rows]),
            start=start[rows],
            end=end[rows],
            texts=texts[rows],
            words={index: words for index, words in enumerate(word_times[rows]) if words},
            choices={index: marks.choices for index, marks in enumerate(span_marks) if marks.choices},
            word_turns=turns.get(id_),
        )
        sides[id_] = Side(
            speech=shifted(speech, offset or 0),
            findings=findings[origin.path],
            path=origin.path,
            has_no_place_for_words=origin.format == "rttm",
            lacks_words=id_ in rows_of and id_ not in worded,
            lacks_times=id_ in untimed,
            has_estimates=id_ in estimated,
            has_clock_times=origin.has_clock_times,
            offset=offset,
            names={str(label): str(name) for label, name in (speaker_map or {}).items()},
            marks=origin.nist_marks,
            segment_channels=[marks.channel for marks in span_marks],
        )
    return sides


def _times(frame: pl.DataFrame) -> list[Array]:
    """The starts and the ends, with 0 where there is none."""
    return [(times.fill_null(0) if times.has_nulls() else times).to_numpy() for times in (frame["start"], frame["end"])]


def _recordings_with(frame: pl.DataFrame, is_member: pl.Series) -> set[str]:
    return set(frame["recording"].filter(is_member).unique().to_list()) if is_member.any() else set()


def check_is_speech(path: str, format: str) -> None:
    if format == "uem":
        raise UsageError(f"{printable(path)} is a UEM, which holds no speech; give it as {option('uem')}")


def check_recording_count(path: str, count: int) -> None:
    if count > MOST_RECORDINGS:
        message = f"there are {count:,} recordings, and the limit is {MOST_RECORDINGS:,}; score them in parts"
        raise refusal(path, "input-limit", message)


def stretches_of(frame: pl.DataFrame) -> dict[str, Array]:
    """Each recording's rows of start and end."""
    if frame.is_empty():
        return {}
    frame = frame.sort("recording", "start", "end")
    times = frame.select("start", "end").to_numpy()
    return {id_: times[rows] for id_, rows in rows_by_recording(frame).items()}


def region_digest(regions: Mapping[str, Array] | None) -> str:
    if regions is None:
        return "all"
    text = repr({id_: stretches.tolist() for id_, stretches in regions.items()})
    return "uem-" + hashlib.sha256(text.encode()).hexdigest()[:12]


def reference_digest(transcripts: Iterable[Transcript]) -> str:
    """A digest of who says what and when, whatever the files' names and formats."""
    content = hashlib.sha256()
    for transcript in transcripts:
        for rows in transcript.frame["speaker", "start", "end", "text"], transcript.unscored["start", "end"]:
            if not rows.is_empty():
                rows.write_csv(text := io.BytesIO(), include_header=False)
                content.update(text.getbuffer())
        for origin in origins_of(transcript):
            if _bear_on_words(origin.nist_marks):
                content.update(_marks_text(origin.nist_marks).encode())
    return content.hexdigest()[:16]


def digest_of_each_in_turn(references: Transcript) -> str:
    """The `reference_digest` of the recordings, each as a transcript of its own."""
    if references.unscored.is_empty() and not any(_bear_on_words(own.nist_marks) for own in origins_of(references)):
        return reference_digest([references])
    return reference_digest(map(references.select, references.recordings))


def _bear_on_words(marks: NistMarks) -> bool:
    return bool(marks.has_choices or marks.unscored_by_channel)


def _marks_text(marks: NistMarks) -> str:
    wordings = [alternations_text(span.choices) for alike in marks.spans.values() for span in alike if span.choices]
    return ascii((sorted(wordings), sorted(map(sorted, marks.unscored_by_channel.values()))))


def describe_recordings(ids: Collection[str]) -> str:
    if not ids:
        return counted(0, "recording")
    if len(ids) == 1:
        return f"the recording {listing(ids)}"
    if len(ids) <= _MOST_LISTED:
        return f"the recordings {listing(ids)}"
    return f"the recordings {listing(list(ids)[:_MOST_LISTED])}, of {len(ids):,} in all"


def rows_by_recording(frame: pl.DataFrame) -> dict[str, slice]:
    rows, start = {}, 0
    for length, id_ in frame["recording"].rle().struct.unnest().iter_rows():
        rows[id_] = slice(start, start + length)
        start += length
    return rows


def _word_turns(frame: pl.DataFrame, max_pause: int | None) -> dict[str, Speech]:
    if max_pause is None or (turns := word_turns(frame, max_pause)) is None:
        return {}
    labels, codes = _coded(turns["speaker"])
    start, end = _times(turns)
    by_recording = {}
    for id_, rows in rows_by_recording(turns).items():
        heard, speaker = np.unique(codes[rows], return_inverse=True)
        names = [labels[code] for code in heard.tolist()]
        by_recording[id_] = Speech(labels=names, speaker=speaker, start=start[rows], end=end[rows])
    return by_recording


def _coded(speakers: pl.Series) -> tuple[list[str | None], Array]:
    """The labels in order, with None last, and each row's index into them."""
    labels = sorted(label for label in speakers.unique().to_list() if label is not None)
    codes = speakers.cast(pl.Enum(labels)).to_physical()
    if codes.has_nulls():
        codes = codes.cast(pl.Int64).fill_null(len(labels))
    return [*labels, None], codes.to_numpy().astype(np.int64)


def _word_times(frame: pl.DataFrame) -> list[list[TimedText] | None]:
    """For each span, its words if they spell it out in full. Elsewhere the span's own times must serve."""
    counts = frame["words"].list.len().fill_null(0)
    words = frame["words"].filter(counts > 0).explode().struct.unnest()
    texts, starts, ends = (words[column].to_list() for column in ("text", "start", "end"))
    timed = list(zip(texts, starts, ends, strict=True))
    edges = pairwise([0, *counts.cum_sum().to_list()])
    return [
        timed[first:last] if first < last and " ".join(texts[first:last]) == text else None
        for text, (first, last) in zip(frame["text"].to_list(), edges, strict=True)
    ]
