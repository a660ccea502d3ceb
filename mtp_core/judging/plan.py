"""A dry run: how many requests a job would send, and what they would cost."""

from mtp_core.judging.engines.endpoints import server_of
from mtp_core.judging.exchange import Request, TokenUsage
from mtp_core.judging.job import JudgeJob
from mtp_core.judging.journal import Journal
from mtp_core.judging.results import cost_of
from mtp_core.judging.runner import is_answered, request_key
from mtp_core.judging.sizes import estimated_tokens
from mtp_models.dicts.judge_plan import JudgePlan

_USUAL_REPLY_TOKENS = 200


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
