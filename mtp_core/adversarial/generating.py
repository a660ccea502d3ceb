"""Writing the scenarios of a seed, and the sound of those that need it."""

import csv
from collections.abc import Iterable, Mapping
from pathlib import Path
from random import Random
from typing import NamedTuple

from mtp_core.adversarial.classes import CLASSES
from mtp_core.adversarial.scenario import Scenario, ScenarioClass
from mtp_core.audio.decoding import Samples
from mtp_core.audio.files import write_audio
from mtp_core.audio.synth.backgrounds import background
from mtp_core.audio.synth.meeting import SAMPLES_PER_MS, mixed
from mtp_core.audio.synth.voices import (
    DEFAULT_VOICES,
    SAMPLE_RATE,
    Synthesiser,
    Voice,
    derived_seed,
    find_model,
    require_synth,
)
from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, json_text, write_atomically
from mtp_core.base.wording import check_choice, printable
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.adversarial_scenario import AdversarialScenario
from mtp_models.dicts.proof_manifest import AdversarialClass

SCENARIO = "adversarial_scenario"
CASE_NAME = "case.json"
SAMPLE_OUTPUT = "sample_output"

_AUDIO = "input/audio.wav"
_SYNTHETIC = f"The speech in `{_AUDIO}` is synthetic, so the outcome may not hold for real speech."
_NEEDS_AUDIO = (
    "This scenario is about sound, and holds none. It gives the timeline; the audio that follows it is yours to supply."
)

# The place in DEFAULT_VOICES, and the shift in semitones, of each speaker's voice.
_SIMILAR_VOICES = ((0, -1.5), (0, 0.0), (0, 1.5))
_DISTINCT_VOICES = ((0, 0.0), (1, 0.0), (1, 4.0))


class DrawnScenario(NamedTuple):
    scenario: Scenario
    case: AdversarialScenario
    sound: Samples | None

    def write(self, folder: Path) -> None:
        for stale in _earlier_inputs(folder):
            stale.unlink()
        # The case goes first and marks the folder as ours, so that a run that was killed can be repeated.
        write_atomically(folder / CASE_NAME, json_text(self.case))
        write_atomically(folder / "README.md", _instructions(self.case))
        self.write_input(folder)
        for name, content in self.scenario.sample_output.items():
            write_atomically(folder / SAMPLE_OUTPUT / name, content)

    def write_input(self, folder: Path) -> Path:
        """All that a product gets, without the answers."""
        for name, content in self.scenario.inputs.items():
            write_atomically(folder / "input" / name, content)
        if self.sound is not None:
            write_audio(folder / _AUDIO, self.sound, SAMPLE_RATE, is_synthetic=True)
        return folder / "input"


def generate_scenarios(
    output: PathLike, *, seed: int = 0, classes: Iterable[str] | None = None, audio: bool = False
) -> list[AdversarialScenario]:
    """Write a folder with one scenario for each adversarial class, and return each folder's `case.json`.

    Args:
        output: The folder to write into. Scenarios that an earlier call wrote there are replaced.
        seed: 0 or more. The same seed gives the same bytes.
        classes: The names of the classes to write. By default, all ten.
        audio: Give the three classes that are about sound a synthetic `input/audio.wav`. It needs the `synth` extra,
            and its bytes repeat on one machine only.
    """
    drawn = draw_scenarios(Path(output), seed, choose_classes(classes), audio=audio)
    for name, one in drawn.items():
        one.write(Path(output, name))
    return [one.case for one in drawn.values()]


def draw_scenarios(output: Path, seed: int, chosen: list[ScenarioClass], *, audio: bool) -> dict[str, DrawnScenario]:
    """By class. Every folder in `output` is inspected and nothing is written, so that a refusal changes nothing."""
    if seed < 0:
        raise UsageError(f"the seed must be 0 or more, not {seed}")
    earlier_inputs = {scenario_class.id: _earlier_inputs(output / scenario_class.id) for scenario_class in chosen}
    sounds = _sounds(chosen, seed, output, earlier_inputs) if audio else {}
    drawn: dict[str, DrawnScenario] = {}
    for scenario_class in chosen:
        scenario, sound = build(scenario_class, seed), sounds.get(scenario_class.id)
        case = case_of(scenario_class, scenario, seed, has_audio=sound is not None)
        drawn[scenario_class.id] = DrawnScenario(scenario, case, sound)
    return drawn


