"""The grammar of a turn's header: a name, a stamp and perhaps speech, in any order, on one line or two.

One program wrote the file, so the order that explains the most stamps is the file's, and tells headers from speech.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from mtp_core.transcripts.markup import DETAIL, Line
from mtp_core.transcripts.non_speech import SOUND
from mtp_core.transcripts.speaker_labels import looks_like_name

_CLOCK = r"\d{1,3}:(?:\d\d:\d\d(?:[:;]\d\d|[.,]\d{1,6})?|\d\d?:\d\d?\.\d{1,3}|\d\d(?:[.,]\d{1,6})?)"
_SECONDS = r"(?<=\[)\d{1,5}\.\d{1,3}s|(?<=[\[(])\d{1,5}\.\d{1,3}s?(?= ?[-–>]{1,3} ?\d+\.\d)"
_ZONE = r"(?:Z\b| (?:UTC|GMT|CES?T|[ECMP][SD]T)\b)?(?: ?(?:\+\d\d:?\d\d|-\d{4})\b)?"
STAMP = re.compile(
    r"(?=[\[(<（【@\d])(?P<open>[\[(<（【]?)(?:@ ?)?(?<![\d.])(?<!\d:)(?P<date>\d{1,4}[-/.]\d\d?[-/.]\d{2,4},?[ T])?"
    rf"(?P<start>{_CLOCK}|{_SECONDS})(?:\s?(?P<half>[AP]M|[ap]m)\b)?(?(date){_ZONE}|(?(half){_ZONE}))"
    rf"(?:\]?(?P<dash> *(?:--?>|[-–—→|\t]|to) *)\[?(?P<end>{_CLOCK}|\d{{1,5}}\.\d{{1,3}}s?(?=[\])])))?"
    r"(?!:?\d)[\])>）】]?"
)
_MAY_HOLD_STAMP = re.compile(r"[:\[(]\d")
# What stands between the parts: spaces, Markdown's marks, dashes and bars.
_GAP = " \t\u00a0\u2002\u2003\u202f*_`#-–—|•·:：,"
_BEFORE_SPEECH = re.compile(r"\]?[*_`]{0,3}(?:\s*(?:[:：|]|[-–—](?!\S)))?(?:\*\*|[*_`]{1,3}(?!\S))?\s*(.*)")
_LABEL = re.compile(r"[^:：?!]{1,80}(?=：|:[^\d/]|:$)")
_COLUMN = re.compile(
    r"[\[(<][^\])>]{1,80}[\])>](?=\s)|(?i:speaker[ _]?\d+)(?= [^\s(])|[^:?!\[]{1,80}?(?=\*\*|\t|  | [-–—|] |\] )"
)
_LIST_NUMBER = re.compile(r"^\d{1,5}[.)] ")
_LIST_MARK = re.compile(rf"(?:{_LIST_NUMBER.pattern})?[\W_]*")
# A label, a time or the end of a sentence. `Ann L.` and `Acme Inc.` are names.
_NO_NAME = re.compile(r":[*_]*\s|\d:\d\d|[?!。！？，…]$|(?:^[^\s.]+|[^\s.]{4}(?<!Corp))\.$|^[\W_]*$")
_LONGEST_NAME = 160
_MOST_WORDS_IN_AN_ODD_NAME = 3
_SAMPLE_SIZE = 24
_OVERLAP = 60
"""By how many seconds a turn may start before the one above."""


@dataclass(slots=True)
class _Cut:
    """A line, cut at its first stamp."""

    place: int
    before: str
    stamp: re.Match[str]
    after: str
    opens_line: bool


@dataclass(slots=True)
class Header:
    first: int
    last: int
    """The indexes of its lines."""
    name: str
    """Empty if there is only a stamp."""
    stamp: re.Match[str]
    speech: str
    style: str
    """Its layout, with `N` for the name, `S` for the stamp and `T` for speech: `N (S T` is `Ann (1:02): Hello`."""


_Order = Callable[[_Cut, list[Line]], Header | None]


def _name_stamp(cut: _Cut, lines: list[Line]) -> Header | None:
    """`Ann  01:02`, or `Ann (01:02): speech`"""
    if cut.opens_line:
        return None
    speech = cut.after and _speech_in(cut.after)
    name, style = _name_and_style(cut.before, cut.stamp["open"], bool(speech))
    return Header(cut.place, cut.place, name, cut.stamp, speech, style)


@lru_cache(maxsize=256)
def _name_and_style(before: str, bracket: str, has_speech: bool) -> tuple[str, str]:
    name = _bare_name(before)
    if name.startswith("[") and "]" not in name:
        name = name[1:]  # `[Ann 01:02]`
    mark, _, gap = before.partition(name)
    if "\t" in gap or gap[-2:-1].isspace():
        gap = "  "
    return name, f"{'#' * mark.startswith('#')}N{gap}{bracket}S{' T' * has_speech}"


def _stamp_label(cut: _Cut, lines: list[Line]) -> Header | None:
    """`[01:02] Ann: speech`, or the stamp above the rest."""
    last, rest = cut.place, cut.after.lstrip(_GAP)
    if not rest and last + 1 < len(lines):
        last, rest = last + 1, lines[last + 1][1]
    if cut.opens_line and (label := split_label(rest)):
        return Header(cut.place, last, label[0], cut.stamp, label[1], f"{_opening(cut)}S N:")
    return None


def _stamp_name(cut: _Cut, lines: list[Line]) -> Header | None:
    """`01:02 - Ann`"""
    if cut.opens_line and (name := cut.after.strip(_GAP)):
        gap = cut.after.partition(name)[0].replace("*", "")
        return Header(cut.place, cut.place, name, cut.stamp, "", f"{_opening(cut)}S{gap}N")
    return None


def _stamp_column(cut: _Cut, lines: list[Line]) -> Header | None:
    """`01:02 | Ann | speech`, or `[01:02] **Ann** speech`"""
    if cut.opens_line and (name := _COLUMN.match(rest := cut.after.lstrip(_GAP))):
        speech = _speech_in(rest[name.end() :])
        return Header(cut.place, cut.place, name[0].strip(_GAP), cut.stamp, speech, f"{_opening(cut)}S N|")
    return None


def _name_above_stamp(cut: _Cut, lines: list[Line]) -> Header | None:
    if cut.opens_line and cut.place:
        name = _bare_name(lines[cut.place - 1][1])
        return Header(cut.place - 1, cut.place, name, cut.stamp, _speech_in(cut.after), f"N\n{_opening(cut)}S")
    return None


def _stamp_above_name(cut: _Cut, lines: list[Line]) -> Header | None:
    if cut.opens_line and not cut.after.strip(_GAP) and cut.place + 1 < len(lines):
        return Header(
            cut.place, cut.place + 1, lines[cut.place + 1][1].strip(_GAP), cut.stamp, "", f"{_opening(cut)}S\nN"
        )
    return None


def _label_stamp(cut: _Cut, lines: list[Line]) -> Header | None:
    """`Ann: speech [01:02]`"""
    if cut.opens_line or ":" not in cut.before:
        return None
    *_, stamp = STAMP.finditer(line := lines[cut.place][1])
    if stamp["open"] and not line[stamp.end() :].strip(_GAP) and (label := split_label(line[: stamp.start()])):
        return Header(cut.place, cut.place, label[0], stamp, label[1].rstrip(" *_`"), f"N: T {stamp['open']}S")
    return None


# Of two that explain as much, the first wins.
_ORDERS = (_name_stamp, _stamp_label, _stamp_name, _stamp_column, _name_above_stamp, _stamp_above_name, _label_stamp)


def find_headers(lines: list[Line], *, with_names: bool = True) -> list[Header]:
    cuts = [
        _Cut(index, before := line[: stamp.start()], stamp, line[stamp.end() :], not before or _is_no_name(before))
        for index, (_, line) in enumerate(lines)
        if (":" in line or "[" in line) and (stamp := _first_stamp(line))
    ]
    named: list[Header] = []
    if with_names and cuts:
        trials = {}
        for order in _ORDERS:
            trials[order] = found = _named(order, lines, cuts[:_SAMPLE_SIZE])
            names = {header.name for header in found}
            if len(found) == len(cuts[:_SAMPLE_SIZE]) >= 3 * len(names) and all(map(is_name, names)):
                break  # No other order can explain more.
        order = max(trials, key=lambda order: _merit(trials[order]))
        named = _named(order, lines, cuts) if len(cuts) > _SAMPLE_SIZE else trials[order]
    if len(named) == len(cuts):
        return named
    return _with_nameless(named, cuts)


def _first_stamp(line: str) -> re.Match[str] | None:
    """A full search is slow, and most stamps open their line."""
    return STAMP.match(line) or (_MAY_HOLD_STAMP.search(line) and STAMP.search(line))


@lru_cache(maxsize=256)
def _is_no_name(before: str) -> bool:
    """Whether only marks, a picture or the number in a list stand before a stamp."""
    return not before[0].isalpha() and bool(_LIST_MARK.fullmatch(before))


def _merit(headers: list[Header]) -> int:
    """A name that recurs is surer. A heading is less sure, since it may be a chapter's."""
    names = {header.name for header in headers}
    return (
        4 * len(headers) - len(names) - sum((header.style[0] == "#") + (not is_name(header.name)) for header in headers)
    )


