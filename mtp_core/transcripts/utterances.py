"""Sets of utterances, as speech corpora list them. Each is a recording, so two sets pair by id in any order."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from mtp_core.base.tables import outline
from mtp_core.base.wording import listing, quote
from mtp_core.transcripts.draft import Draft, FrameSpan, Place, Timing, evenly_spaced
from mtp_core.transcripts.times import Damage

# Keys and headings, as `outline` spells them. The first that a file has counts.
AUDIO_KEYS = (
    *("audiofilepath", "filename", "path", "audio", "audiopath", "audiofile", "filepath", "file"),
    *("wav", "wavfilename", "wavpath"),
)
SPEECH_KEYS = ("text", "sentence", "transcription", "transcript", "txt", "reference")
PREDICTION_KEYS = ("predtext", "prediction", "hypothesis")

AUDIO_SUFFIX = re.compile(r"\.(?:wav|flac|mp3|mp4|m4a|aac|ogg|oga|opus|webm|sph|aiff?|wma|amr|pcm)\b", re.IGNORECASE)


class Utterance(NamedTuple):
    place: Place
    name: str
    """An id, or the path of the audio."""
    text: str
    reference: str | None = None
    """What was said, in a file that has it beside a system's text."""
    speaker: str | None = None
    start: int | None = None
    end: int | None = None
    id: str | None = None


class UtteranceKeys(NamedTuple):
    audio: str
    text: str
    reference: str | None


def is_audio_path(value: object) -> bool:
    return isinstance(value, str) and bool(AUDIO_SUFFIX.fullmatch(posixpath.splitext(value.strip())[1]))


def utterance_keys(keys: Collection[str], audio_keys: Collection[str]) -> UtteranceKeys | None:
    """The keys to read. `audio_keys` are those whose values are paths of audio."""
    audio = _first(AUDIO_KEYS, audio_keys) or _first(["audiofilepath"], keys)
    if audio is None:
        return None
    speech, prediction = _first(SPEECH_KEYS, keys), _first(PREDICTION_KEYS, keys)
    # NeMo's `append_pred` adds the model's name to the key.
    if prediction is None and (named := [key for key in keys if key.startswith("pred_text")]):
        if len(named) > 1:
            raise Damage(f"{listing(named)} are the texts of several systems; call the one to score `pred_text`")
        prediction = named[0]
    if prediction:
        return UtteranceKeys(audio, prediction, speech)
    if speech:
        return UtteranceKeys(audio, speech, None)
    return None


def _first(names: Iterable[str], keys: Collection[str]) -> str | None:
    by_outline = {outline(key): key for key in keys}
    return next((by_outline[name] for name in names if name in by_outline), None)


def _are_clips_of_one_recording(utterances: Sequence[Utterance]) -> bool:
    """A meeting's turns may each name their own clip, and then have times on the meeting's clock."""
    starts = {utterance.start for utterance in utterances}
    has_one_clock = None not in starts and len(starts) > 1
    return has_one_clock and len({utterance.name for utterance in utterances}) == len(utterances)


def add_utterances(draft: Draft, utterances: Sequence[Utterance], *, may_be_clips: bool = False) -> None:
    """Timed utterances may share a recording. One without words is a silent recording."""
    ids = _recording_ids({utterance.name for utterance in utterances})
    if may_be_clips and _are_clips_of_one_recording(utterances):
        ids = dict.fromkeys(ids, draft.recording)
    untimed = set()
    for place, name, text, reference, speaker, start, end, id_ in utterances:
        with draft.at(place):
            if not (recording := ids[name]):
                raise Damage("the row names no audio")
            if start is None and speaker is None and id_ is None:
                if recording in untimed:
                    raise Damage(f"{quote(name)} is listed twice; keep one")
                untimed.add(recording)
            draft.add(speaker, start, end, text, recording=recording, id=id_)
            if reference is not None:
                said = draft.references.setdefault(recording, [])
                if reference.strip():
                    timing: Timing = "none" if start is None else "estimated" if end is None else "exact"
                    said.append(FrameSpan(recording, speaker, start, end, evenly_spaced(reference), timing, id_))


def _recording_ids(names: Collection[str]) -> dict[str, str]:
    """A file's stem, with only as many folders as tell all the files apart: those above differ between machines."""
    steps = {name: _steps(name) for name in names}
    distinct = len(set(steps.values()))
    depth = 1
    while len({path[-depth:] for path in steps.values()}) < distinct:
        depth += 1
    return {name: "/".join(path[-depth:]) for name, path in steps.items()}


def _steps(name: str) -> tuple[str, ...]:
    name = name.strip()
    if not is_audio_path(name):
        return (name,)
    *folders, file = posixpath.normpath(name.replace("\\", "/")).split("/")
    return (*folders, posixpath.splitext(file)[0].strip() or file)
