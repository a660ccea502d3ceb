"""The table of engines. A new provider is one file in `engines/` that follows `Engine`, and one entry here."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

DEFAULT_CONCURRENCY = 8


@dataclass(frozen=True)
class EngineSpec:
    implementation: str
    """Its class, as `module:name` in `engines`. It is imported on first use, as the SDKs are slow to load."""
    sdk: str
    """The module that it needs from the `judge` extra."""
    key_variable: str
    """The environment variable that holds the API key."""
    url_variable: str | None = None
    """The environment variable that can replace the base URL."""
    default_url: str | None = None
    """None leaves the base URL to the SDK."""
    sdk_url_suffix: str = ""
    """What the SDK itself appends to the base URL."""
    is_local: bool = False
    """A local engine needs no key, and stays on this machine unless `allow_remote` is set."""
    concurrency: int = DEFAULT_CONCURRENCY
    takes_sampling: bool = True
    """Whether it takes a temperature and a seed."""
    warms_cache: bool = False
    """Whether one request about a text must finish before the others can use the provider's prompt cache."""
    description: str | None = None
    """For `--help`, where the name does not say enough."""


ENGINES = {
    "openai": EngineSpec("chat:ChatEngine", "openai", "OPENAI_API_KEY", "OPENAI_BASE_URL"),
    "anthropic": EngineSpec(
        "messages:MessagesEngine",
        "anthropic",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        sdk_url_suffix="/v1",
        takes_sampling=False,
        warms_cache=True,
    ),
    "local": EngineSpec(
        "chat:ChatEngine",
        "openai",
        "MTP_LOCAL_API_KEY",
        default_url="http://127.0.0.1:8080/v1",
        is_local=True,
        concurrency=1,
        description="llama.cpp, Ollama or vLLM",
    ),
}

# pydantic and typer take their choices from this Literal, which a type checker cannot evaluate.
if TYPE_CHECKING:
    EngineName = str
else:
    EngineName = Literal[tuple(ENGINES)]
