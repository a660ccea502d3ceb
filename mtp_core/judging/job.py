"""One run of a judge: what it will ask, and the documents that it makes of the answers."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property

from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice
from mtp_core.base.version import __version__, signature_of
from mtp_core.base.wording import counted, listing
from mtp_core.judging.cases import Case
from mtp_core.judging.engines.endpoints import endpoint_of
from mtp_core.judging.exchange import Reply, Request, TokenUsage, fenced
from mtp_core.judging.journal import Journal
from mtp_core.judging.results import cost_of, headline, metric_result, metric_summary, spending
from mtp_core.judging.rubrics import Rubric
from mtp_core.judging.runner import Answer, Runner, is_answered, request_key
from mtp_core.judging.settings import JudgeSettings
from mtp_core.judging.sizes import cannot_be_checked, estimated_tokens
from mtp_core.validation.contracts import kind_of

_USUAL_REPLY_TOKENS = 200


@dataclass(frozen=True, kw_only=True)
class Judged:
    """One case's documents."""

    overall: JsonObject
    results: list[JsonObject]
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
        applied = [
            (r.name, r.text, float(r.weight)) for r in self.rubrics if any(not r.lacks(c.references) for c in cases)
        ]
        prompts = _digest([self.system_prompt, sorted(applied), self.settings.temperature])
        references = _digest(sorted({(case.meeting, _digest(case.references)) for case in cases}))
        return signature_of("judge", f"model:{self.settings.model}", f"prompts:{prompts}", f"references:{references}")

    @cached_property
    def questions(self) -> list[list[tuple[Rubric, Request]]]:
        """By case. All of a case's prompts start alike, and end with the rubric."""
        by_case = []
        for case in self.cases:
            context = "".join(
                fenced(name, text) for name, text in {**case.references, "judged_text": case.text}.items()
            )
            by_case.append(
                [
                    (
                        rubric,
                        Request(
                            system=self.system_prompt, context=context, question=f"Rubric:\n{rubric.text}", repeat=n
                        ),
                    )
                    for rubric in self.rubrics
                    for n in range(self.settings.repeats)
                    if case.text and not rubric.lacks(case.references)
                ]
            )
        return by_case

    def plan(self, journal: Journal) -> JsonObject:
        settings = self.settings
        keys = [[(request_key(settings, request), request) for _, request in own] for own in self.questions]
        requests = dict(pair for own in keys for pair in own)
        submitted = {key for own in journal.open_batches.values() for key in own}
        waiting = {key for key, request in requests.items() if not is_answered(journal, key, request)}
        sizes = [estimated_tokens(requests[key]) for key in waiting - submitted]
        sent = [size for size in sizes if size <= (settings.context_tokens or size)]
        closing = [len(own) * _USUAL_REPLY_TOKENS for own in keys if any(key in waiting for key, _ in own)]
        usages = [TokenUsage(sum(own), len(own) * _USUAL_REPLY_TOKENS) for own in (sent, closing)]
        reply = Reply(text="", stop="complete", detail="", model=None, usage=None)
        replies = replace(reply, usage=usages[0], is_batched=settings.batch), replace(reply, usage=usages[1])
        return {
            "kind": kind_of("judge_plan"),
            "cases": len(self.cases),
            "requests": len(sent) + len(closing),
            "already_answered": len(requests) - len(sizes),
            "estimated_input_tokens": sum(usage.input_tokens for usage in usages),
            "estimated_output_tokens": sum(usage.output_tokens for usage in usages),
            "largest_prompt_tokens": max(sizes, default=0),
            "estimated_cost": sum(cost_of(own, settings.prices) for own in replies) if settings.prices else None,
            "not_applicable": {
                r.name: lack for r in self.rubrics for c in self.cases if (lack := r.lacks(c.references))
            },
        }

    async def run(self, runner: Runner) -> list[Judged]:
        flat = iter(
            await runner.ask([request for own in self.questions for _, request in own], batch=self.settings.batch)
        )
        judged = [
            self._judged(case, own, [next(flat) for _ in own])
            for case, own in zip(self.cases, self.questions, strict=True)
        ]
        whole = [own for own in judged if own.overall["overall_score"] is not None]
        for own, answer in zip(whole, await runner.ask([self._closing(own) for own in whole]), strict=True):
            own.answers.append(answer)
            own.overall["assessment"] = None if answer.reason else answer.replies[-1].text.strip()
            own.overall["assessment_reason"] = answer.reason
        for own in judged:
            own.overall.update(
                spending((reply for answer in own.answers for reply in answer.replies), self.settings.prices)
            )
        return judged

    def _judged(self, case: Case, questions: list[tuple[Rubric, Request]], answers: list[Answer]) -> Judged:
        results = [metric_result(case, *question, answer) for question, answer in zip(questions, answers, strict=True)]
        metrics = {
            rubric.name: metric_summary(
                rubric,
                [result for result in results if result["metric_name"] == rubric.name],
                rubric.lacks(case.references),
                self.settings.unstable_above,
            )
            for rubric in self.rubrics
        }
        score, reason = headline(metrics)
        findings = list(case.findings)
        if any(cannot_be_checked(q, a.replies[-1]) for (_, q), a in zip(questions, answers, strict=True) if a.replies):
            message = "the server did not count the prompt's tokens, so it may have cut a long one unseen"
            findings.append(Notice(rule="unchecked-context", message=message))
        if invented := sum(result["example_found"] is False for result in results):
            message = f"the texts do not hold {counted(invented, 'example')} that the judge quoted"
            findings.append(Notice(rule="example-not-found", message=message))
        models = sorted({result["model_used"] for result in results if result["model_used"]})
        if len(models) > 1:
            message = f"the replies come from {listing(models)}; if the server's model changed, use a new output folder"
            findings.append(Notice(rule="mixed-models", message=message))
        overall = {
            "kind": kind_of("judge_overall"),
            "mtp_version": __version__,
            "meeting": case.meeting,
            "system": case.system,
            "engine": self.settings.engine,
            "endpoint": endpoint_of(self.settings),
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
        }
        return Judged(overall=overall, results=results, answers=answers)

    def _closing(self, judged: Judged) -> Request:
        verdicts = [
            {"metric": name, "score": round(own["score"], 1), "comment": own["comment"], "example": own["example"]}
            for name, own in judged.overall["metrics"].items()
            if own["status"] == "scored"
        ]
        context = fenced("verdicts", json.dumps(verdicts, indent=1, ensure_ascii=False))
        return Request(
            system=self.overall_prompt, context=context, question="Write the assessment.", wants_verdict=False
        )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]