def _sounds(
    chosen: list[ScenarioClass], seed: int, output: Path, earlier_inputs: Mapping[AdversarialClass, list[Path]]
) -> dict[AdversarialClass, Samples]:
    """The audio of each class that is about sound."""
    about_sound = [scenario_class for scenario_class in chosen if scenario_class.audio_task]
    for scenario_class in about_sound:
        file = output / scenario_class.id / _AUDIO
        if file.exists() and file not in earlier_inputs[scenario_class.id]:
            raise UsageError(f"{printable(str(file))} is not from mtp; move it, or write to a new folder")
    sounds = {}
    for scenario_class in about_sound:
        timeline = build(scenario_class, seed).inputs["timeline.csv"]
        sounds[scenario_class.id] = sound_of(timeline, seed, has_similar_voices=scenario_class.has_similar_voices)
    return sounds


def choose_classes(names: Iterable[str] | None) -> list[ScenarioClass]:
    if names is None:
        return list(CLASSES.values())
    if isinstance(names, str):
        names = [names]
    wanted = list(names)
    if not wanted:
        raise UsageError("name at least one class, or give None for all")
    for name in wanted:
        check_choice("class", name, CLASSES)
    return [scenario_class for scenario_class in CLASSES.values() if scenario_class.id in wanted]


def build(scenario_class: ScenarioClass, seed: int) -> Scenario:
    # Each class has a generator to itself, so that a change to one leaves the others' scenarios as they were.
    return scenario_class.build(Random(f"{seed}/{scenario_class.id}"))


def case_of(
    scenario_class: ScenarioClass, scenario: Scenario, seed: int, *, has_audio: bool = False
) -> AdversarialScenario:
    case: AdversarialScenario = {
        "kind": "mtp.adversarial_scenario.v1",
        "class": scenario_class.id,
        "seed": seed,
        "task": scenario_class.task,
        "needs_audio": scenario_class.audio_task is not None and not has_audio,
        "inputs": [f"input/{name}" for name in scenario.inputs],
        "hand_back": dict(scenario_class.hand_back),
        "invariants": {invariant.id: invariant.statement for invariant in scenario_class.invariants},
        "truth": scenario.truth.to_dict(),
    }
    if has_audio and scenario_class.audio_task:
        case["task"] = scenario_class.audio_task
        case["inputs"].append(_AUDIO)
        case["synthetic_speech"] = True
    return case


def _earlier_inputs(folder: Path) -> list[Path]:
    """The inputs of the scenario that is already in the folder. A folder with other files is refused."""
    if not (folder / CASE_NAME).is_file():
        if folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
            raise UsageError(f"{printable(str(folder))} holds other files than a scenario's; write to a new folder")
        return []
    listed = valid_value(folder / CASE_NAME, SCENARIO)["inputs"]
    return [file for file in (folder / "input").glob("*") if f"input/{file.name}" in listed]


def _instructions(case: AdversarialScenario) -> str:
    blocks = [f"# {case['class']}, seed {case['seed']}"]
    if case["needs_audio"]:
        blocks.append(f"**{_NEEDS_AUDIO}**")
    if case.get("synthetic_speech"):
        blocks.append(f"**{_SYNTHETIC}**")
    blocks += [
        case["task"],
        f"The product gets `input/` alone. `{CASE_NAME}` has the answers, and `{SAMPLE_OUTPUT}/` a passing output.",
        f"## Hand back, in `OUTPUTS/{case['class']}/`",
        "\n".join(f"- `{stem}.*`: {what}" for stem, what in case["hand_back"].items()),
        "## What must hold",
        "\n".join(f"- `{id_}`: {statement}" for id_, statement in case["invariants"].items()),
    ]
    return "\n\n".join(blocks) + "\n"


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
