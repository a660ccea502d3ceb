"""Making the calls of a vendor's batch API for one file, with polls and retries."""

import asyncio
import json
import re
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

import httpx2

from mtp_core.base.credentials import Access
from mtp_core.base.http_client import ReplyTooLarge
from mtp_core.base.json_values import JsonObject
from mtp_core.base.retry import is_transient_status, retry_after_s, retry_async
from mtp_core.vendors.addresses import merged_query
from mtp_core.vendors.batch import Call, Calls, Rejected

_ATTEMPTS = 4
_ATTEMPTS_WHEN_INVITED = 8
_SHORTEST_POLL_S, _LONGEST_POLL_S = 0.1, 3.0
_POLL_SHARE = 0.05
"""Of the job's time so far, so that polling adds little to the time that is measured."""
_CHUNK = 2**20
_NO_CREDIT = re.compile(r"insufficient_quota|quota_exceeded")


class UploadCut(httpx2.TransportError):
    """Servers do this to a file that is too large."""


@dataclass(frozen=True)
class Reply:
    content: bytes
    seconds: float
    """From the first call to the last reply, without the calls that failed and the waits after them."""


@dataclass(frozen=True, kw_only=True)
class BatchClient:
    http: httpx2.AsyncClient
    access: Access
    query: str
    """The user's."""
    deadline: float
    first_wait_s: float

    async def transcribe(self, calls: Calls, audio: Path) -> Reply:
        """Raises Rejected, JobFailed, BadMessage or httpx2's errors."""
        reply, call = Reply(b"", 0), next(calls)
        try:
            while True:
                wait_s = min(max(reply.seconds * _POLL_SHARE, _SHORTEST_POLL_S), _LONGEST_POLL_S) if call.is_poll else 0
                await asyncio.sleep(wait_s)
                try:
                    last = await retry_async(partial(self._send, call, audio), self._backoff, asyncio.sleep)
                except Rejected as rejection:
                    call = calls.throw(rejection)
                else:
                    reply = Reply(last.content, reply.seconds + wait_s + last.seconds)
                    call = calls.send(_members(reply.content))
        except StopIteration:
            return reply

    async def _send(self, call: Call, audio: Path) -> Reply:
        url = f"{self.access.url.rstrip('/')}/{call.path}"
        if query := merged_query(call.query, self.query):
            url += f"?{query}"
        size = audio.stat().st_size
        with audio.open("rb") as file:
            if call.audio_is_body:
                headers = {"content-type": "application/octet-stream", "content-length": str(size)}
                request = self.http.build_request(call.method, url, content=_Body(file), headers=headers)
            elif call.audio_field:
                files = {call.audio_field: (audio.name, file)}
                request = self.http.build_request(call.method, url, data=call.form, files=files)
            else:
                request = self.http.build_request(call.method, url, json=call.json)
            start = time.perf_counter()
            try:
                response = await self.http.send(request)
            except (httpx2.ReadError, httpx2.WriteError) as error:
                if file.tell():
                    await self._check_account(url)
                if 0 < file.tell() < size:
                    raise UploadCut("the server hung up during the upload") from error
                raise
        if not response.is_success:
            raise _rejection(response)
        return Reply(response.content, time.perf_counter() - start)

    async def _check_account(self, url: str) -> None:
        """A server that refuses the key may hang up on an upload, and its answer is then lost. So ask with no audio."""
        if refuses_account(rejection := _rejection(await self.http.post(url))):
            raise rejection

    def _backoff(self, error: Exception, failures: int) -> float | None:
        wait_s, attempts = self.first_wait_s * 2.0 ** (failures - 1), _ATTEMPTS
        if isinstance(error, Rejected):
            if refuses_account(error) or not is_transient_status(error.status):
                return None
            if error.retry_after_s is not None:
                wait_s, attempts = error.retry_after_s, _ATTEMPTS_WHEN_INVITED
        elif isinstance(error, ReplyTooLarge | httpx2.ReadTimeout) or not isinstance(error, httpx2.TransportError):
            return None
        if failures >= attempts or time.monotonic() + wait_s >= self.deadline:
            return None
        return wait_s


def _rejection(response: httpx2.Response) -> Rejected:
    return Rejected(response.status_code, response.text, retry_after_s(response.headers))


def refuses_account(rejection: Rejected) -> bool:
    """Whether every other file would be refused too, through no fault of the product's."""
    return rejection.status in (401, 402, 403) or (rejection.status == 429 and bool(_NO_CREDIT.search(str(rejection))))


@dataclass(frozen=True)
class _Body:
    """Unlike a generator, it can be sent again after a redirect."""

    file: BinaryIO

    async def __aiter__(self) -> AsyncIterator[bytes]:
        self.file.seek(0)
        while chunk := self.file.read(_CHUNK):
            yield chunk


def _members(content: bytes) -> JsonObject:
    """The last reply need not be JSON: it is read as any transcript is."""
    try:
        value = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
