"""Audio-visual metrics: from AVA-ActiveSpeaker's rows of faces, and from a table of frames."""

import hashlib
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Unpack

import numpy as np
import polars as pl

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.findings import refusal
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import quote
from mtp_core.measuring.columns import columns_of
from mtp_core.measuring.layouts import find_layout
from mtp_core.measuring.reading import LoadedTable, fingerprint, nearest_integer, read_table
from mtp_core.measuring.reported_metrics import MetricBlock
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.intervals import basis_of, f1_basis
from mtp_core.results.gating import GateOptions, prepare_gates
from mtp_core.results.kinds import MEASURE
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_models.dicts.measurement import Measurement

_IS_AUDIBLE = (pl.col("label") == "speaking_audible") | (pl.col("label") == "speaking_and_audible")
_BOX = [f"entity_box_{corner}" for corner in ("x1", "y1", "x2", "y2")]
_OFF_SCREEN = "off_screen"
_SPEAKER_WORDS = {"none": None} | dict.fromkeys(("offscreen", "off screen", "off-screen", _OFF_SCREEN), _OFF_SCREEN)
_PERSONAL_HEADING = re.compile(
    r"(?i)(?:^|[\W_])(?:identity|person|e-?mail|embedding|gender|sex|age|race|ethnicity|religion|emotion|health|disability)(?:$|[\W_])"
    r"|^(?:(?:face|speaker|full|display)[\W_]?)?name$"
)


def measure_av(
    truth: PathLike | Sequence[PathLike],
    predictions: PathLike | Sequence[PathLike],
    *,
    threshold: float = 0.5,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    **gates: Unpack[GateOptions],
) -> Measurement:
    """Measure how well a system detects active speakers, faces, off-screen speech and room feeds.

    Args:
        truth: A file of AVA-ActiveSpeaker rows, a frame table, or one of each.
        predictions: Files of the same kinds, as the system predicted them.
        threshold: The lowest score of a face that counts as speaking.
        columns: For a column's usual name, its heading in these files.
        encoding: The encoding of files that are not Unicode.
        gates: `at_most`, `at_least`, `baseline` and `tolerance`.
    """
    gating = prepare_gates(MEASURE, **gates)
    if not math.isfinite(threshold):
        raise UsageError(f"the threshold must be a number, not {threshold}")
    true_tables = _read_tables(truth, columns or {}, encoding)
    predicted_tables = _read_tables(predictions, columns or {}, encoding)
    if true_tables.keys() != predicted_tables.keys():
        raise UsageError("the truth and the predictions must be of the same kinds: AVA rows, a frame table, or both")
    block = MetricBlock()
    if "AvaRow" in true_tables:
        _measure_faces(block, true_tables["AvaRow"], predicted_tables["AvaRow"], threshold)
    if "FrameRow" in true_tables:
        _measure_frames(block, true_tables["FrameRow"], predicted_tables["FrameRow"])
    for name in [*get_contract(MANIFEST).vocabulary("AudioVisualMetrics"), "active_speaker_accuracy"]:
        if name in block.metrics:
            continue
        if name.startswith("active_speaker"):
            block.set_missing(name, "it needs AVA rows")
        else:
            block.set_missing(name, "it needs a frame table")
    findings = []
    for table in *true_tables.values(), *predicted_tables.values():
        findings += table.findings
    result = block.to_measurement("av", findings, threshold)
    result["reference_digest"] = _digest_of(true_tables)
    return gating.apply(result)


def _digest_of(truth: Mapping[str, LoadedTable]) -> str:
    """Of how often each value occurs, so that neither the order of the rows nor the file's format matters."""
    digest = hashlib.sha256()
    for kind, table in sorted(truth.items()):
        # AVA has millions of distinct times and boxes. Its labels tell one truth from another.
        for column in table.frame.select("label") if kind == "AvaRow" else table.frame.drop("line"):
            counts = column.cast(pl.String).rename("value").value_counts().sort("value")
            digest.update(counts.write_csv().encode())
    return digest.hexdigest()[:16]


def average_precision(scores: Array, positives: Array) -> float | None:
    """PASCAL VOC's all-point form, with one step for each distinct score, so that row order cannot matter."""
    if not positives.any():
        return None
    all_scores, hits = np.sort(scores), np.sort(scores[positives])
    precision = (len(hits) - np.searchsorted(hits, hits)) / (len(all_scores) - np.searchsorted(all_scores, hits))
    return float(np.maximum.accumulate(precision).mean())


