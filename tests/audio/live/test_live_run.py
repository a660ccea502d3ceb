"""`mtp run --live` in real time. Only what holds under any load is asserted; `make bench` has the exact delays."""

import json
import os
import shlex
import socket
import ssl
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest

import mtp_core as mtp
from mtp_core.audio.live import session
from mtp_core.base import forking
from mtp_core.validation.validator import valid_value
from tests.audio.live import scripted
from tests.audio.live.meetings import command, log_of, value, write_suite
from tests.support import load

READY = json.dumps({"type": "ready"})
KEY = "k3y-of-this-host-0042"


@pytest.fixture(autouse=True)
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(psutil, "cpu_percent", lambda _: 0)
    monkeypatch.setattr(session, "QUIET_S", 0.1)
    monkeypatch.setattr(session, "LONGEST_SILENCE_S", 0.5)
    monkeypatch.setattr(session, "FIRST_RETRY_S", 0.01)
    write_suite("suite", turns=2)


def live(system, **options):
    return mtp.run("suite", {"it": system}, output="run", live=True, **options)


def events(name, item="t0"):
    return [line for line in log_of(item) if line["event"] == name]


def failure_of(system, **options):
    result = live(system, **options)
    assert not result["passed"]
    assert value(result, "wer") == 1
    reason = result["systems"][0]["failures"][0]["reason"]
    assert log_of()[-1]["failure"] == reason
    return reason


def program(code):
    return shlex.join([sys.executable, "-S", "-u", "-c", f"import os, sys, time\nREADY = {READY!r}\n{code}"])


def test_every_kind_of_system_is_scored_and_logged(run, monkeypatch):
    monkeypatch.setattr(psutil, "cpu_percent", lambda _: 100)
    with scripted.server() as address:
        systems = {"it": command(), "function": scripted.listen, "server": address}
        result = mtp.run("suite", systems, output="run", live=True, jobs=3)
    assert result["passed"]
    for name in systems:
        assert value(result, "wer", system=name) == 0
        log = log_of(system=name)
        for line in log:
            valid_value(line, "live_log")
        assert [line["at"] for line in log] == sorted(line["at"] for line in log)
        order = [line["event"] for line in log if line["event"] not in ("message", "sent")]
        assert order == ["begin", "connecting", "connected", "audio_started", "audio_ended", "closed", "end"]
        (closed,) = (line for line in log if line["event"] == "closed")
        chunks = sum(len(line.get("late_ms", ())) for line in log)
        assert closed["clean"]
        assert closed["payload_bytes_sent"] == 1600 * chunks + (len('{"type": "end"}') if name == "server" else 0)
        assert closed["payload_bytes_received"] == sum(len(line.get("text", "")) for line in log)
    assert closed["network_bytes_sent"] > closed["payload_bytes_sent"] + 8 * chunks
    assert [row["system"] for row in result["findings"] if row["rule"] == "busy-machine"] == list(systems)
    assert run("verify", "run").code == 0


def test_no_chunk_comes_before_its_end_was_spoken_and_loading_is_no_part_of_the_clock():
    times = []

    def listen(audio, send):
        time.sleep(0.2)
        times.append(time.monotonic())
        send({"type": "ready"})
        times.extend(time.monotonic() for _ in audio)

    live(listen)
    assert len(times) > 1 + 20
    assert all(at - times[0] >= 0.05 * count - 0.001 for count, at in enumerate(times))
    assert events("audio_started")[0]["at"] >= 0.2


def test_a_product_that_is_far_behind_is_waited_for():
    result = live(partial(scripted.listen, delay_s=1.5))
    assert value(result, "wer") == 0
    assert "busy-machine" not in str(result["findings"])
    assert events("message")[-1]["at"] - events("audio_started")[0]["at"] >= 0.8 + 1.5


