"""Writing the scenarios of a seed."""

from collections.abc import Iterable
from pathlib import Path
from random import Random

from mtp_core.adversarial.classes import CLASSES
from mtp_core.adversarial.scenario import Scenario, ScenarioClass
from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, json_text, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import check_choice, printable
from mtp_core.validation.contracts import kind_of
from mtp_core.validation.validator import valid_value

SCENARIO = "adversarial_scenario"
CASE_NAME = "case.json"
SAMPLE_OUTPUT = "sample_output"

_NEEDS_AUDIO = (
    "This scenario is about sound, and holds none. It gives the timeline; the audio that follows it is yours to supply."
)


def generate_scenarios(output: PathLike, *, seed: int = 0, classes: Iterable[str] | None = None) -> list[JsonObject]:
    """Write a folder for each adversarial class, or for those named, and return each one's `case.json`.

    The same seed gives the same bytes. The scenarios of an earlier seed in `output` are replaced.
    """
    if seed < 0:
        raise UsageError(f"the seed must be 0 or more, not {seed}")
    chosen = choose_classes(classes)
    earlier = {own.id: _earlier_inputs(Path(output, own.id)) for own in chosen}
    cases = []
    for own in chosen:
        folder, scenario = Path(output, own.id), build(own, seed)
        case = case_of(own, scenario, seed)
        files = {f"input/{name}": content for name, content in scenario.inputs.items()}
        files |= {f"{SAMPLE_OUTPUT}/{name}": content for name, content in scenario.sample_output.items()}
        for stale in earlier[own.id]:
            stale.unlink()
        # The case goes first and marks the folder as ours, so that a run that was killed can be repeated.
        for name, content in ({CASE_NAME: json_text(case), "README.md": _instructions(case)} | files).items():
            write_atomically(folder / name, content)
        cases.append(case)
    return cases


def choose_classes(names: Iterable[str] | None) -> list[ScenarioClass]:
    wanted = list(CLASSES) if names is None else [names] if isinstance(names, str) else list(names)
    if not wanted:
        raise UsageError("name at least one class, or give None for all")
    for name in wanted:
        check_choice("class", name, CLASSES)
    return [own for own in CLASSES.values() if own.id in wanted]


def build(own: ScenarioClass, seed: int) -> Scenario:
    # Each class has its own dice, so that a change to one leaves the others' scenarios as they were.
    return own.build(Random(f"{seed}/{own.id}"))


def case_of(own: ScenarioClass, scenario: Scenario, seed: int) -> JsonObject:
    return {
        "kind": kind_of(SCENARIO),
        "class": own.id,
        "seed": seed,
        "task": own.task,
        "needs_audio": own.needs_audio,
        "inputs": [f"input/{name}" for name in scenario.inputs],
        "hand_back": dict(own.hand_back),
        "invariants": {invariant.id: invariant.statement for invariant in own.invariants},
        "truth": scenario.truth.to_dict(),
    }


def _earlier_inputs(folder: Path) -> list[Path]:
    if not (folder / CASE_NAME).is_file():
        if folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
            raise UsageError(f"{printable(str(folder))} holds other files than a scenario's; write to a new folder")
        return []
    listed = valid_value(folder / CASE_NAME, SCENARIO)["inputs"]
    return [file for file in (folder / "input").glob("*") if f"input/{file.name}" in listed]


def _instructions(case: JsonObject) -> str:
    blocks = [
        f"# {case['class']}, seed {case['seed']}",
        *([f"**{_NEEDS_AUDIO}**"] if case["needs_audio"] else []),
        case["task"],
        f"The product gets `input/` alone. `{CASE_NAME}` has the answers, and `{SAMPLE_OUTPUT}/` a passing output.",
        f"## Hand back, in `OUTPUTS/{case['class']}/`",
        "\n".join(f"- `{stem}.*`: {what}" for stem, what in case["hand_back"].items()),
        "## What must hold",
        "\n".join(f"- `{id_}`: {statement}" for id_, statement in case["invariants"].items()),
    ]
    return "\n\n".join(blocks) + "\n"
