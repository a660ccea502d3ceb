"""Telling a damaged transcript from a foreign file that only looks like one.

Some formats are detected by keys that other JSON has too, such as `segments` or `status`. Such a file is taken for the
format if it has a surer sign as well, or if some of it can be read. A table of bare numbers has the columns of
NIST's formats, and is taken for one only if all of it can be read.
"""

import re
from collections.abc import Callable
from typing import Any

from mtp_core.base.notices import InvalidInput
from mtp_core.transcripts.draft import Draft, Place
from mtp_core.transcripts.formats import FORMATS
from mtp_core.transcripts.json_paths import has_all, has_any, has_number, values_at
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage

_COLUMN_FORMATS = ("stm", "ctm", "uem")
_NUMBERS = re.compile(r"[-+.\deE\s]+")


def _is_granola(json: Any) -> bool:
    is_segments = has_all(json, "start_timestamp", "end_timestamp", "source")
    return is_segments or has_any(json, "transcript/speaker/source") or has_all(json, "id", "summary_text")


def _is_deepgram(json: Any) -> bool:
    is_result = has_any(json, "results/channels/alternatives", "results/utterances/transcript")
    return is_result or (has_any(json, "err_code", "request_id") and not has_any(json, "results"))


def _is_amazon(json: Any) -> bool:
    is_result = has_any(json, "results/items/alternatives", "results/transcripts/transcript")
    return is_result or has_any(json, "TranscriptionJob") or has_all(json, "jobName", "accountId")


def _is_nemo(json: Any) -> bool:
    return has_number(json, "words/start_time") or has_all(json, "session_id", "speaker_count", "status")


def _is_assemblyai(json: Any) -> bool:
    has_times = any(
        has_number(json, f"{key}start") and has_any(json, f"{key}text") for key in ("utterances/", "words/")
    )
    return has_times or has_all(json, "audio_url", "status", "text") or isinstance(json, list)


def _is_whisper(json: Any) -> bool:
    has_segments = has_number(json, "segments/start") and has_any(json, "segments/text")
    return has_segments or has_any(json, "segments/avg_logprob", "word_segments") or has_number(json, "words/start")


def _is_seglst(json: Any) -> bool:
    if has_any(json, "words"):
        return has_any(json, "session_id") and any(isinstance(words, str) for words in values_at(json, "words"))
    return has_all(json, "session_id", "start_time", "speaker")


_SURE_SIGNS: dict[str, Callable[[Any], bool]] = {
    "meet-entries": lambda json: has_any(json, "transcriptEntries") or has_all(json, "participant", "text"),
    "granola": _is_granola,
    "deepgram": _is_deepgram,
    "amazon": _is_amazon,
    "nemo": _is_nemo,
    "assemblyai": _is_assemblyai,
    "whisper-cpp": lambda json: has_any(json, "transcription/offsets"),
    "whisper": _is_whisper,
    "seglst": _is_seglst,
    "rows": lambda json: (
        any(has_number(json, key) for key in ("start", "startMs", "start_ms", "start_time"))
        or has_any(json, "audio_filepath")
    ),
}


def is_lookalike(source: Source, format_name: str) -> bool:
    """For a file that the format's `detect` accepts."""
    if format_name in _COLUMN_FORMATS and source.suffix != FORMATS[format_name].suffix and _is_numbers(source):
        return _fails(_Trial(source, "trial", lenient=True), format_name)
    if format_name in ("srt", "sbv") and source.suffix in (".csv", ".tsv"):
        return _fails(_TrialUntilSpeech(source, "trial", lenient=True), format_name)
    if format_name in _SURE_SIGNS and not _SURE_SIGNS[format_name](source.json):
        return _fails(_TrialUntilSpeech(source, "trial", lenient=True), format_name)
    return False


def _is_numbers(source: Source) -> bool:
    return all(map(_NUMBERS.fullmatch, source.head))


def _fails(trial: "_Trial", format_name: str) -> bool:
    try:
        FORMATS[format_name].read(trial)
    except _HasSpeech:
        return False
    except (Damage, InvalidInput):
        return True
    return trial.is_damaged


class _HasSpeech(Exception):
    """Ends a trial, so that a sound file is not read twice."""


class _Trial(Draft):
    is_damaged = False

    def damage(self, place: Place, message: str, rule: str = "damaged") -> None:
        self.is_damaged = True


class _TrialUntilSpeech(_Trial):
    def add(self, *arguments: Any, **options: Any) -> None:
        super().add(*arguments, **options)
        if self.spans:
            raise _HasSpeech
