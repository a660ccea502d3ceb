"""How the files of a call are to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import get_args

from mtp_core.base.wording import check_choice
from mtp_core.measuring.columns import columns_of
from mtp_models.dicts.vc_network_qoe import PacketFlow

LONGEST_CALL_S = 24 * 3_600

_MICROSECONDS = {"s": 1e6, "ms": 1e3, "us": 1, "ns": 1e-3}
_USUAL_UNITS = {"time": "s", "timestamp": "ms", "latency": "ms"}


@dataclass(frozen=True, kw_only=True)
class QoeOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    flow: str | None = None
    as_logged: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name in self.columns:
            check_choice("column", name, columns_of("PacketRow") | columns_of("VideoRow"))
        for name, unit in self.units.items():
            check_choice("column of times", name, _USUAL_UNITS)
            check_choice("unit", unit, _MICROSECONDS)
        check_choice("flow", self.flow or "all", get_args(PacketFlow))

    def microseconds_in(self, column: str) -> float:
        return _MICROSECONDS[self.units.get(column, _USUAL_UNITS[column])]
