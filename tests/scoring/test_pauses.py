"""Time metrics depend on the words, their times and their speakers, and not on the format."""

import json
import random
from itertools import groupby

import pytest

import mtp_core as mtp

METRICS = ["der", "jer", "speaker_attribution_accuracy"]


def spoken(seed):
    """Rows of text, start and end in milliseconds, and speaker; with short and long pauses."""
    chance, words, time, speaker = random.Random(seed), [], 500, 1
    for index in range(120):
        if chance.random() < 0.15:
            speaker = chance.choice([1, 2, 3])
        time += chance.choice([0, 0, 0, 40, 300, 750, 760, 4000])
        length = chance.choice([120, 250, 600])
        words.append((f"word{index}", time, time + length, speaker))
        time += length
    return words


def grouped(words, most=1000):
    runs = [list(run) for _, run in groupby(words, key=lambda word: word[3])]
    return [run[index : index + most] for run in runs for index in range(0, len(run), most)]


def text_of(words):
    return " ".join(word[0] for word in words)


def listed(words, text, start, end, speaker=None, time=lambda ms: ms / 1000, **more):
    return [
        {text: t, start: time(s), end: time(e), **({speaker: str(who)} if speaker else {}), **more}
        for t, s, e, who in words
    ]


def segments(words, most, text="text", time=lambda ms: ms / 1000, word="word"):
    return [
        {
            text: text_of(run),
            "start": time(run[0][1]),
            "end": time(run[-1][2]),
            "speaker": str(run[0][3]),
            "words": listed(run, word, "start", "end", time=time),
        }
        for run in grouped(words, most)
    ]


def azure(words):
    def times(start, end):
        return {"offsetMilliseconds": start, "durationMilliseconds": end - start}

    phrases = [
        {
            "speaker": run[0][3],
            "text": text_of(run).capitalize() + ".",
            **times(run[0][1], run[-1][2]),
            "words": [{"text": text, **times(start, end)} for text, start, end, _ in run],
        }
        for run in grouped(words, 7)
    ]
    return {"combinedPhrases": [], "phrases": phrases}


def items(words, kind, speaker):
    return [
        {
            "type": kind,
            "start_time": start / 1000,
            "end_time": end / 1000,
            speaker: str(who),
            "alternatives": [{"content": text, speaker: str(who)}],
        }
        for text, start, end, who in words
    ]


def lines(words, layout, header=""):
    rows = (layout.format(t=t, s=s / 1000, e=e / 1000, d=(e - s) / 1000, who=who) for t, s, e, who in words)
    return (header + "\n".join(rows)).encode()


def deepgram(words):
    return {"results": {"channels": [{"alternatives": [{"words": listed(words, "word", "start", "end", "speaker")}]}]}}


def google(words):
    timed = listed(words, "word", "startTime", "endTime", "speakerTag", lambda ms: f"{ms / 1000}s")
    return {"results": [{"alternatives": [{"transcript": text_of(words), "words": timed}]}]}


def ibm(words):
    best = {"transcript": text_of(words), "timestamps": [[t, s / 1000, e / 1000] for t, s, e, _ in words]}
    labels = listed(words, "word", "from", "to", "speaker")
    return {"result_index": 0, "results": [{"final": True, "alternatives": [best]}], "speaker_labels": labels}


