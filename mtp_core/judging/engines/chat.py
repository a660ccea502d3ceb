"""OpenAI's Chat Completions and Batch APIs, and the other servers that speak them."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import httpx2
import openai
from openai.types import BatchError

from mtp_core.base.credentials import Access, without_keys
from mtp_core.base.json_values import JsonObject
from mtp_core.judging.engines.endpoints import client_for
from mtp_core.judging.engines.failures import error_text, line_failure, model_named_in, status_failure, translated
from mtp_core.judging.exchange import (
    CACHE_MARK,
    JSON_MODE,
    JSON_SCHEMA,
    NEW_OUTPUT_CAP,
    STORE,
    BatchTooLarge,
    Failure,
    NoSuchRoute,
    Rejected,
    Reply,
    Request,
    TokenUsage,
    schema_in_words,
    wire_schema,
)
from mtp_core.judging.settings import JudgeSettings
from mtp_models.dicts.judge_journal import ReplyStop

# Compatible servers pass on the words of the model's own API. An unknown word is never taken for a complete reply.
_STOPS: dict[str, ReplyStop] = {
    **dict.fromkeys(["stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete"], "complete"),
    **dict.fromkeys(["length", "max_tokens", "model_length"], "cut"),
    **dict.fromkeys(["content_filter", "refusal", "safety", "recitation", "prohibited_content"], "refused"),
}
_QUEUE_IS_FULL = re.compile("token_limit_exceeded|enqueued token", re.IGNORECASE)
_ROUTE: Literal["/v1/chat/completions"] = "/v1/chat/completions"


class ChatEngine:
    def __init__(self, settings: JudgeSettings, access: Access) -> None:
        self._settings, self._access = settings, access
        self._http = http = client_for(settings, access)
        self._client = openai.AsyncOpenAI(
            api_key=access.sent_key, base_url=access.url, http_client=http, timeout=http.timeout, max_retries=0
        )

    async def complete(self, request: Request) -> Reply:
        with translated(openai, self._access):
            response = await self._client.chat.completions.with_raw_response.create(**self._body(request))
            body = response.http_response.json()
            reply = _reply(body)
        if reply.usage and body.get("system_fingerprint") == "fp_ollama":
            await self._check_context(body.get("model"), reply.usage)
        return reply

    async def submit(self, requests: dict[str, Request]) -> str | None:
        if not self._settings.spec.has_batches:
            return None
        lines = (
            json.dumps({"custom_id": key, "method": "POST", "url": _ROUTE, "body": self._body(request)})
            for key, request in requests.items()
        )
        try:
            with translated(openai, self._access):
                file = await self._client.files.create(
                    file=("requests.jsonl", "\n".join(lines).encode()), purpose="batch"
                )
                batch = await self._client.batches.create(
                    input_file_id=file.id, endpoint=_ROUTE, completion_window="24h"
                )
                return batch.id
        except NoSuchRoute:
            return None
        except Failure as failure:
            if _QUEUE_IS_FULL.search(str(failure)) or (
                isinstance(failure, Rejected) and _QUEUE_IS_FULL.search(failure.said)
            ):
                raise BatchTooLarge("batch", str(failure)) from None
            raise

    async def collect(self, batch_id: str) -> dict[str, Reply | Failure] | None:
        with translated(openai, self._access):
            batch = await self._client.batches.retrieve(batch_id)
            if batch.status not in ("completed", "failed", "expired", "cancelled"):
                return None
            if batch.status == "failed":
                raise _batch_failure((batch.errors and batch.errors.data) or [])
            rows = []
            for file_id in batch.error_file_id, batch.output_file_id:
                if file_id:
                    file = await self._client.files.content(file_id)
                    rows += [json.loads(line) for line in file.content.splitlines() if line.strip()]
            return {row["custom_id"]: _outcome(row) for row in rows}

    async def close(self) -> None:
        await self._client.close()

    async def _check_context(self, model: Any, usage: TokenUsage) -> None:
        """Ollama drops the start of a prompt that does not fit, and only its own API gives the context's length."""
        with suppress(httpx2.HTTPError, ValueError, LookupError, TypeError, AttributeError):
            response = await self._http.get(f"{self._access.url.removesuffix('/v1')}/api/ps")
            for loaded in response.json()["models"]:
                is_it = loaded["name"].casefold() in (model.casefold(), f"{model.casefold()}:latest")
                if is_it and 0 < (length := loaded["context_length"]) <= usage.input_tokens + usage.output_tokens:
                    raise Failure("request", f"the server cut the prompt to {length:,} tokens; enlarge its context")

    def _body(self, request: Request) -> JsonObject:
        settings = self._settings
        parts = set(settings.spec.optional_parts) - request.fallbacks
        messages = [
            {"role": "system", "content": request.system},
            {"role": "user", "content": _user_content(request, parts)},
        ]
        body: JsonObject = {"model": settings.model, "messages": messages}
        # Ollama knows only the old name of the cap, and OpenAI's reasoning models only the new.
        if NEW_OUTPUT_CAP in parts:
            body["max_completion_tokens"] = settings.max_output_tokens
        else:
            body["max_tokens"] = settings.max_output_tokens
        if STORE in parts:
            body["store"] = False
        if CACHE_MARK in parts:
            # The default mode would also pay to cache the end of each prompt, which no other prompt shares.
            body["prompt_cache_options"] = {"mode": "explicit"}
        if request.wants_verdict and JSON_SCHEMA in parts:
            schema = {"name": "verdict", "strict": True, "schema": wire_schema()}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.wants_verdict and JSON_MODE in parts:
            body["response_format"] = {"type": "json_object"}
        if settings.temperature is not None:
            body["temperature"] = settings.temperature
        if settings.seed is not None:
            body["seed"] = settings.seed + request.repeat  # One seed for all would hide the spread.
        return body


