"""The conventions of NIST's formats, with sclite and md-eval as the peers."""

import random
import re
import shutil
import subprocess
from itertools import product

import pytest
from rapidfuzz.distance import Levenshtein

import mtp_core as mtp
from mtp_core.metrics import alternatives
from mtp_core.metrics.alternatives import Alternative, best_alternatives
from mtp_core.transcripts.writers import losses
from tests.support import load
from tests.transcripts.samples import read, spans

needs_sctk = pytest.mark.skipif(not shutil.which("sctk"), reason="NIST's sctk, a Debian package, is not installed")

IGNORE = "IGNORE_TIME_SEGMENT_IN_SCORING"
TAGS = {"{": "<ALT_BEGIN>", "/": "<ALT>", "}": "<ALT_END>"}


def stm(words):
    return f"m A ann 0 99 {words}\n"


def ctm(words, channel="A", start=0):
    """A word each second. Alternations are written as in STM."""
    lines = []
    for second, word in enumerate(words.split(), start):
        if word in TAGS:
            lines.append(f"m {channel} * * {TAGS[word]}\n")
        else:
            lines.append(f"m {channel} {second}.1 0.5 {word}\n")
    return "".join(lines)


def score(reference, hypothesis, **options):
    as_in_sclite = {"normalize": "basic", "hypothesis_alternatives": True}
    return mtp.score(read(reference, "m.stm"), read(hypothesis), **as_in_sclite | options)


def counts(scores, metric="wer"):
    return scores[metric].errors, scores[metric].total


def sctk(folder, reference, hypothesis, command):
    (folder / "ref").write_text(reference)
    (folder / "hyp").write_text(hypothesis)
    return subprocess.run(["sctk", *command.split()], cwd=folder, capture_output=True, text=True, check=True).stdout


TWO_CHANNELS = f"m A ann 0 3 hi all\nm A x 3 9 {IGNORE}\nm B bo 4 8 we ship\n"
WORD_CASES = [
    (stm("we { um / uh } go"), ctm("we uh go"), False, (0, 3)),
    (stm("we {um/uh} go"), ctm("we go"), False, (1, 3)),
    (stm("we { um / uh / @ } go"), ctm("we go"), False, (0, 2)),
    (stm("we { um / uh / @ } go"), ctm("we so go"), False, (1, 2)),
    (stm("{ c / a b } go"), ctm("a go"), False, (1, 3)),
    (stm("we { a b / { c / d } e f } go"), ctm("we d e f go"), False, (0, 5)),
    (stm("{ a / } and/or {laugh}"), ctm("and/or laugh"), False, (1, 3)),
    (stm("we ship it"), ctm("we { sheep / ship } it"), False, (0, 3)),
    (stm("we go"), ctm("we { so / @ } go"), False, (0, 2)),
    (stm("we { a / b } go"), ctm("we { c / b } go"), False, (0, 3)),
    (stm("we (um) go"), ctm("we go"), False, (1, 3)),
    (stm("we (um) go (to-)"), ctm("we go"), True, (0, 4)),
    (stm("we (um) go"), ctm("we um go"), True, (0, 3)),
    (stm("we (um) go"), ctm("we so go"), True, (1, 3)),
    (stm("we (um) a go"), ctm("we x go"), True, (1, 4)),
    (stm("we (um uh) go"), ctm("we go"), True, (2, 4)),
    (stm("we { (um) a / b } go"), ctm("we a go"), True, (0, 4)),
    (stm("we um go"), ctm("we (um) go"), True, (0, 3)),
    (TWO_CHANNELS, ctm("hi all") + ctm("we ship", "B", 4), False, (0, 4)),
    (TWO_CHANNELS, ctm("hi all") + ctm("echo echo", "A", 4) + ctm("we ship", "B", 4), False, (0, 4)),
    (TWO_CHANNELS, ctm("hi all") + ctm("we ship", "A", 4) + ctm("we ship", "B", 4), False, (0, 4)),
    (f"m A ann 0 2 hi (um)\nm A x 2 9 {IGNORE}\n", ctm("hi") + ctm("{ a / b } c", start=3), True, (0, 2)),
]


@pytest.mark.parametrize(("reference", "hypothesis", "optional_words", "wanted"), WORD_CASES)
def test_word_errors(reference, hypothesis, optional_words, wanted):
    scores = score(
        reference, hypothesis, metrics=["wer", "cer", "orcwer"], optional_words=optional_words, cross_check=True
    )
    assert counts(scores) == counts(scores, "orcwer") == wanted
    assert [check["status"] for check in scores.cross_check] == ["agrees", "agrees"]


