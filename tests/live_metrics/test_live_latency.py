import json
import random

import pytest

import mtp_core as mtp
from mtp_core.base.findings import InvalidInput
from mtp_core.measuring.live.log import was_disturbed, write_final_transcript
from tests.live_metrics.live_logs import (
    END,
    STOP,
    TEXTS,
    captions,
    closed,
    final,
    measured,
    meeting,
    partial,
    speech,
    values,
    write_log,
)

FIRST, FINAL, TURN = TEXT = "first_word_latency_ms", "final_transcript_latency_ms", "end_of_turn_latency_ms"
MISSED, CUTOFFS = "missed_turn_rate", "false_cutoff_rate"
LINES = meeting()
CHINESE = ["大家早上好，我们先谈预算。", "三月的数字比预想的好。", "谁来给供应商打电话？", "我星期四下午可以打。"]


def with_errors(text):
    words = text.split()
    return " ".join([*words[:2], "um", *words[3:-1], "banana"])


def without_last_word(text):
    return text.rpartition(" ")[0]


@pytest.mark.parametrize("delay", [0.1, 0.75, 2.6, 9.0])
@pytest.mark.parametrize(
    ("texts", "heard"),
    [
        (TEXTS, str),
        (TEXTS, with_errors),
        (TEXTS, without_last_word),
        (["Yeah."] * 12, str),
        (["Yeah, that is right."] * 12, str.upper),
        (CHINESE, str),
        (["Доброе утро, начнём с бюджета.", "Цифры за март лучше.", "कौन फ़ोन करेगा आज"], str),
    ],
)
def test_known_delays_are_measured_exactly(tmp_path, texts, heard, delay):
    lines = meeting(texts)
    pooled = measured(tmp_path, lines, captions(lines, delay, heard))
    names = [prefix + name for name in TEXT for prefix in ("", "p50_", "p95_")]
    assert values(pooled, *names) == [1000 * delay] * 9
    assert values(pooled, MISSED, CUTOFFS, "dropped_turn_rate", "speaker_revision_rate") == [0] * 4


def test_a_product_that_falls_behind_has_each_turns_own_wait(tmp_path):
    messages = [message for n, line in enumerate(LINES) for message in captions([line], 0.5 + 2 * n)]
    assert values(measured(tmp_path, LINES, messages), FINAL, f"p50_{FINAL}", f"p95_{FINAL}") == [5500, 5500, 10000]


def test_falling_behind_among_repeats(tmp_path):
    lines = meeting(["Yeah."] * 41)
    messages = [message for n, line in enumerate(lines) for message in captions([line], n / 2)]
    assert values(measured(tmp_path, lines, messages), FINAL, MISSED) == [10000, 0]


def test_the_products_own_times_do_not_count(tmp_path):
    messages = [(end + 4, final(text, start=end + 3, end=end + 4)) for _, _, end, text in LINES]
    assert values(measured(tmp_path, LINES, messages), FINAL) == [4000]


def test_finals_word_by_word_and_across_turns(tmp_path):
    by_word = [
        (end + 0.4 - 0.1 * n, final(word)) for _, _, end, text in LINES for n, word in enumerate(text.split()[::-1])
    ]
    assert values(measured(tmp_path, LINES, by_word), FINAL) == [400]
    in_twos = [(two[2] + 0.4, final(f"{one[3]} {two[3]}")) for one, two in zip(LINES[::2], LINES[1::2], strict=True)]
    assert values(measured(tmp_path, LINES, in_twos), FINAL) == [(400 + 3000) / 2]


def test_a_skipped_repeat_does_not_shift_the_others(tmp_path):
    lines = meeting([text for n in range(20) for text in (f"Point number {n} is done.", "Yeah.", "Yeah.")])
    pooled = measured(tmp_path, lines, captions(lines[:4] + lines[5:20] + lines[21:], 6))
    assert values(pooled, FINAL, f"p95_{FINAL}", MISSED) == [6000, 6000, pytest.approx(2 / 60)]


def test_a_misheard_short_turn_is_still_timed(tmp_path):
    lines = meeting([TEXTS[0], "Hello?", TEXTS[1]])
    pooled = measured(tmp_path, lines, captions(lines, 3, lambda text: text.replace("Hello", "Yellow")))
    assert values(pooled, FINAL, TURN, MISSED) == [3000, 3000, 0]


def test_words_that_are_not_the_meetings_give_no_latency(tmp_path):
    pooled = measured(tmp_path, LINES, captions(LINES, 0.1, lambda _: "blah blah blah blah blah"))
    assert values(pooled, FIRST, FINAL, MISSED) == [None, None, 1]


