"""A slow system, or one that drops replies, never gets the better latency."""

import re
from pathlib import Path

import pytest

import mtp_core as mtp

pytestmark = pytest.mark.usefixtures("run")
FINAL = "final_transcript_latency_ms"


def write_turns(delays_ms, *, with_ids, end="final_transcript"):
    """A turn ends every 3 s. A delay of None is a reply that never came."""
    rows = [(turn, "speech_end", 3000 * turn) for turn in range(len(delays_ms))]
    rows += [(turn, end, 3000 * turn + delay) for turn, delay in enumerate(delays_ms) if delay is not None]
    lines = [f"{turn if with_ids else ''},{event},{time}\n" for turn, event, time in rows]
    Path("events.csv").write_text("id,event,time_ms\n" + "".join(lines))
    return "events.csv"


def in_order(events, id_=""):
    Path("events.csv").write_text(
        "id,event,time_ms\n" + "".join(f"{id_},{event},{100 * n}\n" for n, event in enumerate(events.split()))
    )
    return measured("events.csv")


def measured(path, **options):
    result = mtp.measure_latency(path, **options)
    assert mtp.validate(result).findings == []
    return result


def latencies(result):
    return [result["metrics"][prefix + FINAL] for prefix in ("", "p50_", "p95_")]


def test_late_replies_need_an_id():
    result = measured(write_turns([3200] * 30, with_ids=False))
    assert (latencies(result), result["metrics"]["unanswered_rate"]) == ([None] * 3, None)
    assert re.search("line 2 .* `id`", result["missing"][FINAL])
    assert latencies(measured("events.csv", lenient=True)) == [200] * 3
    assert latencies(measured(write_turns([3200] * 30, with_ids=True))) == [3200] * 3


def test_prompt_replies_need_none():
    result = measured(write_turns([200] * 30, with_ids=False))
    assert (latencies(result), result["metrics"]["unanswered_rate"]) == ([200] * 3, 0)


@pytest.mark.parametrize(
    ("events", "name", "latency"),
    [
        ("speech_end final_transcript final_transcript", FINAL, None),
        ("final_transcript speech_end final_transcript", FINAL, None),
        ("audio_start speech_end audio_start speech_end audio_start speech_end", "p50_end_to_end_latency_ms", None),
        ("audio_start speech_end audio_start audio_start", "end_to_end_latency_ms", 100),
        ("audio_stop barge_in audio_stop audio_stop", "barge_in_latency_ms", 100),
    ],
)
def test_a_spare_end(events, name, latency):
    assert in_order(events)["metrics"][name] == latency


def test_a_transcript_is_final_with_its_last_part():
    result = in_order("final_transcript speech_end final_transcript final_transcript", id_="a")
    assert result["metrics"][FINAL] == 200


def test_one_id_for_all_turns_settles_nothing():
    assert in_order("speech_end speech_end final_transcript final_transcript", id_="call")["metrics"][FINAL] is None


@pytest.mark.parametrize(
    ("missing", "expected"), [(1, [None, 100, 900]), (10, [None, 100, None]), (60, [None, None, None])]
)
def test_a_reply_that_never_came_is_an_endless_wait(missing, expected):
    delays = ([100] * 60 + [900] * 40)[: 100 - missing] + [None] * missing
    result = measured(write_turns(delays, with_ids=True))
    assert (latencies(result), result["metrics"]["unanswered_rate"]) == (expected, missing / 100)
    assert result["missing"][FINAL] == f"{missing} of 100 `speech_end` events got no `final_transcript`"


@pytest.mark.parametrize(
    ("events", "rate"), [("request success request request success request", 0.5), ("request failure request", None)]
)
def test_a_request_that_never_ends_has_failed(events, rate):
    assert in_order(events)["metrics"]["failure_rate"] == rate


@pytest.mark.parametrize(
    "events",
    [
        "speech_end turn_detected",
        "audio_start speech_end turn_detected",
        "speech_end final_transcript barge_in",
        "speech_end final_transcript meeting_end",
        "speech_end final_transcript request",
    ],
)
def test_a_log_with_no_reply_passes_no_gate(events):
    assert "got a reply" in in_order(events, id_="a")["missing"]["unanswered_rate"]
    assert not measured("events.csv", at_most={"unanswered_rate": 0})["passed"]


@pytest.mark.parametrize(
    "events", ["speech_end turn_detected audio_start", "speech_end final_transcript request success"]
)
def test_one_kind_of_reply_is_enough(events):
    assert in_order(events)["metrics"]["unanswered_rate"] == 0


@pytest.mark.parametrize(("end", "name"), [("final_transcript", FINAL), ("turn_detected", "end_of_turn_latency_ms")])
def test_an_early_end_is_no_wait(end, name):
    result = measured(write_turns([300, -50, 300, -50], with_ids=True, end=end))
    assert (result["metrics"][name], result["unpaired"]) == (150, [])


def test_an_early_end_needs_an_id_of_its_own():
    assert in_order("final_transcript final_transcript speech_end", id_="a")["metrics"]["unanswered_rate"] == 0
    assert in_order("speech_end final_transcript speech_end", id_="call")["metrics"]["unanswered_rate"] == 0.5
    assert in_order("final_transcript speech_end")["metrics"][FINAL] is None


@pytest.mark.parametrize(("delay_ms", "latency"), [(-400, 0), (-1_700_000_000_000, None)])
def test_an_end_on_another_clock_is_no_prompt_reply(delay_ms, latency):
    result = measured(write_turns([delay_ms] * 3, with_ids=True), at_most={FINAL: 500})
    assert (result["metrics"][FINAL], result["passed"]) == (latency, latency == 0)


def test_times_that_a_spreadsheet_has_rounded_are_refused():
    Path("events.csv").write_text("id,event,time_ms\n1,speech_end,1.79888E+12\n1,final_transcript,1.79888E+12\n")
    with pytest.raises(mtp.DataError, match="as a spreadsheet does"):
        mtp.measure_latency("events.csv")
