"""NIST's formats, with one record on each line: RTTM, STM, CTM and UEM."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from mtp_core.base.findings import refusal
from mtp_core.base.options import option
from mtp_core.base.wording import counted, quote
from mtp_core.transcripts.alternations import NOTHING, may_alternate, read_alternations
from mtp_core.transcripts.ctm_words import ALT_TAGS, CtmWords
from mtp_core.transcripts.draft import Draft, FrameSpan, Timing, Word
from mtp_core.transcripts.json_rows import read_confidence
from mtp_core.transcripts.nist_channels import ChannelLog
from mtp_core.transcripts.nist_marks import Choice, NistMarks, first_phrases
from mtp_core.transcripts.source import Source, without_direction_marks
from mtp_core.transcripts.synthetic import SYNTHETIC_COMMENT
from mtp_core.transcripts.times import Damage, read_number

if TYPE_CHECKING:
    import polars as pl

ABSENT = "<NA>"
NO_LABELS = "<>"
IGNORE_MARKER = "IGNORE_TIME_SEGMENT_IN_SCORING"
ESTIMATE_COMMENT = ";;mtp:timing=estimated"

_FEWEST_LINES_FOR_COLUMNS = 500
_OTHER_RTTM_TYPES = frozenset(
    "SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP SU CB A/P SPKR-INFO".split()
)
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_START = r"\S+\s+\S+\s+"
_STM = re.compile(rf"{_START}\S+\s+{_NUMBER}\s+{_NUMBER}(?:\s|$)")
_CTM_TYPES = r"(?i:lex|frag|fp|(?:un|for|non)-lex|misc|noscore|<?NA>?)"
_CTM_WORD = rf"{_NUMBER}\s+{_NUMBER}\s+\S+(?:\s+(?:{_NUMBER}|(?i:<?NA>?))(?:\s+{_CTM_TYPES}(?:\s.*)?)?)?"
_CTM = re.compile(rf"{_START}(?:{_CTM_WORD}|\*\s+\*\s+(?:(?i:<ALT(?:_BEGIN|_END)?>)|@)(?:\s.*)?)$")
_NOT_WORDS = ("non-lex", "misc", "noscore")
_UEM = re.compile(rf"{_START}{_NUMBER}\s+{_NUMBER}$")
_CHANNEL = re.compile(r"\S+\s+(?:\d+|[A-Z]\d?|<?NA>?)\s")
_USUAL_CHANNELS = ("0", "1", "2", "A", "B", "NA", "<NA>")
# A file's name, or a letter that is no word.
_ID = re.compile(r"(?=\S*[^\W\d])\S*(?:\d|_|\w[-./]\w+[-./]|\w\.\w\w)\S*(?<![,.?!])|[b-z]")
_COMMON_WORDS = frozenset("the of to in and or at by for from is was about point".split())
_PADDED = re.compile(r"\d+\.(?:\d*0|\d{2,})")
_STM_LABELS = re.compile(r"<(?:[oO]|NA|\S*,\S*)?>")
_DECLARED_LABEL = re.compile(r';;\s*LABEL\s+"([^"]+)"')


def detect_rttm(source: Source) -> bool:
    records = _sample(source)
    return bool(records) and 2 * sum(_is_rttm(line.split()) for line in records) >= len(records)


def detect_stm(source: Source) -> bool:
    """`a 1 2 3 4 5` is both STM and CTM. The name settles that, or else a third field that is no whole number."""
    stm, ctm = _share(source, _STM), _share(source, _CTM)
    if stm < 0.5 or source.suffix == ".stm":
        return stm >= 0.5
    if source.suffix == ".ctm":
        return ctm < 0.5
    if stm != ctm:
        return stm > ctm
    return not any("." in line.split()[2] for line in _sample(source) if _CTM.match(line))


def detect_ctm(source: Source) -> bool:
    return _share(source, _CTM) >= 0.5


def detect_uem(source: Source) -> bool:
    """A record of the other formats that was cut short has these columns too, and as a UEM would lose its speech."""
    return source.suffix not in (".stm", ".ctm", ".rttm") and _share(source, _UEM) >= 0.5


def read_rttm(draft: Draft) -> None:
    from mtp_core.transcripts.nist_columns import regular_turns

    if (frame := regular_turns(draft.source.text)) is not None:
        draft.frame = frame.drop("channel")
        for recording, channel in frame.select("recording", "channel").unique(maintain_order=True).rows():
            draft.recordings[recording] = None
            draft.nist_marks[recording] = NistMarks(channels=(channel.upper(),))
        return
    timing, log = _timing(draft), ChannelLog(draft)
    noises: list[int] = []

    def turn(line: int, fields: list[str]) -> None:
        if fields[0].upper() == "NOSCORE":
            _leave_unscored(draft, log, fields)
            return
        if fields[0] == "NON-LEX":
            noises.append(line)
        if fields[0].upper() != "SPEAKER":
            _other_record(draft, line, fields)
            return
        if not 8 <= len(fields) <= 10 or _is_shifted(fields):
            cause = "a recording id or a speaker must hold no space"
            if len(fields) < 8:
                cause = "it may be cut short"
            raise Damage(f"the {len(fields)} fields of this line do not fit RTTM; {cause}")
        start, duration = _onset_and_duration(fields)
        draft.recordings[fields[1]] = None
        if duration:
            draft.spans.append(FrameSpan(fields[1], _speaker(fields[7]), start, start + duration, "", timing))
            log.mark_span(fields[2])
        else:
            draft.warn(line, "zero-length", "skipped a turn of zero length")

    _each_record(draft, turn)
    log.finish()
    if noises:
        message = "the time of `NON-LEX` records is scored; md-eval leaves it out of a reference, as `NOSCORE` would"
        draft.warn(noises[0], "nist-convention", message)


def _onset_and_duration(fields: list[str]) -> tuple[int, int]:
    start, duration = read_number(fields[3]), read_number(fields[4])
    if start < 0:
        raise Damage("the onset is negative")
    if duration < 0:
        raise Damage("the duration is negative")
    return start, duration


def _leave_unscored(draft: Draft, log: ChannelLog, fields: list[str]) -> None:
    if len(fields) < 5:
        raise Damage("a `NOSCORE` line needs a recording, a channel, an onset and a duration")
    start, duration = _onset_and_duration(fields)
    draft.recordings[fields[1]] = None
    log.leave_unscored(fields[1], fields[2], start, start + duration)


def read_stm(draft: Draft) -> None:
    if len(draft.source.lines) >= _FEWEST_LINES_FOR_COLUMNS and _read_regular_stm(draft):
        return
    timing, log = _timing(draft), ChannelLog(draft)
    declared = {f"<{match[1]}>" for line in draft.source.head if (match := _DECLARED_LABEL.match(line))}

    def segment(_: int, fields: list[str]) -> None:
        if len(fields) < 5:
            raise Damage("an STM line is `recording channel speaker start end words`")
        recording, start, end, words = fields[0], read_number(fields[3]), read_number(fields[4]), fields[5:]
        speaker, labels = _speaker(fields[2]), None
        # Not all angle brackets are labels: `<unk>` and `<laugh>` are words.
        if words and (_STM_LABELS.fullmatch(words[0]) or words[0] in declared):
            labels = words.pop(0)
        if labels != NO_LABELS and len(words) == 1 and words[0].upper() == IGNORE_MARKER:
            # This adds no span, but checks the times and registers the recording.
            draft.add(speaker, start, end, "", recording=recording, timing=timing)
            log.leave_unscored(recording, fields[1], start, end)
            return
        text = " ".join(words)
        choices: list[Choice] = []
        if labels != NO_LABELS and may_alternate(text) and (choices := read_alternations(text)):
            text = " ".join(phrase.text for phrase in first_phrases(choices))
        draft.add(speaker, start, end, text, recording=recording, timing=timing, keep_wordless=True)
        log.mark_span(fields[1], choices)

    _each_record(draft, segment)
    log.finish()


def _read_regular_stm(draft: Draft) -> bool:
    """False if some line needs to be read on its own."""
    from mtp_core.transcripts.nist_columns import regular_segments

    segments = regular_segments(draft.source.lines, labels=_STM_LABELS.pattern, ignore_marker=IGNORE_MARKER)
    if segments is None:
        return False
    _take_columns(draft, segments)
    return True


def _take_columns(draft: Draft, spans: "pl.DataFrame") -> None:
    """The spans are all on one channel."""
    from mtp_core.transcripts.nist_columns import SpanRows

    frame = spans.drop("channel")
    draft.frame, draft.frame_spans = frame.sort("recording", "start", maintain_order=True), SpanRows(frame)
    draft.recordings = dict.fromkeys(frame["recording"].unique(maintain_order=True).to_list())
    draft.nist_marks = dict.fromkeys(draft.recordings, NistMarks(channels=(spans["channel"][0].upper(),)))


def read_ctm(draft: Draft) -> None:
    if draft.source.text.count("\n") >= _FEWEST_LINES_FOR_COLUMNS:
        from mtp_core.transcripts.nist_columns import regular_words

        if (spans := regular_words(without_direction_marks(draft.source.text))) is not None:
            _take_columns(draft, spans)
            return
    words = CtmWords(draft)
    skipped: list[int] = []

    def word(line: int, fields: list[str]) -> None:
        if not _CTM.match(" ".join(fields)):
            raise Damage("a CTM line is `recording channel start duration word [confidence [type [speaker]]]`")
        recording, channel, onset, length, text = fields[:5]
        draft.recordings[recording] = None
        if text.upper() in ALT_TAGS:
            words.add_tag(line, recording, channel, text.upper())
            return
        if text == NOTHING and onset == "*":
            return
        start, duration = read_number(onset), read_number(length)
        if duration < 0:
            raise Damage("the duration is negative")
        confidence, speaker = None, None
        if len(fields) > 5:
            confidence = read_confidence(fields[5])
        if len(fields) > 7 and fields[7] not in (ABSENT, "NA", "null"):
            speaker = fields[7]
        if len(fields) > 6 and fields[6].lower() in _NOT_WORDS:
            skipped.append(line)
        else:
            words.add_word(recording, channel, Word(text, start, start + duration, speaker, confidence))

    _each_record(draft, word)
    words.add_spans()
    if skipped:
        message = f"left out {counted(len(skipped), 'token')} whose type marks no word; sclite alone would count them"
        draft.warn(skipped[0], "nist-convention", message)


def read_uem(draft: Draft) -> None:
    def region(_: int, fields: list[str]) -> None:
        if len(fields) != 4:
            raise Damage("a UEM line is `recording channel start end`")
        draft.add(None, read_number(fields[2]), read_number(fields[3]), "", recording=fields[0], keep_wordless=True)

    _each_record(draft, region)


def _sample(source: Source) -> list[str]:
    return [line[:400] for line in source.head if not line.startswith(";;")]


def _is_rttm(fields: list[str]) -> bool:
    is_typed = fields[0].upper() == "SPEAKER" or fields[0] in _OTHER_RTTM_TYPES
    if not is_typed or len(fields) < 8 or sum(field in (ABSENT, "NA") for field in fields[3:]) < 2:
        return False
    return ABSENT in fields or fields[0].isupper() or bool(re.fullmatch(_NUMBER, fields[3]))


def _share(source: Source, record: re.Pattern[str]) -> float:
    """The fraction of the first lines that are such a record."""
    lines = _sample(source)
    if source.suffix in (".stm", ".ctm", ".uem"):
        return sum(map(bool, map(record.match, lines))) / (len(lines) or 1)
    # Prose can hold two numbers in a row, but seldom after a channel on most lines.
    records = [line.split() for line in filter(_CHANNEL.match, lines) if record.match(line)]
    if not records or 2 * len(records) < len(lines):
        return 0
    is_marked = source.head[0].startswith(";;")
    return len(records) / len(lines) * (is_marked or _are_records(source, records, has_speaker=record is _STM))


def _are_records(source: Source, rows: list[list[str]], *, has_speaker: bool) -> bool:
    """`testing 1 2 3` has the columns of UEM, so a record needs a sign that a program wrote it."""
    times = [(row[2 + has_speaker], row[3 + has_speaker]) for row in rows]
    has_usual_channels = all(row[1] in _USUAL_CHANNELS for row in rows)
    has_ids = all(_ID.fullmatch(row[0]) for row in rows)
    is_one_recording = 2 * len({(row[0], row[1]) for row in rows}) <= len(rows)
    has_fractions = any("." in start + end for start, end in times)
    has_names = has_speaker and not any(re.fullmatch(_NUMBER, row[2]) for row in rows)
    if is_one_recording and (has_fractions or has_names or (has_usual_channels and has_ids)):
        return True
    if not has_usual_channels:
        return has_ids and has_fractions
    is_padded = any(_PADDED.fullmatch(start) or _PADDED.fullmatch(end) for start, end in times)
    is_from_start = times[0][0].partition(".")[0] == "0" and not rows[0][0].isdecimal()
    if all(_COMMON_WORDS.intersection(row[:3]) for row in rows):
        return False
    if has_ids or is_padded or (is_from_start and (has_names or has_fractions)):
        return True
    is_forward = all(float(start) < float(end) for start, end in times if "*" not in start + end)
    if (has_fractions or has_names) and (is_forward or not has_speaker) and rows[0][1] in ("1", "A"):
        format_ = option("format", flag="--from")
        message = f"{quote(source.head[0])} may be speech, or a record of STM, CTM or UEM; say which with {format_}"
        raise refusal(
            source.path, "unknown-format", f"{message}, which for prose is {option('format', 'text', flag='--from')}"
        )
    return False


def _each_record(draft: Draft, read: Callable[[int, list[str]], None]) -> None:
    for number, line in enumerate(draft.source.lines, 1):
        if line.startswith(SYNTHETIC_COMMENT):
            draft.synthetic.add(line.removeprefix(SYNTHETIC_COMMENT).strip())
        elif line and not line.startswith((";;", "# ")):
            try:
                read(number, line.split())
            except Damage as damage:
                draft.damage(number, str(damage))


def _timing(draft: Draft) -> Timing:
    if ESTIMATE_COMMENT in draft.source.lines:
        return "estimated"
    return "exact"


def _speaker(field: str) -> str | None:
    if field == ABSENT:
        return None
    return field


def _is_shifted(fields: list[str]) -> bool:
    """A space moves a number into the sixth field, or part of a name into the ninth."""
    if fields[5] == fields[-2] == fields[-1] == ABSENT:
        return False
    is_number = re.compile(_NUMBER).fullmatch
    return bool(is_number(fields[5])) or not all(is_number(field) or "NA" in field.upper()[:3] for field in fields[8:])


def _other_record(draft: Draft, line: int, fields: list[str]) -> None:
    if fields[0] == "SPKR-INFO" and len(fields) > 1:
        draft.recordings[fields[1]] = None
    elif fields[0] not in _OTHER_RTTM_TYPES:
        if len(fields) < 8 or not fields[0].isupper():
            raise Damage(f"{quote(fields[0])} opens no RTTM record; a turn starts with `SPEAKER`, a comment with `;;`")
        draft.warn(line, "unknown-record", f"skipped a record of the unknown type {quote(fields[0])}")
