"""The audio and the stored transcripts behind a report or a run, for running its systems again."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

from mtp_core.audio.suite import SUITE_NAME
from mtp_core.base.errors import DataError
from mtp_core.base.wording import check_choice, quote
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.recompute.runs import heard_audio
from mtp_core.proof.validate import check_fully
from mtp_core.results.recipes import locate_inputs
from mtp_core.results.saved import Saved
from mtp_core.scoring.corpus import Corpus, CorpusScorer
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.scoring.planning import corpus_of_recipe
from mtp_core.validation.documents import read_document
from mtp_models.dicts.score_result import ScoreRecipe

_PRODUCT = "product"


class StoredSystem(NamedTuple):
    scorer: CorpusScorer
    corpus: Corpus


@dataclass(frozen=True)
class RerunInputs:
    systems: dict[str, StoredSystem]
    """By name, with the product first."""
    audio: dict[str, Path]
    """By recording."""

    def system(self, name: str) -> StoredSystem:
        """A proof does not always give its product a name, so `product` serves, as does any name for the only one."""
        if name not in self.systems and (name == _PRODUCT or len(self.systems) == 1):
            return next(iter(self.systems.values()))
        check_choice("system", name, self.systems)
        return self.systems[name]


def inputs_of_report(saved: Saved, manifest: Path) -> RerunInputs:
    """Raises DataError if the bundle has nothing to run a system on."""
    recomputation = Recomputation()
    check_fully(read_document(manifest), recomputation, lane=saved.value["lane"])
    found = recomputation.found
    if not found.speech:
        raise DataError("the manifest names no transcripts under `recompute`")
    if not found.audio:
        raise DataError("the manifest does not say which audio belongs to which recording")
    recordings = {pair.recording for scored in found.speech.values() for pair in scored.corpus.pairs}
    if lacking := sorted(recordings - found.audio.keys()):
        raise DataError(f"the bundle has no audio for {describe_recordings(lacking)}")
    systems = {name: StoredSystem(scored.scorer, scored.corpus) for name, scored in found.speech.items()}
    return RerunInputs(systems, found.audio)


def inputs_of_run(saved: Saved, bundle: Path | None) -> RerunInputs:
    """Raises DataError unless the suite is at hand, with the audio that the run heard."""
    systems = {}
    for system in saved.systems:
        recipe = locate_inputs(system["recipe"], saved.folder, bundle).recipe
        systems[system["name"]] = StoredSystem(*corpus_of_recipe(system["name"], cast(ScoreRecipe, recipe)))
    return RerunInputs(systems, heard_audio(_suite_folder(saved, bundle), saved.systems[0]["attempts"]))


def _suite_folder(saved: Saved, bundle: Path | None) -> Path:
    recorded: str = saved.value["run"]["suite"]
    for folder in filter(None, (bundle, saved.folder)):
        if (folder / recorded / SUITE_NAME).is_file():
            return folder / recorded
    raise DataError(f"the suite is not at {quote(recorded)}, from the run's folder; put it back there")
