"""`basic` and `whisper_english`."""

import itertools

import pytest

import mtp_core as mtp
from mtp_core.metrics.normalizers import basic, whisper_english
from tests.support import SHARED, needs_shared


def test_basic_keeps_the_marks_that_change_a_number():
    numbers = """25 2.5 -25 -2.5 .25 2/5 2:5 2-5 25% 25‰ -25% $25 -$25 2,500 2.500 2'5 2½ 21/2 2⁵ 2⁻⁵ 2.5.1 251 ٢٫٥ ٢٥
        2%-5% 2%5% 2e-5 2e5""".split()
    assert [(a, b) for a, b in itertools.combinations(numbers, 2) if basic(f"is {a}.") == basic(f"is {b}.")] == []


@pytest.mark.parametrize(
    "spellings",
    [
        ("25", "25.", "(25),", "“25”", "--25", "—25", "...25", "- 25", "#25", "２５", "\u200e25"),
        ("2.5", "2,5", "2·5", "2.5."),
        ("0.5", ".5", "(.5)"),
        ("-8", "−8", "–8", "(-8)", "－8", "\u200e-8"),
        ("-$8", "$-8", "−$8"),
        ("1234567", "1,234,567", "12,34,567", "1.234.567", "1'234'567"),
        ("1234.5", "1,234.5", "1.234,5"),
        ("5-10", "5–10"),
        ("5%", "5 %", "5\u00a0%", "5％"),
        ("1/2", "½"),
        ("covid19", "COVID-19"),
        ("no5", "No.5"),
        ("10year", "10-year"),
        ("cooperate", "co\u00adoperate"),
        ("iyi", "İyi", "İYİ", "I\u0307yi"),
        ("ışık", "Işık", "IŞIK"),
        ("ırmak", "Irmak"),
        ("it is", "IT IS"),
        ("strasse", "Straße"),
        ("温度-8度", "温度−8度。"),
    ],
)
def test_basic_forgives_the_other_marks_and_case(spellings):
    assert len({tuple(basic(text).split()) for text in spellings}) == 1


@pytest.mark.parametrize(("one", "other"), [("sınır", "sinir"), ("ılık", "ilik"), ("温度-8度", "温度8度")])
def test_basic_keeps_different_words_apart(one, other):
    assert basic(one) != basic(other)


@pytest.mark.parametrize("metric", ["wer", "cpwer", "tcpwer"])
def test_basic_joins_a_number_that_is_timed_in_parts(metric):
    def side(*words):
        row = {"session_id": "call", "speaker": "A"}
        return [row | {"start_time": n, "end_time": n + 1, "words": word} for n, word in enumerate(words)]

    score = mtp.score(side("up 1,002.5%", "now"), side("up", "1", ",002", ".5", "%", "now"), metrics=[metric])[metric]
    assert (score.errors, score.total) == (0, 3)


@pytest.mark.parametrize(
    ("text", "openais"),
    [
        ("The root cause, kinda sorta, I dunno", "the root cause kinda sorta i dunno"),
        ("We're gonna pay twenty-five dollars", "we are going to pay $25"),
        ("a (b [c) d] e", "a b e"),
        ("so [background\nnoise] we ship", "so we ship"),
        ("archaeology", "archeology</span>"),
    ],
)
def test_whisper_english_gives_what_openais_gives(text, openais):
    assert whisper_english(text).split() == openais.split()


def test_whisper_english_keeps_the_speech_between_distant_brackets():
    assert whisper_english("a < b\n" + "we ship\n" * 50 + ">> yes").count("we ship") == 50


@needs_shared
def test_english_forgives_style_in_a_real_call():
    folder = SHARED / "data/transcripts/earnings21-raw"
    sides = folder / "ref.txt", folder / "hyp-rev-kaldi.ctm"
    plain, forgiving = (mtp.score(*sides, metrics=["wer"], normalize=name) for name in ("basic", "english"))
    assert forgiving["wer"].rate < 0.75 * plain["wer"].rate
