"""The metrics of the data set contract, for each scenario."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mtp_core.base.findings import Finding
from mtp_core.base.progress import Progress
from mtp_core.datasets.scenarios import LoadedScenario, ScenarioOutput
from mtp_core.metrics.basic import without_punctuation
from mtp_core.notes.checkers import Checker, Claim
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.matching import match
from mtp_core.notes.row_checks import is_check_sure, passes
from mtp_core.notes.rows import ACTIONS, SUMMARY, Note
from mtp_core.notes.tasks import task_of
from mtp_core.notes.terms import sentences
from mtp_core.scoring.api import score
from mtp_core.transcripts.transcript import Transcript

if TYPE_CHECKING:
    from mtp_core.judging.judge import Judge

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
_ANSWER_BASIS = "the reference answer, by the judge"
_TRANSCRIPT_BASIS = "the transcript, by the judge, with no reference"
_TOPIC_SIMILARITY = 0.3
_FEWEST_QUOTE_WORDS = 3

_Items = str | Sequence[str | Mapping[str, object]] | None
"""A member of an output: a text, or a list of texts or of action items."""


class MetricTally(NamedTuple):
    """The counts behind one metric of one scenario."""

    hits: float = 0
    total: float = 0
    basis: str | None = None
    """What the output was compared with."""
    reason: str | None = None
    """Why the metric could not be measured."""
    unclear: float = 0
    """The cases that are neither hits nor misses."""
    suspected: float = 0


class _JudgeQuestion(NamedTuple):
    text: str
    references: dict[str, str]


def tally_speech(metric_id: str, scenario: LoadedScenario, hypothesis: Transcript | None) -> MetricTally:
    """A metric of `mtp score`. A missing hypothesis is scored as silence."""
    reference = scenario.reference.transcript
    if not reference:
        return MetricTally(
            reason="the data set's transcript is machine output; give a reference with a true `transcript`"
        )
    result = score(reference, hypothesis or [], metrics=[metric_id])[metric_id]
    if result.errors is None or result.total is None or result.is_estimate:
        return MetricTally(reason=result.reason or "the times are only estimates")
    if result.higher_is_better:
        return MetricTally(result.total - result.errors, result.total, "your reference")
    return MetricTally(result.errors, result.total, "your reference")


@dataclass(frozen=True, kw_only=True)
class TextMetrics:
    """The metrics of what a system wrote. Each public method is named after its metric, and tallies every scenario."""

    checker: Checker
    judge: "Judge | None"
    journal: Path | None
    progress: Progress | None
    findings: list[Finding] = field(default_factory=list)
    """The judge's warnings so far."""

    def quote_grounding(self, scenarios: Sequence[LoadedScenario]) -> list[MetricTally]:
        @cache
        def spoken_words(evidence: IndexedTranscript) -> str:
            return _bare_words(" ".join(passage.text for passage in evidence.passages))

        tallies = []
        for scenario in scenarios:
            quotes = [_bare_words(text) for text in _texts(scenario.output.row.get("quotes"))]
            long_enough = [quote for quote in quotes if len(quote.split()) >= _FEWEST_QUOTE_WORDS]
            found = sum(quote in spoken_words(scenario.evidence) for quote in long_enough)
            tallies.append(MetricTally(found, len(quotes), "the transcript"))
        return tallies

    def summary_faithfulness(self, scenarios: Sequence[LoadedScenario]) -> list[MetricTally]:
        # All claims go to the checker at once, so that it can batch them.
        all_claims, claim_counts = [], []
        for scenario in scenarios:
            claims = _summary_claims(scenario)
            all_claims += claims
            claim_counts.append(len(claims))
        all_checks = iter(self.checker.check(all_claims, self.progress))
        tallies, threshold = [], self.checker.threshold
        for count in claim_counts:
            checks = [next(all_checks) for _ in range(count)]
            verdicts = [(passes(check, threshold), is_check_sure(check, threshold)) for check in checks]
            reason = next((check.reason for check in checks if check.score is None), None)
            supported, suspected = verdicts.count((True, True)), verdicts.count((False, False))
            unclear = suspected + verdicts.count((True, False))
            basis = f"the transcript, by the checker {self.checker.name}"
            tallies.append(MetricTally(supported, count, basis, reason, unclear, suspected))
        return tallies

    def agenda_topic_coverage(self, scenarios: Sequence[LoadedScenario]) -> list[MetricTally]:
        questions = [
            _match_topics(scenario) or _list_question(scenario, scenario.output.row.get("topics"))
            for scenario in scenarios
        ]
        return self._ask_judge(questions, _TOPICS_RUBRIC, _TRANSCRIPT_BASIS, _needs_reference("topics"))

    def action_item_extraction(self, scenarios: Sequence[LoadedScenario]) -> list[MetricTally]:
        from mtp_core.judging.rubrics import PROMPTS

        questions = [
            _match_action_items(scenario) or _list_question(scenario, scenario.output.row.get("action_items"))
            for scenario in scenarios
        ]
        rubric = (PROMPTS / "summary/action_items.txt").read_text(encoding="utf-8").rpartition("---\n")[2]
        return self._ask_judge(questions, rubric, _TRANSCRIPT_BASIS, _needs_reference("action_items"))

    def query_answer_correctness(self, scenarios: Sequence[LoadedScenario]) -> list[MetricTally]:
        questions = [_answer_question(scenario) for scenario in scenarios]
        return self._ask_judge(questions, _ANSWER_RUBRIC, _ANSWER_BASIS, "it needs a judge")

    def _ask_judge(
        self, questions: Sequence[_JudgeQuestion | MetricTally], rubric: str, basis: str, no_judge_reason: str
    ) -> list[MetricTally]:
        """Replace each question by the judge's score. A MetricTally is already settled, and is kept."""
        from mtp_core.judging.cases import Case
        from mtp_core.judging.rubrics import Rubric
        from mtp_core.notes.checkers.judge import score_by_rubric

        cases = [
            Case(meeting="", system="", text=question.text, references=question.references)
            for question in questions
            if isinstance(question, _JudgeQuestion) and question.text
        ]
        checks = None
        if self.judge is not None:
            prompt = Rubric(name="", text=rubric.strip())
            checks = iter(score_by_rubric(self.judge, prompt, cases, self.journal, self.progress, self.findings))
        tallies = []
        for question in questions:
            if isinstance(question, MetricTally):
                tallies.append(question)
            elif checks is None:
                tallies.append(MetricTally(reason=no_judge_reason))
            elif not question.text:
                # An empty answer scores 0, at no cost.
                tallies.append(MetricTally(0, 1, basis))
            else:
                check = next(checks)
                tallies.append(MetricTally(check.score or 0, 1, basis, check.reason if check.score is None else None))
        return tallies


