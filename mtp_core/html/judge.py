"""What the pages of `mtp judge` show: that of one text, and that of a test set."""

from dataclasses import replace
from pathlib import Path

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonObject
from mtp_core.html.cards import metric_cards
from mtp_core.html.view import PageOptions, View
from mtp_core.results.kinds import OVERALL_NAME
from mtp_core.results.saved import Saved
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.validator import valid_value

_FULL_MARKS = 100


def _prepare_text(saved: Saved, _: PageOptions) -> JsonObject:
    """The dots are the judge's repeats."""
    result = saved.value
    systems = [result | {"name": result["system"]}]
    return {
        "systems": systems,
        "cards": metric_cards(systems, lambda system, metric: system["metrics"][metric]["scores"]),
        "cases": [(result, _below_full_marks(result))],
        "cases_missing": 0,
    }


def _prepare_test_set(saved: Saved, _: PageOptions) -> JsonObject:
    """The dots are meetings, whose results are in folders beside this one."""
    cases = []
    for row in saved.value["cases"]:
        if saved.folder and (case := _read_case(saved.folder, row)):
            cases.append(case)

    def scores_by_meeting(system: JsonObject, metric: str) -> list[float | None]:
        return [case["metrics"].get(metric, {}).get("score") for case in cases if case["system"] == system["name"]]

    return {
        "systems": saved.systems,
        "cards": metric_cards(saved.systems, scores_by_meeting),
        "cases": [(case, _below_full_marks(case)) for case in cases],
        "cases_missing": len(saved.value["cases"]) - len(cases),
    }


def _read_case(folder: Path, row: JsonObject) -> JsonObject | None:
    """The full result behind a row of `cases`. None if it is missing, damaged or from another run."""
    file = BundleFile(folder, f"{row['folder']}/{OVERALL_NAME}")
    try:
        if file.unreadable:
            return None
        case: JsonObject = valid_value(file.path, "judge_overall")
    except (DataError, OSError):
        return None
    if (case["meeting"], case["overall_score"]) != (row["meeting"], row["overall_score"]):
        return None
    return case | {"system": row["system"]}


def _below_full_marks(case: JsonObject) -> list[tuple[str, JsonObject]]:
    """The rubrics' names and results, lowest score first."""
    below = []
    for name, rubric in case["metrics"].items():
        if rubric["score"] is not None and rubric["score"] < _FULL_MARKS:
            below.append((name, rubric))
    return sorted(below, key=lambda entry: entry[1]["score"])


TEXT_VIEW = View(
    title="A language model's scores", template="judge.html", prepare=_prepare_text, overview_heading="Judge"
)
TEST_SET_VIEW = replace(TEXT_VIEW, prepare=_prepare_test_set)
