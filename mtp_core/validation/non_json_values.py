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
    """The value is nested more than MAX_DEPTH levels deep."""


@dataclass
class Oddities:
    not_finite: list[JsonPath] = field(default_factory=list)
    surrogates: list[JsonPath] = field(default_factory=list)
    has_foreign_types: bool = False
    """Whether there is a Python value that JSON lacks, such as a tuple or a key that is not a string."""


def find_oddities(document: Any) -> Oddities:
    found = Oddities()

    # This touches every value of a large artifact, hence exact type tests and one loop for both containers.
    def visit(container: Any, path: JsonPath) -> None:
        if len(path) > MAX_DEPTH:
            raise TooDeep
        is_object = type(container) is dict
        children = container.items() if is_object else enumerate(container)
        for step, item in children:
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

    # Wrapped in a list, so that a scalar document is visited too. `[1:]` above drops the wrapper's index.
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