def _named(order: _Order, lines: list[Line], cuts: list[_Cut]) -> list[Header]:
    """The headers in this order. Each needs three signs, or two and a time that fits between its neighbours."""
    found = [header for cut in cuts if (header := order(cut, lines))]
    counts = Counter(header.name for header in found)
    if impossible := {
        name for name in counts if not _could_be_name(name) or (counts[name] < 2 and DETAIL.fullmatch(name))
    }:
        found = [header for header in found if header.name not in impossible]
    is_regular = len({header.style for header in found}) == 1 and min(counts.values()) > 1
    if not found or (is_regular and all(map(is_name, counts))):
        return found
    starts = {cut.place for cut in cuts if cut.opens_line}.union(header.first for header in found)
    is_always_named = len(starts) <= len(found) * (2 if order is _name_above_stamp else 1)
    starts.add(len(lines))
    spoken = [header for header in found if header.speech or header.last + 1 not in starts] or found
    style = Counter(header.style for header in spoken).most_common(1)[0][0]
    counts = Counter(header.name for header in spoken if header.style == style)

    def signs(header: Header) -> int:
        is_usual = header.style == style
        count = is_usual + (counts[header.name] > is_usual) + is_name(header.name)
        if count == 3:
            return count
        # A chapter's heading, and speech such as `At 10:30 we go`.
        if header.style[0] == "#" != style[0] or (
            header.style == "N S T" and not is_usual and not is_precise(header.stamp)
        ):
            return 0
        is_short = len(header.name.split()) <= _MOST_WORDS_IN_AN_ODD_NAME
        may_be_odd = is_always_named and header.name[-1] != "."
        has_speech = bool(header.speech) or header.last + 1 not in starts
        if "\n" in style:
            return min(count + (may_be_odd and is_short), 2 if has_speech or counts[header.name] else 0)
        if order is not _name_stamp:
            return count + (may_be_odd and (is_short or not header.speech))
        opens_paragraph = header is not found[0] and lines[header.first][0] - lines[header.first - 1][0] > 1
        # Speech may end in a time, but not behind the bar, bracket or wide gap that all the headers have.
        is_laid_out = is_usual and not style.startswith("N S") and has_speech and (is_short or not header.speech)
        is_title = header is found[0] and not _is_between(None, header.stamp, found[1:2])
        return count + (opens_paragraph or is_precise(header.stamp) or (is_laid_out and not is_title))

    scores = list(map(signs, found))
    headers: list[Header] = []
    sure = 0
    for index, (header, score) in enumerate(zip(found, scores, strict=True)):
        if score == 2:
            above = headers[-1] if headers else None
            sure = max(sure, index + 1)
            while above and sure < len(found) and scores[sure] < 3:
                sure += 1
            is_timely = order is not _name_stamp or _is_between(above, header.stamp, found[sure : sure + 1])
            is_own_turn = counts[header.name] > 1 or order is _stamp_label or not _is_first_speech(above, header.first)
            score += is_timely and is_own_turn
        if score >= 3:
            headers.append(header)
    return headers


