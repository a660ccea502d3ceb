"""Evidence that stands for two things: two recordings, conditions, routes or systems."""

import hashlib
import wave
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from mtp_core.base.files import file_digest, files_of
from mtp_core.base.json_values import JsonPath
from mtp_core.base.wording import quote
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import SECTION, SPEECH
from mtp_core.results.conditions import CLEAN, value_of
from mtp_core.scoring.pair import Pair, Side
from mtp_core.validation.contracts import MANIFEST, get_contract
from mtp_models.dicts.score_result import SystemScores

REUSED = "evidence-reused"
SYSTEMS, ROUTES, EARLIER_RELEASES = "systems", "routes", "earlier releases"
"""The groups in which no two may share evidence. The product's own may also be that of one route."""

# Fewer words, with no times, are often alike by chance: many people read one sentence.
_TELLING_WORDS = 20
_BLOCK = 2**16
_USE_A_RUN = "only a run can show that both gave it, so prove it from `mtp run`"


class ReuseCheck:
    """Remembers whose each piece of evidence is, and warns when another comes with the same."""

    def __init__(self, evidence: EvidenceReader) -> None:
        self._evidence = evidence
        self._owners: dict[Hashable, str] = {}

    def transcripts(self, group: str, owner: str, place: JsonPath, pairs: Sequence[Pair], run: Hashable = None) -> None:
        """`run` stands for the record of their making. With different records, two may rightly be alike."""
        if content := _content_of([pair.hypothesis for pair in pairs]):
            advice = "give each its own" if run else _USE_A_RUN
            self.claim((group, content, run), owner, place, "transcript", advice)

    def files(self, group: str, owner: str, place: JsonPath, noun: str) -> None:
        """Those of the file or the folder that is named at the place."""
        files = files_of(self._evidence.path(*place, may_be_folder=True))
        self.claim((group, *(self._evidence.once(file_digest, file) for file in files)), owner, place, noun)

    def baseline_files(self, group: str, owner: str, place: JsonPath) -> None:
        """The notes and the events of the baseline at that place."""
        for member in "notes", "events":
            if member in self._evidence.settings(*place):
                self.files(group, owner, (*place, member), member)

    def earlier_release(self, place: JsonPath, current: JsonPath) -> None:
        """It may give the same output as the current one, but not in the very same file."""
        earlier_path, path = (self._evidence.path(*side, may_be_folder=True) for side in (place, current))
        if earlier_path.samefile(path):
            name = quote(self._evidence.names(path)[0])
            self._evidence.add_finding(REUSED, place, f"{name} is its own baseline, so no regression can show")

    def claim(self, key: Hashable, owner: str, place: JsonPath, noun: str, advice: str = "give each its own") -> None:
        if (first := self._owners.setdefault(key, owner)) != owner:
            self._evidence.add_finding(REUSED, place, f"{owner} has the same {noun} as {first}; {advice}")


def check_recordings(evidence: EvidenceReader, pairs: Sequence[Pair], run: SystemScores | None) -> None:
    """The product's recordings, and the conditions that they stand for."""
    networks = {item: live.get("network") for item, live in run.get("live", {}).items()} if run else {}

    def on_one_network(groups: list[list[str]]) -> list[list[str]]:
        """The same audio through two networks is two tests."""
        return [twins for group in groups for twins in _alike({item: networks.get(item) or "" for item in group})]

    if evidence.found.audio:
        _warn_of_twins(evidence, (*SPEECH, "audio"), on_one_network(_same_sound(evidence.found.audio)), "audio")
    elif run:
        digests = {item: attempt["audio_sha256"] for item, attempt in run["attempts"].items()}
        _warn_of_twins(evidence, (SECTION, "run"), on_one_network(_alike(digests)), "audio")
    if not run:
        contents = {pair.recording: _content_of([pair.hypothesis]) for pair in pairs}
        _warn_of_twins(evidence, SPEECH, _alike(contents), "transcript", _USE_A_RUN)
    _check_stressors(evidence, pairs)