OVERLAP = [
    ("A", 1, 7, "so the plan is to move the whole team to the new office in spring"),
    ("B", 3, 3.4, "yeah"),
    ("C", 5, 9, "but nobody has asked whether parking will be enough there"),
    ("B", 10, 12, "parking is included with our lease"),
]


@pytest.mark.parametrize("delay", [0.3, 7])
def test_overlapping_speech_by_turn_and_interleaved(tmp_path, delay):
    by_turn = [(end + delay, message) for _, _, end, text in OVERLAP for message in (final(text), END)]
    assert values(measured(tmp_path, OVERLAP, by_turn), FINAL, TURN, MISSED, CUTOFFS) == [1000 * delay] * 2 + [0, 0]
    interleaved = [
        (start + (end - start) * n / len(text.split()) + delay, final(word))
        for _, start, end, text in OVERLAP
        for n, word in enumerate(text.split(), 1)
    ]
    assert values(measured(tmp_path, OVERLAP, interleaved), FINAL, "dropped_turn_rate") == [1000 * delay, 0]


def test_word_times_sharpen_a_padded_line(tmp_path):
    words = [{"word": "good", "start": 1.5, "end": 1.8}, {"word": "morning", "start": 1.8, "end": 2.4}]
    reference = mtp.read_transcript({"segments": [{"start": 1, "end": 3, "text": "good morning", "words": words}]})
    messages = [(2, partial("good")), (2.7, final("good morning")), (2.8, END)]
    pooled = measured(tmp_path, [("A", 1, 3, "")], messages, reference)
    assert values(pooled, *TEXT, CUTOFFS) == [500, 300, 400, 0]


def test_a_partial_that_a_late_final_replaces_was_shown(tmp_path):
    messages = [(start + 0.2, partial(text.split()[0])) for _, start, _, text in LINES]
    messages += [(end + 6, final(text)) for _, _, end, text in LINES]
    assert values(measured(tmp_path, LINES, messages), FIRST, FINAL) == [200, 6000]


def test_a_quick_guess_earns_nothing(tmp_path):
    messages = []
    for n, (_, start, end, text) in enumerate(LINES):
        messages += [(start, partial("hmm")), (end, final("hmm", id=n)), (end + 0.5, final(text, id=n))]
    assert values(measured(tmp_path, LINES, messages), FIRST, FINAL) == [2500, 500]


def test_a_final_of_other_words_is_not_denied(tmp_path):
    assert measured(tmp_path, LINES, [(1, final("hmm"))])[FINAL].reason == "6 of 6 turns got no final"


def test_skipped_turns_leave_no_mean_and_no_p95(tmp_path):
    pooled = measured(tmp_path, LINES, captions(LINES[:2] + LINES[4:], 0.1))
    assert values(pooled, *TEXT, f"p95_{FINAL}", f"p50_{FINAL}") == [None] * 4 + [100]
    assert pooled[FINAL].reason == "2 of 6 turns got no final"
    assert pooled[MISSED].value == pytest.approx(1 / 3)
    assert measured(tmp_path, LINES, captions(LINES[:2], 0.1))[f"p50_{FINAL}"].value is None


def test_a_few_short_turns_may_go_unheard_but_not_many(tmp_path):
    lines = meeting([*TEXTS, "Okay.", "Right.", "Sure thing."])
    assert values(measured(tmp_path, lines, captions(lines[:7], 0.2)), *TEXT) == [200] * 3
    assert values(measured(tmp_path, lines, captions(lines[:6], 0.2)), *TEXT) == [None] * 3


def test_a_few_ends_may_be_overtaken_by_the_next_turn(tmp_path):
    def without_ends(lines, count):
        return [pair for pair in captions(lines[:count], 0.2) if pair[1] != END] + captions(lines[count:], 0.2)

    assert values(measured(tmp_path, LINES, without_ends(LINES, 1)), TURN, MISSED) == [200, pytest.approx(1 / 6)]
    assert measured(tmp_path, LINES, without_ends(LINES, 2))[TURN].value is None
    with_time_to_end = meeting(gap=2)
    assert measured(tmp_path, with_time_to_end, without_ends(with_time_to_end, 1))[TURN].value is None


@pytest.mark.parametrize("gap", [0, 0.6])
def test_a_silent_product(tmp_path, gap):
    pooled = measured(tmp_path, meeting(gap=gap), [])
    assert values(pooled, *TEXT, CUTOFFS, "erasure_rate", "ttfa_ms", MISSED) == [None] * 6 + [1]


