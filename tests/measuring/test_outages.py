"""Streams that stand still. The counters behave as Chromium's did in real calls."""

import json
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.measuring.test_webrtc import DUMP, START, assert_is_the_sample, by_id, lines, log_of, measured, stream
from tests.measuring.test_webrtc import sample_reports as sample

pytestmark = pytest.mark.usefixtures("run")
SECONDS = range(61)
FAULTS = "packet_loss_rate", "concealed_audio_ratio", "rebuffer_ratio", "freeze_count", "outage_ratio"


def counting(rate, gap=(0, 0)):
    """A counter that stands still from the first second of the gap to the second."""
    return [rate * (second - min(max(second - gap[0], 0), gap[1] - gap[0])) for second in SECONDS]


def audio(gap, **more):
    concealed = [48_000 * second - played for second, played in enumerate(counting(48_000, gap))]
    counters = {"packetsLost": 0, "totalSamplesReceived": counting(48_000), "concealedSamples": concealed}
    return stream("A", kind="audio", ssrc=1, packetsReceived=counting(50, gap), **counters | more)


def video(gap, **more):
    start, end = gap
    counters = {
        "packetsReceived": counting(100, gap),
        "packetsLost": 0,
        "freezeCount": 0,
        "totalFreezesDuration": 0,
        "totalPausesDuration": [(end - start) * (second > end) for second in SECONDS],
        "totalInterFrameDelay": [start if start < second <= end else second for second in SECONDS],
    }
    return stream("V", kind="video", ssrc=2, framesDecoded=counting(30, gap), **counters | more)


def reports(ssrc, sent, silent=(0, 0), type_="remote-outbound-rtp", member="packetsSent"):
    """The other side's report of every fifth second, which each snapshot repeats."""
    arrivals = [second for second in SECONDS if second % 5 == 0 and not silent[0] < second <= silent[1]]
    latest = [max(arrival for arrival in arrivals if arrival <= second) for second in SECONDS]
    columns = {"timestamp": [START + 1000 * second for second in latest], member: [sent[second] for second in latest]}
    return stream(f"R{ssrc}", type_, ssrc=ssrc, **columns)


def transport(silent=(0, 0), closed_at=99):
    states = ["closed" if second >= closed_at else "connected" for second in SECONDS]
    return stream("T", "transport", packetsReceived=counting(3, silent), dtlsState=states)


def faults(call):
    return [call["metrics"][name] for name in FAULTS]


def spans(rows):
    return [(row["start_s"], row["end_s"]) for row in rows]


GAP, TO_THE_END = (20, 32), (6, 60)


@pytest.mark.parametrize(
    "evidence",
    [
        [],
        [transport(GAP)],
        [reports(1, counting(50)), reports(2, counting(100)), transport()],
        [reports(1, counting(50), GAP), reports(2, counting(100), GAP), transport(GAP)],
    ],
    ids=["bare", "silent", "reported", "reported afterwards"],
)
def test_an_outage_counts_in_every_number(evidence):
    log = log_of(audio(GAP), video(GAP), *evidence)
    call = measured(log)
    assert faults(call) == pytest.approx([0.2, 0.2, 0.2, 1, 0.2])
    assert spans(call["outages"]) == spans(call["video"]["freezes"]) == [GAP]
    assert (call["metrics"]["dropped_call_count"], call["counts"]["rtp_lost_uncounted"]) == (0, 1800)
    assert call["inbound"]["series"][25]["packet_loss_rate"] == 1
    assert faults(measured(log, as_logged=True)) == [0, 0.2, 0, 0, None]


@pytest.mark.parametrize(
    ("mute", "outage"), [((16, 19), (21, 33)), ((16, 22), (24, 33)), ((31, 34), (16, 29)), ((16, 28), (30, 33))]
)
def test_a_mute_beside_an_outage_with_no_report_between_them(mute, outage):
    sent = counting(50, mute)
    received = [
        muted + failed - steady for muted, failed, steady in zip(sent, counting(50, outage), counting(50), strict=True)
    ]
    packets = stream("A", kind="audio", ssrc=1, packetsReceived=received, packetsLost=0)
    call = measured(log_of(packets, reports(1, sent, silent=(15, 34)), transport(outage)))
    assert spans(call["outages"]) == [outage]
    assert call["counts"]["rtp_lost_uncounted"] == 50 * (outage[1] - outage[0])


