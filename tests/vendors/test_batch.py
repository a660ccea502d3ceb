"""What the batch vendors share: limits, retries, keys and failures."""

import asyncio
import io
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile

import mtp_core as mtp
from mtp_core.audio.systems import batch_client
from mtp_core.audio.systems.choice import choose_system
from mtp_core.vendors import VENDORS
from mtp_core.vendors.addresses import batch_address, live_target, named_system
from mtp_core.vendors.openai import OpenAiBatch
from tests.support import load
from tests.vendors.stand_ins import batch_server

RATE = 8_000
STARTS = [1 + 3 * turn for turn in range(20)]
MEETING = "".join(f"call 1 {'AB'[n % 2]} {start} {start + 2} word{chr(97 + n)}\n" for n, start in enumerate(STARTS))


def meeting_sound():
    """Each turn is two seconds of noise, whose peak tells its word."""
    samples = np.zeros(62 * RATE, "f")
    for number, start in enumerate(STARTS):
        noise = np.random.default_rng(number).choice([-1, 1], 2 * RATE) * np.linspace(0.5, 1, 2 * RATE)
        samples[start * RATE : (start + 2) * RATE] = noise * (number + 1) / 100
    return samples


def hear(sent, labels=False):
    """A recogniser for that sound. A turn that was cut gives two words, or a wrong word."""
    samples, rate = soundfile.read(io.BytesIO(sent.body["file"]))
    edges = np.flatnonzero(np.diff(samples != 0, prepend=False, append=False)).reshape(-1, 2)
    segments = []
    for index, (start, end) in enumerate(edges):
        text = "word" + chr(96 + round(abs(samples[start:end]).max() * 100))
        segments.append({"start": start / rate, "end": end / rate, "text": text})
        segments[-1] |= {"speaker": "AB"[index % 2]} if labels else {}
    return 200, {"text": " ".join(segment["text"] for segment in segments), "segments": segments}, {}


def run_on(suite, answer, system="openai:m", **options):
    with batch_server(answer) as (url, requests):
        return mtp.run(suite, {"it": f"{system}@{url}"}, output="run", **options)["systems"][0], requests


@pytest.mark.parametrize(
    ("limit", "value", "parts"), [("most_bytes", 900_000, 1), ("most_bytes", 200_000, 5), ("most_seconds", 45, 2)]
)
def test_long_audio_is_sent_without_loss_and_its_times_are_moved_back(make_suite, monkeypatch, limit, value, parts):
    monkeypatch.setattr(OpenAiBatch, limit, value)
    scores, requests = run_on(make_suite(meeting_sound(), MEETING, rate=RATE), hear)
    uploads = [request.body["file"] for request in requests]
    assert len(uploads) == parts
    assert all(upload.startswith(b"fLaC") and len(upload) <= OpenAiBatch.most_bytes for upload in uploads)
    sent = np.concatenate([soundfile.read(io.BytesIO(upload), dtype="int16")[0] for upload in uploads])
    assert np.array_equal(sent, soundfile.read("suite/a.wav", dtype="int16")[0])
    assert scores["metrics"]["wer"]["rate"] == 0
    frame = mtp.read_transcript(Path("run", scores["attempts"]["a"]["transcript"])).frame
    assert (frame["start"] / 1e6).to_list() == STARTS


def test_a_server_with_a_lower_limit_gets_smaller_parts(make_suite):
    def answer(sent):
        return (413, {}, {}) if len(sent.body["file"]) > 300_000 else hear(sent)

    scores, _ = run_on(make_suite(meeting_sound(), MEETING, rate=RATE), answer)
    assert (scores["failures"], scores["metrics"]["wer"]["rate"]) == ([], 0)


def test_labels_that_start_again_give_no_speaker_metric(make_suite, monkeypatch, run):
    suite = make_suite(meeting_sound(), MEETING, rate=RATE)
    whole, _ = run_on(suite, lambda sent: hear(sent, labels=True))
    assert whole["metrics"]["cpwer"]["rate"] == 0
    monkeypatch.setattr(OpenAiBatch, "most_seconds", 45)
    scores, _ = run_on(suite, lambda sent: hear(sent, labels=True))
    assert scores["metrics"]["wer"]["rate"] == 0
    assert not any(scores["metrics"].get(metric) for metric in ("cpwer", "der", "wder"))
    assert run("verify", "run").code == 0
    with batch_server(lambda sent: hear(sent, labels=True)) as (url, _):
        gated = run("run", suite, "--system", f"it=openai:m@{url}", "--max", "cpwer=0.9", "-o", "run")
    assert (gated.code, "labels start again" in gated.out + gated.err) == (1, True)


