import numpy as np
import pandas as pd
import polars as pl

import mtp_core as mtp
from tests.benchmarks.harness import faster, peak

RUNS, PACKETS_OFFERED, FACES = 10, 513_000, 2_000_000
KEY = ["src", "dst", "src_port", "dst_port", "rtp_ssrc", "rtp_seq", "rtp_ts"]
AVA = ["video", "time", "x1", "y1", "x2", "y2", "label", "entity", "score"]


def write_tree(root):
    n = pl.int_range(PACKETS_OFFERED)
    fixed = {"src": "10.0.0.1", "dst": "10.0.1.1", "src_port": 50_000, "dst_port": 8801, "protocol": 17}
    offered = pl.select(
        time=1.7e9 + n / 1000,
        **{name: pl.lit(value) for name, value in fixed.items()},
        size=200 + n % 1000,
        rtp_PT=98,
        rtp_ssrc=1001,
        rtp_seq=n % 2**16,
        rtp_ts=n * 90,
    )
    delivered = offered.filter(n % 20 > 0).with_columns(pl.col("time") + 0.02)
    for run in range(RUNS):
        (folder := root / f"zoomConstantBandwidth_1_16_{run}").mkdir(parents=True)
        for direction in "inbound", "outbound":
            for side, packets in ("in", offered), ("out", delivered):
                packets.write_csv(folder / f"{direction}_traffic_buffer_{side}.csv", float_precision=6)


def loss_and_throughput(root):
    results = []
    for path in sorted(root.rglob("*_in.csv")):
        before, after = (
            pd.read_csv(own, usecols=["time", "size", *KEY]) for own in (path, str(path).replace("_in.csv", "_out.csv"))
        )
        joined = before.dropna(subset=KEY).merge(after[KEY].drop_duplicates(), on=KEY, how="left", indicator=True)
        results.append(
            ((joined["_merge"] == "left_only").mean(), 8 * after["size"].sum() / 1000 / np.ptp(after["time"]))
        )
    return results


def write_ava(truth, predictions):
    n, dice = pl.int_range(FACES), np.random.default_rng(0)
    speaks = pl.Series(dice.random(FACES) < 0.3)
    faces = pl.select(
        video=pl.format("v{}", n // 20_000),
        time=900 + n % 200 * 0.04,
        x1=0.1,
        y1=0.2,
        x2=0.3,
        y2=0.6,
        label=pl.lit("SPEAKING_AUDIBLE"),
        entity=pl.format("v{}:{}", n // 20_000, n // 200),
    )
    faces.with_columns(label=pl.when(speaks).then("label").otherwise(pl.lit("NOT_SPEAKING"))).write_csv(
        truth, include_header=False, float_precision=3
    )
    faces.with_columns(pl.col("time").round(3), score=dice.random(FACES) + speaks.to_numpy() / 2).reverse().write_csv(
        predictions, include_header=False
    )


def average_precision(truth, predictions):
    rows = pd.read_csv(truth, names=AVA[:-1]).merge(
        pd.read_csv(predictions, names=AVA), on=["time", "entity"], validate="1:1"
    )
    assert all(np.allclose(rows[f"{corner}_x"], rows[f"{corner}_y"]) for corner in AVA[2:6])
    is_positive = (rows.sort_values("score", ascending=False)["label_x"] == "SPEAKING_AUDIBLE").to_numpy()
    precision = is_positive.cumsum() / np.arange(1, len(rows) + 1)
    return np.maximum.accumulate(precision[::-1])[::-1][is_positive].mean()


def rows(scratch):
    write_tree(tree := scratch / "tree")
    ours, theirs = [], []
    name = "`mtp qoe` on 20 million packets, hashes included, against loss and throughput in pandas"
    yield faster(
        name,
        lambda: ours.append(mtp.measure_qoe(tree)),
        lambda: theirs.append(loss_and_throughput(tree)),
        at_least=2,
        goal=3,
    )
    inbound = ours[0]["runs"][0]["inbound"]["metrics"]
    assert np.allclose([inbound["packet_loss_rate"], inbound["throughput_kbps"]], theirs[0][0])
    yield peak("The same, in a new process", f"measure_qoe({str(tree)!r})", 2000)
    write_ava(*(files := [str(scratch / "truth.csv"), str(scratch / "predictions.csv")]))
    name = "`mtp measure av` on 2 million AVA rows, against average precision in pandas"
    yield faster(
        name,
        lambda: ours.append(mtp.measure_av(*files)),
        lambda: theirs.append(average_precision(*files)),
        at_least=2,
        goal=3,
    )
    assert np.isclose(ours[-1]["metrics"]["active_speaker_map"], theirs[-1])
    yield peak("The same, in a new process", f"measure_av(*{files})", 2000)