def test_a_loss_that_the_browser_counted_is_not_added_again():
    lost = [1200 * (second > 32) for second in SECONDS]
    for evidence in [], [reports(2, counting(100))]:
        call = measured(log_of(video(GAP, packetsLost=lost), *evidence))
        assert (call["metrics"]["packet_loss_rate"], call["metrics"]["outage_ratio"], call["rules"]) == (0.2, 0.2, [])


def test_an_outage_whose_end_has_no_snapshots():
    snapshots = log_of(audio(GAP, bytesReceived=counting(4000, GAP)), reports(1, counting(50), GAP)).splitlines(True)
    call = measured("".join(snapshots[:27] + snapshots[33:]))
    assert (spans(call["outages"]), call["metrics"]["packet_loss_rate"]) == ([GAP], 0.2)
    assert [call["inbound"]["series"][30][name] for name in ("throughput_kbps", "packet_loss_rate")] == [0, 1]


def test_an_outage_between_two_snapshots():
    snapshots = log_of(audio((23, 38)), reports(1, counting(50))).splitlines(keepends=True)
    assert measured("".join(snapshots[::10]))["metrics"]["packet_loss_rate"] == 0.25


@pytest.mark.parametrize("playing", [{}, {"totalSamplesReceived": counting(48_000, TO_THE_END), "concealedSamples": 0}])
@pytest.mark.parametrize("stamp", [{}, {"timestamp": None}], ids=["own time", "the snapshot's time"])
def test_a_call_that_dies(playing, stamp):
    snapshots = zip(audio(TO_THE_END, **playing), video(TO_THE_END), reports(1, counting(50), TO_THE_END), strict=True)
    call = measured(lines({"time": a["timestamp"], "stats": [a, v, r | stamp]} for a, v, r in snapshots))
    assert faults(call) == pytest.approx([0.9, 0.9, 0.9, 1, 0.9])
    assert call["metrics"]["dropped_call_count"] == 1


def test_a_log_that_starts_after_the_call_died():
    metrics = measured(log_of(stream(packetsReceived=[500] * 9, packetsLost=0)))["metrics"]
    assert (metrics["packet_loss_rate"], metrics["outage_ratio"]) == (None, 1)
    assert measured(log_of(stream(packetsReceived=[0] * 9, packetsLost=0)))["metrics"]["dropped_call_count"] == 1


SCREEN = {"contentType": "screenshare", "packetsReceived": counting(100)}
GOOD_CALLS = {
    "muted": [audio(GAP), reports(1, counting(50, GAP)), video((0, 0))],
    "camera off": [audio((0, 0)), video(GAP), reports(2, counting(100, GAP))],
    "both off to the end": [
        *(audio(TO_THE_END), reports(1, counting(50, TO_THE_END))),
        *(video(TO_THE_END), reports(2, counting(100, TO_THE_END))),
    ],
    "stopped with its reports": [audio(GAP), video((0, 0)), reports(1, counting(50, GAP), (20, 60)), transport()],
    "hung up": [audio(TO_THE_END), video(TO_THE_END), transport(TO_THE_END, closed_at=6)],
    "comfort noise": [audio(GAP, concealedSamples=0), video((0, 0))],
    "a still screen": [audio((0, 0)), video(GAP, **SCREEN)],
    "a still screen to the end": [audio((0, 0)), video(TO_THE_END, **SCREEN)],
}


@pytest.mark.parametrize("name", GOOD_CALLS)
def test_a_sender_with_nothing_to_send_is_no_fault(name):
    call = measured(log_of(*GOOD_CALLS[name]))
    assert (faults(call), call["metrics"]["dropped_call_count"], call["rules"]) == ([0] * 5, 0, [])


@pytest.mark.parametrize(
    "more",
    [
        {"packetsReceived": counting(100)},
        SCREEN | {"framesReceived": counting(30)},
        SCREEN | {"packetsLost": [*SECONDS]},
    ],
    ids=["camera", "screen that is not decoded", "screen with loss"],
)
def test_a_picture_that_stands_still_while_packets_come(more):
    metrics = measured(log_of(video(TO_THE_END, **more)))["metrics"]
    assert (metrics["rebuffer_ratio"], metrics["outage_ratio"]) == (0.9, 0)


def test_a_freeze_in_a_browser_that_counts_none():
    call = measured(log_of(stream(packetsReceived=counting(100), packetsLost=0, framesDecoded=counting(30, GAP))))
    assert (call["metrics"]["rebuffer_ratio"], spans(call["video"]["freezes"])) == (0.2, [GAP])


