"""What the judge and an `openai:` system send to each address, and how much they take back."""

import gzip
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from mtp_core.audio.systems.endpoint import connect_endpoint
from mtp_core.audio.systems.interface import SystemFailed, TranscriptionJob
from mtp_core.judging import retry_policy
from mtp_core.vendors.addresses import Named
from tests.capped import run_within
from tests.judging.provider import Provider

VENDORS_SECRETS = {
    name: f"secret-{name}"
    for name in """OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID ANTHROPIC_API_KEY
    ANTHROPIC_AUTH_TOKEN AZURE_OPENAI_API_KEY AZURE_OPENAI_AD_TOKEN GEMINI_API_KEY""".split()
} | dict.fromkeys(
    ["OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"], "X-Team: secret-team\nX-Stainless-Team: secret-too"
)
VERDICT = json.dumps({"comment": "Fine.", "example": "", "score": 80})
ANSWER = {
    "text": "we ship",
    "choices": [{"message": {"content": VERDICT}, "finish_reason": "stop"}],
    "content": [{"type": "text", "text": VERDICT}],
    "stop_reason": "end_turn",
}
"""Is a reply in each of the three APIs."""
CLIENTS = ["transcriber", "openai", "anthropic", "azure", "gemini", "local"]


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retry_policy, "FIRST_WAIT_S", 0.001)
    for name, value in VENDORS_SECRETS.items():
        monkeypatch.setenv(name, value)
    for name in "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "AZURE_OPENAI_ENDPOINT", "NO_PROXY", "no_proxy":
        monkeypatch.delenv(name, raising=False)
    write_audio("call.wav", np.zeros(160, np.float32), 16000)
    Path("tidy.txt").write_text("Is it tidy?")
    Path("out").mkdir()


class Network(list):
    """Every request, none of which leaves the process."""

    def answer(self, request):
        return httpx2.Response(200, json=ANSWER)

    def headers_at(self, host):
        return "\n".join(str(request.headers.raw) for request in self if request.url.host == host)


@pytest.fixture
def network(monkeypatch):
    requests = Network()

    async def handle(_, request):
        requests.append(request)
        return requests.answer(request)

    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", handle)
    return requests


def job_with(**limits):
    return TranscriptionJob(item_id="call", audio=Path("call.wav"), folder=Path("out"), log=Path("log"), **limits)


def call(client, url, timeout_s=30, **settings):
    """Everything that the call gives or writes, as text."""
    if client == "transcriber":
        job = job_with(timeout_s=timeout_s, stop=None)
        try:
            return connect_endpoint(Named("openai", "m", None), url, None).transcribe(job).output.read_text()
        except SystemFailed as failure:
            return f"{failure} | {failure.detail}"
        except mtp.ProviderError as refusal:
            return str(refusal)
    settings |= {"base_url": url, "metrics": "tidy.txt", "allow_remote": True, "timeout_s": timeout_s}
    mtp.Judge(engine=client, model="m", **settings).run(b"Ann sends the plan.", output="out")
    return "".join(file.read_text() for file in Path("out").iterdir())


@contextmanager
def serving(reply):
    """A server on loopback, which leaves its answer to `reply(stream, ended)`."""
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["content-length"]))
            with suppress(OSError):
                reply(self.wfile, ended)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            ended.set()
            server.shutdown()


