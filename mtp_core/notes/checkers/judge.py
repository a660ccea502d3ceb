"""The checker that asks an LLM, through the engines of `mtp judge`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import TypeVar

from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding
from mtp_core.base.progress import Progress
from mtp_core.base.wording import counted
from mtp_core.judging.cases import Case
from mtp_core.judging.exchange import Request, fenced
from mtp_core.judging.job import JudgeJob
from mtp_core.judging.judge import Judge
from mtp_core.judging.replies import source_of, verdict_of
from mtp_core.judging.rubrics import Rubric, read_prompt
from mtp_core.judging.runner import Answer
from mtp_core.notes.checkers import Check, Claim
from mtp_core.notes.checkers.judge_account import Account, ask
from mtp_core.notes.checkers.judge_lists import (
    BANDS,
    SYSTEM,
    ClaimAnswer,
    RowAnswer,
    answers_in,
    claims_request,
    rows_request,
)
from mtp_core.notes.matching import Matching, RowsToMatch, match_by_words
from mtp_core.notes.rows import Note

_RUBRIC = f"""Rubric:
Support: judged_text is one claim from a meeting's notes. Does the transcript support all of it? Check every name, \
number, date, negation and attribution. A paraphrase is supported. A proposal does not support an agreement. If the \
claim is a question, it is supported when the meeting raised it. As the example, copy the passage of the transcript \
that bears most on the claim.

