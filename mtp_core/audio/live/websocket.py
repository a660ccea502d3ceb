"""A product behind a WebSocket, in mtp's protocol or a vendor's."""

import asyncio
import logging
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache

import psutil
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidProxy, InvalidStatus, WebSocketException
from websockets.frames import CloseCode
from websockets.http11 import Response
from websockets.protocol import State
from websockets.proxy import get_proxy, parse_proxy, prepare_connect_request
from websockets.uri import WebSocketURI, parse_uri

from mtp_core.audio.live.connection import LONGEST_MESSAGE, Ending, NotConnected
from mtp_core.audio.live.relay import Relay
from mtp_core.base.credentials import is_loopback
from mtp_core.base.errors import ProviderError, UsageError
from mtp_core.base.retry import is_transient_status
from mtp_core.runner.jobs import Job, digest_of
from mtp_core.runner.secrets import secrets_given
from mtp_core.vendors.addresses import LiveTarget
from mtp_core.vendors.interface import Stream

_NORMAL_CODES = (CloseCode.NORMAL_CLOSURE, CloseCode.NO_STATUS_RCVD)
_SHORTEST_KEY = 8
"""A shorter one, such as `test`, could be speech."""
_CLOSING_S = 30
"""Enough for the longest delay that the relay can add."""
# The library's own log has the headers, and so the key.
_NO_LOG = logging.Logger("mtp.websocket", logging.CRITICAL + 1)


@dataclass(frozen=True)
class WebSocketProduct:
    target: LiveTarget
    why_unmeasured = "a server's CPU time and memory cannot be seen from outside"

    def __post_init__(self) -> None:
        try:
            parse_uri(self.target.url)
        except (WebSocketException, ValueError):
            # The address is not repeated, as it may hold a secret.
            raise UsageError("a WebSocket's address must be like `ws://127.0.0.1:8080/listen`") from None

    @property
    def digest(self) -> str:
        return digest_of("websocket", self.protocol, self.target.url, vars(self.target.settings))

    @property
    def protocol(self) -> str:
        return self.target.protocol

    @property
    def host(self) -> str:
        return self.target.host

    @property
    def is_local(self) -> bool:
        return is_loopback(self.target.url)

    @property
    def secrets(self) -> list[str]:
        key = self.target.access.key or ""
        in_address = secrets_given(self.target.url.split("/")[3:])
        return [key, *in_address] if len(key) >= _SHORTEST_KEY else in_address

    @property
    def key_advice(self) -> str:
        return self.target.access.advice

    def new_stream(self) -> Stream:
        return self.target.new_stream()

    @asynccontextmanager
    async def connect(self, relay: Relay, job: Job) -> AsyncIterator["_WebSocket"]:
        address = parse_uri(self.target.url)
        try:
            line = await self._reach(address)
        except (OSError, ValueError) as error:
            raise NotConnected(replace(self._refusal(error), was_reached=False)) from None
        try:
            # With a socket of its own, the library follows no redirect, which could take the key elsewhere.
            socket = await connect(
                self.target.url,
                sock=await relay.join(*line),
                ssl=_tls() if address.secure else None,
                additional_headers=self.target.headers,
                compression=None,
                ping_interval=None,
                open_timeout=None,
                close_timeout=_CLOSING_S,
                max_size=LONGEST_MESSAGE,
                logger=_NO_LOG,
            )
        except (OSError, WebSocketException, ValueError) as error:
            raise NotConnected(self._refusal(error)) from None
        try:
            yield _WebSocket(socket, address)
        finally:
            socket.transport.abort()

    async def _reach(self, address: WebSocketURI) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """Through the environment's proxy, but never on loopback, where keys go in the clear."""
        if self.is_local or not (named := get_proxy(address)):
            return await asyncio.open_connection(address.host, address.port)
        try:
            proxy = parse_proxy(named)
        except (InvalidProxy, ValueError):
            proxy = None
        if not proxy or proxy.scheme != "http":
            raise UsageError(f"the environment's proxy for {self.host} must be like `http://proxy.example.com:3128`")
        reader, writer = await asyncio.open_connection(proxy.host, proxy.port)
        writer.write(prepare_connect_request(proxy, address))
        with suppress(EOFError, asyncio.LimitOverrunError):
            if re.match(rb"HTTP/1.. 2", await reader.readuntil(b"\r\n\r\n")):
                return reader, writer
        writer.close()
        raise ConnectionRefusedError("the proxy opened no tunnel")

    def _refusal(self, error: Exception) -> Ending:
        answer = error.__cause__ or error  # A redirect comes wrapped.
        if isinstance(answer, InvalidStatus):
            return self._refusal_by_status(answer.response)
        detail = f"{self.host}: {self.target.access.masked(str(error))}"
        if isinstance(error, ssl.SSLCertVerificationError):
            return Ending(fault="the server's certificate is not trusted", detail=detail)
        return Ending(fault="the connection to the server failed", detail=detail, may_retry=True)

    def _refusal_by_status(self, response: Response) -> Ending:
        status, access = response.status_code, self.target.access
        if status in (401, 403):
            raise ProviderError(f"{self.host} answered with HTTP {status}; {access.advice}") from None
        wait = "".join(response.headers.get_all("Retry-After")[:1]).strip()
        return Ending(
            fault=f"the server answered with HTTP {status}",
            detail=f"{self.host}: {access.masked(bytes(response.body).decode(errors='replace'))}",
            code=status,
            may_retry=is_transient_status(status),
            retry_after_s=float(wait) if wait.isdecimal() else 0,
        )


@dataclass(frozen=True)
class _WebSocket:
    socket: ClientConnection
    address: WebSocketURI

    async def send(self, frame: bytes | str) -> None:
        # A send on a closing connection would wait for the end of the close.
        if self.socket.state is State.OPEN:
            with suppress(ConnectionClosed):
                await self.socket.send(frame)

    async def receive(self) -> bytes | str | None:
        try:
            return await self.socket.recv()
        except ConnectionClosed:
            return None

    async def end_audio(self, frames: list[str]) -> None:
        for frame in frames:
            await self.send(frame)

    async def close(self) -> None:
        await self.socket.close()

    async def ending(self) -> Ending:
        code, said = self.socket.close_code, self.socket.close_reason or ""
        if code in _NORMAL_CODES:
            return Ending(code=code)
        fault = f"the server closed the connection with code {code}"
        if code == CloseCode.ABNORMAL_CLOSURE:
            fault = "the connection ended without a closing handshake"
        return Ending(fault=fault, detail=said, code=code, may_retry=True)

    def process_id(self) -> int | None:
        with suppress(psutil.Error):
            for other in psutil.net_connections("tcp"):
                if other.status == psutil.CONN_LISTEN and other.laddr and other.laddr.port == self.address.port:
                    return other.pid
        return None


@cache
def _tls() -> ssl.SSLContext:
    """Reading the certificates takes long enough to delay other items' audio, so it is done once."""
    return ssl.create_default_context()