@pytest.fixture
def waits(monkeypatch):
    waited, sleep = [], asyncio.sleep

    async def note(seconds):
        waited.extend([seconds] * bool(seconds))
        await sleep(0)

    monkeypatch.setattr(batch_client.asyncio, "sleep", note)
    return waited


def test_retry_after_is_obeyed_and_is_not_the_products_time(make_suite, waits):
    replies = iter([(429, {}, {"Retry-After": "170"}), (503, {}, {"retry-after-ms": "2500"}), (500, {}, {})])
    scores, _ = run_on(make_suite(), lambda _: next(replies, None))
    assert (waits, scores["failures"]) == ([170, 2.5, 0.004], [])
    assert scores["attempts"]["a"]["wall_seconds"] < 170


def test_a_wait_beyond_the_timeout_is_not_begun(make_suite, waits):
    scores, requests = run_on(make_suite(), lambda _: (429, {}, {"Retry-After": "86400"}))
    assert (waits, len(requests), "a wait of 86400 s" in scores["failures"][0]["reason"]) == ([], 1, True)


@pytest.mark.parametrize(
    ("vendor", "status", "said"),
    [*((vendor, 401, "no") for vendor in VENDORS), ("deepgram", 402, "no"), ("openai", 429, "insufficient_quota")],
)
def test_a_refused_account_stops_the_run_at_once(make_suite, run, vendor, status, said):
    with batch_server(lambda sent: (status, {"error": f"{said}: {sent.headers}"}, {})) as (url, requests):
        outcome = run("run", make_suite(names="abc"), "--system", f"it={vendor}:m@{url}", "-o", "run")
    assert (outcome.code, len(requests), Path("run/result.json").exists()) == (2, 1, False)
    assert ("MTP_API_KEY_127_0_0_1" in outcome.err, "its-own-key" in outcome.err) == (True, False)


def test_a_refusal_that_is_lost_when_the_server_hangs_up_still_stops_the_run(make_suite):
    suite = make_suite(np.zeros(4_000_000, "f"))
    with batch_server(lambda _: (401, {}, {}), most_bytes=0) as (url, _), pytest.raises(mtp.ProviderError, match="401"):
        mtp.run(suite, {"it": f"deepgram:m@{url}"}, output="run")


def test_an_upload_that_the_server_cuts_off_is_made_smaller(make_suite):
    with batch_server(most_bytes=1_000_000) as (url, requests):
        result = mtp.run(make_suite(np.zeros(16_000_000, "f")), {"it": f"deepgram:m@{url}"}, output="run")
    assert (result["systems"][0]["failures"], requests[-1].body[:4]) == ([], b"fLaC")


def test_a_server_that_refuses_verbose_json_is_asked_for_json_from_then_on(make_suite):
    def answer(sent):
        if sent.body["response_format"] == b"verbose_json":
            return 400, {"error": {"message": "Currently do not support verbose_json for m"}}, {}
        return None

    scores, requests = run_on(make_suite(names="ab"), answer)
    assert [request.body["response_format"] for request in requests] == [b"verbose_json", b"json", b"json"]
    assert scores["metrics"]["wer"]["rate"] == 0


@pytest.mark.parametrize(
    ("vendor", "reply", "reason"),
    [
        ("assemblyai", {"status": "error", "error": "private words"}, "crash: the service took the job"),
        ("speechmatics", {"job": {"status": "rejected", "errors": ["private words"]}}, "crash: the service took"),
        ("assemblyai", ["private words"], "unreadable output"),
        ("speechmatics", {"job": "private words"}, "unreadable output"),
    ],
)
def test_a_job_that_fails_is_a_failure(make_suite, vendor, reply, reason):
    scores, _ = run_on(make_suite(), lambda sent: (200, reply, {}) if sent.method == "GET" else None, f"{vendor}:m")
    assert scores["failures"][0]["reason"].startswith(reason)
    assert "private" not in str(load("run/result.json"))


