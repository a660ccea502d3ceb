"""The tables of `--keywords` and `--explain`."""

from collections.abc import Iterator

from mtp_cli.error_summary import speaker_text, time_text
from mtp_cli.tables import MISSING, Table
from mtp_core.base.wording import counted
from mtp_models.dicts.score_result import Confusion, Explanation, KeywordScore, PooledSpeaker, Stretch, SystemScores

_MOST_ROWS = 20
_MOST_OF_A_CLASS = 10
_MOST_MISHEARINGS = 3


def error_tables(system: SystemScores) -> Iterator[Table]:
    if "keywords" in system:
        yield _keywords(system["name"], system["keywords"])
    if system["explanation"]:
        yield from _explained(system["name"], system["explanation"])


def _keywords(system: str, keywords: list[KeywordScore]) -> Table:
    wrong = [row for row in keywords if row["hits"] < row["said"] or row["false_alarms"]]
    rows = []
    for row in wrong[:_MOST_ROWS]:
        heard = [f"{other['text'] or '(deleted)'} ×{other['count']:,}" for other in row["heard_as"][:_MOST_MISHEARINGS]]
        counts = row["said"], row["said"] - row["hits"], row["false_alarms"]
        rows.append([row["keyword"], *(f"{count:,}" for count in counts), ", ".join(heard)])
    notes = _more(len(wrong))
    if unsaid := sum(row["said"] == 0 for row in keywords):
        notes.append(f"Not in the reference: {unsaid:,} of {counted(len(keywords), 'keyword')}")
    title = f"{system}: the most missed keywords"
    if not rows:
        title += ": none"
    return Table(["Keyword", "Said", "Missed", "False alarms", "Heard as"], rows, title, notes)


def _more(count: int) -> list[str]:
    if count <= _MOST_ROWS:
        return []
    return [f"And {count - _MOST_ROWS:,} more, which `--format json` lists"]


def _explained(system: str, explanation: Explanation) -> Iterator[Table]:
    # A result of release 0.1.0 has only the normalised words.
    written = explanation.get("as_written")
    if not written:
        yield _confusions(f"{system}: the commonest errors", explanation["confusions"])
    else:
        yield _confusions(f"{system}: the commonest errors", written["words"])
        classes = {"numbers": written["numbers"], "negations": written["negations"], "names": written["names"]}
        for name, rows in classes.items():
            if rows:
                yield _confusions(f"{system}: errors in {name}", rows[:_MOST_OF_A_CLASS])
    if speakers := explanation.get("pooled_speakers"):
        yield _speakers(system, speakers)
    if stretches := explanation.get("stretches"):
        yield _stretches(system, stretches)
    if changes := explanation.get("against_first"):
        other = changes["system"]
        yield _confusions(f"{system}: the errors of {other} that it fixed", changes["most_fixed"])
        yield _confusions(f"{system}: what it broke that {other} has right", changes["most_broken"])


def _confusions(title: str, confusions: list[Confusion]) -> Table:
    rows = [
        [row["reference"] or "(inserted)", row["hypothesis"] or "(deleted)", f"{row['count']:,}"] for row in confusions
    ]
    if not rows:
        title += ": none"
    return Table(["Said", "Heard", "Times"], rows, title)


def _speakers(system: str, speakers: list[PooledSpeaker]) -> Table:
    rows = []
    for row in speakers[:_MOST_ROWS]:
        rate = MISSING
        if row["rate"] is not None:
            rate = f"{100 * row['rate']:.2f} %"
        rows.append([speaker_text(row), *(f"{n:,}" for n in (row["recordings"], row["words"], row["errors"])), rate])
    header = ["Speaker", "Recordings", "Words", "Errors", "WER"]
    return Table(header, rows, f"{system}: errors by speaker", _more(len(speakers)))


def _stretches(system: str, stretches: list[Stretch]) -> Table:
    rows = []
    for row in stretches[:_MOST_ROWS]:
        time = MISSING
        if row["start_s"] is not None:
            time = f"{time_text(row['start_s'])} to {time_text(row['end_s'])}"
        rows.append([row["kind"], row["recording"], time, f"{row['words']:,}", row["text"]])
    header = ["Kind", "Recording", "Time", "Words", "Text"]
    return Table(header, rows, f"{system}: invented and dropped speech", _more(len(stretches)))
