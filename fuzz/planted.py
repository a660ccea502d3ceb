"""`python -m fuzz.planted`: plant a bug for each target in a copy of the source, and require its fuzzer to find it."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TESTS_FAILED = 1

# For each target: what the bug is, its file, the right code and the wrong code.
BUGS = {
    "canonical_artifact_schema": (
        "a dangling reference is missed if its id is long",
        "validation/rules/annotated.py",
        "dangling = used - known",
        "dangling = {id_ for id_ in used if len(id_) < 20} - known",
    ),
    "transcript_span_alignment": (
        "the collar is one-sided",
        "metrics/turns.py",
        "reference_times.ravel() - collar_total // 2",
        "reference_times.ravel()",
    ),
    "rttm_diarization_segments": (
        "only ASCII letters of a name are written",
        "transcripts/writers/nist.py",
        "def _text(transcript: Transcript, lines: list[str]) -> str:\n",
        'def _text(transcript, lines):\n    lines = [line.encode("ascii", "ignore").decode() for line in lines]\n',
    ),
    "speaker_profile_lifecycle": (
        "a deletion does not reach through a merge",
        "events/profiles.py",
        "self._changed |= person\n                for profile in person:",
        "self._changed |= person\n                for profile in [id_]:",
    ),
    "capture_source_state_machine": (
        "audio is allowed in a pause",
        "events/capture.py",
        '_needs("capture", "running")',
        '_needs("capture", "running", "paused")',
    ),
    "asr_media_refs": (
        "the address of the media has a shortened hash",
        "transcripts/artifacts.py",
        "/api/media/{origin.sha256}.",
        "/api/media/{origin.sha256[:32]}.",
    ),
    "meeting_notes_grounding": (
        "a claim may drop a negation",
        "notes/checkers/lexical.py",
        "if evidence_negates and not claim_negates:",
        "if False:",
    ),
    "importer_response_shapes": (
        "speech with no duration keeps it",
        "transcripts/artifacts.py",
        "max(milliseconds(end), first + 1)",
        "max(milliseconds(end), first)",
    ),
}


def is_caught(target, file, right, wrong):
    with tempfile.TemporaryDirectory() as scratch:
        for name in "mtp_core", "fuzz", "tests":
            shutil.copytree(ROOT / name, Path(scratch, name))
        for name in "conftest.py", "pyproject.toml":
            shutil.copy(ROOT / name, scratch)
        source = Path(scratch, "mtp_core", file)
        code = source.read_text(encoding="utf-8")
        if code.count(right) != 1:
            sys.exit(f"{file} no longer has `{right}` once; plant the bug anew")
        source.write_text(code.replace(right, wrong), encoding="utf-8")
        command = [sys.executable, "-m", "pytest", "-qx", "--hypothesis-profile=unshrunk", f"fuzz/test_{target}.py"]
        return subprocess.run(command, cwd=scratch, capture_output=True).returncode == TESTS_FAILED


def main():
    missed = 0
    for target, (bug, *change) in BUGS.items():
        started, caught = time.monotonic(), is_caught(target, *change)
        print(f"{target}: {'caught' if caught else 'MISSED'} in {time.monotonic() - started:.0f} s: {bug}", flush=True)
        missed += not caught
    return missed


if __name__ == "__main__":
    sys.exit(main())
