"""Which model a server has loaded. llama.cpp answers with that model, whatever name it is asked for."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from mtp_core.base.credentials import Access, without_keys
from mtp_core.base.extras import require_extra
from mtp_core.judging.engines.endpoints import client_for
from mtp_core.judging.exchange import Failure
from mtp_core.judging.settings import JudgeSettings

Traits = dict[str, str]
"""What a server says of a model that stays the same when the server is restarted."""

_TIMEOUT_S = 10
# llama.cpp's `meta` also has `n_ctx`, which is a setting of the server.
_META = ("n_params", "size", "ftype", "n_embd", "n_vocab", "n_ctx_train")


@dataclass(frozen=True)
class ServedModel:
    """What `/models` says of the model that will answer. By default, nothing."""

    traits: Traits | None = None
    candidates: frozenset[str] = frozenset()
    """The listed models, if none has the name that was asked for. A reply then names one of them."""
    asked: str = ""

    def gave(self, named: str | None, traits: Traits | None) -> bool | None:
        """Whether an earlier reply is this model's, or None if that cannot be told.

        Args:
            named: The model that the reply names.
            traits: Those of the model that was loaded then.
        """
        if self.traits and traits:
            # A newer server may say more, and llama.cpp's router says less while a model is unloaded.
            return all(self.traits.get(name, value) == value for name, value in traits.items())
        if self.candidates and named not in (None, self.asked, *self.candidates):
            return False
        return None


async def served_model(settings: JudgeSettings, access: Access) -> ServedModel:
    """Ask `/models`, which costs nothing. Raises Failure if the server is still loading its model."""
    require_extra("judge", "httpx2", f"the `{settings.engine}` engine")
    import httpx2

    served = ServedModel()
    with suppress(httpx2.HTTPError, TimeoutError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        async with asyncio.timeout(_TIMEOUT_S), client_for(settings, access) as client:
            response = await client.get(f"{access.url}{settings.spec.sdk_url_suffix}/models")
            if response.status_code == 503:
                raise Failure("transient", "HTTP 503: the server is not ready; it may still be loading its model")
            entries = response.json()["data"]
            served = _served(entries, settings.model)
            # Under an alias, only the file tells two tunings of one model apart. A router's entries have a `status`.
            if served.traits and entries[0].get("owned_by") == "llamacpp" and "status" not in entries[0]:
                properties = await client.get(f"{access.url.removesuffix('/v1')}/props")
                served.traits["file"] = PureWindowsPath(properties.json()["model_path"]).name
    return served


def _served(entries: Any, asked: str) -> ServedModel:
    by_id = {without_keys(entry["id"]): entry for entry in entries}
    for id_, entry in by_id.items():
        # Ollama takes a name in any case, and without its default tag.
        if id_.casefold() in (asked.casefold(), f"{asked.casefold()}:latest"):
            return ServedModel(_traits_of(entry))
    traits = None
    if len(by_id) == 1:
        traits = _traits_of(entries[0])
    return ServedModel(traits, frozenset(by_id), asked)


def _traits_of(entry: Any) -> Traits:
    meta = entry.get("meta") or {}
    # vLLM's `root` is the model behind an alias.
    traits = {"id": entry["id"], "root": entry.get("root")} | {name: meta.get(name) for name in _META}
    # Ollama's `created` is when the name got its model. Other servers give the time of the request.
    owner = entry.get("owned_by")
    if owner == "library" or (":" in entry["id"] and f"{owner}/" in entry["id"]):
        traits["created"] = entry.get("created")
    return {name: without_keys(str(value)) for name, value in traits.items() if value is not None}
