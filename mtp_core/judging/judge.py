"""`Judge`: the library's entry to judging."""

import asyncio
import os
from collections.abc import Mapping
from contextlib import aclosing, closing
from pathlib import Path, PurePath
from typing import TypedDict, Unpack

from mtp_core.base.coroutines import run_to_end
from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.files import PathLike, permissions_of, real_path
from mtp_core.base.findings import Finding
from mtp_core.base.progress import Progress
from mtp_core.judging.cases import JUDGED, CaseSources, is_test_set, list_test_set, load_cases
from mtp_core.judging.comparison import comparison_of
from mtp_core.judging.engines.endpoints import access_of, endpoint_of
from mtp_core.judging.exchange import Request
from mtp_core.judging.gates import apply_gates, check_gates, metrics_of, weighted_like
from mtp_core.judging.job import JudgeJob, plan_of
from mtp_core.judging.journal import Journal
from mtp_core.judging.measurements import OVERALL, RunResult
from mtp_core.judging.output import case_folders, clear_results, write_results
from mtp_core.judging.rubrics import REFERENCES, load_rubrics, read_prompt
from mtp_core.judging.runner import Runner
from mtp_core.judging.settings import JudgeSettings
from mtp_core.results.gate_targets import SystemNames
from mtp_core.results.gates import conclude
from mtp_core.results.gating import prepare_gates
from mtp_core.results.kinds import JUDGED_SET, JUDGED_TEXT
from mtp_core.transcripts.reading import TranscriptSource
from mtp_core.transcripts.text_files import TextSource
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.judge_overall import RunOutcome
from mtp_models.dicts.judge_plan import JudgePlan


class Material(TypedDict, total=False):
    """The references that a text is judged against."""

    transcript: TranscriptSource | None
    golden_notes: TextSource | None
    action_items: TextSource | None
    decisions: TextSource | None


class RunOptions(Material, total=False):
    output: PathLike | None
    min_score: float | Mapping[str, float] | None
    at_most: Mapping[str, float] | None
    at_least: Mapping[str, float] | None
    baseline: DocumentSource | None
    tolerance: float | None
    gate_systems: SystemNames
    against: str | None
    shared_meetings: bool
    progress: Progress | None


