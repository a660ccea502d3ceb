"""Drawing clips from systems' transcripts, for a person to transcribe."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import median_high
from unicodedata import normalize

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import file_digest, real_path
from mtp_core.base.findings import Finding
from mtp_core.base.options import option
from mtp_core.base.version import __version__
from mtp_core.base.wording import printable, quote
from mtp_core.metrics.language import mixed_text, mixed_words
from mtp_core.metrics.survey import in_drawn_order
from mtp_core.review.drafts import Version, draft_of
from mtp_core.scoring.pair import Side
from mtp_core.scoring.pairing import describe_recordings, is_one_recording, spelled_as
from mtp_core.scoring.runs import SavedRun, saved_run
from mtp_core.scoring.sampled.clips import (
    LONGEST_CLIP_S,
    MOST_OVERHANG_S,
    Clip,
    Heard,
    Meetings,
    clips_of,
    cut_times,
    drawing_seed,
    in_clips,
    keys_of,
)
from mtp_core.transcripts.reading import TranscriptSource, transcript_or_prose
from mtp_core.transcripts.transcript import Transcript, origins_of
from mtp_models.dicts.speech_review import Dispute, ReviewedMeeting, SpeechItem, SpeechReview


def speech_review(
    sources: Sequence[TranscriptSource], audio: Path | None, seed: int, encoding: str | None
) -> tuple[SpeechReview, list[Path]]:
    """With all the meetings cut into clips and no item yet; and the files whose speech it holds or will hold.

    Paths of audio start at the working directory.
    """
    runs = list(map(saved_run, sources))
    transcripts = []
    for source, run in zip(sources, runs, strict=True):
        if run:
            transcripts += [run.transcript(name, encoding=encoding) for name in run.attempts]
        else:
            transcripts.append(transcript_or_prose(source, encoding))
    if run := next(filter(None, runs), None):
        review = _review_of_run(run, transcripts, audio, seed)
    else:
        review = _review_of_transcripts(transcripts, audio, seed)
    files = [origin.path for transcript in transcripts for origin in origins_of(transcript)]
    files += filter(None, (meeting["audio"] for meeting in review["meetings"]))
    return review, list(map(Path, files))


def _review_of_transcripts(transcripts: Sequence[Transcript], audio: Path | None, seed: int) -> SpeechReview:
    are_single = all(map(is_one_recording, transcripts)) and {len(own.recordings) for own in transcripts} == {1}
    ids: list[str] = []
    for own in transcripts[: 1 if are_single else None]:
        ids = sorted({*ids, *spelled_as(ids, dict.fromkeys(own.recordings))})
    sounds = _sounds(audio, ids, is_single=are_single) if audio else {}
    if are_single and len(sounds) == 1:
        ids = list(sounds)
    ids = sorted({*ids, *sounds})
    systems = [Meetings(transcript, ids) for transcript in transcripts]
    _check_same_meetings(systems, ids)
    return _review(systems, ids, sounds, seed)


def _review_of_run(run: SavedRun, transcripts: Sequence[Transcript], audio: Path | None, seed: int) -> SpeechReview:
    """Its meetings are the run's items, also those on which every system failed."""
    from mtp_core.audio.plain import is_plain_audio, plain_sounds
    from mtp_core.audio.suite import read_suite

    is_named = audio is not None
    audio = audio or real_path(run.folder) / run.result["run"]["suite"]
    if not audio.exists():
        raise UsageError(f"the run's audio is no longer at {printable(str(audio))}; give {option('audio')}")
    if is_plain_audio(audio):
        sounds = plain_sounds(audio, run.folder)
    else:
        folder, suite = read_suite(audio)
        sounds = {item["id"]: folder / item["audio"] for item in suite["items"]}
    attempts = next(iter(run.attempts.values()))
    ids = sorted(attempts)
    if lacking := [id_ for id_ in ids if id_ not in sounds]:
        raise DataError(f"{printable(str(audio))} has no sound of {describe_recordings(lacking)}, which the run heard")
    # What the user names may be another encoding of the same recordings.
    for id_ in [] if is_named else ids:
        if file_digest(sounds[id_]) != attempts[id_]["audio_sha256"]:
            advice = f"run again, or give the audio that the run heard as {option('audio')}"
            raise DataError(f"{printable(str(sounds[id_]))}: the file has changed since the run; {advice}")
    systems = [Meetings(transcript, ids) for transcript in transcripts]
    return _review([system for system in systems if system.transcript.recordings] or systems, ids, sounds, seed)


