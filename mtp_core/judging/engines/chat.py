"""OpenAI's Chat Completions and Batch APIs, and the local servers that speak the first."""

import json
from typing import Any, Literal

import httpx2
import openai

from mtp_core.base.json_values import JsonObject
from mtp_core.judging.engine_table import ENGINES
from mtp_core.judging.engines.endpoints import key_of, without_keys
from mtp_core.judging.engines.failures import error_text, model_named_in, status_failure, translated
from mtp_core.judging.exchange import Failure, NoSuchRoute, Reply, Request, TokenUsage
from mtp_core.judging.settings import JudgeSettings
from mtp_core.judging.verdicts import wire_schema

_STOPS: dict[str, Literal["complete", "cut", "refused"]] = {
    "stop": "complete",
    "length": "cut",
    "content_filter": "refused",
}
_ROUTE: Literal["/v1/chat/completions"] = "/v1/chat/completions"
_PLAIN_HEADERS = ("host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent")


class ChatEngine:
    def __init__(self, settings: JudgeSettings, url: str | None) -> None:
        self._settings = settings
        self._is_local = ENGINES[settings.engine].is_local
        self._key = key_of(settings)
        http = httpx2.AsyncClient(
            follow_redirects=False,
            trust_env=not self._is_local,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        )
        if self._is_local:
            http.event_hooks["request"].append(self._drop_cloud_headers)
        timeout = httpx2.Timeout(settings.timeout_s, connect=min(settings.timeout_s, 10))
        self._client = openai.AsyncOpenAI(
            api_key=self._key, base_url=url, http_client=http, timeout=timeout, max_retries=0
        )

    async def complete(self, request: Request) -> Reply:
        with translated(openai):
            response = await self._client.chat.completions.with_raw_response.create(**self._body(request))
            return _reply(response.http_response.json())

    async def submit(self, requests: dict[str, Request]) -> str | None:
        if self._is_local:
            return None
        lines = (
            json.dumps({"custom_id": key, "method": "POST", "url": _ROUTE, "body": self._body(request)})
            for key, request in requests.items()
        )
        try:
            with translated(openai):
                file = await self._client.files.create(
                    file=("requests.jsonl", "\n".join(lines).encode()), purpose="batch"
                )
                batch = await self._client.batches.create(
                    input_file_id=file.id, endpoint=_ROUTE, completion_window="24h"
                )
                return batch.id
        except NoSuchRoute:
            return None

    async def collect(self, batch_id: str) -> dict[str, Reply | Failure] | None:
        with translated(openai):
            batch = await self._client.batches.retrieve(batch_id)
            if batch.status not in ("completed", "failed", "expired", "cancelled"):
                return None
            if batch.status == "failed":
                cause: str | None = "no reason was given"
                if batch.errors and batch.errors.data:
                    cause = batch.errors.data[0].message
                raise Failure("batch", f"the batch failed: {error_text(cause)}")
            rows = []
            for file_id in batch.error_file_id, batch.output_file_id:
                if file_id:
                    file = await self._client.files.content(file_id)
                    rows += [json.loads(line) for line in file.content.splitlines() if line.strip()]
            return {row["custom_id"]: _outcome(row) for row in rows}

    async def close(self) -> None:
        await self._client.close()

    def _body(self, request: Request) -> JsonObject:
        settings = self._settings
        messages = [
            {"role": "system", "content": request.system},
            {"role": "user", "content": request.context + request.question},
        ]
        body: JsonObject = {"model": settings.model, "messages": messages}
        # Ollama knows only the old name of the cap, and OpenAI's reasoning models only the new.
        if self._is_local:
            body["max_tokens"] = settings.max_output_tokens
        else:
            body["max_completion_tokens"] = settings.max_output_tokens
            body["store"] = False
        if request.wants_verdict:
            schema = {"name": "verdict", "strict": True, "schema": wire_schema()}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if settings.temperature is not None:
            body["temperature"] = settings.temperature
        if settings.seed is not None:
            body["seed"] = settings.seed + request.repeat  # One seed for all would hide the spread.
        return body

    async def _drop_cloud_headers(self, request: httpx2.Request) -> None:
        """The SDK adds an organisation, a project and other headers from the environment."""
        for name in list(request.headers):
            if name not in _PLAIN_HEADERS and not name.startswith("x-stainless"):
                del request.headers[name]
        request.headers["authorization"] = f"Bearer {self._key}"


def _reply(body: Any) -> Reply:
    if body.get("error") and not body.get("choices"):
        raise status_failure(500, body, {})
    choice = (body["choices"] or [{"message": {}}])[0]
    message = choice["message"]
    refusal = message.get("refusal")
    return Reply(
        text=without_keys(message.get("content") or refusal or ""),
        stop="refused" if refusal else _STOPS.get(choice.get("finish_reason"), "other"),
        detail=error_text(refusal or choice.get("finish_reason")),
        model=model_named_in(body),
        usage=_usage(body.get("usage") or {}),
    )


def _usage(counts: Any) -> TokenUsage | None:
    details = counts.get("prompt_tokens_details") or {}
    read = details.get("cached_tokens") or 0
    written = details.get("cache_write_tokens") or 0
    return TokenUsage.of([counts.get("prompt_tokens"), counts.get("completion_tokens"), read, written])


def _outcome(row: Any) -> Reply | Failure:
    response = row.get("response") or {}
    try:
        if response.get("status_code") == 200:
            with translated(openai):
                return _reply(response["body"])
    except Failure as failure:
        return failure
    code = (row.get("error") or {}).get("code") or f"HTTP {response.get('status_code')}"
    return Failure(
        "request",
        f"the batch gave no reply ({error_text(code)}): {error_text(row.get('error') or response.get('body'))}",
    )
