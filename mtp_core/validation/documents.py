"""A document as validation needs it, whether it came as a path, a stream, bytes or parsed JSON."""

import codecs
import io
import json
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias

from mtp_core.base.files import MAX_BYTES, TOO_LARGE, PathLike, read_limited, real_path
from mtp_core.base.json_values import JsonPath
from mtp_core.validation.findings import Fault
from mtp_core.validation.json_text import Parsed, Unparsable, decode, parse_bytes, too_deep
from mtp_core.validation.oddities import Oddities, TooDeep, find_oddities
from mtp_core.validation.positions import locate


class ByteReader(Protocol):
    """A binary stream that is not a `typing.IO`, such as a `GzipFile` or the body of an HTTP response."""

    def read(self, size: int, /) -> bytes: ...


class GeneratedModel(Protocol):
    """A pydantic model of `mtp_models`."""

    def to_document(self) -> Mapping[str, object]: ...


DocumentSource: TypeAlias = (
    PathLike | bytes | bytearray | IO[Any] | ByteReader | Mapping[str, object] | Sequence[object] | GeneratedModel
)
"""A path, bytes, an open file, parsed JSON (a TypedDict too) or a generated model. A string is always a path."""


@dataclass(kw_only=True)
class Document:
    name: str | None = None
    file: Path | None = None
    folder: Path
    data: bytes | None = None
    """The bytes that were read, if the document came as text."""
    value: Any = None
    failure: Unparsable | None = None
    faults: list[Fault] = field(default_factory=list)
    oddities: Oddities = field(default_factory=Oddities)
    non_json_numbers: list[JsonPath] = field(default_factory=list)
    """Where NaN or Infinity stands. Unlike an overflow, that is a fault even in an unknown member."""
    lines: list[tuple[int, bytes]] | None = None
    """For JSON Lines, the number and the bytes of each item's line."""

    def places(self, paths: Collection[JsonPath]) -> dict[JsonPath, tuple[int, int]]:
        """The line and column of each path. A document that did not come as text has none."""
        if self.data is None or not paths:
            return {}
        if self.lines is None:
            return locate(decode(self.data), paths)
        return {path: _place_in_line(self.lines, path) for path in paths}


def read_document(source: Any, base_dir: PathLike | None = None) -> Document:
    """Read the source. Only an OSError is raised; damage is recorded in `failure`."""
    if isinstance(source, str | os.PathLike):
        file = real_path(source) if os.path.isfile(source) else None
        with open(source, "rb") as stream:
            document = _read_bytes(read_limited(stream), base_dir or (file.parent if file else None))
        return replace(document, name=os.fspath(source), file=file)
    if isinstance(source, io.TextIOBase):
        return _read_bytes(source.read(MAX_BYTES + 1).encode(errors="surrogatepass"), base_dir)
    if hasattr(source, "read"):
        return _read_bytes(read_limited(source), base_dir)
    if isinstance(source, bytes | bytearray):
        return _read_bytes(bytes(source), base_dir)
    return read_value(source.to_document() if hasattr(source, "to_document") else source, base_dir)


def read_value(value: Any, base_dir: PathLike | None = None) -> Document:
    """A document from parsed JSON. Here a string is a value, not a path."""
    document = Document(folder=real_path(base_dir or "."))
    try:
        _take(document, Parsed(value, has_constants=True))
        if document.oddities.has_foreign_types:
            # Tuples, enumerations and the like count as the JSON that they would be saved as.
            _take(document, Parsed(json.loads(json.dumps(value)), has_constants=True))
    except (TooDeep, RecursionError):
        document.failure = too_deep("")
    except (TypeError, ValueError) as error:
        document.failure = Unparsable("json-syntax", f"the value cannot be written as JSON: {error}")
    return document


def as_json_lines(document: Document) -> Document:
    """The document as the list of its lines. A line that cannot be read is a fault, and null in the list."""
    # A zero byte means UTF-16 or binary, which the failure of the whole file already says.
    if document.data is None or isinstance(document.value, list) or b"\0" in document.data[:1024]:
        return document
    numbered = enumerate(document.data.removeprefix(codecs.BOM_UTF8).splitlines(), 1)
    lines = [(number, line) for number, line in numbered if line.strip()]
    log = Document(name=document.name, file=document.file, folder=document.folder, data=document.data, value=[])
    for index, (_, line) in enumerate(lines):
        own = Document(folder=log.folder)
        try:
            _take(own, parse_bytes(line))
        except (TooDeep, Unparsable) as error:
            failure = error if isinstance(error, Unparsable) else too_deep("")
            message = failure.message.replace("the file", "the line").replace("a file holds", "a line holds")
            own.faults = [Fault(failure.rule, (), message)]
        log.value.append(own.value)
        log.faults += (fault._replace(path=(index, *fault.path)) for fault in own.faults)
        log.non_json_numbers += ((index, *path) for path in own.non_json_numbers)
        log.oddities.not_finite += ((index, *path) for path in own.oddities.not_finite)
        log.oddities.surrogates += ((index, *path) for path in own.oddities.surrogates)
    return replace(log, lines=lines) if lines else document


def _place_in_line(lines: list[tuple[int, bytes]], path: JsonPath) -> tuple[int, int]:
    number, line = lines[int(path[0]) if path else 0]
    return number, locate(decode(line), [path[1:]])[path[1:]][1] if path[1:] else 1


def _read_bytes(data: bytes | None, base_dir: PathLike | None) -> Document:
    document = Document(folder=real_path(base_dir or "."), data=data)
    if data is None or len(data) > MAX_BYTES:
        return replace(document, failure=Unparsable("input-limit", f"the file {TOO_LARGE}"))
    try:
        _take(document, parse_bytes(data))
    except TooDeep:
        document.failure = too_deep(decode(data))
    except Unparsable as failure:
        document.failure = failure
    return document


def _take(document: Document, parsed: Parsed) -> None:
    document.value, document.oddities = parsed.value, Oddities() if parsed.is_plain else find_oddities(parsed.value)
    document.non_json_numbers = document.oddities.not_finite if parsed.has_constants else []
    message = "holds half of a UTF-16 surrogate pair, as when text is cut inside an emoji; remove or complete it"
    surrogates = dict.fromkeys(document.oddities.surrogates)
    document.faults = [*parsed.repeated_keys, *(Fault("lone-surrogate", path, message) for path in surrogates)]
