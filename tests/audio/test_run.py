"""`mtp run`, with small real programs as the systems."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.audio.systems import endpoint
from mtp_models.score_result import ScoreResult
from tests.audio.small_runs import (
    DAEMON,
    PRINT_RIGHT,
    SAID,
    files_of_the_last_run,
    is_running,
    keep_one_item,
    only_system,
    program,
)
from tests.audio.small_runs import suite as suite
from tests.support import change, load

UNREADABLE = "unreadable output: it is not one transcript in a known format"


def test_a_good_system_gets_a_good_result_and_a_bad_one_a_bad_result(run):
    good = program(PRINT_RIGHT, name="good.py")
    frail = program(f"said = {SAID!r}\nprint(said.replace('friday', 'banana') if item == 'c' else said)")
    systems = "--system", f"good={good}", "--system", f"frail={frail}"
    outcome = run("run", "suite", *systems, "-o", "run", "--max", "wer@noise:0=0.1", "--format", "json")
    result = json.loads(outcome.out)
    assert (outcome.code, result) == (1, load("run/result.json"))
    assert ScoreResult.model_validate(result).to_document() == result
    assert [gate["passed"] for gate in result["gates"]] == [True, False]
    good, frail = result["systems"]
    assert (good["metrics"]["wer"]["rate"], good["metrics"]["der"]["rate"], good["failures"]) == (0, 0, [])
    assert frail["tags"]["condition=noise:0"]["wer"]["rate"] == 1 / 8
    assert frail["metrics"]["wer"]["against_first"]["p_value"] is None
    attempt = frail["attempts"]["c"]
    assert attempt["transcript_sha256"] == hashlib.sha256(Path("run", attempt["transcript"]).read_bytes()).hexdigest()
    assert attempt["audio_sha256"] == hashlib.sha256(Path("suite/c.wav").read_bytes()).hexdigest()
    assert "Running: 6 of 6 done" in outcome.err
    page = Path("run/result.html").read_text()
    assert page.count("data:audio/mpeg;base64,") == 1
    beside_the_clip = page.partition("data:audio")[2].partition("<details")[0]
    assert re.search(r"<del[^>]*>friday</del> <ins[^>]*>banana</ins>", beside_the_clip)

    shutil.move("run", "moved")
    shutil.rmtree("suite")
    assert mtp.verify("moved")["changes"] == []
    Path("moved", attempt["transcript"]).write_text(SAID)
    assert not mtp.verify("moved")["passed"]


@pytest.mark.parametrize(
    ("fault", "reason", "on_the_terminal"),
    [
        ("sys.exit('out of \\x1b[31mmemory')", "crash: it exited with 1", "out of \\x1b[31mmemory"),
        ("os.kill(os.getpid(), 9)", "crash: it was ended by signal 9 (Killed)", ""),
        ("sys.stdout.buffer.write(b'%PDF-1.7')", UNREADABLE, "stdout.txt"),
        ("""print('{"segments": [{"start": 0, "text": "we')""", UNREADABLE, "stdout.txt"),
        (f"print({SAID + SAID.replace('call', 'other')!r})", UNREADABLE, "stdout.txt holds 2 recordings"),
    ],
)
def test_a_failure_is_named_and_scored_as_all_missed(run, fault, reason, on_the_terminal):
    code = f"if item == 'b': {fault}\nelse: {PRINT_RIGHT}"
    outcome = run("run", "suite", "--system", f"it={program(code)}", "-o", "run")
    (system,) = load("run/result.json")["systems"]
    assert (system["failures"], outcome.code) == ([{"id": "b", "reason": reason}], 1)
    assert (f"run/outputs/it/b/stderr.txt: {on_the_terminal}" in outcome.err) == bool(on_the_terminal)
    assert [scores["wer"]["rate"] for scores in system["recordings"].values()] == [0, 1, 0]
    assert system["resources"]["audio_seconds"] == 4


@pytest.mark.parametrize(("ending", "failures"), [("time.sleep(600)", ["timeout"]), (PRINT_RIGHT, [])])
def test_not_even_a_daemon_is_left_running(ending, failures):
    keep_one_item()
    system = only_system(program(DAEMON + ending), timeout_s=2 if failures else None)
    assert [failure["reason"].partition(":")[0] for failure in system["failures"]] == failures
    assert not is_running(int(Path("pid").read_text()))


def test_a_product_gets_a_copy_of_the_audio_and_is_far_from_the_references():
    keep_one_item()
    audio, seen = Path("suite/a.wav").read_bytes(), []

    def transcribe(copy):
        seen.append((os.listdir(copy.parent), copy.read_bytes() == audio, copy))
        copy.write_bytes(b"overwritten")
        return SAID

    only_system(transcribe)
    assert seen[0][:2] == (["a.wav"], True)
    assert (Path("suite/a.wav").read_bytes() == audio, seen[0][2].exists()) == (True, False)
    only_system(program("open(sys.argv[2] + '/t.txt', 'w').write(sys.argv[2][::-1])", "{audio} {output}"))
    given = Path(Path("run/outputs/it/a/output/t.txt").read_text()[::-1])
    assert (given.is_absolute(), given.is_relative_to(Path.cwd())) == (True, False)


def test_a_secret_in_a_transcript_is_masked_and_a_word_to_listen_for_is_not(monkeypatch):
    keep_one_item()
    monkeypatch.setenv("ACME_TOKEN", "from-the-environment")
    monkeypatch.setenv("ACME_KEYWORDS", "on-premises")
    arguments = "{audio} --api-key named-by-flag 'Authorization: Bearer in-a-header' sk-unnamed1 --boost Windows11"
    only_system(program("print(*sys.argv[1:], os.getenv('ACME_TOKEN'), os.getenv('ACME_KEYWORDS'))", arguments))
    kept = "a.wav --api-key [hidden] Authorization: Bearer [hidden] [hidden] --boost Windows11 [hidden] on-premises\n"
    assert Path("run/outputs/it/a/stdout.txt").read_text() == kept


@pytest.mark.parametrize("password", ["p4ss-w0rd-8341", "friday"])
def test_a_password_in_an_address_is_masked(monkeypatch, password):
    keep_one_item()
    monkeypatch.setenv("ACME_URL", f"https://bo:{password}@127.0.0.1/")
    only_system(program("print(os.getenv('ACME_URL'), 'we ship on friday')"))
    assert Path("run/outputs/it/a/stdout.txt").read_text() == "https://bo[hidden]127.0.0.1/ we ship on friday\n"


def test_a_product_that_rewrites_the_suite_gets_no_result():
    def transcribe(audio):
        Path("suite/call.stm").write_text("call 1 Ann 0 1 banana\n")
        return "banana"

    with pytest.raises(mtp.DataError, match="has changed during the run"):
        only_system(transcribe)
    assert not Path("run/result.json").exists()


@pytest.mark.parametrize("folder", ["suite", ".", "copied", "linked"])
def test_the_references_are_no_outputs(run, folder):
    shutil.copytree("suite", "copied")
    Path("linked").mkdir()
    Path("linked/a.stm").symlink_to("../suite/call.stm")
    outcome = run("run", "suite", "--outputs", f"bot={folder}", "-o", "run")
    assert (outcome.code, "is a reference of the suite" in outcome.err) == (2, True)


def test_what_comes_of_a_private_recording_is_private():
    keep_one_item()
    system = program("print('a key', file=sys.stderr); print('we skip')")
    only_system(system)
    open_to_others = {file.name for file in files_of_the_last_run() if file.stat().st_mode & 0o044}
    assert open_to_others >= {"stdout.txt", "result.html", "1.mp3"}
    assert "stderr.txt" not in open_to_others
    for file in Path("suite").iterdir():
        file.chmod(0o600)
    only_system(system)
    open_to_others = {file.name for file in files_of_the_last_run() if file.stat().st_mode & 0o044}
    assert open_to_others <= {"about-this-run.txt", "attempt.json", "pairs.csv", ".mtp.lock"}


@pytest.mark.parametrize(
    "code",
    [
        "open(sys.argv[2] + '/big', 'w').truncate(700 * 2**20)",
        "for name in range(1001): open(f'{sys.argv[2]}/{name}', 'w').close()",
        "os.ftruncate(2, 700 * 2**20)",
    ],
)
def test_output_past_the_limit_is_a_failure_and_is_not_kept(code):
    keep_one_item()
    (failure,) = only_system(program(code, "{audio} {output}"))["failures"]
    assert "more than the limit of 256 MiB or 1,000 files" in failure["reason"]
    assert sum(map(len, files_of_the_last_run().values())) < 2 * 2**20


@pytest.mark.parametrize("full", ["temporary", "run"])
def test_a_full_disk_is_not_the_products_silence(full):
    keep_one_item()
    for name in "temporary", "run":
        Path(name).mkdir()
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", full], capture_output=True).returncode:
        pytest.skip("a small disk needs a mount namespace")
    # Like many programs, it takes no notice of a failed write.
    Path("product.sh").write_text(f"head -c 2000000 /dev/zero >{full}/filler; echo we ship on friday; exit 0")
    script = f'mount -t tmpfs -o size=1m none {full} && TMPDIR=$PWD/temporary exec "$@"'
    command = [sys.executable, "-m", "mtp_cli", "run", "suite", "--system", "it=sh product.sh {audio}", "-o", "run"]
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script, "-", *command], capture_output=True, text=True)
    assert (done.returncode, done.stdout, "no space left" in done.stderr.lower()) == (2, "", True), done.stderr


def test_the_whole_process_tree_is_measured():
    keep_one_item()
    code = f"""
