"""Short clips of the stretches in which each system did worst, for the page to play."""

import io
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from mtp_core.audio.files import duration_of, read_audio
from mtp_core.audio.running.folder import EXCERPTS
from mtp_core.base.files import permissions_of, write_atomically
from mtp_core.measuring.live.measurements import slowest_items
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.codes import word_edits
from mtp_core.scoring.corpus import Corpus
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.scores import Scores
from mtp_core.scoring.settings import ScoreSettings
from mtp_core.transcripts.times import SECOND
from mtp_models.dicts.score_result import Excerpt, LiveItem, ScoreResult

_CLIPS_A_SYSTEM = 3
_CLIP_S = 10
_LIVE_CLIP_S = 90
_MARGIN_S = 0.5
_LONGEST_UNTIMED_S = 60
_SAMPLE_RATE = 16_000


def write_excerpts(
    run_folder: Path,
    corpora: Sequence[Corpus],
    all_scores: Sequence[Scores],
    settings: ScoreSettings,
    audio: Mapping[str, Path],
) -> list[Excerpt]:
    excerpts: list[Excerpt] = []
    for corpus, scores in zip(corpora, all_scores, strict=True):
        rated = [metric_id for metric_id in ("wer", "der") if metric_id in scores and scores[metric_id].errors]
        if not rated:
            continue
        for pair in _worst_pairs(corpus, scores, rated[0]):
            file = audio[pair.recording]
            stretch = _worst_stretch(Recording(pair, settings), rated[0], duration_of(file))
            if stretch is None:
                continue
            name = f"{EXCERPTS}/{len(excerpts) + 1}.mp3"
            write_atomically(run_folder / name, _as_mp3(read_audio(file, _SAMPLE_RATE, *stretch)), permissions_of(file))
            start_s, end_s = stretch
            excerpts.append(
                {"system": corpus.name, "recording": pair.recording, "start_s": start_s, "end_s": end_s, "audio": name}
            )
    return excerpts


def write_live_clips(run_folder: Path, result: ScoreResult, audio: Mapping[str, Path]) -> None:
    """For each live system: its first item, and the slowest of its slowest conditions."""
    clips: list[Excerpt] = []
    names: dict[tuple[Path, float, float], str] = {}
    for system in result["systems"]:
        by_condition: dict[tuple[str, ...], str] = {}
        for item in *list(system.get("live", ()))[:1], *slowest_items(system):
            by_condition.setdefault(tuple(system["inputs"][item]["tags"]), item)
        for item in list(by_condition.values())[:_CLIPS_A_SYSTEM]:
            start_s, end_s = _slowest_stretch(system["live"][item], system["attempts"][item]["audio_seconds"])
            name = names.setdefault((audio[item], start_s, end_s), f"{EXCERPTS}/live-{len(names) + 1}.mp3")
            if not (run_folder / name).exists():
                samples = read_audio(audio[item], _SAMPLE_RATE, start_s, end_s)
                silence = max(round((end_s - start_s) * _SAMPLE_RATE) - len(samples), 0)
                write_atomically(run_folder / name, _as_mp3(np.pad(samples, (0, silence))), permissions_of(audio[item]))
            clips.append(
                {"system": system["name"], "recording": item, "start_s": start_s, "end_s": end_s, "audio": name}
            )
    if clips:
        result["run"]["live_clips"] = clips


def _slowest_stretch(item: LiveItem, duration_s: float) -> tuple[float, float]:
    """The whole item with its last answers; or, of a long one, the time around its longest wait."""
    waits = [
        (ms / 1000, start)
        for part in item["waits"].values()
        for start, ms in zip(part["from_s"], part["ms"], strict=True)
        if ms is not None
    ]
    last = max([duration_s, *(start + wait for wait, start in waits)]) + 2 * _MARGIN_S
    _, slowest = max(waits, default=(0, 0))
    start = max(min(slowest - _LIVE_CLIP_S / 2, last - _LIVE_CLIP_S), 0)
    return round(start, 3), round(min(start + _LIVE_CLIP_S, last), 3)


def _worst_pairs(corpus: Corpus, scores: Scores, metric_id: str) -> list[Pair]:
    """The worst item of each of the worst conditions. A failed item has no transcript to hear beside."""
    rates = {item_id: by_metric[metric_id].rate or 0 for item_id, by_metric in scores.recordings.items()}
    by_condition: dict[tuple[str, ...], Pair] = {}
    for pair in sorted(corpus.pairs, key=lambda pair: -rates[pair.recording]):
        if pair.hypothesis.path and rates[pair.recording]:
            by_condition.setdefault(pair.tags, pair)
    return list(by_condition.values())[:_CLIPS_A_SYSTEM]


def _worst_stretch(recording: Recording, metric_id: str, duration_s: float) -> tuple[float, float] | None:
    if recording.pair.reference.lacks_times:
        # Its errors cannot be placed in time, so a short recording is played whole.
        return (0, duration_s) if duration_s <= _LONGEST_UNTIMED_S else None
    find_errors = _word_error_times if metric_id == "wer" else _turn_error_times
    times = np.sort(np.fromiter(find_errors(recording), float)) / SECOND
    times = times[(times >= 0) & (times < duration_s)]
    if not len(times):
        return None
    errors_from = np.searchsorted(times, times + _CLIP_S) - np.arange(len(times))
    first_error = float(times[errors_from.argmax()])
    return round(max(first_error - _MARGIN_S, 0), 3), round(min(first_error + _CLIP_S + _MARGIN_S, duration_s), 3)


def _word_error_times(recording: Recording) -> Iterator[float]:
    reference, hypothesis = recording.wer_tokens
    midpoints = reference.midpoints()
    for edit in word_edits(reference.texts, hypothesis.texts):
        position = edit.src_pos
        if edit.tag == "insert":
            position = max(position - 1, 0)
        yield midpoints[position]


def _turn_error_times(recording: Recording) -> Iterator[float]:
    """A point for each tenth of a second that is missed, invented or given to the wrong speaker."""
    for kind, pieces in recording.timeline.errors_in_time().items():
        if kind != "unscored":
            for start, end in pieces.tolist():
                yield from range(start, end, SECOND // 10)


def _as_mp3(samples: Array) -> bytes:
    """Every browser plays MP3."""
    import soundfile

    content = io.BytesIO()
    soundfile.write(content, samples, _SAMPLE_RATE, format="MP3")
    return content.getvalue()
