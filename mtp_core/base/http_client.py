"""The HTTP client for the vendors' APIs. It decides what leaves, and bounds what comes back."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass

import httpx2

from mtp_core.base.credentials import Access, is_loopback

_PLAIN_HEADERS = (
    "host",
    "accept",
    "accept-encoding",
    "content-length",
    "content-type",
    "transfer-encoding",
    "user-agent",
    "anthropic-version",
)
_FRAMING_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class ReplyTooLarge(httpx2.TransportError):
    """The reply, once unpacked, is over the limit."""


def guarded_client(
    access: Access,
    *,
    timeout_s: float,
    most_bytes: Callable[[httpx2.URL], int],
    key_header: str = "authorization",
    key_prefix: str | None = None,
    sends_account_headers: bool = False,
    follow_redirects: bool = False,
    client_class: type[httpx2.AsyncClient] = httpx2.AsyncClient,
    use_proxy: bool = True,
) -> httpx2.AsyncClient:
    """A client that sends the key only to the scheme, host and port of `access`.

    Args:
        access: The address and its key.
        timeout_s: The limit of a request, from connecting to the reply's last byte.
        most_bytes: The limit of the reply from a URL.
        key_header: The header that takes the key.
        key_prefix: What stands before the key. By default `Bearer `, in the header `authorization` alone.
        sends_account_headers: Whether the vendor's host gets the headers that the SDK takes from the environment.
        follow_redirects: Another origin then gets no key.
        client_class: What makes the connections.
        use_proxy: Whether the environment's proxy applies. It never does on loopback, where keys go in the clear.
    """
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
    if use_proxy and not is_loopback(access.url):
        connections = client_class(limits=limits)
    else:
        connections = client_class(transport=httpx2.AsyncHTTPTransport(limits=limits))
    if key_prefix is None:
        key_prefix = "Bearer " if key_header == "authorization" else ""
    guard = _Guard(connections, access, timeout_s, most_bytes, key_header, key_prefix, sends_account_headers)
    timeout = httpx2.Timeout(timeout_s, connect=min(timeout_s, 10))
    return httpx2.AsyncClient(transport=guard, timeout=timeout, follow_redirects=follow_redirects)


@dataclass
class _Guard(httpx2.AsyncBaseTransport):
    """As a transport, it sees each request last: after the SDK, and for each redirect or link that a server gives."""

    connections: httpx2.AsyncClient
    access: Access
    timeout_s: float
    most_bytes: Callable[[httpx2.URL], int]
    key_header: str
    key_prefix: str
    sends_account_headers: bool

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        sent = httpx2.Request(
            request.method,
            request.url,
            headers=self._headers(request),
            stream=request.stream,
            extensions=request.extensions,
        )
        try:
            # The library's own timeout starts again with each byte that comes.
            async with asyncio.timeout(self.timeout_s):
                async with aclosing(await self.connections.send(sent, stream=True, follow_redirects=False)) as response:
                    content = await _read(response, self.most_bytes(request.url))
        except TimeoutError:
            raise httpx2.ReadTimeout("timed out", request=request) from None
        if not response.is_success:
            content = self.access.masked(content.decode(errors="replace")).encode()
        headers = response.headers.copy()
        for name in _FRAMING_HEADERS:
            headers.pop(name, None)
        return httpx2.Response(response.status_code, headers=headers, content=content)

    async def aclose(self) -> None:
        await self.connections.aclose()

    def _headers(self, request: httpx2.Request) -> httpx2.Headers:
        is_home = _origin(request.url) == _origin(httpx2.URL(self.access.url))
        if is_home and self.access.is_vendor and self.sends_account_headers:
            return request.headers
        # A list of what may pass, since OPENAI_CUSTOM_HEADERS and its like can add a secret under any name.
        headers = httpx2.Headers({name: request.headers[name] for name in _PLAIN_HEADERS if name in request.headers})
        if is_home:
            headers[self.key_header] = self.key_prefix + self.access.sent_key
        return headers


async def _read(response: httpx2.Response, most_bytes: int) -> bytes:
    content = bytearray()
    async with aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            content += chunk
            if len(content) > most_bytes:
                raise ReplyTooLarge(f"the reply is larger than the limit of {most_bytes // 2**20} MiB")
    return bytes(content)


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port
