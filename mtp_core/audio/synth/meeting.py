"""From a script to a meeting: a voice for each speaker, and a time for each turn."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np

from mtp_core.audio.files import FULL_SCALE, Samples
from mtp_core.audio.synth.script import Line, Script
from mtp_core.audio.synth.spelling import spoken_form, without_tags, without_unspeakable
from mtp_core.audio.synth.voices import SAMPLE_RATE, Synthesiser, Voice, VoiceModel, derived_seed
from mtp_core.base.errors import UsageError
from mtp_core.base.notices import InvalidInput, Notice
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


@dataclass(frozen=True)
class SpokenTurn:
    speaker: str
    text: str
    start_ms: int
    samples: Samples

    @property
    def end_ms(self) -> int:
        return self.start_ms + len(self.samples) // SAMPLES_PER_MS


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


def written_out(script: Script, voices: dict[str, Voice]) -> tuple[Script, list[Notice]]:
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
            warnings.append(Notice(rule="not-spoken", path=str(script.path), line=line.number, message=message))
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


def perform(script: Script, voices: dict[str, Voice], seed: int) -> Iterator[SpokenTurn]:
    """Speak each line. Nobody interrupts themselves, or a turn before its first word."""
    seed = derived_seed(seed, script.id)
    synthesiser, rng = Synthesiser(seed), Random(seed)
    free_from_ms: dict[str, int] = {}
    earliest_ms = latest_end_ms = 0
    for line in script.lines:
        gap_ms = rng.randint(*_GAP_MS)
        if line.gap_s is not None:
            gap_ms = round(line.gap_s * 1000)
        start_ms = max(latest_end_ms + gap_ms, earliest_ms, free_from_ms.get(line.speaker, 0))
        turn = SpokenTurn(line.speaker, line.text, start_ms, synthesiser.speak(line.text, voices[line.speaker]))
        free_from_ms[line.speaker] = turn.end_ms + _BREATH_MS
        earliest_ms = start_ms + _BREATH_MS
        latest_end_ms = max(latest_end_ms, turn.end_ms)
        yield turn


def mixed(sounds: Sequence[tuple[int, Samples]]) -> Samples:
    """The sum of the sounds, each from its start in milliseconds. A mix that would clip is scaled down as a whole."""
    length = max((start_ms + MARGIN_MS) * SAMPLES_PER_MS + len(samples) for start_ms, samples in sounds)
    mix = np.zeros(length, np.float32)
    for start_ms, samples in sounds:
        start = start_ms * SAMPLES_PER_MS
        mix[start : start + len(samples)] += samples
    peak = max(mix.max(), -mix.min())
    if peak > FULL_SCALE:
        mix *= 0.99 / peak
    return mix
