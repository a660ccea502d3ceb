import gzip
import json
import re
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.base.files import file_digest
from mtp_fixtures import FOLDER

LOG, DUMP = FOLDER / "calls/getstats.jsonl", FOLDER / "calls/webrtc_internals_dump.txt"
START = 1_772_445_600_000
SAMPLE_METRICS = {
    "packet_loss_rate": 40 / 1000,
    "outbound_packet_loss_rate": 2 / 200,
    "throughput_kbps": 32 + 1000 + 32,
    "jitter_ms": 8,
    "round_trip_time_ms": 50,
    "concealed_audio_ratio": 0.02,
    "freeze_count": 1,
    "rebuffer_ratio": 0.5 / 4,
    "pause_ratio": 0,
    "edge_freeze_ratio": 0,
    "call_duration_s": 4,
    "video_duration_s": 4,
}

pytestmark = pytest.mark.usefixtures("run")


def sample_reports():
    return [json.loads(line) for line in LOG.read_text().splitlines()]


def lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


def without(stats, *members):
    return {name: value for name, value in stats.items() if name not in members}


def stream(id_="A", type_="inbound-rtp", **columns):
    """A stats object at each second. A list gives a value for each second, and anything else is the same in all."""
    seconds = max(len(column) for column in columns.values() if isinstance(column, list))
    return [
        {"id": id_, "type": type_, "timestamp": START + 1000 * second}
        | {name: column[second] if isinstance(column, list) else column for name, column in columns.items()}
        for second in range(seconds)
    ]


def log_of(*streams):
    return lines(zip(*streams, strict=True))


def steady(seconds, id_="A", **columns):
    return stream(id_, packetsReceived=[50 * second for second in range(seconds + 1)], packetsLost=0, **columns)


def measured(content, name="call.json", **options):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    result = mtp.measure_qoe(name, **options)
    assert mtp.validate(result).findings == []
    (call,) = result["runs"]
    assert call["missing"].keys() == {name for name, value in call["metrics"].items() if value is None}
    return call | {"rules": [finding["rule"] for finding in result["findings"]]}


def assert_is_the_sample(call, **differences):
    assert {name: call["metrics"][name] for name in SAMPLE_METRICS} == pytest.approx(SAMPLE_METRICS | differences)
    assert call["rules"] == []


def each_stats(change):
    return lambda reports: lines([change(stats) for stats in report] for report in reports)


def by_id(report):
    return {stats["id"]: stats for stats in report}


