import logging
import random

import jiwer
import meeteval
import spyder
from pyannote.core import Timeline
from pyannote.database.util import load_rttm
from pyannote.metrics.diarization import DiarizationErrorRate

import mtp_core as mtp
from tests.benchmarks.harness import Row, best_times, corpus, faster, peak, process

logging.disable(logging.WARNING)  # meeteval warns of long words on every call.


def diarization(folder):
    files = folder / "ref.rttm", folder / "hyp-vbx.rttm"
    ours, annotations = [mtp.read_transcript(file) for file in files], [load_rttm(file) for file in files]
    turns = [
        {
            id_: [(who, turn.start, turn.end) for turn, _, who in own.itertracks(yield_label=True)]
            for id_, own in side.items()
        }
        for side in annotations
    ]

    def pyannote():
        metric = DiarizationErrorRate()
        for id_, reference in annotations[0].items():
            hypothesis = annotations[1][id_]
            everything = (reference.get_timeline() | hypothesis.get_timeline()).extent()
            metric(reference, hypothesis, uem=Timeline([everything]))

    yield faster(
        "DER, against spy-der", lambda: mtp.score(*ours, metrics=["der"]), lambda: spyder.DER(*turns), at_least=2
    )
    yield faster("DER, against pyannote.metrics", lambda: mtp.score(*ours, metrics=["der"]), pyannote, at_least=100)
    yield whole("DER, against `spyder`", process("mtp", "score", *files, "--metric", "der"), process("spyder", *files))


def words(folder, scratch):
    files = folder / "ref.stm", folder / "hyp-amazon.stm"
    ours, segments = [mtp.read_transcript(file) for file in files], [meeteval.io.STM.load(f).to_seglst() for f in files]
    texts = [[" ".join(own["text"]) for own in side.frame.partition_by("recording")] for side in ours]
    for name, peer, theirs, target in [
        ("wer", "WER, against jiwer", lambda: jiwer.wer(*texts), 1.5),
        ("cer", "CER, against jiwer", lambda: jiwer.cer(*texts), 5),
        ("cpwer", "cpWER, against meeteval", lambda: meeteval.wer.cpwer(*segments), 30),
        ("tcpwer", "tcpWER, against meeteval", lambda: meeteval.wer.tcpwer(*segments, collar=5), 10),
        ("tcorcwer", "tcORC-WER, against meeteval", lambda: meeteval.wer.tcorcwer(*segments, collar=5), 1),
    ]:
        yield faster(
            peer, lambda name=name: mtp.score(*ours, metrics=[name], normalize="none"), theirs, at_least=target
        )
    plain = [scratch / "reference.txt", scratch / "hypothesis.txt"]
    for path, lines in zip(plain, texts, strict=True):
        path.write_text("\n".join(lines))
    outputs = "--average-out", scratch / "average.json", "--per-reco-out", scratch / "each.json"
    for name, title, theirs in [
        ("wer", "WER, against `jiwer`", process("jiwer", "-r", plain[0], "-h", plain[1])),
        (
            "cpwer",
            "cpWER, against `meeteval-wer`",
            process("meeteval-wer", "cpwer", "-r", files[0], "-h", files[1], *outputs),
        ),
    ]:
        yield whole(title, process("mtp", "score", *files, "--metric", name, "--normalize", "none"), theirs)


def whole(name, ours, theirs):
    mine, peer = best_times(ours, theirs)
    return Row(f"{name}; whole processes", f"{mine:.3f} s", f"{peer:.3f} s", f"{peer / mine:.1f}×", "", True)


def scale(scratch):
    dice = random.Random(0)
    turns = [scratch / "reference.rttm", scratch / "hypothesis.rttm"]
    for path in turns:
        with path.open("w") as file:
            for n in range(1_000 * 1_200):
                times = f"{n % 1200 * 3 + dice.random():.3f} {1 + 3 * dice.random():.3f}"
                file.write(f"SPEAKER m{n // 1200} 1 {times} <NA> <NA> s{dice.randrange(6)} <NA> <NA>\n")
    yield peak(
        "DER of 1,000 hours, 1.2 million turns a side; reading included",
        f"score(*{list(map(str, turns))}, metrics=['der'])",
        2000,
    )
    vocabulary = range(1, 10_000)
    said = dice.choices(vocabulary, [1 / rank for rank in vocabulary], k=80_000)
    meeting = [scratch / "reference.stm", scratch / "hypothesis.stm"]
    for path, wrong in zip(meeting, (0, 0.15), strict=True):
        heard = [f"w{dice.choice(said) if dice.random() < wrong else word}" for word in said]
        lines = (
            f"m 1 s{dice.randrange(6)} {n * 0.36:.2f} {n * 0.36 + 3:.2f} {' '.join(heard[n : n + 10])}\n"
            for n in range(0, 80_000, 10)
        )
        path.write_text("".join(lines))
    yield peak(
        "WER and WDER of one 8-hour meeting, 80,000 words; reading included",
        f"score(*{list(map(str, meeting))}, metrics=['wer', 'wder'])",
        1000,
    )


def rows(scratch):
    if folder := corpus("diarization/ami-test"):
        yield from diarization(folder)
    if folder := corpus("transcripts/earnings21"):
        yield from words(folder, scratch)
    yield from scale(scratch)
