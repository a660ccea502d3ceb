"""Making the items of a suite."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mtp_core.audio.files import write_blocks
from mtp_core.audio.folder import keep_private
from mtp_core.audio.stress.conditions import ConditionStep
from mtp_core.audio.stress.inputs import SourceRecording, check_fit
from mtp_core.audio.stress.references import reference_file
from mtp_core.audio.stress.scene import Materials, Scene
from mtp_core.audio.stress.track import Track
from mtp_core.audio.suite import item_id, safe_stem
from mtp_core.base.files import file_digest
from mtp_models.dicts.audio_suite import SuiteItem


@dataclass(frozen=True, kw_only=True)
class Plan:
    conditions: dict[str, list[ConditionStep]]
    seed: int
    audio_format: str
    materials: Materials


def make_items(recording: SourceRecording, plan: Plan, folder: Path) -> Iterator[SuiteItem]:
    """Write the recording under each condition."""
    rate = plan.materials.sample_rate
    track = plan.materials.load(recording.path)
    check_fit(recording, track, rate)
    clean, clean_scale = _within_full_scale(track)
    shared_reference = _write_reference(recording, folder, safe_stem(recording.id), recording.files)
    for condition, steps in plan.conditions.items():
        id_ = item_id(recording.id, condition)
        scene = Scene(
            recording=recording,
            materials=plan.materials,
            rng=_generator(plan.seed, recording.id, condition),
            track=clean,
            reference=recording.reference,
            is_synthetic=recording.is_synthetic,
            sources=recording.files,
        )
        scale, made = 1.0, []
        for step in steps:
            made.append({"kind": step.kind, **step.apply(scene)})
            scene.track, factor = _within_full_scale(scene.track)
            scale *= factor
        audio = f"audio/{id_}.{plan.audio_format}"
        write_blocks(folder / audio, scene.track.blocks(), rate, is_synthetic=scene.is_synthetic)
        keep_private(folder / audio, scene.sources)
        reference = shared_reference
        if scene.reference is not recording.reference or scene.is_synthetic != recording.is_synthetic:
            reference = _write_reference(scene, folder, id_, scene.sources)
        yield {
            "id": id_,
            "source": recording.id,
            "condition": condition,
            "audio": audio,
            "reference": reference,
            "sha256": file_digest(folder / audio),
            "reference_sha256": file_digest(folder / reference),
            "duration_s": scene.track.length / rate,
            "synthetic": scene.is_synthetic,
            "details": {"scale": clean_scale * scale, "steps": made},
        }


def _generator(seed: int, source: str, condition: str) -> np.random.Generator:
    digest = hashlib.sha256(json.dumps([seed, source, condition]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def _within_full_scale(track: Track) -> tuple[Track, float]:
    """The track, scaled down as a whole if it would clip, and the factor."""
    if track.peak <= 1:
        return track, 1.0
    # A little room, so that the one highest sample does not look clipped.
    factor = 0.99 / track.peak
    return track.scaled(factor), factor


def _write_reference(holder: SourceRecording | Scene, folder: Path, stem: str, sources: set[Path]) -> str:
    suffix, content = reference_file(holder.reference, is_synthetic=holder.is_synthetic)
    path = f"references/{stem}{suffix}"
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).write_bytes(content)
    keep_private(folder / path, sources)
    return path
