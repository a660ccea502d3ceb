"""A system behind a vendor's batch API, or a server that copies it."""

import asyncio
import os
import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from mtp_core.audio.files import duration_of
from mtp_core.audio.systems.interface import (
    POLL_S,
    SystemFailed,
    Transcription,
    TranscriptionJob,
    digest_of,
    timed_out,
)
from mtp_core.audio.systems.uploads import Part, whole_part
from mtp_core.base.coroutines import run_to_end
from mtp_core.base.credentials import Access, access_to, shareable_url, without_keys
from mtp_core.base.errors import DataError, ProviderError
from mtp_core.base.extras import require_extra
from mtp_core.base.files import json_text
from mtp_core.base.locking import scratch_folder
from mtp_core.base.wording import printable
from mtp_core.runner.jobs import UNREACHED
from mtp_core.transcripts.formats.parts import parts_document
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.transcript import spans_of
from mtp_core.vendors import VENDORS
from mtp_core.vendors.addresses import Named, batch_address
from mtp_core.vendors.batch import BatchApi, JobFailed, Rejected
from mtp_core.vendors.interface import BadMessage, Settings

if TYPE_CHECKING:
    from mtp_core.audio.systems.batch_client import BatchClient, Reply

FIRST_WAIT_S = 1.0

_SPARE_TIME_S = 600
_MOST_REPLY_BYTES = 64 * 2**20
_LONGEST_DETAIL = 200
_SHORTEST_TO_CUT_S = 20
_TOO_LONG = re.compile(r"seconds is longer than|maximum (file|content) size|file (is )?too large", re.IGNORECASE)

_Replies = list[tuple[float, "Reply"]]
"""With the start of each one's part, in seconds."""


@dataclass(kw_only=True)
class Endpoint:
    vendor: str
    api: BatchApi
    base_url: str = field(repr=False)
    query: str = field(repr=False)
    refusal: str | None = None
    """Once the account is refused, no other item is uploaded."""
    why_unmeasured = "an endpoint's CPU time and memory cannot be seen from outside; its time includes the network"

    @property
    def digest(self) -> str:
        settings = self.api.settings
        return digest_of("endpoint", self.vendor, settings.model, self.base_url, self.query, settings.language)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    @property
    def arguments(self) -> tuple[str, ...]:
        """The parts of its address that may hold a token, which a reply may repeat."""
        return (*urlsplit(self.base_url).path.split("/"), self.query)

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        if self.refusal:
            raise ProviderError(self.refusal)
        replies = run_to_end(self._unless_interrupted(job))
        return Transcription(
            output=_write_transcript(replies, job.folder), wall_seconds=sum(reply.seconds for _, reply in replies)
        )

    async def _unless_interrupted(self, job: TranscriptionJob) -> _Replies:
        # The loop cancels the task when this returns.
        work = asyncio.create_task(self._replies(job))
        while not work.done():
            if job.stop and job.stop.is_set():
                raise SystemFailed("the run was interrupted")
            await asyncio.wait([work], timeout=POLL_S)
        return work.result()

    async def _replies(self, job: TranscriptionJob) -> _Replies:
        import httpx2

        from mtp_core.audio.systems.batch_client import BatchClient
        from mtp_core.base.http_client import guarded_client

        vendor = VENDORS[self.vendor]
        access = access_to(self.base_url, vendor.account)
        seconds = duration_of(job.audio)
        timeout_s = job.timeout_s or _SPARE_TIME_S + round(seconds)
        http = guarded_client(
            access,
            timeout_s=timeout_s,
            most_bytes=lambda _: _MOST_REPLY_BYTES,
            key_header=vendor.key_header,
            key_prefix=vendor.key_prefix,
            sends_account_headers=True,
            follow_redirects=True,
        )
        http.headers.update(vendor.headers(access))
        deadline = time.monotonic() + timeout_s
        client = BatchClient(http=http, access=access, query=self.query, deadline=deadline, first_wait_s=FIRST_WAIT_S)
        try:
            async with http, asyncio.timeout(timeout_s):
                if reply := await self._if_it_fits(client, job.audio, seconds):
                    return [(0, reply)]
                with scratch_folder() as scratch:
                    flac = scratch / "upload" / f"{job.audio.stem}.flac"
                    flac.parent.mkdir()
                    return await self._in_parts(client, whole_part(job.audio, scratch), flac)
        except (httpx2.ReadTimeout, httpx2.WriteTimeout, TimeoutError):
            raise timed_out(timeout_s) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, Rejected, JobFailed, BadMessage) as error:
            raise self._failure(error, access) from None

    async def _in_parts(self, client: "BatchClient", part: Part, flac: Path) -> _Replies:
        if part.seconds <= self.api.most_seconds:
            part.write_flac(flac)
            if reply := await self._if_it_fits(client, flac, part.seconds):
                return [(part.start_s, reply)]
        first, second = part.halves()
        return await self._in_parts(client, first, flac) + await self._in_parts(client, second, flac)

    async def _if_it_fits(self, client: "BatchClient", audio: Path, seconds: float) -> "Reply | None":
        """A server that copies an API may have lower limits, and shows them only by refusing."""
        from mtp_core.audio.systems.batch_client import UploadCut

        size, can_be_cut = audio.stat().st_size, seconds >= _SHORTEST_TO_CUT_S
        if can_be_cut and (size > self.api.most_bytes or seconds > self.api.most_seconds):
            return None
        try:
            return await client.transcribe(self.api.calls(), audio)
        except (Rejected, UploadCut) as error:
            if can_be_cut and (isinstance(error, UploadCut) or error.status == 413):
                self.api.most_bytes = min(self.api.most_bytes, size - 1)
            elif not (can_be_cut and _TOO_LONG.search(str(error))):
                raise
        return None

    def _failure(self, error: Exception, access: Access) -> SystemFailed | ProviderError:
        """Results are shared, so the endpoint's address and its own words are only in the detail."""
        import httpx2

        from mtp_core.audio.systems.batch_client import refuses_account
        from mtp_core.base.http_client import ReplyTooLarge

        said = printable(" ".join(access.masked(str(error) or type(error).__name__).split())[:_LONGEST_DETAIL])
        detail = f"{shareable_url(access.url)}: {said}"
        match error:
            case Rejected(status=status) if refuses_account(error):
                self.refusal = f"{self.host} refused the account with HTTP {status}: {said}; {access.advice}"
                return ProviderError(self.refusal)
            case Rejected(status=status, retry_after_s=wait_s):
                asked = f", and asked for a wait of {wait_s:.0f} s" if wait_s else ""
                return SystemFailed(f"crash: the endpoint answered with HTTP {status}{asked}", detail)
            case JobFailed():
                return SystemFailed("crash: the service took the job, and reported that it failed", detail)
            case BadMessage():
                return SystemFailed("unreadable output: a reply is not what the API gives", detail)
            case httpx2.ConnectError() | httpx2.ConnectTimeout() | httpx2.ProxyError():
                return SystemFailed(UNREACHED, detail)
            case ReplyTooLarge():
                return SystemFailed(f"unreadable output: {error}")
        return SystemFailed("crash: the connection to the endpoint failed", detail)