LAYOUTS = {
    "amazon": lambda w: {"results": {"items": items(w, "pronunciation", "speaker_label")}},
    "assemblyai": lambda w: {"audio_url": "a", "utterances": segments(w, 1000, time=int, word="text")},
    "assemblyai sentences": lambda w: {"audio_duration": 9, "sentences": segments(w, 6, time=int, word="text")},
    "azure": azure,
    "csv": lambda w: lines(w, "{s},{e},{who},{t}", "start,end,speaker,text\n"),
    "ctm": lambda w: lines(w, "m 1 {s} {d} {t} 1 lex {who}"),
    "deepgram": deepgram,
    "deepgram utterances": lambda w: {"results": {"utterances": segments(w, 5, "transcript")}},
    "elevenlabs": lambda w: {"words": listed(w, "text", "start", "end", "speaker_id", type="word")},
    "gladia": lambda w: {"full_transcript": text_of(w), "utterances": segments(w, 4)},
    "google": google,
    "ibm": ibm,
    "nemo": lambda w: {"session_id": "m", "words": listed(w, "word", "start_time", "end_time", "speaker")},
    "recall": lambda w: [
        {"speaker": str(run[0][3]), "words": listed(run, "text", "start_timestamp", "end_timestamp")}
        for run in grouped(w, 9)
    ],
    "rev": lambda w: {
        "monologues": [{"speaker": run[0][3], "elements": listed(run, "value", "ts", "end_ts")} for run in grouped(w)]
    },
    "rev-nlp": lambda w: lines(w, "{t}|{who}|{s}|{e}", "token|speaker|ts|endTs\n"),
    "rows": lambda w: listed(w, "text", "start", "end", "speaker"),
    "seglst": lambda w: listed(w, "words", "start_time", "end_time", "speaker", session_id="m"),
    "soniox": lambda w: {
        "tokens": listed(
            [piece for t, s, e, who in w for piece in ((f" {t[:2]}", s, s + 50, who), (t[2:], s + 60, e, who))],
            *("text", "start_ms", "end_ms", "speaker", int),
        )
    },
    "speechmatics": lambda w: {"results": items(w, "word", "speaker")},
    "stm": lambda w: lines(w, "m 1 s{who} {s} {e} {t}"),
    "transformers": lambda w: {
        "text": text_of(w),
        "chunks": [{"text": f" {t}", "timestamp": [s / 1000, e / 1000], "speaker": who} for t, s, e, who in w],
    },
    "whisper": lambda w: {"segments": segments(w, 3)},
    "whisper with a speaker for each word": lambda w: {
        "segments": [
            {
                "text": text_of(w),
                "start": 0,
                "end": w[-1][2] / 1000 + 5,
                "speaker": "1",
                "words": listed(w, "word", "start", "end", "speaker"),
            }
        ]
    },
}


def as_rttm(words):
    """The turns by the documented rule, for words that do not overlap."""
    turns = []
    for _, start, end, who in words:
        if turns and turns[-1][3] == who and start - turns[-1][2] <= 750:
            start = turns.pop()[1]
        turns.append(("", start, end, who))
    return lines(turns, "SPEAKER m 1 {s} {d} <NA> <NA> s{who} <NA> <NA>")


def counts(reference, hypothesis, **options):
    scores = mtp.score(reference, hypothesis, metrics=METRICS, **options)
    return [(round(scores[metric].errors, 9), scores[metric].total) for metric in METRICS]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_format_gives_the_numbers_of_the_turns(layout):
    words, other = spoken(1), as_rttm(spoken(2))
    transcript = mtp.read_transcript(LAYOUTS[layout](words))
    assert transcript.format == layout.split()[0]
    copies = [mtp.format_transcript(transcript, format) for format in ("artifact", "parquet", "rttm")]
    expected = counts(other, as_rttm(words))
    assert expected[0][0] > 0
    for copy in transcript, *copies:
        assert counts(other, copy) == expected
    assert counts(transcript, other, collar_total_s=0.5) == counts(as_rttm(words), other, collar_total_s=0.5)


def test_words_of_no_length_and_fine_times_survive_an_artifact():
    words = [("a", 100.4, 400.6, 1), ("b", 900, 900, 1), ("c", 1400, 1700, 1), ("d", 1800, 1800, 1), ("e", 2e3, 3e3, 2)]
    transcript = mtp.read_transcript(deepgram(words))
    reference = b"m 1 ann 0 2 a b c d\nm 1 bo 2 3 e"
    assert counts(reference, transcript) == counts(reference, transcript.to_artifact())


