"""Anthropic's Messages and Message Batches APIs."""

from typing import Any

import anthropic

from mtp_core.base.credentials import Access, without_keys
from mtp_core.base.json_values import JsonObject
from mtp_core.judging.engines.endpoints import client_for
from mtp_core.judging.engines.failures import error_text, line_failure, model_named_in, translated
from mtp_core.judging.exchange import (
    JSON_SCHEMA,
    Failure,
    NoSuchRoute,
    Reply,
    Request,
    TokenUsage,
    schema_in_words,
    wire_schema,
)
from mtp_core.judging.settings import JudgeSettings
from mtp_models.dicts.judge_journal import ReplyStop

_STOPS: dict[str, ReplyStop] = {
    "end_turn": "complete",
    "max_tokens": "cut",
    "model_context_window_exceeded": "cut",
    "refusal": "refused",
}


class MessagesEngine:
    def __init__(self, settings: JudgeSettings, access: Access) -> None:
        self._settings, self._access = settings, access
        # The SDK's class keeps an idle connection alive while a long reply is written.
        http = client_for(settings, access, client_class=anthropic.DefaultAsyncHttpxClient)
        # Given with each request, a timeout also lifts the SDK's limit on `max_tokens` without streaming.
        self._timeout = http.timeout
        self._client = anthropic.AsyncAnthropic(
            api_key=access.sent_key, base_url=access.url, http_client=http, max_retries=0
        )

    async def complete(self, request: Request) -> Reply:
        with translated(anthropic, self._access):
            response = await self._client.messages.with_raw_response.create(
                **self._body(request), timeout=self._timeout
            )
            return _reply(await response.json())

    async def submit(self, requests: dict[str, Request]) -> str | None:
        lines: Any = [{"custom_id": key, "params": self._body(request)} for key, request in requests.items()]
        try:
            with translated(anthropic, self._access):
                return (await self._client.messages.batches.create(requests=lines, timeout=self._timeout)).id
        except NoSuchRoute:
            return None

    async def collect(self, batch_id: str) -> dict[str, Reply | Failure] | None:
        with translated(anthropic, self._access):
            batches = self._client.messages.batches
            if (await batches.retrieve(batch_id, timeout=self._timeout)).processing_status != "ended":
                return None
            rows = await batches.results(batch_id, timeout=self._timeout)
            return {row.custom_id: _outcome(row.to_dict(warnings=False)["result"]) async for row in rows}

    async def close(self) -> None:
        await self._client.close()

    def _body(self, request: Request) -> JsonObject:
        shared: JsonObject = {"type": "text", "text": request.context}
        question = {"type": "text", "text": request.question}
        body: JsonObject = {
            "model": self._settings.model,
            "max_tokens": self._settings.max_output_tokens,
            "system": request.system,
            "messages": [{"role": "user", "content": [shared, question]}],
        }
        if request.wants_verdict:
            shared["cache_control"] = {"type": "ephemeral"}
            if JSON_SCHEMA in request.fallbacks:
                question["text"] += schema_in_words()
            else:
                body["output_config"] = {"format": {"type": "json_schema", "schema": wire_schema()}}
        return body


def _reply(body: Any) -> Reply:
    stop = body.get("stop_reason")
    explanation = (body.get("stop_details") or {}).get("explanation")
    return Reply(
        text=without_keys("".join(block["text"] for block in body["content"] if block["type"] == "text")),
        stop=_STOPS.get(stop, "other"),
        detail=error_text(explanation or stop),
        model=model_named_in(body),
        usage=_usage(body.get("usage") or {}),
    )


def _usage(counts: Any) -> TokenUsage | None:
    # Unlike OpenAI's count, `input_tokens` leaves out the cached tokens.
    uncached = counts.get("input_tokens")
    if uncached is None:
        return None
    read = counts.get("cache_read_input_tokens") or 0
    written = counts.get("cache_creation_input_tokens") or 0
    return TokenUsage.of([uncached + read + written, counts.get("output_tokens"), read, written])


def _outcome(result: Any) -> Reply | Failure:
    try:
        if result["type"] == "succeeded":
            with translated(anthropic):
                return _reply(result["message"])
    except Failure as failure:
        return failure
    message = f"the batch gave no reply ({error_text(result['type'])})"
    if result.get("error"):
        message += f": {error_text(result['error'])}"
    if "invalid_request_error" in str(result.get("error")):
        return line_failure(message, 400, result["error"])
    return Failure("request", message)
