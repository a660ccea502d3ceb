"""A system behind OpenAI's transcription API, or a server that copies it."""

import os
import time
from dataclasses import dataclass
from typing import Any

from mtp_core.audio.systems.interface import SystemFailed, Transcription, TranscriptionJob, digest_of, timed_out
from mtp_core.base.errors import UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.json_values import JsonObject
from mtp_core.base.retry import is_transient_status, retry
from mtp_core.base.wording import printable

FIRST_WAIT_S = 1.0

_ATTEMPTS = 4
_DEFAULT_TIMEOUT_S = 600
_LONGEST_MESSAGE = 200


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
        import openai

        key = os.environ.get("OPENAI_API_KEY")
        timeout_s = job.timeout_s or _DEFAULT_TIMEOUT_S
        # The SDK's own retries are off, since their waits would count as the system's time.
        client = openai.OpenAI(base_url=self.base_url, api_key=key or "none", timeout=timeout_s, max_retries=0)
        try:
            with client:
                return retry(lambda: self._request(client, job), _backoff)
        except openai.APITimeoutError:
            raise timed_out(timeout_s) from None
        except openai.OpenAIError as error:
            message = str(error).replace(key, "…") if key else str(error)
            raise SystemFailed(f"crash: the endpoint failed: {printable(message[:_LONGEST_MESSAGE])}") from None

    def _request(self, client: Any, job: TranscriptionJob) -> Transcription:
        start = time.perf_counter()
        response = client.audio.transcriptions.with_raw_response.create(file=job.audio, **self._parameters())
        wall_seconds = time.perf_counter() - start
        output = job.folder / "response.json"
        output.write_bytes(response.content)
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
    if not base_url and not os.environ.get("OPENAI_API_KEY"):
        raise UsageError("an `openai:` system needs `--base-url`, or OPENAI_API_KEY for OpenAI's own endpoint")
    if base_url and not base_url.startswith(("http://", "https://")):
        raise UsageError("the base URL must start with http:// or https://, as in http://127.0.0.1:8000/v1")
    return Endpoint(model, base_url, language)


def _backoff(error: Exception, failures: int) -> float | None:
    import openai

    if failures >= _ATTEMPTS or isinstance(error, openai.APITimeoutError):
        return None
    is_transient = isinstance(error, openai.APIStatusError) and is_transient_status(error.status_code)
    if is_transient or isinstance(error, openai.APIConnectionError):
        return FIRST_WAIT_S * 2.0 ** (failures - 1)
    return None
