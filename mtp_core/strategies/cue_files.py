"""Zoom's and Teams' WebVTT, and SRT."""

import re
from collections.abc import Callable, Sequence
from itertools import count

from mtp_core.strategies import speech
from mtp_core.strategies.choices import Choices
from mtp_core.strategies.drafts import Draft, Utterance, cast, meeting

_Clock = Callable[[int], str]

_MEETING_ID = "7c1e52aa-30b4-4d6f-9a17-5be08d41c2f3"
_WITH_COLONS = ("agenda:", "Note:", "Bo:")
# Too long, and too plainly a sentence, to be taken for a name.
_LEAD_IN = "so what I would like to suggest for the whole of next week is simply this:"
# Each is what is said, and how WebVTT writes it.
_ESCAPED = (
    ("Q&A", "Q&amp;A"),
    ("<", "&lt;"),
    (">", "&gt;"),
    ("<draft>", "&lt;draft&gt;"),
    ("it's", "it&#39;s"),
    ("&lt;", "&amp;lt;"),
    ("-->", "--&gt;"),
    ("5 cm", "5&nbsp;cm"),
    ("é", "&#233;"),
)
_VTT_TAGS = ("<i>{}</i>", "<b>{}</b>", "<c.loud>{}</c>", "<lang en>{}</lang>", "<u>{}</u>")
_SRT_TAGS = ("<i>{}</i>", "<b>{}</b>", '<font color="#ffff00">{}</font>')
# SRT has no escapes, so each is written as it is said.
_LIKE_MARKUP = ("<5%", "a --> b", "&", "<5% or >10%", "1 < 2 and 3 > 2")
# The seconds, and the minutes after hours. With no hours, `75:00.000` can be read.
_BELOW_60 = (re.compile(r"\d+(?=[.,])"), re.compile(r"(?<=:)\d+(?=:)"))
_VTT_DEFINITIONS = (["STYLE", "::cue { color: yellow }"], ["REGION", "id:left", "width:40%"])
_VTT_ASIDES = (["NOTE Checked by Ann"], ["NOTE", "Ann: two lines", "of comment"])


def zoom_vtt(choices: Choices, least: int) -> Draft:
    draft, numbers = _vtt_header(choices), count(1)
    clock = _without_zero_hours if choices.chance(0.1) else _padded
    names = cast(choices, speech.NAMES)

    def write(choices: Choices, said: Utterance) -> None:
        said = _with_colons(choices, said, draft)
        if not said.speaker and choices.chance(0.2):  # Inside a cue, it starts no comment.
            said = said._replace(words=["NOTE", *said.words])
        said, words = _marked_up(choices, said, _ESCAPED, ())
        label = f"{said.speaker}: " if said.speaker else ""
        _add_vtt_cue(choices, draft, str(next(numbers)), clock, said, label + _wrapped(choices, words, 0.04))

    meeting(choices, [*names, *names, None], least, write)
    return draft


def teams_vtt(choices: Choices, least: int) -> Draft:
    draft, numbers = _vtt_header(choices), count(1)
    clock = choices.pick((_padded, _padded, _padded, _unpadded, _unpadded, _without_zero_hours))
    has_ids = clock is not _unpadded and choices.chance(0.7)
    names = cast(choices, (*speech.NAMES, "Room 4: East", "jdoe", "Wren, Toby (External)"))

    def voiced(choices: Choices, said: Utterance) -> tuple[Utterance, str]:
        if said.speaker and choices.chance(0.2):
            said = said._replace(words=[choices.pick(_WITH_COLONS), *said.words])
        said, words = _marked_up(choices, said, _ESCAPED, _VTT_TAGS)
        text = _wrapped(choices, words, 0.2)
        if said.speaker:
            opening = "<v.loud" if choices.chance(0.04) else "<v"
            text = f"{opening} {said.speaker.replace('&', '&amp;')}>{text}</v>"
        return said, text

    def write(choices: Choices, said: Utterance) -> None:
        said, text = voiced(choices, said)
        others = [name for name in names if name != said.speaker]
        replies = []
        if said.speaker and others and choices.chance(0.06):
            reply, more = voiced(choices, said._replace(speaker=others[0], words=speech.words(choices)))
            replies, text = [reply], f"{text}\n{more}"
        elif choices.chance(0.06):
            text = text.removesuffix("</v>")
        id_ = f"{_MEETING_ID}/{next(numbers)}-0" if has_ids else None
        _add_vtt_cue(choices, draft, id_, clock, said, text, *replies)

    meeting(choices, [*names, *names, *names, None], least, write)
    return draft


