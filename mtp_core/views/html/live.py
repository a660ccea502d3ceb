"""What the page of a live run adds: latency over each meeting, and a player that shows the captions as they came."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

from mtp_core.base.errors import MtpError
from mtp_core.measuring.live.api import logs_of
from mtp_core.measuring.live.log import read_events
from mtp_core.measuring.live.measurements import slowest_items
from mtp_core.results.recipes import locate_inputs
from mtp_core.results.saved import Saved
from mtp_core.scoring.pairs_file import read_pairs
from mtp_core.transcripts.captions import Captions, Stretch
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.transcript import as_reference, spans_of
from mtp_core.views import live as live_tables
from mtp_core.views import wording
from mtp_core.views.html import scores
from mtp_core.views.html.charts import Line, bars, line_chart
from mtp_core.views.html.recordings import clip_as_base64
from mtp_core.views.html.view import SAVED_NAME, Context, PageOptions
from mtp_core.views.live import LiveRows
from mtp_models.dicts.score_result import Excerpt, LiveItem, ScoreResult, SystemScores

_LINES = {
    "first_word_latency_ms": "voice2",
    "final_transcript_latency_ms": "voice0",
    "end_of_turn_latency_ms": "voice1 dashed",
    "ttfa_ms": "voice3",
}
_TILES = ("first_word_latency_ms", "final_transcript_latency_ms", "end_of_turn_latency_ms", "missed_turn_rate")
_MOST_CUES = 2_000
_LONGEST_TEXT = 400
_SIGNALS = {"end_of_turn": "end of turn", "stop_audio": "stops speaking"}


class Cue(NamedTuple):
    """One change of the player's screen."""

    time: float
    kind: str
    """`said`, `partial`, `final` or `signal`."""
    text: str
    speaker: str = ""
    key: int | None = None
    """Finals with one key revise each other."""
    end: float | None = None


def _prepare(saved: Saved, options: PageOptions) -> Context:
    view, result = scores.VIEW.prepare(saved, options), cast(ScoreResult, saved.value)
    rows = LiveRows(result)
    if not rows.systems:
        return view
    latencies, rates, conditions = live_tables.live_tables(result)
    live = {
        "tiles": [(system["name"], list(_tiles(rows, system))) for system in rows.systems],
        "latencies": latencies,
        "rates": rates,
        "conditions": conditions,
        "items": [card for system in rows.systems for card in _cards(saved, system, options)],
    }
    return view | {"live": live}


def _tiles(rows: LiveRows, system: SystemScores) -> Iterator[Context]:
    for name in _TILES:
        if row := rows.row(system, name):
            yield {"row": row, "p50": rows.figure(system, f"p50_{name}"), "p95": rows.figure(system, f"p95_{name}")}


def _cards(saved: Saved, system: SystemScores, options: PageOptions) -> Iterator[Context]:
    """The items that have a clip, and then the slowest."""
    saved_name = cast(dict[str, str], system).get(SAVED_NAME, system["name"])
    clips = {row["recording"]: row for row in saved.value["run"].get("live_clips", ()) if row["system"] == saved_name}
    in_order = [item for item in dict.fromkeys([*clips, *slowest_items(system)]) if item in system["live"]]
    for item in in_order[: options.recordings]:
        card: Context = {"system": system["name"], "id": item}
        troubles: list[tuple[float, float]] = []
        try:
            log, reference, encoding = _files(saved, system, saved_name, item, options)
            troubles = list(_troubles(log))
            if clip := clips.get(item):
                cues = [*_said(reference, encoding, clip), *_cues(log, clip)]
                card["player"] = {
                    **clip,
                    "sound": clip_as_base64(saved.folder, clip["audio"]),
                    "cues": sorted(cues, key=lambda cue: cue.time),
                }
        except (MtpError, OSError):
            card["is_log_missing"] = True
        seconds = system["attempts"][item]["audio_seconds"] if item in system["attempts"] else 0
        yield card | _chart(system["live"][item], seconds, troubles)


