"""Finding the calls and the logs in a file or a folder."""

from pathlib import Path
from typing import NamedTuple

from mtp_core.base.errors import UsageError
from mtp_core.base.files import files_of
from mtp_core.base.notices import Notice
from mtp_core.base.wording import printable
from mtp_core.measuring.network.vcapurdue import TRAFFIC, role_of, runs_in
from mtp_core.measuring.network.video_logs import is_video_log
from mtp_core.measuring.network.webrtc.files import is_webrtc_stats

_VIDEO_LOG_SUFFIXES = (".log", ".json", ".txt")
_STATS_SUFFIXES = (*_VIDEO_LOG_SUFFIXES, ".jsonl", ".ndjson", ".gz", "")
_EMPTY_REPORT = "`JSON.stringify(report)` gives `{}`, so write `[...report.values()]`"


class Inputs(NamedTuple):
    captures: dict[Path, dict[str, list[Path]]]
    """The files of each captured call, by folder and role."""
    stats_files: dict[str, Path]
    """The files of WebRTC statistics, by their path below the root."""
    video_logs: dict[str, Path]


def find_inputs(root: Path, findings: list[Notice]) -> Inputs:
    """Files are known by their content. Warnings go into `findings`."""
    files = files_of(root)
    stats_files, video_logs, unknown = {}, {}, []
    for file in files:
        is_given = file == root
        if role_of(file) or not (is_given or file.suffix.lower() in _STATS_SUFFIXES):
            continue
        name = file.relative_to(folder_of(root)).as_posix()
        if (is_given or file.suffix in _VIDEO_LOG_SUFFIXES) and is_video_log(file):
            video_logs[name] = file
        elif is_webrtc_stats(file):
            stats_files[name] = file
        else:
            unknown.append(file)
    inputs = Inputs(runs_in(files), stats_files, video_logs)
    if not any(inputs):
        raise UsageError(_nothing_found(root, unknown))
    # The log of a call that failed at once may be empty, and must not drop out unseen.
    stats_suffixes = {file.suffix for file in stats_files.values()}
    for file in unknown:
        if file.suffix in stats_suffixes and b'"elizaos.vc_network_qoe' not in _opening(file):
            message = "the file holds no WebRTC statistics, so it is not measured"
            findings.append(Notice(rule="incomplete-stats", path=str(file), message=message))
    return inputs


def folder_of(root: Path) -> Path:
    """The folder from which a result names its files."""
    if root.is_dir():
        return root
    return root.parent


def _nothing_found(root: Path, unknown: list[Path]) -> str:
    message = (
        f"{printable(str(root))} must be or hold a dump of `webrtc-internals`, a log of `getStats()`, FFmpeg or "
        f"libvmaf, or a run with files like `{TRAFFIC[0]}.csv` and `qoe.csv`"
    )
    if any(_opening(file).count(b"{}") > 1 for file in unknown):
        return f"{message}; {_EMPTY_REPORT}"
    return message


def _opening(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(4_096)
