"""Values that a parser lets through but JSON cannot carry, and on which the engines would differ."""

import re
import sys
from dataclasses import dataclass, field
from typing import Any

from mtp_core.base.json_values import JsonPath
from mtp_core.validation.json_text import MAX_DEPTH

_LARGEST = sys.float_info.max
_SURROGATE = re.compile("[\ud800-\udfff]")


class TooDeep(Exception):
    pass


@dataclass
class Oddities:
    not_finite: list[JsonPath] = field(default_factory=list)
    surrogates: list[JsonPath] = field(default_factory=list)
    has_foreign_types: bool = False


def find_oddities(document: Any) -> Oddities:
    found = Oddities()

    # This touches every value of a large artifact, hence exact type tests and one loop for both containers.
    def visit(container: Any, path: JsonPath) -> None:
        if len(path) > MAX_DEPTH:
            raise TooDeep
        is_object = type(container) is dict
        for step, item in container.items() if is_object else enumerate(container):
            kind = type(item)
            if kind is str:
                if not item.isascii() and _SURROGATE.search(item):
                    found.surrogates.append((*path, step)[1:])
            elif kind is int or kind is float:
                if not -_LARGEST <= item <= _LARGEST:
                    found.not_finite.append((*path, step)[1:])
            elif kind is dict or kind is list:
                visit(item, (*path, step))
            elif kind is not bool and item is not None:
                found.has_foreign_types = True
            if is_object and not (type(step) is str and step.isascii()):
                if type(step) is not str:
                    found.has_foreign_types = True
                elif _SURROGATE.search(step):
                    found.surrogates.append((*path, step)[1:])

    visit([document], ())
    return found


def scrubbed(value: Any) -> Any:
    """A copy with null for each number that is not finite, and U+FFFD for each lone surrogate."""
    if isinstance(value, dict):
        return {scrubbed(key): scrubbed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [scrubbed(item) for item in value]
    if isinstance(value, str):
        return _SURROGATE.sub("\ufffd", value)
    if isinstance(value, int | float) and not -_LARGEST <= value <= _LARGEST:
        return None
    return value