LAYOUTS = {
    "lines": lines,
    "array": lambda reports: json.dumps(reports, indent=2),
    "flat array": lambda reports: json.dumps([stats for report in reports for stats in report]),
    "an object to a line": lambda reports: lines(stats for report in reports for stats in report),
    "indented values": lambda reports: "\n".join(json.dumps(report, indent=2) for report in reports),
    "lines with commas": lambda reports: lines(reports).replace("\n", ",\n"),
    "entries": each_stats(lambda stats: [stats["id"], stats]),
    "entries without id": each_stats(lambda stats: [stats["id"], without(stats, "id")]),
    "by id": lambda reports: lines(map(by_id, reports)),
    "by id, without id": lambda reports: lines({s["id"]: without(s, "id") for s in report} for report in reports),
    "wrapped": lambda reports: lines({"type": "stats", "id": n, "data": by_id(r)} for n, r in enumerate(reports)),
    "wrapped whole": lambda reports: json.dumps({"browser": "x", "snapshots": [{"stats": r} for r in reports]}),
    "by time": lambda reports: json.dumps({report[0]["timestamp"]: report for report in reports}),
    "time outside": lambda reports: lines(
        {"ts": report[0]["timestamp"], "stats": [without(stats, "timestamp") for stats in report]} for report in reports
    ),
    "JSON in a string": lambda reports: lines({"message": json.dumps(report)} for report in reports),
    "rtcstats": lambda reports: (
        'RTCStatsDump\n{"fileFormat":3}\n' + lines(["getStats", "7-1", by_id(report), 1000] for report in reports)
    ),
    "newest first": lambda reports: lines(reversed(reports)),
    "each report twice": lambda reports: lines(reports + reports),
    "empty reports first": lambda reports: lines([[], {}, *reports]),
    "numbers as text": each_stats(lambda stats: {name: str(value) for name, value in stats.items()}),
    "seconds": each_stats(lambda stats: stats | {"timestamp": stats["timestamp"] / 1000}),
    "microseconds": each_stats(lambda stats: stats | {"timestamp": stats["timestamp"] * 1000}),
    "since the page opened": each_stats(lambda stats: stats | {"timestamp": stats["timestamp"] - START}),
    "dates": each_stats(lambda s: s | {"timestamp": f"2026-03-02T10:00:0{(s['timestamp'] - START) // 1000}Z"}),
    "Windows": lambda reports: lines(reports).replace("\n", "\r\n").encode("utf-16"),
    "gzip": lambda reports: gzip.compress(lines(reports).encode()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_a_log_gives_the_same_numbers(layout):
    assert_is_the_sample(measured(LAYOUTS[layout](sample_reports())))


def changed_dump(change):
    """`change` takes a series' id, member and value, and gives the names and values that replace it."""
    dump = json.loads(DUMP.read_text())
    connection = dump["PeerConnections"]["7-1"]
    changed = [change(*name.split("-"), series) for name, series in connection["stats"].items()]
    connection["stats"] = {name: series for replacement in changed for name, series in replacement.items()}
    return dump


def as_in_2020(id_, member, series):
    """No types and no timestamps, long ids, and some members on the track."""
    old_id = {
        "IT01A11": "RTCInboundRTPAudioStream_11",
        "IT01V22": "RTCInboundRTPVideoStream_22",
        "OT01A33": "RTCOutboundRTPAudioStream_33",
        "RIA33": "RTCRemoteInboundRtpAudioStream_33",
    }[id_]
    series = without(series, "statsType")
    track = f"RTCMediaStreamTrack_receiver_{id_[-1]}"
    if member == "timestamp":
        return {f"{old_id}-trackId": series | {"values": json.dumps([track] * 5)}, f"{old_id}-[a-b/s]": {}}
    if re.search("Samples|reeze|Pause", member):
        return {f"{track}-{member}*": series}
    return {f"{old_id}-{member}": series}


def test_dumps_of_today_and_of_2020():
    assert_is_the_sample(measured(DUMP.read_text()))
    assert_is_the_sample(measured(gzip.compress(DUMP.read_bytes()), "webrtc_internals_dump.gz"))
    assert_is_the_sample(measured(json.dumps(changed_dump(as_in_2020))))


def dump_of(**all_values):
    times = {"startTime": "2026-03-02T10:00:00.000Z", "endTime": "2026-03-02T10:00:02.000Z"}
    series = {name.replace("__", "-"): times | {"values": json.dumps(values)} for name, values in all_values.items()}
    return json.dumps({"PeerConnections": {"1-1": {"stats": series}}})


def test_a_legacy_dump():
    metrics = measured(
        dump_of(
            ssrc_1_recv__packetsReceived=[0, 45, 90],
            ssrc_1_recv__packetsLost=[0, 5, 10],
            ssrc_1_recv__googJitterReceived=[0, 10, 20],
            ssrc_2_send__packetsSent=[0, 50, 100],
            ssrc_2_send__packetsLost=[-1, 0, 3],
            ssrc_2_send__googRtt=[-1, 0, 80],
        )
    )["metrics"]
    names = "packet_loss_rate", "outbound_packet_loss_rate", "jitter_ms", "round_trip_time_ms"
    assert [metrics[name] for name in names] == [0.1, 0.03, 15, 80]


def test_a_member_that_appears_late_keeps_its_times():
    def late(id_, member, series):
        if member == "roundTripTime":
            series |= {"startTime": "2026-03-02T10:00:03.000Z", "values": "[0.1,0.2]"}
        return {f"{id_}-{member}": series}

    assert measured(json.dumps(changed_dump(late)))["quality"]["scores"]["round_trip_time_ms"] == [None, None, 100, 200]


def test_a_dump_pools_its_connections():
    dump = json.loads(DUMP.read_text())
    lossless = changed_dump(lambda id_, member, series: {f"{id_}-{member}": series})["PeerConnections"]["7-1"]
    for id_ in "IT01A11", "IT01V22":
        lossless["stats"][f"{id_}-packetsLost"]["values"] = "[0,0,0,0,0]"
    dump["PeerConnections"] |= {"7-2": lossless, "7-3": {"stats": {}}}
    call = measured(json.dumps(dump))
    assert (call["metrics"]["packet_loss_rate"], call["metrics"]["call_duration_s"]) == (pytest.approx(40 / 1960), 4)
    assert [stream["connection"] for stream in call["streams"]] == ["7-1"] * 3 + ["7-2"] * 3


def test_a_dump_that_has_lost_its_start_keeps_its_counts_and_warns():
    received = list(range(8_001, 9_001))
    dump = dump_of(IT01A1__packetsReceived=received, IT01A1__packetsLost=[1_000] * 1_000).replace(
        "10:00:02", "10:16:39"
    )
    call = measured(dump)
    assert (call["metrics"]["packet_loss_rate"], call["rules"]) == (0.1, ["incomplete-stats"])
    assert call["metrics"]["call_duration_s"] is None


def test_each_stream_and_its_series():
    call = measured(LOG.read_text())
    audio, video, sent = call["streams"]
    assert [stream["metrics"]["packet_loss_rate"] for stream in call["streams"]] == [0.02, 0.045, 0.01]
    assert [(stream["direction"], stream["kind"]) for stream in (video, sent)] == [
        ("inbound", "video"),
        ("outbound", "audio"),
    ]
    assert audio["series"]["scores"]["concealed_audio_ratio"] == [0.02] * 4
    assert video["series"]["scores"] == {
        "throughput_kbps": [1000, 800, 1200, 1000],
        "packet_loss_rate": [0, 0.18, 0, 0],
        "jitter_ms": [12] * 4,
        "rebuffer_ratio": [0, 0.5, 0, 0],
        "frames_per_second": [30, 15, 30, 30],
    }
    assert [second["packet_loss_rate"] for second in call["inbound"]["series"]] == [0.004, 0.148, 0.004, 0.004]


@pytest.mark.parametrize(
    ("received", "lost", "rate"),
    [
        ([0, 90, 180, 10, 20], [0, 10, 20, 0, 5], 25 / 225),
        ([90, 180, 10], [1, 2, 8], 10 / 200),
        ([0, 50, 100], [0, -1, -3], 0),
        ([0, 50, 100], [0, 1, 2**32 - 1], 0),
        ([0, 100, 10, 90], [0, -5, 0, 10], 10 / 200),
        ([0, 50, 96], [0, 10, 4], 0.04),
        ([95], [5], 0.05),
        ([0, 95, None], [None, 5, float("nan")], 0.05),
    ],
    ids=["restart", "restart to more loss", "negative", "unsigned", "negative, then restart", "late", "one", "null"],
)
def test_counters(received, lost, rate):
    call = measured(log_of(stream(packetsReceived=received, packetsLost=lost)))
    assert call["metrics"]["packet_loss_rate"] == pytest.approx(rate)


def test_a_restart_keeps_the_throughput_and_is_reported():
    call = measured(log_of(stream(packetsReceived=[5, 10, 5], packetsLost=0, bytesReceived=[1000, 2000, 1000])))
    assert (call["metrics"]["throughput_kbps"], call["rules"]) == (8, ["counter-restart"])


def test_a_negative_loss_cancels_no_other_loss():
    streams = (
        stream("A", packetsReceived=[0, 100], packetsLost=-10),
        stream("B", packetsReceived=90, packetsLost=[0, 10]),
    )
    assert measured(log_of(*streams))["metrics"]["packet_loss_rate"] == 0.05


def test_a_stream_without_a_loss_is_not_counted_as_lossless():
    call = measured(log_of(stream("A", packetsReceived=[0, 900]), stream("B", packetsReceived=90, packetsLost=[0, 10])))
    assert (call["metrics"]["packet_loss_rate"], call["rules"]) == (0.1, ["incomplete-stats"])


@pytest.mark.parametrize(("sent", "rules"), [([0, 50, 100, 150], ["uncounted-loss"]), ([500, 550, 550, 605], [])])
def test_an_outage_that_the_receiver_did_not_count(sent, rules):
    received = stream(ssrc=1, packetsReceived=[0, 50, 50, 100], packetsLost=0)
    assert measured(log_of(received, stream("R", "remote-outbound-rtp", ssrc=1, packetsSent=sent)))["rules"] == rules


def test_streams_that_follow_each_other_do_not_add_their_rates():
    first = stream("A", packetsReceived=[0, 1], packetsLost=0, bytesReceived=[0, 1000])
    second = [stats | {"id": "B", "timestamp": stats["timestamp"] + 60_000} for stats in first]
    metrics = measured(lines(first + second))["metrics"]
    assert (metrics["throughput_kbps"], metrics["call_duration_s"]) == (8, 2)


def test_two_connections_with_the_same_ids():
    good = stream(packetsReceived=[100, 200, 300, 400], packetsLost=0)
    bad = stream(packetsReceived=[50, 100, 150, 200], packetsLost=[50, 100, 150, 200])
    pairs = list(zip(good, bad, strict=True))
    named = lines({"peerId": name, "stats": [stats]} for pair in pairs for name, stats in zip("ab", pair, strict=True))
    keyed = lines({"a": [first], "b": [second]} for first, second in pairs)
    for log in named, keyed, keyed.splitlines()[-1]:
        assert [stream["metrics"]["packet_loss_rate"] for stream in measured(log)["streams"]] == [0, 0.5]
    with pytest.raises(mtp.InvalidInput, match="mix connections"):
        measured(log_of(good, bad))


def test_a_receiver_takes_the_round_trip_time_of_the_pair_in_use():
    transport = stream("T", "transport", selectedCandidatePairId=["P", "P", "Q"])
    first = stream("P", "candidate-pair", currentRoundTripTime=[0.01, 0.02, 5], nominated=True)
    second = stream("Q", "candidate-pair", currentRoundTripTime=[5, 5, 0.06], selected=[False, False, True])
    assert measured(log_of(steady(2), transport, first, second))["metrics"]["round_trip_time_ms"] == 30
    assert measured(log_of(steady(2), first, second))["metrics"]["round_trip_time_ms"] == 60


def test_freezes_that_the_browser_does_not_count():
    video = steady(4, framesDecoded=[0, 30, 30, 30, 30], totalFreezesDuration=0)
    call = measured(log_of(video))
    assert (call["metrics"]["rebuffer_ratio"], call["metrics"]["edge_freeze_ratio"]) == (0.75, 0.75)
    logged = measured(log_of(video), as_logged=True)
    assert (logged["metrics"]["rebuffer_ratio"], logged["rules"]) == (0, ["frozen-edge"])
    assert measured(log_of(steady(4, framesDecoded=0)))["metrics"]["edge_freeze_ratio"] == 1


def test_a_long_freeze_is_drawn_where_it_was():
    call = measured(log_of(steady(4, totalFreezesDuration=[0, 0, 0, 0, 2.5])))
    assert call["quality"]["scores"]["rebuffer_ratio"] == [0, 0.5, 1, 1]


def test_without_usable_times_only_counts_are_given():
    untimed = dict.fromkeys(["throughput_kbps", "edge_freeze_ratio", "call_duration_s", "video_duration_s"])
    assert_is_the_sample(measured(each_stats(lambda stats: without(stats, "timestamp"))(sample_reports())), **untimed)
    in_seconds = each_stats(lambda stats: stats | {"timestamp": (stats["timestamp"] - START) / 1000})(sample_reports())
    call = measured(in_seconds)
    assert (call["metrics"]["throughput_kbps"], call["rules"]) == (None, ["incomplete-stats"])
    assert_is_the_sample(measured(in_seconds, units={"timestamp": "s"}))


@pytest.mark.parametrize("cut", [2, 5, 8, 9, 10, 15, 26])
def test_a_last_line_that_is_cut_off(cut):
    call = measured(LOG.read_text()[:-cut])
    assert (call["metrics"]["call_duration_s"], call["rules"]) == (3, ["cut-short"])


@pytest.mark.parametrize(
    ("content", "error"),
    [
        (LOG.read_text().replace('"packetsLost": 2,', '"packetsLost": "many",', 1), ":3: `packetsLost` of `IT01A11`"),
        (LOG.read_text().replace('"packetsSent": 50', '"packetsSent": -50'), ":2: `packetsSent` .* cannot be negative"),
        (LOG.read_text().replace(str(START + 1000), '"soon"'), ":2: the `timestamp` `soon` is not a time"),
        (LOG.read_text().replace(str(START + 1000), "0"), ": `IT01A11` spans more than"),
        (LOG.read_text().replace("\n", "\nstats:\n", 1), ":2: this is not JSON"),
        (LOG.read_text()[:-2] + ",]", ":5: JSON allows no comma"),
        (lines([by_id(steady(1)[:1]), {"A": {"packetsReceived": 50}}]), ":2: `A` has no `type`"),
        (LOG.read_text() + "[" * 5_000 + "]" * 5_000, ":1: the file is nested"),
        (DUMP.read_text()[:900], r":\d+: the file ends before the JSON does"),
        (DUMP.read_text() * 2, r":\d+: more follows the end of the dump"),
        (DUMP.read_text().replace("[0,49,", "[0,,"), ": `values` of `IT01A11-packetsReceived` must be a JSON list"),
        ('{"PeerConnections": []}', ": `PeerConnections` must be an object"),
        (gzip.compress(DUMP.read_bytes())[:-20], ":1: the gzip file is damaged"),
    ],
    ids=lambda value: value[:30] if str(value).startswith(":") else "",
)
def test_damage_is_named_with_its_place(content, error):
    with pytest.raises(mtp.InvalidInput, match=f"call.json{error}"):
        measured(content)


def test_a_report_that_was_stringified_whole(run):
    Path("call.jsonl").write_text("{}\n{}\n")
    code, _, err = run("qoe", "call.jsonl")
    assert (code, "[...report.values()]" in err) == (2, True)


def test_a_call_that_never_connected_passes_no_gate(run):
    assert measured('{"PeerConnections": {}}')["rules"] == ["incomplete-stats"]
    assert run("qoe", "call.json", "--max", "packet_loss_rate=5%").code == 1
    assert run("qoe", "call.json", "--baseline", LOG).code == 1
    assert run("qoe", LOG, "--baseline", "call.json").code == 1


def test_a_folder_and_the_files_that_were_read(run):
    Path("calls/monday").mkdir(parents=True)
    Path("calls/monday/dump.GZ").write_bytes(gzip.compress(DUMP.read_bytes()))
    Path("calls/a.json").write_text(LOG.read_text())
    Path("calls/empty.json").touch()
    assert run("qoe", "calls", "-o", "calls/result.json").code == 0
    assert run("qoe", "calls", "-o", "calls/a.json").code == 2
    result = mtp.measure_qoe("calls", baseline="calls/result.json")
    assert [call["files"] for call in result["runs"]] == [
        {name: file_digest(f"calls/{name}")} for name in ("a.json", "monday/dump.GZ")
    ]
    assert (result["passed"], [Path(finding["path"]).name for finding in result["findings"]]) == (True, ["empty.json"])


@pytest.mark.parametrize(
    ("flag", "limit", "code"),
    [
        ("--max", "packet_loss_rate=4%", 0),
        ("--max", "packet_loss_rate=0.039", 1),
        ("--max", "p95_jitter_ms=11", 1),
        ("--min", "call_duration_s=4", 0),
        ("--min", "throughput_kbps=2000", 1),
        ("--min", "ssim=0.5", 1),
        ("--max", "packet_loss_rate=5", 2),
        ("--max", "jitter_ms=5%", 2),
        ("--max", "jitter_ms=nan", 2),
        ("--max", "jiter_ms=5", 2),
        ("--max", "wer=0.1", 2),
    ],
)
def test_limits(run, flag, limit, code):
    assert run("qoe", DUMP, flag, limit).code == code


def failures(path, baseline):
    return [row["metric"] for row in mtp.measure_qoe(path, baseline=baseline)["comparisons"] if not row["passed"]]


@pytest.mark.parametrize(
    ("old", "new", "failed"),
    [
        ('"jitter": 0.012', '"jitter": 0.011', []),
        ('"jitter": 0.012', '"jitter": 0.013', ["jitter_ms"]),
        ('"roundTripTime": 0.05', '"roundTripTime": 0.06', ["round_trip_time_ms"]),
        ('"concealedSamples": 3840', '"concealedSamples": 9000', ["concealed_audio_ratio"]),
        ('"packetsLost": 2, "jitter"', '"packetsLost": 9, "jitter"', ["outbound_packet_loss_rate"]),
        ('"totalFreezesDuration": 0.5', '"totalFreezesDuration": 1', ["rebuffer_ratio"]),
        ('"totalPausesDuration": 0', '"totalPausesDuration": 1', ["rebuffer_ratio", "pause_ratio"]),
    ],
)
def test_a_baseline_notices_each_metric(old, new, failed):
    Path("call.jsonl").write_text(LOG.read_text().replace(old, new))
    assert failures("call.jsonl", DUMP) == failed


def test_a_call_that_ends_early_though_its_log_and_its_sending_go_on():
    sending = stream("S", "outbound-rtp", packetsSent=list(range(61)))
    dying = stream(packetsReceived=[50 * min(second, 20) for second in range(61)], packetsLost=0)
    Path("whole.json").write_text(log_of(steady(60), sending))
    Path("dead.json").write_text(log_of(dying, sending))
    Path("short.json").write_text(log_of(steady(20)))
    assert failures("short.json", "whole.json") == ["call_duration_s"]
    assert {"packet_loss_rate", "outage_ratio", "call_duration_s"} < set(failures("dead.json", "whole.json"))
    assert failures("whole.json", "short.json") == []


def test_a_side_that_only_sends_does_not_turn_the_gate_off():
    for folder, lost in ("then", 1), ("now", 9), ("silent", None):
        measured(log_of(stream("S", "outbound-rtp", packetsSent=[0, 100])), f"{folder}/caller.json")
        measured(log_of(stream(packetsReceived=[0, 100], packetsLost=lost)), f"{folder}/callee.json")
        measured(log_of(steady(1)), f"{folder}/guest.json")
    assert [failures(folder, "then") for folder in ("then", "now", "silent")] == [[], *[["packet_loss_rate"]] * 2]


def test_the_table_and_the_page(run):
    Path("call.jsonl").write_text(LOG.read_text().replace("IT01V22", "<b>\\u001b"))
    code, out, _ = run("qoe", "call.jsonl", "--baseline", LOG, "--max", "jitter_ms=1", "-o", "result.json")
    assert code == 1
    assert re.search(r"<b>\\x1b +inbound video +1000 +4.50 % +12 +1 +12.50 % +0.00 %", out)
    page = mtp.render_html("result.json")
    assert all(text in page for text in ("Gate failed", "No worse than the baseline", "&lt;b&gt;\\x1b"))
    assert "<b>" not in page
    charts = re.findall(r'role="img" aria-label="(.*?)"', page)
    assert {"Packet loss rate", "Round-trip time (ms)", "Jitter (ms) of each stream"} <= set(charts)
