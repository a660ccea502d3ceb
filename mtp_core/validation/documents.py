"""A document as validation needs it, whether it came as a path, a stream, bytes or parsed JSON."""

import codecs
import io
import json
import os
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.files import MAX_BYTES, TOO_LARGE, PathLike, read_limited, real_path
from mtp_core.base.json_values import JsonPath
from mtp_core.validation.json_text import Parsed, Unparsable, decode, parse_bytes, too_deep
from mtp_core.validation.non_json_values import Oddities, TooDeep, find_oddities
from mtp_core.validation.positions import locate
from mtp_core.validation.results import Fault


class ByteReader(Protocol):
    """A binary stream that is not a `typing.IO`, such as a `GzipFile` or the body of an HTTP response."""

    def read(self, size: int, /) -> bytes: ...

    def fileno(self) -> int: ...


class GeneratedModel(Protocol):
    """A pydantic model of `mtp_models`."""

    def to_document(self) -> Mapping[str, object]: ...


DocumentSource: TypeAlias = (
    PathLike | bytes | bytearray | IO[Any] | ByteReader | Mapping[str, object] | Sequence[object] | GeneratedModel
)
"""A path, bytes, an open file, parsed JSON (a TypedDict too) or a generated model. A string is always a path."""


@dataclass(kw_only=True)
class Document:
    """What was read from a source, and what is already known to be wrong with it."""

    name: str | None = None
    file: Path | None = None
    base_dir: Path | None = None
    """Where the relative paths in the document start. Input from memory has none, unless the caller gives it."""
    data: bytes | None = None
    """The bytes that were read, if the document came as text."""
    value: Any = None
    failure: Unparsable | None = None
    """Why no value could be read."""
    faults: list[Fault] = field(default_factory=list)
    """Faults found while reading, such as a repeated key."""
    oddities: Oddities = field(default_factory=Oddities)
    non_json_numbers: list[JsonPath] = field(default_factory=list)
    """The paths of NaN and Infinity. Unlike an overflow, these are faults even in an unknown member."""
    lines: list[tuple[int, bytes]] | None = None
    """For JSON Lines, the number and the bytes of each item's line."""

    @property
    def folder(self) -> Path:
        """`base_dir`, for a document that is known to have one."""
        if self.base_dir is None:
            raise UsageError("a document from memory has no folder; give its path")
        return self.base_dir

    def places(self, paths: Collection[JsonPath]) -> dict[JsonPath, tuple[int, int]]:
        """The line and column of each path. A document that did not come as text has none."""
        if self.data is None or not paths:
            return {}
        if self.lines is None:
            return locate(decode(self.data), paths)
        return _places_in_lines(self.lines, paths)


def read_document(source: DocumentSource, base_dir: PathLike | None = None) -> Document:
    """Read the source. Only an OSError is raised; damaged content is recorded in `failure`."""
    if isinstance(source, str | os.PathLike):
        return _read_file(source, base_dir)
    if isinstance(source, io.TextIOBase):
        return _read_bytes(source.read(MAX_BYTES + 1).encode(errors="surrogatepass"), base_dir)
    if hasattr(source, "read"):
        return _read_bytes(read_limited(cast(IO[bytes], source)), base_dir)
    if isinstance(source, bytes | bytearray):
        return _read_bytes(bytes(source), base_dir)
    if hasattr(source, "to_document"):
        return read_value(source.to_document(), base_dir)
    return read_value(source, base_dir)


def read_value(value: Any, base_dir: PathLike | None = None) -> Document:
    """A document from parsed JSON. Here a string is a value, not a path."""
    document = Document(base_dir=_real(base_dir))
    try:
        _set_value(document, Parsed(value, has_constants=True))
        if document.oddities.has_foreign_types:
            # Tuples, enumerations, models and the like count as the JSON that they would be saved as.
            _set_value(document, Parsed(json.loads(json.dumps(value, default=_as_json)), has_constants=True))
    except (TooDeep, RecursionError):
        document.failure = too_deep("")
    except (TypeError, ValueError) as error:
        document.failure = Unparsable("json-syntax", f"the value cannot be written as JSON: {error}")
    return document


