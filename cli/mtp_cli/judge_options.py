"""The flags that choose a judge or a checker of claims, for every command that can use one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import mtp_core
from mtp_cli.measuring import show_dry_run
from mtp_core.base.errors import UsageError
from mtp_core.judging.engine_table import DEFAULT_CONCURRENCY, ENGINES, EngineName

if TYPE_CHECKING:
    from mtp_core import Judge
    from mtp_models.dicts.judge_plan import JudgePlan

_DESCRIPTIONS = [f"{name} is {spec.description}." for name, spec in ENGINES.items() if spec.description]
_URLS = [f"For {name}, {spec.default_url}." for name, spec in ENGINES.items() if spec.is_local]
_CONCURRENCIES = [
    f", or {spec.concurrency} for {name}" for name, spec in ENGINES.items() if spec.concurrency != DEFAULT_CONCURRENCY
]

Engine = Annotated[EngineName | None, typer.Option(help=" ".join(_DESCRIPTIONS))]
Concurrency = Annotated[
    int | None, typer.Option(metavar="N", help=f"Requests in flight: {DEFAULT_CONCURRENCY}{''.join(_CONCURRENCIES)}.")
]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="The model's name.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help=" ".join(["The endpoint.", *_URLS]))]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of the judge's settings. Flags win.")]
ManifestRows = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Write generated_artifact_scores rows and their proof into this manifest's folder."
    ),
]
CheckerName = Annotated[
    Literal["lexical", "semantic", "model", "judge"] | None,
    typer.Option(
        "--checker",
        help="lexical needs nothing, and cannot tell a paraphrase; semantic reads for meaning with local models; "
        "model does so in PyTorch; judge is an LLM.",
    ),
]
Threshold = Annotated[float | None, typer.Option(metavar="X", help="The lowest score of a supported claim, up to 1.")]
Journal = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Keeps a judge's replies, so that a second run pays for none twice.")
]
Price = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KIND=X", help="A judge's price for a million tokens: input, output, cached_input, cache_write."
    ),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Count a judge's requests and estimate their tokens and cost.")]


def build_judge(config: Path | None, **flags: Any) -> "Judge":
    given = {name: value for name, value in flags.items() if value is not None and value is not False and value != {}}
    if config:
        return mtp_core.Judge.from_toml(config, **given)
    return mtp_core.Judge(**given)


def build_checker(name: str | None, model: str | None, config: Path | None, **judge_flags: Any) -> "str | Judge | None":
    if name == "judge":
        return build_judge(config, model=model, **judge_flags)
    if config or any(judge_flags.values()) or (model and name in (None, "lexical")):
        raise UsageError("give a `--checker` that takes a model; only `--checker judge` takes a judge's options")
    if model:
        return f"{name}:{model}"
    return name


def show_plan(plan: "JudgePlan", output_format: str | None) -> None:
    from mtp_core.views.judge import plan_table

    show_dry_run(plan, plan_table(plan), output_format)
