import webvtt
from pyannote.database.util import load_rttm

import mtp_core as mtp
from mtp_core.transcripts.times import clock_text
from tests.benchmarks.harness import corpus, faster, scaling


def long_vtt(path, cues):
    times = [clock_text(n * 2_000_000) for n in range(cues + 1)]
    speech = "so the second batch of frames should be here before the end of week"
    blocks = (f"{n + 1}\n{times[n]} --> {times[n + 1]}\nSpeaker {n % 7}: {speech} {n}.\n" for n in range(cues))
    path.write_text("WEBVTT\n\n" + "\n".join(blocks), newline="\r\n")
    return path


def long_rttm(path, turns):
    path.write_text(
        "".join(f"SPEAKER m{n // 2000} 1 {n % 2000}.25 1.5 <NA> <NA> s{n % 7} <NA> <NA>\n" for n in range(turns))
    )
    return path


def rows(scratch):
    if rttm := corpus("diarization/ami-test/hyp-diaper.rttm"):
        name = "Reading 38,628 RTTM turns (AMI, DiaPer), against pyannote's loader"
        yield faster(name, lambda: mtp.read_transcript(rttm), lambda: load_rttm(rttm), at_least=5)
    vtt = long_vtt(scratch / "zoom.vtt", 20_000)
    name = "Reading 20,000 Zoom cues, against webvtt-py"
    yield faster(name, lambda: mtp.read_transcript(vtt), lambda: webvtt.read(vtt), at_least=1)
    for kind, write in ("vtt", long_vtt), ("rttm", long_rttm):
        files = [write(scratch / f"{size}.{kind}", size) for size in (50, 20_000, 200_000)]
        yield from scaling(f"Reading 200,000 {kind.upper()} spans, against 20,000", "read_transcript", *files)
