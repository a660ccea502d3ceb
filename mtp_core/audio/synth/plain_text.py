"""Scripts as people type them: `Name: words`, `Name (interrupts): words` and `(pause 2 s)`."""

import re
import unicodedata
from dataclasses import replace

from mtp_core.audio.synth.script import LONGEST_GAP_S, Line
from mtp_core.base.notices import InvalidInput, Notice
from mtp_core.base.wording import quote
from mtp_core.transcripts.times import Damage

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
            errors.append(Notice(severity="error", rule="script", path=path, line=number, message=str(damage)))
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
