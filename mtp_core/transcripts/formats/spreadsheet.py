"""CSV and TSV with a header row: what `--to csv` writes, or a transcript typed into a spreadsheet, or utterances."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from mtp_core.base.tables import CsvTable, find_table
from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, FrameSpan
from mtp_core.transcripts.formats.rows import stated_timing
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.split_words import are_tokens, join_split_words
from mtp_core.transcripts.synthetic import SYNTHETIC_KEY
from mtp_core.transcripts.time_units import correct_milliseconds
from mtp_core.transcripts.times import MILLISECOND, SECOND, Damage, read_clock, read_number
from mtp_core.transcripts.utterances import (
    AUDIO_KEYS,
    AUDIO_SUFFIX,
    ID_KEYS,
    PREDICTION_KEYS,
    REFERENCE_KEYS,
    SPEECH_KEYS,
    Utterance,
    add_reference,
    add_utterances,
    audio_key,
    id_key,
    is_audio_path,
    text_keys,
    warn_of_rival,
)

_COLUMNS = {
    "recording": ("recording", "sessionid", "meeting"),
    "speaker": ("speaker", "speakerlabel", "speakername", "speakerid", "name", "username"),
    "start": ("start", "starttime", "starts", "startseconds", "timestamp", "time"),
    "end": ("end", "endtime", "ends", "endseconds"),
    "start_ms": ("startms",),
    "end_ms": ("endms",),
    "text": ("text", "words", "transcript", "speech", "utterance"),
    "timing": ("timing",),
    "id": ("id",),
    SYNTHETIC_KEY: ("syntheticspeech",),
}
_TEXT_KEYS = (*SPEECH_KEYS, *PREDICTION_KEYS, *REFERENCE_KEYS)
_UTTERANCE_COLUMNS = {
    **_COLUMNS,
    "recording": (*_COLUMNS["recording"], "recordingid"),
    **{key: (key,) for key in (*AUDIO_KEYS, *ID_KEYS, *_TEXT_KEYS)},
    "text": ("text", "words", "speech", "utterance"),
}
_OPENING = 20_000
_LONGEST_HEAD = 500
_MAY_NAME_IDS = re.compile(r"\b(?:utt|key\b)", re.IGNORECASE)
_OF_A_MEETING = {"speaker", "start", "start_ms"}
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_OTHER_HEADINGS = {"recording_id": "recording"}
_WHISPER_COLUMNS = (["start", "end", "text"], ["start", "end", "speaker", "text"])


def detect(source: Source) -> bool:
    if source.is_json:
        return False
    if _utterance_table(source):
        return True
    table = _table(source)
    if table is None:
        return False
    if source.suffix in (".csv", ".tsv"):
        return True
    # Under another name, speech that holds `text` and a comma must not pass for a header.
    is_first = not any(source.lines[: table.header_line - 1])
    # People put a space after a comma, so such a header needs a row of as many cells below it.
    if ", " in source.head[0] and not any(line.count(",") >= len(table.columns) - 1 for line in source.head[1:2]):
        return False
    return is_first and sum(name in _COLUMNS for name in table.columns) >= max(2, len(table.columns) - 1)


def read(draft: Draft) -> None:
    if listed := _utterance_table(draft.source):
        _read_utterances(draft, listed)
        return
    table = _table(draft.source)
    if table is None:
        message = "no header row names a `text` column; the others are `speaker`, `start`, `end` and `recording`"
        raise draft.refusal(1, "unknown-format", message)
    is_whisper = _is_whisper_tsv(table)
    if "recording" not in table.columns:
        table = replace(table, columns=[_OTHER_HEADINGS.get(name, name) for name in table.columns])
    rows = list(table.rows(draft.damage, is_quoted=not is_whisper))
    keys = text_keys(table.columns)
    assert keys  # The table was found by its column of text.
    warn_of_rival(draft, keys, rows)
    # A row that someone added belongs to the recording above it.
    recording = next(filter(None, (cells.get("recording", "").strip() for _, cells in rows)), None)
    for line, cells in rows:
        with draft.at(line):
            start, end = _times(cells, table.delimiter, is_whisper=is_whisper)
            speaker, id_ = (cells.get(name, "").strip() or None for name in ("speaker", "id"))
            if speaker == "?" and table.columns in _WHISPER_COLUMNS:
                speaker = None
            recording = cells.get("recording", "").strip() or recording
            timing = stated_timing(cells.get("timing", "").strip())
            # Any text counts, since a spreadsheet translates `true`.
            if cells.get(SYNTHETIC_KEY, "").strip().casefold() not in ("", "false", "no", "0"):
                draft.synthetic.add(recording or draft.recording)
            draft.add(
                speaker,
                start,
                end,
                cells[keys.text],
                recording=recording,
                timing=timing,
                id=id_,
                keep_wordless=end is not None,
            )
            if keys.reference:
                said = cells[keys.reference]
                add_reference(draft, FrameSpan(recording or draft.recording, speaker, start, end, said, timing, id_))
    if table.columns in _WHISPER_COLUMNS and are_tokens(draft.spans):
        join_split_words(draft, [cells["text"] for _, cells in rows if cells["text"].strip()])
    if not is_whisper and _names_no_unit(table) and all(_has_whole_times(cells) for _, cells in rows):
        correct_milliseconds(draft)


def _utterance_table(source: Source) -> CsvTable | None:
    """A table with a column of audio files or of utterances' ids, and none of recordings."""
    opening = source.text[:_OPENING]
    keys = AUDIO_KEYS if AUDIO_SUFFIX.search(opening) else ()
    for key in (*keys, *ID_KEYS) if _MAY_NAME_IDS.search(opening, 0, _LONGEST_HEAD) else keys:
        if find_table(opening, _UTTERANCE_COLUMNS, required=(key,)):
            table = find_table(source.text, _UTTERANCE_COLUMNS, required=(key,))
            if table and "recording" not in table.columns and _has_utterances(table):
                return table
    return None