@needs_sctk
@pytest.mark.parametrize(("reference", "hypothesis", "optional_words", "wanted"), WORD_CASES)
def test_sclite_counts_the_same(tmp_path, reference, hypothesis, optional_words, wanted):
    command = "sclite -r ref stm -h hyp ctm -o rsum stdout"
    if optional_words:
        command += " -D"
    row = re.search(r"\| Sum .*", sctk(tmp_path, reference, hypothesis, command))[0]
    _, total, _, _, _, _, errors, _ = map(int, re.findall(r"\d+", row))
    assert (errors, total) == wanted


@pytest.mark.parametrize("cells_kept", [1, 2**22])
def test_no_other_choice_has_fewer_errors(monkeypatch, cells_kept):
    monkeypatch.setattr(alternatives, "_CELLS_KEPT", cells_kept)
    chance = random.Random(0)

    def side():
        return [
            [Alternative(chance.choices(range(3), k=chance.randrange(4))) for _ in range(chance.randint(1, 2))]
            for _ in range(chance.randrange(6))
        ]

    def tokens(alternatives):
        return [token for alternative in alternatives for token in alternative.tokens]

    for _ in range(300):
        sides = side(), side()
        taken = [map(list.__getitem__, *pair) for pair in zip(sides, best_alternatives(*sides), strict=True)]
        every_pair = product(*([tokens(way) for way in product(*own)] for own in sides))
        assert Levenshtein.distance(*map(tokens, taken)) == min(Levenshtein.distance(*pair) for pair in every_pair)


def test_simultaneous_speech_does_not_mislead_the_choice():
    reference = "m 1 ann 0 9 we { could / can } (um) ship\nm 1 bo 1 2 that is very good news\n"
    hypothesis = "m 1 b 0 2 that is very good news\nm 1 a 1 9 we can um ship\n"
    scores = score(reference, hypothesis, optional_words=True)
    assert counts(scores, "cpwer") == counts(scores, "tcpwer") == (0, 9)


@pytest.mark.parametrize("normalize", ["english", "whisper_english"])
@pytest.mark.parametrize("heard", ["pay twenty five dollars now", "pay 30 now"])
def test_an_alternative_may_be_part_of_a_phrase_that_the_normaliser_joins(normalize, heard):
    reference = stm("pay { @ / twenty five / thirty } { dollars / @ } now")
    assert score(reference, stm(heard), metrics=["wer"], normalize=normalize)["wer"].errors == 0


def test_an_optional_word_of_the_hypothesis_does_not_raise_the_total():
    assert counts(score(stm("we go"), ctm("we (um) go"), optional_words=True)) == (0, 2)


def test_the_option_is_recorded_only_when_used_and_verifies(run, tmp_path):
    (tmp_path / "ref.stm").write_text(stm("we (um) go"))
    (tmp_path / "hyp.ctm").write_text(ctm("we go"))
    for flags, errors in ([], 1), (["--optional-words"], 0):
        assert run("score", "ref.stm", "hyp.ctm", "--normalize", "basic", *flags, "-o", "result.json").code == 0
        (system,) = load(tmp_path / "result.json")["systems"]
        assert system["metrics"]["wer"]["errors"] == errors
        assert ("optional_words" in system["metrics"]["wer"]["signature"]) == bool(flags)
        assert ("optional_words" in system["recipe"]["options"]) == bool(flags)
        assert run("verify", "result.json").code == 0


def test_a_mixed_hypothesis_loses_only_words_that_no_channel_scores():
    hypothesis = "m 1 a 0 3 hi all\nm 1 b 4 8 we ship\nm 1 a 8 9 noise\n"
    assert counts(score(TWO_CHANNELS, hypothesis)) == (0, 4)
    assert counts(score(TWO_CHANNELS, hypothesis), "der") == (0, 7)


def test_several_channels_get_a_warning():
    def rules(*sides):
        return [finding.rule for finding in score(*sides, metrics=["wer"]).findings]

    assert rules(TWO_CHANNELS, ctm("hi all")) == ["nist-convention"]
    assert rules(stm("hi all"), ctm("hi all")) == []


