import pytest

import mtp_core as mtp
from elizaos_meeting_transcription_proof import meeting_scoring
from tests.scoring.meetings import scored, seglst
from tests.support import SHARED, load, needs_shared, shared_cases

REFERENCE = [("A", 0, 4, "we ship on friday"), ("B", 1, 2, "sounds good"), ("A", 5, 7, "any questions")]
HYPOTHESIS = [("x", 0.5, 1.5, "sounds good"), ("y", 0.6, 4, "we ship on friday"), ("x", 5, 7, "any question")]


@pytest.mark.parametrize(
    ("metric", "errors"), [("wer", 5), ("cpwer", 4), ("tcpwer", 4), ("orcwer", 1), ("tcorcwer", 1), ("sa_wer", 16)]
)
def test_one_meeting_by_every_word_metric(metric, errors):
    score = scored(REFERENCE, HYPOTHESIS, metric)
    assert (score.errors, score.total, score.rate) == (errors, 8, errors / 8)


@pytest.mark.parametrize(("time", "errors"), [(5.99, 0), (6, 2)])
@pytest.mark.parametrize("metric", ["tcpwer", "tcorcwer"])
def test_the_word_collar_is_strict(metric, time, errors):
    assert scored([("A", 0, 1, "a")], [("x", time, time, "a")], metric).errors == errors


@pytest.mark.parametrize(
    ("reference", "hypothesis", "options", "counts"),
    [
        ([("A", 0, 10), ("B", 10, 20)], [("x", 0, 10.4), ("y", 10.4, 20)], {"collar_total_s": 0.5}, (0.15, 19)),
        ([("A", 0, 10), ("A", 5, 15)], [("x", 0, 15)], {}, (0, 15)),
        ([("A", 0, 15)], [("x", 0, 10), ("x", 5, 15)], {}, (0, 15)),
        ([("A", 0, 10), ("A", 5, 15)], [("x", 0, 5)], {"skip_overlap": True}, (10, 15)),
        ([("A", 0, 5), ("A", 5, 10)], [("x", 0, 4.8), ("x", 5.2, 10)], {"collar_total_s": 0.5}, (0, 9)),
        ([("A", 5, 10)], [("x", 0, 12)], {}, (7, 5)),
        ([("A", 5, 10)], [("x", 0, 12)], {"uem": b"other 1 4 8"}, (1, 3)),
        ([("A", 0, 10), ("B", 5, 5)], [("x", 0, 10)], {"collar_total_s": 0.5}, (0, 9.5)),
        ([("A", 0, 9), ("B", 9, 13)], [("X", 0, 5), ("Y", 5, 9), ("X", 9, 13)], {}, (5, 13)),
        ([("A", 0, 10)], [("x", 3, 13)], {"offset_s": -3}, (0, 10)),
        (
            [("A", 0, 1), ("A", 2, 3), ("A", 4, 5), ("A", 10, 12.5)],
            [("x", 0, 1), ("x", 2, 3), ("x", 4, 5), ("y", 10, 12.5)],
            {"collar_total_s": 0.5},
            (1.5, 3.5),
        ),
    ],
)
def test_der_where_scorers_differ(reference, hypothesis, options, counts):
    score = scored(reference, hypothesis, "der", **options)
    assert (score.errors, score.total) == counts
    assert sum(score.parts.values()) == pytest.approx(score.errors)


def test_jer_takes_its_own_mapping_and_attribution_ders():
    sides = [("A", 0, 10), ("B", 10, 14)], [("x", 4, 14), ("y", 0, 1)]
    assert (scored(*sides, "jer").rate, scored(*sides, "jer").mapping) == (0.75, [("A", "y"), ("B", "x")])
    assert scored(*sides, "speaker_attribution_accuracy").rate == pytest.approx(6 / 14)


def test_there_is_no_limit_on_speakers():
    reference = [(f"r{n}", n, n + 1, f"word{n} more") for n in range(150)]
    hypothesis = [(f"h{n}", n, n + 1, f"word{n} {'more' if n else 'less'}") for n in range(150)]
    scores = mtp.score(
        seglst(*reference), seglst(*hypothesis), metrics=["cpwer", "tcpwer", "orcwer", "tcorcwer", "der"]
    )
    assert [scores[name].errors for name in scores] == [1, 1, 1, 1, 0]


def test_characters_as_the_unit():
    sides = [("A", 0, 1, "我们明天开会。"), ("B", 1, 2, "好")], [("x", 0, 1, "我们 今天 开会"), ("y", 1, 2, "好")]
    assert [scored(*sides, name, unit="char").rate for name in ("wer", "cer", "cpwer")] == [1 / 7] * 3
    assert "unspaced-script" in [
        f.rule for f in mtp.score(seglst(*sides[0][:1]), seglst(*sides[1]), unit="word").findings
    ]


@pytest.mark.parametrize("metric", ["wer", "cpwer", "tcpwer", "tcorcwer"])
def test_whisper_english_sees_running_text(metric):
    words = [("x", n, n + 1, word) for n, word in enumerate("um twenty five dollars each".split())]
    score = scored([("A", 0, 5, "$25 each.")], words, metric, normalize="whisper_english")
    assert (score.errors, score.total) == (0, 2)


def test_real_word_times_are_used():
    reference = seglst(("A", 0, 2, "first second"), ("A", 600, 601, "last"))
    ctm = b"m A 0.0 1 first\nm A 1.0 1 second\nm A 600.0 1 last\n"
    assert mtp.score(reference, ctm, metrics=["tcpwer"])["tcpwer"].errors == 0