def _user_content(request: Request, parts: set[str]) -> str | list[JsonObject]:
    question = request.question
    if request.wants_verdict and JSON_SCHEMA not in parts:
        question += schema_in_words()
    if not request.wants_verdict or CACHE_MARK not in parts:
        return request.context + question
    shared = {"type": "text", "text": request.context, "prompt_cache_breakpoint": {"mode": "explicit"}}
    return [shared, {"type": "text", "text": question}]


def _text_of(content: Any, kind: str) -> str:
    """The `text` or the `refusal` in a content that is a list of chunks. Chunks of reasoning are left out."""
    pieces = []
    for chunk in content:
        if isinstance(chunk, str):
            chunk = {"text": chunk}
        if chunk.get("type", "text").removeprefix("output_") == kind and not chunk.get("thought"):
            pieces.append(chunk[kind])
    return "".join(pieces)


def _reply(body: Any) -> Reply:
    if body.get("error") and not body.get("choices"):
        raise status_failure(500, body, {})
    choice = (body["choices"] or [{"message": {}}])[0]
    content, refusal = choice["message"].get("content"), choice["message"].get("refusal")
    if isinstance(content, list):
        refusal = refusal or _text_of(content, "refusal")
        content = _text_of(content, "text")
    stop = _STOPS.get(str(choice.get("finish_reason")).lower(), "other")
    if refusal:
        stop = "refused"
    return Reply(
        text=without_keys(content or refusal or ""),
        stop=stop,
        detail=error_text(refusal or choice.get("finish_reason")),
        model=model_named_in(body),
        usage=_usage(body.get("usage") or {}),
    )


def _usage(counts: Any) -> TokenUsage | None:
    details = counts.get("prompt_tokens_details") or {}
    read = details.get("cached_tokens") or 0
    written = details.get("cache_write_tokens") or 0
    usage = TokenUsage.of([counts.get("prompt_tokens"), counts.get("completion_tokens"), read, written])
    total = counts.get("total_tokens")
    if usage and isinstance(total, int) and total > usage.input_tokens + usage.output_tokens:
        # Gemini bills its reasoning as output, but counts it only in the total.
        return replace(usage, output_tokens=total - usage.input_tokens)
    return usage


def _batch_failure(errors: list[BatchError]) -> Failure:
    if not errors:
        return Failure("batch", "the batch failed: no reason was given")
    message, said = f"the batch failed: {error_text(errors[0].message)}", str(errors)
    if _QUEUE_IS_FULL.search(said):
        return BatchTooLarge("batch", message)
    return Rejected("batch", message, said)


def _outcome(row: Any) -> Reply | Failure:
    response = row.get("response") or {}
    try:
        if response.get("status_code") == 200:
            with translated(openai):
                return _reply(response["body"])
    except Failure as failure:
        return failure
    code = (row.get("error") or {}).get("code") or f"HTTP {response.get('status_code')}"
    error = row.get("error") or response.get("body")
    message = f"the batch gave no reply ({error_text(code)}): {error_text(error)}"
    return line_failure(message, response.get("status_code"), error)