def _as_json(value: object) -> object:
    if hasattr(value, "to_document"):
        return value.to_document()
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


def _real(folder: PathLike | None) -> Path | None:
    return None if folder is None else real_path(folder)


def as_json_lines(document: Document, limit: int) -> Document:
    """The document as a list with one item per line. An unreadable line gives a fault, and null in the list.

    The reading ends once more than `limit` lines hold no object, since each of those is an error.
    """
    if document.data is None or isinstance(document.value, list):
        return document
    # A zero byte means UTF-16 or binary, which the failure of the whole file already says.
    if b"\0" in document.data[:1024]:
        return document
    numbered = enumerate(document.data.removeprefix(codecs.BOM_UTF8).splitlines(), 1)
    lines = [(number, line) for number, line in numbered if line.strip()]
    if not lines:
        return document

    log = Document(name=document.name, file=document.file, data=document.data, value=[], lines=lines)
    bad_lines = 0
    for index, (_, line) in enumerate(lines):
        item = _read_line(line)
        log.value.append(item.value)
        log.faults += (fault._replace(path=(index, *fault.path)) for fault in item.faults)
        log.non_json_numbers += ((index, *path) for path in item.non_json_numbers)
        log.oddities.not_finite += ((index, *path) for path in item.oddities.not_finite)
        log.oddities.surrogates += ((index, *path) for path in item.oddities.surrogates)
        bad_lines += not isinstance(item.value, dict)
        if bad_lines > limit:
            break
    return log


def _read_line(line: bytes) -> Document:
    item = Document()
    try:
        _set_value(item, parse_bytes(line))
    except TooDeep:
        item.faults = [_line_fault(too_deep(""))]
    except Unparsable as failure:
        item.faults = [_line_fault(failure)]
    return item


def _line_fault(failure: Unparsable) -> Fault:
    message = failure.message.replace("the file", "the line").replace("a file holds", "a line holds")
    return Fault(failure.rule, (), message)


def _places_in_lines(lines: list[tuple[int, bytes]], paths: Collection[JsonPath]) -> dict[JsonPath, tuple[int, int]]:
    places = {}
    inside_line: dict[int, list[JsonPath]] = defaultdict(list)
    for path in paths:
        index = int(path[0]) if path else 0
        places[path] = lines[index][0], 1
        if len(path) > 1:
            inside_line[index].append(path[1:])
    for index, paths_in_line in inside_line.items():
        number, line = lines[index]
        for path, (_, column) in locate(decode(line), paths_in_line).items():
            places[(index, *path)] = number, column
    return places


def _read_file(path: PathLike, base_dir: PathLike | None) -> Document:
    file = None
    folder = Path()  # A pipe has a path too, but no folder of its own.
    if os.path.isfile(path):
        file = real_path(path)
        folder = file.parent
    with open(path, "rb") as stream:
        document = _read_bytes(read_limited(stream), base_dir or folder)
    return replace(document, name=os.fspath(path), file=file)


def _read_bytes(data: bytes | None, base_dir: PathLike | None) -> Document:
    document = Document(base_dir=_real(base_dir), data=data)
    if data is None or len(data) > MAX_BYTES:
        return replace(document, failure=Unparsable("input-limit", f"the file {TOO_LARGE}"))
    try:
        _set_value(document, parse_bytes(data))
    except TooDeep:
        document.failure = too_deep(decode(data))
    except Unparsable as failure:
        document.failure = failure
    return document


def _set_value(document: Document, parsed: Parsed) -> None:
    """Give the document its value, with the oddities and faults that the value holds."""
    if not parsed.is_plain:
        document.oddities = find_oddities(parsed.value)  # First, so that a value that is too deep is not kept.
    document.value = parsed.value
    if parsed.has_constants:
        document.non_json_numbers = document.oddities.not_finite
    document.faults = list(parsed.repeated_keys)
    for path in dict.fromkeys(document.oddities.surrogates):
        message = "holds half of a UTF-16 surrogate pair, as when text is cut inside an emoji; remove or complete it"
        document.faults.append(Fault("lone-surrogate", path, message))
