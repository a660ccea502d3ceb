"""Resuming when the server has loaded another model. The entries have the members that each server gives."""

import itertools
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.judging.provider import Fail, verdict
from tests.judging.test_engines import SUMMARY, judge, run

CLOCK = itertools.count(1_700_000_000)


def llama_cpp(name="alias", size=100, n_ctx=2048):
    meta = {"n_ctx": n_ctx, "n_params": 135, "size": size}
    return [{"id": name, "created": next(CLOCK), "owned_by": "llamacpp", "meta": meta}]


def router(status, **members):
    return [{"id": "m", "created": next(CLOCK), "owned_by": "llamacpp", "status": {"value": status}, **members}]


def vllm(root):
    return [{"id": "m", "created": next(CLOCK), "owned_by": "vllm", "root": root, "permission": [{"id": next(CLOCK)}]}]


def ollama(created, *others):
    return [{"id": f"{name}:latest", "created": created, "owned_by": "library"} for name in (*others, "m")]


def lm_studio(*names):
    return [{"id": name, "owned_by": "organization_owner"} for name in names]


def serve(provider, entries, score):
    provider.pages["/v1/models"] = Fail(404) if entries is None else {"data": entries}
    provider.play = lambda _: verdict(score)


def rules(result):
    return [finding["rule"] for finding in result["findings"]]


@pytest.mark.parametrize(
    ("before", "after", "score", "warnings"),
    [
        (llama_cpp("a.gguf"), llama_cpp("b.gguf"), 20, []),
        (llama_cpp(), llama_cpp(size=200), 20, []),
        (llama_cpp(), llama_cpp(n_ctx=4096), 90, []),
        (router("loaded", meta={"size": 1}), router("unloaded"), 90, []),
        (vllm("org/a"), vllm("org/b"), 20, []),
        (vllm("org/a"), vllm("org/a"), 90, []),
        (ollama(1), ollama(2), 20, []),
        (ollama(1), ollama(1, "another"), 90, []),
        (lm_studio("m", "embedder"), lm_studio("m", "another"), 90, []),
        (lm_studio("model-1", "embedder"), lm_studio("model-2", "embedder"), 20, []),
        (lm_studio("model-1", "model-2"), lm_studio("model-1", "model-2"), 90, ["unchecked-model"]),
        (llama_cpp(), None, 90, ["unchecked-model"]),
        (llama_cpp(), "nonsense", 90, ["unchecked-model"]),
        # As in a journal of 0.1 or 0.2, the first replies have only the name that came with them: `model-1`.
        (None, llama_cpp("model-2"), 20, []),
        (None, llama_cpp("model-1"), 90, ["unchecked-model"]),
        (None, ollama(1), 90, ["unchecked-model"]),
    ],
)
def test_replies_are_reused_only_for_the_same_model(provider, before, after, score, warnings):
    serve(provider, before, 90)
    assert rules(run(provider, "local")) == []
    serve(provider, after, 20)
    result = run(provider, "local")
    assert (result["overall_score"], rules(result)) == (score, warnings)
    assert result["new_replies"] == 2 * (score == 20)
    assert result["usage"]["output_tokens"] == 20


@pytest.mark.parametrize("engine", ["local", "openai", "anthropic"])
def test_each_models_replies_are_kept_for_its_return(provider, engine):
    scores = []
    for file, score in ("/a/first.gguf", 90), ("/a/tuned.gguf", 20), ("/moved/first.gguf", 0):
        serve(provider, llama_cpp(), score)
        provider.pages["/props"] = {"model_path": file}
        scores.append(run(provider, engine)["overall_score"])
    assert (scores, provider.verdicts_asked) == ([90, 20, 90], 2)


def test_nothing_is_reused_while_the_server_loads_a_model(provider):
    run(provider, "local")
    provider.pages["/v1/models"] = Fail(503, "Loading model")
    result = run(provider, "local")
    assert (result["outcome"], result["overall_score"]) == ("provider_unusable", None)


@pytest.mark.parametrize("metric", [None, "a"])
def test_a_calibration_notices_and_records_it_too(provider, metric):
    Path("labels.jsonl").write_text(
        '{"source": "Ann: Yes.", "claim": "Ann agrees.", "faithful": true}\n'
        '{"source": "Bob: No.", "claim": "Bob agrees.", "faithful": false}\n'
    )
    outcomes = []
    for entries, score in (vllm("a"), 90), (vllm("b"), 20), (None, 0):
        serve(provider, entries, score)
        result = mtp.calibrate("labels.jsonl", checker=judge(provider, "local"), metric=metric, journal="journal")
        outcomes.append((result["rows"][0]["score"], rules(result)))
    assert outcomes == [(0.9, []), (0.2, []), (0.2, ["unchecked-model"])]


def test_without_a_journal_the_server_is_not_asked(provider):
    provider.pages["/v1/models"] = Fail(503, "Loading model")
    assert judge(provider, "local").run(SUMMARY)["overall_score"] == 80
    assert provider.pages_asked == []


@pytest.mark.parametrize(("context_length", "score"), [(1000, None), (1005, None), (1100, 80), (None, 80)])
def test_a_prompt_that_ollama_cut_a_little_is_unscored(provider, context_length, score):
    provider.play = lambda _: verdict(80, input_tokens=999, members={"system_fingerprint": "fp_ollama"})
    loaded = [
        {"name": "other:latest", "context_length": 10},
        {"name": "model-1:latest", "context_length": context_length},
    ]
    provider.pages["/api/ps"] = {"models": loaded}
    assert run(provider, "local")["overall_score"] == score
