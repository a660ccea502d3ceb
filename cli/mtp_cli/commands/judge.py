"""`mtp judge`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from mtp_cli.ci_formats import CI_FORMATS, render_for_ci
from mtp_cli.console import CANNOT_RUN, FAILED, echo, note, note_remarks, note_score_rows
from mtp_cli.judge_options import BaseUrl, Concurrency, Config, Engine, ManifestRows, Model, build_judge
from mtp_cli.options import Quote, keyed_numbers
from mtp_cli.result_options import Against, GateSystems, SharedMeetings
from mtp_core.base.errors import UsageError
from mtp_core.base.files import json_text

if TYPE_CHECKING:
    from mtp_models.dicts.judge_comparison import JudgeComparison
    from mtp_models.dicts.judge_overall import JudgeOverall
    from mtp_models.dicts.judge_plan import JudgePlan

_INTERRUPTED = 130


def _file(help_: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="FILE", help=help_)
    return option


def run(
    context: typer.Context,
    summary: Annotated[
        Path, typer.Argument(help="The text to judge: text, Markdown or DOCX. Or a test set: a folder or .jsonl file.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="For the results. A run resumes from here.")
    ] = None,
    engine: Engine = None,
    model: Model = None,
    base_url: BaseUrl = None,
    allow_remote: Annotated[bool, typer.Option("--allow-remote", help="Let local reach another machine.")] = False,
    config: Config = None,
    transcript: Annotated[Path | None, _file("What was said, in any format that mtp import reads.")] = None,
    golden_notes: Annotated[Path | None, _file("Notes that are known to be right.")] = None,
    action_items: Annotated[Path | None, _file("The true action items.")] = None,
    decisions: Annotated[Path | None, _file("The true decisions.")] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE_OR_DIR", help="Rubrics in place of builtin:summary, or builtin:transcript. Repeatable."
        ),
    ] = None,
    weight: Annotated[list[str] | None, typer.Option(metavar="NAME=W", help="A metric's weight; by default 1.")] = None,
    system_prompt: Annotated[Path | None, _file("In place of the built-in one; see mtp prompts.")] = None,
    overall_prompt: Annotated[Path | None, _file("In place of the built-in prompt of the assessment.")] = None,
    repeats: Annotated[int | None, typer.Option(metavar="N", help="Ask for each metric N times.")] = None,
    retries: Annotated[
        int | None, typer.Option(metavar="N", help="Of a refused, cut or invalid reply; by default 2.")
    ] = None,
    batch: Annotated[bool, typer.Option("--batch", help="Use the provider's batch API.")] = False,
    concurrency: Concurrency = None,
    timeout: Annotated[float | None, typer.Option(metavar="S", help="For one request; by default 600.")] = None,
    deadline: Annotated[float | None, typer.Option(metavar="S", help="For the whole run.")] = None,
    max_output_tokens: Annotated[
        int | None, typer.Option(metavar="N", help="Reasoning included; by default 4096.")
    ] = None,
    context_tokens: Annotated[int | None, typer.Option(metavar="N", help="Send no prompt that seems longer.")] = None,
    temperature: Annotated[float | None, typer.Option(metavar="T", help="Not sent unless it is given.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Likewise. Each repeat adds its index.")] = None,
    price: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND=X",
            help="For a million tokens: input, output, cached_input, cache_write. Also batch_factor, such as 0.5.",
        ),
    ] = None,
    min_score: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]X", help="Fail unless the overall score, or a metric, reaches X."),
    ] = None,
    baseline: Annotated[Path | None, _file("Fail if any score is lower than in this overall.json.")] = None,
    tolerance: Annotated[
        float,
        typer.Option(
            metavar="POINTS", show_default=False, help="How much lower still passes. By default, the repeats' noise."
        ),
    ] = 0,
    gate_systems: GateSystems = None,
    against: Against = None,
    shared_meetings: SharedMeetings = False,
    manifest_rows: ManifestRows = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the requests and estimate the tokens.")] = False,
    output_format: Annotated[
        Literal["text", "json", "markdown", "junit", "github"], typer.Option("--format", help="What to print.")
    ] = "text",
    quote: Quote = False,
) -> None:
    """Have an LLM score a summary or a transcript by rubrics."""
    from mtp_cli import tables

    judge = build_judge(
        config,
        engine=engine,
        model=model,
        base_url=base_url,
        allow_remote=allow_remote,
        metrics=metrics or None,
        weights=keyed_numbers("--weight", weight),
        system_prompt=system_prompt,
        overall_prompt=overall_prompt,
        repeats=repeats,
        retries=retries,
        batch=batch,
        concurrency=concurrency,
        timeout_s=timeout,
        deadline_s=deadline,
        max_output_tokens=max_output_tokens,
        context_tokens=context_tokens,
        temperature=temperature,
        seed=seed,
        prices=keyed_numbers("--price", price),
    )
    references: dict[str, Any] = {
        "transcript": transcript,
        "golden_notes": golden_notes,
        "action_items": action_items,
        "decisions": decisions,
    }
    if manifest_rows and (summary.is_dir() or summary.suffix == ".jsonl"):
        raise UsageError("`--manifest-rows` takes one text, not a test set")
    if dry_run and output_format in CI_FORMATS:
        raise UsageError(f"a dry run checks no gate, so it has no `--format {output_format}`")
    if dry_run:
        _show(judge.plan(summary, output=output, **references), output_format)
        return
    if output is None:
        raise UsageError("give `--output DIR`, where the results and all that is paid for are kept")
    floors = keyed_numbers("--min-score", min_score, default_key="overall")
    try:
        with tables.progress_bar("Judging") as progress:
            result = judge.run(
                summary,
                output=output,
                min_score=floors,
                baseline=baseline,
                tolerance=_if_given(context, "tolerance", tolerance),
                gate_systems=gate_systems,
                against=against,
                shared_meetings=shared_meetings,
                progress=progress,
                **references,
            )
        if manifest_rows and result["kind"] == "mtp.judge_overall.v1":
            from mtp_core.proof.score_rows import write_judge_rows

            folder = manifest_rows / "judge-proof"
            requests = judge.requests(summary, **references)
            left_out = write_judge_rows(folder, result, floors, journal=output, requests=requests, summary=summary)
            note_score_rows(folder, left_out)
    except KeyboardInterrupt:
        note("stopped; the same command resumes", "yellow")
        raise typer.Exit(_INTERRUPTED) from None
    _show(result, output_format, quote=quote)
    note_remarks(result)
    if any(finding["rule"] == "provider" for finding in result["findings"]):
        raise typer.Exit(CANNOT_RUN)
    if not result["passed"]:
        raise typer.Exit(FAILED)


def _if_given(context: typer.Context, option: str, value: float) -> float | None:
    source = context.get_parameter_source(option)
    if source is None or source.name == "DEFAULT":
        return None
    return value


def _show(result: "JudgeOverall | JudgeComparison | JudgePlan", output_format: str, *, quote: bool = False) -> None:
    from mtp_cli import judge_output, tables
    from mtp_cli.destination import as_saved

    if output_format == "json":
        echo(json_text(as_saved(result, None)))
    elif output_format in CI_FORMATS:
        contract = "judge_comparison" if "cases" in result else "judge_overall"
        echo(render_for_ci(contract, result, output_format, quote=quote))
    elif output_format == "markdown":
        echo(tables.as_markdown(judge_output.tables(result)))
    else:
        echo(tables.as_text(judge_output.tables(result)))
