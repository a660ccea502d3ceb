"""From a script to a meeting: a voice for each speaker, and a time for each turn."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np

from mtp_core.audio.decoding import Samples
from mtp_core.audio.stress.track import Track
from mtp_core.audio.synth.scripts import Line, Script
from mtp_core.audio.synth.spelling import spoken_form, without_tags, without_unspeakable
from mtp_core.audio.synth.voices import SAMPLE_RATE, Synthesiser, Voice, VoiceModel, derived_seed
from mtp_core.base.errors import UsageError
from mtp_core.base.findings import Finding, InvalidInput
from mtp_core.base.wording import printable, quote
from mtp_core.transcripts.times import Damage

SAMPLES_PER_MS = SAMPLE_RATE // 1000
MARGIN_MS = 400
"""The silence at the end of a recording."""

# The two lengths share no factor, so going through both together gives every pair.
_SEMITONES = (0, -2, 2, -4, 4, -1, 1, -3, 3)
_PACES = (1, 0.95, 1.06, 0.9, 1.12)
_GAP_MS = (250, 550)
_BREATH_MS = 100
_MOST_WORDS_IN_MEMORY = 1000


@dataclass(frozen=True)
class SpokenTurn:
    speaker: str
    text: str
    start_ms: int
    end_ms: int


def cast(script: Script, names: Sequence[str], find: Callable[[str, Path], VoiceModel]) -> dict[str, Voice]:
    """Each speaker's voice: the one that the script asks for, or else the least used of `names`."""
    first_lines: dict[str, Line] = {}
    for line in script.lines:
        if line.voice or line.speaker not in first_lines:
            first_lines[line.speaker] = line
    voices = {}
    uses = Counter[str]()
    for line in sorted(first_lines.values(), key=lambda line: line.voice is None):
        if line.voice:
            try:
                model = find(line.voice, script.path.parent)
            except UsageError as error:
                raise UsageError(printable(f"{script.path}:{line.number}: {error}")) from error
        else:
            model = find(min(names, key=lambda name: uses[Path(name).name.removesuffix(".onnx")]), Path())
        variant = uses[model.path.stem]
        if variant == len(_SEMITONES) * len(_PACES):
            raise InvalidInput([script.error(line, f"a voice serves {variant} speakers at most; give more voices")])
        uses[model.path.stem] += 1
        voices[line.speaker] = Voice(model, _SEMITONES[variant % len(_SEMITONES)], _PACES[variant % len(_PACES)])
    return voices


def written_out(script: Script, voices: dict[str, Voice]) -> tuple[Script, list[Finding]]:
    """The script with exactly the words that will be said, and a warning for each thing that is left out."""
    lines, warnings, errors = [], [], []
    for line in script.lines:
        is_english = voices[line.speaker].model.is_english
        text, tags = without_tags(line.text)
        refused: list[str] = []
        if script.is_transcript:
            text, refused = without_unspeakable(text, is_english=is_english)
        for left_out in tags + refused:
            message = f"{quote(left_out)} is not spoken, and is left out of the reference"
            warnings.append(Finding(rule="not-spoken", path=str(script.path), line=line.number, message=message))
        try:
            text = spoken_form(text, is_english=is_english)
        except Damage as damage:
            errors.append(script.error(line, str(damage)))
            continue
        if any(char.isalpha() for char in text):
            lines.append(replace(line, text=text))
    if not lines and not errors:
        errors.append(script.error(script.lines[0], "the script has no words that its voices can say"))
    if errors:
        raise InvalidInput(errors)
    return replace(script, lines=lines), list(dict.fromkeys(warnings))


def perform(
    script: Script, voices: dict[str, Voice], seed: int, on_turn: Callable[[SpokenTurn], None]
) -> Iterator[tuple[int, Samples]]:
    """Speak each line, as sounds for `mixed`. Nobody interrupts themselves, or a turn before its first word."""
    seed = derived_seed(seed, script.id)
    synthesiser, rng = Synthesiser(seed), Random(seed)
    free_from_ms: dict[str, int] = {}
    earliest_ms = latest_end_ms = 0
    for line in script.lines:
        gap_ms = rng.randint(*_GAP_MS)
        if line.gap_s is not None:
            gap_ms = round(line.gap_s * 1000)
        start_ms = max(latest_end_ms + gap_ms, earliest_ms, free_from_ms.get(line.speaker, 0))
        piece_ms = end_ms = start_ms
        for piece in _pieces(line.text):
            samples = synthesiser.speak(piece, voices[line.speaker])
            yield piece_ms, samples
            earliest_ms, end_ms = piece_ms + _BREATH_MS, piece_ms + len(samples) // SAMPLES_PER_MS
            piece_ms = end_ms + _BREATH_MS
        free_from_ms[line.speaker] = end_ms + _BREATH_MS
        latest_end_ms = max(latest_end_ms, end_ms)
        on_turn(SpokenTurn(line.speaker, line.text, start_ms, end_ms))


def _pieces(text: str) -> list[str]:
    """A long turn in even parts of some minutes, so that no more than that is in memory."""
    words = text.split()
    count = math.ceil(len(words) / _MOST_WORDS_IN_MEMORY)
    return [" ".join(words[len(words) * n // count : len(words) * (n + 1) // count]) for n in range(count)]


def mixed(sounds: Iterable[tuple[int, Samples]]) -> Track:
    """The sum of the sounds, each from its start in milliseconds. A mix that would clip is scaled down as a whole.

    The sounds come in the order of their starts, so that none has to be kept once the next has started.
    """
    mix = Track(_summed(sounds))
    if mix.peak > 1:
        return mix.scaled(0.99 / mix.peak)
    return mix


def _summed(sounds: Iterable[tuple[int, Samples]]) -> Iterator[Samples]:
    position, sounding = 0, np.zeros(0, np.float32)
    for start_ms, samples in sounds:
        finished = start_ms * SAMPLES_PER_MS - position
        sounding = np.pad(sounding, (0, max(0, finished + len(samples) - len(sounding))))
        yield sounding[:finished].copy()
        position, sounding = position + finished, sounding[finished:]
        sounding[: len(samples)] += samples
    yield sounding
    yield np.zeros(MARGIN_MS * SAMPLES_PER_MS, np.float32)