def _review(systems: Sequence[Meetings], ids: Sequence[str], sounds: Mapping[str, Path], seed: int) -> SpeechReview:
    findings = [finding for system in systems for finding in system.transcript.findings]
    if not sounds:
        message = f"with no {option('audio')}, a meeting ends at its last word, and speech after it cannot be found"
        findings.append(Finding(rule="audio-missing", message=message))
    meetings = [_meeting(id_, [system.side(id_) for system in systems], sounds.get(id_), seed) for id_ in ids]
    return {
        "kind": "mtp.speech_review.v1",
        "mtp_version": __version__,
        "seed": seed,
        "reviewer": None,
        "items": [],
        "findings": [finding.to_dict() for finding in findings],
        "meetings": meetings,
    }


def _check_same_meetings(systems: Sequence[Meetings], ids: Sequence[str]) -> None:
    """A system may have failed on some meetings. One that shares none with the first has other names for them."""
    first, *others = (set(ids).difference(system.missing) for system in systems)
    for system, own in zip(systems[1:], others, strict=True):
        if not own & first:
            raise DataError(
                f"{printable(system.transcript.path)} has {describe_recordings(sorted(own))}, and "
                f"{printable(systems[0].transcript.path)} has none of them; give each meeting one name in all systems"
            )


def _sounds(audio: Path, ids: Sequence[str], *, is_single: bool) -> dict[str, Path]:
    """Each meeting's file. A file that no system has a transcript of is a meeting too."""
    from mtp_core.audio.stress.inputs import sound_files

    files, known = sound_files(audio), {normalize("NFC", id_): id_ for id_ in ids}
    sounds: dict[str, Path] = {}
    for file in files:
        nested = file.relative_to(audio).with_suffix("").as_posix() if audio.is_dir() else file.stem
        id_ = known.get(normalize("NFC", nested)) or known.get(normalize("NFC", file.stem)) or nested
        if sounds.setdefault(id_, file) != file:
            raise DataError(printable(f"{file}: {sounds[id_]} is also the recording {quote(id_)}; keep one of them"))
    if (silent := [id_ for id_ in ids if id_ not in sounds]) and not (is_single and len(files) == 1):
        message = f"has no sound of {describe_recordings(silent)}; name each sound file after its recording"
        raise DataError(f"{printable(str(audio))} {message}")
    return sounds


def _meeting(id_: str, sides: list[Side], sound: Path | None, seed: int) -> ReviewedMeeting:
    if wordless := next((side for side in sides if side.has_no_place_for_words), None):
        raise UsageError(f"{printable(wordless.path or '')} has no words to review")
    systems = list(map(Heard, sides))
    timed = [system for system in systems if system.is_timed]
    _move_to_one_clock(timed)
    duration_s = max((float(system.ends.max()) for system in timed), default=0)
    if sound:
        duration_s = _length_of(sound, id_, duration_s)
    cuts = cut_times(timed, round(duration_s, 3))
    # A short recording is one clip, and needs no times.
    if not timed and any(system.words for system in systems) and not (sound and len(cuts) == 2):
        raise DataError(
            f"no system has times in {describe_recordings([id_])}, so no clip can be found; add one that has"
        )
    # The finest times place the others' words. The order must not tell who wrote which version.
    Random(f"{seed}:{id_}").shuffle(systems)
    systems.sort(key=lambda system: (system.is_timed, len(system.starts) >= 0.9 * len(system.words)), reverse=True)
    bounds = [systems[0].bounds_by_time(cuts)]
    guide = in_clips(systems[0].keys, bounds[0])
    bounds += [system.bounds_like(guide, cuts) for system in systems[1:]]
    versions = [list(map(mixed_text, in_clips(own.words, at))) for own, at in zip(systems, bounds, strict=True)]
    return {"id": id_, "audio": sound.as_posix() if sound else None, "cuts_s": cuts.tolist(), "versions": versions}