def test_each_network_is_a_condition_with_gates_and_a_worst_case(run, monkeypatch):
    monkeypatch.setattr(session, "FIRST_RETRY_S", 0.2)
    write_suite("suite", turns=5)
    networks = "delay:200+jitter:20", "stall:0.6", "stall:0.6+reset"
    flags = [part for network in networks for part in ("--network", network)]
    with scripted.server() as address:
        gate = "--max", "wer@stall:0.6+reset=0"
        outcome = run("run", "suite", "--live", "--system", f"it={address}", *flags, *gate, "-j", 4, "-o", "run")
    result = load("run/result.json")
    assert (outcome.code, [gate["passed"] for gate in result["gates"]]) == (1, [False])
    assert [value(result, "wer", f"condition={name}") for name in ("clean", *networks[:2])] == [0, 0, 0]
    assert "stall:0.6+reset" in str(result["systems"][0]["worst_conditions"]["wer"])

    delayed = "t0__delay_200+jitter_20"
    assert events("message", delayed)[1]["at"] - events("audio_started", delayed)[0]["at"] >= 0.1 + 2 * 0.2
    # The stall begins amid the third turn, which ends at 1.3 s.
    started = events("audio_started", "t0__stall_0.6")[0]["at"]
    finals = [line["at"] - started for line in events("message", "t0__stall_0.6") if "final" in line["text"]]
    assert finals[2] >= 1.15 + 0.6 - 0.001
    assert not events("undelivered", "t0__stall_0.6")

    broken = "t0__stall_0.6+reset"
    assert events("closed", broken)[0]["reason"] == "the relay reset the connection"
    (lost,) = events("undelivered", broken)
    assert lost["end"] - lost["start"] >= 0.2


def test_a_reset_starts_a_command_again():
    write_suite("suite", turns=5)
    result = live(command(), network="reset", jobs=2)
    assert not result["systems"][0]["failures"]
    assert [line["clean"] for line in events("closed", "t0__reset")] == [False, True]
    assert events("undelivered", "t0__reset")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print(READY); sys.stdin.buffer.read(3200); sys.exit(3)", "crash: it exited with 3"),
        ("print('hello')", "crash: it ended before it said `ready`"),
        ("print(READY); print('x' * 2**25)", "unreadable output: a line is over 16 MiB long"),
    ],
)
def test_a_command_that_fails_is_scored_as_all_missed(code, reason):
    assert failure_of(program(code)) == reason


def test_a_command_that_hangs_is_ended():
    before = set(psutil.Process().children(recursive=True))
    assert failure_of(program("time.sleep(600)"), timeout_s=0.3).startswith("timeout: it did not say `ready`")
    assert set(psutil.Process().children(recursive=True)) <= before


def test_a_product_that_never_stops_is_a_timeout():
    over = threading.Event()

    def listen(audio, send):
        send({"type": "ready"})
        while not over.wait(0.05):
            send({"type": "partial", "text": "and"})

    assert failure_of(listen, timeout_s=2) == "timeout: it had not finished 2 s after the audio"
    over.set()


def test_a_product_that_leaves_early_has_the_rest_as_undelivered():
    write_suite("suite", turns=120)
    live(lambda audio, send: send({"type": "ready"}))
    assert events("undelivered")[-1]["end"] == 60
    assert not events("closed")[0]["clean"]


def test_a_dropped_connection_is_tried_again():
    count = iter(range(100))

    def handle(connection):
        connection.send(READY)
        if next(count) == 0:
            connection.recv()
            connection.socket.shutdown(socket.SHUT_RDWR)
            return
        while isinstance(connection.recv(), bytes):
            pass

    write_suite("suite", turns=4)
    with scripted.server(handle) as address:
        assert not live(address)["systems"][0]["failures"]
    assert (events("closed")[0]["clean"], events("closed")[0]["code"]) == (False, 1006)


def test_a_server_that_never_closes_has_finished_once_it_is_quiet(monkeypatch):
    monkeypatch.setattr(session, "HANG_UP_S", 0.2)

    def handle(connection):
        connection.send(READY)
        for _ in connection:
            pass

    with scripted.server(handle) as address:
        assert not live(address)["systems"][0]["failures"]
    assert events("closed")[0]["clean"]


@pytest.mark.parametrize(("status", "tries"), [(503, 4), (404, 1), (307, 1)])
def test_a_refusal_is_tried_again_only_if_it_may_pass_and_no_redirect_is_followed(status, tries):
    paths = []

    def refuse(connection, request):
        paths.append(request.path)
        response = connection.respond(status, "the server's own words")
        response.headers["Location"] = "/elsewhere"
        return response

    with scripted.server(process_request=refuse) as address:
        assert failure_of(address) == f"crash: the server answered with HTTP {status}"
    assert paths == ["/"] * tries
    assert "own words" in Path("run/outputs/it/t0/stderr.txt").read_text()


