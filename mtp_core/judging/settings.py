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
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)
from pydantic_core import ErrorDetails

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.wording import check_choice, printable, quote, suggestion
from mtp_core.judging.engine_table import ENGINES, OWN_ENGINE, EngineSpec
from mtp_core.judging.exchange import Engine
from mtp_core.transcripts.text_files import read_text

Price = Literal["input", "output", "cached_input", "cache_write", "batch_factor"]


def _listed(value: Any) -> Any:
    if isinstance(value, str | Path):
        return [value]
    return value


def _checked_engine(engine: Any) -> str | Engine:
    if isinstance(engine, str):
        check_choice("engine", engine, ENGINES)
        return engine
    if isinstance(engine, type) or not isinstance(engine, Engine):
        raise ValueError("give a provider's name, or an object with the method `async def complete(request)`")
    return engine


def _relative_to(folder: Path, name: Any) -> Any:
    """A path in a TOML file starts from the file's folder. A value of another type is left for pydantic to refuse."""
    if isinstance(name, str) and not name.startswith("builtin:"):
        return folder / name
    return name


class JudgeSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    engine: Annotated[str | Engine, PlainValidator(_checked_engine)]
    model: Annotated[str, Field(min_length=1)]
    base_url: str | None = None
    allow_remote: bool = False
    """Lets the `local` engine reach a host other than this one."""
    metrics: Annotated[list[str | Path], BeforeValidator(_listed), Field(min_length=1)] = ["builtin:summary"]
    weights: dict[str, Annotated[float, Field(ge=0, le=1e6)]] = {}
    system_prompt: Path | None = None
    overall_prompt: Path | None = None
    encoding: str | None = None
    """That of texts, rubrics and prompts that are not Unicode."""
    repeats: Annotated[int, Field(ge=1, le=1_000)] = 1
    unstable_above: NonNegativeFloat = 10
    """The standard deviation of a metric's repeats above which it is flagged."""
    retries: Annotated[int, Field(ge=0, le=10)] = 2
    """How often a refused or invalid reply is asked for again."""
    batch: bool = False
    concurrency: PositiveInt | None = None
    """Requests in flight: by default, the engine's number in `ENGINES`."""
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
        if not self.spec.takes_sampling and (self.temperature is not None or self.seed is not None):
            raise UsageError(f"the `{self.engine_name}` engine takes no temperature and no seed")
        if self.spec is OWN_ENGINE and self.base_url:
            raise UsageError(f"the `{self.engine_name}` engine has its own address, and takes no `base_url`")

    @property
    def spec(self) -> EngineSpec:
        """The engine's entry in the table of providers."""
        if isinstance(self.engine, str):
            return ENGINES[self.engine]
        return OWN_ENGINE

    @property
    def engine_name(self) -> str:
        """The engine's name in results and in the journal."""
        if isinstance(self.engine, str):
            return self.engine
        return f"own:{getattr(self.engine, 'name', type(self.engine).__name__)}"

    @classmethod
    def from_toml(cls, path: PathLike, **overrides: Any) -> Self:
        """Read the settings from a TOML file.

        Args:
            path: The file. Settings stand at its top or under `[judge]`, and paths in it start from its folder.
            overrides: Settings that replace the file's. `weights` and `prices` are merged with the file's.
        """
        source, folder = read_text(path), Path(path).parent
        try:
            table = tomllib.loads(source.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UsageError(printable(f"{source.path}: {error}")) from None
        if isinstance(section := table.pop("judge", None), dict):
            # What stands outside `[judge]` is read too, so that a misplaced key is used or refused, and never ignored.
            table = table | section
        options = {key.replace("-", "_"): value for key, value in table.items()}
        for key in ("system_prompt", "overall_prompt"):
            if key in options:
                options[key] = _relative_to(folder, options[key])
        if isinstance(metrics := _listed(options.get("metrics")), list):
            options["metrics"] = [_relative_to(folder, name) for name in metrics]
        for key in ("weights", "prices"):
            if isinstance(options.get(key), dict) and key in overrides:
                overrides[key] = options[key] | overrides[key]
        try:
            return cls(**options | overrides)
        except UsageError as error:
            raise UsageError(f"{printable(source.path)}: {error}") from None

    def _described(self, fault: ErrorDetails) -> str:
        name = ".".join(str(step) for step in fault["loc"][:2])
        if fault["type"] == "missing":
            return f"`{name}` must be set"
        if fault["type"] == "value_error":
            return f"{quote(name)}: {fault['ctx']['error']}"
        if fault["type"] != "extra_forbidden":
            return f"{quote(name)}: {fault['msg'].lower()}"
        if "key" in name:
            advice = "keys are read only from the environment"
        else:
            advice = suggestion(name, type(self).model_fields)
        return f"unknown setting {quote(name)}; {advice}".removesuffix("; ")
