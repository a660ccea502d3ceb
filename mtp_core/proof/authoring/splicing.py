"""Changing values in a JSON text, with every other byte left as its author wrote it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mtp_core.base.json_values import JsonPath
from mtp_core.validation.positions import spans

_MARGIN = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")


class _Edit(NamedTuple):
    path: JsonPath
    value: Any
    is_addition: bool = False
    """If so, `value` holds the members or items to add. Otherwise it replaces what is at the path."""


def spliced(text: str, old: Any, new: Any) -> str:
    """The text of `old` made into that of `new`. An object or a list that lost something is written anew."""
    edits = list(_edits(old, new, ()))
    where = spans(text, [edit.path for edit in edits])
    line_end = "\r\n" if "\r\n" in text else "\n"
    indent = None
    if match := _FIRST_INDENT.search(text):
        indent = match[1]
    # From the end, so that no edit moves the places of those still to come.
    for edit in sorted(edits, key=lambda edit: where[edit.path][1], reverse=True):
        start, end = where[edit.path]
        margin = _margin_at(text, start)
        if edit.is_addition:
            written = _addition(edit.value, indent, is_on_one_line="\n" not in text[start:end])
            start = end = len(text[: end - 1].rstrip())
        else:
            written = _dumped(edit.value, indent)
        text = text[:start] + written.replace("\n", line_end + margin) + text[end:]
    return text


def _margin_at(text: str, position: int) -> str:
    line_start = text.rfind("\n", 0, position) + 1
    if match := _MARGIN.match(text, line_start):
        return match[0]
    return ""


def _addition(value: Any, indent: str | None, *, is_on_one_line: bool) -> str:
    """What goes after the last member: a comma, and the new members without their brackets."""
    if indent is None or is_on_one_line:
        return ", " + _dumped(value, None)[1:-1]
    return "," + _dumped(value, indent)[1:-1].rstrip()


def _dumped(value: Any, indent: str | None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False)


def _edits(old: Any, new: Any, path: JsonPath) -> Iterator[_Edit]:
    if old and isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
        for key in old:
            yield from _edits(old[key], new[key], (*path, key))
        if added := {key: value for key, value in new.items() if key not in old}:
            yield _Edit(path, added, is_addition=True)
    elif old and isinstance(old, list) and isinstance(new, list) and len(new) >= len(old):
        for index, item in enumerate(old):
            yield from _edits(item, new[index], (*path, index))
        if len(new) > len(old):
            yield _Edit(path, new[len(old) :], is_addition=True)
    elif old is not new and (old != new or isinstance(old, bool) != isinstance(new, bool)):
        yield _Edit(path, new)
