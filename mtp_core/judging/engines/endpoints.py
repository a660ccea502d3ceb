"""Where a judge's requests go, and with which key."""

import os
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from mtp_core.base.credentials import LOCAL_KEY_VARIABLE, Access, access_to, check_url, is_loopback
from mtp_core.base.errors import UsageError
from mtp_core.base.options import option
from mtp_core.base.wording import quote
from mtp_core.judging.prompt_size import Server
from mtp_core.judging.settings import JudgeSettings

if TYPE_CHECKING:
    import httpx2

_MOST_REPLY_BYTES = 8 * 2**20
_MOST_BATCH_BYTES = 512 * 2**20


def endpoint_of(settings: JudgeSettings) -> str | None:
    """The base URL, or None for the SDK's default. Nothing is resolved or contacted here."""
    spec = settings.spec
    url = settings.base_url
    if not url and spec.url_variable:
        url = os.environ.get(spec.url_variable)
    url = url or spec.default_url
    if not url:
        if spec.url_variable and not spec.sdk_url:
            raise UsageError(
                f"the `{settings.engine}` engine needs {option('base_url')}, or its URL in {spec.url_variable}"
            )
        return None
    check_url(url)
    parts = urlsplit(url)
    if spec.is_local and not settings.allow_remote and not is_loopback(url):
        advice = f"{option('allow_remote')} lets `{settings.engine}` send texts there"
        raise UsageError(f"{quote(parts.hostname)} is not this machine; {advice}")
    url = url.rstrip("/")
    if not parts.path.strip("/"):
        url += spec.default_path
    return url.removesuffix(spec.sdk_url_suffix)


def server_of(settings: JudgeSettings) -> Server:
    spec, url = settings.spec, endpoint_of(settings)
    if spec.is_local:
        return "local"
    if spec.sdk_url and spec.vendor and url and not spec.vendor.owns(url):
        return "unknown"
    return "cloud"


def access_of(settings: JudgeSettings) -> Access | None:
    """The address with its key, or None for an engine of the user's."""
    spec = settings.spec
    url = endpoint_of(settings) or spec.sdk_url
    if url is None:
        return None
    return access_to(url, spec.vendor, LOCAL_KEY_VARIABLE if spec.is_local else None)


def client_for(settings: JudgeSettings, access: Access, **options: Any) -> "httpx2.AsyncClient":
    from mtp_core.base.http_client import guarded_client

    return guarded_client(
        access,
        timeout_s=settings.timeout_s,
        most_bytes=_most_bytes,
        key_header=settings.spec.key_header,
        sends_account_headers=bool(settings.spec.sdk_url),
        use_proxy=not settings.spec.is_local,
        **options,
    )


def _most_bytes(url: "httpx2.URL") -> int:
    if url.path.endswith(("/content", "/results")):
        return _MOST_BATCH_BYTES
    return _MOST_REPLY_BYTES