class Judge(JudgeSettings):
    """An LLM that scores summaries or transcripts by rubrics: `Judge(engine="local", model="qwen").run("notes.md")`.

    Each text is a path, an open file or bytes; a string is always a path. The transcript may also be a Transcript.

    Args:
        engine: `openai`, `anthropic`, `azure`, `gemini` or `local`, whose API key is read from the environment; or an
            Engine of your own.
        model: The model's name.
        base_url: The endpoint, in place of the engine's default. A host that is not the vendor's gets only the key in
            `MTP_API_KEY_<HOST>`.
        allow_remote: Lets the `local` engine reach another machine.
        metrics: The rubrics: files, folders, `builtin:summary` or `builtin:transcript`.
        weights: Metrics' weights by name, in place of a baseline's or those in the rubrics.
        system_prompt: A file that replaces the built-in system prompt.
        overall_prompt: A file that replaces the built-in prompt of the assessment.
        encoding: The encoding of texts, rubrics and prompts that are not Unicode.
        repeats: How many times each metric is asked for.
        unstable_above: The standard deviation of a metric's repeats above which the metric is flagged.
        retries: How often a refused or invalid reply is asked for again.
        batch: Use the provider's batch API.
        concurrency: The most requests in flight, over all the runs of this judge. The default depends on the engine.
        timeout_s: The time limit of one request.
        deadline_s: The time limit of a whole run.
        max_output_tokens: The limit of one reply, reasoning included.
        context_tokens: A prompt that is estimated to be longer is not sent.
        temperature: Is sent only if it is given.
        seed: Is sent only if it is given. Each repeat adds its index.
        prices: For a million tokens: `input`, `output`, `cached_input` and `cache_write`. `batch_factor` multiplies
            the price of batched requests.
    """

    def run(self, summary: TextSource | TranscriptSource, **options: Unpack[RunOptions]) -> RunResult:
        """As `run_async`, for code that is not asynchronous.

        Args:
            summary: The text to judge; or a test set, which is a folder, a `.jsonl` file or a list of its rows.
                Or one system's folder, or a list of such folders, with folders for the references.
            options: As for `run_async`: `output`, `min_score`, `baseline`, `tolerance`, `gate_systems`,
                `against`, `shared_meetings`, `progress`, `transcript`,
                `golden_notes`, `action_items` and `decisions`.
        """
        return run_to_end(self.run_async(summary, **options))

    async def run_async(
        self,
        summary: TextSource | TranscriptSource,
        *,
        output: PathLike | None = None,
        min_score: float | Mapping[str, float] | None = None,
        at_most: Mapping[str, float] | None = None,
        at_least: Mapping[str, float] | None = None,
        baseline: DocumentSource | None = None,
        tolerance: float | None = None,
        gate_systems: SystemNames = None,
        against: str | None = None,
        shared_meetings: bool = False,
        progress: Progress | None = None,
        **material: Unpack[Material],
    ) -> RunResult:
        """Judge one text, which gives a `judge_overall`, or a test set, which gives a `judge_comparison`.

        The result's `kind` tells the two apart. A provider's failure raises nothing: it leaves metrics unscored, and
        `passed` false. The result's `outcome` tells that from a failed gate.

        Args:
            summary: The text to judge; or a test set, which is a folder, a `.jsonl` file or a list of its rows.
                Or one system's folder, or a list of such folders, with folders for the references.
            output: The folder for the results. A later run with the same folder pays for nothing twice.
            min_score: The lowest overall score that passes; or, by name, that of `overall` and of any metric.
            at_most: Is refused for every metric of a judge, as higher is better.
            at_least: The same as `min_score` by name.
            baseline: An earlier result, or its path.
            tolerance: By how many points the overall score and each metric may be lower than the baseline's. By
                default, as many as the spread of the repeats explains; without repeats, none.
            gate_systems: The name of the only system that is gated, or several names. By default, all are gated.
            against: The system that the others are compared with. It comes first in the result.
            shared_meetings: If the baseline has other meetings, compare on those that both have.
            progress: Is called with the number of requests that are settled, and of all so far.
            material: The references: `transcript`, `golden_notes`, `action_items` and `decisions`.
        """
        job = await asyncio.to_thread(self._job, summary, material)
        is_set = is_test_set(summary)
        if min_score is not None and not isinstance(min_score, Mapping):
            min_score = {OVERALL: min_score}
        gating = prepare_gates(
            JUDGED_SET if is_set else JUDGED_TEXT,
            metrics=metrics_of(job),
            at_most=at_most,
            at_least={**(min_score or {}), **(at_least or {})},
            baseline=baseline,
            tolerance=tolerance,
            gate_systems=gate_systems,
            shared_meetings=shared_meetings,
        )
        job = weighted_like(job, gating.baseline)
        check_gates(job, gating, against)
        access_of(self)  # Refuses a missing key before any result is cleared.
        if output and isinstance(baseline, str | os.PathLike) and real_path(baseline).is_relative_to(real_path(output)):
            raise UsageError("the baseline is inside the output folder, where this run would replace it; copy it out")
        folders = case_folders(job.cases, is_set=is_set)
        files: set[PathLike] = {file for case in job.cases for file in case.files}
        if is_set and isinstance(summary, str | os.PathLike):
            files.add(summary)  # Its lines may hold the texts themselves.
        permissions = permissions_of(*files)
        with closing(Journal(output, permissions=permissions)) as journal:
            if output is not None:
                clear_results(Path(output), folders, [rubric.name for rubric in job.rubrics])
            async with aclosing(Runner(self, journal, progress)) as runner:
                judged_cases = await job.run(runner)
            result: RunResult = judged_cases[0].overall
            if is_set:
                result = comparison_of(job, judged_cases, folders, against)
                for judged in judged_cases:
                    conclude(JUDGED_TEXT.measures, judged.overall)
            if runner.policy.stop:
                result["passed"] = False
            result["findings"] += [notice.to_dict() for notice in (*journal.findings, *runner.findings)]
            apply_gates(gating, result, {rubric.name: rubric.weight for rubric in job.rubrics})
            result["new_replies"] = runner.new_replies
            result["fallbacks"] = sorted({part for judged in judged_cases for part in judged.overall["fallbacks"]})
            result["outcome"] = _outcome(result, runner.policy.stop)
            if output is not None:
                await asyncio.to_thread(
                    write_results, Path(output), folders, judged_cases, result, self.repeats, permissions
                )
        return result

    def plan(
        self, summary: TextSource | TranscriptSource, *, output: PathLike | None = None, **material: Unpack[Material]
    ) -> JudgePlan:
        """Count the requests that a run would make, and estimate their tokens and cost. Nothing is sent or written.

        Args:
            summary: The text to judge, or a test set.
            output: The folder of an earlier run. The requests that were answered there are not counted.
            material: The references: `transcript`, `golden_notes`, `action_items` and `decisions`.
        """
        return plan_of(self._job(summary, material), Journal(output, read_only=True))

    def requests(self, summary: TextSource | TranscriptSource, **material: Unpack[Material]) -> list[Request]:
        """What a run asks for its metrics. Each request has `system`, `context`, `question` and `repeat`.

        Args:
            summary: The text to judge, or a test set.
            material: The references: `transcript`, `golden_notes`, `action_items` and `decisions`.
        """
        return self._job(summary, material).requests

    def _job(self, summary: TextSource | TranscriptSource, material: Material) -> JudgeJob:
        require_extra("judge", "yaml", "judging")
        endpoint_of(self)  # Refuses a bad URL before anything is read.
        if unknown := material.keys() - set(REFERENCES):
            raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
        rubrics = load_rubrics(self.metrics, self.weights, self.encoding)
        judges_transcripts = any(rubric.judges == "transcript" for rubric in rubrics)
        entries = _case_sources(summary, material, self.encoding)
        cases = load_cases(entries, judges_transcripts=judges_transcripts, encoding=self.encoding)
        if all(rubric.lacks(case.references) for rubric in rubrics for case in cases):
            raise UsageError(f"no metric applies; for `{rubrics[0].name}`, {rubrics[0].lacks(cases[0].references)}")
        return JudgeJob(
            settings=self,
            rubrics=rubrics,
            cases=cases,
            system_prompt=read_prompt(self.system_prompt, "system.txt", self.encoding),
            overall_prompt=read_prompt(self.overall_prompt, "overall.txt", self.encoding),
        )


def _outcome(result: RunResult, stop: Finding | None) -> RunOutcome:
    if result["passed"]:
        return "passed"
    if stop and stop.rule == "provider":
        return "provider_unusable"
    if stop:
        return "deadline"
    if result["kind"] == "mtp.judge_comparison.v1":
        is_scored = all(system["overall_score"] is not None for system in result["systems"])
    else:
        is_scored = result["overall_score"] is not None
    if is_scored:
        return "gate_failed"
    return "unscored"


def _case_sources(
    summary: TextSource | TranscriptSource, material: Material, encoding: str | None
) -> list[CaseSources]:
    references = {role: source for role, source in material.items() if source is not None}
    if is_test_set(summary):
        return list_test_set(summary, references, encoding)
    system = JUDGED
    if isinstance(summary, str | os.PathLike):
        system = PurePath(summary).stem
    return [CaseSources(meeting="meeting", system=system, sources={JUDGED: summary, **references})]
