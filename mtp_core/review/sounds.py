"""The sound of a review's clips. A review may come from a stranger, so what it names is checked before it is read."""

import io
import mimetypes
import os
import shlex
import wave
from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from mtp_core.audio.files import duration_of, read_clip, stated_duration, to_pcm16
from mtp_core.audio.stress.inputs import SOUND_SUFFIXES, sound_files
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, real_path
from mtp_core.base.options import for_caller, option
from mtp_core.base.wording import counted, printable, quote
from mtp_core.scoring.sampled.clips import MOST_OVERHANG_S, clips_of, ends_at_last_word
from mtp_models.dicts.speech_review import ReviewedMeeting, SpeechItem, SpeechReview

_SAMPLE_RATE = 24_000
_LONGEST_CLIP_S = 120
_SAME_LENGTH_S = 1
"""Another encoding of a recording differs by less."""
_PEAK = 0.9
_MOST_GAIN = 10


class Sound(NamedTuple):
    file: Path
    length_s: float


def checked_sounds(review: SpeechReview, path: PathLike) -> dict[str, Sound]:
    """That of each meeting that has an item."""
    clips_of(review, str(path))
    for item in review["items"]:
        if not 0 <= item["start_s"] <= item["end_s"] <= item["start_s"] + _LONGEST_CLIP_S:
            message = f"the item {quote(item['id'])} is not a clip of up to {_LONGEST_CLIP_S} s"
            raise DataError(f"{printable(str(path))}: {message}")
    sampled, sounds = {item["meeting"] for item in review["items"]}, {}
    for meeting in review["meetings"]:
        if meeting["id"] not in sampled:
            continue
        file = real_path(path).parent / (meeting["audio"] or "")
        if not meeting["audio"] or not os.path.isfile(file):
            lack = f"its audio is not at {file}" if meeting["audio"] else "it has no audio"
            way = for_caller(
                command=f"mtp review {shlex.quote(str(path))} --audio PATH", library="draw_review(review, audio=PATH)"
            )
            raise UsageError(printable(f"{path}: {lack}, so the page has nothing to play; give the audio with {way}"))
        _check_fit(review, meeting, file)
        sounds[meeting["id"]] = Sound(file, meeting["cuts_s"][-1])
    return sounds


def find_sounds(review: SpeechReview, audio: Path) -> None:
    """Give each meeting its file below `audio`: the one that is named after it, or that has its earlier file's name."""
    files, meetings = sound_files(audio), review["meetings"]
    by_stem = defaultdict(list)
    for file in files:
        by_stem[normalize("NFC", file.stem)].append(file)
    for meeting in meetings:
        names = [Path(f"{meeting['id']}.sound"), Path(meeting["audio"] or "")]
        alike = [file for name in names for file in by_stem[normalize("NFC", name.stem)]]
        shared = {file: max(_shared_end(file, name) for name in names) for file in alike}
        found = [file for file in shared if shared[file] == max(shared.values())]
        if len(meetings) == len(files) == 1:
            found = files
        if len(found) != 1:
            problem = f"has {counted(len(found), 'sound file')} for {quote(meeting['id'])}"
            raise DataError(f"{printable(str(audio))} {problem}; name one sound file after each meeting")
        _check_fit(review, meeting, found[0])
        meeting["audio"] = found[0].as_posix()


def _shared_end(file: Path, name: Path) -> int:
    """How many of their last folders have the same names."""
    pairs = zip(reversed(file.parent.parts), reversed(name.parent.parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _check_fit(review: SpeechReview, meeting: ReviewedMeeting, file: Path) -> None:
    media_type = mimetypes.guess_type(f"sound{file.suffix}")[0] or ""
    if file.suffix.lower() not in SOUND_SUFFIXES and not media_type.startswith(("audio/", "video/")):
        raise DataError(f"{printable(str(file))} is not named as a sound file is, such as .wav or .mp3")
    end_s = meeting["cuts_s"][-1]
    leeway_s = MOST_OVERHANG_S if ends_at_last_word(review) or not meeting["audio"] else _SAME_LENGTH_S

    def fits(length_s: float) -> bool:
        return abs(length_s - end_s) <= leeway_s and length_s >= end_s / 2

    if not fits(stated_duration(file)) and not fits(length_s := duration_of(file)):
        message = f"it lasts {length_s:.0f} s, but {quote(meeting['id'])} lasts {end_s:.0f} s in the review"
        advice = "give the recording that the systems heard"
        if ends_at_last_word(review) and length_s > end_s:
            advice = f"no clip could show what is said after the last word, so draw a new review with {option('audio')}"
        raise DataError(f"{printable(str(file))}: {message}; {advice}")


def clip_as_wav(sound: Sound, item: SpeechItem) -> bytes:
    """A distant microphone is made louder, so that nobody has to turn the volume up and down between clips."""
    samples = read_clip(sound.file, _SAMPLE_RATE, item["start_s"], item["end_s"], sound.length_s)
    # A meeting that was drawn without its audio may go on after the sound.
    length = max(1, round((item["end_s"] - item["start_s"]) * _SAMPLE_RATE))
    samples = np.pad(samples[:length], (0, max(0, length - len(samples))))
    gain = _PEAK / max(float(np.abs(samples).max()), _PEAK / _MOST_GAIN)
    content = io.BytesIO()
    with wave.open(content, "wb") as wav:
        wav.setparams((1, 2, _SAMPLE_RATE, length, "NONE", ""))
        wav.writeframes(to_pcm16(samples * np.float32(gain)).tobytes())
    return content.getvalue()
