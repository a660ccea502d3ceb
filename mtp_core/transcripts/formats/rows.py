"""A JSON list of `{id, text}` rows, with speakers and times where they are given; or of utterances and their audio."""

import re
from typing import Any

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, FrameSpan, Timing
from mtp_core.transcripts.failed_jobs import report_stop
from mtp_core.transcripts.json_rows import Row, roots, rows_of
from mtp_core.transcripts.recognition import decimal_time, final_results
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.time_units import correct_milliseconds
from mtp_core.transcripts.times import MILLISECOND, SECOND, Damage
from mtp_core.transcripts.utterances import (
    TextKeys,
    Utterance,
    add_reference,
    add_utterances,
    audio_key,
    id_key,
    is_audio_path,
    text_keys,
    warn_of_rival,
)

_TIME_KEYS = (
    ("startMs", "endMs", MILLISECOND),
    ("start_ms", "end_ms", MILLISECOND),
    ("start", "end", SECOND),
    ("start_time", "end_time", SECOND),
)
# A number under these keys could count anything, so only a time like `00:01:02` is read.
_CLOCK_KEYS = (("ts", "end_ts"), ("start_ts", "end_ts"), ("startTime", "endTime"), ("timestamp", "end_timestamp"))
_CLOCK = re.compile(r"\d{1,3}(?::[0-5]\d){1,2}(?:[.,]\d+)?")
_RECORDING_KEYS = ("recording", "session_id", "recording_id")
_NAME_KEYS = ("speaker_name", "speakerName", "speakerLabel", "username", "user_name", "userName")
_LIKE_A_SPEAKER = re.compile(r"speaker|spk|participant|user|author|talker|^(?:name|who|role|person)$", re.IGNORECASE)
_LIKE_A_TIME = re.compile(r"start|begin|offset|^time(?:stamps?)?$|^ts$", re.IGNORECASE)
_FINAL_KEYS = ("is_final", "isFinal", "final")
_INTERIM_KEYS = ("is_partial", "isPartial", "IsPartial", "partial", "is_interim", "isInterim", "interim")
_KIND_KEYS = ("type", "message_type", "event", "status")
_KIND = re.compile(r"(?:transcript[._]?)?(?:(final)|partial|interim)(?:[._]?transcript)?", re.IGNORECASE)


def detect(source: Source) -> bool:
    is_lhotse = source.has_rows_with("recording_id", "start", "duration")
    if source.has_rows_with("text") or is_lhotse or (source.is_json and source.json == []):
        return True
    try:
        return source.is_json and _audio_key(source.json) is not None
    except Damage:
        return True


def read(draft: Draft) -> None:
    audio, keys = _audio_key(draft.source.json), _text_keys(draft.source.json) or TextKeys("text", None)
    rows = roots(draft) if audio else rows_of(draft, draft.source.json)
    if audio:
        _read_utterances(draft, rows, audio, keys)
    else:
        if is_stream(draft.source.json):
            rows = _final_rows(rows)
        _read_spans(draft, rows, keys)
    warn_of_rival(draft, keys, ((row.path, row.members) for row in rows))
    if all(map(_may_count_milliseconds, rows)):
        correct_milliseconds(draft)
    if audio:
        return
    if not any(span.speaker for span in draft.spans):
        _warn_of_unread_key(rows, _LIKE_A_SPEAKER, "if it names the speaker, call it `speaker`")
    if all(span.start is None for span in draft.spans) and not any(row.get("timing") for row in rows):
        _warn_of_unread_key(rows, _LIKE_A_TIME, "if it is a time, give `start` and `end` in seconds")


def is_stream(json: Any) -> bool:
    """Whether the rows are a live product's, with interim results among them."""
    return any(_is_final(row) is not None for row in _first_rows(json))


def has_own_columns(row: JsonObject) -> bool:
    """Whether a row has a speaker, a time or a recording that is read here, but is not in mtp's live protocol."""
    speakers = ("speakerId", "speaker_id", "speaker_label", *_NAME_KEYS)
    starts = (start for start, _, _ in _TIME_KEYS if start != "start")
    has_clock = isinstance(row.get("start"), str) or any(_is_clock(row.get(start)) for start, _ in _CLOCK_KEYS)
    return "text" in row and (has_clock or any(key in row for key in (*speakers, *starts, *_RECORDING_KEYS)))


def _is_final(row: JsonObject) -> bool | None:
    """None if the row does not say."""
    for key in *_FINAL_KEYS, *_INTERIM_KEYS:
        if (flag := str(row.get(key)).lower()) in ("true", "false", "1", "0"):
            return (flag in ("true", "1")) == (key in _FINAL_KEYS)
    for key in _KIND_KEYS:
        if kind := _KIND.fullmatch(str(row.get(key))):
            return bool(kind[1])
    return None


def _final_rows(rows: list[Row]) -> list[Row]:
    """A later final revises one with the same id and start. A row with no text is some other event."""
    for row in rows:
        if row.get("error") or str(row.get("type")).lower() == "error":
            report_stop(row, row.get("error", "message", "text"))
    said = [row for row in rows if row.get("text") is not None and row.get("type") not in ("note", "error", "Error")]
    finals: dict[str, Row] = {}
    for row in final_results(said, lambda row: _is_final(row.members) is not False):
        start, id_ = row.get(*(start for start, _, _ in _TIME_KEYS)), row.get("id", "segment_id")
        if start is None:
            finals[repr(row.path)] = row
        else:
            finals[repr(row.members if id_ is None else (id_, start, row.get(*_RECORDING_KEYS)))] = row
    return list(finals.values())