def _files(
    saved: Saved, system: SystemScores, name: str, item: str, options: PageOptions
) -> tuple[Path, Path, str | None]:
    """The item's log, its reference, and the encoding of that."""
    recipe = system.get("recipe")
    pairs = recipe and locate_inputs(recipe, saved.folder, options.bundle).recipe["pairs"]
    if pairs and item in system["attempts"]:
        folder = Path(pairs["path"]).parent
        logs = logs_of({item: system["attempts"][item]}, folder)
        for row in read_pairs(pairs["path"], within=folder.resolve()):
            if (row.system, row.meeting) == (name, item) and row.reference and logs:
                return logs[item], row.reference, pairs["encoding"]
    raise FileNotFoundError(item)


def _chart(item: LiveItem, seconds: float, troubles: list[tuple[float, float]]) -> Context:
    lines, misses = [], []
    for name, style in _LINES.items():
        waits = item["waits"].get(name)
        if waits and any(ms is not None for ms in waits["ms"]):
            points = list(zip(waits["from_s"], waits["ms"], strict=False))
            # The scale starts at 0, and an early answer lies on it.
            lines.append(Line(wording.bare_title(name), style, [(x, y and max(y / 1000, 0)) for x, y in points]))
            misses += [(x, x) for x, y in points if y is None]
    end = max([seconds, *(x for line in lines for x, _ in line.points)]) or 1
    return {
        "chart": line_chart(
            "Latency", lines, end=end, bands=[(start, max(stop, start + end / 300)) for start, stop in troubles]
        ),
        "misses": bars(misses, 0, end * (1 + 1e-9)),
        "seconds": end,
    }


def _troubles(log: Path) -> Iterator[tuple[float, float]]:
    for time, entry, _ in read_events(log, decodes=False):
        if entry["event"] == "impaired":
            yield time, time + entry.get("seconds", 0)
        elif entry["event"] == "undelivered":
            yield entry["start"], entry["end"]


def _said(reference: Path, encoding: str | None, clip: Excerpt) -> Iterator[Cue]:
    for line in spans_of(as_reference(read_transcript(reference, encoding=encoding))):
        start, end = (line.start or 0) / SECOND, (line.end or 0) / SECOND
        if line.text and end > clip["start_s"] and start < clip["end_s"]:
            yield Cue(start, "said", line.text, line.speaker or "", end=end)


def _cues(log: Path, clip: Excerpt) -> list[Cue]:
    cues: list[Cue] = []
    captions, was_speaking = Captions(), False
    keys: dict[Stretch, int] = {}
    for time, entry, messages in read_events(log):
        if time > clip["end_s"] or len(cues) >= _MOST_CUES:
            break
        if time < clip["start_s"]:
            continue
        if entry["event"] == "connecting" and time:
            captions = Captions()
            cues += [Cue(time, "partial", ""), Cue(time, "signal", "connects again")]
        elif entry["event"] == "impaired":
            cues.append(Cue(time, "signal", f"network {entry['impairment']}"))
        for message in messages or ():
            kind, speaker = message["type"], message.get("speaker", "")
            stretch = captions.take(message)
            if stretch:
                cues.append(Cue(time, "final", message["text"], speaker, keys.setdefault(stretch, len(keys))))
            elif kind in ("partial", "final"):
                cues.append(Cue(time, "partial", message["text"][-_LONGEST_TEXT:], speaker))
            elif kind == "note":
                cues.append(Cue(time, "signal", f"note: {message['text'][:_LONGEST_TEXT]}"))
            elif kind in _SIGNALS or (kind == "audio" and not was_speaking):
                cues.append(Cue(time, "signal", _SIGNALS.get(kind, "sends speech")))
            was_speaking = kind == "audio"
    return cues


VIEW = replace(scores.VIEW, prepare=_prepare)
