"""`Judge`: the library's entry to judging."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, closing
from functools import partial
from pathlib import Path, PurePath
from typing import Any, TypedDict, TypeVar, Unpack

from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.files import PathLike, real_path
from mtp_core.base.json_values import JsonObject
from mtp_core.base.version import __version__
from mtp_core.base.wording import quote
from mtp_core.judging.cases import JUDGED, Entry, is_test_set, list_test_set, load_cases
from mtp_core.judging.engines.endpoints import endpoint_of, key_of
from mtp_core.judging.exchange import Request
from mtp_core.judging.gates import prepare_gates
from mtp_core.judging.job import Judged, JudgeJob
from mtp_core.judging.journal import Journal
from mtp_core.judging.output import case_folders, clear_results, write_results
from mtp_core.judging.results import spending
from mtp_core.judging.rubrics import REFERENCES, load_rubrics, read_prompt
from mtp_core.judging.runner import Runner
from mtp_core.judging.settings import JudgeSettings
from mtp_core.judging.systems import compare_systems
from mtp_core.validation.contracts import kind_of

T = TypeVar("T")


class Material(TypedDict, total=False):
    transcript: Any
    golden_notes: Any
    action_items: Any
    decisions: Any


class RunOptions(Material, total=False):
    output: PathLike | None
    min_score: float | Mapping[str, float] | None
    baseline: Any
    tolerance: float
    progress: Callable[[int, int], None] | None


class Judge(JudgeSettings):
    """An LLM that scores summaries or transcripts by rubrics: `Judge(engine="local", model="qwen").run("notes.md")`.

    Each text is a path, an open file or bytes; a string is always a path. The transcript may also be a Transcript.
    """

    def run(self, summary: Any, **options: Unpack[RunOptions]) -> JsonObject:
        """As `run_async`, for code that is not asynchronous."""
        return run_to_end(self.run_async(summary, **options))

    async def run_async(
        self,
        summary: Any,
        *,
        output: PathLike | None = None,
        min_score: float | Mapping[str, float] | None = None,
        baseline: Any = None,
        tolerance: float = 0,
        progress: Callable[[int, int], None] | None = None,
        **material: Unpack[Material],
    ) -> JsonObject:
        """Judge one text, which gives a `judge_overall`, or a test set, which gives a `judge_comparison`.

        A provider's failure raises nothing: it leaves metrics unscored, and `passed` false.

        Args:
            summary: The text to judge; or a test set, which is a folder or a `.jsonl` file.
            output: The folder for the results. A later run with the same folder pays for nothing twice.
            min_score: The lowest overall score that passes; or, by name, that of `overall` and of any metric.
            baseline: An earlier result, or its path. The overall score may be lower by at most `tolerance` points.
            progress: Is called with the number of requests that are settled, and of all so far.
            material: The references: `transcript`, `golden_notes`, `action_items` and `decisions`.
        """
        job, is_set = await asyncio.to_thread(self._job, summary, material), is_test_set(summary)
        run = {
            "signature": job.signature(job.cases),
            "metrics": [rubric.name for rubric in job.rubrics],
            "inapplicable": {
                r.name: lack for r in job.rubrics for case in job.cases if (lack := r.lacks(case.references))
            },
            "systems": {case.system for case in job.cases},
        }
        gates = prepare_gates(
            min_score, baseline, tolerance, contract="judge_comparison" if is_set else "judge_overall", run=run
        )
        key_of(self)
        if output and isinstance(baseline, str | os.PathLike) and real_path(baseline).is_relative_to(real_path(output)):
            raise UsageError("the baseline is inside the output folder, where this run would replace it; copy it out")
        folder, folders = None if output is None else Path(output), case_folders(job.cases, is_set=is_set)
        with closing(Journal(folder)) as journal:
            if folder:
                clear_results(folder, folders, [rubric.name for rubric in job.rubrics])
            async with aclosing(Runner(self, journal, progress)) as runner:
                judged = await job.run(runner)
            whole = self._comparison(job, judged, folders) if is_set else judged[0].overall
            whole["gates"] = gates.check(
                whole["systems"] if is_set else [whole | {"name": whole["system"]}], whole["models_used"]
            )
            whole["passed"] &= all(gate["passed"] for gate in whole["gates"]) and not runner.policy.stop
            whole["findings"] += [notice.to_dict() for notice in (*journal.findings, *runner.findings)]
            whole["new_replies"] = runner.new_replies
            if folder:
                await asyncio.to_thread(write_results, folder, folders, judged, whole, self.repeats)
        return whole

    def plan(self, summary: Any, *, output: PathLike | None = None, **material: Unpack[Material]) -> JsonObject:
        """The requests that a run would make, with their estimated tokens and cost. Nothing is sent or written."""
        return self._job(summary, material).plan(Journal(None if output is None else Path(output), read_only=True))

    def requests(self, summary: Any, **material: Unpack[Material]) -> list[Request]:
        """What a run asks for its metrics: each has `system`, `context`, `question` and `repeat`."""
        return [request for own in self._job(summary, material).questions for _, request in own]

    def _job(self, summary: Any, material: Mapping[str, Any]) -> JudgeJob:
        require_extra("judge", "yaml", "judging")
        endpoint_of(self)
        if unknown := material.keys() - set(REFERENCES):
            raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
        given = {name: source for name, source in material.items() if source is not None}
        rubrics = load_rubrics(self.metrics, self.weights)
        if is_test_set(summary):
            if given:
                raise UsageError("a test set holds its own references, so give none beside it")
            entries = list_test_set(Path(summary))
        else:
            name = PurePath(summary).stem if isinstance(summary, str | os.PathLike) else JUDGED
            entries = [Entry(meeting="meeting", system=name, sources={JUDGED: summary, **given})]
        cases = load_cases(entries, judges_transcripts=any(rubric.judges == "transcript" for rubric in rubrics))
        if all(rubric.lacks(case.references) for rubric in rubrics for case in cases):
            raise UsageError(f"no metric applies; for `{rubrics[0].name}`, {rubrics[0].lacks(cases[0].references)}")
        return JudgeJob(
            settings=self,
            rubrics=rubrics,
            cases=cases,
            system_prompt=read_prompt(self.system_prompt, "system.txt"),
            overall_prompt=read_prompt(self.overall_prompt, "overall.txt"),
        )

    def _comparison(self, job: JudgeJob, judged: list[Judged], folders: list[Path]) -> JsonObject:
        cases = [own.overall for own in judged]
        systems = compare_systems(cases)
        # Two systems that wrote the same text share their requests.
        paid = {answer.key: answer.replies for own in judged for answer in own.answers}
        findings = {tuple(own.items()): own for case in cases for own in map(partial(_placed, case), case["findings"])}
        return {
            "kind": kind_of("judge_comparison"),
            "mtp_version": __version__,
            "signature": job.signature(job.cases),
            "models_used": sorted({model for case in cases for model in case["models_used"]}),
            "systems": systems,
            "cases": [
                {key: case[key] for key in ("meeting", "system", "overall_score", "reason")}
                | {"folder": folder.as_posix()}
                for case, folder in zip(cases, folders, strict=True)
            ],
            **spending((reply for replies in paid.values() for reply in replies), self.prices),
            "passed": all(system["overall_score"] is not None for system in systems),
            "findings": list(findings.values()),
        }


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        is_in_loop = False
    else:
        is_in_loop = True
    if not is_in_loop:
        return asyncio.run(work)
    # A notebook already runs a loop in this thread.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


def _placed(case: JsonObject, finding: JsonObject) -> JsonObject:
    """A count belongs to its case. Any other finding is said once for the whole set."""
    if finding["rule"] != "example-not-found":
        return finding
    return finding | {"message": f"{quote(case['system'])} in {quote(case['meeting'])}: {finding['message']}"}