REFERENCE = b"m 1 ann 0 1 one two\nm 1 ann 11 12 three four"
PAUSED = deepgram([("one", 0, 400, 1), ("two", 600, 1000, 1), ("three", 11000, 11500, 1), ("four", 11500, 12000, 1)])


@pytest.mark.parametrize(
    ("options", "errors", "named"),
    [({}, 0, "max_pause:0.75|"), ({"max_pause_s": 0.1}, 0.2, "max_pause:0.1|"), ({"max_pause_s": None}, 10, "")],
)
def test_the_longest_pause_is_a_setting(options, errors, named):
    der = mtp.score(REFERENCE, PAUSED, metrics=["der"], **options)["der"]
    assert der.errors == pytest.approx(errors)
    assert der.signature.startswith(f"der|collar_total:0|overlap:scored|{named}region:all|")


@pytest.mark.parametrize("format", ["stm", "seglst", "csv", "vtt", "srt"])
def test_a_format_without_word_times_is_written_without_the_long_pauses(format):
    written = mtp.read_transcript(mtp.format_transcript(mtp.read_transcript(PAUSED), format))
    assert written.frame.select("start", "end").rows() == [(0, 1_000_000), (11_000_000, 12_000_000)]


def test_an_offset_moves_the_words():
    assert mtp.score(REFERENCE, PAUSED, metrics=["der"], offset_s=0.25)["der"].errors == 1


def test_segments_without_word_times_stay_as_they_are():
    segments = b"m 1 ann 0 20 one two\nm 1 ann 20.2 20.6 yes\nm 1 ann 20.8 21.2 right"
    assert mtp.score(segments, segments, metrics=["der"])["der"].total == 20.8
    chinese = "m 1 ann 0 3 我们开始吧\nm 1 ann 3.2 6 先看预算".encode()
    assert mtp.score(chinese, chinese, metrics=["der"])["der"].total == 5.8


def test_a_remark_in_a_pause_ends_the_turn_and_one_over_the_words_does_not():
    words = [
        ("so", 0, 500, 1),
        ("yes", 600, 900, 2),
        ("we", 1000, 1500, 1),
        ("mm", 1550, 2050, 2),
        ("go", 1700, 2000, 1),
    ]
    reference = b"m 1 a 0 0.5 so then\nm 1 b 0.6 0.9 yes yes\nm 1 a 1 2 we go\nm 1 b 1.55 2.05 mm mm"
    hypothesis = deepgram(words)
    scores = mtp.score(reference, hypothesis, metrics=["der"])
    assert (scores["der"].errors, scores["der"].total) == (0, 2.3)


def test_a_few_stray_words_do_not_stand_for_their_span():
    segment = {"text": "we can ship it today", "start": 1, "end": 3, "speaker": "a"}
    hypothesis = {"segments": [segment | {"words": [{"word": "chip", "start": 2, "end": 2.2}]}]}
    assert mtp.score(b"m 1 a 1 3 we can ship it today", hypothesis, metrics=["der"])["der"].errors == 0


def test_a_word_that_was_not_aligned_is_no_silence():
    words = [{"word": "In", "start": 1, "end": 1.2}, {"word": "2014,"}, {"word": "yes", "start": 2.4, "end": 3}]
    hypothesis = {"segments": [{"text": "In 2014, yes", "start": 1, "end": 3, "speaker": "a", "words": words}]}
    assert mtp.score(b"m 1 a 1 3 in 2014 yes", hypothesis, metrics=["der"])["der"].errors == 0


@pytest.mark.parametrize("max_pause_s", [0.75, 0.1, None])
def test_a_saved_result_verifies_with_its_own_setting(tmp_path, max_pause_s):
    reference, hypothesis = tmp_path / "ref.stm", tmp_path / "hyp.json"
    reference.write_bytes(REFERENCE)
    hypothesis.write_text(json.dumps(PAUSED))
    scores = mtp.score(reference, hypothesis, metrics=["der"], max_pause_s=max_pause_s)
    assert scores.recipe["options"].get("max_pause_s") == max_pause_s
    assert mtp.verify(mtp.compare(scores))["passed"]
