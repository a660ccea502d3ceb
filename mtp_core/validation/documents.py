"""A document as validation needs it, whether it came as a path, a stream, bytes or parsed JSON."""

import io
import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mtp_core.files import MAX_BYTES, TOO_LARGE, PathLike, read_limited, real_path
from mtp_core.validation.findings import Fault, JsonPath
from mtp_core.validation.json_text import Parsed, Unparsable, decode, parse_bytes, too_deep
from mtp_core.validation.oddities import Oddities, TooDeep, find_oddities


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