def test_a_refused_key_stops_the_run(run):
    with scripted.server(process_request=lambda connection, _: connection.respond(401, "no")) as address:
        outcome = run("run", "suite", "--live", "--system", f"it={address}", "-o", "run")
    assert (outcome.code, Path("run/result.json").exists()) == (2, False)
    assert "MTP_API_KEY_127_0_0_1" in outcome.err


def test_a_host_gets_only_its_own_key_and_no_file_holds_one(monkeypatch):
    monkeypatch.setenv("DEEPGRAM_API_KEY", "the-vendors-key-7")
    monkeypatch.setenv("MTP_API_KEY_127_0_0_1", KEY)
    requests = []

    def handle(connection):
        requests.append(said := f"{connection.request.path} {connection.request.headers}")
        connection.send(json.dumps({"type": "Metadata", "request": said}))
        while isinstance(connection.recv(), bytes):
            pass
        connection.close(1011, KEY)

    with scripted.server(handle) as address:
        live(f"deepgram:nova-3@{address}?token=in-the-address-9")
    assert f"Token {KEY}" in requests[0]
    assert "vendors-key" not in requests[0]
    assert "[hidden]" in events("message")[0]["text"]
    for file in filter(Path.is_file, Path("run").rglob("*")):
        assert KEY.encode() not in file.read_bytes()
        assert b"in-the-address" not in file.read_bytes()


