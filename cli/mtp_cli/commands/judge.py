"""`mtp judge`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mtp_cli.console import INTERRUPTED, note, note_score_rows, progress_bar
from mtp_cli.judge_options import BaseUrl, Concurrency, Config, Engine, ManifestRows, Model, build_judge, show_plan
from mtp_cli.measuring import (
    FolderOutput,
    GateFlags,
    SystemFlags,
    finish,
    measuring_command,
)
from mtp_cli.options import Encoding, Quote, keyed_numbers
from mtp_core.base.errors import UsageError
from mtp_core.base.wording import listing
from mtp_core.results.kinds import (
    JUDGED_SET,
    JUDGED_TEXT,
)


def _file(help_: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="FILE", help=help_)
    return option


@measuring_command(JUDGED_TEXT)
def run(
    *,
    judged: Annotated[
        list[Path],
        typer.Argument(
            metavar="SUMMARY...",
            help="The text to judge: text, Markdown or DOCX. Or a test set: a folder, .jsonl, or each system's folder.",
        ),
    ],
    engine: Engine = None,
    model: Model = None,
    base_url: BaseUrl = None,
    allow_remote: Annotated[bool, typer.Option("--allow-remote", help="Let local reach another machine.")] = False,
    config: Config = None,
    transcript: Annotated[
        Path | None, _file("What was said, in any format that mtp import reads. A folder for folders.")
    ] = None,
    golden_notes: Annotated[Path | None, _file("Notes that are known to be right.")] = None,
    action_items: Annotated[Path | None, _file("The true action items.")] = None,
    decisions: Annotated[Path | None, _file("The true decisions.")] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE_OR_DIR", help="Rubrics in place of builtin:summary, or builtin:transcript. Repeatable."
        ),
    ] = None,
    weight: Annotated[list[str] | None, typer.Option(metavar="NAME=W", help="In place of a rubric's weight.")] = None,
    system_prompt: Annotated[Path | None, _file("In place of the built-in one; see mtp prompts.")] = None,
    overall_prompt: Annotated[Path | None, _file("In place of the built-in prompt of the assessment.")] = None,
    repeats: Annotated[int | None, typer.Option(metavar="N", help="Ask for each metric N times.")] = None,
    retries: Annotated[
        int | None, typer.Option(metavar="N", help="Of a refused or invalid reply; by default 2.")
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
    manifest_rows: ManifestRows = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the requests and estimate the tokens.")] = False,
    encoding: Encoding = None,
    gate_flags: GateFlags,
    choice: SystemFlags,
    output: FolderOutput,
    quote: Quote = False,
) -> None:
    """Have an LLM score a summary or a transcript by rubrics.

    A run resumes from its output folder. The tolerance is in points; by default it is the noise of the repeats.
    """
    if len(judged) > 1 and (manifest_rows or not all(map(Path.is_dir, judged))):
        raise UsageError("give one text, one test set, or a folder for each system")
    summary: Any = judged if len(judged) > 1 else judged[0]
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
        encoding=encoding,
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
    if dry_run:
        show_plan(judge.plan(summary, output=output.folder, **references), output.output_format)
        return
    folder = output.required_folder()
    gates = gate_flags.read(JUDGED_TEXT)
    gates["baseline"] = gate_flags.baseline_file  # By its path, so that one in the output folder is refused.
    floors = keyed_numbers("--min-score", min_score, default_key="overall")
    if twice := floors.keys() & gates["at_least"].keys():
        raise UsageError(f"`--min-score` and `--min` both name {listing(sorted(twice))}")
    gates["at_least"] |= floors
    try:
        with progress_bar("Judging") as progress:
            result = judge.run(summary, output=folder, progress=progress, **vars(choice), **gates, **references)
        if manifest_rows and result["kind"] == "mtp.judge_overall.v1":
            from mtp_core.proof.score_rows import write_judge_rows

            proof = manifest_rows / "judge-proof"
            requests = judge.requests(summary, **references)
            left_out = write_judge_rows(
                proof,
                result,
                gates["at_least"],
                journal=folder,
                requests=requests,
                summary=summary,
                encoding=judge.encoding,
            )
            note_score_rows(proof, left_out)
    except KeyboardInterrupt:
        note("stopped; the same command resumes", "yellow")
        raise typer.Exit(INTERRUPTED) from None
    kind = JUDGED_TEXT if result["kind"] == "mtp.judge_overall.v1" else JUDGED_SET
    could_run = all(finding["rule"] != "provider" for finding in result["findings"])
    finish(kind, result, output, quote=quote, could_run=could_run)
