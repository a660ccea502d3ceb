"""The table of providers. One that speaks a known API is an entry here; a new API is also a file in `engines/`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from mtp_core.base.credentials import ANTHROPIC, AZURE, GEMINI, OPENAI, OPENAI_URL, Vendor

DEFAULT_CONCURRENCY = 8

_CHAT = "chat:ChatEngine"
_OPENAI_PARTS = ("json_schema", "json_object", "store", "max_completion_tokens", "prompt_cache_breakpoint")


@dataclass(frozen=True, kw_only=True)
class EngineSpec:
    implementation: str = _CHAT
    """Its class, as `module:name` in `engines`. It is imported on first use, as the SDKs are slow to load."""
    sdk: str = "openai"
    """The module that it needs from the `judge` extra."""
    vendor: Vendor | None = None
    """The environment variable that holds the API key, and the hosts that get it."""
    key_header: str = "authorization"
    url_variable: str | None = None
    """The environment variable that can replace the base URL."""
    default_url: str | None = None
    sdk_url: str | None = None
    """The SDK's default URL, if the SDK is this provider's own. Only then are the SDK's account headers sent."""
    default_path: str = ""
    """Is appended to a base URL that names only a host."""
    sdk_url_suffix: str = ""
    """What the SDK itself appends to the base URL."""
    is_local: bool = False
    """A local engine needs no key, and stays on this machine unless `allow_remote` is set."""
    concurrency: int = DEFAULT_CONCURRENCY
    optional_parts: tuple[str, ...] = ()
    """The parts in `exchange.py` that a request has until the server refuses them."""
    has_batches: bool = True
    takes_sampling: bool = True
    """Whether it takes a temperature and a seed."""
    warms_cache: bool = False
    """Whether one request about a text must finish before the others can use the provider's prompt cache."""
    description: str | None = None
    """For the command's help, where the name does not say enough."""


ENGINES = {
    "openai": EngineSpec(
        vendor=OPENAI,
        url_variable="OPENAI_BASE_URL",
        sdk_url=OPENAI_URL,
        optional_parts=_OPENAI_PARTS,
        warms_cache=True,
    ),
    "anthropic": EngineSpec(
        implementation="messages:MessagesEngine",
        sdk="anthropic",
        vendor=ANTHROPIC,
        key_header="x-api-key",
        url_variable="ANTHROPIC_BASE_URL",
        sdk_url="https://api.anthropic.com",
        sdk_url_suffix="/v1",
        optional_parts=("json_schema",),
        takes_sampling=False,
        warms_cache=True,
    ),
    "azure": EngineSpec(
        vendor=AZURE,
        url_variable="AZURE_OPENAI_ENDPOINT",
        default_path="/openai/v1",
        optional_parts=_OPENAI_PARTS,
        warms_cache=True,
        description="Azure OpenAI, with a deployment's name as the model",
    ),
    "gemini": EngineSpec(
        vendor=GEMINI,
        default_url="https://generativelanguage.googleapis.com/v1beta/openai",
        default_path="/v1beta/openai",
        optional_parts=("json_schema", "json_object", "max_completion_tokens"),
        has_batches=False,
    ),
    "local": EngineSpec(
        default_url="http://127.0.0.1:8080/v1",
        default_path="/v1",
        is_local=True,
        concurrency=1,
        optional_parts=("json_schema", "json_object"),
        has_batches=False,
        description="llama.cpp, Ollama or vLLM",
    ),
}

OWN_ENGINE = EngineSpec(takes_sampling=False)
"""Stands for an Engine of the user's, which has its own address, key and sampling."""

# typer takes its choices from this Literal, which a type checker cannot evaluate.
if TYPE_CHECKING:
    EngineName = str
else:
    EngineName = Literal[tuple(ENGINES)]
