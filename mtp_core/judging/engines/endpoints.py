"""Where requests go, and with which key."""

import ipaddress
import os
from urllib.parse import urlsplit

from mtp_core.base.errors import ProviderError, UsageError
from mtp_core.base.wording import quote
from mtp_core.judging.engine_table import ENGINES
from mtp_core.judging.settings import JudgeSettings
from mtp_core.judging.sizes import Server

_SHORTEST_SECRET = 8
_CLOUD_HOSTS = ("api.openai.com", "api.anthropic.com")


def endpoint_of(settings: JudgeSettings) -> str | None:
    """The base URL, or None for the SDK's default. Nothing is resolved or contacted here."""
    spec = settings.spec
    url = settings.base_url
    if not url and spec.url_variable:
        url = os.environ.get(spec.url_variable)
    url = url or spec.default_url
    if not url:
        if spec.url_variable and not spec.is_sdk_provider:
            raise UsageError(f"the `{settings.engine}` engine needs `--base-url`, or its URL in {spec.url_variable}")
        return None
    if not _is_plain_url(url):
        # The URL is not repeated, as it may hold a secret.
        raise UsageError("the base URL must be like `http://127.0.0.1:8080/v1`, with no user, password or query")
    parts = urlsplit(url)
    if spec.is_local and not settings.allow_remote and not _is_loopback(parts.hostname or ""):
        advice = f"`--allow-remote` lets `{settings.engine}` send texts there"
        raise UsageError(f"{quote(parts.hostname)} is not this machine; {advice}")
    url = url.rstrip("/")
    if not parts.path.strip("/"):
        url += spec.default_path
    return url.removesuffix(spec.sdk_url_suffix)


def server_of(settings: JudgeSettings) -> Server:
    if settings.spec.is_local:
        return "local"
    url = endpoint_of(settings)
    if settings.spec.is_sdk_provider and url and urlsplit(url).hostname not in _CLOUD_HOSTS:
        return "unknown"
    return "cloud"


def key_of(settings: JudgeSettings) -> str:
    spec = settings.spec
    variable = spec.key_variable
    if variable is None:
        return "none"
    key = os.environ.get(variable, "").strip()
    if not key and not spec.is_local:
        raise ProviderError(f"the `{settings.engine}` engine needs its key in {variable}")
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(f"{variable} holds a character that no key has")
    return key or "none"


def without_keys(text: str) -> str:
    """Mask API keys, which servers repeat in their errors. Lone surrogates, which cannot be saved, go too."""
    for spec in ENGINES.values():
        key = os.environ.get(spec.key_variable or "", "").strip()
        if len(key) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]")
    return text.encode(errors="replace").decode()


def _is_plain_url(url: str) -> bool:
    if any(mark in url for mark in "@?#\\ ") or not url.isprintable():
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
