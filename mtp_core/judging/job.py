"""One run of a judge: what it will ask, what that would cost, and the documents that it makes of the answers."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mtp_core.base.credentials import shareable_url
from mtp_core.base.findings import Finding
from mtp_core.base.version import __version__, signature_of
from mtp_core.base.wording import counted, listing
from mtp_core.judging.cases import Case
from mtp_core.judging.engines.endpoints import endpoint_of, server_of
from mtp_core.judging.exchange import Request, TokenUsage, fallback_notice, fenced, total_usage
from mtp_core.judging.journal import Journal
from mtp_core.judging.prompt_size import cannot_be_checked, estimated_tokens
from mtp_core.judging.replies import without_reasoning
from mtp_core.judging.results import cost_of, metric_result, metric_summary, overall_score, total_cost
from mtp_core.judging.rubrics import Rubric
from mtp_core.judging.runner import Answer, Runner, is_answered, request_key
from mtp_core.judging.settings import JudgeSettings
from mtp_models.dicts.judge_overall import JudgeOverall
from mtp_models.dicts.judge_plan import JudgePlan
from mtp_models.dicts.judge_result import JudgeResult

_USUAL_REPLY_TOKENS = 200


class Question(NamedTuple):
    rubric: Rubric
    request: Request


@dataclass(frozen=True, kw_only=True)
class Judged:
    """One case's documents, and the answers behind them."""

    overall: JudgeOverall
    results: list[JudgeResult]
    answers: list[Answer]


@dataclass(frozen=True, kw_only=True)
class JudgeJob:
    settings: JudgeSettings
    rubrics: list[Rubric]
    cases: list[Case]
    system_prompt: str
    overall_prompt: str

    def signature(self, cases: list[Case]) -> str:
        """Two runs are comparable if the judge, the prompts that apply and the references are the same."""
        applied = []
        for rubric in self.rubrics:
            if any(not rubric.lacks(case.references) for case in cases):
                applied.append((rubric.name, rubric.text, float(rubric.weight)))
        prompts = _digest([self.system_prompt, sorted(applied), self.settings.temperature])
        references = _digest(sorted({(case.meeting, _digest(case.references)) for case in cases}))
        return signature_of("judge", f"model:{self.settings.model}", f"prompts:{prompts}", f"references:{references}")

    @cached_property
    def questions(self) -> list[list[Question]]:
        """The questions about each case."""
        return [self._questions_about(case) for case in self.cases]

    @property
    def requests(self) -> list[Request]:
        return [question.request for questions in self.questions for question in questions]

    def inapplicable_metrics(self) -> dict[str, str]:
        """The metrics that some case lacks the references for, each with the reason."""
        reasons = {}
        for rubric in self.rubrics:
            for case in self.cases:
                if lack := rubric.lacks(case.references):
                    reasons[rubric.name] = lack
        return reasons

    async def run(self, runner: Runner) -> list[Judged]:
        answers = iter(await runner.ask(self.requests, batch=self.settings.batch))
        judged_cases = []
        for case, questions in zip(self.cases, self.questions, strict=True):
            judged_cases.append(self._judged(case, questions, [next(answers) for _ in questions]))
        await self._add_assessments(runner, judged_cases)
        for judged in judged_cases:
            replies = [reply for answer in judged.answers for reply in answer.replies]
            judged.overall["usage"] = total_usage(replies)
            judged.overall["cost"] = total_cost(replies, self.settings.prices)
            judged.overall["fallbacks"] = sorted({part for reply in replies for part in reply.fallbacks})
            if judged.overall["fallbacks"]:
                judged.overall["findings"].append(fallback_notice(judged.overall["fallbacks"]).to_dict())
        return judged_cases

    def _questions_about(self, case: Case) -> list[Question]:
        """All of a case's prompts start alike, so that a provider can cache them, and end with the rubric."""
        if not case.text:
            return []
        texts = {**case.references, "judged_text": case.text}
        context = "".join(fenced(name, text) for name, text in texts.items())
        questions = []
        for rubric in self.rubrics:
            if rubric.lacks(case.references):
                continue
            for repeat in range(self.settings.repeats):
                request = Request(
                    system=self.system_prompt, context=context, question=f"Rubric:\n{rubric.text}", repeat=repeat
                )
                questions.append(Question(rubric, request))
        return questions

    def _judged(self, case: Case, questions: list[Question], answers: list[Answer]) -> Judged:
        results = []
        has_unchecked_context = False
        for (rubric, request), answer in zip(questions, answers, strict=True):
            results.append(metric_result(case, rubric, request, answer))
            if answer.replies and cannot_be_checked(request, answer.replies[-1]):
                has_unchecked_context = True
        metrics = {}
        for rubric in self.rubrics:
            repeats = [result for result in results if result["metric_name"] == rubric.name]
            metrics[rubric.name] = metric_summary(case, rubric, repeats, self.settings.unstable_above)
        score, reason = overall_score(metrics)
        models = sorted({result["model_used"] for result in results if result["model_used"]})
        findings = case.findings + _warnings(results, models, has_unchecked_context=has_unchecked_context)
        endpoint = endpoint_of(self.settings)
        overall: JudgeOverall = {
            "kind": "mtp.judge_overall.v1",
            "mtp_version": __version__,
            "meeting": case.meeting,
            "system": case.system,
            "engine": self.settings.engine_name,
            "endpoint": endpoint and shareable_url(endpoint),
            "models_used": models,
            "signature": self.signature([case]),
            "overall_score": score,
            "reason": reason,
            "assessment": None,
            "assessment_reason": "there is no overall score",
            "metrics": metrics,
            "passed": score is not None,
            "gates": [],
            "findings": [finding.to_dict() for finding in findings],
            "usage": None,
            "cost": None,
        }
        return Judged(overall=overall, results=results, answers=answers)

    async def _add_assessments(self, runner: Runner, judged_cases: list[Judged]) -> None:
        """Have the model sum up the verdicts of each case that has an overall score."""
        scored = [judged for judged in judged_cases if judged.overall["overall_score"] is not None]
        answers = await runner.ask([self._assessment_request(judged.overall) for judged in scored])
        for judged, answer in zip(scored, answers, strict=True):
            judged.answers.append(answer)
            judged.overall["assessment_reason"] = answer.reason
            if not answer.reason:
                judged.overall["assessment"] = without_reasoning(answer.replies[-1].text)

    def _assessment_request(self, overall: JudgeOverall) -> Request:
        verdicts = [
            {
                "metric": name,
                "score": round(metric["score"], 1),
                "comment": metric["comment"],
                "example": metric["example"],
            }
            for name, metric in overall["metrics"].items()
            if metric["score"] is not None
        ]
        context = fenced("verdicts", json.dumps(verdicts, indent=1, ensure_ascii=False))
        return Request(
            system=self.overall_prompt, context=context, question="Write the assessment.", wants_verdict=False
        )