def test_a_job_that_never_ends_times_out(make_suite):
    def answer(sent):
        return (200, {"status": "queued"}, {}) if sent.method == "GET" else None

    scores, _ = run_on(make_suite(), answer, "assemblyai:m", timeout_s=0.3)
    assert scores["failures"][0]["reason"].startswith("timeout")


def test_each_system_has_its_own_address_and_no_vendors_key(make_suite, monkeypatch):
    monkeypatch.delenv("MTP_API_KEY_127_0_0_1")
    with batch_server() as (first, to_first), batch_server() as (second, to_second):
        systems = {vendor: f"{vendor}:m@{second}" for vendor in VENDORS} | {"other": "openai:m"}
        mtp.run(make_suite(), systems, base_url=f"{first}/v1", output="run")
    assert (len(to_first), sum(request.method == "POST" for request in to_second)) == (1, 6)
    assert "secret" not in str([request.headers for request in to_first + to_second])


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_vendors_key_is_needed_for_its_host_and_never_goes_in_the_clear(monkeypatch, vendor):
    host = choose_system(f"{vendor}:m", base_url=None, language=None).host
    with pytest.raises(mtp.UsageError, match="plain HTTP"):
        choose_system(f"{vendor}:m@http://{host}", base_url=None, language=None)
    if VENDORS[vendor].stream:
        assert f"secret-of-{vendor}" in str(live_target(f"{vendor}:m").headers)
        assert "secret" not in str(live_target(f"{vendor}:m@wss://{host}.invalid").headers)
        with pytest.raises(mtp.UsageError, match="plain HTTP"):
            live_target(f"{vendor}:m@ws://{host}")
    monkeypatch.delenv(variable := VENDORS[vendor].account.key_variable)
    with pytest.raises(mtp.ProviderError, match=variable):
        choose_system(f"{vendor}:m", base_url=None, language=None)
    assert choose_system(f"{vendor}:m", base_url=None, language=None, needs_key=False).host == host


@pytest.mark.parametrize("scheme", ["http", "ws"])
@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/listen"])
def test_an_address_may_be_a_host_a_base_or_the_endpoint(scheme, path):
    system = f"deepgram:@cf/m@{scheme}://127.0.0.1:9{path}?endpointing=25&diarize_model="
    assert batch_address(named_system(system))[0] == "http://127.0.0.1:9/v1"
    url = live_target(system).url
    assert url.startswith("ws://127.0.0.1:9/v1/listen?model=%40cf%2Fm&")
    assert (url.count("endpointing"), url.endswith("endpointing=25"), "diarize" in url) == (1, True, False)


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("deepgram:", "name of a model"),
        ("deepgram:@http://127.0.0.1:9", "name of a model"),
        ("deepgram:m@127.0.0.1:9", "must start with"),
        ("deepgram:m@gateway.invalid/v1", "must start with"),
        ("deepgram:m@http://me:secret@127.0.0.1:9", "no user"),
        ("deepgram:m@http://[::1", "base URL"),
        ("ws://127.0.0.1:9", "live"),
    ],
)
def test_a_mistyped_system_is_refused(system, message):
    with pytest.raises(mtp.UsageError, match=message):
        choose_system(system, base_url=None, language=None)


def test_a_dry_run_needs_no_key_and_says_how_many_minutes_go_to_which_host(make_suite, run, monkeypatch):
    monkeypatch.delenv("DEEPGRAM_API_KEY")
    suite = make_suite(np.zeros(90 * RATE, "f"), names="ab", rate=RATE)
    with batch_server() as (url, requests):
        outcome = run("run", suite, "--system", "a=deepgram:m", "--system", f"b=elevenlabs:m@{url}", "--dry-run")
    assert (outcome.code, requests) == (0, [])
    for host in "api.deepgram.com", url.removeprefix("http://"):
        assert re.search(rf"{host} +2 +3\.0\b", outcome.out)


def test_a_token_in_the_address_is_masked_in_a_reply(make_suite):
    with batch_server(lambda sent: (200, {"text": "hello", "asked": "token=in-the-address-9"}, {})) as (url, _):
        mtp.run(make_suite(), {"it": f"openai:m@{url}?token=in-the-address-9"}, output="run")
    assert [load(file)["asked"] for file in Path("run").rglob("response.json")] == ["token=[hidden]"]