def _with_nameless(named: list[Header], cuts: list[_Cut]) -> list[Header]:
    """Adds the stamps that open a line and name nobody. Speech may open with a time too, but not one that fits."""
    takes_speech = not named or bool(named[0].speech and named[0].style.lstrip("[(").startswith("S"))
    headers: list[Header] = []
    done = 0
    for cut in cuts:
        if done < len(named) and named[done].first <= cut.place:
            headers.append(named[done])
            done += 1
        above, speech = headers[-1] if headers else None, _speech_in(cut.after)
        is_chapter = cut.before.startswith("#") and speech
        if not cut.opens_line or is_chapter or (above and above.last >= cut.place) or speech.startswith(("->", "-->")):
            continue
        is_timely = not named or _is_between(above, cut.stamp, named[done : done + 1])
        is_likely = is_timely and (takes_speech or not speech) and not _is_first_speech(above, cut.place)
        if cut.stamp["open"] or is_precise(cut.stamp) or is_likely:
            headers.append(Header(cut.place, cut.place, "", cut.stamp, speech, f"{cut.stamp['open']}S"))
    return headers


def _is_first_speech(above: Header | None, index: int) -> bool:
    return bool(above and not above.speech and above.last + 1 >= index)


def _is_between(above: Header | None, stamp: re.Match[str], below: list[Header]) -> bool:
    time, slack = seconds_at(stamp), _OVERLAP * bool(above)
    is_after = not above or seconds_at(above.stamp) - slack <= time
    return is_after and all(time <= seconds_at(header.stamp) + slack for header in below)


