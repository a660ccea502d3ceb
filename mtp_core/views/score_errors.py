"""What `--keywords` and `--explain` found: a summary of a few lines, and the tables behind it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mtp_core.base.wording import counted
from mtp_core.views.tables import Cell, Figure, Table
from mtp_core.views.wording import MISSING
from mtp_models.dicts.score_result import (
    Confusion,
    Explanation,
    KeywordScore,
    PooledSpeaker,
    Stretch,
    SystemScores,
    WrittenErrors,
)

_STRETCH_LABELS = {"invented": "Invented", "loop": "Loops", "added": "Added", "dropped": "Dropped"}

_WIDTH = 100
_LONGEST_QUOTE = 28
_ENOUGH_WORDS = 100
_MOST_ROWS = 20
_MOST_OF_A_CLASS = 10
_MOST_MISHEARINGS = 3


def summary(system: SystemScores, explanation: Explanation) -> Table:
    lines = [*_words(system, explanation), *_overlap(system), *_speakers(explanation.get("pooled_speakers", []))]
    lines += [*_stretches(explanation.get("stretches", [])), *_changes(explanation)]
    return Table(title=f"{system['name']}: what goes wrong", notes=lines)


def _time_text(seconds: float | None) -> str:
    if seconds is None:
        return "no time"
    minutes, second = divmod(int(abs(seconds)), 60)
    hours, minute = divmod(minutes, 60)
    text = f"{hours}:{minute:02}:{second:02}"
    if seconds <= -1:
        return f"-{text}"
    return text


def _speaker_text(row: PooledSpeaker) -> str:
    name = row["speaker"] or "(unlabelled)"
    if row["recording"] is None:
        return name
    return f"{name} in {row['recording']}"


def _line(label: str, finding: str, examples: Sequence[str] = ()) -> str:
    """With as many of the examples as fit."""
    line = f"{label:<10} {finding}"
    for index, example in enumerate(examples):
        longer = f"{line}, {example}"
        if index == 0:
            longer = f"{line}: {example}"
        elif len(longer) > _WIDTH:
            break
        line = longer
    return line


def _words(system: SystemScores, explanation: Explanation) -> Iterator[str]:
    if "as_written" not in explanation:
        return
    written = explanation["as_written"]
    words = sum(row["words"] for row in explanation["speakers"])
    errors = sum(row["substitutions"] + row["deletions"] + row["insertions"] for row in explanation["speakers"])
    if "wer" in system["metrics"]:
        words = int(system["metrics"]["wer"]["total"] or 0)  # It includes the optional words that were left out.
    yield _line("Words", _share(errors, words), _examples(written["words"]))
    if keywords := system.get("keywords"):
        said, hits = sum(row["said"] for row in keywords), sum(row["hits"] for row in keywords)
        missed = [_missed(row) for row in keywords if row["hits"] < row["said"]]
        yield _line("Keywords", _share(said - hits, said), missed)
    for label, metric_id, examples in word_classes(written):
        score = system["metrics"].get(metric_id)
        if score and (score["total"] or score["errors"]):
            yield _line(label, _share(score["errors"] or 0, score["total"] or 0), _examples(examples))


def _share(errors: float, total: float) -> str:
    if not total:
        return f"{counted(int(errors), 'error')}, and none said"
    return f"{100 * errors / total:.1f} % wrong ({errors:,.0f} of {total:,.0f})"


def _examples(rows: list[Confusion]) -> list[str]:
    return [f"{_change(row['reference'], row['hypothesis'])} ×{row['count']:,}" for row in rows]


def _missed(row: KeywordScore) -> str:
    commonest = row["heard_as"][0]
    return f"{_change(row['keyword'], commonest['text'])} ×{commonest['count']:,}"


def _change(said: str | None, heard: str | None) -> str:
    if said is None:
        return f"{_short(heard or '')} (inserted)"
    return f"{_short(said)} → {_short(heard or '(deleted)')}"


def _short(text: str) -> str:
    if len(text) > _LONGEST_QUOTE:
        return f"{text[: _LONGEST_QUOTE - 1]}…"
    return text


def _overlap(system: SystemScores) -> Iterator[str]:
    inside, outside = (system["metrics"].get(name) for name in ("wer_in_overlap", "wer_outside_overlap"))
    if not inside or not outside or inside["rate"] is None or outside["rate"] is None:
        return
    finding = f"{100 * inside['rate']:.1f} % wrong when people talk at once, {100 * outside['rate']:.1f} % otherwise"
    if inside["is_estimate"]:
        finding += ", by guessed times"
    yield _line("Overlap", finding)


def _speakers(rows: list[PooledSpeaker]) -> Iterator[str]:
    """A speaker with a handful of words would nearly always be the worst."""
    talkers = [row for row in rows if row["words"] >= _ENOUGH_WORDS] or [row for row in rows if row["words"]]
    talkers.sort(key=lambda row: -(row["rate"] or 0))
    if len(talkers) > 1 and talkers[0]["errors"]:
        rates = [f"{_short(_speaker_text(row))} {100 * (row['rate'] or 0):.1f} %" for row in talkers]
        yield _line("Speakers", "the worst first", rates)


def _stretches(stretches: list[Stretch]) -> Iterator[str]:
    for kind, label in _STRETCH_LABELS.items():
        if found := [stretch for stretch in stretches if stretch["kind"] == kind]:
            words, longest = sum(stretch["words"] for stretch in found), found[0]
            place = f"recording {_short(longest['recording'])}"
            if longest["start_s"] is not None:
                place += f" at {_time_text(longest['start_s'])}"
            finding = f"{counted(words, 'word')} in {place}"
            if len(found) > 1:
                finding = f"{counted(words, 'word')} in {len(found):,} places; the longest is in {place}"
            yield _line(label, finding, [_short(longest["text"])])


def _changes(explanation: Explanation) -> Iterator[str]:
    if changes := explanation.get("against_first"):
        other = _short(changes["system"])
        fixed, broken = counted(changes["fixed"], "word"), counted(changes["broken"], "word")
        theirs, ours = _examples(changes["most_fixed"]), _examples(changes["most_broken"])
        yield _line("Fixed", f"{fixed} right here and wrong in {other}{_whose(theirs, 'there')}", theirs)
        yield _line("Broke", f"{broken} wrong here and right in {other}{_whose(ours, 'here')}", ours)


def _whose(examples: list[str], place: str) -> str:
    if not examples:
        return ""
    return f". The errors {place}"


def word_classes(written: WrittenErrors) -> list[tuple[str, str, list[Confusion]]]:
    """Each class of words, with its metric and its errors."""
    return [
        ("Numbers", "number_error_rate", written["numbers"]),
        ("Negations", "negation_error_rate", written["negations"]),
        ("Names", "name_error_rate", written["names"]),
    ]


def error_tables(system: SystemScores) -> Iterator[Table]:
    for title, table in _titled_tables(system):
        yield replace(table, title=f"{system['name']}: {title}" + ("" if table.rows else ": none"))


def _titled_tables(system: SystemScores) -> Iterator[tuple[str, Table]]:
    if "keywords" in system:
        yield "the most missed keywords", keyword_table(system["keywords"], _MOST_ROWS)
    if not (explanation := system["explanation"]):
        return
    if written := explanation.get("as_written"):
        yield "the commonest errors", confusion_table(written["words"])
        for label, _, confusions in word_classes(written):
            if confusions:
                yield f"errors in {label.lower()}", confusion_table(confusions[:_MOST_OF_A_CLASS])
    else:
        yield "the commonest errors", confusion_table(explanation["confusions"])
    if speakers := explanation.get("pooled_speakers"):
        yield "errors by speaker", speaker_table(speakers, _MOST_ROWS)
    if stretches := explanation.get("stretches"):
        yield "invented and dropped speech", stretch_table(stretches, _MOST_ROWS)
    if changes := explanation.get("against_first"):
        yield f"the errors of {changes['system']} that it fixed", confusion_table(changes["most_fixed"])
        yield f"what it broke that {changes['system']} has right", confusion_table(changes["most_broken"])


def keyword_table(keywords: list[KeywordScore], most: int) -> Table:
    wrong = [row for row in keywords if row["hits"] < row["said"] or row["false_alarms"]]
    rows: list[list[Cell]] = []
    for row in wrong[:most]:
        heard = [f"{other['text'] or '(deleted)'} ×{other['count']:,}" for other in row["heard_as"][:_MOST_MISHEARINGS]]
        rows.append([row["keyword"], row["said"], row["said"] - row["hits"], row["false_alarms"], ", ".join(heard)])
    notes = _more(len(wrong) - most)
    if unsaid := sum(row["said"] == 0 for row in keywords):
        notes.append(f"Not in the reference: {unsaid:,} of {counted(len(keywords), 'keyword')}")
    return Table(["Keyword", "Said", "Missed", "False alarms", "Heard as"], rows, notes=notes)


def confusion_table(confusions: list[Confusion]) -> Table:
    rows: list[list[Cell]] = [
        [row["reference"] or "(inserted)", row["hypothesis"] or "(deleted)", row["count"]] for row in confusions
    ]
    return Table(["Said", "Heard", "Times"], rows)


def speaker_table(speakers: list[PooledSpeaker], most: int) -> Table:
    rows: list[list[Cell]] = [
        [_speaker_text(row), row["recordings"], row["words"], row["errors"], Figure(row["rate"], "wer")]
        for row in speakers[:most]
    ]
    return Table(["Speaker", "Recordings", "Words", "Errors", "WER"], rows, notes=_more(len(speakers) - most))


def stretch_table(stretches: list[Stretch], most: int) -> Table:
    rows: list[list[Cell]] = []
    for row in stretches[:most]:
        time = MISSING
        if row["start_s"] is not None:
            time = f"{_time_text(row['start_s'])} to {_time_text(row['end_s'])}"
        rows.append([row["kind"], row["recording"], time, row["words"], row["text"]])
    return Table(["Kind", "Recording", "Time", "Words", "Text"], rows, notes=_more(len(stretches) - most))


def _more(count: int) -> list[str]:
    return [f"And {count:,} more, which the JSON lists"] if count > 0 else []
