"""Choosing a format by a file's content."""

import re

from mtp_core.base.notices import InvalidInput, refusal
from mtp_core.base.options import option
from mtp_core.base.wording import listing, quote
from mtp_core.transcripts.failures import UNFINISHED_STATUS
from mtp_core.transcripts.formats import FORMATS, JSON, whisper
from mtp_core.transcripts.json_paths import values_at
from mtp_core.transcripts.lookalikes import is_lookalike
from mtp_core.transcripts.source import Source


def detect_format(source: Source) -> str:
    if FORMATS["parquet"].detect(source):
        return "parquet"
    whisper.decode_split_tokens(source)
    resembled = None
    for name, format_ in FORMATS.items():
        if (format_.media_type == JSON) == source.is_json and format_.detect(source):
            if not is_lookalike(source, name):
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
