"""From bytes to a JSON value, with the cause and the place when that fails."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import jiter

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import quote
from mtp_core.validation.findings import Fault

MAX_DEPTH = 200  # As in jiter, so that the two readers refuse the same documents.
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep, which is the limit"

_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_NUMBER_OUTLINE = bytes.maketrans(b"123456789E", b"000000000e")
_LARGE_EXPONENT = re.compile(rb"0e\+?000++(?![\w.\"])")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)


class Unparsable(Exception):
    """No value could be read. `offset` counts characters of `text`."""

    def __init__(self, rule: str, message: str, text: str = "", offset: int = 0) -> None:
        super().__init__(message)
        self.rule, self.message, self.text, self.offset = rule, message, text, offset


@dataclass(frozen=True)
class Parsed:
    value: Any
    repeated_keys: list[Fault] = field(default_factory=list)
    has_constants: bool = False
    """Whether the text holds NaN or Infinity, as opposed to a number that overflows."""
    is_plain: bool = False
    """Whether the value is known to hold no oddity, which saves a walk over all of it."""


def parse_bytes(data: bytes) -> Parsed:
    try:
        plain = data.removeprefix(codecs.BOM_UTF8)
        value = jiter.from_json(plain, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError:
        return parse_text(decode(data))
    # jiter lets one oddity through, a number that overflows: that takes 200 digits or a three-digit exponent.
    outline = plain.translate(_NUMBER_OUTLINE)
    return Parsed(value, is_plain=b"0" * 200 not in outline and not _LARGE_EXPONENT.search(outline))


def decode(data: bytes) -> str:
    for mark, encoding in _WIDE_MARKS.items():
        if data.startswith(mark):
            raise Unparsable("json-syntax", f"the file is {encoding}; save it as UTF-8")
    if b"\0" in data[:1024]:
        wide = not data[0:64:2].strip(b"\0") or not data[1:64:2].strip(b"\0")
        cause = "looks like UTF-16; save it as UTF-8" if wide and data.strip(b"\0") else "is binary, not JSON text"
        raise Unparsable("json-syntax", f"the file {cause}")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        cause = f"byte 0x{error.object[error.start]:02x} is not UTF-8; save the file as UTF-8 text"
        if error.reason == "unexpected end of data":
            cause = "the file ends in the middle of a character; it was probably cut short"
        raise Unparsable("json-syntax", cause, before, len(before)) from None


def parse_text(text: str) -> Parsed:
    """The slower reader, which goes on past repeated keys, NaN and lone surrogates."""
    repeats: dict[int, tuple[JsonObject, list[str]]] = {}
    constants: list[str] = []

    def read_object(pairs: list[tuple[str, Any]]) -> JsonObject:
        members = dict(pairs)
        if len(members) < len(pairs):
            # The object is kept here so that no other takes its id.
            repeats[id(members)] = members, [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]
        return members

    def read_constant(token: str) -> float:
        constants.append(token)
        return float(token)

    try:
        value = json.loads(text, object_pairs_hook=read_object, parse_constant=read_constant, parse_int=read_integer)
        faults = list(_repeated_keys(value, (), repeats)) if repeats else []
    except RecursionError:
        raise too_deep(text) from None
    except json.JSONDecodeError as error:
        raise Unparsable("json-syntax", _explain(error), text, error.pos) from None
    return Parsed(value, faults, has_constants=bool(constants))


def read_integer(digits: str) -> int | float:
    # Python refuses very long integers, and they overflow a double in any case.
    return int(digits) if len(digits) < 400 else float(digits)


def too_deep(text: str) -> Unparsable:
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += {"[": 1, "{": 1, "]": -1, "}": -1}.get(token[0], 0)
        if depth > MAX_DEPTH:
            return Unparsable("input-limit", f"the document {TOO_DEEP}", text, token.start())
    return Unparsable("input-limit", f"the document {TOO_DEEP}")


def _repeated_keys(value: Any, path: JsonPath, repeats: dict[int, tuple[JsonObject, list[str]]]) -> Iterator[Fault]:
    if id(value) in repeats:
        for key in repeats[id(value)][1]:
            message = f"{quote(key)} is given more than once, and this value hides the others; keep one"
            yield Fault("duplicate-key", (*path, key), message)
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _repeated_keys(item, (*path, step), repeats)


def _explain(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].rstrip()
    if not before and not after:
        return "the file is empty"
    if error.msg == "Extra data":
        return "more follows the end of the JSON value; a file holds one document"
    if (re.fullmatch(r"[\w.+\\-]{0,6}", after) and before) or error.msg.startswith("Unterminated"):
        return "the file ends before the JSON does; it was probably cut short"
    if "trailing comma" in error.msg or (before.endswith(",") and after[0] in "]}"):
        return "JSON allows no comma before a closing bracket; remove it"
    if after.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "this is a merge conflict marker; resolve the conflict"
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments; remove this one"
    if after[0] in "'‘’“”":
        return 'JSON strings take straight double quotes (")'
    problem = error.msg.removesuffix(" at")
    return f"this is not JSON: {problem[0].lower()}{problem[1:]} at {quote(after[:20].split(chr(10))[0])}"