def connect_endpoint(named: Named, base_url: str | None, language: str | None, *, needs_key: bool = True) -> Endpoint:
    """`base_url` is for an `openai:` system with no address of its own. Nothing is contacted."""
    require_extra("audio", "httpx2", "a transcription endpoint")
    vendor = VENDORS[named.vendor]
    address, query = batch_address(named)
    if named.vendor == "openai" and not named.url:
        address = base_url or os.environ.get("OPENAI_BASE_URL") or address
    access_to(address, vendor.account, needs_key=needs_key)  # Refuses a bad URL or a missing key before anything runs.
    api = vendor.batch(Settings(named.model, language))
    return Endpoint(vendor=named.vendor, api=api, base_url=address, query=query)


def _write_transcript(replies: _Replies, folder: Path) -> Path:
    """Each reply is kept as it came, but for keys."""
    files = [folder / f"response-{number}.json" for number in range(1, len(replies) + 1)]
    if len(replies) == 1:
        files = [folder / "response.json"]
    for file, (_, reply) in zip(files, replies, strict=True):
        # Latin-1 keeps every other byte as it came.
        file.write_bytes(without_keys(reply.content.decode("latin-1")).encode("latin-1"))
    if len(files) == 1:
        return files[0]
    try:
        parts = [(start_s, spans_of(read_transcript(file))) for file, (start_s, _) in zip(files, replies, strict=True)]
    except DataError as error:
        detail = str(error).splitlines()[0].removeprefix(f"{folder}{os.sep}")
        raise SystemFailed("unreadable output: the reply for one part of the audio is no transcript", detail) from None
    joined = folder / "parts.json"
    joined.write_text(json_text(parts_document(parts)), encoding="utf-8")
    return joined
