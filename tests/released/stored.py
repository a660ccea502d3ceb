"""Has the importable mtp write one file of each kind, from the project's fixtures."""

import errno
import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import mtp_core as mtp
from mtp_fixtures import FOLDER, MOCK_MANIFEST
from tests.audio.sounds import write_voice
from tests.judging.provider import Provider, verdict

# A journal's keys hold the endpoint, so the mock provider has to be at the same address in every run.
PORT = 18_417
PROVIDER_ENVIRONMENT = {
    "OPENAI_BASE_URL": f"http://127.0.0.1:{PORT}/v1",
    "OPENAI_API_KEY": "mock-key",
    "NO_PROXY": "127.0.0.1",
    "no_proxy": "127.0.0.1",
}
PRINTED = "printed.json"

_JUDGE = "--engine openai --model mock --concurrency 1 --price input=1 --price output=4 --format json"
_ONE_TEXT = "judge meeting/notes.md --transcript meeting/ref.stm --golden-notes meeting/golden_notes.md"
_SYSTEMS = "score set/reference set/acme set/other"
_METRICS = "wer cer sa_wer cpwer tcpwer orcwer tcorcwer wder der jer speaker_attribution_accuracy".split()
_NOTES = "--transcript meeting/ref.stm --reference meeting/golden_notes.md"
_FORMATS = {"artifact": "json", "seglst": "json"} | {name: name for name in "rttm stm vtt srt csv parquet".split()}

# In order. Each command writes only below `out/NAME`, where the JSON that it prints is kept too.
COMMANDS = {
    "report": "report bundle/manifest.json -o out/report --min-score 0.5 --require-verified",
    "mock_report": "report mock/manifest.json -o out/mock_report",
    "verification": "verify out/report --format json",
    "validation": "validate bundle/manifest.json bundle/stale.json mock/manifest.json --format json",
    "fill": "fill bundle/stale.json --dry-run --format json",
    **{name: f"import meeting/zoom.vtt --to {name} -o out/{name}/launch.{end}" for name, end in _FORMATS.items()},
    "score": f"{_SYSTEMS} --max wer=0.5 --min speaker_attribution_accuracy=0.5 -o out/score/result.json",
    "every_metric": f"{_SYSTEMS} --metric {' --metric '.join(_METRICS)} --explain -o out/every_metric/result.json",
    "pairs": "score --pairs set/pairs.csv --collar-total 0.5 --max der=0.9 -o out/pairs/result.json",
    "notes": f"notes meeting/notes.md {_NOTES} --max hallucination_rate=0.9 -o out/notes/result.json",
    "notes_comparison": f"notes meeting/notes.md meeting/golden_notes.md {_NOTES} -o out/notes_comparison/result.json",
    "judge_plan": f"{_ONE_TEXT} {_JUDGE} --dry-run",
    "judge": f"{_ONE_TEXT} {_JUDGE} --repeats 2 --min-score 50 -o out/judge",
    "judge_comparison": f"judge cases.jsonl {_JUDGE} --metrics builtin:transcript -o out/judge_comparison",
    "calibration": "calibrate labels.jsonl --format json",
    "qoe": "qoe measure/acmeConstantBandwidth_1_16_1 -o out/qoe/result.json --format json",
    "av": "measure av --truth measure/faces_truth.csv --predictions measure/faces_predicted.csv"
    " --truth measure/frames_truth.csv --predictions measure/frames_predicted.csv --format json",
    "latency": "measure latency measure/events.csv --format json",
    "voice": "measure voice measure/trials.csv --threshold 0.5 --format json",
    "qa": "qa logs/capture.jsonl logs/speakers.jsonl --surface zoom --format json",
    "adversarial_cases": "adversarial generate -o out/adversarial_cases",
    "adversarial": "adversarial check out/adversarial_cases bundle/adversarial/outputs --format json",
    "dataset_list": "dataset list --format json",
    "dataset": "dataset prepare qmsum --source qmsum -o out/dataset",
    "dataset_score": "dataset score out/dataset answers.jsonl --provider-mode acme --format json",
    "keywords": f"{_SYSTEMS} --keywords names.txt --normalize english --explain -o out/keywords/result.json",
    "changes": "compare out/score/result.json out/every_metric/result.json --format json",
    "history": "history out/score/result.json out/every_metric/result.json --format json",
    "planted": "calibrate --plant meeting/golden_notes.md --transcript meeting/ref.stm --format json",
    "webrtc": "qoe call.jsonl -o out/webrtc/result.json --format json",
    "synth": "synth script.txt -o out/synth",
    "suite": "stress calls --reference calls.stm --condition noise:20 --condition telephone -o out/suite",
    "run": "run out/suite --system 'acme=sh acme.sh {audio}' --system 'other=sh other.sh {audio}' --max wer=0.6"
    " -o out/run",
    "failed_run": "run out/suite --system 'flaky=sh flaky.sh {audio}' -o out/failed_run",
    "paired": "measure latency bundle/measurements/events.csv --format json",
    "scoped": "init out/scoped --from out/run out/notes/result.json out/webrtc/result.json out/paired/printed.json",
    "signed": "report out/scoped/manifest.json -o out/signed --require-verified --max wer=0.5 --sign key.pem",
    "signed_verification": "verify out/signed --key public.pem --format json",
}
_FIND_FAULTS = ("validation", "fill", "failed_run")