def _length_of(sound: Path, id_: str, last_word_s: float) -> float:
    from mtp_core.audio.files import duration_of

    if last_word_s > (length_s := duration_of(sound)) + MOST_OVERHANG_S:
        message = f"it lasts {length_s:.0f} s, but the words of {quote(id_)} go on until {last_word_s:.0f} s"
        raise DataError(f"{printable(str(sound))}: {message}")
    return length_s


def cover_audio(review: SpeechReview, audio: Path) -> None:
    """Add what no system heard to a review that was drawn without audio. Its items must then be drawn again."""
    meetings = {meeting["id"]: meeting for meeting in review["meetings"]}
    sounds = _sounds(audio, list(meetings), is_single=len(meetings) == 1)
    if len(sounds) == 1:
        sounds = dict(zip(meetings, sounds.values(), strict=True))
    unheard = [Side()] * len(review["meetings"][0]["versions"])
    for id_, sound in sounds.items():
        if id_ in meetings:
            meetings[id_] = _until_end_of(sound, meetings[id_])
        else:
            meetings[id_] = _meeting(id_, unheard, sound, review["seed"])
    review["meetings"] = [meetings[id_] for id_ in sorted(meetings)]
    review["findings"] = [finding for finding in review["findings"] if finding["rule"] != "audio-missing"]
    review["items"] = []


def _until_end_of(sound: Path, meeting: ReviewedMeeting) -> ReviewedMeeting:
    *starts, last_word_s = meeting["cuts_s"]
    end_s = round(_length_of(sound, meeting["id"], last_word_s), 3)
    cuts = [*(min(start, end_s) for start in starts), end_s]
    if end_s - starts[-1] > LONGEST_CLIP_S:
        cuts = starts + (last_word_s + cut_times([], end_s - last_word_s)).round(3).tolist()
    silence = [""] * (len(cuts) - len(meeting["cuts_s"]))
    versions = [texts + silence for texts in meeting["versions"]]
    return {"id": meeting["id"], "audio": sound.as_posix(), "cuts_s": cuts, "versions": versions}


def _move_to_one_clock(timed: Sequence[Heard]) -> None:
    """That of most systems. In a tie it is the later one, since a bot that joins late has earlier times."""
    leads = [system.lead_over(timed[0]) if number else 0 for number, system in enumerate(timed)]
    for system, lead in zip(timed, leads, strict=True):
        system.move(median_high(leads) - lead)


def speech_items(review: SpeechReview, size: int) -> list[SpeechItem]:
    """The first clips in the drawn order. Those that the review has already stay as they are."""
    clips, earlier = clips_of(review), {item["id"]: item for item in review["items"]}
    order = in_drawn_order(clips, drawing_seed(review))
    size = max([size, *(place for place, id_ in enumerate(order, 1) if id_ in earlier)])
    return [earlier.get(id_) or _item(id_, clips[id_], review["seed"]) for id_ in order[:size]]


def _item(id_: str, clip: Clip, seed: int) -> SpeechItem:
    by_system = [mixed_words(texts[clip.position]) for texts in clip.meeting["versions"]]
    words: list[str] = []
    disputed: list[Dispute] = []
    for stretch in draft_of([Version(own, keys_of(own)) for own in by_system], Random(f"{seed}:{id_}")):
        words += stretch.words
        if stretch.rivals:
            end = len(mixed_text(words))
            start = end - len(mixed_text(stretch.words))
            disputed.append({"start": start, "end": end, "others": list(map(mixed_text, stretch.rivals))})
    return {
        "id": id_,
        "meeting": clip.meeting["id"],
        "start_s": clip.start_s,
        "end_s": clip.end_s,
        "draft": mixed_text(words),
        "disputed": disputed,
        "answer": None,
    }