def test_tls_passes_through_the_relay_and_is_checked(monkeypatch):
    from mtp_core.audio.live import websocket

    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    subprocess.run(
        f"openssl req {options} -addext subjectAltName=IP:127.0.0.1".split(), check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    with scripted.server(ssl=context) as address:
        assert failure_of(address) == "crash: the server's certificate is not trusted"
        monkeypatch.setattr(websocket, "_tls", partial(ssl.create_default_context, cafile="cert.pem"))
        assert value(live(address), "wer") == 0
    assert events("closed")[0]["clean"]


def test_another_machine_is_reached_through_the_proxy(monkeypatch):
    from websockets.server import ServerProtocol

    requests = []

    def serve(listener):
        with listener.accept()[0] as line:
            requests.append(line.recv(4096))
            line.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            protocol = ServerProtocol()
            protocol.receive_data(line.recv(4096))
            protocol.send_response(protocol.reject(404, "from behind the proxy"))
            line.sendall(b"".join(protocol.data_to_send()))

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{listener.getsockname()[1]}")
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        assert failure_of("ws://product.invalid:8080") == "crash: the server answered with HTTP 404"
    assert requests[0].startswith(b"CONNECT product.invalid:8080 ")


def test_standard_error_is_private_and_the_log_is_as_private_as_the_suite():
    live(program("print(READY); print('a secret', file=sys.stderr); sys.stdin.buffer.read()"))
    private, log = Path("run/outputs/it/t0/stderr.txt"), Path("run/outputs/it/t0/live.jsonl")
    assert (private.read_text(), private.stat().st_mode & 0o077) == ("a secret\n", 0)
    assert log.stat().st_mode == os.stat("suite/talk.wav").st_mode


def test_resuming_keeps_an_item_only_with_its_log(monkeypatch):
    from mtp_core.audio.running import attempts

    monkeypatch.setattr(attempts, "was_disturbed", lambda log: False)
    write_suite("suite", turns=1, items=2)
    live(scripted.listen, jobs=2)
    with Path("run/outputs/it/t1/live.jsonl").open("a") as log:
        log.write("\n")
    assert live(scripted.listen, resume=True)["run"]["reused"] == 1
    monkeypatch.setattr(attempts, "was_disturbed", lambda log: True)
    assert live(scripted.listen, resume=True, jobs=2)["run"]["reused"] == 0


def test_a_dry_run_contacts_nothing_and_needs_no_key(run, monkeypatch):
    monkeypatch.delenv("DEEPGRAM_API_KEY", raising=False)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a host was looked up"))
    write_suite("suite", turns=60, items=3)
    systems = "--system", "a=deepgram:nova-3", "--system", f"b={command()}"
    outcome = run("run", "suite", "--live", *systems, "--network", "reset", "--dry-run", "--format", "json")
    planned = valid_value(json.loads(outcome.out), "run_plan")["systems"]
    assert [(row["host"], row["items"], row["audio_minutes"]) for row in planned] == [
        ("api.deepgram.com", 6, 3),
        (None, 6, 3),
    ]
    assert "api.openai.com" in run("run", "suite", "--system", "a=openai:gpt-transcribe", "--dry-run").out


@pytest.mark.parametrize("is_live", [True, False])
def test_a_forked_worker_is_refused_before_the_product_runs(monkeypatch, is_live):
    as_if_forked = partial(monkeypatch.setattr, forking, "_first_user", -1)
    with ThreadPoolExecutor(initializer=as_if_forked) as workers, pytest.raises(mtp.UsageError, match="forked"):
        mtp.run("suite", {"it": "touch ran"}, output="run", live=is_live, executor=workers)
    assert not Path("ran").exists()


async def asynchronous(audio, send):
    pass


@pytest.mark.parametrize(
    ("system", "options", "message"),
    [
        ("cat", {"network": "stal:4"}, "did you mean `stall`"),
        ("cat", {"network": "delay:100ms"}, "takes milliseconds"),
        ("cat", {"network": "reset:2"}, "takes no number"),
        ("cat", {"network": "delay:1+delay:2"}, "twice"),
        ("cat", {"network": "reset", "live": False}, "needs `live`"),
        ("cat", {"outputs": {"bot": "."}}, "no times of arrival"),
        ("cat {audio}", {}, "standard input"),
        ("whisper:tiny", {}, "whole files"),
        ("http://127.0.0.1:1", {}, "starts with `ws://`"),
        (lambda path: "", {}, "listen"),
        (asynchronous, {}, "listen"),
    ],
)
def test_a_run_that_cannot_work_is_refused_before_it_starts(system, options, message):
    with pytest.raises(mtp.UsageError, match=message):
        mtp.run("suite", {"it": system}, output="run", **{"live": True} | options)
    assert not Path("run").exists()


@pytest.mark.parametrize("vendor", ["", "deepgram:nova-3@"])
def test_errors_and_stray_output_are_only_in_the_private_log(vendor):
    error = {"type": "Error", "description": "secret 1"} if vendor else {"type": "error", "text": "secret 1"}
    frames = [READY, json.dumps(error), "secret 2", b"secret 3"]
    if not vendor:
        frames += [json.dumps({"level": "secret 4"}), json.dumps({"type": "final", "text": "é", "debug": "secret 5"})]

    def handle(connection):
        for frame in frames:
            connection.send(frame)
        while isinstance(connection.recv(), bytes):
            pass

    with scripted.server(handle) as address:
        result = live(vendor + address)
    assert (result["systems"][0]["live"]["t0"]["unread_messages"], value(result, "failure_rate")) == (2, 1)
    assert "secret" not in json.dumps([result, log_of()])
    assert Path("run/outputs/it/t0/stderr.txt").read_text().count("secret") == (3 if vendor else 4)
    assert mtp.verify("run")["passed"]


def test_stray_output_counts_towards_the_limit(monkeypatch):
    monkeypatch.setattr("mtp_core.audio.live.log.MAX_BYTES", 17 * 2**20)
    assert "fill the log's limit" in failure_of(program("print(READY)\nwhile True: print('x' * 10000)"))


@pytest.mark.parametrize(("system", "is_live"), [("ws://{}", True), ("deepgram:nova-3@http://{}", False)])
def test_an_address_at_which_nothing_answers_leaves_the_last_run_whole(monkeypatch, system, is_live):
    monkeypatch.setattr("mtp_core.audio.systems.endpoint.FIRST_WAIT_S", 0.001)
    live(scripted.listen)
    before = {file: file.read_bytes() for file in Path("run").rglob("*.json*")}
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        systems = {"it": system.format(f"127.0.0.1:{deaf.getsockname()[1]}")}
        with pytest.raises(mtp.ProviderError, match="nothing answered at the address of `it`"):
            mtp.run("suite", systems, output="run", live=is_live)
    assert {file: file.read_bytes() for file in before} == before