def test_a_product_that_ends_no_turn_misses_them_all(tmp_path):
    pooled = measured(tmp_path, LINES, [pair for pair in captions(LINES, 0.2) if pair[1] != END])
    assert values(pooled, FINAL, TURN, MISSED, CUTOFFS, "dropped_turn_rate") == [200, None, 1, None, 0]


def test_early_answers_stay_negative_and_are_marked(tmp_path):
    messages = [(end - 0.5, message) for _, _, end, text in LINES for message in (final(text), END)]
    pooled = measured(tmp_path, LINES, messages)
    assert values(pooled, FINAL, TURN, CUTOFFS, MISSED) == [-500, -500, 1, 1]
    assert {pooled[name].caveat for name in (FINAL, TURN, f"p95_{TURN}")} == {"early"}
    within_the_slack = measured(tmp_path, LINES, captions(LINES, -0.05))
    assert (within_the_slack[TURN].value, within_the_slack[TURN].caveat) == (-50, None)


def test_a_product_that_gives_half_of_each_turn_is_not_quick(tmp_path):
    messages = [(start + 1, final(" ".join(text.split()[:4]))) for _, start, _, text in LINES]
    assert measured(tmp_path, LINES, messages)[FINAL].value is None


def test_ending_turns_all_the_time(tmp_path):
    pooled = measured(tmp_path, LINES, captions(LINES, 0.1) + [(n / 5, END) for n in range(90)])
    assert (pooled[CUTOFFS].value, pooled[TURN].caveat) == (1, "early")


@pytest.mark.parametrize("delay", [0.2, 8])
def test_an_end_in_a_pause_is_a_cutoff_however_late(tmp_path, delay):
    lines = [("A", 1, 2, "I think we should"), ("A", 2.5, 4, "wait until Friday"), ("B", 5, 6, "fine by me")]
    pooled = measured(tmp_path, lines, captions(lines, delay))
    assert values(pooled, TURN, FINAL, CUTOFFS, MISSED) == [1000 * delay, 1000 * delay, 0.5, 0]


def test_a_change_of_speaker_with_no_pause_is_counted_apart(tmp_path):
    lines = [("A", 1, 3, TEXTS[0]), ("B", 3.02, 5, TEXTS[1]), ("A", 6, 8, TEXTS[2])]
    messages = [(3.3, final(TEXTS[0])), *captions(lines[1:], 0.4)]
    assert values(measured(tmp_path, lines, messages), TURN, MISSED, "missed_handover_rate") == [400, 0, 1]


@pytest.mark.parametrize("has_partials", [False, True])
def test_an_end_that_comes_before_its_final(tmp_path, has_partials):
    messages = [pair for _, _, end, text in LINES for pair in ((end + 0.1, END), (end + 0.5, final(text)))]
    if has_partials:
        messages += [(start + 0.5, partial(text.split()[0])) for _, start, _, text in LINES]
    assert values(measured(tmp_path, LINES, messages), TURN, FINAL, MISSED, CUTOFFS) == [100, 500, 0, 0]


@pytest.mark.parametrize("delay", [0.2, 3, 9])
def test_a_doubled_end_changes_nothing(tmp_path, delay):
    messages = captions(LINES, delay) + [(end + delay + 0.01, END) for _, _, end, _ in LINES]
    assert values(measured(tmp_path, LINES, messages), TURN, CUTOFFS) == [1000 * delay, 0]


def test_a_log_in_deepgrams_protocol(tmp_path):
    def results(text, speaker, **flags):
        words = [{"word": word, "start": 0, "end": 0, "speaker": speaker} for word in text.split()]
        return {"type": "Results", "channel": {"alternatives": [{"transcript": text, "words": words}]}, **flags}

    messages = []
    for _, start, end, text in LINES:
        messages.append((start + 3, results(text.split()[0], 0)))
        messages += [
            (end + 3, results(text, 1, is_final=True, speech_final=True)),
            (end + 3.5, {"type": "UtteranceEnd"}),
        ]
    pooled = measured(tmp_path, LINES, messages, protocol="deepgram")
    assert values(pooled, *TEXT, CUTOFFS, "speaker_revision_rate") == [3000] * 3 + [0, pytest.approx(6 / 50)]


def test_openai_ends_a_turn_long_before_its_words_come(tmp_path):
    messages = []
    for index, (_, _, end, text) in enumerate(LINES):
        item = {"item_id": f"item_{index}"}
        messages.append((end + 3, {"type": "input_audio_buffer.speech_stopped", **item}))
        completed = {"type": "conversation.item.input_audio_transcription.completed", "transcript": text}
        messages.append((end + 9, completed | item))
    assert values(measured(tmp_path, LINES, messages, protocol="openai"), TURN, FINAL, CUTOFFS) == [3000, 9000, 0]