def srt(choices: Choices, least: int) -> Draft:
    draft, numbers = Draft(), count(choices.pick((1, 1, 1, 0, 99)))
    names = cast(choices, speech.NAMES) if choices.chance(0.35) else [None]

    def write(choices: Choices, said: Utterance) -> None:
        if said.speaker:
            said = _with_colons(choices, said, draft)
        said, words = _marked_up(choices, said, [(text, text) for text in _LIKE_MARKUP], _SRT_TAGS)
        label = f"{said.speaker}: " if said.speaker else ""
        draft.add(str(next(numbers)))
        _add_timing(draft, lambda ms: _padded(ms).replace(".", ","), said, "")
        _add_speech(choices, draft, label + _wrapped(choices, words, 0.25), said)
        if choices.chance(0.05):
            draft.lines[-1] = " "
        # With no blank line above it, a damaged timing line would be speech. So only a valid file lacks one.
        elif not least and draft.lines[-2] and "-->" not in draft.lines[-2] and choices.chance(0.03):
            draft.lines.pop()

    meeting(choices, names, max(least, 1), write)
    return draft


def _vtt_header(choices: Choices) -> Draft:
    lines = choices.pick([["WEBVTT"]] * 6 + [["WEBVTT - Weekly sync"], ["WEBVTT", "Kind: captions", "Language: en"]])
    definition = [*choices.pick(_VTT_DEFINITIONS), ""] if choices.chance(0.08) else []
    return Draft([*lines, "", *definition])


def _with_colons(choices: Choices, said: Utterance, draft: Draft) -> Utterance:
    """Sometimes the speech has a colon, where no reader need take it for the end of a name."""
    if not choices.chance(0.25):
        return said
    if said.speaker:
        return said._replace(words=[choices.pick(_WITH_COLONS), *said.words])
    if any(_LEAD_IN in span["text"] for span in draft.spans):
        return said
    return said._replace(words=[_LEAD_IN, *said.words])


def _marked_up(
    choices: Choices, said: Utterance, specials: Sequence[tuple[str, str]], tags: Sequence[str]
) -> tuple[Utterance, list[str]]:
    """The utterance, perhaps with one special word more, and its words as they are written."""
    written = list(said.words)
    if tags and choices.chance(0.25):
        written[-1] = choices.pick(tags).format(written[-1])
        if len(written) > 2 and choices.chance(0.5):
            written[1] = choices.pick(tags).format(written[1])
    if specials and choices.chance(0.3):
        spoken, spelled = choices.pick(specials)
        return said._replace(words=[*said.words, spoken]), [*written, spelled]
    return said, written


def _wrapped(choices: Choices, words: list[str], chance_of_break: float) -> str:
    text = words[0]
    for word in words[1:]:
        is_odd = choices.chance(chance_of_break)
        text += (choices.pick(("\n", "\n", "\n", " \n", "  ")) if is_odd else " ") + word
    return text


def _add_vtt_cue(
    choices: Choices, draft: Draft, id_: str | None, clock: _Clock, said: Utterance, text: str, *replies: Utterance
) -> None:
    if choices.chance(0.05):
        draft.lines += [*choices.pick(_VTT_ASIDES), ""]
    if id_:
        draft.add(id_)
    _add_timing(draft, clock, said, " align:start position:10%" if choices.chance(0.07) else "")
    _add_speech(choices, draft, text, said, *replies)


def _add_timing(draft: Draft, clock: _Clock, said: Utterance, settings: str) -> None:
    start, end = clock(said.start_ms), clock(said.end_ms)
    backwards = (f"{clock(said.start_ms + ms)} --> {start}" for ms in (1, said.end_ms - said.start_ms + 1000))
    garbled = f"{start} --> {end[:-5]}x{end[-4:]}", f"{start[:-1]}x --> {end}", f"{start} -->"
    beyond_59 = (f"{start} --> {wrong}" for field in _BELOW_60 if (wrong := field.sub("75", end)) != end)
    draft.add(f"{start} --> {end}{settings}", *backwards, *garbled, *beyond_59, cut=f"{start} --> {end[:2]}")


def _add_speech(choices: Choices, draft: Draft, text: str, *voices: Utterance) -> None:
    if not draft.spans or not choices.chance(0.04):
        draft.lines += text.split("\n")
        draft.spans += (voice.span() for voice in voices)
    draft.lines += ["", ""] if choices.chance(0.07) else [""]


def _parts(ms: int) -> tuple[int, int, int, int]:
    return ms // 3_600_000, ms // 60_000 % 60, ms // 1000 % 60, ms % 1000


def _padded(ms: int) -> str:
    return "{:02}:{:02}:{:02}.{:03}".format(*_parts(ms))


def _without_zero_hours(ms: int) -> str:
    return _padded(ms).removeprefix("00:")


def _unpadded(ms: int) -> str:
    """As Microsoft Graph writes them. The last field is a count of milliseconds: `0:0:7.80` is 7,080 ms."""
    return "{}:{}:{}.{}".format(*_parts(ms))
