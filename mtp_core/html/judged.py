"""What the pages of `mtp notes` and `mtp judge` show."""

from contextlib import suppress

from mtp_core.errors import DataError
from mtp_core.saved import OVERALL_NAME, Saved
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.findings import JsonObject
from mtp_core.validation.validator import valid_value

_MOST_FLAGGED = 500
_FULL_MARKS = 100


def notes_view(saved: Saved) -> JsonObject:
    systems = saved.value.get("systems", [saved.value])
    names = dict.fromkeys(name for system in systems for name in system["metrics"])
    flagged = [[item for item in system["items"] if item["verdict"] != "supported"] for system in systems]
    return {
        "systems": systems,
        "cards": {
            name: [
                {"name": system["name"], "score": system["metrics"][name], "dots": _by_meeting(system, name)}
                for system in systems
                if name in system["metrics"]
            ]
            for name in names
        },
        "flagged": [{"shown": own[:_MOST_FLAGGED], "count": len(own)} for own in flagged],
    }


def _by_meeting(system: JsonObject, name: str) -> list[float]:
    rates = [rate for own in system["meetings"].values() if (rate := own.get(name)) is not None]
    return rates if len(rates) > 1 else []


def judge_view(saved: Saved) -> JsonObject:
    """One text's spread is over its repeats. A test set's is over its meetings, whose results lie beside it."""
    result = saved.value
    if saved.contract == "judge_overall":
        cases, systems = [result], [result | {"name": result["system"]}]
    else:
        cases, systems = [own for case in result["cases"] if (own := _case(saved, case))], result["systems"]

    def dots(system: JsonObject, name: str) -> list[float]:
        own = [case["metrics"].get(name, {}).get("score") for case in cases if case["system"] == system["name"]]
        scores = [score for score in system["metrics"][name].get("scores", own) if score is not None]
        return scores if len(scores) > 1 else []

    return {
        "systems": systems,
        "cards": {
            name: [
                {"name": system["name"], "score": system["metrics"][name], "dots": dots(system, name)}
                for system in systems
                if name in system["metrics"]
            ]
            for name in dict.fromkeys(name for system in systems for name in system["metrics"])
        },
        "cases": [(case, _flagged(case)) for case in cases],
        "cases_missing": len(result.get("cases", cases)) - len(cases),
    }


def _case(saved: Saved, case: JsonObject) -> JsonObject | None:
    file = BundleFile(saved.folder, f"{case['folder']}/{OVERALL_NAME}") if saved.folder else None
    with suppress(DataError, OSError):
        if file and not file.unreadable:
            own: JsonObject = valid_value(file.path, "judge_overall")
            return own if all(own[key] == case[key] for key in ("meeting", "system", "overall_score")) else None
    return None


def _flagged(case: JsonObject) -> list[tuple[str, JsonObject]]:
    below = [
        (name, own) for name, own in case["metrics"].items() if own["score"] is not None and own["score"] < _FULL_MARKS
    ]
    return sorted(below, key=lambda own: own[1]["score"])
