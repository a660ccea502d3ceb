"""Choosing a format by a file's content, and telling a damaged transcript from a foreign file that looks like one.

Some formats are detected by keys that other JSON has too, such as `segments` or `status`. Such a file is taken for the
format if it has a surer sign as well, or if some of it can be read. A table of bare numbers has the columns of
NIST's formats, and is taken for one only if all of it can be read.
"""

import re
from collections.abc import Callable
from typing import Any

from mtp_core.base.findings import InvalidInput, refusal
from mtp_core.base.options import option
from mtp_core.base.wording import listing, quote
from mtp_core.transcripts.draft import Draft, Place
from mtp_core.transcripts.failed_jobs import UNFINISHED_STATUS
from mtp_core.transcripts.formats import FORMATS, JSON, whisper
from mtp_core.transcripts.json_rows import has_all, has_any, has_number, values_at
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage

_COLUMN_FORMATS = ("stm", "ctm", "uem")
_NUMBERS = re.compile(r"[-+.\deE\s]+")


def detect_format(source: Source) -> str:
    if FORMATS["parquet"].detect(source):
        return "parquet"
    whisper.decode_split_tokens(source)
    resembled = None
    for name, format_ in FORMATS.items():
        if (format_.media_type == JSON) == source.is_json and format_.detect(source):
            if not _is_lookalike(source, name):
                return name
            if not source.is_json:
                raise _unknown(source, _hint(name))
            resembled = resembled or name
    if source.is_json:
        raise _unknown_json(source, resembled)
    for name, format_ in FORMATS.items():
        if format_.suffix == source.suffix:
            return name
    if not source.head:
        raise refusal(source.path, "damaged", "the file is empty")
    if said := re.search(r"<Error>.*?<Message>([^<]*)", source.text[:2000], re.DOTALL):
        raise _service_error(source, said[1])
    if source.suffix == ".txt":
        message = "this is no prose, for it holds time stamps or markup, nor a layout that mtp knows"
        raise refusal(
            source.path,
            "unknown-format",
            f"{message}; {option('format', 'text', flag='--from')} would read all of it as speech",
        )
    if source.suffix == ".json":
        source.document  # noqa: B018 - says where the JSON breaks
    as_prose = option("format", "text", flag="--from")
    raise _unknown(source, f"name the format with {option('format', flag='--from')}, which for prose is {as_prose}")


def _unknown(source: Source, advice: str) -> InvalidInput:
    return refusal(source.path, "unknown-format", f"this is no transcript format that mtp knows; {advice}")


def _hint(resembled: str) -> str:
    return f"if it should be {quote(resembled)}, {option('format', resembled, flag='--from')} says what is wrong"


def _unknown_json(source: Source, resembled: str | None) -> InvalidInput:
    members = source.members
    error = members.get("error") or members.get("errors") or members.get("message") or members.get("Message")
    if error and isinstance(error, list):
        error = error[0]  # GraphQL lists its errors.
    if error and isinstance(error, dict):
        return _service_error(source, error.get("message", error))
    if error:
        return _service_error(source, error)
    statuses = list(values_at(members, "job/status"))
    if members.keys() & {"id", "self", "text"}:
        statuses.append(members.get("status"))
    for status in statuses:
        if isinstance(status, str) and UNFINISHED_STATUS.fullmatch(status):
            message = f"the job's status is {quote(status)}, so it holds no transcript"
            return refusal(source.path, "unfinished", message)
    shape = "JSON"
    if members:
        shape = f"an object with {listing(list(members)[:5])}"
    message = f"this is {shape}, which is no transcript format that mtp knows"
    if resembled:
        message += f"; {_hint(resembled)}"
    return refusal(source.path, "unknown-format", message)


def _service_error(source: Source, message: object) -> InvalidInput:
    return refusal(source.path, "unfinished", f"this is a service's error, not a transcript: {quote(message)}")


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


def _is_lookalike(source: Source, format_name: str) -> bool:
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
