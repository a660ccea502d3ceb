"""What a condition works on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mtp_core.audio.stress.inputs import SourceRecording
from mtp_core.audio.stress.references import speech_stretches
from mtp_core.audio.stress.track import Stretch, Track
from mtp_core.transcripts.transcript import Transcript

Details = dict[str, object]
"""What a condition really made."""


@dataclass(frozen=True, kw_only=True)
class Materials:
    """What every item of a suite can draw on."""

    sample_rate: int
    recordings: list[SourceRecording]
    files: dict[str, list[Path]]
    """The user's sounds, by the kind of condition that they are for."""
    load: Callable[[Path], Track]
    used: set[tuple[str, Path]] = field(default_factory=set)
    """The kind and path of each of the user's sounds that is in the suite."""


@dataclass(kw_only=True)
class Scene:
    """One item while it is made. A condition replaces `track`, and `reference` too if it adds speech."""

    recording: SourceRecording
    materials: Materials
    rng: np.random.Generator
    track: Track
    reference: Transcript
    is_synthetic: bool
    sources: set[Path]
    """Every file whose sound or words are in the item."""

    @property
    def sample_rate(self) -> int:
        return self.materials.sample_rate

    @property
    def speech(self) -> list[Stretch]:
        return speech_stretches(self.reference, self.sample_rate, self.track.length)
