"""Audio-visual metrics: from AVA-ActiveSpeaker's rows of faces, and from a table of frames."""

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import refusal
from mtp_core.base.wording import quote
from mtp_core.measuring.block import Block
from mtp_core.measuring.columns import columns_of
from mtp_core.measuring.layouts import find_layout
from mtp_core.measuring.reading import Loaded, fingerprint, read_table, whole
from mtp_core.metrics.assignment import Array
from mtp_core.validation.contracts import MANIFEST, get_contract

_AUDIBLE = ["speaking_audible", "speaking_and_audible"]
_BOX = [f"entity_box_{corner}" for corner in ("x1", "y1", "x2", "y2")]
_OFF_SCREEN = "off_screen"
_PERSONAL = re.compile(
    r"(?i)(?:^|[\W_])(?:identity|person|e-?mail|embedding|gender|sex|age|race|ethnicity|religion|emotion|health|disability)(?:$|[\W_])"
    r"|^(?:(?:face|speaker|full|display)[\W_]?)?name$"
)


def measure_av(
    truth: PathLike | Sequence[PathLike],
    predictions: PathLike | Sequence[PathLike],
    *,
    threshold: float = 0.5,
    columns: Mapping[str, str] | None = None,
) -> JsonObject:
    """A `measurement`. Each side is an AVA file, a frame table, or one of each. From `threshold` on, a face speaks."""
    if not math.isfinite(threshold):
        raise UsageError(f"the threshold must be a number, not {threshold}")
    true, predicted = _tables(truth, columns or {}), _tables(predictions, columns or {})
    if true.keys() != predicted.keys():
        raise UsageError("the truth and the predictions must be of the same kinds: AVA rows, a frame table, or both")
    block = Block()
    if "AvaRow" in true:
        _faces(block, true["AvaRow"], predicted["AvaRow"], threshold)
    if "FrameRow" in true:
        _frames(block, true["FrameRow"], predicted["FrameRow"])
    for name in [*get_contract(MANIFEST).vocabulary("AudioVisualMetrics"), "active_speaker_accuracy"]:
        if name not in block.metrics:
            block.set(name, None, f"it needs {'AVA rows' if name.startswith('active') else 'a frame table'}")
    return block.to_measurement(
        "av", [own for table in (*true.values(), *predicted.values()) for own in table.findings], threshold
    )


def average_precision(scores: Array, positives: Array) -> float | None:
    """PASCAL VOC's all-point form, with one step for each distinct score, so that row order cannot matter."""
    if not positives.any():
        return None
    everyone, right = np.sort(scores), np.sort(scores[positives])
    precision = (len(right) - np.searchsorted(right, right)) / (len(everyone) - np.searchsorted(everyone, right))
    return float(np.maximum.accumulate(precision).mean())


def _tables(paths: PathLike | Sequence[PathLike], renames: Mapping[str, str]) -> dict[str, Loaded]:
    tables: dict[str, Loaded] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = os.fspath(path)
        headings = find_layout(
            path, columns_of("AvaRow") | columns_of("FrameRow"), renames, order=list(columns_of("AvaRow"))
        ).headings
        if personal := next(filter(_PERSONAL.search, headings), None):
            raise refusal(
                path,
                "personal-data",
                f"remove the column {quote(personal)}: inputs hold track ids, and nothing about a person",
            )
        row = "FrameRow" if "stream" in headings else "AvaRow"
        if row in tables:
            raise UsageError("give at most one AVA file and one frame table for each side")
        tables[row] = read_table(
            path,
            row,
            renames,
            keep=[pl.col(name) for name in columns_of(row) if name != "video_id"],
            may_lack_header=row == "AvaRow",
        )
    return tables


def _partners(truth: Loaded, predictions: Loaded, name: str, time: str) -> Array:
    """For each row of the truth, the index of its prediction. No row of either may be left over."""
    key = fingerprint(pl.col(name), whole(pl.col(time) * 1e6))
    sides = [own.frame.lazy().select("line", name, time, key=key) for own in (truth, predictions)]
    with ThreadPoolExecutor(2) as threads:
        (ours, our_order), (theirs, their_order) = threads.map(_sorted_keys, sides)

    def about(fault: str) -> Callable[[JsonObject], str]:
        return lambda row: f"{quote(row[name])} at {row[time]} s {fault}"

    if not np.array_equal(ours, theirs) or (ours[1:] == ours[:-1]).any():
        for table, side in zip((truth, predictions), sides, strict=True):
            table.refuse(side.filter(~pl.col("key").is_first_distinct()).collect(), about("is given twice"))
        truth.refuse(sides[0].join(sides[1], on="key", how="anti").collect(), about("has no prediction"))
        predictions.refuse(sides[1].join(sides[0], on="key", how="anti").collect(), about("is not in the truth"))
    # The two sides have the same keys, so sorting pairs them, at less cost than a join.
    partners = np.empty_like(our_order)
    partners[our_order] = their_order
    return partners


