"""Captured calls with a known freeze, latency spike and outage."""

EPOCH_S = 1_767_225_600


def write_call(folder, *, length_s=300, video_start_s=0, freeze=(0, 0), spike_at=None, clock="time_received"):
    """Times count from the first packet. No packet arrives during `freeze`, and inbound packets start 10 s late.

    `clock` is the column of the video log that is on the packets' clock, if any.
    """
    folder.mkdir(parents=True)
    for direction, first in ("outbound", 0), ("inbound", 10):
        for side, delay in ("in", 0), ("out", 0.02):
            rows = ["time,src,dst,src_port,dst_port,protocol,size,rtp_ssrc,rtp_seq,rtp_ts"]
            for second in range(first, length_s):
                if side == "in" or not freeze[0] <= second < freeze[1]:
                    rows.append(f"{EPOCH_S + second + delay},10.0.0.1,10.0.0.2,1,1,17,1000,7,{second},{second}")
            (folder / f"{direction}_traffic_buffer_{side}.csv").write_text("\n".join(rows))
    rows = ["timestamp,qr_code_data,time_received,latency,ssim_score"]
    for tenth in range(10 * video_start_s, 10 * length_s):
        frame = 10 * freeze[0] if freeze[0] <= tenth / 10 < freeze[1] else tenth
        on_packet_clock = 1000 * EPOCH_S + 100 * tenth
        timestamp = on_packet_clock if clock == "timestamp" else 100 * tenth - 1000 * video_start_s
        received = on_packet_clock if clock == "time_received" else "n/a"
        rows.append(f"{timestamp},{frame},{received},{2500 if tenth / 10 == spike_at else 200},0.95")
    (folder / "qoe.csv").write_text("\n".join(rows))
    return folder


def write_calls(folder):
    """25 calls. The last by name is the worst."""
    for number in range(24):
        write_call(folder / f"call{number:02}", length_s=20)
    write_call(folder / "call24", video_start_s=60, freeze=(120, 180), spike_at=240.3)
    return folder
