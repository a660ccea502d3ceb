"""Sets of utterances, as speech corpora list them. Each is a recording, so two sets pair by id in any order."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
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
ID_KEYS = ("uttid", "utteranceid", "utt", "key")
"""Not `id`, which is a span's."""
SPEECH_KEYS = ("text", "sentence", "transcription", "transcript", "txt")
_ENDINGS = (*SPEECH_KEYS, "", "str", "output")
PREDICTION_KEYS = tuple(
    start + end
    for start in ("pred", "prediction", "predictions", "predicted", "hyp", "hypothesis", "asr", "stt", "decoded")
    for end in _ENDINGS
)
REFERENCE_KEYS = tuple(start + end for start in ("reference", "ref", "groundtruth", "gold") for end in _ENDINGS)
# Such as `whisper_transcript` or `modelOutput`, but no other form of the same speech, such as `normalized_text`.
_LIKE_SPEECH = re.compile(
    r"(?!norm|raw|clean|orig|display|translat|prompt|prev|context).*(?:te?xt|sentence|transcript(?:ion)?|output|result)"
)

AUDIO_SUFFIX = re.compile(r"\.(?:wav|flac|mp3|mp4|m4a|aac|ogg|oga|opus|webm|sph|aiff?|wma|amr|pcm)\b", re.IGNORECASE)
ID = re.compile(r"(?=.*[\d_-])\w[\w.+/\\#@-]*\w")
# Words, dates and speakers' labels that could be ids: `1990s`, `3.5`, `2026-03-02`, `Q1`, `SPEAKER_01`.
_NO_ID = re.compile(
    r"[1-9]\d{0,3}[a-z]{0,2}|\d+\.[\d.]+|\d{1,4}[-/]\d\d?[-/]\d{1,4}|[a-z]{1,2}\d\d?|(?:speaker|spk|ch|channel)[_-]?\w\d?",
    re.IGNORECASE,
)
_CODE = re.compile(r"\d{3}|\d.*_|_.*\d|\d-\d|\d-.*-|-.*-.*\d")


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


class TextKeys(NamedTuple):
    text: str
    reference: str | None
    rivals: Sequence[str] = ()
    """Other keys that may hold a system's text."""


def is_audio_path(value: object) -> bool:
    return isinstance(value, str) and bool(AUDIO_SUFFIX.fullmatch(posixpath.splitext(value.strip())[1]))


def are_ids(fields: Sequence[str], lines: int) -> bool:
    """Whether nearly every line has an id of its own. `COVID-19` and `GPT-4` are none, but `utt1` and `utt2` are."""
    ids = [field for field in fields if (ID.fullmatch(field) and not _NO_ID.fullmatch(field)) or is_audio_path(field)]
    if not ids or len(set(ids)) < 0.75 * lines:
        return False
    if lines == 1:
        return is_audio_path(ids[0]) or (bool(_CODE.search(ids[0])) and ("_" in ids[0] or ids[0].count("-") > 1))
    is_series = len({re.sub(r"\d+", "0", id_) for id_ in ids}) == 1
    return is_series or 2 * sum(bool(_CODE.search(id_)) or is_audio_path(id_) for id_ in ids) > len(ids)


def id_key(rows: Sequence[Mapping[str, object]]) -> str | None:
    """The key of each utterance's id, for rows without audio files. The caller rules out the turns of a meeting."""
    key = _first(ID_KEYS, rows[0]) if rows else None
    if key and are_ids([str(row.get(key)).strip() for row in rows], len(rows)):
        return key
    return None


def audio_key(keys: Collection[str], audio_keys: Collection[str]) -> str | None:
    """`audio_keys` are those whose values are paths of audio."""
    return _first(AUDIO_KEYS, audio_keys) or _first(["audiofilepath"], keys)


def text_keys(keys: Collection[str]) -> TextKeys | None:
    """Where rows have their speech. Evaluation scripts write a system's text beside what was said."""
    speech, reference = _first(SPEECH_KEYS, keys), _first(REFERENCE_KEYS, keys)
    if "pred_text" in keys:
        return TextKeys("pred_text", speech or reference)
    # NeMo's `append_pred` adds the model's name to the key.
    named = [key for key in keys if key.startswith("pred_text")]
    if len(named) > 1:
        raise Damage(f"{listing(named)} are the texts of several systems; call the one to score `pred_text`")
    if predictions := named + [key for key in keys if outline(key) in PREDICTION_KEYS]:
        return TextKeys(predictions[0], speech or reference, predictions[1:])
    if text := speech or reference:
        rivals = [key for key in keys if key not in (text, reference) and _LIKE_SPEECH.fullmatch(outline(key))]
        return TextKeys(text, reference if speech else None, rivals)
    return None


def warn_of_rival(draft: Draft, keys: TextKeys, rows: Iterable[tuple[Place, Mapping[str, object]]]) -> None:
    """As a hypothesis, such a file may give the reference's own words, and so no error."""
    if not keys.rivals:
        return
    for place, row in rows:
        for rival in keys.rivals:
            if isinstance(other := row.get(rival), str) and outline(other) != outline(str(row.get(keys.text))):
                message = f"both {listing([keys.text, rival])} could be the speech, and they differ"
                draft.warn(place, "ambiguous-speech", f"{message}; call a system's text `pred_text`")
                return


def add_reference(draft: Draft, span: FrameSpan) -> None:
    """What was said, where a row has that beside a system's text."""
    said = draft.references.setdefault(span.recording, [])
    if text := evenly_spaced(span.text):
        timing: Timing = "none" if span.start is None else "estimated" if span.end is None else span.timing
        said.append(span._replace(text=text, timing=timing))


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
                add_reference(draft, FrameSpan(recording, speaker, start, end, reference, id=id_))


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
