"""The conditions of `--network`, and reading their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice, quote
from mtp_core.results.conditions import CLEAN

_RESET = "reset"
_NUMBER = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_AMOUNTS = {
    "delay": ("milliseconds each way", 0, 10_000, 150),
    "jitter": ("milliseconds", 0, 10_000, 50),
    "rate": ("kbit/s each way", 8, 10_000_000, 300),
    "stall": ("seconds", 0, 600, 4),
}
"""The unit, the least, the most, and an example."""


@dataclass(frozen=True, kw_only=True)
class Network:
    name: str = CLEAN
    delay_s: float = 0
    jitter_s: float = 0
    bytes_per_s: float | None = None
    stall_s: float = 0
    resets: bool = False


def parse_networks(conditions: str | Iterable[str]) -> list[Network]:
    """The direct connection, which the others are compared with, and then each condition once."""
    if isinstance(conditions, str):
        conditions = [conditions]
    return list(dict.fromkeys([Network(), *map(_parse_network, conditions)]))


def _parse_network(condition: str) -> Network:
    amounts: dict[str, float] = {}
    names: dict[str, str] = {}
    for part in condition.split("+"):
        kind, colon, number = map(str.strip, part.partition(":"))
        check_choice("network condition", kind, dict.fromkeys([CLEAN, *_AMOUNTS, _RESET]))
        if kind in names:
            raise UsageError(f"the network condition {quote(condition)} has `{kind}` twice")
        if kind in _AMOUNTS:
            amounts[kind] = _amount(kind, number, part)
        elif colon:
            raise UsageError(f"`{kind}` takes no number, so {quote(part)} is no network condition")
        if kind != CLEAN:
            names[kind] = kind + colon + number
    return Network(
        name="+".join(names.values()) or CLEAN,
        delay_s=amounts.get("delay", 0) / 1000,
        jitter_s=amounts.get("jitter", 0) / 1000,
        bytes_per_s=amounts["rate"] * 1000 / 8 if "rate" in amounts else None,
        stall_s=amounts.get("stall", 0),
        resets=_RESET in names,
    )


def _amount(kind: str, number: str, part: str) -> float:
    unit, least, most, example = _AMOUNTS[kind]
    if not (_NUMBER.fullmatch(number) and least <= float(number) <= most):
        raise UsageError(
            f"`{kind}` takes {unit}, from {least} to {most:,}, as in `{kind}:{example}`, not {quote(part)}"
        )
    return float(number)