{BANDS}"""

_MOST_IN_A_LIST = 30
_TOKENS_FOR_A_CLAIM, _TOKENS_FOR_A_ROW, _TOKENS_FOR_A_VERDICT = 60, 20, 200

_Listed = TypeVar("_Listed")


@dataclass(frozen=True)
class JudgeChecker:
    judge: Judge
    journal: PathLike | None = None
    """The folder that keeps what was paid for."""
    threshold: float = 0.6
    is_dry_run: bool = False

    @property
    def name(self) -> str:
        return f"judge:{self.judge.model}"

    @cached_property
    def account(self) -> Account:
        return Account(self.judge, self.journal, self.is_dry_run)

    @property
    def asked(self) -> list[Request]:
        return list(self.account.asked)

    def check(self, claims: Sequence[Claim], progress: Progress | None = None) -> list[Check]:
        """A meeting's claims are asked as lists. A claim that a list leaves unanswered is then asked alone."""
        groups = defaultdict(list)
        for claim in dict.fromkeys(claims):
            groups[claim.evidence, claim.cited is None].append(claim)
        # A journal may hold every claim's own verdict, which is not paid for again.
        lists = [part for group in groups.values() for part in self._parts(group) if len(part) > 1]
        lists = [part for part in lists if not all(self.account.was_answered(self._alone(claim)) for claim in part)]
        checks = self._check_lists(lists, progress)
        if unanswered := sum(claim not in checks for part in lists for claim in part):
            self._warn(f"the judge's lists left {counted(unanswered, 'claim')} unanswered, to be asked one by one")
        alone = {claim: self._repeated(self._alone(claim)) for claim in claims if claim not in checks}
        sizes = {request: _TOKENS_FOR_A_VERDICT for requests in alone.values() for request in requests}
        answers = self.account.ask(sizes, progress)
        checks |= {claim: _check(claim, [answers[request] for request in alone[claim]]) for claim in alone}
        return [checks[claim] for claim in claims]

    def _check_lists(self, lists: list[list[Claim]], progress: Progress | None) -> dict[Claim, Check]:
        asked = [(part, self._repeated(claims_request(part, self._system))) for part in lists]
        sizes = {request: len(part) * _TOKENS_FOR_A_CLAIM for part, requests in asked for request in requests}
        answers = self.account.ask(sizes, progress)
        checks: dict[Claim, Check] = {}
        for part, requests in asked:
            repeats = [answers[request] for request in requests]
            if failure := next((answer.reason for answer in repeats if not answer.replies), None):
                # With no reply at all, thirty more requests would fare no better.
                checks |= dict.fromkeys(part, Check(score=None, reason=failure))
                continue
            lists_read = [answers_in(_text(answer), ClaimAnswer, len(part)) for answer in repeats]
            for claim, *given in zip(part, *lists_read, strict=True):
                if all(given):
                    checks[claim] = _listed_check(claim, given)
        return checks

    def match_rows(self, meetings: Sequence[RowsToMatch]) -> list[Matching]:
        asked = [
            [(rows_request(rows.generated, part, self._system), len(part)) for part in self._parts(rows.reference)]
            for rows in meetings
        ]
        sizes: dict[Request, int] = {}
        for rows, requests in zip(meetings, asked, strict=True):
            if not rows.generated:
                requests.clear()
            sizes |= {request: count * _TOKENS_FOR_A_ROW for request, count in requests}
        answers = self.account.ask(sizes)
        matchings = []
        for rows, requests in zip(meetings, asked, strict=True):
            given = [
                row for request, count in requests for row in answers_in(_text(answers[request]), RowAnswer, count)
            ]
            if not all(given):
                self._warn("the judge gave no readable list of matches, so rows were matched by their words")
            if given and all(given):
                matchings.append(_matching(rows, list(filter(None, given))))
            else:
                matchings.append(match_by_words(rows))
        return matchings

    @cached_property
    def _system(self) -> str:
        if self.judge.system_prompt:
            return f"{read_prompt(self.judge.system_prompt, 'system.txt', self.judge.encoding)}\n\n{SYSTEM}"
        return SYSTEM

    def _parts(self, rows: list[_Listed]) -> list[list[_Listed]]:
        """Lists whose answers take at most half of a reply, as reasoning needs room too."""
        size = max(min(_MOST_IN_A_LIST, self.judge.max_output_tokens // 2 // _TOKENS_FOR_A_CLAIM), 1)
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def _alone(self, claim: Claim) -> Request:
        return Request(
            system=read_prompt(self.judge.system_prompt, "system.txt", self.judge.encoding),
            context=fenced("transcript", "\n".join(map(str, claim.evidence.cited(claim.cited)))),
            question=fenced("judged_text", claim.text) + _RUBRIC,
        )

    def _repeated(self, request: Request) -> list[Request]:
        return [replace(request, repeat=number) for number in range(self.judge.repeats)]

    def _warn(self, message: str) -> None:
        self.account.findings.append(Finding(rule="judge-fallback", message=message))


def _text(answer: Answer) -> str:
    if answer.reason:
        return ""
    return answer.replies[-1].text


def _listed_check(claim: Claim, repeats: list[ClaimAnswer]) -> Check:
    """A contradiction counts only if every repeat finds it, and names a line that has it."""
    passages = claim.evidence.passages
    allowed = claim.cited or range(len(passages))

    def indexes(answer: ClaimAnswer) -> list[int]:
        return [line - 1 for line in dict.fromkeys(answer.lines) if line - 1 in allowed]

    score = fmean(answer.score for answer in repeats)
    typical = min(repeats, key=lambda answer: abs(answer.score - score))
    return Check(
        score=score / 100,
        reason=typical.comment,
        evidence=[passages[index].id for index in indexes(typical)],
        is_contradicted=all(answer.contradicted and indexes(answer) for answer in repeats),
        is_doubtful=any(answer.contradicted or not indexes(answer) for answer in repeats),
        excerpts=[(index, passages[index].text) for index in indexes(typical)],
    )


def _matching(rows: RowsToMatch, answers: list[RowAnswer]) -> Matching:
    """The judge is not trusted to keep its pairs one to one, and within a section."""
    pairs: dict[Note, Note] = {}
    covered, unclear = set(), set()
    numbered = dict(enumerate(rows.generated, 1))
    for wanted, answer in zip(rows.reference, answers, strict=True):
        row = numbered.get(answer.same_as or 0)
        if answer.said == "yes" and row and row.section == wanted.section and row not in pairs:
            pairs[row] = wanted
        elif answer.said == "yes":
            covered.add(wanted)
        elif answer.said == "partly" or row:
            unclear.add(wanted)
    return Matching(pairs, frozenset(covered), frozenset(unclear), is_by_meaning=True)


def _check(claim: Claim, answers: list[Answer]) -> Check:
    if (check := _mean(answers)).score is None:
        return check
    passages = {passage.id: str(passage) for passage in claim.evidence.cited(claim.cited)}
    source = source_of(verdict_of(answers[0].replies[-1])["example"], passages)
    if source is None:
        return check
    return replace(check, evidence=[source])


def _mean(answers: list[Answer]) -> Check:
    for answer in answers:
        if answer.reason:
            return Check(score=None, reason=answer.reason)
    verdicts = [verdict_of(answer.replies[-1]) for answer in answers]
    return Check(
        score=sum(verdict["score"] for verdict in verdicts) / len(verdicts) / 100, reason=verdicts[0]["comment"]
    )


def score_by_rubric(
    judge: Judge,
    rubric: Rubric,
    cases: list[Case],
    journal: PathLike | None,
    progress: Progress | None = None,
    findings: list[Finding] | None = None,
) -> list[Check]:
    """Each case's score from 0 to 1, by the same prompts that `mtp judge` sends. Warnings go to `findings`."""
    system = read_prompt(judge.system_prompt, "system.txt", judge.encoding)
    job = JudgeJob(settings=judge, rubrics=[rubric], cases=cases, system_prompt=system, overall_prompt="")
    all_answers, warnings = ask(judge, job.requests, journal, progress)
    if findings is not None:
        findings += warnings
    answers = iter(all_answers)
    checks = []
    for case, questions in zip(cases, job.questions, strict=True):
        if questions:
            checks.append(_mean([next(answers) for _ in questions]))
        else:
            checks.append(Check(score=None, reason=rubric.lacks(case.references) or "it is empty"))
    return checks