def _read_spans(draft: Draft, rows: list[Row], keys: TextKeys) -> None:
    for row in rows:
        with draft.at(row.path):
            speaker, recording = _speaker(row), row.label(*_RECORDING_KEYS)
            timing = stated_timing(row.get("timing"))
            if "recording_id" in row.members and "duration" in row.members and row.get("text") is None:
                # Lhotse leaves out the text of a turn that is only for diarization.
                draft.add(speaker, *_times(row), "", recording=recording, id=row.label("id"), keep_wordless=True)
                continue
            (start, end), id_ = _times(row), row.label("id")
            draft.add(speaker, start, end, row.text(keys.text), recording=recording, timing=timing, id=id_)
            if keys.reference and row.get(keys.reference) is not None:
                said = row.text(keys.reference)
                add_reference(draft, FrameSpan(recording or draft.recording, speaker, start, end, said, timing, id_))


def _first_rows(json: Any) -> list[dict[str, Any]]:
    """One program wrote the rows, so the first rows show their keys. JSON Lines with one line are an object."""
    return [row for row in (json[:200] if isinstance(json, list) else [json]) if isinstance(row, dict)]


def _text_keys(json: Any) -> TextKeys | None:
    """A number under `prediction` is some other model's. A null there is a system's text that is missing."""
    members = (member for row in _first_rows(json) for member in row.items())
    return text_keys(dict.fromkeys(key for key, value in members if key == "text" or isinstance(value, str | None)))


def _audio_key(json: Any) -> str | None:
    """The key of each row's audio or id, if the rows are utterances."""
    rows = _first_rows(json)
    keys = dict.fromkeys(key for row in rows for key in row)
    if isinstance(json, dict) and "audio_filepath" not in keys:
        return None
    audio = audio_key(keys, [key for key in keys if any(is_audio_path(_path(row.get(key))) for row in rows[:10])])
    if not audio and (ids := id_key(rows)) and not (any(map(_is_of_a_meeting, keys)) or is_stream(json)):
        audio = ids
    if not audio or not (found := _text_keys(json)) or (found.text == "text" and keys.keys() & _RECORDING_KEYS):
        return None
    return audio


def _is_of_a_meeting(key: str) -> bool:
    return key in _RECORDING_KEYS or bool(_LIKE_A_SPEAKER.search(key) or _LIKE_A_TIME.search(key))


def _path(audio: object) -> object:
    """Hugging Face's audio column is an object."""
    if isinstance(audio, dict):
        return audio.get("path")
    return audio


def _read_utterances(draft: Draft, rows: list[Row], column: str, keys: TextKeys) -> None:
    utterances = []
    for row in rows:
        with draft.at(row.path):
            audio = row.child(column).text("path") if isinstance(row.get(column), dict) else row.text(column)
            start, end = _times(row)
            if start is None and row.get("offset") is not None and row.get("duration") is not None:
                start, end = row.time("offset"), row.time("offset") + row.time("duration")
            reference = row.text(keys.reference) if keys.reference and row.get(keys.reference) is not None else None
            text = row.text(keys.text)
            utterances.append(Utterance(row.path, audio, text, reference, _speaker(row), start, end, row.label("id")))
    add_utterances(draft, utterances, may_be_clips=not any("offset" in row.members for row in rows))


def _speaker(row: Row) -> str | None:
    names = (key for key in _NAME_KEYS if isinstance(row.members.get(key), str))
    return row.label("speakerId", "speaker_id", "speaker", "speaker_label") or row.label(*names)


def _warn_of_unread_key(rows: list[Row], pattern: re.Pattern[str], advice: str) -> None:
    """One program wrote the rows, so the first rows show their keys."""
    for row in rows[:10]:
        for key, value in row.members.items():
            if pattern.search(key) and value is not None and str(value).strip():
                row.draft.warn(row.path, "unread-key", f"{quote(key)} is not read; {advice}")
                return


def _may_count_milliseconds(row: Row) -> bool:
    """Whether the row's times are whole numbers, under keys that name no unit."""
    if row.get("startMs", "start_ms") is not None:
        return False
    times = map(row.get, ("start", "end", "start_time", "end_time", "duration", *(start for start, _ in _CLOCK_KEYS)))
    return all(time is None or str(time).isdecimal() for time in times)


def stated_timing(mark: object) -> Timing:
    """The mark that mtp writes on times that are not data. Any other value means nothing."""
    if mark == "estimated":
        return "estimated"
    if mark == "none":
        return "none"
    return "exact"


def _times(row: Row) -> tuple[int | None, int | None]:
    for start, end, unit in _TIME_KEYS:
        if unit == SECOND and _is_clock(row.get(start)):
            return _clock_times(row, start, end)
        if row.get(end) is not None:
            return row.time(start, unit), row.time(end, unit)
        if row.get(start) is None:
            continue
        if unit == SECOND and row.get("duration") is not None:
            return row.time(start), row.time(start) + row.time("duration")
        return row.time(start, unit), None
    for start, end in _CLOCK_KEYS:
        if _is_clock(row.get(start)):
            return _clock_times(row, start, end)
    return None, None


def _is_clock(value: object) -> bool:
    return isinstance(value, str) and bool(_CLOCK.fullmatch(value))


def _clock_times(row: Row, start: str, end: str) -> tuple[int, int | None]:
    first = decimal_time(row.get(start))
    if row.get(end) is not None:
        return first, decimal_time(row.get(end))
    return first, None