def test_where_nothing_tells_the_browsers_counts_stand_and_an_outage_is_not_ruled_out():
    call = measured(log_of(audio((0, 0)), video(GAP)))
    assert (faults(call), call["rules"]) == ([0, 0, 0.2, 1, None], ["incomplete-stats"])
    assert "remote-outbound-rtp" in call["missing"]["outage_ratio"]
    assert call["metrics"]["dropped_call_count"] == 0


def test_a_mute_just_before_an_outage():
    sent = counting(50, (8, 14))
    received = [
        count - missed for count, missed in zip(sent, [50 * min(max(n - 16, 0), 12) for n in SECONDS], strict=True)
    ]
    call = measured(log_of(stream(ssrc=1, packetsReceived=received, packetsLost=0), reports(1, sent, (12, 17))))
    assert (spans(call["outages"]), call["counts"]["rtp_lost"]) == ([(16, 28)], 600)


def test_a_stall_whose_cause_changes():
    hung_up_later = log_of(audio(TO_THE_END), transport(TO_THE_END, closed_at=30))
    died_while_muted = log_of(audio(TO_THE_END), reports(1, counting(50, TO_THE_END), (30, 60)), transport((30, 60)))
    assert spans(measured(hung_up_later)["outages"]) == [(6, 30)]
    assert spans(measured(died_while_muted)["outages"]) == [pytest.approx((30, 60), abs=0.1)]


@pytest.mark.parametrize(
    ("sent", "silent", "unreported", "loss"),
    [((0, 0), GAP, GAP, 0.2), ((0, 0), (0, 0), (30, 60), 0.5), ((20, 50), (0, 0), (25, 50), 0)],
    ids=["silence", "no reports", "muted"],
)
def test_a_side_that_only_sends(sent, silent, unreported, loss):
    sending = stream("S", "outbound-rtp", ssrc=1, packetsSent=counting(50, sent))
    heard = reports(1, counting(0), unreported, "remote-inbound-rtp", "packetsLost")
    metrics = measured(log_of(sending, heard, transport(silent)))["metrics"]
    assert [metrics["outbound_packet_loss_rate"], metrics["outage_ratio"]] == pytest.approx([loss] * 2, abs=0.002)


@pytest.mark.parametrize(("later", "end_s"), [([], 40), ([("close", "", 20)], 20)])
def test_a_dump_has_no_samples_of_a_lost_connection(later, end_s):
    dump = json.loads(DUMP.read_text()) | {"timestamp": START + 40_000}
    events = [("onconnectionstatechange", '"connected"', 0), ("onconnectionstatechange", '"disconnected"', 5), *later]
    dump["PeerConnections"]["7-1"]["updateLog"] = [
        {"type": type_, "value": value, "timestamp": START + 1000 * second} for type_, value, second in events
    ]
    call = measured(json.dumps(dump))
    assert (spans(call["outages"]), call["metrics"]["dropped_call_count"]) == ([(4, end_s)], 1)


def test_both_ends_of_a_stream_count_once():
    sent = stream("S", "outbound-rtp", kind="audio", ssrc=1, packetsSent=counting(50), bytesSent=counting(4000))
    log = log_of(audio((0, 0), bytesReceived=counting(4000)), sent)
    assert [measured(log, as_logged=flag)["metrics"]["throughput_kbps"] for flag in (False, True)] == [32, 64]


