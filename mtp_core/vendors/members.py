"""The members of a message that a server sent, where any may be absent or of another type."""

from contextlib import suppress

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.vendors.interface import BadMessage, present

_LARGEST = 1e15


def text_at(message: JsonObject, *keys: str) -> str:
    """The first of the members that is not null."""
    value = next((message[key] for key in keys if message.get(key) is not None), None)
    if value is None:
        raise BadMessage(f"`{keys[-1]}` is missing")
    if not isinstance(value, str):
        raise BadMessage(f"`{keys[-1]}` must be text, not {quote(value)}")
    return value


def label_at(message: JsonObject, key: str) -> str | None:
    """A name or a number, as text."""
    value = message.get(key)
    if isinstance(value, dict | list | bool):
        raise BadMessage(f"`{key}` must be text or a number, not {quote(value)}")
    if value is None:
        return None
    return str(value).strip() or None


def flag_at(message: JsonObject, key: str) -> bool:
    """The text `false` must not pass for true, which would make speech of a partial."""
    if (value := message.get(key)) not in (True, False, None):
        raise BadMessage(f"`{key}` must be true or false, not {quote(value)}")
    return bool(value)


def number_at(message: JsonObject, key: str) -> float | None:
    value = message.get(key)
    if value is None:
        return None
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and abs(number := float(value)) < _LARGEST:
            return number
    raise BadMessage(f"`{key}` must be a number, not {quote(value)}")


def object_at(message: JsonObject, key: str) -> JsonObject:
    value = message.get(key)
    if not isinstance(value, dict | None):
        raise BadMessage(f"`{key}` must be an object, not {quote(value)}")
    return value or {}


def objects_at(message: JsonObject, key: str) -> list[JsonObject]:
    value = message.get(key)
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise BadMessage(f"`{key}` must be a list of objects, not {quote(value)}")
    return value


def times_at(message: JsonObject, start: str = "start", end: str = "end", per_second: int = 1) -> JsonObject:
    """Whichever of `start` and `end` there are, in seconds."""
    times = present(start=number_at(message, start), end=number_at(message, end))
    return {name: time / per_second for name, time in times.items()}