@pytest.mark.parametrize(
    ("client", "url", "host", "sent"),
    [
        ("transcriber", None, "api.openai.com", ["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]),
        ("openai", None, "api.openai.com", ["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]),
        (
            "openai",
            "https://EU.api.openai.com/v1",
            "eu.api.openai.com",
            ["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"],
        ),
        ("anthropic", None, "api.anthropic.com", ["ANTHROPIC_API_KEY"]),
        ("azure", "https://acme.openai.azure.com", "acme.openai.azure.com", ["AZURE_OPENAI_API_KEY"]),
        ("gemini", None, "generativelanguage.googleapis.com", ["GEMINI_API_KEY"]),
        ("anthropic", "https://api.openai.com", "api.openai.com", []),
    ],
)
def test_a_vendor_gets_its_own_key_and_no_other(network, client, url, host, sent):
    call(client, url)
    assert {request.url.host for request in network} == {host}
    assert [name for name in VENDORS_SECRETS if f"secret-{name}" in network.headers_at(host)] == sent


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("url", ["https://api.openai.com.invalid/v1", "http://gpu.invalid/v1", "http://localhost:9/v1"])
def test_another_address_gets_nothing_of_a_vendor(network, client, url):
    call(client, url)
    assert "POST" in {request.method for request in network}
    assert "secret" not in network.headers_at(httpx2.URL(url).host)


@pytest.mark.parametrize(
    ("client", "variable"),
    [
        ("transcriber", "OPENAI_BASE_URL"),
        ("openai", "OPENAI_BASE_URL"),
        ("anthropic", "ANTHROPIC_BASE_URL"),
        ("azure", "AZURE_OPENAI_ENDPOINT"),
    ],
)
def test_an_address_from_the_environment_gets_only_its_own_key(network, monkeypatch, client, variable):
    monkeypatch.setenv(variable, "https://my-gateway.invalid/v1")
    monkeypatch.setenv("MTP_API_KEY_MY__GATEWAY_INVALID", "its-own-key")
    monkeypatch.setenv("MTP_API_KEY_MY_GATEWAY_INVALID", "secret-of-another-host")
    monkeypatch.setenv("MTP_LOCAL_API_KEY", "secret-of-the-local-server")
    call(client, None)
    headers = network.headers_at("my-gateway.invalid")
    assert (headers.count("its-own-key"), "secret" in headers) == (len(network), False)


@pytest.mark.parametrize(
    ("client", "url", "variable"),
    [
        ("transcriber", "http://api.openai.com/v1", "OPENAI_API_KEY"),
        ("anthropic", "http://api.anthropic.com", "ANTHROPIC_API_KEY"),
        ("openai", "http://gpu.invalid/v1", "MTP_API_KEY_GPU_INVALID"),
        ("local", "http://gpu.invalid/v1", "MTP_LOCAL_API_KEY"),
    ],
)
def test_no_key_leaves_the_machine_in_the_clear(network, monkeypatch, client, url, variable):
    monkeypatch.setenv(variable, "secret-value")
    with pytest.raises(mtp.UsageError, match=f"{variable} .* plain HTTP"):
        call(client, url)
    assert network == []


@pytest.mark.parametrize("client", ["transcriber", "openai", "anthropic"])
def test_a_key_for_loopback_passes_no_proxy(monkeypatch, client):
    monkeypatch.setenv("MTP_API_KEY_127_0_0_1", "its-own-key")
    with Provider() as server, Provider() as proxy:
        for name in "HTTP_PROXY", "http_proxy", "ALL_PROXY":
            monkeypatch.setenv(name, proxy.url)
        server.has_batches = False
        call(client, f"{server.url}/v1")
    assert ("its-own-key" in server.headers_seen[0], proxy.headers_seen) == (True, [])


@pytest.mark.parametrize("target", ["https://elsewhere.invalid/v1/moved", "http://api.openai.com/v1/moved"])
def test_a_redirect_gets_no_key(network, target):
    def answer(request):
        if request.url == target:
            return httpx2.Response(200, json=ANSWER)
        return httpx2.Response(307, headers={"location": target})

    network.answer = answer
    assert "we ship" in call("transcriber", None)
    assert ["secret" in str(request.headers.raw) for request in network] == [True, False]


def test_a_link_to_a_batchs_results_gets_no_key(network):
    batch = {"id": "1", "processing_status": "ended", "results_url": "https://elsewhere.invalid/results"}
    network.answer = lambda request: (
        httpx2.Response(200, text="") if "results" in request.url.path else httpx2.Response(200, json=batch)
    )
    call("anthropic", None, batch=True)
    assert ["secret" in str(request.headers.raw) for request in network] == [True, True, True, False]


@pytest.mark.parametrize("client", ["transcriber", "openai", "anthropic"])
@pytest.mark.parametrize("status", [200, 401, 404])
def test_no_key_or_token_is_repeated(network, monkeypatch, client, status):
    def echo(request):
        if status == 200:
            return httpx2.Response(
                200, text=json.dumps(ANSWER).replace("Fine", "secret-own").replace("ship", "secret-own")
            )
        return httpx2.Response(status, json={"error": {"message": f"No {request.url} for secret-own"}})

    network.answer = echo
    monkeypatch.setenv("MTP_API_KEY_GATEWAY_INVALID", "secret-own")
    said = call(client, "https://gateway.invalid/secret-token/v1")
    assert ("secret" in said, "[key]" in said) == (False, True)
    assert ("MTP_API_KEY_GATEWAY_INVALID" in said) == (status == 401)


@pytest.mark.parametrize("client", ["transcriber", "openai"])
@pytest.mark.parametrize("url", ["https://me:secret@gateway.invalid/v1", "https://gateway.invalid/v1?key=secret"])
def test_a_url_with_a_password_or_a_query_is_refused(network, client, url):
    with pytest.raises(mtp.UsageError, match="base URL") as error:
        call(client, url)
    assert ("secret" in str(error.value), network) == (False, [])


@pytest.mark.parametrize("client", ["transcriber", "local", "anthropic"])
@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nX-Slow:"], ids=["body", "headers"])
def test_a_reply_that_drips_for_ever_times_out(client, start):
    def drip(stream, ended):
        stream.write(start)
        while not ended.wait(0.01):
            stream.write(b" ")

    with serving(drip) as url:
        said = call(client, url, timeout_s=0.1)
    assert "timed out" in said or said.startswith("timeout")


def test_an_interrupted_run_does_not_wait_for_the_endpoint():
    stop = threading.Event()
    job = job_with(timeout_s=None, stop=stop)
    with serving(lambda _, ended: stop.set() or ended.wait()) as url, pytest.raises(SystemFailed, match="interrupted"):
        connect_endpoint(Named("openai", "m", None), url, None).transcribe(job)


@pytest.mark.parametrize(
    ("client", "status", "is_packed"),
    [("transcriber", 200, False), ("transcriber", 500, True), ("local", 200, True), ("anthropic", 200, False)],
)
def test_an_endless_reply_is_refused_in_little_memory(client, status, is_packed):
    def flood(stream, ended):
        piece, encoding = b" " * 2**22, "identity"
        if is_packed:
            piece, encoding = gzip.compress(piece) * 100, "gzip"
        stream.write(f"HTTP/1.0 {status} OK\r\nContent-Encoding: {encoding}\r\n\r\n".encode())
        while not ended.is_set():
            stream.write(piece)

    with serving(flood) as url:
        said = run_within(f"from tests.test_connections import call; print(call({client!r}, {url!r}))", megabytes=400)
    assert "larger than the limit" in said
    assert not Path("out/response.json").exists()