def _read_tables(
    paths: PathLike | Sequence[PathLike], renames: Mapping[str, str], encoding: str | None
) -> dict[str, LoadedTable]:
    """The tables of one side, by row type."""
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    tables: dict[str, LoadedTable] = {}
    for path in paths:
        row_type = _detect_row_type(os.fspath(path), renames, encoding)
        if row_type in tables:
            raise UsageError("give at most one AVA file and one frame table for each side")
        keep = [pl.col(name) for name in columns_of(row_type) if name != "video_id"]
        tables[row_type] = read_table(
            path, row_type, renames, encoding=encoding, keep=keep, may_lack_header=row_type == "AvaRow"
        )
    return tables


def _detect_row_type(path: str, renames: Mapping[str, str], encoding: str | None) -> str:
    """`FrameRow` or `AvaRow`. A table with a column of personal data is refused."""
    columns = columns_of("AvaRow") | columns_of("FrameRow")
    headings = find_layout(
        path, columns, renames, headerless_order=list(columns_of("AvaRow")), encoding=encoding
    ).headings
    for heading in headings:
        if _PERSONAL_HEADING.search(heading):
            message = f"remove the column {quote(heading)}: inputs hold track ids, and nothing about a person"
            raise refusal(path, "personal-data", message)
    if "stream" in headings:
        return "FrameRow"
    return "AvaRow"


def _match_rows(truth: LoadedTable, predictions: LoadedTable, id_column: str, time_column: str) -> Array:
    """For each row of the truth, the index of its prediction. A row that is repeated or left over is refused."""
    key = fingerprint(pl.col(id_column), nearest_integer(pl.col(time_column) * 1e6))
    true_rows = truth.frame.lazy().select("line", id_column, time_column, key=key)
    predicted_rows = predictions.frame.lazy().select("line", id_column, time_column, key=key)
    with ThreadPoolExecutor(2) as threads:
        (true_keys, true_order), (predicted_keys, predicted_order) = threads.map(
            _sorted_keys, [true_rows, predicted_rows]
        )

    def message(fault: str) -> Callable[[JsonObject], str]:
        return lambda row: f"{quote(row[id_column])} at {row[time_column]} s {fault}"

    if not np.array_equal(true_keys, predicted_keys) or (true_keys[1:] == true_keys[:-1]).any():
        is_repeated = ~pl.col("key").is_first_distinct()
        truth.refuse(true_rows.filter(is_repeated).collect(), message("is given twice"))
        predictions.refuse(predicted_rows.filter(is_repeated).collect(), message("is given twice"))
        truth.refuse(true_rows.join(predicted_rows, on="key", how="anti").collect(), message("has no prediction"))
        predictions.refuse(
            predicted_rows.join(true_rows, on="key", how="anti").collect(), message("is not in the truth")
        )
    # The two sides have the same keys, so sorting pairs them, at less cost than a join.
    partners = np.empty_like(true_order)
    partners[true_order] = predicted_order
    return partners


def _sorted_keys(rows: pl.LazyFrame) -> tuple[Array, Array]:
    """The keys in order, and the index of each key's row."""
    keys = rows.select("key").collect(engine="streaming").to_series().to_numpy()
    order = np.argsort(keys)
    return keys[order], order


def _measure_faces(block: MetricBlock, truth: LoadedTable, predictions: LoadedTable, threshold: float) -> None:
    predictions.refuse(
        predictions.frame.lazy().filter(pl.col("score").is_null() | ~_IS_AUDIBLE).select("line").collect(),
        lambda _: "a prediction needs the label `SPEAKING_AUDIBLE`, and a score",
    )
    partners = _match_rows(truth, predictions, "entity_id", "frame_timestamp")
    _check_boxes(truth, predictions, partners)
    speaks = truth.frame.select(_IS_AUDIBLE).to_series().to_numpy()
    scores = predictions.frame["score"].to_numpy()[partners]
    is_detected = scores >= threshold
    true_positives = int(np.count_nonzero(speaks & is_detected))
    false_positives = int(np.count_nonzero(~speaks & is_detected))
    false_negatives = int(np.count_nonzero(speaks & ~is_detected))
    errors = false_positives + false_negatives
    block.counts |= {
        "faces": len(scores),
        "true_positives": true_positives,
        "false_positives": false_positives,
        "false_negatives": false_negatives,
    }
    block.set("active_speaker_map", average_precision(scores, speaks), "no face speaks audibly in the truth")
    reason = "no face speaks, in the truth or the predictions"
    block.set_ratio("active_speaker_f1", 2 * true_positives, 2 * true_positives + errors, reason)
    block.set_share("active_speaker_accuracy", len(scores) - errors, len(scores), "face", "")
    block.bases["active_speaker_map"] = basis_of(true_positives + false_negatives, "face", "it is the area of a curve")
    if true_positives + errors:
        block.bases["active_speaker_f1"] = f1_basis(true_positives, errors, "face")


