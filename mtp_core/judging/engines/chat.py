"""OpenAI's Chat Completions and Batch APIs, and the local servers that speak the first."""

import json
from typing import Any, Literal

import httpx2
import openai

from mtp_core.base.json_values import JsonObject
from mtp_core.judging.engines.endpoints import key_of, without_keys
from mtp_core.judging.engines.failures import error_text, status_failure, translated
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
        self._settings, self._is_local, self._key = settings, settings.engine == "local", key_of(settings)
        http = httpx2.AsyncClient(
            follow_redirects=False,
            trust_env=not self._is_local,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
            event_hooks={"request": [self._drop_cloud_headers] if self._is_local else []},
        )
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
            json.dumps({"custom_id": key, "method": "POST", "url": _ROUTE, "body": self._body(own)})
            for key, own in requests.items()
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
                causes = [error.message for error in (batch.errors and batch.errors.data) or ()]
                raise Failure(
                    "batch", f"the batch failed: {error_text(causes[0] if causes else 'no reason was given')}"
                )
            files = [
                await self._client.files.content(id_) for id_ in (batch.error_file_id, batch.output_file_id) if id_
            ]
            rows = [json.loads(line) for file in files for line in file.content.splitlines() if line.strip()]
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
        cap = settings.max_output_tokens
        body |= {"max_tokens": cap} if self._is_local else {"max_completion_tokens": cap, "store": False}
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
        for name in [
            name for name in request.headers if name not in _PLAIN_HEADERS and not name.startswith("x-stainless")
        ]:
            del request.headers[name]
        request.headers["authorization"] = f"Bearer {self._key}"


def _reply(body: Any) -> Reply:
    if body.get("error") and not body.get("choices"):
        raise status_failure(500, body, {})
    choice, usage = (body["choices"] or [{"message": {}}])[0], body.get("usage") or {}
    message, details = choice["message"], usage.get("prompt_tokens_details") or {}
    counts = [usage.get("prompt_tokens"), usage.get("completion_tokens")]
    counts += [details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0]
    return Reply(
        text=without_keys(message.get("content") or message.get("refusal") or ""),
        stop="refused" if message.get("refusal") else _STOPS.get(choice.get("finish_reason"), "other"),
        detail=error_text(message.get("refusal") or choice.get("finish_reason")),
        model=error_text(body["model"]) if body.get("model") else None,
        usage=TokenUsage.of(counts),
    )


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
