"""The flags that choose a judge, for every command that can use one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import mtp_core

if TYPE_CHECKING:
    from mtp_core import Judge

Engine = Annotated[
    Literal["openai", "anthropic", "local"] | None, typer.Option(help="local is llama.cpp, Ollama or vLLM.")
]
Model = Annotated[str | None, typer.Option(metavar="NAME", help="The model's name.")]
BaseUrl = Annotated[str | None, typer.Option(metavar="URL", help="The endpoint. For local, http://127.0.0.1:8080/v1.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of the judge's settings. Flags win.")]
ManifestRows = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Write generated_artifact_scores rows and their proof into this manifest's folder."
    ),
]


def build_judge(config: Path | None, **flags: Any) -> "Judge":
    given = {name: value for name, value in flags.items() if value is not None and value is not False and value != {}}
    return mtp_core.Judge.from_toml(config, **given) if config else mtp_core.Judge(**given)