for child in range(2):
    if not os.fork():
        held = b'x' * (100 * 2**20)
        open(f'ready{{child}}', 'w').close()
        while not (os.path.exists('ready0') and os.path.exists('ready1')): time.sleep(0.01)
        start = time.process_time()
        while time.process_time() < start + 0.5: pass
        open(f'cpu{{child}}', 'w').write(str(time.process_time()))
        os._exit(0)
os.wait(); os.wait()
{PRINT_RIGHT}"""
    system = only_system(program(code))
    used, by_its_own_clock = system["resources"], sum(float(Path(f"cpu{child}").read_text()) for child in range(2))
    assert by_its_own_clock <= used["cpu_seconds"] < by_its_own_clock + 0.5
    assert 200 <= used["peak_memory_mb"] < 260
    assert used["real_time_factor"] == pytest.approx(system["attempts"]["a"]["wall_seconds"] / 2, abs=1e-5)
    assert (used["reason"], used["timing_caveat"]) == (None, None)


def test_a_small_system_is_not_charged_for_the_runner():
    keep_one_item()
    assert only_system(program(PRINT_RIGHT))["resources"]["peak_memory_mb"] < 30


def test_no_shell_reads_the_command_or_the_paths():
    keep_one_item()
    name = "a; touch x {output} $HOME.wav"
    shutil.move("suite/a.wav", Path("suite", name))
    change("suite/suite.json", {"/items/0/audio": name})
    system = program(f"print(sys.argv[1:], file=sys.stderr); {PRINT_RIGHT}", "{audio} '$HOME' > x")
    mtp.run("suite", {"../it": system}, output="run")
    (stderr,) = Path("run/outputs").rglob("stderr.txt")
    assert stderr.read_text().endswith(f"/{name}', '$HOME', '>', 'x']\n")
    assert not Path("x").exists()


def test_the_fullest_file_in_the_output_folder_is_scored():
    files = {"a.txt": "we ship", "log.txt": "loading", "z.stm": SAID, "model.bin": "\0"}
    code = (
        f"for name, text in {files!r}.items():\n    if item != 'c': open(sys.argv[2][6:] + '/' + name, 'w').write(text)"
    )
    system = only_system(program(code, "{audio} --out={output}"))
    assert system["attempts"]["a"]["transcript"] == "outputs/it/a/output/z.stm"
    assert [(failure["id"], failure["reason"][:9]) for failure in system["failures"]] == [("c", "no output")]


def test_a_function_is_a_system():
    def transcribe(audio):
        return {"a": "we ship on friday I will tell sales", "b": mtp.read_transcript(SAID.encode())}[audio.stem]

    system = only_system(transcribe, jobs=2)
    assert [scores["wer"]["rate"] for scores in system["recordings"].values()] == [0, 0, 1]
    assert system["failures"] == [{"id": "c", "reason": "crash: it raised KeyError"}]
    used = system["resources"]
    assert (used["cpu_seconds"], used["peak_memory_mb"]) == (None, None)
    assert "function" in used["reason"]
    assert "side by side" in used["timing_caveat"]


def test_a_function_that_hangs_times_out():
    keep_one_item()
    release = threading.Event()
    assert only_system(lambda audio: release.wait(), timeout_s=0.1)["failures"][0]["reason"].startswith("timeout")
    release.set()


def test_collected_outputs_are_scored(run):
    Path("bot/b").mkdir(parents=True)
    for name in "a.wav.stm", "b/export.stm", "typo.stm":
        Path("bot", name).write_text(SAID)
    outcome = run("run", "suite", "--outputs", "bot=bot", "-o", "run")
    (system,) = load("run/result.json")["systems"]
    assert (outcome.code, [failure["id"] for failure in system["failures"]]) == (1, ["c"])
    assert system["resources"]["real_time_factor"] is None
    assert "typo.stm: warning: no item" in outcome.err


def test_an_endpoint_is_a_system(monkeypatch):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            requests.append((self.path, body))
            status, reply = 200, {"text": "we ship", "segments": [{"start": 0, "end": 1, "text": "we ship"}]}
            if len(requests) == 1:
                status, reply = 503, {"error": {"message": "busy"}}
            if b'filename="c.wav"' in body:
                status, reply = 400, {"error": {"message": "the key secret-key may not"}}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    monkeypatch.setattr(endpoint, "FIRST_WAIT_S", 0.001)
    for name, value in ("OPENAI_API_KEY", "secret-key"), ("NO_PROXY", "127.0.0.1"), ("no_proxy", "127.0.0.1"):
        monkeypatch.setenv(name, value)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            system = only_system("openai:whisper-large-v3", base_url=f"http://127.0.0.1:{server.server_port}/v1")
        finally:
            server.shutdown()
    assert [path for path, _ in requests] == ["/v1/audio/transcriptions"] * 4
    assert Path("suite/a.wav").read_bytes() in requests[1][1]
    assert [scores["wer"]["rate"] for scores in system["recordings"].values()] == [0.75, 0.75, 1]
    assert "400" in system["failures"][0]["reason"]
    assert "secret-key" not in Path("run/result.json").read_text()
    assert (system["resources"]["cpu_seconds"], "endpoint" in system["resources"]["reason"]) == (None, True)


def test_dask_runs_the_items():
    from dask.distributed import Client

    systems = {"command": program(PRINT_RIGHT), "function": lambda audio: "we ship"}
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None, "host": "127.0.0.1"}
    with Client(**options) as client:
        result = mtp.run("suite", systems, output="run", executor=client.get_executor(pure=False))
    assert [system["metrics"]["wer"]["rate"] for system in result["systems"]] == [0, 0.75]
    assert result["systems"][0]["resources"]["cpu_seconds"] > 0


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ([], 2, "at least one system"),
        (["--system", "cat {audio}"], 2, "NAME=VALUE"),
        (["--system", "a=cat 'x"], 2, "cannot be split"),
        (["--system", "a=whisper:"], 2, "name of a model"),
        (["--system", "a=touch ran", "--max", "wer@noise:1=0.3"], 2, "did you mean `noise:10`"),
        (["--system", "a=touch ran", "--timeout", "0"], 2, "above 0"),
        (["--outputs", "a=run/outputs/a"], 2, "would replace it"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(run, arguments, code, message):
    outcome = run("run", "suite", "-o", "run", *arguments)
    assert (outcome.code, message in outcome.err, os.listdir()) == (code, True, ["suite"])


def test_changed_audio_and_foreign_files_are_refused():
    Path("run/outputs").mkdir(parents=True)
    with pytest.raises(mtp.UsageError, match="is not from a run"):
        only_system("touch ran")
    shutil.copy("suite/a.wav", "suite/b.wav")
    with pytest.raises(mtp.DataError, match=r"b\.wav: the file has changed"):
        only_system("touch ran")


def test_a_baseline_must_have_heard_the_same_audio():
    baseline = mtp.run("suite", {"it": lambda audio: SAID}, output="before")
    assert not mtp.run("suite", {"it": lambda audio: "we ship"}, output="run", baseline=baseline)["passed"]
    keep_one_item()
    with pytest.raises(mtp.UsageError, match="other audio"):
        only_system(lambda audio: SAID, baseline=baseline)
