"""The scores of notes as people's answers give them: estimates from a sample, or exact if every row has an answer.

The checker has no part in an estimate. Its guesses would narrow an interval little, and could mislead a small sample.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from mtp_core.base.findings import Finding
from mtp_core.base.version import signature_of
from mtp_core.base.wording import counted, listing
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.survey import count_among_the_rest
from mtp_core.notes.agreement import krippendorff_alpha
from mtp_core.notes.answers import Review, Row, agreed, rows_of, votes_of
from mtp_core.notes.row_checks import Item, Meeting, key_of
from mtp_core.notes.rows import SUMMARY
from mtp_core.notes.tally import JudgedMeetings, rate
from mtp_core.results.ranges import Verdicts, is_wide, pooled_verdicts, range_text
from mtp_core.results.reviews import FROM_REVIEW
from mtp_models.dicts.notes_result import MeetingCounts, NotesResult, ReviewedScore, ReviewSummary

_COUNTS_IN: dict[str, Callable[[bool, str], bool]] = {
    "summary_factuality": lambda is_of_reference, section: not is_of_reference and section == SUMMARY,
    "hallucination_rate": lambda is_of_reference, _: not is_of_reference,
    "omission_rate": lambda is_of_reference, _: is_of_reference,
    "notes_factuality": lambda is_of_reference, _: not is_of_reference,
}
ANSWERED_METRICS = tuple(_COUNTS_IN)
_FEWEST_SAMPLED = 5


class _Part(NamedTuple):
    """Rows that all had the same chance to be drawn."""

    sampled: set[str]
    rest: set[str]
    mended: set[str]
    """Sampled rows that are gone, and still stand for the rest."""


class Reviewed:
    """One system's rows, with what the reviews say of them."""

    def __init__(self, name: str, judged: JudgedMeetings, reviews: Sequence[Review]) -> None:
        self._name, self._reviews = name, reviews
        self._rows = rows_of(meeting for meeting, _ in judged)
        self._votes = votes_of(reviews)
        self._is_right = agreed(self._votes)
        by_meeting: dict[str, list[Row]] = {meeting.id: [] for meeting, _ in judged}
        for row in self._rows:
            by_meeting[row.meeting].append(row)
        self.corrected = [(meeting, self._items(meeting, items, by_meeting[meeting.id])) for meeting, items in judged]
        """With the answers in place of the checker's verdicts."""

    def _items(self, meeting: Meeting, items: list[Item], rows: list[Row]) -> list[Item]:
        count = len(meeting.generated.rows)
        omitted = {item.note: item for item in items[count:]}
        corrected = [self._generated(item, row) for item, row in zip(items[:count], rows, strict=False)]
        for row in rows[count:]:
            note = key_of(row.note)
            if row.id not in self._votes:
                corrected += [omitted[note]] if note in omitted else []
            elif not self._is_right.get(row.id):
                is_sure = row.id in self._is_right
                corrected.append(Item(note=note, verdict="omitted", reason=_reason(is_sure), is_sure=is_sure))
        return corrected

    def _generated(self, item: Item, row: Row) -> Item:
        if row.id not in self._votes:
            return item
        is_right, is_sure = self._is_right.get(row.id, False), row.id in self._is_right
        if is_right and item.is_supported and item.verdict != "supported":
            # Its fault is against the reference or in its citations, which nobody was asked about.
            return replace(item, is_support_sure=True)
        return replace(
            item,
            verdict="supported" if is_right else "unsupported",
            reason=_reason(is_sure),
            is_supported=is_right,
            is_sure=is_sure,
            is_support_sure=is_sure,
            has_same_details=is_right and item.has_same_details,
        )

    def apply(self, result: NotesResult) -> None:
        """Put the estimates into a result that was made from the corrected verdicts."""
        result["review"], result["estimates"] = self._summary(), {}
        too_few, findings = [], list(self._findings())
        for metric, counts_in in _COUNTS_IN.items():
            rows = [row for row in self._rows if counts_in(row.is_of_reference, row.note.section)]
            score = result["metrics"][metric]
            if not rows or (score["rate"] is None and metric not in result["ranges"]):
                continue
            ids = {row.id for row in rows}
            parts = list(self._parts(ids, counts_in))
            sampled = {id_ for part in parts for id_ in part.sampled}
            if ids <= self._votes.keys():
                parts = [_Part(ids, set(), set())]
            elif len(sampled) < _FEWEST_SAMPLED or sampled.isdisjoint(self._votes):
                too_few.append(metric)
                continue
            self._estimate(result, metric, rows, parts)
            if any(part.mended for part in parts):
                message = "the sampled rows changed far more often than the others, so their answers still stand for "
                findings.append(Finding(rule="mended-sample", message=f"{message}the rest"))
        if too_few:
            message = f"too few of the answers are for {listing(too_few)}, so the checker decides the other rows there"
            findings.append(Finding(rule="unreviewed-rows", message=message))
        result["findings"] += [finding.to_dict() for finding in dict.fromkeys(findings)]

    def _parts(self, ids: set[str], counts_in: Callable[[bool, str], bool]) -> Iterator[_Part]:
        """Samples join if each could have drawn all of these rows. What none could have drawn is in no part."""
        left, reviews = set(ids), [review for review in self._reviews if review.sample]
        while drawable := max((left & review.rows.keys() for review in reviews), key=len, default=None):
            sampled, mended = set(), set()
            for review in reviews:
                if drawable <= review.rows.keys():
                    sampled |= review.sample & drawable
                    earlier = review.earlier_rows(self._name, ids)
                    alike = [row["id"] for row in earlier if counts_in(row["notes"] is not None, row["section"])]
                    mended |= review.mended(alike, ids)
            if sampled:
                yield _Part(sampled, drawable - sampled, mended)
            left -= drawable

    def _estimate(self, result: NotesResult, metric: str, rows: list[Row], parts: list[_Part]) -> None:
        ids, score = {row.id for row in rows}, result["metrics"][metric]
        undrawn = ids.difference(*(part.sampled | part.rest for part in parts))
        # How many rows are wrong: the interval's low end, the estimate with no doubt and with all, and the high end.
        counts = sum(map(self._wrong_in, parts), np.zeros(4))
        wrong, unknown = self._count(undrawn)
        value = (counts[2] + wrong) / (len(ids) - unknown)
        ends = (counts + wrong + [0, 0, unknown, unknown]) / len(ids)
        if score["higher_is_better"]:
            value, ends = 1 - value, 1 - ends[::-1]
        low, least, most, high = ends.round(6).tolist()
        estimate: ReviewedScore = {
            "sample": {"answered": len(ids & self._votes.keys()), "total": len(ids), "unit": "row"},
            "range": [least, most] if least < most else None,
        }
        is_exact = ids <= self._is_right.keys()
        score["rate"], score["reason"] = round(float(value), 6), None
        if is_wide([least, most]):
            score["rate"] = None
            score["reason"] = f"too many rows are new, skipped or disputed, so it is from {range_text([least, most])}"
        score["interval"] = None if is_exact else [low, high]
        score["errors"] = self._count(ids)[0]
        score["signature"] = signature_of(metric, FROM_REVIEW)
        cast(dict[str, Any], result)[metric] = score["rate"]
        result["estimates"][metric] = estimate
        result["ranges"].pop(metric, None)
        if not is_exact:
            for meeting, counts_of_meeting in self._by_meeting(rows, parts, result["meetings"]).items():
                result["meeting_counts"][meeting][metric] = counts_of_meeting
                result["meetings"][meeting][metric] = None

    def _count(self, ids: Collection[str]) -> tuple[int, int]:
        """Those that are wrong, and those that have no answer or a disputed one."""
        answers = [self._is_right.get(id_) for id_ in ids]
        return answers.count(False), answers.count(None)

    def _wrong_in(self, part: _Part) -> Array:
        evidence, rest = part.sampled | part.mended, len(part.rest)
        size, (wrong, doubtful) = len(evidence), self._count(evidence)
        low, high = count_among_the_rest(wrong, size, rest)[0], count_among_the_rest(wrong + doubtful, size, rest)[1]
        in_rest = np.array([low, rest * wrong / size, rest * (wrong + doubtful) / size, high])
        # An earlier review may have answered rows outside the sample.
        known, unknown = self._count(part.rest)
        wrong, doubtful = self._count(part.sampled)
        counts: Array = in_rest.clip(known, known + unknown) + wrong + np.array([0, 0, doubtful, doubtful])
        return counts

    def _by_meeting(self, rows: list[Row], parts: list[_Part], meetings: Collection[str]) -> dict[str, MeetingCounts]:
        """A sampled row stands for its share of the rest, so that any set of meetings pools to an estimate."""
        weights: dict[str, float] = {}
        for part in parts:
            weights |= dict.fromkeys(part.rest, 0) | dict.fromkeys(part.sampled, 1 + len(part.rest) / len(part.sampled))
        cases: dict[str, list[Verdicts]] = {meeting: [] for meeting in meetings}
        for row in rows:
            weight, (wrong, unknown) = weights.get(row.id, 1), self._count([row.id])
            cases[row.meeting].append(Verdicts(weight * wrong, weight, weight * unknown))
        pooled = {meeting: [round(n, 6) for n in pooled_verdicts(found)] for meeting, found in cases.items()}
        return {meeting: {"errors": n[0], "total": n[1], "unclear": n[2]} for meeting, n in pooled.items()}

    def _summary(self) -> ReviewSummary:
        shared = [said for row in self._rows if len(said := self._votes.get(row.id, [])) > 1]
        ratings = np.full((len(shared), len(self._reviews)), np.nan)
        for place, said in enumerate(shared):
            ratings[place, : len(said)] = said
        alpha = krippendorff_alpha(ratings)
        return {
            "reviewers": [review.value.get("reviewer") for review in self._reviews],
            "shared_rows": len(shared),
            "agreement": rate(sum(len(set(said)) == 1 for said in shared), len(shared)),
            "alpha": None if np.isnan(alpha) else round(alpha, 6),
        }

    def _findings(self) -> Iterator[Finding]:
        ids = {row.id for row in self._rows}
        if new := ids.difference(*(review.rows for review in self._reviews)):
            message = f"no review could draw {len(new):,} of the {counted(len(ids), 'row')}, since the notes or the "
            message += "transcript changed; `mtp review THIS_RESULT THE_REVIEW -o FILE` asks only about what is new"
            yield Finding(rule="unreviewed-rows", message=message)
        if skipped := {id_ for review in self._reviews for id_ in review.sample & ids} - self._votes.keys():
            message = f"the review skips {counted(len(skipped), 'row')}; such a row counts as wrong, "
            yield Finding(rule="skipped-item", message=f"{message}and widens the interval")
        if disputed := (ids & self._votes.keys()) - self._is_right.keys():
            message = f"the reviews dispute {counted(len(disputed), 'row')}; such a row counts as wrong, "
            yield Finding(rule="disputed-rows", message=f"{message}and widens the interval")


def _reason(is_agreed: bool) -> str:
    return "the review says so" if is_agreed else "the reviews disagree"


def drop_unlike_differences(results: Sequence[NotesResult]) -> None:
    """The test of a difference resamples the meetings' counts, so it needs all rows decided, and in the same way."""
    for result in results:
        for metric in ANSWERED_METRICS:
            pair: list[Mapping[str, Any]] = [one["metrics"][metric] for one in (results[0], result)]
            is_reviewed = any(metric in one.get("estimates", ()) for one in (results[0], result))
            if is_reviewed and any(score["interval"] or score["signature"] != pair[0]["signature"] for score in pair):
                result["metrics"][metric]["against_first"] = None
