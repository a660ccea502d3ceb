"""Products whose ends of turns do not keep step with their captions."""

import random

import pytest

from mtp_core.measuring.live.item import measure_item
from mtp_core.measuring.live.measurements import worst_conditions
from tests.live_metrics.live_logs import (
    END,
    TEXTS,
    captions,
    final,
    measured,
    meeting,
    partial,
    reference_of,
    speech,
    values,
    write_log,
)

TURN, MISSED, CUTOFFS = "end_of_turn_latency_ms", "missed_turn_rate", "false_cutoff_rate"


def uneven_meeting(seed, count=12):
    chance, lines, start = random.Random(seed), [], 1.0
    for n in range(count):
        end = round(start + chance.uniform(1.5, 5), 2)
        lines.append(("AB"[n % 2], start, end, f"Point {n}: {TEXTS[n % 6]}"))
        start = round(end + chance.uniform(0.3, 2), 2)
    return lines


MEETINGS = [meeting(gap=2), uneven_meeting(0), uneven_meeting(1)]


def finals(lines, delay):
    return [(end + delay, final(text)) for _, _, end, text in lines]


@pytest.mark.parametrize("lines", MEETINGS)
@pytest.mark.parametrize(("signal", "name"), [(END, TURN), (speech(0.3), "ttfa_ms")])
def test_an_early_answer_is_no_late_answer_to_the_turn_before(tmp_path, lines, signal, name):
    pooled = measured(tmp_path, lines, finals(lines, 0.1) + [(end - 0.8, signal) for _, _, end, _ in lines])
    assert (pooled[name].value, pooled[name].caveat, pooled[CUTOFFS].value) == (-800, "early", 1)


@pytest.mark.parametrize("lines", MEETINGS)
@pytest.mark.parametrize("delay", [2.5, 4.2, 9])
def test_a_slow_end_is_no_quick_end_of_a_later_turn(tmp_path, lines, delay):
    messages = [pair for pair in captions(lines, 0.1) if pair[1] != END]
    messages += [(end + delay + 0.1 * (-1) ** n, END) for n, (_, _, end, _) in enumerate(lines)]
    assert values(measured(tmp_path, lines, messages), TURN, MISSED, CUTOFFS) == [1000 * delay, 0, 0]


@pytest.mark.parametrize("delay", [0.2, 9])
def test_an_end_that_the_next_speakers_first_word_overtakes(tmp_path, delay):
    lines = meeting(gap=0.02)
    messages = [*captions(lines, delay), (lines[2][2] + delay - 0.01, final(TEXTS[2]))]
    messages.remove((lines[2][2] + delay, final(TEXTS[2], speaker="A", start=lines[2][1], end=lines[2][2])))
    messages.append((lines[2][2] + delay - 0.005, partial("I")))
    pooled = measured(tmp_path, lines, messages)
    assert values(pooled, TURN, CUTOFFS, "missed_handover_rate") == [1000 * delay, 0, 0]


@pytest.mark.parametrize("lines", MEETINGS)
def test_a_steady_product_keeps_its_missed_turn_and_its_cutoff(tmp_path, lines):
    messages = [*captions(lines, 0.2), (lines[4][1] + 0.7, END)]
    messages.remove((lines[1][2] + 0.2, END))
    pooled = measured(tmp_path, lines, messages)
    assert (pooled[f"p50_{TURN}"].value, pooled[MISSED].errors, pooled[CUTOFFS].errors) == (200, 1, 1)


def test_a_disturbed_condition_may_have_been_the_worst(tmp_path):
    lines = meeting()

    def worst(**conditions):
        system = {"live": {}, "inputs": {}}
        for name, (messages, late_ms) in conditions.items():
            log = write_log(tmp_path / "live.jsonl", messages, 17, late_ms=[late_ms] * 100)
            system["live"][name] = measure_item(log, reference_of(lines))
            system["inputs"][name] = {"tags": [f"condition={name}"]}
        return worst_conditions(system).get(TURN)

    quick, slow = captions(lines, 0.2), captions(lines, 4)
    assert worst(clean=(quick, 1), stall=(slow, 1)) == "condition=stall"
    assert worst(clean=(quick, 1), stall=(slow, 400)) is None
    assert worst(clean=(quick, 1), stall=(slow, 400), reset=(quick[:3], 1)) == "condition=reset"
