"""Where requests go, and with which key."""

import ipaddress
import os
from urllib.parse import urlsplit

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import quote
from mtp_core.judging.settings import JudgeSettings

_LOCAL_DEFAULT = "http://127.0.0.1:8080/v1"
_KEYS = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY", "local": "MTP_LOCAL_API_KEY"}
_SHORTEST_SECRET = 8


def endpoint_of(settings: JudgeSettings) -> str | None:
    """The base URL, or None for the provider's own. Nothing is resolved or contacted here."""
    is_local = settings.engine == "local"
    url = settings.base_url or (_LOCAL_DEFAULT if is_local else os.environ.get(f"{settings.engine.upper()}_BASE_URL"))
    if not url:
        return None
    try:
        parts = urlsplit(url)
        is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_plain = False
    # The URL is not repeated, as it may hold a secret.
    if not is_plain or any(mark in url for mark in "@?#\\ ") or not url.isprintable():
        raise UsageError("the base URL must be like `http://127.0.0.1:8080/v1`, with no user, password or query")
    if is_local and not settings.allow_remote and not _is_loopback(parts.hostname or ""):
        raise UsageError(f"{quote(parts.hostname)} is not this machine; `--allow-remote` lets `local` send texts there")
    url = url.rstrip("/")
    if settings.engine == "anthropic":
        return url.removesuffix("/v1")
    return f"{url}/v1" if is_local and not parts.path.strip("/") else url


def key_of(settings: JudgeSettings) -> str:
    variable = _KEYS[settings.engine]
    key = os.environ.get(variable, "").strip()
    if not key and settings.engine != "local":
        raise UsageError(f"the `{settings.engine}` engine needs its key in {variable}")
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} holds a character that no key has")
    return key or "none"


def without_keys(text: str) -> str:
    """Servers repeat a wrong key in their errors. Half a surrogate pair, which cannot be saved, goes too."""
    for key in (os.environ.get(variable, "").strip() for variable in _KEYS.values()):
        text = text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text
    return text.encode(errors="replace").decode()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