def check_notes_differ(evidence: EvidenceReader, place: JsonPath) -> None:
    folder = evidence.path(*place, may_be_folder=True)
    texts = {file.relative_to(folder).as_posix(): file.read_bytes() for file in files_of(folder) if file != folder}
    telling = {name: text for name, text in texts.items() if len(text.split()) >= _TELLING_WORDS}
    _warn_of_twins(evidence, place, _alike(telling), "notes")


def _check_stressors(evidence: EvidenceReader, pairs: Sequence[Pair]) -> None:
    """One recording may have noise and music too. But two conditions with all recordings alike are one test."""
    recordings = defaultdict(set)
    for pair in pairs:
        for tag in pair.tags:
            recordings[value_of(tag)].add(pair.recording)
    place: JsonPath = (SECTION, "stressors")
    if not evidence.settings(*place):
        # Other tags, such as a language and a site, may well coincide.
        acoustic = CLEAN, *get_contract(MANIFEST).vocabulary("Stressor")
        recordings = defaultdict(set, {name: ids for name, ids in recordings.items() if name.split(":")[0] in acoustic})
        place = SPEECH
    twins = _alike({name: frozenset(ids) for name, ids in recordings.items()})
    _warn_of_twins(evidence, place, twins, "recordings", "test each by itself, or give them one name")
    for name, ids in recordings.items():
        if name != CLEAN and (both := ids & recordings.get(CLEAN, set())):
            evidence.add_finding(REUSED, place, f"{quote(min(both))} stands for `{CLEAN}` and for {quote(name)} too")


def _warn_of_twins(
    evidence: EvidenceReader, place: JsonPath, groups: Sequence[list[str]], noun: str, advice: str = "give each its own"
) -> None:
    if groups:
        first, second, *_ = groups[0]
        message = f"{quote(second)} has the same {noun} as {quote(first)}"
        if (copies := sum(len(group) - 1 for group in groups)) > 1:
            message += f", and there are {copies:,} such repeats"
        evidence.add_finding(REUSED, place, f"{message}; {advice}")


def _alike(keys: Mapping[str, Hashable]) -> list[list[str]]:
    """The groups of names that share a key other than None."""
    groups = defaultdict(list)
    for name, key in keys.items():
        if key is not None:
            groups[key].append(name)
    return [names for names in groups.values() if len(names) > 1]


def _content_of(sides: Sequence[Side]) -> Hashable:
    """The words, times and turns, whatever the files and the speakers are called. None if they tell too little."""
    spoken = [side for side in sides if not side.is_silent]
    words = (len(text.split()) for side in spoken for text in side.speech.texts)
    if all(side.lacks_times for side in spoken) and sum(words) < _TELLING_WORDS:
        return None
    return tuple(map(_speech_of, spoken))


def _speech_of(side: Side) -> Hashable:
    speech, offset = side.speech, side.applied_offset or 0
    order: dict[int, int] = {}
    speakers = tuple(order.setdefault(speaker, len(order)) for speaker in speech.speaker.tolist())
    return tuple(speech.texts), speakers, (speech.start - offset).tobytes(), (speech.end - offset).tobytes()


def _same_sound(audio: Mapping[str, Path]) -> list[list[str]]:
    """Only files that start alike are read to their ends."""
    starts = {recording: _digest(islice(_sound_blocks(file), 4)) for recording, file in audio.items()}
    suspects = [recording for group in _alike(starts) for recording in group]
    return _alike({recording: _digest(_sound_blocks(audio[recording])) for recording in suspects})


def _sound_blocks(file: Path) -> Iterator[bytes]:
    """The samples of a WAV file, so that a tag makes no difference; the bytes of any other."""
    with file.open("rb") as stream:
        with suppress(wave.Error, EOFError, RuntimeError), wave.open(stream) as sound:
            if first := sound.readframes(_BLOCK):
                yield first
                yield from iter(lambda: sound.readframes(_BLOCK), b"")
                return
        stream.seek(0)
        yield from iter(lambda: stream.read(_BLOCK), b"")


def _digest(blocks: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256()
    for block in blocks:
        digest.update(block)
    return digest.digest()
