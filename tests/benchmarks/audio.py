"""`mtp stress` against audiomentations, which pins an older soxr and so runs from an environment of its own."""

import os
import subprocess
import sys

import numpy as np
import soundfile

from tests.audio.sounds import RATE, snr_db, voice
from tests.benchmarks.harness import Row, peak
from tests.support import ROOT

PEER = os.environ.get("AUDIOMENTATIONS_PYTHON", ROOT / "build/audiomentations/bin/python")
KINDS = ("noise", "music", "babble")
MINUTES = 10

OURS = """
import mtp_core as mtp
def job():
    mtp.stress("talk.wav", "talk.stm", output="ours", conditions={conditions}, **{sounds})
"""
THEIRS = """
import hashlib, os, soundfile
from audiomentations import AddBackgroundNoise
def save(name, samples):
    soundfile.write(f"theirs/{{name}}.wav", samples, 16000, "PCM_16")
    hashlib.file_digest(open(f"theirs/{{name}}.wav", "rb"), "sha256")
def job():
    os.makedirs("theirs", exist_ok=True)
    clean, rate = soundfile.read("talk.wav", dtype="float32")
    save("clean", clean)
    for kind, path in {sounds}.items():
        save(kind, AddBackgroundNoise(path, min_snr_db=10, max_snr_db=10, p=1)(clean, rate))
"""
TIMER = """
import shutil, time
for _ in range(6):
    shutil.rmtree("{output}", ignore_errors=True)
    start = time.process_time()
    job()
    print(time.process_time() - start)
"""


def cpu_seconds(python, code, folder, output):
    printed = subprocess.check_output([python, "-c", code + TIMER.format(output=output)], cwd=folder, text=True)
    return min(map(float, printed.split()))


def write_talk(path, minutes):
    minute = voice(60)
    with soundfile.SoundFile(path, "w", RATE, 1, "PCM_16") as sound:
        for _ in range(minutes):
            sound.write(minute)
    turns = (f"talk 1 speaker{start % 3} {start} {start + 3.6} some words\n" for start in range(0, 60 * minutes, 4))
    path.with_suffix(".stm").write_text("".join(turns))


def rows(scratch):
    write_talk(scratch / "talk.wav", MINUTES)
    for kind in KINDS:
        seconds = cpu_seconds(sys.executable, OURS.format(conditions=[f"{kind}:10"], sounds={}), scratch, "ours")
        speed = 60 * MINUTES / seconds
        name = f"`mtp stress` with generated {kind}, against real time"
        yield Row(name, f"{seconds:.3f} s", f"{60 * MINUTES} s", f"{speed:,.0f}×", "≥ 200×", speed >= 200)

    sounds = {kind: f"{kind}.wav" for kind in KINDS}
    for seed, path in enumerate(sounds.values(), 1):
        soundfile.write(scratch / path, voice(60, pitch_hz=200, seed=seed), RATE)
    conditions = [f"{kind}:10" for kind in KINDS]
    ours = cpu_seconds(sys.executable, OURS.format(conditions=conditions, sounds=sounds), scratch, "ours")
    theirs = cpu_seconds(PEER, THEIRS.format(sounds=sounds), scratch, "theirs")
    clean = soundfile.read(scratch / "talk.wav")[0]
    for mix in "ours/audio/talk__music_10.wav", "theirs/music.wav":
        assert np.isclose(snr_db(clean, soundfile.read(scratch / mix)[0] - clean, slice(None)), 10, atol=0.5)
    name = "`mtp stress` with files of noise, music and babble, against audiomentations"
    yield Row(name, f"{ours:.3f} s", f"{theirs:.3f} s", f"{theirs / ours:.1f}×", "≥ 1×", ours <= theirs)

    write_talk(long := scratch / "long.wav", 120)
    every_kind = "overlap:5+room:0.7+noise:10+music:10+babble:10+clipping:5+telephone+loss:10"
    call = f"stress({str(long)!r}, {str(long.with_suffix('.stm'))!r}, output={str(scratch / 'long')!r}, "
    yield peak(
        "`mtp stress` on two hours, through every kind of condition", f"{call}conditions=[{every_kind!r}])", 1000
    )
