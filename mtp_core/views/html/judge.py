"""What the pages of `mtp judge` show: that of one text, and that of a test set."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from mtp_core.base.errors import DataError
from mtp_core.results.kinds import OVERALL_NAME
from mtp_core.results.saved import Saved
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.validator import valid_value
from mtp_core.views.html.charts import dots
from mtp_core.views.html.view import Context, PageOptions, View
from mtp_models.dicts.judge_comparison import JudgeComparison, JudgedCase
from mtp_models.dicts.judge_overall import JudgedMetric, JudgeOverall

_FULL_MARKS = 100


def _prepare_text(saved: Saved, _: PageOptions) -> Context:
    """The dots are the judge's repeats."""
    result = cast(JudgeOverall, saved.value)
    cards = {
        metric: [{"name": result["system"], "score": score, "dots": dots(score["scores"])}]
        for metric, score in result["metrics"].items()
    }
    return {
        "systems": [{**result, "name": result["system"]}],
        "cards": cards,
        "cases": [(result, _below_full_marks(result))],
        "cases_missing": 0,
    }


def _prepare_test_set(saved: Saved, _: PageOptions) -> Context:
    """The dots are meetings, whose results are in folders beside this one."""
    result = cast(JudgeComparison, saved.value)
    cases = [case for row in result["cases"] if saved.folder and (case := _read_case(saved.folder, row))]
    cards: dict[str, list[Context]] = {}
    for system in result["systems"]:
        its_cases = [case for case in cases if case["system"] == system["name"]]
        for metric, score in system["metrics"].items():
            by_meeting = [case["metrics"][metric]["score"] for case in its_cases if metric in case["metrics"]]
            cards.setdefault(metric, []).append({"name": system["name"], "score": score, "dots": dots(by_meeting)})
    return {
        "systems": saved.systems,
        "cards": cards,
        "cases": [(case, _below_full_marks(case)) for case in cases],
        "cases_missing": len(result["cases"]) - len(cases),
    }


def _read_case(folder: Path, row: JudgedCase) -> JudgeOverall | None:
    """The full result behind a row of `cases`. None if it is missing, damaged or from another run."""
    file = BundleFile(folder, f"{row['folder']}/{OVERALL_NAME}")
    try:
        if file.unreadable:
            return None
        case: JudgeOverall = valid_value(file.path, "judge_overall")
    except (DataError, OSError):
        return None
    if (case["meeting"], case["overall_score"]) != (row["meeting"], row["overall_score"]):
        return None
    return case | {"system": row["system"]}


def _below_full_marks(case: JudgeOverall) -> list[tuple[str, JudgedMetric]]:
    """The rubrics' names and results, lowest score first."""
    below = []
    for name, rubric in case["metrics"].items():
        if rubric["score"] is not None and rubric["score"] < _FULL_MARKS:
            below.append((name, rubric))
    return sorted(below, key=lambda entry: entry[1]["score"] or 0)


TEXT_VIEW = View(
    title="A language model's scores", template="judge.html", prepare=_prepare_text, overview_heading="Judge"
)
TEST_SET_VIEW = replace(TEXT_VIEW, prepare=_prepare_test_set)
