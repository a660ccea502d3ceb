"""What the page of `mtp notes` shows."""

from collections.abc import Iterator

from mtp_core.base.json_values import JsonObject
from mtp_core.html.cards import metric_cards
from mtp_core.html.overview import rate_cells
from mtp_core.html.view import PageOptions, SystemSummary, View
from mtp_core.results.saved import Saved

_HEADLINE = ("notes_factuality", "action_item_owner_date", "omission_rate")
_MOST_FLAGGED = 500


def _prepare(saved: Saved, _: PageOptions) -> JsonObject:
    systems = saved.systems
    return {
        "systems": systems,
        "cards": metric_cards(systems, _scores_by_meeting),
        "flagged": [_flagged(system) for system in systems],
    }


def _scores_by_meeting(system: JsonObject, metric: str) -> list[float | None]:
    return [meeting.get(metric) for meeting in system["meetings"].values()]


def _flagged(system: JsonObject) -> JsonObject:
    items = [item for item in system["items"] if item["verdict"] != "supported"]
    return {"shown": items[:_MOST_FLAGGED], "count": len(items)}


def _summarise(saved: Saved) -> Iterator[SystemSummary]:
    for system in saved.systems:
        # With a meeting's notes missing, a system is scored on fewer meetings than the others.
        errors = [finding["message"] for finding in system["findings"] if finding["severity"] == "error"]
        yield SystemSummary("Notes", system["name"], rate_cells(system, _HEADLINE, basis="".join(errors)))


def _gates_and_findings(saved: Saved) -> list[JsonObject]:
    rows = []
    for system in saved.systems:
        rows += system["gates"] + system["findings"]
    return rows


VIEW = View(
    title="Notes, checked against the transcript",
    template="notes.html",
    prepare=_prepare,
    summarise=_summarise,
    rows_naming_systems=_gates_and_findings,
    rows_naming_files=_gates_and_findings,
)
