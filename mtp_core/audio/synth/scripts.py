"""Scripts: finding them, and reading them from JSON, any transcript, or plain text such as `Name: words`."""

import errno
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import mtp_fixtures
from mtp_core.audio.suite import safe_stem
from mtp_core.base.errors import UsageError
from mtp_core.base.files import TOO_LARGE, PathLike, read_limited, real_path, visible_files
from mtp_core.base.findings import Finding, InvalidInput, refusal
from mtp_core.base.wording import listing, printable, quote, suggestion
from mtp_core.transcripts.detection import detect_format
from mtp_core.transcripts.formats import parquet
from mtp_core.transcripts.reading import read_transcript
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.synthetic import SYNTHETIC_RULE
from mtp_core.transcripts.times import SECOND, Damage
from mtp_core.transcripts.transcript import Transcript, spans_of
from mtp_core.validation.positions import locate
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.synth_script import ScriptLine, SynthScript

LONGEST_GAP_S = 60

ALL_SHIPPED = "builtin"

_UNNAMED = "Speaker"
_LONGEST_SCRIPT_S = 2 * 3600
_SECONDS_PER_CHARACTER = 0.065

_DEFAULT_OVERLAP_S = 0.8
_DEFAULT_PAUSE_S = 1.5
_MOST_WORDS_IN_NAME = 4

_DIRECTIONS = re.compile(r"[(\[](?P<directions>[^()\[\]]*)[)\]]")
# A colon between digits is a time of day, and ends no name.
_TURN = re.compile(rf"(?P<name>[^:()\[\]]{{1,80}}?)(?:{_DIRECTIONS.pattern})? ?(?!(?<=\d):\d):(?P<text>.*)")
_TIMED = re.compile(
    r"(?P<kind>interrupt|pause)(?:s|ing)?:?(?: by| for)?(?: ?(?P<seconds>\d*[.,]?\d+) ?(?:s|secs?|seconds?)?)?", re.I
)
_VOICE = re.compile(r"voice[ :=]+(.+)", re.I)
_LIST_MARK = re.compile(r"^(?:[-*•]|\d+[.)]) ")
_HOW_TO_DIRECT = "write `interrupts`, `interrupts 1.5 s`, `pause`, `pause 2 s` or `voice NAME`"


@dataclass(frozen=True, kw_only=True)
class Line:
    """One turn. The contract's `ScriptLine` describes the members."""

    speaker: str
    text: str
    voice: str | None = None
    gap_s: float | None = None
    number: int | None = None
    """Its line in the file, if that is known."""


@dataclass(frozen=True, kw_only=True)
class Script:
    id: str
    path: Path
    lines: list[Line]
    is_transcript: bool = False
    """A transcript was not written to be spoken, so a word that no voice can say is no error in it."""

    def error(self, line: Line, message: str) -> Finding:
        return Finding(severity="error", rule="script", path=str(self.path), line=line.number, message=message)


def read_scripts(source: PathLike, output: Path, encoding: str | None) -> tuple[list[Script], list[Finding]]:
    """The scripts and the warnings about them. What is in `output` is no script."""
    scripts: dict[str, Script] = {}
    findings = []
    for file, id_ in _script_files(source, output).items():
        found, notices = _read_file(file, id_, encoding)
        findings += notices
        for script in found:
            other = scripts.setdefault(safe_stem(script.id).casefold(), script)
            if other is not script:
                raise UsageError(printable(f"{other.path} and {file} both give {quote(script.id)}; rename one of them"))
            if errors := list(_errors(script)):
                raise InvalidInput(errors)
    return list(scripts.values()), findings


