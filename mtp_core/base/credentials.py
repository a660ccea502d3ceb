"""Which key goes to which address: a vendor's only to that vendor, and none in the clear beyond this machine."""

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from mtp_core.base.errors import ProviderError, UsageError

_HOST_KEY_PREFIX = "MTP_API_KEY_"
_SHORTEST_SECRET = 8
_USUAL_PATH_PART = re.compile(r"|v\d{1,2}(?:alpha|beta)?\d?|api|openai|anthropic")


@dataclass(frozen=True)
class Vendor:
    key_variable: str
    domains: tuple[str, ...]
    """Its hosts, with their subdomains."""

    def owns(self, url: str) -> bool:
        return f".{_host_of(url)}".endswith(tuple(f".{domain}" for domain in self.domains))


OPENAI = Vendor("OPENAI_API_KEY", ("api.openai.com",))
ANTHROPIC = Vendor("ANTHROPIC_API_KEY", ("api.anthropic.com",))
GEMINI = Vendor("GEMINI_API_KEY", ("generativelanguage.googleapis.com",))
AZURE = Vendor(
    "AZURE_OPENAI_API_KEY",
    (
        "openai.azure.com",
        "openai.azure.us",
        "openai.azure.cn",
        "services.ai.azure.com",
        "cognitiveservices.azure.com",
        "cognitiveservices.azure.us",
        "api.cognitive.microsoft.com",
    ),
)
OPENAI_URL = "https://api.openai.com/v1"
LOCAL_KEY_VARIABLE = "MTP_LOCAL_API_KEY"

# OpenAI's errors name the organisation and the project.
_SECRET_VARIABLE = re.compile(rf".*_API_KEY|{_HOST_KEY_PREFIX}.*|OPENAI_ORG_ID|OPENAI_PROJECT_ID")


@dataclass(frozen=True, kw_only=True)
class Access:
    """An address, and the key that it may be sent."""

    url: str = field(repr=False)
    key: str | None = field(repr=False)
    key_variable: str
    is_vendor: bool

    @property
    def sent_key(self) -> str:
        """The SDKs need a key, and so do some servers that take any."""
        return self.key or "none"

    @property
    def advice(self) -> str:
        """What to tell the user when the server refuses the key."""
        return f"the key for this address is read from {self.key_variable}"

    def masked(self, error: str) -> str:
        """A server's error without the key and the path of the request, which servers repeat."""
        for part in urlsplit(self.url).path.split("/"):
            if not _USUAL_PATH_PART.fullmatch(part):
                error = re.sub(rf"/{re.escape(part)}(?!\w)", "/[hidden]", error)
                if len(part) >= _SHORTEST_SECRET:
                    error = error.replace(part, "[hidden]")
        if self.key:
            error = re.sub(rf"(?<!\w){re.escape(self.key)}(?!\w)", "[key]", error)
        return without_keys(error)


def access_to(
    url: str, vendor: Vendor | None, fallback_variable: str | None = None, *, needs_key: bool = True
) -> Access:
    """Choose the key for an address. Nothing is resolved or contacted.

    Args:
        url: The base URL, wherever it came from.
        vendor: Whose API is spoken. Only the vendor's own hosts get its key, and they need it.
        fallback_variable: Holds the key of another host that has no variable of its own set.
        needs_key: False where nothing will be sent.
    """
    check_url(url)
    is_vendor, variable = False, _key_variable_of(url)
    if vendor and vendor.owns(url):
        is_vendor, variable = True, vendor.key_variable
    elif fallback_variable and not _value_of(variable):
        variable = fallback_variable
    key = _value_of(variable)
    if is_vendor and needs_key and not key:
        raise ProviderError(f"{_host_of(url)} needs its key in {variable}")
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(f"{variable} holds a character that no key has")
    if key and urlsplit(url).scheme != "https" and not is_loopback(url):
        raise UsageError(f"the key in {variable} is not sent to another machine over plain HTTP; use https://")
    return Access(url=url, key=key or None, key_variable=variable, is_vendor=is_vendor)


def check_url(url: str) -> None:
    if not _is_plain_url(url):
        # The URL is not repeated, as it may hold a secret.
        raise UsageError("the base URL must be like `http://127.0.0.1:8080/v1`, with no user, password or query")


def is_loopback(url: str) -> bool:
    try:
        return ipaddress.ip_address(_host_of(url)).is_loopback
    except ValueError:
        return _host_of(url) == "localhost"


def shareable_url(url: str) -> str:
    """The URL without the parts of its path in which a gateway may take a token."""
    parts = urlsplit(url)
    path = [part if _USUAL_PATH_PART.fullmatch(part) else "[hidden]" for part in parts.path.split("/")]
    return parts._replace(path="/".join(path)).geturl()


def without_keys(text: str) -> str:
    """Mask every key of the environment. Lone surrogates, which cannot be saved, go too."""
    variables = filter(_SECRET_VARIABLE.fullmatch, list(os.environ))
    for key in sorted(map(_value_of, variables), key=len, reverse=True):
        if len(key) >= _SHORTEST_SECRET:
            text = text.replace(key, "[key]")
    return text.encode(errors="replace").decode()


def _key_variable_of(url: str) -> str:
    # A hyphen is doubled, or api-example.com would get the key of api.example.com.
    return _HOST_KEY_PREFIX + re.sub(r"\W", "_", _host_of(url).replace("-", "__")).upper()


def _value_of(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").encode("idna").decode()


def _is_plain_url(url: str) -> bool:
    if any(mark in url for mark in "@?#\\ ") or not url.isprintable():
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(_host_of(url)) and parts.port != 0
    except ValueError:
        return False