def _sorted_keys(side: pl.LazyFrame) -> tuple[Array, Array]:
    keys = side.select("key").collect(engine="streaming").to_series().to_numpy()
    order = np.argsort(keys)
    return keys[order], order


def _faces(block: Block, truth: Loaded, predictions: Loaded, threshold: float) -> None:
    is_audible = pl.any_horizontal(pl.col("label") == label for label in _AUDIBLE)
    predictions.refuse(
        predictions.frame.lazy().filter(pl.col("score").is_null() | ~is_audible).select("line").collect(),
        lambda _: "a prediction needs the label `SPEAKING_AUDIBLE`, and a score",
    )
    partners = _partners(truth, predictions, "entity_id", "frame_timestamp")

    def has_moved(corner: str) -> Array:
        shift = predictions.frame[corner].to_numpy()[partners]
        shift -= truth.frame[corner].to_numpy()
        return np.flatnonzero(np.abs(shift, out=shift) > 1e-9)

    with ThreadPoolExecutor(2) as threads:
        if len(moved := np.unique(np.concatenate(list(threads.map(has_moved, _BOX))))):
            lines = {"line": predictions.frame["line"][partners[moved]], "true_line": truth.frame["line"][moved]}
            predictions.refuse(
                pl.DataFrame(lines), lambda row: f"the box differs from the truth's, on its line {row['true_line']}"
            )
    positives, scores = (
        truth.frame.select(is_audible).to_series().to_numpy(),
        predictions.frame["score"].to_numpy()[partners],
    )
    said = scores >= threshold
    right, false, missed = (
        int(np.count_nonzero(own)) for own in (positives & said, ~positives & said, positives & ~said)
    )
    block.counts |= {"faces": len(scores), "true_positives": right, "false_positives": false, "false_negatives": missed}
    block.set("active_speaker_map", average_precision(scores, positives), "no face speaks audibly in the truth")
    block.share(
        "active_speaker_f1", 2 * right, 2 * right + false + missed, "no face speaks, in the truth or the predictions"
    )
    block.share("active_speaker_accuracy", len(scores) - false - missed, len(scores), "")


def _frames(block: Block, truth: Loaded, predictions: Loaded) -> None:
    speakers = ["speaker", "visual_speaker", "acoustic_speaker"]
    predicted = predictions.frame[_partners(truth, predictions, "stream", "time")]
    rows = truth.frame.hstack(predicted.select(pl.all().name.suffix("_right")))
    words = {
        "none": None,
        "offscreen": _OFF_SCREEN,
        "off screen": _OFF_SCREEN,
        "off-screen": _OFF_SCREEN,
        _OFF_SCREEN: _OFF_SCREEN,
    }
    rows = rows.with_columns(
        pl.col(name).str.to_lowercase().replace_strict(words, default=pl.col(name)).alias(name)
        for name in ("speaker", *(f"{own}_right" for own in speakers))
    )
    block.counts["frames"] = rows.height

    def share(metric: str, column: str, among: pl.Expr, is_hit: pl.Expr, frame: pl.DataFrame = rows) -> None:
        lacking = [
            own.path for own in (truth, predictions)[column.startswith("visual") :] if column not in own.headings
        ]
        counted = frame.filter(among) if not lacking else frame.clear()
        hits = counted.filter(is_hit).height
        block.counts |= {f"{metric}_hits": hits, f"{metric}_total": counted.height}
        block.share(
            metric, hits, counted.height, f"{lacking[0]} has no `{column}`" if lacking else "there is nothing to count"
        )

    def same(name: str) -> pl.Expr:
        return pl.col(name) == pl.col(f"{name}_right")

    true, said = pl.col("speaker"), pl.col("speaker_right")
    share("face_count_accuracy", "face_count", pl.col("face_count").is_not_null(), same("face_count"))
    share("audio_video_association_accuracy", "speaker", true != _OFF_SCREEN, same("speaker"))
    share(
        "off_screen_speaker_detection_accuracy",
        "speaker",
        true.is_not_null(),
        (true == _OFF_SCREEN) == said.eq_missing(_OFF_SCREEN),
    )
    picture, sound = pl.col("visual_speaker_right"), pl.col("acoustic_speaker_right")
    share(
        "visual_acoustic_disagreement_rate",
        "visual_speaker",
        picture.is_not_null() & sound.is_not_null(),
        picture != sound,
    )
    is_room, seems_room = pl.col("room_feed"), pl.col("room_feed_right")
    streams = (
        rows.group_by("stream").agg(is_room.mean() > 0.5, seems_room.mean().fill_null(0) > 0.5).drop_nulls("room_feed")
    )
    share("room_feed_heuristic_precision", "room_feed", seems_room, is_room, streams)
    share("room_feed_heuristic_recall", "room_feed", is_room, seems_room, streams)
