"""The places of paths in a JSON text. This runs only when there is a finding, or something to write."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field

from mtp_core.base.json_values import JsonPath
from mtp_core.validation.json_text import read_integer

_GAP = re.compile(r"[ \t\r\n,:]*")
_LINE_END = re.compile(r"\r\n?|\n")
_DECODER = json.JSONDecoder(parse_int=read_integer)


@dataclass
class _Wanted:
    """A node in the tree of the paths to find. The scan fills in where its value starts and ends."""

    offset: int | None = None
    end: int | None = None
    children: dict[str | int, "_Wanted"] = field(default_factory=dict)


class Lines:
    """Turns an offset in a text into a line and a column, both counted from 1."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(end.end() for end in _LINE_END.finditer(text))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1


def locate(text: str, paths: Iterable[JsonPath]) -> dict[JsonPath, tuple[int, int]]:
    """Where each path's value starts, in one pass. A missing member is placed at its parent."""
    trails = _trails(text, paths)
    lines = Lines(text)
    # If a key is repeated, its last value counts. `max` skips offsets left over from inside an earlier value.
    return {path: lines.position(max(node.offset or 0 for node in trail)) for path, trail in trails.items()}


def spans(text: str, paths: Iterable[JsonPath]) -> dict[JsonPath, tuple[int, int]]:
    """Where the text of each path's value starts and ends. Each must exist."""
    return {path: (trail[-1].offset or 0, trail[-1].end or 0) for path, trail in _trails(text, paths).items()}


def _trails(text: str, paths: Iterable[JsonPath]) -> dict[JsonPath, list[_Wanted]]:
    """For each path, the scanned nodes from the root to its end."""
    root = _Wanted()
    trails: dict[JsonPath, list[_Wanted]] = {}
    for path in paths:
        trail = trails[path] = [root]
        for step in path:
            trail.append(trail[-1].children.setdefault(step, _Wanted()))
    _scan(text, _after_gap(text, 0), root)
    return trails


def _scan(text: str, start: int, wanted: _Wanted | None) -> int:
    """Record the offsets wanted inside the value at `start`, and return where the value ends."""
    if wanted and wanted.children and text[start] in "[{":
        end = _scan_parts(text, start, wanted)
    else:
        _, end = _DECODER.raw_decode(text, start)
    if wanted:
        wanted.offset, wanted.end = start, end
    return end


def _scan_parts(text: str, start: int, wanted: _Wanted) -> int:
    """Scan the members of an object, or the items of a list."""
    is_object = text[start] == "{"
    offset = _after_gap(text, start + 1)
    index = 0
    while text[offset] not in "]}":
        step: str | int = index
        if is_object:
            step, key_end = _DECODER.raw_decode(text, offset)
            offset = _after_gap(text, key_end)
        value_end = _scan(text, offset, wanted.children.get(step))
        offset = _after_gap(text, value_end)
        index += 1
    return offset + 1


def _after_gap(text: str, offset: int) -> int:
    gap = _GAP.match(text, offset)
    return gap.end() if gap else offset
