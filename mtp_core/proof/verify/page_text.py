"""What a saved page says; and whether the page of an earlier release, which cannot be drawn again, fits its report."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.proof.verify.figures import figures_in, is_rounded_from, stray_figure
from mtp_core.results.releases import Release
from mtp_core.validation.lanes import REAL_LANE

_NUMBER = re.compile(r"[0-9][0-9,]{0,30}(\.[0-9]{1,30})?")
# On the page of 0.1. Up to this heading, the numbers after a metric's title are the product's value of that metric.
_END_OF_METRICS = "Other checks"
_STATED_TOLERANCE = 0.005
# There a value below 10 has three decimals or more.
_TOO_ROUND = re.compile(r"[0-9](\.[0-9]{1,2})?")


class _TextCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def handle_data(self, data: str) -> None:
        if data.strip() and self.cdata_elem is None:
            self.texts.append(" ".join(data.split()))


def texts_of(page: str) -> list[str]:
    """The text between each two tags."""
    collector = _TextCollector()
    collector.feed(page)
    collector.close()
    return collector.texts


def earlier_page_fault(page: str, report: JsonObject, release: Release) -> str | None:
    texts = texts_of(page)
    for verdict in _verdicts(report):
        if verdict not in texts:
            return f"does not say {quote(verdict)}, as the report does"
    for title, figure in _titled_figures(texts, release):
        values = _values_of(release.page_titles[title], report)
        if _TOO_ROUND.fullmatch(figure) or not is_rounded_from(figure, values):
            return f"shows {quote(figure)} as {quote(title)}, which is not the report's value"
    if stray := stray_figure("\n".join(texts), {_STATED_TOLERANCE, *_numbers_in(report)}):
        return f"shows {quote(stray)}, which is nowhere in the report"
    return None


def _verdicts(report: JsonObject) -> Iterator[str]:
    for member in "verified", "publishable":
        if report.get(member):
            yield member.capitalize()
        else:
            yield f"Not {member}"
    if report["lane"] == REAL_LANE and report["score"] is not None:
        yield f"Score {report['score']:g}"
    if report.get("example"):
        yield "This is an example."
    if not all(gate["passed"] for gate in report.get("gates", ())):
        yield "Gate failed"


def _titled_figures(texts: list[str], release: Release) -> Iterator[tuple[str, str]]:
    title = None
    for text in texts:
        if text == _END_OF_METRICS:
            return
        if text in release.page_titles:
            title = text
        elif title and _NUMBER.fullmatch(text):
            yield title, text
        elif text != "Declared":
            title = None


def _values_of(metric: str, report: JsonObject) -> list[float]:
    rows = [row for row in report.get("numbers", ()) if (row["section"], row["name"]) == ("metrics", metric)]
    return list(_numbers_in([report["metrics"].get(metric), *(row["recomputed"] for row in rows)]))


def _numbers_in(value: Any) -> Iterator[float]:
    """Those in its texts too, such as the collar in a signature."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _numbers_in(item)
    elif isinstance(value, str):
        yield from (float(figure.replace(",", "")) for figure in figures_in(value.replace("_", " ")))
    elif type(value) in (int, float):
        yield value