def _script_files(source: PathLike, output: Path) -> dict[Path, str]:
    """Each file, with its recording's id."""
    name, path = os.fspath(source), Path(source)
    shipped = {file.stem: file for file in sorted(mtp_fixtures.SCRIPTS.glob("*.txt"))}
    # `mtp synth standup --output standup` must mean the same when it is run again.
    if not path.exists() or real_path(path) == real_path(output):
        if name == ALL_SHIPPED:
            return {file: id_ for id_, file in shipped.items()}
        if name in shipped:
            return {shipped[name]: name}
    if not path.exists():
        message = f"no such file or folder; the shipped scripts are {listing(shipped)}, or `{ALL_SHIPPED}` for all"
        raise FileNotFoundError(errno.ENOENT, message, name)
    if not path.is_dir():
        return {path: path.stem}
    if real_path(path) == real_path(output):
        raise UsageError(f"{printable(name)} is the folder of scripts; write to another folder")
    files = {}
    for file in visible_files(path):
        is_output = real_path(output).is_relative_to(real_path(path)) and real_path(output) in real_path(file).parents
        is_voice = file.name.endswith((".onnx", ".onnx.json"))
        if not (is_output or is_voice or file.stem.upper() in ("README", "LICENSE", "LICENCE")):
            files[file] = file.relative_to(path).with_suffix("").as_posix()
    if not files:
        raise UsageError(f"the folder {printable(name)} holds no script")
    return files


def _read_file(file: Path, id_: str, encoding: str | None) -> tuple[list[Script], list[Finding]]:
    id_ = id_.encode(errors="replace").decode().strip() or "script"
    with file.open("rb") as stream:
        data = read_limited(stream)
    if data is None:
        raise refusal(str(file), "input-limit", f"the file {TOO_LARGE}")
    source = Source(data, str(file), encoding)
    if _is_plain_text(source):
        return [Script(id=id_, path=file, lines=parse_lines(source.text, source.path))], []
    if _is_json_script(source):
        return [Script(id=id_, path=file, lines=_json_lines(source))], []
    transcript = read_transcript(data, name=str(file), encoding=encoding)
    scripts = []
    for recording in transcript.recordings:
        lines = list(_transcript_lines(transcript.select(recording)))
        if recording == file.stem:
            recording = id_
        scripts.append(Script(id=recording, path=file, lines=lines, is_transcript=True))
    return scripts, [notice for notice in transcript.findings if notice.rule != SYNTHETIC_RULE]


def _is_plain_text(source: Source) -> bool:
    try:
        if detect_format(source) != "text":
            return False
    except InvalidInput:
        pass  # A script need not look like any transcript, and its reader gives the better message.
    if source.is_json:
        return False
    return names_speakers(source.text) or any(row.startswith("#") for row in source.head)


def _is_json_script(source: Source) -> bool:
    if parquet.detect(source):
        return False
    return "lines" in source.members or "synth_script" in str(source.members.get("kind"))


def _json_lines(source: Source) -> list[Line]:
    document: SynthScript = valid_value(source.path, "synth_script")
    positions = locate(source.json_text, [("lines", index) for index in range(len(document["lines"]))])
    # Elsewhere unknown members are free. Here a misspelt `gap_s` or `voice` would silently change the sound.
    members = list(ScriptLine.__annotations__)
    for index, row in enumerate(document["lines"]):
        for name in row:
            if name not in members and not name.startswith(("x-", "x_", "$")):
                message = f"{quote(name)} has no effect; {suggestion(name, members, otherwise='remove it')}"
                raise refusal(source.path, "script", message, positions["lines", index][0])
    return [
        Line(
            speaker=unicodedata.normalize("NFC", " ".join(row["speaker"].split())),
            text=row["text"],
            voice=row.get("voice"),
            gap_s=row.get("gap_s"),
            number=positions["lines", index][0],
        )
        for index, row in enumerate(document["lines"])
    ]


def _transcript_lines(transcript: Transcript) -> Iterator[Line]:
    """The turns, with the gaps and overlaps that exact times give."""
    latest_end = None
    for span in spans_of(transcript):
        if not any(char.isalnum() for char in span.text):
            continue
        line = Line(speaker=span.speaker or _UNNAMED, text=span.text)
        if span.timing == "exact" and span.start is not None and span.end is not None:
            if latest_end is not None:
                gap_s = (span.start - latest_end) / SECOND
                line = replace(line, gap_s=min(max(gap_s, -LONGEST_GAP_S), LONGEST_GAP_S))
            latest_end = max(span.end, latest_end or 0)
        yield line


