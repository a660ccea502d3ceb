"""The ten classes of scenario."""

from mtp_core.adversarial.classes import identity, lifecycle, shapes, sound, tasks
from mtp_core.adversarial.scenario import ScenarioClass

CLASSES: dict[str, ScenarioClass] = {
    scenario_class.id: scenario_class
    for scenario_class in (
        sound.OVERLAPPING_VOICES,
        identity.DUPLICATE_NAMES,
        identity.BORROWED_LAPTOP,
        tasks.PROMPT_INJECTION,
        tasks.SIDE_CONVERSATION,
        tasks.SARCASM_AND_NEGATION,
        sound.MUSIC_AND_NOISE,
        lifecycle.CUT_OFF,
        lifecycle.AUDIO_DELETED,
        shapes.MALFORMED_ARTIFACTS,
    )
}
