"""A system behind OpenAI's transcription API, or a server that copies it."""

import asyncio
import os
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from mtp_core.audio.systems.interface import (
    POLL_S,
    SystemFailed,
    Transcription,
    TranscriptionJob,
    digest_of,
    timed_out,
)
from mtp_core.base.coroutines import run_to_end
from mtp_core.base.credentials import OPENAI, OPENAI_URL, Access, access_to, shareable_url, without_keys
from mtp_core.base.extras import require_extra
from mtp_core.base.json_values import JsonObject
from mtp_core.base.retry import is_transient_status, retry_async
from mtp_core.base.wording import printable

FIRST_WAIT_S = 1.0

_ATTEMPTS = 4
_DEFAULT_TIMEOUT_S = 600
_MOST_REPLY_BYTES = 64 * 2**20
_LONGEST_DETAIL = 200


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str | None
    language: str | None
    why_unmeasured = "an endpoint's CPU time and memory cannot be seen from outside; its time includes the network"

    @property
    def digest(self) -> str:
        return digest_of("endpoint", self.model, self.base_url, self.language)

    def transcribe(self, job: TranscriptionJob) -> Transcription:
        return run_to_end(self._unless_interrupted(job))

    async def _unless_interrupted(self, job: TranscriptionJob) -> Transcription:
        # The loop cancels the task when this returns.
        work = asyncio.create_task(self._transcribe(job))
        while not work.done():
            if job.stop and job.stop.is_set():
                raise SystemFailed("the run was interrupted")
            await asyncio.wait([work], timeout=POLL_S)
        return work.result()

    async def _transcribe(self, job: TranscriptionJob) -> Transcription:
        import openai

        from mtp_core.base.http_client import guarded_client

        access = access_to(self.base_url or OPENAI_URL, OPENAI)
        timeout_s = job.timeout_s or _DEFAULT_TIMEOUT_S
        http = guarded_client(
            access,
            timeout_s=timeout_s,
            most_bytes=lambda _: _MOST_REPLY_BYTES,
            sends_account_headers=True,
            follow_redirects=True,
        )
        # The SDK's own retries are off, since their waits would count as the system's time.
        client = openai.AsyncOpenAI(
            base_url=access.url, api_key=access.sent_key, http_client=http, timeout=timeout_s, max_retries=0
        )
        # Looked up before the clock starts, as it imports much of the SDK.
        create = client.audio.transcriptions.with_raw_response.create
        backoff = partial(_backoff, deadline=time.monotonic() + timeout_s)
        try:
            async with client, asyncio.timeout(timeout_s):
                return await retry_async(partial(self._request, create, job), backoff, asyncio.sleep)
        except (openai.APITimeoutError, TimeoutError):
            raise timed_out(timeout_s) from None
        except openai.OpenAIError as error:
            raise _failure(error, access) from None

    async def _request(self, create: Any, job: TranscriptionJob) -> Transcription:
        start = time.perf_counter()
        response = await create(file=job.audio, **self._parameters())
        wall_seconds = time.perf_counter() - start
        output = job.folder / "response.json"
        # Latin-1 keeps every other byte as it came.
        output.write_bytes(without_keys(response.content.decode("latin-1")).encode("latin-1"))
        return Transcription(output=output, wall_seconds=wall_seconds)

    def _parameters(self) -> JsonObject:
        """Ask for the fullest format that the model has."""
        parameters: JsonObject = {"model": self.model, "response_format": "verbose_json"}
        if "diarize" in self.model:
            parameters |= {"response_format": "diarized_json", "chunking_strategy": "auto"}
        elif self.model.startswith("gpt-"):
            parameters["response_format"] = "json"
        if self.language:
            parameters["language"] = self.language
        return parameters


def connect_endpoint(model: str, base_url: str | None, language: str | None) -> Endpoint:
    require_extra("audio", "openai", "a transcription endpoint")
    base_url = base_url or os.environ.get("OPENAI_BASE_URL")
    access_to(base_url or OPENAI_URL, OPENAI)  # Refuses a bad URL or a missing key before anything runs.
    return Endpoint(model, base_url, language)


def _failure(error: Exception, access: Access) -> SystemFailed:
    """Results are shared, so the endpoint's address and its own words are only in the detail."""
    import openai

    from mtp_core.base.http_client import ReplyTooLarge

    if isinstance(error.__cause__, ReplyTooLarge):
        return SystemFailed(f"unreadable output: {error.__cause__}")
    reason, said = "crash: the connection to the endpoint failed", str(error.__cause__ or error)
    if isinstance(error, openai.APIStatusError):
        reason, said = f"crash: the endpoint answered with HTTP {error.status_code}", str(error)
    detail = f"{shareable_url(access.url)}: {printable(access.masked(said)[:_LONGEST_DETAIL])}"
    if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
        detail += f"; {access.advice}"
    return SystemFailed(reason, detail)


def _backoff(error: Exception, failures: int, deadline: float) -> float | None:
    import openai

    from mtp_core.base.http_client import ReplyTooLarge

    wait_s = FIRST_WAIT_S * 2.0 ** (failures - 1)
    if failures >= _ATTEMPTS or time.monotonic() + wait_s >= deadline:
        return None
    if isinstance(error, openai.APITimeoutError) or isinstance(error.__cause__, ReplyTooLarge):
        return None
    is_transient = isinstance(error, openai.APIStatusError) and is_transient_status(error.status_code)
    if is_transient or isinstance(error, openai.APIConnectionError):
        return wait_s
    return None