def _check_boxes(truth: LoadedTable, predictions: LoadedTable, partners: Array) -> None:
    """Refuse a prediction whose box is not the truth's."""

    def rows_that_differ(corner: str) -> Array:
        shift = predictions.frame[corner].to_numpy()[partners]
        shift -= truth.frame[corner].to_numpy()
        return np.flatnonzero(np.abs(shift, out=shift) > 1e-9)

    with ThreadPoolExecutor(2) as threads:
        moved = np.unique(np.concatenate(list(threads.map(rows_that_differ, _BOX))))
    if len(moved):
        lines = {"line": predictions.frame["line"][partners[moved]], "true_line": truth.frame["line"][moved]}
        predictions.refuse(
            pl.DataFrame(lines), lambda row: f"the box differs from the truth's, on its line {row['true_line']}"
        )


def _join_frames(truth: LoadedTable, predictions: LoadedTable) -> pl.DataFrame:
    """Each true frame beside its prediction, whose columns start with `predicted_`."""
    predicted = predictions.frame[_match_rows(truth, predictions, "stream", "time")]
    frames = truth.frame.hstack(predicted.select(pl.all().name.prefix("predicted_")))
    return frames.with_columns(
        pl.col(name).str.to_lowercase().replace_strict(_SPEAKER_WORDS, default=pl.col(name)).alias(name)
        for name in ("speaker", "predicted_speaker", "predicted_visual_speaker", "predicted_acoustic_speaker")
    )


def _measure_frames(block: MetricBlock, truth: LoadedTable, predictions: LoadedTable) -> None:
    frames = _join_frames(truth, predictions)
    block.counts["frames"] = frames.height

    def set_hit_rate(
        metric: str, rows: pl.DataFrame, is_hit: pl.Expr, lacking_column: str | None, unit: str = "frame"
    ) -> None:
        if lacking_column:
            rows = rows.clear()
        hits = rows.filter(is_hit).height
        block.counts |= {f"{metric}_hits": hits, f"{metric}_total": rows.height}
        block.set_share(metric, hits, rows.height, unit, lacking_column or "there is nothing to count")

    set_hit_rate(
        "face_count_accuracy",
        frames.drop_nulls("face_count"),
        pl.col("face_count") == pl.col("predicted_face_count"),
        _lacking("face_count", truth, predictions),
    )
    speaker, predicted_speaker = pl.col("speaker"), pl.col("predicted_speaker")
    set_hit_rate(
        "audio_video_association_accuracy",
        frames.filter(speaker != _OFF_SCREEN),
        speaker == predicted_speaker,
        _lacking("speaker", truth, predictions),
    )
    set_hit_rate(
        "off_screen_speaker_detection_accuracy",
        frames.drop_nulls("speaker"),
        (speaker == _OFF_SCREEN) == predicted_speaker.eq_missing(_OFF_SCREEN),
        _lacking("speaker", truth, predictions),
    )
    set_hit_rate(
        "visual_acoustic_disagreement_rate",
        frames.drop_nulls(["predicted_visual_speaker", "predicted_acoustic_speaker"]),
        pl.col("predicted_visual_speaker") != pl.col("predicted_acoustic_speaker"),
        _lacking("visual_speaker", predictions),
    )
    # A stream is a room feed if most of its frames say so.
    is_room, seems_room = pl.col("room_feed"), pl.col("predicted_room_feed")
    streams = frames.group_by("stream").agg(is_room.mean() > 0.5, seems_room.mean().fill_null(0) > 0.5)
    streams = streams.drop_nulls("room_feed")
    lacking_column = _lacking("room_feed", truth, predictions)
    set_hit_rate("room_feed_heuristic_precision", streams.filter(seems_room), is_room, lacking_column, "stream")
    set_hit_rate("room_feed_heuristic_recall", streams.filter(is_room), seems_room, lacking_column, "stream")


def _lacking(column: str, *tables: LoadedTable) -> str | None:
    """A message that names the first table without the column, if there is one."""
    for table in tables:
        if column not in table.headings:
            return f"{table.path} has no `{column}`"
    return None
