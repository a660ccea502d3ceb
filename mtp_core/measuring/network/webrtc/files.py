"""Telling a file of WebRTC statistics from others, and reading it."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from mtp_core.base.decoding import file_text
from mtp_core.base.files import MAX_BYTES, TOO_LARGE, read_limited
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.measuring.network.webrtc.getstats import read_log
from mtp_core.measuring.network.webrtc.internals import SAMPLES_KEPT, read_dump
from mtp_core.measuring.network.webrtc.stats import STREAM_TYPES, CallStats
from mtp_core.transcripts.times import Damage
from mtp_core.validation.json_text import TOO_DEEP, Unparsable, parse_text, read_integer

_GZIP = b"\x1f\x8b"
_OPENING_BYTES = 2**20
_OPENING = re.compile(
    rb'"PeerConnections"\s*:|^RTCStatsDump'
    rb'|"type\\?"\s*:\s*\\?"(?:(?:remote-)?(?:in|out)bound-rtp|ssrc|candidate-pair|peer-connection|media-source)\\?"'
)
_BEFORE_FIRST_VALUE = re.compile(r"\s*(?:RTCStatsDump\s*)?")
_BETWEEN_VALUES = re.compile(r"[\s,\x1e]*")


def is_webrtc_stats(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    if opening.startswith(_GZIP):
        try:
            opening = zlib.decompressobj(wbits=31).decompress(opening, _OPENING_BYTES)
        except zlib.error:
            return "webrtc" in path.name.lower()  # If so, the reader says what is wrong with it.
    return bool(_OPENING.search(opening.replace(b"\0", b"")))


def read_stats(path: Path, unit_s: float | None, encoding: str | None, findings: list[Finding]) -> CallStats:
    """Read a dump of `webrtc-internals` or a log of `getStats()`. Warnings go into `findings`."""
    text = file_text(_unpacked(path), str(path), encoding)
    values = _json_values(text, str(path), findings)
    try:
        first = next(values, (1, None))
        if isinstance(first[1], dict) and "PeerConnections" in first[1]:
            if second := next(values, None):
                raise refusal(str(path), "damaged", "more follows the end of the dump; keep one to a file", second[0])
            return _read_dump(first[1], str(path), findings)
        return read_log(chain([first], values), str(path), unit_s)
    except RecursionError:
        raise refusal(str(path), "input-limit", f"the file {TOO_DEEP}") from None


def _read_dump(dump: dict[str, Any], path: str, findings: list[Finding]) -> CallStats:
    try:
        objects = read_dump(dump)
    except Damage as damage:
        raise InvalidInput([Finding(severity="error", rule="damaged", path=path, message=str(damage))]) from None
    streams = [stats_object for stats_object in objects if stats_object.type in STREAM_TYPES]
    is_full = any(len(samples) == SAMPLES_KEPT for stream in streams for samples in stream.numbers.values())
    if is_full:
        message = (
            f"Chrome keeps only the last {SAMPLES_KEPT:,} samples, so throughput, jitter, round-trip time and "
            "outages may cover only the end of the call"
        )
        findings.append(Finding(rule="incomplete-stats", path=path, message=message))
    return CallStats(objects, has_start=not is_full)


def _unpacked(path: Path) -> bytes:
    with path.open("rb") as file:
        data = read_limited(file)
    if data and data.startswith(_GZIP):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise refusal(str(path), "damaged", "the gzip file is damaged or was cut short") from None
    if data is None or len(data) > MAX_BYTES:
        raise refusal(str(path), "input-limit", f"the file {TOO_LARGE}")
    return data


def _json_values(text: str, path: str, findings: list[Finding]) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line, whether there is one value, one on each line, or several that are indented."""
    decoder = json.JSONDecoder(parse_int=read_integer)
    text = text.rstrip()
    start = first = _end_of(_BEFORE_FIRST_VALUE, text, 0)
    line = 1 + text.count("\n", 0, start)
    while start < len(text):
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError:
            error = _syntax_error(text[start:], path, line)
            # A logger that is stopped leaves half a line.
            if start > first and "\n" not in text[start:] and str(error).endswith("cut short"):
                message = "the last line was cut off, and is skipped"
                findings.append(Finding(rule="cut-short", path=path, line=line, message=message))
                return
            raise error from None
        yield line, value
        next_start = _end_of(_BETWEEN_VALUES, text, end)
        line += text.count("\n", start, next_start)
        start = next_start


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    assert match  # Both patterns match an empty text.
    return match.end()


def _syntax_error(text: str, path: str, first_line: int) -> InvalidInput:
    try:
        parse_text(text)
    except Unparsable as failure:
        return refusal(path, "damaged", failure.message, first_line + text.count("\n", 0, failure.offset))
    return refusal(path, "damaged", "this is not JSON", first_line)
