"""Changing values in a JSON text, with every other byte left as its author wrote it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mtp_core.base.json_values import JsonPath
from mtp_core.validation.positions import spans

_INDENT = re.compile(r"[ \t]*")


def spliced(text: str, old: Any, new: Any) -> str:
    """The text of `old` made into that of `new`. An object or a list that lost something is written anew."""
    edits = list(_edits(old, new, ()))
    where = spans(text, [path for path, _, _ in edits])
    line_end = "\r\n" if "\r\n" in text else "\n"
    unit = match[1] if (match := re.search(r"\n([ \t]+)\S", text)) else None
    for path, value, is_added in sorted(edits, key=lambda edit: where[edit[0]][1], reverse=True):
        start, end = where[path]
        margin = (_INDENT.match(text, text.rfind("\n", 0, start) + 1) or [""])[0]
        is_inline = unit is None or (is_added and "\n" not in text[start:end])
        written = json.dumps(value, indent=None if is_inline else unit, ensure_ascii=False, allow_nan=False)
        if is_added:
            # The new members go after the last one, without the brackets that they were dumped in.
            start = end = len(text[: end - 1].rstrip())
            written = ("," + " " * is_inline) + written[1:-1].rstrip()
        text = text[:start] + written.replace("\n", line_end + margin) + text[end:]
    return text


def _edits(old: Any, new: Any, path: JsonPath) -> Iterator[tuple[JsonPath, Any, bool]]:
    """Each path, with its new value or with what is added to it."""
    if old and isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
        for key in old:
            yield from _edits(old[key], new[key], (*path, key))
        if added := {key: value for key, value in new.items() if key not in old}:
            yield path, added, True
    elif old and isinstance(old, list) and isinstance(new, list) and len(new) >= len(old):
        for index, item in enumerate(old):
            yield from _edits(item, new[index], (*path, index))
        if new[len(old) :]:
            yield path, new[len(old) :], True
    elif old is not new and (old != new or isinstance(old, bool) != isinstance(new, bool)):
        yield path, new, False
