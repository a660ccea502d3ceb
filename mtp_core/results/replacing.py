"""Saving an output. It replaces only a file of its own kind, so a slip of the hand loses nothing."""

import io
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, permissions_of_files, read_limited, write_atomically
from mtp_core.base.wording import printable
from mtp_core.results.kinds import KINDS, kind_of_result
from mtp_core.validation.contracts import detect_contract

# What only mtp writes, by the kind of text. The first match counts.
_MARKS = {
    "page": r"\A<!doctype html>\n<html lang=\"en\">.{0,300}content=\"default-src 'none'; style-src 'unsafe-inline'",
    "JUnit file": r"\A<\?xml[^>]*>\s*<testsuites name=\"mtp ",
    "list of annotations": r"\A(::\w+ [^\n]*\n)*(mtp: [^\n]*\n)+\Z",
    "comment": r"\A\*\*(Passed|Failed): mtp ",
    "table of scores": r"^(- )?Settings: [^\n]*mtp:[0-9]",
    "table of notes": r"^(- )?Checker: [^\n]*mtp calibrate",
    "table of measurements": r"^(- )?Written by mtp [0-9][^\n]*\n\Z",
    "CSV of a result": r"\Asystem,(metric,scope,value|scope,key,metric|meeting,section,text),",
    "history": r"\A([^\n]*\n){0,2}(\| )?Result [ |]+Verdict ",
}


def save_output(path: Path, content: str | bytes, sources: Iterable[PathLike] = ()) -> None:
    """It is as private as the `sources`, which it may quote."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    _check_earlier(path, lambda earlier: _is_same_kind(earlier, data))
    write_atomically(path, data, permissions_of_files(sources))


def check_replaceable(path: Path, command: str, output_format: str) -> None:
    """Refuse now what `save_output` would refuse once the work was done and paid for."""
    kinds = {"json": [command], "junit": ["JUnit file"]}.get(output_format, list(_MARKS))
    _check_earlier(path, lambda earlier: _kind_of(earlier) in kinds)


def _check_earlier(path: Path, may_go: Callable[[bytes], bool]) -> None:
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as stream:
            earlier = read_limited(stream) or b""
        if not may_go(earlier):
            message = "exists, and is not an earlier output of this kind; remove it, or write to another file"
            raise UsageError(f"{printable(str(path))} {message}")


def _is_same_kind(earlier: bytes, content: bytes) -> bool:
    if kind := _kind_of(content):
        return _kind_of(earlier) == kind
    # A table of data is known by its columns. A release may add some at the end.
    old, new = _columns_of(earlier), _columns_of(content)
    return earlier == content or (len(old) > 2 and old == new[: len(old)])


def _kind_of(content: bytes) -> str | None:
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return next((kind for kind, mark in _MARKS.items() if re.search(mark, text, re.DOTALL | re.MULTILINE)), None)
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return f"rows of {list(value[0])[:3]}"
    contract = detect_contract(value)
    if any(kind.contract == contract for kind in KINDS):
        return kind_of_result(str(contract), value).command_of(value)
    return contract


def _columns_of(content: bytes) -> list[str]:
    if not content.startswith(b"PAR1"):
        return content.partition(b"\n")[0].decode("utf-8-sig", "replace").strip().split(",")
    import polars as pl

    try:
        return list(pl.read_parquet_schema(io.BytesIO(content)))
    except (pl.exceptions.PolarsError, OSError):
        return []
