"""From bytes to a JSON value, with the cause and the place when that fails."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import jiter

from mtp_core.base.decoding import Undecodable, marked_encoding, strict_text
from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import quote
from mtp_core.validation.results import Fault

MAX_DEPTH = 200  # As in jiter, so that the two readers refuse the same documents.
TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep, which is the limit"

_NUMBER_OUTLINE = bytes.maketrans(b"123456789E", b"000000000e")
_LARGE_EXPONENT = re.compile(rb"0e\+?000++(?![\w.\"])")
_CUT_TOKEN = re.compile(r"[\w.+\\-]{0,6}")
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
    """Parse with the fast, strict reader. What it refuses is read again by `parse_text`, to find the cause."""
    try:
        plain = data.removeprefix(codecs.BOM_UTF8)
        value = jiter.from_json(plain, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError:
        return parse_text(decode(data))
    # The only oddity that jiter lets through is a number that overflows.
    return Parsed(value, is_plain=not _may_overflow(plain))


def _may_overflow(data: bytes) -> bool:
    """Overflow takes 200 digits or a three-digit exponent. Both are quick to find once every digit is 0."""
    outline = data.translate(_NUMBER_OUTLINE)
    return b"0" * 200 in outline or bool(_LARGE_EXPONENT.search(outline))


def decode(data: bytes) -> str:
    """JSON is UTF-8 (RFC 8259), so a document takes no other encoding."""
    if (marked := marked_encoding(data)) not in (None, "UTF-8"):
        raise Unparsable("json-syntax", f"the file is {marked}; save it as UTF-8")
    try:
        return strict_text(data)
    except Undecodable as error:
        message = f"{error.cause}; if it is whole, save it as UTF-8"
        raise Unparsable("json-syntax", message, error.before, len(error.before)) from None


def parse_text(text: str) -> Parsed:
    """The slower reader, which goes on past repeated keys, NaN and lone surrogates."""
    repeats: dict[int, tuple[JsonObject, list[str]]] = {}
    constants: list[str] = []

    def read_object(pairs: list[tuple[str, Any]]) -> JsonObject:
        members = dict(pairs)
        if len(members) < len(pairs):
            counts = Counter(key for key, _ in pairs)
            # The object is kept alive here, so that its id is not reused.
            repeats[id(members)] = members, [key for key, count in counts.items() if count > 1]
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
    if len(digits) >= 400:
        return float(digits)
    return int(digits)


def too_deep(text: str) -> Unparsable:
    """The failure for too much nesting, placed at the bracket that passes the limit."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
        if depth > MAX_DEPTH:
            return Unparsable("input-limit", f"the document {TOO_DEEP}", text, token.start())
    return Unparsable("input-limit", f"the document {TOO_DEEP}")


def _repeated_keys(value: Any, path: JsonPath, repeats: dict[int, tuple[JsonObject, list[str]]]) -> Iterator[Fault]:
    if id(value) in repeats:
        for key in repeats[id(value)][1]:
            message = f"{quote(key)} is given more than once, and this value hides the others; keep one"
            yield Fault("duplicate-key", (*path, key), message)
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _repeated_keys(member, (*path, key), repeats)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _repeated_keys(item, (*path, index), repeats)


def _explain(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].rstrip()
    if not before and not after:
        return "the file is empty"
    if error.msg == "Extra data":
        return "more follows the end of the JSON value; a file holds one document"
    if (before and _CUT_TOKEN.fullmatch(after)) or error.msg.startswith("Unterminated"):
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
    excerpt = after[:20].split("\n")[0]
    return f"this is not JSON: {problem[0].lower()}{problem[1:]} at {quote(excerpt)}"
