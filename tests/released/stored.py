"""Has the importable mtp write one file of each kind, from the project's fixtures."""

import errno
import json
import os
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import mtp_core as mtp
from mtp_fixtures import FOLDER, MOCK_MANIFEST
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
}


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
    arguments = [sys.executable, "-m", "mtp_cli", *command.split()]
    done = subprocess.run(arguments, cwd=folder, env=os.environ | PROVIDER_ENVIRONMENT, capture_output=True)
    # These two are meant to find faults.
    if done.returncode != 0 and name not in ("validation", "fill"):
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