def test_stm_keeps_alternations_and_channels_and_other_formats_say_that_they_do_not():
    transcript = read(TWO_CHANNELS.replace("hi all", "{ @ / hi / hello } all"))
    assert spans(transcript)[0][3] == "hi all"
    written = mtp.format_transcript(transcript, "stm").decode()
    assert counts(score(written, ctm("hello all x y z") + ctm("we ship", "B", 4))) == (1, 4)
    assert losses(transcript, "stm") == []
    assert len(losses(transcript, "parquet")) == 2
    literal = read([{"start": 0, "end": 1, "text": "{ a / b"}])
    assert spans(read(mtp.format_transcript(literal, "stm"))) == spans(literal)


def test_other_alternatives_are_another_reference():
    assert len({score(stm(f"{{ a / {word} }}"), ctm("a")).reference_digest for word in "bc"}) == 2


def test_ctm_types_and_speakers():
    lines = ["we 0.9 lex ann", "[cough] NA non-lex null", "um 1 fp ann", "si NA for-lex bo", "go NA lex <NA>"]
    transcript = read("".join(f"m 1 {second} 1 {line}\n" for second, line in enumerate(lines)))
    assert spans(transcript) == [("ann", 0, 3000, "we um"), ("bo", 3000, 4000, "si"), (None, 4000, 5000, "go")]
    assert [(finding.rule, finding.line) for finding in transcript.findings] == [("nist-convention", 2)]


@pytest.mark.parametrize(
    ("content", "line"),
    [(stm("a { b / c"), 1), (stm("{ / " * 30), 1), (ctm("a { b / c"), 2), (ctm("a b }"), 3), (ctm("a { b { c }"), 4)],
)
def test_a_broken_alternation_is_damage(content, line):
    with pytest.raises(mtp.InvalidInput) as caught:
        read(content)
    assert [finding.line for finding in caught.value.findings] == [line]


def rttm(*turns):
    lines = []
    for speaker, channel, start, duration in turns:
        kind = "SPEAKER"
        if speaker == "<NA>":
            kind = "NOSCORE"
        lines.append(f"{kind} m {channel} {start} {duration} <NA> <NA> {speaker} <NA> <NA>\n")
    return "".join(lines)


def diarization(reference, hypothesis):
    return mtp.score(read(reference), read(hypothesis), metrics=["der"])


def md_eval(folder, reference, hypothesis):
    report = sctk(folder, reference, hypothesis, "md-eval -r ref -s hyp")
    return float(re.search(r"DIARIZATION ERROR = +([\d.]+)", report)[1]) / 100


TIME_CASES = [
    (rttm(("ann", 1, 0, 10), ("<NA>", 1, 10, 10)), rttm(("a", 1, 0, 20)), 0),
    (rttm(("ann", 1, 0, 10), ("bo", 1, 10, 10), ("<NA>", 1, 2, 10)), rttm(("a", 1, 0, 20)), 0.2),
    (rttm(("ann", 1, 0, 5), ("<NA>", 1, 5, 10), ("bo", 2, 5, 5)), rttm(("a", 1, 0, 5), ("b", 2, 5, 4)), 0.1),
]


@pytest.mark.parametrize(("reference", "hypothesis", "rate"), TIME_CASES)
def test_noscore_takes_its_time_out_and_survives_writing(reference, hypothesis, rate):
    assert diarization(reference, hypothesis)["der"].rate == pytest.approx(rate)
    written = mtp.format_transcript(read(reference), "rttm")
    assert diarization(written, hypothesis)["der"].rate == pytest.approx(rate)


@needs_sctk
@pytest.mark.parametrize(("reference", "hypothesis", "rate"), TIME_CASES)
def test_md_eval_gives_the_same(tmp_path, reference, hypothesis, rate):
    assert md_eval(tmp_path, reference, hypothesis) == pytest.approx(rate)


@needs_sctk
@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        (rttm(("ann", 1, 0, 5), ("bo", 2, 5, 5)), rttm(("a", 1, 0, 5), ("a", 2, 5, 5))),
        (rttm(("ann", 1, 0, 9)) + "NON-LEX m 1 4 1 <NA> laugh ann <NA> <NA>\n", rttm(("a", 1, 0, 4), ("a", 1, 5, 4))),
    ],
)
def test_where_md_eval_differs_there_is_a_warning(tmp_path, reference, hypothesis):
    scores = diarization(reference, hypothesis)
    assert scores["der"].rate > md_eval(tmp_path, reference, hypothesis) == 0
    assert [finding.rule for finding in scores.findings] == ["nist-convention"]