def _opening(cut: _Cut) -> str:
    return "#" * cut.before.startswith("#") + cut.stamp["open"]


def _speech_in(rest: str) -> str:
    """The rest of a line, without what parts it from the name or the stamp."""
    if not rest or (rest[0] == " " and rest[1:2].isalnum()):
        return rest[1:]
    return str(_BEFORE_SPEECH.findall(rest)[0])


def split_label(line: str) -> tuple[str, str] | None:
    """The name and the speech of `Name: speech`."""
    if (label := _LABEL.match(line)) and (name := _bare_name(label[0])):
        return name, _speech_in(line[label.end() :])
    return None


def _bare_name(text: str) -> str:
    """Without its turn's number in a list, which would make a new speaker of each turn."""
    name = text.strip(_GAP)
    return _LIST_NUMBER.sub("", name).strip(_GAP) if name[:1].isdecimal() else name


def _could_be_name(text: str) -> bool:
    if len(text) > _LONGEST_NAME or SOUND.fullmatch(text):
        return False
    return (text.startswith("[") and text.endswith("]")) or not _NO_NAME.search(text)


@lru_cache(maxsize=256)
def is_name(text: str) -> bool:
    return looks_like_name(text) and _could_be_name(text) and not DETAIL.fullmatch(text)


def seconds_at(stamp: re.Match[str]) -> int:
    """Roughly, to put stamps in order. This cannot fail on a damaged time."""
    seconds = 0
    for field in re.split("[.,;]", stamp["start"])[0].split(":")[:3]:
        seconds = 60 * seconds + int(field)
    return seconds


def is_precise(stamp: re.Match[str]) -> bool:
    """People say `10:30`, but never `00:10:30`."""
    return len(stamp["start"]) > len("100:00") or ":" not in stamp["start"]