class PinnedProvider(Provider):
    def __init__(self):
        super().__init__()
        self.play = lambda prompt: verdict(60 + len(prompt) % 40)

    def server_bind(self):
        """Waits for another test run on this machine to give up the port."""
        self.server_address = ("127.0.0.1", PORT)
        for _ in range(600):
            try:
                return super().server_bind()
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
                time.sleep(0.1)
        raise TimeoutError(f"the mock provider needs port {PORT}, which is in use")


def write_archive(archive, folder):
    """Runs the commands in a new folder, which it removes again, and returns each with its exit code."""
    folder.mkdir()
    try:
        _write_inputs(folder)
        with PinnedProvider():
            runs = {name: _run(name, command, folder) for name, command in COMMANDS.items()}
        (folder / "key.pem").unlink()
        with tarfile.open(archive, "w:xz") as tar:
            for file in sorted(filter(Path.is_file, folder.rglob("*"))):
                entry = tarfile.TarInfo(file.relative_to(folder).as_posix())
                entry.size = file.stat().st_size
                with file.open("rb") as content:
                    tar.addfile(entry, content)
    finally:
        shutil.rmtree(folder)
    return runs


def _run(name, command, folder):
    arguments = [sys.executable, "-m", "mtp_cli", *shlex.split(command)]
    done = subprocess.run(arguments, cwd=folder, env=os.environ | PROVIDER_ENVIRONMENT, capture_output=True)
    if done.returncode != 0 and name not in _FIND_FAULTS:
        raise RuntimeError(f"mtp {command}: {done.stdout.decode()}{done.stderr.decode()}")
    keep_printed(folder / "out" / name, command, done.stdout.decode())
    return {"command": command, "exit_code": done.returncode}


def keep_printed(output, command, printed):
    if "--format json" in command and printed:
        output.mkdir(parents=True, exist_ok=True)
        (output / PRINTED).write_text(printed, encoding="utf-8")


def _write_inputs(folder):
    for name in ("meeting", "measure", "logs"):
        shutil.copytree(FOLDER / name, folder / name)
    manifest = json.loads(mtp.init_bundle(folder / "bundle", example=True).read_text(encoding="utf-8"))
    manifest["metrics"]["wer"] = 0.5
    _write_rows(folder / "bundle/stale.json", manifest)
    _copy(MOCK_MANIFEST, folder / "mock/manifest.json")
    _write_test_set(folder)
    _write_labelled_data(folder)
    _write_products(folder)
    _write_call(folder / "call.jsonl")
    write_keys(folder)
    (folder / "names.txt").write_text("Omar\npayment tests\n", encoding="utf-8")
    (folder / "script.txt").write_text("Maya: Ready?\nTom: Yes.\n", encoding="utf-8")


def write_keys(folder):
    """The same throwaway key each time, so that the archive need not hold it."""
    key, pem = Ed25519PrivateKey.from_private_bytes(bytes(32)), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    (folder / "key.pem").write_bytes(private)
    (folder / "public.pem").write_bytes(public)