def _summary_claims(scenario: LoadedScenario) -> list[Claim]:
    claims = []
    for text in _texts(scenario.output.row.get("summary")):
        claims += [Claim(text=sentence, evidence=scenario.evidence) for sentence in sentences(text)]
    return claims


def _match_topics(scenario: LoadedScenario) -> MetricTally | None:
    """The recall of the reference topics. None if there are none."""
    if "topics" in scenario.reference.row:
        topics, basis = _texts(scenario.reference.row["topics"]), "your reference"
    else:
        topics, basis = _texts(scenario.row.get("reference_topics")), "the data set's topics"
    if not topics:
        return None
    given = [Note(section=SUMMARY, text=text) for text in _texts(scenario.output.row.get("topics"))]
    expected = [Note(section=SUMMARY, text=text) for text in topics]
    return MetricTally(len(match(given, expected, scenario.evidence.reader, _TOPIC_SIMILARITY)), len(expected), basis)


def _match_action_items(scenario: LoadedScenario) -> MetricTally | None:
    """The counts of an F1 score. None if the reference does not list action items."""
    if "action_items" not in scenario.reference.row:
        return None
    given, expected = _distinct_tasks(scenario.output), _distinct_tasks(scenario.reference)
    matches = match(given, expected, scenario.evidence.reader)
    return MetricTally(2 * len(matches), len(given) + len(expected), "your reference")


def _distinct_tasks(output: ScenarioOutput) -> list[Note]:
    tasks = {Note(section=ACTIONS, text=task_of(text).text) for text in _texts(output.row.get("action_items"))}
    return sorted(tasks, key=repr)


def _list_question(scenario: LoadedScenario, items: _Items) -> _JudgeQuestion:
    """Ask how well a list fits the transcript."""
    bullets = "\n".join(f"- {text}" for text in _texts(items, with_details=True))
    return _JudgeQuestion(bullets or "(none)", {"transcript": "\n".join(map(str, scenario.evidence.passages))})


def _answer_question(scenario: LoadedScenario) -> _JudgeQuestion | MetricTally:
    """Ask whether the system answered the query. A data set without queries asks for a summary."""
    if "query" in scenario.row:
        query, expected = scenario.row["query"], scenario.row["reference_answer"]
        answer = scenario.output.row.get("answers")
    else:
        query = "Summarise the meeting."
        expected = "\n".join(_texts(scenario.reference.row.get("summary", scenario.row.get("reference_summary"))))
        if not expected:
            return MetricTally(reason="the data set has no query and no summary; give a reference with a `summary`")
        answer = scenario.output.row.get("summary")
    return _JudgeQuestion("\n".join(_texts(answer)), {"golden_notes": f"Question: {query}\nAnswer: {expected}"})


def _needs_reference(member: str) -> str:
    return f"the data set has no `{member}`; give a reference that has them for every scenario, or a judge"


def _texts(items: _Items, *, with_details: bool = False) -> list[str]:
    """The text of each item that is not blank. `with_details` adds an action item's owner and due date."""
    if isinstance(items, str):
        items = [items]
    texts = [_text_of(item, with_details=with_details) for item in items or ()]
    return [text for text in texts if text.strip()]


def _text_of(item: str | Mapping[str, object], *, with_details: bool) -> str:
    if isinstance(item, str):
        return item
    details = [f"{key}: {item[key]}" for key in ("owner", "due") if item.get(key)]
    if with_details and details:
        return f"{item['text']} ({', '.join(details)})"
    return str(item["text"])


def _bare_words(text: str) -> str:
    """The normalised words, with a space at each end so that only whole words match."""
    # QMSum has markers such as `{vocalsound}` among the words, and a space inside `do n't`.
    text = re.sub(r"\{\w+\}", " ", text.replace("’", "'"))
    text = re.sub(r" (?=n't\b|'(?:s|m|d|ll|re|ve)\b)", "", text)
    return f" {' '.join(without_punctuation(text).split())} "
