"""VCAPurdue's layout: app, scenario, run, and the files of a run."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePath

from mtp_core.base.tables import outline

TRAFFIC = [f"{direction}_traffic_buffer_{side}" for direction in ("inbound", "outbound") for side in ("in", "out")]
BUFFER_LOGS = ["inbound_traffic_buffer", "outbound_traffic_buffer"]
VIDEO = "qoe"
NO_AUDIO = "VCAPurdue has no audio, so it gives no transcript or notes metric; `mtp qoe` measures its network and video"

_SCENARIOS = {
    "constantbandwidth": "constant_bandwidth",
    "changebandwidth": "changing_bandwidth",
    "tcpbackground": "tcp_background_traffic",
    "udpbackground": "udp_background_traffic",
}
_APPS = {"meet": "google_meet", "googlemeet": "google_meet", "gmeet": "google_meet", "teams": "microsoft_teams"}
_APPS |= dict.fromkeys(("microsoftteams", "msteams"), "microsoft_teams")
_RUN = re.compile(rf"(.*?)_?({'|'.join(_SCENARIOS)})(?:_(.+?))??(?:_\d+)?", re.IGNORECASE)
_TABLES = (".csv", ".tsv", ".jsonl", ".parquet")


@dataclass(frozen=True, kw_only=True)
class RunName:
    app: str | None
    scenario: str | None
    conditions: str | None
    capture_id: str


def role_of(file: PurePath) -> str | None:
    stem, suffix = file.stem.lower(), file.suffix.lower()
    return (
        stem
        if (stem in (*TRAFFIC, VIDEO) and suffix in _TABLES) or (stem in BUFFER_LOGS and suffix == ".log")
        else None
    )


def name_of(folder: PurePath) -> RunName:
    """From `zoomConstantBandwidth_1_16_1`; or else from the two folders above."""
    match, above = _RUN.fullmatch(folder.name), _SCENARIOS.get(outline(folder.parent.name))
    app = (match and match[1]) or (folder.parent.parent.name if above else "")
    return RunName(
        app=_APPS.get(outline(app), app.lower()) or None,
        scenario=_SCENARIOS[match[2].lower()] if match else above,
        conditions=match[3] if match else None,
        capture_id=folder.name,
    )


def runs_in(files: list[Path]) -> dict[Path, dict[str, list[Path]]]:
    runs: dict[Path, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        if role := role_of(file):
            runs[file.parent][role].append(file)
    return runs
