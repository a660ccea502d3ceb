"""The flags that choose a checker of claims."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from mtp_cli.judge_options import build_judge
from mtp_core.base.errors import UsageError

if TYPE_CHECKING:
    from mtp_core import Judge

CheckerName = Annotated[
    Literal["lexical", "semantic", "model", "judge"],
    typer.Option(
        "--checker",
        help="lexical needs nothing, and cannot tell a paraphrase; semantic reads for meaning with local models; "
        "model is one local model in PyTorch; judge is an LLM.",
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


def build_checker(name: str, model: str | None, config: Path | None, **judge_flags: Any) -> "str | Judge":
    if name == "judge":
        return build_judge(config, model=model, **judge_flags)
    if config or any(judge_flags.values()) or (model and name == "lexical"):
        raise UsageError("the `lexical` checker takes no model, and only `--checker judge` takes a judge's options")
    if model:
        return f"{name}:{model}"
    return name
