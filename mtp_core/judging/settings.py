"""Everything about a judge that a user can set, in code, in a TOML file or by flags."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.wording import printable, quote, suggestion
from mtp_core.transcripts.texts import read_text

Price = Literal["input", "output", "cached_input", "cache_write", "batch_factor"]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


class JudgeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    engine: Literal["openai", "anthropic", "local"]
    model: Annotated[str, Field(min_length=1)]
    base_url: str | None = None
    allow_remote: bool = False
    """Lets the `local` engine reach a host other than this one."""
    metrics: Annotated[list[str | Path], BeforeValidator(_listed), Field(min_length=1)] = ["builtin:summary"]
    weights: dict[str, Annotated[float, Field(ge=0, le=1e6)]] = {}
    system_prompt: Path | None = None
    overall_prompt: Path | None = None
    repeats: Annotated[int, Field(ge=1, le=1_000)] = 1
    unstable_above: NonNegativeFloat = 10
    """The standard deviation of a metric's repeats above which it is flagged."""
    retries: Annotated[int, Field(ge=0, le=10)] = 2
    """How often a refused, cut or invalid reply is asked for again."""
    batch: bool = False
    concurrency: PositiveInt | None = None
    """Requests in flight: by default 8, or 1 for `local`."""
    timeout_s: PositiveFloat = 600
    deadline_s: PositiveFloat | None = None
    max_output_tokens: PositiveInt = 4_096
    context_tokens: PositiveInt | None = None
    """A prompt that is estimated to be longer is not sent."""
    temperature: NonNegativeFloat | None = None
    seed: NonNegativeInt | None = None
    prices: dict[Price, NonNegativeFloat] = {}
    """For a million tokens. `batch_factor` multiplies the price of batched requests."""

    def __init__(self, **options: Any) -> None:
        try:
            super().__init__(**options)
        except ValidationError as error:
            raise UsageError("; ".join(self._described(fault) for fault in error.errors())) from None
        if self.prices and not {"input", "output"} <= self.prices.keys():
            raise UsageError("give the prices of both `input` and `output`")
        if self.engine == "anthropic" and (self.temperature is not None or self.seed is not None):
            raise UsageError("the `anthropic` engine takes no temperature and no seed")

    @classmethod
    def from_toml(cls, path: PathLike, **overrides: Any) -> Self:
        """The settings at the top of the file or under `[judge]`. Its paths start from its folder."""
        source, folder = read_text(path), Path(path).parent
        try:
            table = tomllib.loads(source.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UsageError(printable(f"{source.path}: {error}")) from None
        if isinstance(section := table.pop("judge", None), dict):
            # What stands outside `[judge]` is read too, so that a misplaced key is used or refused, and never ignored.
            table = table | section
        options = {key.replace("-", "_"): value for key, value in table.items()}

        def placed(name: Any) -> Any:
            return folder / name if isinstance(name, str) and not name.startswith("builtin:") else name

        options |= {key: placed(options[key]) for key in ("system_prompt", "overall_prompt") if key in options}
        if isinstance(metrics := _listed(options.get("metrics")), list):
            options["metrics"] = list(map(placed, metrics))
        for key in ("weights", "prices"):
            if isinstance(options.get(key), dict) and key in overrides:
                overrides[key] = options[key] | overrides[key]
        try:
            return cls(**options | overrides)
        except UsageError as error:
            raise UsageError(f"{printable(source.path)}: {error}") from None

    def _described(self, fault: Any) -> str:
        name = ".".join(str(step) for step in fault["loc"][:2])
        if fault["type"] == "missing":
            return f"`{name}` must be set"
        if fault["type"] != "extra_forbidden":
            return f"{quote(name)}: {fault['msg'].lower()}"
        advice = (
            "keys are read only from the environment" if "key" in name else suggestion(name, type(self).model_fields)
        )
        return f"unknown setting {quote(name)}; {advice}".removesuffix("; ")
