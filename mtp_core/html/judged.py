"""What the pages of `mtp notes` and `mtp judge` show."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonObject
from mtp_core.results.saved import OVERALL_NAME, Saved
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.validator import valid_value

_MOST_FLAGGED = 500
_FULL_MARKS = 100


def notes_view(saved: Saved) -> JsonObject:
    systems = saved.systems
    flagged = [[item for item in system["items"] if item["verdict"] != "supported"] for system in systems]
    return {
        "systems": systems,
        "cards": _cards(systems, lambda system, name: [own.get(name) for own in system["meetings"].values()]),
        "flagged": [{"shown": own[:_MOST_FLAGGED], "count": len(own)} for own in flagged],
    }


def _cards(systems: list[JsonObject], singles: Callable[[JsonObject, str], list[float | None]]) -> JsonObject:
    """For each metric, each system's score, with the single scores behind it where there are several."""
    cards = defaultdict(list)
    for system in systems:
        for name, score in system["metrics"].items():
            dots = [own for own in singles(system, name) if own is not None]
            cards[name].append({"name": system["name"], "score": score, "dots": dots if dots[1:] else []})
    return cards


def judge_view(saved: Saved) -> JsonObject:
    """One text's spread is over its repeats. A test set's is over its meetings, whose results lie beside it."""
    result = saved.value
    if saved.contract == "judge_overall":
        cases, systems = [result], [result | {"name": result["system"]}]
    else:
        cases, systems = [own for case in result["cases"] if (own := _case(saved, case))], result["systems"]

    def singles(system: JsonObject, name: str) -> list[float | None]:
        by_meeting = [case["metrics"].get(name, {}).get("score") for case in cases if case["system"] == system["name"]]
        return by_meeting if saved.contract == "judge_comparison" else list(system["metrics"][name]["scores"])

    return {
        "systems": systems,
        "cards": _cards(systems, singles),
        "cases": [(case, _flagged(case)) for case in cases],
        "cases_missing": len(result.get("cases", cases)) - len(cases),
    }


def _case(saved: Saved, case: JsonObject) -> JsonObject | None:
    file = BundleFile(saved.folder, f"{case['folder']}/{OVERALL_NAME}") if saved.folder else None
    with suppress(DataError, OSError):
        if file and not file.unreadable:
            own: JsonObject = valid_value(file.path, "judge_overall")
            is_that_case = all(own[key] == case[key] for key in ("meeting", "overall_score"))
            return own | {"system": case["system"]} if is_that_case else None
    return None


def _flagged(case: JsonObject) -> list[tuple[str, JsonObject]]:
    below = [
        (name, own) for name, own in case["metrics"].items() if own["score"] is not None and own["score"] < _FULL_MARKS
    ]
    return sorted(below, key=lambda own: own[1]["score"])
