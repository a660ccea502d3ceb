"""The checker that asks an LLM, through the engines of `mtp judge`."""

from collections.abc import Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass, field, replace

from mtp_core.base.errors import ProviderError
from mtp_core.base.files import PathLike
from mtp_core.base.progress import Progress
from mtp_core.judging.cases import Case
from mtp_core.judging.exchange import Request, fenced
from mtp_core.judging.job import JudgeJob
from mtp_core.judging.journal import Journal
from mtp_core.judging.judge import Judge, run_to_end
from mtp_core.judging.rubrics import Rubric, read_prompt
from mtp_core.judging.runner import Answer, Runner
from mtp_core.judging.verdicts import source_of, verdict_of
from mtp_core.notes.checkers import Check, Claim

_RUBRIC = """Rubric:
Support: judged_text is one claim from a meeting's notes. Does the transcript support all of it? Check every name, \
number, date, negation and attribution. A paraphrase is supported. A proposal does not support an agreement. If the \
claim is a question, it is supported when the meeting raised it. As the example, copy the passage of the transcript \
that bears most on the claim.

90-100: All of it is said, or plainly follows.
60-89: It is supported, though loosely worded.
20-59: A part of it is not supported.
0-19: It is contradicted, or has no basis."""


@dataclass(frozen=True)
class JudgeChecker:
    judge: Judge
    journal: PathLike | None = None
    """The folder that keeps what was paid for."""
    threshold: float = 0.6
    asked: list[Request] = field(default_factory=list, compare=False, repr=False)

    @property
    def name(self) -> str:
        return f"judge:{self.judge.model}"

    def check(self, claims: Sequence[Claim], progress: Progress | None = None) -> list[Check]:
        system = read_prompt(self.judge.system_prompt, "system.txt")
        repeats = range(self.judge.repeats)
        # Claims with the same passages share one copy of them.
        contexts: dict[object, str] = {}
        requests = []
        for claim in claims:
            key = (id(claim.evidence), claim.cited)
            if key not in contexts:
                contexts[key] = fenced("transcript", "\n".join(map(str, claim.evidence.cited(claim.cited))))
            question = fenced("judged_text", claim.text) + _RUBRIC
            requests += [Request(system=system, context=contexts[key], question=question, repeat=n) for n in repeats]
        self.asked.extend(requests)
        answers = iter(ask(self.judge, requests, self.journal, progress))
        return [_check(claim, [next(answers) for _ in repeats]) for claim in claims]


def ask(
    judge: Judge, requests: list[Request], journal: PathLike | None, progress: Progress | None = None
) -> list[Answer]:
    async def work() -> list[Answer]:
        with closing(Journal(journal)) as kept:
            async with aclosing(Runner(judge, kept, progress)) as runner:
                answers = await runner.ask(requests, batch=judge.batch)
        if (stop := runner.policy.stop) and stop.rule == "provider":
            raise ProviderError(f"the judge cannot be used: {stop.message}")
        return answers

    return run_to_end(work())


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
    judge: Judge, rubric: Rubric, cases: list[Case], journal: PathLike | None, progress: Progress | None = None
) -> list[Check]:
    """Each case's score from 0 to 1, by the same prompts that `mtp judge` sends."""
    system = read_prompt(judge.system_prompt, "system.txt")
    job = JudgeJob(settings=judge, rubrics=[rubric], cases=cases, system_prompt=system, overall_prompt="")
    answers = iter(ask(judge, job.requests, journal, progress))
    checks = []
    for case, questions in zip(cases, job.questions, strict=True):
        if questions:
            checks.append(_mean([next(answers) for _ in questions]))
        else:
            checks.append(Check(score=None, reason=rubric.lacks(case.references) or "it is empty"))
    return checks