def _write_products(folder):
    """Two short calls, and products that know them by name."""
    said = {"monday": "the tests still fail", "friday": "we ship the build"}
    for seed, name in enumerate(said):
        write_voice(folder / f"calls/{name}.wav", 1.2, seed=seed)
    lines = [f"{name} 1 Ann 0.1 1.1 {words}\n" for name, words in said.items()]
    (folder / "calls.stm").write_text("".join(lines), encoding="utf-8")
    answer = """\
case "$1" in *monday*) words="{monday}";; *) words="{friday}";; esac
case "$1" in *noise*) words="$words now";; *telephone*) words="so $words"; {on_telephone};; esac
printf 'WEBVTT\\n\\n00:00.100 --> 00:01.000\\n<v Ann>%s\\n' "$words"
"""
    products = {
        "acme": {"monday": "the test still fail", "friday": "we ship the build", "on_telephone": "true"},
        "other": {"monday": "the test will fail", "friday": "we skip the build", "on_telephone": "true"},
        "flaky": said | {"on_telephone": "echo out of memory >&2; exit 3"},
    }
    for name, behaviour in products.items():
        (folder / f"{name}.sh").write_text(answer.format(**behaviour), encoding="utf-8")


def _write_call(path):
    def sample(second):
        stream = {"id": "I", "type": "inbound-rtp", "kind": "audio", "ssrc": 1, "jitter": 0.004}
        per_second = {"packetsReceived": 49, "packetsLost": 1, "bytesReceived": 4000, "totalSamplesReceived": 48000}
        counters = {name: count * second for name, count in (per_second | {"concealedSamples": 960}).items()}
        return [stream | counters | {"timestamp": 1_772_445_600_000 + 1000 * second}]

    _write_rows(path, *map(sample, range(20)))


def _write_test_set(folder):
    meetings = {
        "launch": ("meeting/ref.stm", "meeting/zoom.vtt", "meeting/zoom.vtt", "low"),
        "review": (
            "bundle/meeting/reference.stm",
            "bundle/meeting/product.vtt",
            "bundle/baselines/open_source.vtt",
            "high",
        ),
    }
    pairs, cases = ["meeting,system,reference,hypothesis,noise"], []
    for meeting, (reference, acme, other, noise) in meetings.items():
        truth = f"reference/{meeting}.vtt"
        mtp.write_transcript(mtp.read_transcript(folder / reference), folder / "set" / truth)
        for system, source in ("acme", acme), ("other", other):
            output = f"{system}/{meeting}.vtt"
            _copy(folder / source, folder / "set" / output)
            pairs.append(f"{meeting},{system},{truth},{output},{noise}")
            cases.append({"meeting": meeting, "system": system, "summary": f"set/{output}", "transcript": reference})
    (folder / "set/pairs.csv").write_text("\n".join(pairs) + "\n", encoding="utf-8")
    _write_rows(folder / "cases.jsonl", *cases)


def _write_labelled_data(folder):
    turns = ["The payment tests still fail.", "The venue costs four thousand euros.", "I will send the budget."]
    claims = {
        "The payment tests fail.": True,
        "The venue costs 4,000 euros.": True,
        "A cost estimate will follow.": True,
        "The venue costs 5,000 euros.": False,
        "The launch is on Friday.": False,
    }
    labels = [{"source": " ".join(turns), "claim": claim, "faithful": label} for claim, label in claims.items()]
    _write_rows(folder / "labels.jsonl", *labels)
    meeting = {
        "meeting_transcripts": [{"speaker": "Mina", "content": turn} for turn in turns],
        "general_query_list": [{"query": "Summarize.", "answer": "Tests and costs."}],
        "specific_query_list": [{"query": "What costs?", "answer": "The venue.", "relevant_text_span": [["1", "1"]]}],
        "topic_list": [{"topic": "Venue cost", "relevant_text_span": [["1", "1"]]}],
    }
    _write_rows(folder / "qmsum/data/ALL/test/ES1.json", meeting)
    answer = {
        "summary": "The payment tests fail. The launch is on Friday.",
        "answers": ["The venue."],
        "quotes": ["tests still fail"],
        "topics": ["Cost of the venue"],
        "action_items": ["Send the budget"],
    }
    ids = ["qmsum-p0-ES1-general-0", "qmsum-p0-ES1-specific-0"]
    _write_rows(folder / "answers.jsonl", *(answer | {"id": id_} for id_ in ids))


def _copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def _write_rows(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
