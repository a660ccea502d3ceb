"""The folder of a run."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

from mtp_core.base.errors import UsageError
from mtp_core.base.files import file_names, json_text, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import printable
from mtp_core.judging.cases import Case
from mtp_core.judging.job import Judged
from mtp_core.judging.journal import JOURNAL_NAME
from mtp_core.judging.measurements import RunResult
from mtp_core.results.kinds import OVERALL_NAME
from mtp_core.results.paths import with_paths_from
from mtp_core.validation.contracts import kind_of


def case_folders(cases: list[Case], *, is_set: bool) -> list[Path]:
    """The folder of each case's results, relative to the output folder."""
    if not is_set:
        return [Path()]
    meetings = file_names((case.meeting for case in cases), reserved=(OVERALL_NAME, JOURNAL_NAME))
    systems = file_names(case.system for case in cases)
    return [Path(meetings[case.meeting], systems[case.system]) for case in cases]


def clear_results(output: Path, folders: list[Path], metrics: list[str]) -> None:
    """Remove earlier results, so that none passes for this run's. The journal keeps all that was paid for."""
    result_kinds = [kind_of(name) for name in ("judge_result", "judge_overall", "judge_comparison")]
    earlier = []
    for folder in {Path(), *folders, *_earlier_folders(output)}:
        for file in (output / folder).glob("*.json"):
            if _json_object_in(file).get("kind") in result_kinds:
                earlier.append(file)
            elif folder in (Path(), *folders) and (file.name == OVERALL_NAME or file.name.split(".")[0] in metrics):
                raise UsageError(f"{printable(str(file))} is not a judge's result, and is in the way; move it")
    for file in earlier:
        file.unlink()


def write_results(
    output: Path, folders: list[Path], judged_cases: list[Judged], run: RunResult, repeats: int, permissions: int
) -> None:
    write = partial(write_atomically, permissions=permissions)
    for folder, judged in zip(folders, judged_cases, strict=True):
        for result in judged.results:
            name = result["metric_name"]
            if repeats > 1:
                name += f".{result['repeat']}"
            write(output / folder / f"{name}.json", json_text(result))
        if judged.overall is not run:
            write(output / folder / OVERALL_NAME, json_text(with_paths_from(output / folder, judged.overall)))
    write(output / OVERALL_NAME, json_text(with_paths_from(output, run)))


def _earlier_folders(output: Path) -> list[Path]:
    """The case folders that the last run lists. Any other folder may hold another run's results."""
    cases = _json_object_in(output / OVERALL_NAME).get("cases")
    if not isinstance(cases, list):
        return []
    listed = {case.get("folder") for case in cases if isinstance(case, dict)}
    folders = [path.relative_to(output) for path in output.glob("*/*")]
    return [folder for folder in folders if folder.as_posix() in listed]


def _json_object_in(file: Path) -> JsonObject:
    """Empty if the file cannot be read, or holds anything else."""
    with suppress(OSError, ValueError, RecursionError):
        if isinstance(value := json.loads(file.read_bytes()), dict):
            return value
    return {}
