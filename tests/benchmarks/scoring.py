import logging
from statistics import median

import agwer
import jiwer
import meeteval
import spyder
from pyannote.core import Timeline
from pyannote.database.util import load_rttm
from pyannote.metrics.diarization import DiarizationErrorRate
from whisper_normalizer.english import EnglishTextNormalizer

import mtp_core as mtp
from tests.benchmarks.harness import (
    best_times,
    corpus,
    cost,
    cpu_limit,
    faster,
    growth,
    peak,
    process,
    speed_up,
    times_in_turns,
)
from tests.benchmarks.scoring_inputs import copies, meetings, turns, utterances

logging.disable(logging.WARNING)  # meeteval warns of long words on every call.


def diarization(folder, scratch):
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
        "DER, against spy-der",
        lambda: mtp.score(*ours, metrics=["der"]),
        lambda: spyder.DER(*turns),
        at_least=3,
        goal=5,
    )
    yield faster("DER, against pyannote.metrics", lambda: mtp.score(*ours, metrics=["der"]), pyannote, at_least=150)
    for title, count, *target in (
        ("DER, against `spyder`", 1, 0.35, 0.5),
        ("DER of ten copies, against `spyder`", 10, 1, 1.5),
    ):
        copied = list(copies(files, scratch, count))
        yield whole(title, process("mtp", "score", *copied, "--metric", "der"), process("spyder", *copied), *target)


def words(folder, scratch):
    files = folder / "ref.stm", folder / "hyp-amazon.stm"
    ours, segments = [mtp.read_transcript(file) for file in files], [meeteval.io.STM.load(f).to_seglst() for f in files]
    texts = [[" ".join(own["text"]) for own in side.frame.partition_by("recording")] for side in ours]
    for name, peer, theirs, floor, goal in [
        ("wer", "WER, against jiwer", lambda: jiwer.wer(*texts), 1.5, 3),
        ("cer", "CER, against jiwer", lambda: jiwer.cer(*texts), 6, None),
        ("cpwer", "cpWER, against meeteval", lambda: meeteval.wer.cpwer(*segments), 35, 70),
        ("tcpwer", "tcpWER, against meeteval", lambda: meeteval.wer.tcpwer(*segments, collar=5), 20, None),
        ("tcorcwer", "tcORC-WER, against meeteval", lambda: meeteval.wer.tcorcwer(*segments, collar=5), 8, None),
    ]:
        yield faster(
            peer,
            lambda name=name: mtp.score(*ours, metrics=[name], normalize="none"),
            theirs,
            at_least=floor,
            goal=goal,
        )
    yield from strings(texts)
    yield from english(ours, texts)
    for title, count, *target in (
        ("WER, against `jiwer`", 1, 0.35),
        ("WER of ten copies, against `jiwer`", 10, 1.1, 1.5),
    ):
        plain = [scratch / "reference.txt", scratch / "hypothesis.txt"]
        for path, lines in zip(plain, texts, strict=True):
            path.write_text("\n".join(lines * count))
        command = process("mtp", "score", *copies(files, scratch, count), "--metric", "wer", "--normalize", "none")
        yield whole(title, command, process("jiwer", "-r", plain[0], "-h", plain[1]), *target)
    outputs = "--average-out", scratch / "average.json", "--per-reco-out", scratch / "each.json"
    yield whole(
        "cpWER, against `meeteval-wer`",
        process("mtp", "score", *files, "--metric", "cpwer", "--normalize", "none"),
        process("meeteval-wer", "cpwer", "-r", files[0], "-h", files[1], *outputs),
        6,
    )
    yield cpu_limit(
        "Untimed ORC-WER of 11 Earnings-21 calls", process("mtp", "score", *files, "--metric", "orcwer"), 10
    )


def strings(calls):
    def ours(*sides):
        return mtp.score_texts(*sides, normalize="none")["wer"].rate

    short = utterances(" ".join(calls[0]).split(), 10_000)
    for peer, floor in (jiwer, 5), (agwer, 1):
        name = f"WER of 10,000 short strings, against {peer.__name__}"
        yield faster(name, lambda: ours(*short), lambda peer=peer: peer.wer(*short), at_least=floor)
    yield faster("WER of 11 long strings, against agwer", lambda: ours(*calls), lambda: agwer.wer(*calls), at_least=1)
    few = [side[:1_000] for side in short]
    name = "WER of one short pair, 1,000 times, against jiwer"
    yield faster(name, lambda: list(map(ours, *few)), lambda: list(map(jiwer.wer, *few)), at_least=1)


def english(transcripts, texts):
    whisper = EnglishTextNormalizer()
    yield faster(
        "WER with `english`, against Whisper's normaliser with jiwer",
        lambda: mtp.score(*transcripts, metrics=["wer"], normalize="english"),
        lambda: jiwer.wer(*(list(map(whisper, side)) for side in texts)),
        at_least=2,
        goal=4,
    )
    calls = (lambda name=name: mtp.score(*transcripts, normalize=name) for name in ("english", "basic"))
    yield cost("The default metrics with `english`, against `basic`", *best_times(*calls, rounds=3), 2.2, goal=1.5)


def whole(name, ours, theirs, at_least, goal=None):
    mine, peer = map(median, times_in_turns(ours, theirs, rounds=5, patience=20))
    return speed_up(f"{name}; whole processes", mine, peer, at_least, goal)


def scale(scratch):
    def score(files, metrics):
        return f"score(*{list(map(str, files))}, metrics={metrics})"

    corpus_of_turns = turns(scratch, hours=1_000)
    yield peak("DER of 1,000 hours, 1.2 million turns a side; reading included", score(corpus_of_turns, ["der"]), 2000)
    meeting = meetings(scratch, recordings=1, segments=8_000)
    name = "WER and WDER of one 8-hour meeting, 80,000 words; reading included"
    yield peak(name, score(meeting, ["wer", "wder"]), 1000)

    commands = [process("mtp", "score", *meetings(scratch, recordings=1, segments=size)) for size in (1_000, 10_000)]
    name = "The default metrics of a 10-hour meeting, against one hour; whole processes"
    yield growth(name, *best_times(*commands, rounds=3), "s")
    short = meetings(scratch, recordings=10_000, segments=3)
    yield cpu_limit("WER of 10,000 recordings of 30 words", process("mtp", "score", *short, "--metric", "wer"), 10)
    yield cpu_limit("The default metrics of the same recordings", process("mtp", "score", *short), 15)


def review(folder, scratch):
    files = list(map(str, copies(sorted(folder.glob("hyp-*.ctm")), scratch, 31)))
    yield peak("Drawing a review from 200 hours of three systems", f"draw_review({files})", 2000, limit_s=60)


def rows(scratch):
    if folder := corpus("diarization/ami-test"):
        yield from diarization(folder, scratch)
    if folder := corpus("transcripts/earnings21"):
        yield from words(folder, scratch)
    if folder := corpus("transcripts/earnings21-timed"):
        yield from review(folder, scratch)
    yield from scale(scratch)
