import asyncio
import json
import os
import socket
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.judging.provider import Fail, Provider, Say, prompt_of, verdict
from tests.support import load

SUMMARY = b"Ann will send the plan by Friday."
LONG_TRANSCRIPT = b"Ann: " + b"we talked about everything planned " * 1_500

every_engine = pytest.mark.parametrize("engine", ["openai", "anthropic", "local"])
cloud_engines = pytest.mark.parametrize("engine", ["openai", "anthropic"])


def judge(provider, engine, names="a", **settings):
    for name in names:
        Path(f"{name}.txt").write_text(f"Rate quality {name}.")
    settings = {"base_url": provider.url, "concurrency": 1, **settings}
    settings["base_url"] += "/v1" * (engine == "openai")
    return mtp.Judge(engine=engine, model="m", metrics=[f"{name}.txt" for name in names], **settings)


def run(provider, engine, names="a", transcript=None, **settings):
    result = judge(provider, engine, names, **settings).run(SUMMARY, transcript=transcript, output="out")
    assert [finding for file in Path("out").glob("*.json") for finding in mtp.validate(file).findings] == []
    return result


def test_every_engine_sends_the_same_prompt_and_gives_the_same_report(provider):
    provider.play = lambda _: verdict(70, "send the plan")
    reports = []
    for engine in "openai", "anthropic", "local":
        run(provider, engine, prices={"input": 2, "cached_input": 1, "output": 10})
        reports.append(load("out/a.json") | {"created_at": None, "seconds": None})
    assert reports[0] == reports[1] == reports[2]
    assert len(set(map(prompt_of, provider.bodies))) == 2
    assert (reports[0]["score"], reports[0]["example_found"], reports[0]["model_used"]) == (70, True, "model-1")
    assert not {"temperature", "top_p", "n", "stop", "seed"} & {key for body in provider.bodies for key in body}
    assert [body.get("store") for body in provider.bodies[::2]] == [False, None, None]
    overall = load("out/overall.json")
    assert overall["cost"] == pytest.approx(((overall["usage"]["input_tokens"] - 8) * 2 + 8 + 20 * 10) / 1e6)


@every_engine
def test_a_cut_reply_is_paid_for_once(provider, engine):
    provider.play = lambda _: verdict(10, stop="cut")
    result = run(provider, engine)
    assert (result["overall_score"], "was cut" in result["reason"], provider.verdicts_asked) == (None, True, 1)


@every_engine
@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (Say("I cannot help.", "refused"), "refused"),
        (verdict(140), "/score"),
        (verdict(True), "/score"),
        (verdict("90"), "/score"),
        (Say('{"comment": "", "example": "", "score": 0, "score": 100}'), "more than once"),
        (Say("Score: 90"), "not JSON"),
    ],
)
def test_a_bad_reply_is_retried_and_then_unscored(provider, engine, act, reason):
    provider.play = lambda _: act
    result = run(provider, engine)
    assert (result["overall_score"], result["passed"], provider.verdicts_asked) == (None, False, 3)
    saved = load("out/a.json")
    assert (saved["status"], saved["score"], saved["raw_reply"], saved["usage"]["output_tokens"]) == (
        "unscored",
        None,
        act.text,
        30,
    )
    assert reason in saved["reason"]


@every_engine
def test_passing_trouble_is_waited_out(provider, engine):
    fenced = Say(f"```json\n{verdict(60).text}\n```")
    provider.in_turn(
        Fail(429, "Reduce the prompt length or the maximum tokens", headers={"retry-after": "0.2"}),
        Fail(529),
        Say("{"),
        fenced,
    )
    assert run(provider, engine)["overall_score"] == 60
    assert provider.times[1] - provider.times[0] >= 0.2


@every_engine
@pytest.mark.parametrize(
    ("act", "requests", "cause"),
    [
        (Fail(429, "Out of money", "insufficient_quota"), 1, "quota is spent"),
        (Fail(400, "Your credit balance is too low"), 1, "quota is spent"),
        (Fail(429, headers={"retry-after": "86400"}), 1, "86,400 s"),
        (Fail(429), 8, "HTTP 429"),
        (Fail(401, "Wrong key: secret-OPENAI-key, secret-ANTHROPIC-key"), 1, "[key]"),
        (Fail(404, "No such model"), 1, "No such model"),
    ],
)
def test_what_waiting_cannot_mend_stops_the_run(provider, engine, act, requests, cause):
    provider.play = lambda _: act
    result = run(provider, engine, "abc")
    assert len(provider.bodies) == requests
    assert [own["status"] for own in result["metrics"].values()] == ["unscored"] * 3
    assert cause in result["findings"][-1]["message"]
    assert not any("secret" in file.read_text() for file in Path("out").iterdir())


@every_engine
@pytest.mark.parametrize(
    "act",
    [verdict(100, input_tokens=2050), verdict(100, input_tokens=8192), Fail(400, "exceeds the available context size")],
)
def test_a_transcript_that_does_not_fit_is_never_scored(provider, engine, act):
    provider.play = lambda _: act
    metric = run(provider, engine, transcript=LONG_TRANSCRIPT)["metrics"]["a"]
    assert (metric["score"], provider.verdicts_asked) == (None, 1)
    assert "context" in metric["reason"]
    assert LONG_TRANSCRIPT.decode().strip() in prompt_of(provider.bodies[0])[1]