def test_a_reference_without_words_or_times(tmp_path):
    turns = mtp.read_transcript(
        "".join(f"SPEAKER m 1 {a} {b - a} <NA> <NA> {who} <NA> <NA>\n" for who, a, b, _ in LINES).encode()
    )
    pooled = measured(tmp_path, LINES, captions(LINES, 0.3), turns)
    assert values(pooled, TURN, MISSED, FINAL) == [300, 0, None]
    assert "no words" in pooled[FINAL].reason
    pooled = measured(
        tmp_path, LINES, captions(LINES, 0.3), mtp.read_transcript(" ".join(TEXTS).encode(), format="text")
    )
    assert values(pooled, *TEXT, MISSED, "erasure_rate") == [None] * 4 + [0]


def test_erasure_and_speaker_revisions(tmp_path):
    messages = [
        (1.5, partial("we wheel", speaker="1")),
        (1.8, partial("We will ship", speaker="1")),  # Takes back one word,
        (2.0, partial("he will ship it", speaker="1")),  # and then three.
        (3.2, final("He will ship it.", speaker="1", id="a")),
        (5.0, partial("not before", speaker="1")),
        (6.2, final("Not before Monday.", speaker="2", id="b")),
        (7.0, final("He will skip it.", speaker="1", id="a")),  # Two more.
        (7.5, partial("uh")),  # It never becomes text.
    ]
    pooled = measured(tmp_path, [("A", 1, 3, "he will ship it"), ("B", 4, 6, "not before monday")], messages)
    assert values(pooled, "erasure_rate", "speaker_revision_rate") == [1, pytest.approx(2 / 7)]


def test_a_final_that_takes_the_head_of_a_partial(tmp_path):
    lines = [("A", 1, 2, "one two three"), ("B", 2.2, 4, "four five six")]
    messages = [(1.3, partial("one")), (2.5, partial("one two three four")), (3, final("one two three"))]
    messages += [(3.1, partial("four five")), (5, final("four five six"))]
    assert values(measured(tmp_path, lines, messages), FIRST, FINAL) == [300, 1000]


def test_forced_finals_and_the_first_note(tmp_path):
    seconds, note = LINES[-1][2] + 1, {"type": "note", "text": "Launch in June."}
    messages = [*captions(LINES[:5], 0.2), (seconds + 3.1, final(TEXTS[5])), (2, note), (seconds + 3.7, note)]
    pooled = measured(tmp_path, LINES, messages, ended=seconds + 3)
    assert values(pooled, "forced_final_rate", "first_note_latency_ms") == [pytest.approx(1 / 6), 700]
    assert values(measured(tmp_path, LINES, [(seconds + 1.2, note)]), "first_note_latency_ms") == [1200]
    assert measured(tmp_path, LINES, [(2, note)])["first_note_latency_ms"].caveat == "early"


TALK = meeting(gap=3)


@pytest.mark.parametrize("delay", [0.1, 1.2, 11])
def test_first_audio_counts_the_silence_that_leads_it(tmp_path, delay):
    pooled = measured(tmp_path, TALK, [(end + delay, speech(0.5, silence=0.25)) for _, _, end, _ in TALK])
    assert values(pooled, "ttfa_ms", "p95_end_to_end_latency_ms", MISSED) == [1000 * delay + 250] * 2 + [0]


def test_speech_is_played_in_order(tmp_path):
    messages = [(end + 0.1, chunk) for _, _, end, _ in TALK for chunk in (speech(0, silence=0.4), speech(0.3))]
    assert values(measured(tmp_path, TALK, messages), "ttfa_ms") == [500]


def test_barge_in(tmp_path):
    replies = [(end + 0.3, speech(5.5)) for _, _, end, _ in TALK]
    pooled = measured(tmp_path, TALK, replies + [(start + 0.25, STOP) for _, start, _, _ in TALK])
    assert values(pooled, "barge_in_latency_ms", "missed_barge_in_rate", "ttfa_ms") == [250, 0, 300]
    never_stops = measured(tmp_path, TALK, replies)
    assert values(never_stops, "barge_in_latency_ms", "missed_barge_in_rate", "ttfa_ms") == [None, 1, None]


def test_talking_over_the_speaker_and_inaudible_speech(tmp_path):
    pooled = measured(tmp_path, TALK, [(end - 0.8, speech(1)) for _, _, end, _ in TALK])
    assert (pooled["ttfa_ms"].value, pooled["ttfa_ms"].caveat, pooled[CUTOFFS].value) == (-800, "early", 1)
    assert measured(tmp_path, TALK, [(end, speech(0, 1)) for _, _, end, _ in TALK])["ttfa_ms"].value is None


