"""Sound that follows a timeline. Each turn is fitted to its times, so the truth holds with and without the sound."""

import csv

from mtp_core.audio.files import Samples
from mtp_core.audio.synth.backgrounds import background
from mtp_core.audio.synth.meeting import SAMPLES_PER_MS, mixed
from mtp_core.audio.synth.voices import DEFAULT_VOICES, Synthesiser, Voice, derived_seed, find_model, require_synth

# The place in DEFAULT_VOICES, and the shift in semitones, of each speaker's voice.
_SIMILAR_VOICES = ((0, -1.5), (0, 0.0), (0, 1.5))
_DISTINCT_VOICES = ((0, 0.0), (1, 0.0), (1, 4.0))


def sound_of(timeline: str, seed: int, *, has_similar_voices: bool) -> Samples:
    """The mix of what a `timeline.csv` lists."""
    require_synth()
    choices = _DISTINCT_VOICES
    if has_similar_voices:
        choices = _SIMILAR_VOICES
    synthesiser = Synthesiser(derived_seed(seed))
    voices: dict[str, Voice] = {}
    sounds = []
    for row in csv.DictReader(timeline.splitlines()):
        start_ms, end_ms = round(float(row["start_s"]) * 1000), round(float(row["end_s"]) * 1000)
        length = (end_ms - start_ms) * SAMPLES_PER_MS
        if row["sound"] != "speech":
            sounds.append((start_ms, background(row["sound"], length, derived_seed(seed, start_ms))))
            continue
        if row["speaker"] not in voices:
            index, semitones = choices[len(voices)]
            voices[row["speaker"]] = Voice(find_model(DEFAULT_VOICES[index]), semitones)
        sounds.append((start_ms, synthesiser.speak_within(row["text"], voices[row["speaker"]], length)))
    mix = mixed(sorted(sounds, key=lambda sound: sound[0]))
    return mix.read(0, mix.length)
