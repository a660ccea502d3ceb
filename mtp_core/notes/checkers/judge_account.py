"""Sending a checker's requests to a judge, and keeping account of what they cost."""

from contextlib import aclosing, closing
from dataclasses import dataclass, field
from functools import cached_property

from mtp_core.base.coroutines import run_to_end
from mtp_core.base.errors import ProviderError
from mtp_core.base.files import PathLike
from mtp_core.base.findings import Finding
from mtp_core.base.progress import Progress
from mtp_core.judging.engines.endpoints import server_of
from mtp_core.judging.exchange import Reply, Request, TokenUsage
from mtp_core.judging.journal import Journal
from mtp_core.judging.judge import Judge
from mtp_core.judging.prompt_size import estimated_tokens
from mtp_core.judging.results import cost_of
from mtp_core.judging.runner import Answer, Runner, is_answered, request_key
from mtp_models.dicts.judge_plan import JudgePlan

# The replies quote the texts, whose files are not known here.
_PRIVATE = 0o600


def ask(
    judge: Judge, requests: list[Request], journal: PathLike | None, progress: Progress | None = None
) -> tuple[list[Answer], list[Finding]]:
    """The answers, and the warning if replies were reused that may be another model's."""

    async def work() -> tuple[list[Answer], list[Finding]]:
        with closing(Journal(journal, permissions=_PRIVATE)) as kept:
            async with aclosing(Runner(judge, kept, progress)) as runner:
                answers = await runner.ask(requests, batch=judge.batch)
        if (stop := runner.policy.stop) and stop.rule == "provider":
            raise ProviderError(f"the judge cannot be used: {stop.message}")
        return answers, runner.reuse_warnings

    return run_to_end(work())


@dataclass
class Account:
    judge: Judge
    journal: PathLike | None
    is_dry_run: bool = False
    """If so, nothing is sent or written, and only the journal answers."""
    asked: dict[Request, int] = field(default_factory=dict)
    """Each request, with the tokens that its reply is expected to have."""
    replies: list[Reply] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def ask(self, requests: dict[Request, int], progress: Progress | None = None) -> dict[Request, Answer]:
        self.asked |= requests
        if self.is_dry_run or not requests:
            return {request: self._from_journal(request) for request in requests}
        answers, warnings = ask(self.judge, list(requests), self.journal, progress)
        self.findings += warnings
        self.replies += [reply for answer in answers for reply in answer.replies]
        return dict(zip(requests, answers, strict=True))

    def was_answered(self, request: Request) -> bool:
        """Whether an earlier run paid for it."""
        if not self._earlier.replies:
            return False
        return is_answered(self._earlier, request_key(self.judge, request), request, server_of(self.judge))

    def plan(self, cases: int) -> JudgePlan:
        """What a dry run would have sent."""
        sizes = {request: estimated_tokens(request) for request in self.asked if not self.was_answered(request)}
        limit = self.judge.context_tokens
        sent = [request for request, size in sizes.items() if limit is None or size <= limit]
        usage = TokenUsage(sum(sizes[request] for request in sent), sum(self.asked[request] for request in sent))
        cost = None
        if self.judge.prices:
            cost = cost_of(usage, self.judge.prices, is_batched=self.judge.batch)
        return {
            "kind": "mtp.judge_plan.v1",
            "cases": cases,
            "requests": len(sent),
            "already_answered": len(self.asked) - len(sizes),
            "estimated_input_tokens": usage.input_tokens,
            "estimated_output_tokens": usage.output_tokens,
            "largest_prompt_tokens": max(sizes.values(), default=0),
            "estimated_cost": cost,
            "not_applicable": {},
        }

    def _from_journal(self, request: Request) -> Answer:
        key = request_key(self.judge, request)
        if self.was_answered(request):
            return Answer(key=key, replies=self._earlier.replies[key], reason=None)
        return Answer(key=key, replies=[], reason="this is a dry run")

    @cached_property
    def _earlier(self) -> Journal:
        return Journal(self.journal, read_only=True)
