"""The metrics of the data set contract, for one scenario after another."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mtp_core.base.progress import Progress
from mtp_core.datasets.scenarios import Scenario
from mtp_core.metrics.normalizers import basic
from mtp_core.notes.checkers import Checker, Claim
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.markdown import task_of
from mtp_core.notes.matching import match
from mtp_core.notes.rows import ACTIONS, SUMMARY, Note
from mtp_core.notes.terms import sentences

_ANSWER_RUBRIC = """Answer: golden_notes holds a question about a meeting, and its right answer. Does judged_text give \
that answer? Compare what they say, not their wording. Content that contradicts the right answer is worse than a gap.

90-100: All of the answer, and nothing against it.
70-89: Its main points, with a detail missing.
40-69: Some of its main points.
10-39: It is on the subject, but mostly misses or contradicts the answer.
0-9: It does not answer."""
_TOPICS_RUBRIC = """Topics: judged_text lists the topics of the meeting in the transcript. Does it name every subject \
that took a real share of the meeting?

90-100: Every main subject.
70-89: All but a minor one.
40-69: About half.
10-39: Few.
0-9: None."""
_LOOSELY_SIMILAR = 0.3
_SHORTEST_QUOTE = 3


class Measure(NamedTuple):
    """One metric of one scenario. With a `reason`, it could not be taken."""

    hits: float = 0
    total: float = 0
    basis: str | None = None
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Measurer:
    checker: Checker
    judge: Any
    journal: Path | None
    progress: Progress | None
    _words: Callable[[IndexedTranscript], str] = field(
        default_factory=lambda: cache(lambda own: _outline(" ".join(p.text for p in own.passages)))
    )

    def quote_grounding(self, scenarios: Sequence[Scenario]) -> list[Measure]:
        def measure(scenario: Scenario) -> Measure:
            quotes = [_outline(text) for text in _texts(scenario.output.get("quotes"))]
            found = sum(
                len(quote.split()) >= _SHORTEST_QUOTE and quote in self._words(scenario.evidence) for quote in quotes
            )
            return Measure(found, len(quotes), "the transcript")

        return list(map(measure, scenarios))

    def summary_faithfulness(self, scenarios: Sequence[Scenario]) -> list[Measure]:
        claims = [
            [
                Claim(text=claim, evidence=own.evidence)
                for text in _texts(own.output.get("summary"))
                for claim in sentences(text)
            ]
            for own in scenarios
        ]
        checks = iter(self.checker.check([claim for own in claims for claim in own], self.progress))
        measures = []
        for own in ([next(checks) for _ in asked] for asked in claims):
            hits = sum((check.score or 0) >= self.checker.threshold for check in own)
            reason = next((check.reason for check in own if check.score is None), None)
            measures.append(Measure(hits, len(own), f"the transcript, by the checker {self.checker.name}", reason))
        return measures

    def agenda_topic_coverage(self, scenarios: Sequence[Scenario]) -> list[Measure]:
        def matched(own: Scenario) -> Measure | None:
            if not (wanted := _texts(own.truth.get("topics", own.row.get("reference_topics")))):
                return None
            given, true = (
                [Note(section=SUMMARY, text=text) for text in side]
                for side in (_texts(own.output.get("topics")), wanted)
            )
            basis = "your reference" if "topics" in own.truth else "the data set's topics"
            return Measure(len(match(given, true, own.evidence.reader, _LOOSELY_SIMILAR)), len(wanted), basis)

        return self._or_judged(scenarios, matched, "topics", _TOPICS_RUBRIC)

    def action_item_extraction(self, scenarios: Sequence[Scenario]) -> list[Measure]:
        from mtp_core.judging.rubrics import PROMPTS

        def matched(own: Scenario) -> Measure | None:
            if "action_items" not in own.truth:
                return None
            given, true = [
                sorted(
                    {Note(section=ACTIONS, text=task_of(text).text) for text in _texts(side.get("action_items"))},
                    key=repr,
                )
                for side in (own.output, own.truth)
            ]
            return Measure(2 * len(match(given, true, own.evidence.reader)), len(given) + len(true), "your reference")

        rubric = (PROMPTS / "summary/action_items.txt").read_text(encoding="utf-8").rpartition("---\n")[2]
        return self._or_judged(scenarios, matched, "action_items", rubric)

    def query_answer_correctness(self, scenarios: Sequence[Scenario]) -> list[Measure]:
        def question(own: Scenario) -> tuple[str, dict[str, str]] | Measure:
            if "query" in own.row:
                asked, right, given = own.row["query"], own.row["reference_answer"], own.output.get("answers")
            elif right := "\n".join(_texts(own.truth.get("summary", own.row.get("reference_summary")))):
                asked, given = "Summarise the meeting.", own.output.get("summary")
            else:
                return Measure(reason="the data set has no query and no summary; give a reference with a `summary`")
            if not _texts(given):
                return Measure(0, 1, "the reference answer, by the judge")
            return "\n".join(_texts(given)), {"golden_notes": f"Question: {asked}\nAnswer: {right}"}

        return self._judged(
            list(map(question, scenarios)), _ANSWER_RUBRIC, "the reference answer, by the judge", "it needs a judge"
        )

    def _or_judged(
        self, scenarios: Sequence[Scenario], matched: Callable[[Scenario], Measure | None], member: str, rubric: str
    ) -> list[Measure]:
        def listed(own: Scenario) -> str:
            return "\n".join(f"- {text}" for text in _texts(own.output.get(member), with_details=True)) or "(none)"

        questions = [
            matched(own) or (listed(own), {"transcript": "\n".join(map(str, own.evidence.passages))})
            for own in scenarios
        ]
        lack = f"the data set has no `{member}`; give a reference that has them for every scenario, or a judge"
        return self._judged(questions, rubric, "the transcript, by the judge, with no reference", lack)

    def _judged(self, questions: list[Any], rubric: str, basis: str, lack: str) -> list[Measure]:
        """Each question is a text and its references, or else a Measure that needs no judge."""
        from mtp_core.judging.cases import Case
        from mtp_core.judging.rubrics import Rubric
        from mtp_core.notes.checkers.judge import score_by_rubric

        if self.judge is None:
            return [
                own if isinstance(own, Measure) and own.basis != basis else Measure(reason=lack) for own in questions
            ]
        cases = [
            Case(meeting="", system="", text=own[0], references=own[1])
            for own in questions
            if not isinstance(own, Measure)
        ]
        checks = score_by_rubric(self.judge, Rubric(name="", text=rubric.strip()), cases, self.journal, self.progress)
        measures = (Measure(own.score or 0, 1, basis, own.reason if own.score is None else None) for own in checks)
        return [own if isinstance(own, Measure) else next(measures) for own in questions]


def _texts(value: Any, *, with_details: bool = False) -> list[str]:
    def text(item: Any) -> str:
        if isinstance(item, str):
            return item
        details = [f"{key}: {item[key]}" for key in ("owner", "due") if with_details and item.get(key)]
        return f"{item['text']} ({', '.join(details)})" if details else str(item["text"])

    return [own for own in map(text, value if isinstance(value, list) else [value] if value else []) if own.strip()]


def _outline(text: str) -> str:
    """Words alone, between spaces. QMSum sets markers among them, and a space inside `do n't`."""
    joined = re.sub(r" (?=n't\b|'(?:s|m|d|ll|re|ve)\b)", "", re.sub(r"\{\w+\}", " ", text.replace("’", "'")))
    return f" {' '.join(basic(joined).split())} "
