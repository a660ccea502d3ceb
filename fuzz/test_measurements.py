"""The measures equal their definitions, whatever the order of the rows; and a mangled table never crashes."""

import tempfile
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtp_core as mtp
import mtp_fixtures
from mtp_core.strategies import mangled_bytes

FOLDER = mtp_fixtures.FOLDER / "measure"

labelled_scores = st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=1, max_size=12)


def measured(measure, **tables):
    """`measure` is given the folder in which each table lies under its name."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, rows in tables.items():
            content = (
                rows if isinstance(rows, bytes) else "".join(",".join(map(str, row)) + "\n" for row in rows).encode()
            )
            Path(scratch, f"{name}.csv").write_bytes(content)
        return measure(Path(scratch))


@given(labelled_scores, st.data())
def test_average_precision(rows, data):
    def precision(threshold):
        return fmean(is_positive for is_positive, score in rows if score >= threshold)

    best = [max(precision(lower) for _, lower in rows if lower <= score) for is_positive, score in rows if is_positive]
    truth = [
        ("v", n, 0, 0, 1, 1, "SPEAKING_AUDIBLE" if own else "NOT_SPEAKING", "t") for n, (own, _) in enumerate(rows)
    ]
    said = data.draw(
        st.permutations([("v", n, 0, 0, 1, 1, "SPEAKING_AUDIBLE", "t", own) for n, (_, own) in enumerate(rows)])
    )
    result = measured(lambda folder: mtp.measure_av(folder / "truth.csv", folder / "said.csv"), truth=truth, said=said)
    assert result["metrics"]["active_speaker_map"] == pytest.approx(fmean(best) if best else None)


@given(labelled_scores.filter(lambda rows: len({own for own, _ in rows}) == 2), st.integers(0, 6))
def test_voice_errors(rows, threshold):
    result = measured(
        lambda folder: mtp.measure_voice(folder / "t.csv", threshold=threshold), t=[("label", "score"), *rows]
    )
    accepts, rejects, equal = result["metrics"].values()
    assert accepts == pytest.approx(fmean(score >= threshold for is_genuine, score in rows if not is_genuine))
    assert rejects == pytest.approx(fmean(score < threshold for is_genuine, score in rows if is_genuine))
    assert min(accepts, rejects) - 1e-9 <= equal <= max(accepts, rejects) + 1e-9


@given(st.lists(st.none() | st.integers(0, 5_000), min_size=1, max_size=8), st.data())
def test_every_event_is_paired_or_reported(delays, data):
    events = [(n, "barge_in", 1000 * n) for n in range(len(delays))]
    events += [(n, "audio_stop", 1000 * n + delay) for n, delay in enumerate(delays) if delay is not None]
    rows = [("id", "event", "time_ms"), *data.draw(st.permutations(events))]
    result, known = (
        measured(lambda folder: mtp.measure_latency(folder / "e.csv"), e=rows),
        [own for own in delays if own is not None],
    )
    assert result["metrics"]["barge_in_latency_ms"] == pytest.approx(None if None in delays else fmean(delays))
    assert len(result["unpaired"]) == (delays.count(None) if known else 0)


@given(st.lists(st.none() | st.integers(0, 900), min_size=1, max_size=10), st.sampled_from([1, 2**15, 2**16]))
def test_loss_and_delay_when_sequence_numbers_wrap(delays, stride):
    def packet(n, delay):
        return f"{1_700_000_000 + n + delay / 1000:.6f}", 100, 1, (65_530 + n * stride) % 2**16, n

    header, known = ("time", "size", "rtp_ssrc", "rtp_seq", "rtp_ts"), [own for own in delays if own is not None]
    sent = [header, *(packet(n, 0) for n in range(len(delays)))]
    arrived = [
        header,
        (1_700_000_000, 60, "", "", ""),
        *(packet(n, own) for n, own in enumerate(delays) if own is not None),
    ]
    result = measured(mtp.measure_qoe, inbound_traffic_buffer_in=sent, inbound_traffic_buffer_out=arrived)
    inbound = result["runs"][0]["inbound"]
    assert inbound["metrics"]["packet_loss_rate"] == pytest.approx(delays.count(None) / len(delays))
    assert inbound["metrics"]["queue_delay_ms"] == pytest.approx(fmean(known) if known else None)
    assert sum(second["throughput_kbps"] for second in inbound["series"]) == pytest.approx(
        (100 * len(known) + 60) * 8 / 1000
    )


MEASURES = {
    "trials": lambda folder: mtp.measure_voice(folder / "trials.csv"),
    "events": lambda folder: mtp.measure_latency(folder / "events.csv"),
    "faces_predicted": lambda folder: mtp.measure_av(FOLDER / "faces_truth.csv", folder / "faces_predicted.csv"),
    "frames_predicted": lambda folder: mtp.measure_av(FOLDER / "frames_truth.csv", folder / "frames_predicted.csv"),
    "qoe": mtp.measure_qoe,
    "inbound_traffic_buffer_out": mtp.measure_qoe,
}


@settings(max_examples=settings().max_examples * 3)
@given(st.sampled_from(list(MEASURES)), st.data())
def test_a_mangled_table_gives_a_valid_result_or_an_error_of_ours(name, data):
    content = data.draw(mangled_bytes(next(FOLDER.rglob(f"{name}.csv")).read_bytes()))
    with suppress(mtp.MtpError):
        assert mtp.validate(measured(MEASURES[name], **{name: content})).findings == []
