"""Servers that refuse a part of a request, limits, caching, and the providers that speak OpenAI's API."""

import json

import pytest

import mtp_core as mtp
from mtp_core.judging.engines.failures import status_failure
from tests.judging.provider import Fail, prompt_of, verdict
from tests.judging.test_engines import SUMMARY, judge, run


def refusing(provider, word, message, status=400):
    provider.refuse = lambda body: word in json.dumps(body) and Fail(status, body=[{"error": {"message": message}}])


@pytest.mark.parametrize(
    ("engine", "word", "message", "fallbacks"),
    [
        ("openai", '"json_schema"', "This response_format type is unavailable now", ["json_schema"]),
        ("local", "response_format", "response_format is not supported", ["json_object", "json_schema"]),
        ("anthropic", "output_config", "This model does not support output format.", ["json_schema"]),
        ("openai", '"store"', 'Unknown name "store": Cannot find field.', ["store"]),
        ("openai", "max_completion_tokens", "max_completion_tokens: extra inputs", ["max_completion_tokens"]),
        ("openai", "prompt_cache", "invalid type: sequence, expected a string", ["prompt_cache_breakpoint"]),
    ],
)
def test_a_refused_part_is_left_out_remembered_and_recorded(provider, engine, word, message, fallbacks):
    refusing(provider, word, message)
    same_judge = judge(provider, engine, "abc", retries=0)
    result = same_judge.run(SUMMARY, output="out")
    assert (result["overall_score"], result["fallbacks"], result["findings"][0]["rule"]) == (80, fallbacks, "fallback")
    assert ("JSON Schema" in prompt_of(provider.bodies[-2])[1]) == ("json_schema" in fallbacks)
    assert same_judge.run(b"Other notes.")["fallbacks"] == fallbacks
    assert run(provider, engine, "abcd")["fallbacks"] == fallbacks
    assert sum(word in json.dumps(body) for body in provider.bodies) == len(fallbacks)


def test_a_refusal_inside_a_batch_is_submitted_again_without_that_part(provider):
    refusing(provider, "prompt_cache", "Unknown parameter: prompt_cache_options")
    result = run(provider, "openai", "ab", batch=True, retries=0)
    assert (result["overall_score"], result["fallbacks"], len(provider.batches)) == (80, ["prompt_cache_breakpoint"], 2)


def test_a_refused_temperature_is_not_dropped_and_teaches_nothing(provider):
    refusing(provider, "temperature", "Unsupported value: temperature")
    result = run(provider, "openai", temperature=0)
    assert (result["outcome"], result["fallbacks"]) == ("unscored", [])
    assert all("temperature" in body for body in provider.bodies)


def test_a_request_over_the_rate_limit_leaves_only_its_meeting_unscored(provider):
    too_large = Fail(429, "Request too large for m on tokens per min (TPM): Limit 30000", "rate_limit_exceeded")
    provider.play = lambda prompt: too_large if "long notes" in prompt else verdict(80)
    rows = [{"meeting": name, "summary_text": f"{name} notes"} for name in ("long", "short")]
    result = judge(provider, "openai", "ab").run(rows)
    assert ([case["overall_score"] for case in result["cases"]], provider.verdicts_asked) == ([None, 80], 4)
    assert result["outcome"] == "unscored"


@pytest.mark.parametrize(
    ("body", "wait"),
    [
        ([{"error": {"message": "Check your plan and billing details.", "details": [{"retryDelay": "37s"}]}}], 37),
        ({"message": "Please retry in 7.5s."}, 7.5),
        ({"message": "Please try again in 1m20s. Visit the site."}, 80),
        ({"message": "Please try again in 250ms."}, 0.25),
        ({"message": "Please retry after 6 seconds."}, 6),
        ({"message": "Please try again in a while."}, None),
    ],
)
def test_a_wait_in_the_body(body, wait):
    failure = status_failure(429, body, {})
    assert (failure.kind, failure.wait) == ("rate", wait)


@pytest.mark.parametrize(
    ("engine", "act"),
    [
        ("anthropic", Fail(400, "You have reached your specified API usage limits.")),
        ("openai", Fail(429, "Quota exceeded", "GenerateRequestsPerDayPerProjectPerModel-FreeTier")),
        ("openai", Fail(400, "API key not valid. Please pass a valid API key.")),
    ],
)
def test_a_spent_quota_or_a_bad_key_ends_the_run(provider, engine, act):
    provider.play = lambda _: act
    assert (run(provider, engine, "abc")["outcome"], len(provider.bodies)) == ("provider_unusable", 1)


def test_a_batch_that_is_too_large_is_split(provider):
    provider.most_queued = 2
    assert run(provider, "openai", "abcdefgh", batch=True, retries=0)["overall_score"] == 80
    assert [len(batch) for batch in provider.batches] == [8, 4, 2, 2, 2, 2]


def test_a_single_request_that_no_batch_takes_is_unscored(provider):
    provider.most_queued = 0
    assert "queue is full" in run(provider, "openai", "ab", batch=True)["metrics"]["b"]["reason"]
    assert [len(batch) for batch in provider.batches] == [2, 1, 1]


@pytest.mark.parametrize(("engine", "score"), [("openai", 80), ("anthropic", 80), ("local", None)])
def test_a_count_near_a_power_of_two_is_suspect_only_on_a_local_server(provider, engine, score):
    provider.play = lambda _: verdict(80, input_tokens=4098)
    assert run(provider, engine, transcript=b"Ann: " + b"everything " * 3_000)["overall_score"] == score


def test_the_shared_prefix_is_marked_and_its_write_is_priced(provider):
    usage = {"prompt_tokens": 1000, "completion_tokens": 0, "prompt_tokens_details": {"cache_write_tokens": 800}}
    provider.play = lambda _: verdict(80, usage=usage)
    result = run(provider, "openai", prices={"input": 1e6, "output": 0})
    shared, question = provider.bodies[0]["messages"][1]["content"]
    assert (shared["prompt_cache_breakpoint"], set(question)) == ({"mode": "explicit"}, {"type", "text"})
    assert SUMMARY.decode() in shared["text"]
    assert result["cost"] == pytest.approx(result["usage"]["input_tokens"] + 0.25 * 800)


@pytest.mark.parametrize(
    ("engine", "variable", "path"),
    [("azure", "AZURE_OPENAI_API_KEY", "/openai/v1"), ("gemini", "GEMINI_API_KEY", "/v1beta/openai")],
)
def test_azure_and_gemini_at_another_address_get_its_key_and_nothing_of_a_vendor(
    provider, monkeypatch, engine, variable, path
):
    monkeypatch.setenv(variable, "secret-of-the-vendor")
    monkeypatch.setenv("MTP_API_KEY_127_0_0_1", "their-own-key")
    monkeypatch.setenv("OPENAI_ORG_ID", "secret-org")
    provider.play = lambda _: verdict(70, usage={"prompt_tokens": 300, "total_tokens": 400})
    result = run(provider, engine)
    assert (result["overall_score"], result["usage"]["output_tokens"]) == (70, 110)
    assert provider.paths[0] == f"{path}/chat/completions"
    assert ("Bearer their-own-key" in provider.headers_seen[0], "secret" in provider.headers_seen[0]) == (True, False)
    assert ("store" in provider.bodies[0]) == (engine == "azure")


def test_azure_has_no_default_address(monkeypatch):
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    with pytest.raises(mtp.UsageError, match="AZURE_OPENAI_ENDPOINT"):
        mtp.Judge(engine="azure", model="m").plan(SUMMARY)
