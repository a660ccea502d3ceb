"""What a provider's error means for a run."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import httpx2

from mtp_core.base.credentials import Access, without_keys
from mtp_core.base.http_client import ReplyTooLarge
from mtp_core.base.retry import retry_after_s
from mtp_core.judging.exchange import Failure, NoSuchRoute, Rejected

# Gemini names a daily quota like `GenerateRequestsPerDayPerProjectPerModel`.
_SPENT = re.compile(
    "insufficient_quota|billing_|credit balance|spend limit|reached your.{0,40}usage limit|PerDayPer", re.IGNORECASE
)
_BAD_KEY = re.compile("api.key.(?:not.valid|invalid|expired)|valid api key", re.IGNORECASE)
_OVER_THE_RATE_ALONE = re.compile("request.too.large", re.IGNORECASE)
_ABOUT_THE_FORMAT = re.compile("response_format|json_schema")
_WAITS_IN_A_BODY = (
    re.compile(r"retry_?delay\W+([\d.]+s)", re.IGNORECASE),
    re.compile(r"(?:retry|try again) (?:in|after) ((?:[\d.]+ ?[a-z]+)+)", re.IGNORECASE),
)
_DURATION = re.compile(r"(\d+(?:\.\d+)?) ?(ms|milli|h|m|s)")
_UNITS_S = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3_600}
_TOO_LONG = re.compile(
    "context.(?:size|length|window)|too long|request.too.large|(?:input|prompt).{0,40}(?:exceed|too large)",
    re.IGNORECASE,
)
_ABOUT_THIS_TEXT = re.compile("content.(?:filter|policy|management)|invalid_prompt|flagged", re.IGNORECASE)
_LONGEST_MESSAGE = 300


@contextmanager
def translated(sdk: Any, access: Access | None = None) -> Iterator[None]:
    """Raise an SDK's exceptions as Failures. Both SDKs have the same family of exceptions."""
    try:
        yield
    except sdk.APIStatusError as error:
        failure = status_failure(error.status_code, error.body or error.response.text, error.response.headers)
        if access and error.status_code in (401, 403):
            failure = Failure(failure.kind, f"{failure}; {access.advice}", failure.wait)
        raise failure from None
    except (sdk.APIConnectionError, httpx2.HTTPError) as error:
        cause = error
        if not isinstance(error, httpx2.HTTPError):
            cause = error.__cause__ or error
        if isinstance(cause, ReplyTooLarge):
            raise Failure("request", str(cause)) from None
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            raise Failure("unreachable", f"cannot connect to the server: {error_text(cause) or 'timed out'}") from None
        if isinstance(error, sdk.APITimeoutError):
            raise Failure("transient", "the request timed out") from None
        raise Failure("transient", "the connection broke") from None
    except (sdk.APIError, ValueError, LookupError, TypeError, AttributeError):
        raise Failure("transient", "the server's answer is not what this API gives; check the base URL") from None


def status_failure(status: int, body: Any, headers: Mapping[str, str]) -> Failure:
    message, whole = f"HTTP {status}: {error_text(body)}", str(body)
    if status == 402 or _SPENT.search(whole):
        return Failure("fatal", f"the quota is spent ({message})")
    if status == 429 and _OVER_THE_RATE_ALONE.search(whole):
        return Failure(
            "request", f"the prompt alone is over the account's rate limit, and is never shortened ({message})"
        )
    should_retry = headers.get("x-should-retry")
    if should_retry != "false" and status == 429:
        return Failure("rate", message, _retry_after_s(headers, whole))
    if status in (500, 501) and _ABOUT_THE_FORMAT.search(whole):
        return Rejected("transient", message, whole)
    if status in (404, 405, 501):
        return NoSuchRoute("fatal", f"{message}; check the model's name and the base URL")
    if status not in (401, 403) and _TOO_LONG.search(whole):
        return Failure("request", f"the prompt is too long for the model, and is never shortened ({message})")
    if should_retry == "true" or (should_retry != "false" and (status in (408, 409) or status >= 500)):
        return Failure("transient", message, _retry_after_s(headers, whole))
    if 300 <= status < 400:
        return Failure("fatal", f"HTTP {status}: redirects are not followed; give the final URL")
    if _ABOUT_THIS_TEXT.search(whole):
        return Failure("request", message)
    if status in (401, 403) or _BAD_KEY.search(whole):
        return Failure("fatal", message)
    if status in (400, 422):
        return Rejected("request", message, whole)
    return Failure("request", message)


def line_failure(message: str, status: int | None, body: Any) -> Failure:
    """The failure of one request in a batch, which never ends the run."""
    if status and isinstance(status_failure(status, body, {}), Rejected):
        return Rejected("request", message, str(body))
    return Failure("request", message)


def model_named_in(body: Any) -> str | None:
    if not body.get("model"):
        return None
    return error_text(body["model"])


def error_text(body: Any) -> str:
    if isinstance(body, list) and len(body) == 1:
        body = body[0]  # Gemini wraps its error in a list.
    while isinstance(body, dict) and (body.get("error") or body.get("message")):
        body = body.get("error") or body["message"]
    return " ".join(without_keys(str(body)).split())[:_LONGEST_MESSAGE]


def _retry_after_s(headers: Mapping[str, str], body: str) -> float | None:
    if (wait := retry_after_s(headers)) is not None:
        return wait
    for pattern in _WAITS_IN_A_BODY:
        if (stated := pattern.search(body)) and (parts := _DURATION.findall(stated[1].lower())):
            return math.fsum(float(number) * _UNITS_S[unit] for number, unit in parts)
    return None