def _has_utterances(table: CsvTable) -> bool:
    return any(name in _TEXT_KEYS for name in table.columns) and bool(_naming_column(table))


def _naming_column(table: CsvTable) -> str | None:
    rows = [cells for _, cells in islice(_utterance_rows(table, lambda line, fault: None), 10)]
    files = [name for name in table.columns if name in AUDIO_KEYS and any(is_audio_path(row[name]) for row in rows)]
    if files:
        return audio_key(table.columns, files)
    return None if _OF_A_MEETING.intersection(table.columns) else id_key(rows)


def _utterance_rows(table: CsvTable, report: Callable[[int, str], None]) -> Iterator[tuple[int, dict[str, str]]]:
    """Common Voice quotes nothing, so a sentence may open with a quotation mark. A spreadsheet doubles such marks."""
    if table.delimiter != "\t" or table.body.startswith('"'):
        yield from table.rows(report)
        return
    for line, cells in table.rows(report, is_quoted=False):
        yield line, {name: _unquoted(cell) for name, cell in cells.items()}


def _unquoted(cell: str) -> str:
    if '""' in cell and _QUOTED.fullmatch(cell):
        return cell[1:-1].replace('""', '"')
    return cell


def _read_utterances(draft: Draft, table: CsvTable) -> None:
    audio, keys = _naming_column(table), text_keys(table.columns)
    assert audio  # The table was found by these columns.
    assert keys
    rows = list(_utterance_rows(table, draft.damage))
    warn_of_rival(draft, keys, rows)
    utterances = []
    for line, cells in rows:
        with draft.at(line):
            if audio in AUDIO_KEYS and "." not in cells[audio]:
                raise Damage("the row names no audio file")
            start, end = _times(cells, table.delimiter, is_whisper=False)
            speaker, id_ = (cells.get(name, "").strip() or None for name in ("speaker", "id"))
            reference = cells[keys.reference] if keys.reference else None
            utterances.append(Utterance(line, cells[audio], cells[keys.text], reference, speaker, start, end, id_))
    add_utterances(draft, utterances, may_be_clips=True)
    if _names_no_unit(table) and all(_has_whole_times(cells) for _, cells in rows):
        correct_milliseconds(draft)


def _names_no_unit(table: CsvTable) -> bool:
    """A `timing` column shows that mtp wrote the file, in seconds."""
    return not {"start_ms", "end_ms", "timing"}.intersection(table.columns)


def _has_whole_times(cells: dict[str, str]) -> bool:
    times = (cells.get(name, "").strip() for name in ("start", "end"))
    return all(time.isdecimal() for time in times if time)


def _table(source: Source) -> CsvTable | None:
    return find_table(source.text, _COLUMNS, required=("text",))


def _is_whisper_tsv(table: CsvTable) -> bool:
    """Whisper's TSV has the usual column names, but counts milliseconds and quotes nothing."""
    has_its_columns = table.columns in _WHISPER_COLUMNS
    return table.delimiter == "\t" and has_its_columns and bool(re.search(r"(?m)^\d+\t\d{3,}\t", table.body))


def _times(cells: dict[str, str], delimiter: str, *, is_whisper: bool) -> tuple[int | None, int | None]:
    start, end = (_time(cells, name, delimiter, is_whisper=is_whisper) for name in ("start", "end"))
    if start is None and end is not None:
        raise Damage("the row has an end but no start")
    return start, end


def _time(cells: dict[str, str], name: str, delimiter: str, *, is_whisper: bool) -> int | None:
    if cell := cells.get(f"{name}_ms", "").strip():
        return read_number(cell, MILLISECOND)
    if not (cell := cells.get(name, "").strip()):
        return None
    if ":" in cell:
        return read_clock(cell)
    if cell.count(",") + cell.count(".") > 1:
        raise Damage(f"{quote(cell)} is not a time; write seconds like `1234.5`, with no mark for thousands")
    if delimiter != ";" and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell):
        raise Damage(f"the comma in {quote(cell)} may mark decimals or thousands; write seconds like `1234.5`")
    if is_whisper and cell.isdecimal():
        return read_number(cell, MILLISECOND)
    return read_number(cell.replace(",", "."), SECOND)
