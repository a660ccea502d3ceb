"""From `deepgram:MODEL@URL` or `ws://...` to where a system is reached, and with which key."""

import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from mtp_core.base.credentials import Access, access_to, check_url
from mtp_core.base.errors import UsageError
from mtp_core.vendors import NATIVE, STREAMS, VENDORS
from mtp_core.vendors.interface import Settings, Stream

_ADDRESS = re.compile(r"(?i)(http|ws)(s?)://")
# A model's name may hold an `@`, as in `@cf/openai/whisper`.
_BEFORE_ADDRESS = re.compile(r"@(?=\w+://)")


@dataclass(frozen=True)
class Named:
    """A vendor's system, as the user named it."""

    vendor: str
    model: str
    url: str | None = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class LiveTarget:
    """All that is needed to open a WebSocket. Only `protocol`, `settings` and `host` may be stored."""

    protocol: str
    """A key of `STREAMS`."""
    settings: Settings
    url: str = field(repr=False)
    """With its query."""
    headers: dict[str, str] = field(repr=False)
    """With the key."""
    access: Access

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def new_stream(self) -> Stream:
        return STREAMS[self.protocol](self.settings)


def named_system(given: str) -> Named | None:
    """None if it names no vendor."""
    vendor, has_colon, rest = given.partition(":")
    if not has_colon or vendor not in VENDORS:
        return None
    model, *url = _BEFORE_ADDRESS.split(rest.strip(), maxsplit=1)
    if not model:
        raise UsageError(f"`{vendor}:` needs the name of a model after the colon")
    # An address that was taken for part of the model's name would send the audio to the vendor instead.
    if (url and not _ADDRESS.match(url[0])) or (not url and "@" in model[1:]):
        raise UsageError(f"the address after `{vendor}:MODEL@` must start with https://, http://, wss:// or ws://")
    return Named(vendor, model, url[0] if url else None)


def live_target(given: str, language: str | None = None, *, needs_key: bool = True) -> LiveTarget | None:
    """None if the system is no WebSocket. A bad address or a missing key is refused here, and nothing is contacted."""
    if given.lower().startswith(("ws://", "wss://")):
        access = access_to(with_scheme(given.partition("?")[0], "http"), None)
        headers = {"Authorization": f"Bearer {access.key}"} if access.key else {}
        url = with_scheme(given, "ws")
        return LiveTarget(protocol=NATIVE, settings=Settings(), url=url, headers=headers, access=access)
    if not (named := named_system(given)):
        return None
    vendor = VENDORS[named.vendor]
    if not vendor.stream:
        raise UsageError(f"`{named.vendor}:` has only a batch API in mtp, so it cannot be run live")
    stream = vendor.stream(Settings(named.model, language))
    address, _, query = (named.url or stream.url).partition("?")
    access = access_to(with_scheme(address, "http"), vendor.account, needs_key=needs_key)
    parts, usual_path = urlsplit(with_scheme(address, "ws")), urlsplit(stream.url).path
    if f"{usual_path}/".startswith(parts.path.rstrip("/") + "/"):
        parts = parts._replace(path=usual_path)
    return LiveTarget(
        protocol=named.vendor,
        settings=stream.settings,
        url=parts._replace(query=merged_query(stream.query(), query)).geturl(),
        headers={**vendor.headers(access), **stream.headers()},
        access=access,
    )


def batch_address(named: Named) -> tuple[str, str]:
    """The base URL and the user's query. An address may be a bare host, a base URL, or the first call's URL."""
    api = VENDORS[named.vendor].batch
    address, _, query = (named.url or api.url).partition("?")
    address = with_scheme(address, "http").rstrip("/").removesuffix(f"/{api.first_path}")
    check_url(address)
    if not urlsplit(address).path and not (named.url or "").endswith(api.first_path):
        address += urlsplit(api.url).path
    return address, query


def with_scheme(url: str, scheme: str) -> str:
    """The address for `http` or for `ws`, encrypted if it was."""
    return _ADDRESS.sub(lambda found: f"{scheme}{found[2].lower()}://", url, count=1)


def merged_query(usual: dict[str, str], given: str) -> str:
    """The user's parameters replace mtp's, and an empty one removes mtp's."""
    chosen = parse_qsl(given, keep_blank_values=True)
    kept = [(name, value) for name, value in usual.items() if name not in dict(chosen)]
    return urlencode(kept + [(name, value) for name, value in chosen if value])
