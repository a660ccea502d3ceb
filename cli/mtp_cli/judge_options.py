"""The flags that choose a judge, for every command that can use one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import mtp_core
from mtp_core.judging.engine_table import DEFAULT_CONCURRENCY, ENGINES, EngineName

if TYPE_CHECKING:
    from mtp_core import Judge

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


def build_judge(config: Path | None, **flags: Any) -> "Judge":
    given = {name: value for name, value in flags.items() if value is not None and value is not False and value != {}}
    if config:
        return mtp_core.Judge.from_toml(config, **given)
    return mtp_core.Judge(**given)