def test_time_that_the_stm_ignores_is_not_scored():
    reference = b"m 1 A 0 2 a b\nm 1 gap 2 4 IGNORE_TIME_SEGMENT_IN_SCORING\n"
    scores = mtp.score(reference, seglst(("x", 0, 4, "a b c d")))
    assert [scores[name].errors for name in ("wer", "cpwer", "der")] == [0, 0, 0]


@pytest.mark.parametrize("case", shared_cases("scoring/cases.json"))
def test_conformance(case):
    scores = mtp.score(
        case["reference"],
        case["hypothesis"],
        metrics=["wer", "cer", "cpwer", "der", "jer"],
        normalize=case["normalize"],
    )
    found = {name: scores[name].rate for name in scores}
    found |= {"word_errors": scores["wer"].errors, "reference_words": scores["wer"].total}
    found |= {"der_error_seconds": scores["der"].errors, "reference_seconds": scores["der"].total}
    assert {key: found[key] for key in case["expected"]} == pytest.approx(case["expected"], abs=1e-9)


def corpora(folder):
    for path in sorted((SHARED / "data" / folder).glob("*/expected.json")):
        expected = load(path)
        for hypothesis, values in expected["hypotheses"].items():
            yield (
                path.parent,
                *(mtp.read_transcript(path.parent / name) for name in (expected["reference"], hypothesis)),
                values,
            )


@needs_shared
def test_word_counts_equal_the_peers_on_public_corpora():
    compared = 0
    for _, reference, hypothesis, values in corpora("transcripts"):
        for normalize in {"none", "whisper_english"} & values.keys():
            assert mtp.score(reference, hypothesis, normalize=normalize)["wer"].errors == values[normalize]["errors"]
        for name in {"wer", "cer", "sa_wer", "cpwer", "tcpwer", "tcorcwer", "wder"} & values.keys():
            scores = mtp.score(reference, hypothesis, metrics=[name], normalize="none")
            found = {id_: (own[name].errors, own[name].total) for id_, own in scores.recordings.items()}
            assert found == {id_: (own["errors"], own["length"]) for id_, own in values[name]["files"].items()}
            assert not scores[name].is_upper_bound
            compared += 1
        for id_, wanted in values.get("orcwer", {"files": {}})["files"].items():
            score = mtp.score(reference.select(id_), hypothesis.select(id_), metrics=["orcwer"], normalize="none")[
                "orcwer"
            ]
            assert (score.errors, score.is_upper_bound) == (wanted["errors"], False)
    assert compared >= 18


@needs_shared
def test_der_and_jer_equal_the_peers_on_public_corpora():
    compared = 0
    for folder, reference, hypothesis, values in corpora("diarization"):
        for name, entry in [(key, own) for key in ("der", "jer") for own in values[key].values()]:
            options = entry["settings"] | {"uem": entry["settings"]["uem"] and folder / entry["settings"]["uem"]}
            scores, wanted = (
                mtp.score(reference, hypothesis, metrics=[name], **options),
                entry.get("spec") or entry["pyannote"],
            )
            found = {id_: own[name].rate for id_, own in scores.recordings.items()}
            assert found == pytest.approx({id_: own[name] for id_, own in wanted["files"].items()}, abs=1e-6)
            compared += 1
    assert compared >= 20


def test_the_originals_functions_give_right_values():
    def spans(*rows):
        return [
            {"startMs": start * 1000, "endMs": end * 1000, "speakerId": who, "text": "hi"} for who, start, end in rows
        ]

    overlapping, one = spans(("A", 0, 10), ("B", 5, 15)), [meeting_scoring.Span(0, 1000, "Hello, world.", "A")]
    assert meeting_scoring.diarization_error_rate(overlapping, overlapping) == 0
    assert list(meeting_scoring.score_transcript(iter(one), one * 2).values()) == [1, 0, 1]
    assert list(meeting_scoring.score_transcript([], one).values()) == [1, 1, 0]
    assert list(meeting_scoring.score_transcript([], []).values()) == [0, 0, 1]
    assert meeting_scoring.transcript_wer(one, [mtp.TranscriptSpan(0, 1, "hello world", "B")]) == 0
    reference, greedy_trap = spans(("A", 0, 9), ("B", 9, 13)), spans(("X", 0, 5), ("Y", 5, 9), ("X", 9, 13))
    result = meeting_scoring.compare_to_baseline(iter(reference), greedy_trap, reference)
    assert (result["metrics"]["diarization_error_rate"]["improvement"], result["passed"]) == (-0.384615, False)
    assert meeting_scoring.compare_to_baseline(reference, reference, greedy_trap)["passed"]


def test_an_open_bracket_hides_no_later_speech_from_whisper_english():
    reference = [("A", 0, 1, "hello [crosstalk"), ("B", 1, 2, "we ship"), ("A", 2, 3, "[laughs] bye")]
    assert scored(reference, [("x", 0, 3, "hello bye")], "wer", normalize="whisper_english").errors == 3


def test_a_dash_parts_words():
    assert scored([("A", 0, 1, "ship—on friday…okay")], [("x", 0, 1, "ship on friday okay")], "wer").errors == 0


def test_a_speaker_map_hides_no_split_speaker():
    sides = [("Ann", 0, 2, "one two")], [("0", 0, 1, "one"), ("1", 1, 2, "two")]
    found = [scored(*sides, name, speaker_map={0: "Ann", 1: "Ann"}).errors for name in ("sa_wer", "cpwer", "der")]
    assert found == [0, 2, 1]


@pytest.mark.parametrize(
    "span", [{"startMs": 9, "endMs": 0}, {"startMs": 0, "endMs": 1, "timing": "none"}, {"text": "a"}]
)
def test_the_originals_functions_refuse_unusable_times(span):
    with pytest.raises(ValueError, match="span 0"):
        meeting_scoring.diarization_error_rate([span], [span])