def test_the_page_has_each_freeze():
    frozen_s = [0.5 * (second // 8) for second in SECONDS]
    measured(log_of(video((0, 0), totalFreezesDuration=frozen_s, freezeCount=[2 * own for own in frozen_s])))
    page = mtp.render_html(mtp.measure_qoe("call.json"))
    assert all(f"0.5 s at 0:{second:02}" in page for second in range(7, 60, 8))
    assert page.count('<path class="band"') == page.count("<svg viewBox")


CODES = {"timestamp": "t", "packetsReceived": "14", "packetsLost": "15", "packetsSent": "79", "bytesReceived": "41"}


def only_changes(whole_reports, client):
    """As the clients of rtcstats write them."""
    earlier = {}
    for report in map(by_id, whole_reports):
        time = max(stats["timestamp"] for stats in report.values())
        changes = {}
        for id_, stats in report.items():
            own = {name: value for name, value in stats.items() if earlier.get(id_, {}).get(name) != value}
            own.pop("id", None)
            if own.get("timestamp") == time:
                own["timestamp"] = 0
            if client == "coded":
                own = {CODES.get(name, name): value for name, value in own.items() if (name, value) != ("timestamp", 0)}
                own |= {"type": 1} if own.get("type") == "inbound-rtp" else {}
            if client == "jitsi" or own.keys() - {"timestamp"}:
                changes[id_] = own
        if client == "coded":
            yield ["g", "PC_0", changes | dict.fromkeys(earlier.keys() - report.keys()) | {"t": time}, 1000]
        else:
            yield ["getstats", "PC_0", changes | {"timestamp": time}, time + 3]
        earlier = report


@pytest.mark.parametrize("client", ["jitsi", "sparse", "coded"])
def test_a_dump_of_changes_gives_the_numbers_of_whole_reports(client):
    assert_is_the_sample(measured("RTCStatsDump\n" + lines(only_changes(sample(), client))))
    dead = list(zip(video(TO_THE_END), reports(2, counting(100), TO_THE_END), strict=True))
    assert measured("RTCStatsDump\n" + lines(only_changes(dead, client)))["metrics"] == measured(lines(dead))["metrics"]


@pytest.mark.parametrize("client", ["jitsi", "coded"])
def test_a_stream_that_is_removed_from_a_dump_is_no_outage(client):
    left = [report[:1] + report[1:] * (n < 9) for n, report in enumerate(zip(transport(), audio((0, 0)), strict=True))]
    unchanged = stream("C", "codec", payloadType=[111] * 61)
    log = "RTCStatsDump\n" + lines(only_changes([[*report, unchanged[n]] for n, report in enumerate(left)], client))
    assert measured(log)["metrics"]["outage_ratio"] == 0


def test_a_dump_of_changes_that_has_lost_its_start():
    Path("call").write_text("RTCStatsDump\n" + lines(list(only_changes(sample(), "jitsi"))[1:]))
    with pytest.raises(mtp.InvalidInput, match=r"call:2: .* has lost its start"):
        mtp.measure_qoe(".")


def leaving(at, *streams, beside):
    """The streams are in no report from that second on."""
    return [
        [*report[: len(streams) * (n < at)], report[-1]] for n, report in enumerate(zip(*streams, beside, strict=True))
    ]


def outage_and_drop(reports):
    call = measured(lines(reports))
    return call["metrics"]["outage_ratio"], call["metrics"]["dropped_call_count"]


FAILING = stream("T", "transport", dtlsState=["connected"] * 7 + ["failed"] * 54)


@pytest.mark.parametrize("every", [1, 6])
@pytest.mark.parametrize("link", [transport(TO_THE_END), FAILING], ids=["silent", "failed"])
def test_streams_that_leave_a_dead_connection(link, every):
    call = measured(lines(leaving(7, audio((0, 0)), video((0, 0)), beside=link)[::every]))
    assert faults(call) == pytest.approx([0.9, 0.9, 0.9, 1, 0.9], abs=0.02)
    assert call["metrics"]["dropped_call_count"] == 1


def test_a_sender_whose_connection_fails():
    sending = stream("S", "outbound-rtp", ssrc=1, packetsSent=counting(50))
    assert outage_and_drop(leaving(7, sending, beside=FAILING)) == (pytest.approx(0.9, abs=0.02), 1)


@pytest.mark.parametrize("every", [1, 6])
@pytest.mark.parametrize(
    "link", [transport(), transport(TO_THE_END, closed_at=7), transport((30, 60))], ids=["lives", "closed", "later"]
)
def test_streams_that_end_are_no_outage(link, every):
    assert outage_and_drop(leaving(7, audio((0, 0)), beside=link)[::every]) == (0, 0)


def test_streams_that_return_under_new_names():
    log = leaving(21, audio((0, 0)), beside=transport((20, 50)))
    for report, new in zip(log[50:], audio((0, 50))[50:], strict=True):
        report.append(new | {"id": "B", "ssrc": 5, "concealedSamples": 0})
    assert outage_and_drop(log) == (pytest.approx(0.5), 0)


@pytest.mark.parametrize(("gap", "expected"), [(TO_THE_END, (0.9, 1)), (GAP, (0.2, 0))])
@pytest.mark.parametrize("order", [1, -1])
def test_a_timestamp_that_stops_with_the_packets(gap, expected, order):
    times = [START + 1000 * (gap[0] if gap[0] < second <= gap[1] else second) for second in SECONDS]
    log = zip(*[audio(gap, timestamp=times), transport(gap)][::order], strict=True)
    assert outage_and_drop(log) == pytest.approx(expected, abs=0.01)
