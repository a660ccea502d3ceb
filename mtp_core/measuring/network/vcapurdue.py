"""VCAPurdue's layout: app, scenario, run, and the files of a run."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePath

from mtp_core.base.tables import outline

# A file's role in a run is its stem.
TRAFFIC = [
    "inbound_traffic_buffer_in",
    "inbound_traffic_buffer_out",
    "outbound_traffic_buffer_in",
    "outbound_traffic_buffer_out",
]
BUFFER_LOGS = ["inbound_traffic_buffer", "outbound_traffic_buffer"]
VIDEO = "qoe"
NO_AUDIO = "VCAPurdue has no audio, so it gives no transcript or notes metric; `mtp qoe` measures its network and video"

_SCENARIOS = {
    "constantbandwidth": "constant_bandwidth",
    "changebandwidth": "changing_bandwidth",
    "tcpbackground": "tcp_background_traffic",
    "udpbackground": "udp_background_traffic",
}
_APPS = {
    "meet": "google_meet",
    "googlemeet": "google_meet",
    "gmeet": "google_meet",
    "teams": "microsoft_teams",
    "microsoftteams": "microsoft_teams",
    "msteams": "microsoft_teams",
}
# The app, the scenario, its conditions, and the number of the run.
_RUN = re.compile(rf"(.*?)_?({'|'.join(_SCENARIOS)})(?:_(.+?))??(?:_\d+)?", re.IGNORECASE)
_TABLES = (".csv", ".tsv", ".jsonl", ".parquet")


@dataclass(frozen=True, kw_only=True)
class RunName:
    app: str | None
    scenario: str | None
    conditions: str | None
    capture_id: str


def role_of(file: PurePath) -> str | None:
    """None for a file that is no part of a run."""
    stem, suffix = file.stem.lower(), file.suffix.lower()
    if stem in (*TRAFFIC, VIDEO) and suffix in _TABLES:
        return stem
    if stem in BUFFER_LOGS and suffix == ".log":
        return stem
    return None


def name_of(folder: PurePath) -> RunName:
    """Parse a name like `zoomConstantBandwidth_1_16_1`. The folders above, `APP/SCENARIO`, supply what it lacks."""
    app, conditions = "", None
    scenario = _SCENARIOS.get(outline(folder.parent.name))
    if scenario:
        app = folder.parent.parent.name
    if match := _RUN.fullmatch(folder.name):
        app = match[1] or app
        scenario = _SCENARIOS[match[2].lower()]
        conditions = match[3]
    app = _APPS.get(outline(app), app.lower())
    return RunName(app=app or None, scenario=scenario, conditions=conditions, capture_id=folder.name)


def runs_in(files: list[Path]) -> dict[Path, dict[str, list[Path]]]:
    """The files of each run, by the run's folder and then by role."""
    runs: dict[Path, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        if role := role_of(file):
            runs[file.parent][role].append(file)
    return runs