def _warnings(results: list[JudgeResult], models: list[str], *, has_unchecked_context: bool) -> list[Finding]:
    warnings = []
    if has_unchecked_context:
        message = "the server did not count the prompt's tokens, so it may have cut a long one unseen"
        warnings.append(Finding(rule="unchecked-context", message=message))
    if invented := sum(map(_invented_quotes, results)):
        message = f"the texts do not hold {counted(invented, 'example')} that the judge quoted"
        warnings.append(Finding(rule="example-not-found", message=message))
    if len(models) > 1:
        message = f"the replies come from {listing(models)}; if the server's model changed, use a new output folder"
        warnings.append(Finding(rule="mixed-models", message=message))
    return warnings


def _invented_quotes(result: JudgeResult) -> int:
    quotes = {fault["quote"] for fault in result["faults"] or () if fault["quote_found"] is False}
    if result["example"] and result["example_found"] is False:
        quotes.add(result["example"])
    return len(quotes)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def plan_of(job: JudgeJob, journal: Journal) -> JudgePlan:
    settings = job.settings
    server = server_of(settings)
    requests: dict[str, Request] = {}
    unanswered: set[str] = set()
    assessment_sizes = []
    for questions in job.questions:
        case_requests = {request_key(settings, request): request for _, request in questions}
        requests |= case_requests
        if keys := {key for key, request in case_requests.items() if not is_answered(journal, key, request, server)}:
            unanswered |= keys
            # The prompt of the assessment holds all of the case's verdicts.
            assessment_sizes.append(len(questions) * _USUAL_REPLY_TOKENS)
    for submitted in journal.open_batches.values():
        unanswered.difference_update(submitted)
    sizes = [estimated_tokens(requests[key]) for key in unanswered]
    sent_sizes = [size for size in sizes if settings.context_tokens is None or size <= settings.context_tokens]
    verdicts, assessments = _estimated_usage(sent_sizes), _estimated_usage(assessment_sizes)
    cost = None
    if settings.prices:
        cost = cost_of(verdicts, settings.prices, is_batched=settings.batch)
        cost += cost_of(assessments, settings.prices, is_batched=False)
    return {
        "kind": "mtp.judge_plan.v1",
        "cases": len(job.cases),
        "requests": len(sent_sizes) + len(assessment_sizes),
        "already_answered": len(requests) - len(unanswered),
        "estimated_input_tokens": verdicts.input_tokens + assessments.input_tokens,
        "estimated_output_tokens": verdicts.output_tokens + assessments.output_tokens,
        "largest_prompt_tokens": max(sizes, default=0),
        "estimated_cost": cost,
        "not_applicable": job.inapplicable_metrics(),
    }


def _estimated_usage(prompt_sizes: list[int]) -> TokenUsage:
    return TokenUsage(input_tokens=sum(prompt_sizes), output_tokens=len(prompt_sizes) * _USUAL_REPLY_TOKENS)