def _errors(script: Script) -> Iterator[Finding]:
    if not script.lines:
        raise refusal(str(script.path), "script", f"{quote(script.id)} has no words to speak; write `Name: words`")
    length_s = sum(len(line.text) * _SECONDS_PER_CHARACTER + max(line.gap_s or 0, 0) for line in script.lines)
    if length_s > _LONGEST_SCRIPT_S:
        message = f"it would last about {length_s / 3600:.1f} hours, and the limit is 2; split it"
        raise refusal(str(script.path), "input-limit", message)
    voices: dict[str, str] = {}
    for line in script.lines:
        if not any(char.isalnum() for char in line.text):
            yield script.error(line, f"{quote(line.speaker)} has no words to speak")
        if line.voice and voices.setdefault(line.speaker, line.voice) != line.voice:
            yield script.error(line, f"{quote(line.speaker)} already has the voice {quote(voices[line.speaker])}")
    if (script.lines[0].gap_s or 0) < 0:
        yield script.error(script.lines[0], "the first turn has nobody to interrupt")


def names_speakers(text: str) -> bool:
    return any(_match_turn(_tidied(row)) for row in text.split("\n"))


def parse_lines(text: str, path: str) -> list[Line]:
    """Raises InvalidInput with every line that cannot be read."""
    lines: list[Line] = []
    errors = []
    pause_s: float | None = None
    for number, raw in enumerate(text.split("\n"), 1):
        row = _tidied(raw)
        if not row:
            continue
        try:
            if direction := _DIRECTIONS.fullmatch(row):
                pause_s = (pause_s or 0) + _pause_s(direction[1].strip())
            elif turn := _match_turn(row):
                earlier_pause_s, pause_s = pause_s, None
                lines.append(_line(turn, number, earlier_pause_s))
            elif raw[0].isspace() and lines and pause_s is None:
                lines[-1] = replace(lines[-1], text=f"{lines[-1].text} {row}".strip())
            else:
                advice = "write `Name: words`, indent it to continue the turn above, or start a comment with `#`"
                raise Damage(f"{quote(row)} names no speaker; {advice}")
        except Damage as damage:
            errors.append(Finding(severity="error", rule="script", path=path, line=number, message=str(damage)))
    if errors:
        raise InvalidInput(errors)
    return lines


def _tidied(row: str) -> str:
    """The row without a comment, and without what Markdown and word processors add."""
    row = " ".join(unicodedata.normalize("NFC", row).replace("**", "").replace("：", ":").split())
    if row.startswith("#"):
        return ""
    return _LIST_MARK.sub("", row)


def _match_turn(row: str) -> re.Match[str] | None:
    turn = _TURN.fullmatch(row)
    if turn and 0 < len(turn["name"].split()) <= _MOST_WORDS_IN_NAME:
        return turn
    return None


def _line(turn: re.Match[str], number: int, gap_s: float | None) -> Line:
    voice = None
    # A comma between digits marks decimals.
    for part in re.split(r";|,(?!\d)", turn["directions"] or ""):
        direction = part.strip()
        if chosen := _VOICE.fullmatch(direction):
            voice = chosen[1]
        elif direction:
            if gap_s is not None:
                raise Damage("the turn has two of `pause` and `interrupts`; keep one")
            gap_s = _gap_s(direction)
    if abs(gap_s or 0) > LONGEST_GAP_S:
        raise Damage(f"a pause or an interruption lasts {LONGEST_GAP_S} s at most")
    return Line(speaker=turn["name"].strip(), text=turn["text"].strip(), voice=voice, gap_s=gap_s, number=number)


def _gap_s(direction: str) -> float:
    timed = _TIMED.fullmatch(direction)
    if timed is None:
        raise Damage(f"{quote(direction)} is no direction; {_HOW_TO_DIRECT}")
    sign, seconds = 1, _DEFAULT_PAUSE_S
    if timed["kind"].lower() == "interrupt":
        sign, seconds = -1, _DEFAULT_OVERLAP_S
    if timed["seconds"]:
        seconds = float(timed["seconds"].replace(",", "."))
    return sign * seconds


def _pause_s(direction: str) -> float:
    if not direction.lower().startswith("pause"):
        raise Damage(f"only a pause can stand alone, such as `(pause 2 s)`, and not {quote(direction)}")
    return _gap_s(direction)