def test_a_reset(tmp_path):
    """It strikes at the end of the second turn, and the product is back for the fourth."""
    again = [(who, start - 8.5, end - 8.5, text) for who, start, end, text in LINES[3:]]
    messages = [*captions(LINES[:1], 0.2), *((time + 8.5, message) for time, message in captions(again, 0.2))]
    traffic = {"network_bytes_sent": 1200, "network_bytes_received": 90}
    messages += [(5.7, closed(False, **traffic)), (6, {"event": "connecting"}), (8.5, {"event": "connected"})]
    messages.append((8.5, {"event": "undelivered", "start": 5.7, "end": 8.5}))
    pooled = measured(tmp_path, LINES, messages)
    assert values(pooled, "failure_rate", "retry_rate", "retry_count") == [0.5, 0.5, 1]
    assert values(pooled, "dropout_rate") == [pytest.approx(2.8 / 17)]
    assert pooled["lost_word_rate"].errors == len(f"{TEXTS[1]} {TEXTS[2]}".split())
    assert values(pooled, "network_bytes", "payload_bytes_sent", "payload_bytes_received") == [1290, 2000, 100]
    transcript = mtp.read_transcript(write_final_transcript(tmp_path / "live.jsonl", tmp_path))
    kept = [LINES[0], *LINES[3:]]
    assert transcript.frame.select("speaker", "start", "text").rows() == [(w, round(a * 1e6), t) for w, a, _, t in kept]


def test_only_mtps_own_lateness_disturbs(tmp_path):
    pooled = measured(tmp_path, LINES, captions(LINES, 0.2), late_ms=[2] * 97 + [400] * 3)
    assert values(pooled, *TEXT, MISSED, "p95_send_lateness_ms", "send_lateness_ms") == [None] * 3 + [0, 2, 13.94]
    assert "3 of the 100 chunks" in pooled[FINAL].reason
    assert was_disturbed(tmp_path / "live.jsonl")
    stall = (2, {"event": "impaired", "impairment": "stall", "seconds": 4})
    assert measured(tmp_path, LINES, [stall, *captions(LINES, 4)], late_ms=[2] * 199 + [400])[FINAL].value == 4000


def test_messages_that_break_the_protocol_are_left_out(tmp_path):
    junk = ["Loading model", "[1]", '{"type": "final"}', '{"type": "audio", "pcm": "é"}', "\ud800", '{"type": "other"}']
    messages = captions(LINES, 0.2) + [(2, line) for line in junk] + [(30, final("bye", start=9, end=2))]
    assert values(measured(tmp_path, LINES, messages), *TEXT) == [200] * 3
    transcript = mtp.read_transcript(write_final_transcript(tmp_path / "live.jsonl", tmp_path))
    assert transcript.frame["text"].to_list() == [*TEXTS, "bye"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: [], "cut short"),
        (lambda lines: lines[1:], "first line"),
        (lambda lines: [*lines[:5], "{", *lines[5:]], ":6: the line is not JSON"),
        (lambda lines: [*lines[:5], '{"event": "sent", "at": 7}', *lines[5:]], ":6: .*late_ms"),
        (lambda lines: [*lines[:5], '{"event": "message", "at": 1e999}', *lines[5:]], ":6: "),
        (lambda lines: [*lines[:5], lines[7], *lines[5:]], "out of order"),
        (lambda lines: [json.dumps(json.loads(lines[0]) | {"protocol": "x"}), *lines[1:]], "protocol"),
    ],
)
def test_a_damaged_log_is_refused_with_its_place(tmp_path, damage, cause):
    log = write_log(tmp_path / "live.jsonl", captions(LINES, 0.2), 17)
    log.write_text("\n".join(damage(log.read_text().splitlines())))
    with pytest.raises(InvalidInput, match=cause):
        write_final_transcript(log, tmp_path)


def test_a_looped_meeting_with_errors_and_an_outage(tmp_path):
    """The words alone cannot tell which round of the loop the product came back in."""
    lines, chance = meeting(TEXTS * 50), random.Random(0)

    def heard(text):
        first, *words = text.split()
        return " ".join(
            [first, *(word if chance.random() > 0.2 else "the" for word in words if chance.random() > 0.05)]
        )

    pooled = measured(tmp_path, lines, captions(lines[:60] + lines[72:], 5, heard))
    assert values(pooled, FINAL, f"p50_{TURN}", MISSED) == [5000, 5000, 0.04]
