"""The audio that a manifest names: which recording each file is, and whether it is long enough to be that."""

from pathlib import Path

from tinytag import TinyTag, TinyTagException

from mtp_core.base.files import file_names, files_of, visible_files
from mtp_core.base.json_values import JsonPath
from mtp_core.base.wording import counted, quote
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import SPEECH
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.transcripts.times import SECOND
from mtp_core.validation.bundle import BundleFile

_SHORTEST_SHARE = 0.9
_HEADER_BYTES = 4_096
_BLOCK_BYTES = 2**16


def check_audio(evidence: EvidenceReader, spans: dict[str, float]) -> None:
    """`spans` has the seconds that each recording must last. Also keeps their files in `found.audio`, for a rerun."""
    if evidence.settings(*SPEECH, "audio"):
        evidence.found.audio = _by_recording(evidence.path(*SPEECH, "audio", may_be_folder=True), list(spans))
        if lacking := [recording for recording in spans if recording not in evidence.found.audio]:
            message = f"there is no audio for {describe_recordings(lacking)}, so nobody can run the product there again"
            evidence.add_finding("evidence-incomplete", (*SPEECH, "audio"), message)
        _check_lengths(evidence, (*SPEECH, "audio"), {file: spans[id_] for id_, file in evidence.found.audio.items()})
    sample = evidence.declared("evidence", "audio")
    # Other rules report evidence that cannot be read.
    if isinstance(sample, str) and not BundleFile(evidence.folder, sample).unreadable:
        file = evidence.folder / sample
        # It may be any of the recordings.
        _check_lengths(evidence, ("evidence", "audio"), {file: min(spans.values(), default=0)})
        if len(spans) == 1 and not evidence.found.audio:
            evidence.found.audio = dict.fromkeys(spans, file)


def sounds_beside(evidence: EvidenceReader, spans: dict[str, float]) -> str | None:
    """In words: a file of the manifest's audio that is none of these recordings, or that goes on for much longer."""
    if not evidence.settings(*SPEECH, "audio"):
        return None
    seconds = {file: spans[id_] for id_, file in evidence.found.audio.items()}
    for file in files_of(evidence.path(*SPEECH, "audio", may_be_folder=True)):
        if _SHORTEST_SHARE * (_seconds_of(file) or 0) > seconds.get(file, 0):
            return f"{'the end of ' if file in seconds else ''}{quote(evidence.names(file)[0])}"
    return None


def seconds_until_last_speech(pair: Pair) -> float:
    if pair.reference.has_estimates or pair.reference.lacks_times:
        return 0
    return int(pair.reference.speech.end.max(initial=0)) / SECOND


def _by_recording(audio: Path, recordings: list[str]) -> dict[str, Path]:
    if not audio.is_dir():
        if len(recordings) == 1:
            return {recordings[0]: audio}
        by_stem = {audio.stem: audio}
    else:
        by_stem = {file.relative_to(audio).with_suffix("").as_posix(): file for file in visible_files(audio)}
    files = {}
    for recording, safe_name in file_names(recordings).items():
        if file := by_stem.get(recording) or by_stem.get(safe_name):
            files[recording] = file
    return files


def _check_lengths(evidence: EvidenceReader, place: JsonPath, speech_seconds: dict[Path, float]) -> None:
    lengths = {file: _seconds_of(file) for file in speech_seconds}
    if unknown := [file for file, seconds in lengths.items() if seconds is None]:
        name = quote(evidence.names(unknown[0])[0])
        evidence.caveat("audio", f"the length of {name} cannot be read, so it may not be the recording")
    if silent := sorted(filter(_is_silence, lengths), key=lambda file: not speech_seconds[file]):
        message = f"{quote(evidence.names(silent[0])[0])} is digital silence, so it is not the recording"
        # Only silence is like no audio at all. Silence for some speech leaves out the audio of just that.
        if len(silent) < len(lengths) and speech_seconds[silent[0]]:
            evidence.add_finding("evidence-incomplete", place, message)
        else:
            evidence.caveat("audio", message)
    short = [
        (file, seconds)
        for file, seconds in lengths.items()
        if seconds is not None and seconds < _SHORTEST_SHARE * speech_seconds[file]
    ]
    if short:
        file, seconds = short[0]
        name = quote(evidence.names(file)[0])
        message = f"{name} has {seconds:,.2f} s of audio, but the speech runs to {speech_seconds[file]:,.0f} s"
        if len(short) > 1:
            message += f"; {counted(len(short), 'file')} are too short"
        evidence.add_finding("audio-too-short", place, message)


def _is_silence(file: Path) -> bool:
    """For uncompressed audio: after the header, every sample is the same."""
    if not file.stat().st_size:
        return True
    with file.open("rb") as stream:
        stream.seek(_HEADER_BYTES)
        block = stream.read(_BLOCK_BYTES)
        value = block[:1]
        while block:
            if block.count(value) < len(block):
                return False
            block = stream.read(_BLOCK_BYTES)
    return bool(value)


def _seconds_of(file: Path) -> float | None:
    """From the file's header, so that the `audio` extra is not needed and every machine gives the same answer."""
    try:
        return TinyTag.get(file, tags=False).duration
    except TinyTagException:
        return None