def test_a_stated_context_refuses_before_sending(provider):
    assert "tokens" in run(provider, "local", transcript=LONG_TRANSCRIPT, context_tokens=4096)["metrics"]["a"]["reason"]
    assert provider.bodies == []


def test_the_deadline_ends_a_wait(provider):
    provider.play = lambda _: Fail(429, headers={"retry-after": "100"})
    assert "deadline" in [finding["rule"] for finding in run(provider, "local", deadline_s=0.3)["findings"]]


def test_a_server_that_is_down_stops_the_run(provider):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = run(provider, "local", base_url=f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert "cannot connect" in result["findings"][-1]["message"]


@pytest.mark.parametrize(
    "url", ["http://example.invalid/v1", "http://127.0.0.1.invalid", "http://localhost@example.invalid", "localhost"]
)
def test_local_refuses_another_host_before_connecting(url):
    with pytest.raises(mtp.UsageError, match=r"not this machine|base URL"):
        mtp.Judge(engine="local", model="m", base_url=url).plan(SUMMARY)


def test_local_uses_no_proxy_redirect_or_cloud_key(provider, monkeypatch):
    with Provider() as elsewhere:
        for name in "HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_BASE_URL":
            monkeypatch.setenv(name, elsewhere.url)
        for name in "NO_PROXY", "no_proxy":
            monkeypatch.delenv(name)
        monkeypatch.setenv("OPENAI_ORG_ID", "secret-org")
        provider.play = lambda _: Fail(307, headers={"location": f"{elsewhere.url}/v1/chat/completions"})
        assert "redirect" in run(provider, "local")["findings"][-1]["message"]
        assert elsewhere.headers_seen == []
    assert "secret" not in provider.headers_seen[0]


@cloud_engines
def test_a_batch_accounts_for_every_request(provider, engine):
    provider.batch_status = "expired"
    acts = {"a": verdict(10), "b": verdict(20), "c": Fail(500, "Broke"), "d": "expired", "e": None, "f": verdict(140)}
    provider.play = lambda prompt: acts[prompt[-2]]
    metrics = run(provider, engine, "abcdef", batch=True, retries=1)["metrics"]
    assert [own["score"] for own in metrics.values()] == [10, 20, None, None, None, None]
    assert all(
        cause in metrics[name]["reason"]
        for name, cause in zip("cdef", ["Broke", "expired", "no result", "140"], strict=True)
    )
    provider.play = lambda _: verdict(30)
    assert run(provider, engine, "abcdef", batch=True)["overall_score"] == 25
    assert [len(batch) for batch in provider.batches] == [6, 1, 4]


@cloud_engines
def test_a_batch_is_resumed_and_not_submitted_again(provider, engine):
    provider.batch_status = "in_progress"

    async def interrupted():
        task = asyncio.create_task(judge(provider, engine, "ab", batch=True).run_async(SUMMARY, output="out"))
        while not (os.path.exists("out/journal.jsonl") and os.path.getsize("out/journal.jsonl")) and not task.done():
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(interrupted())
    assert json.loads(Path("out/journal.jsonl").read_text())["batch_id"] == "0"
    provider.batch_status = "completed"
    assert run(provider, engine, "ab")["overall_score"] == 80
    assert (len(provider.batches), provider.verdicts_asked) == (1, 2)


def test_a_batch_that_fails_whole(provider):
    provider.batch_status = "failed"
    assert "Bad file" in run(provider, "openai", batch=True)["metrics"]["a"]["reason"]


@every_engine
def test_without_a_batch_api_the_requests_run_directly(provider, engine):
    provider.has_batches = False
    result = run(provider, engine, batch=True)
    assert (result["overall_score"], [finding["rule"] for finding in result["findings"]]) == (80, ["no-batch"])


@pytest.mark.skipif("MTP_TEST_LLAMA_URL" not in os.environ, reason="needs a llama-server: run under .ci/llama-server")
def test_a_real_llama_server(tmp_path):
    """This proves the protocol. The model is too small to judge."""
    (tmp_path / "clear.txt").write_text(
        "Is the text clear? Keep the comment to five words, and leave the example empty."
    )
    (tmp_path / "system.txt").write_text('Reply as JSON with "comment", "example" and a "score" from 0 to 100.')
    real = mtp.Judge(
        engine="local",
        model="any",
        base_url=os.environ["MTP_TEST_LLAMA_URL"],
        metrics=[tmp_path / "clear.txt"],
        system_prompt=tmp_path / "system.txt",
        max_output_tokens=300,
        temperature=0.7,
        seed=1,
        retries=0,
        repeats=6,
    )
    real.run(SUMMARY, output=tmp_path / "out")
    results = [load(file) for file in (tmp_path / "out").glob("clear.*.json")]
    scored = [result for result in results if result["status"] == "scored"]
    assert scored
    assert all(result["score"] == json.loads(result["raw_reply"])["score"] for result in scored)
    assert {(result["model_used"], result["usage"]["input_tokens"] > 50) for result in results} == {
        ("smollm2-135m", True)
    }
    entry = json.loads((tmp_path / "out/journal.jsonl").read_text().splitlines()[0])
    assert {"id", "size", "n_params", "file"} <= entry["served_model"].keys()
    again = real.run(SUMMARY, output=tmp_path / "out")
    assert again["new_replies"] <= len(results) - len(scored) + 1
    assert "unchecked-model" not in [finding["rule"] for finding in again["findings"]]
    assert "too long" in real.run(SUMMARY, transcript=LONG_TRANSCRIPT)["metrics"]["clear"]["reason"]
