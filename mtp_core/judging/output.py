"""The folder of a run."""

import json
from contextlib import suppress
from pathlib import Path

from mtp_core.base.errors import UsageError
from mtp_core.base.files import file_names, json_text, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import printable
from mtp_core.judging.cases import Case
from mtp_core.judging.job import Judged
from mtp_core.results.kinds import OVERALL_NAME
from mtp_core.validation.contracts import kind_of


def case_folders(cases: list[Case], *, is_set: bool) -> list[Path]:
    meetings = file_names((case.meeting for case in cases), reserved=(OVERALL_NAME, "journal.jsonl"))
    systems = file_names(case.system for case in cases)
    return [Path(meetings[case.meeting], systems[case.system]) if is_set else Path() for case in cases]


def clear_results(output: Path, folders: list[Path], metrics: list[str]) -> None:
    """Remove earlier results, so that none passes for this run's. The journal keeps all that was paid for."""
    ours = {kind_of(name) for name in ("judge_result", "judge_overall", "judge_comparison")}
    earlier = []
    for folder in {Path(), *folders, *_earlier_folders(output)}:
        for file in (output / folder).glob("*.json"):
            if _member(file, "kind") in ours:
                earlier.append(file)
            elif folder in (Path(), *folders) and (file.name == OVERALL_NAME or file.name.split(".")[0] in metrics):
                raise UsageError(f"{printable(str(file))} is not a judge's result, and is in the way; move it")
    for file in earlier:
        file.unlink()


def write_results(output: Path, folders: list[Path], judged: list[Judged], whole: JsonObject, repeats: int) -> None:
    for folder, own in zip(folders, judged, strict=True):
        for result in own.results:
            name = result["metric_name"] + (f".{result['repeat']}" if repeats > 1 else "")
            write_atomically(output / folder / f"{name}.json", json_text(result))
        if own.overall is not whole:
            write_atomically(output / folder / OVERALL_NAME, json_text(own.overall))
    write_atomically(output / OVERALL_NAME, json_text(whole))


def _earlier_folders(output: Path) -> list[Path]:
    """Those of the last test set. A folder that this one did not write may be the results of another run."""
    cases = _member(output / OVERALL_NAME, "cases")
    listed = {case.get("folder") for case in cases if isinstance(case, dict)} if isinstance(cases, list) else set()
    return [own.relative_to(output) for own in output.glob("*/*") if own.relative_to(output).as_posix() in listed]


def _member(file: Path, name: str) -> object:
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        value = json.loads(file.read_bytes()).get(name)
        return None if name == "kind" and not isinstance(value, str) else value
    return None
