"""Running a system again on the audio of a report or a run. The system comes from the caller, never from a file."""

import math
import random
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, cast

from mtp_core.audio.running.attempts import AttemptPlan
from mtp_core.audio.running.scheduling import attempt_all
from mtp_core.audio.suite import SUITE_NAME
from mtp_core.audio.systems.choice import choose_system
from mtp_core.audio.systems.function import Transcriber
from mtp_core.audio.systems.interface import STDERR_NAME, System, last_words
from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.extras import require_extra
from mtp_core.base.files import real_path
from mtp_core.base.progress import Progress
from mtp_core.base.wording import check_choice, counted, quote
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.proof.recompute.runs import heard_audio
from mtp_core.proof.validate import check_fully
from mtp_core.proof.verify.differences import Recheck
from mtp_core.proof.verify.rerun_comparison import compare_rates, compare_words, comparing_scorer, scored_pass
from mtp_core.results.recipes import locate_inputs
from mtp_core.results.saved import Saved
from mtp_core.scoring.corpus import Corpus, CorpusScorer
from mtp_core.scoring.pair import Pair, Side
from mtp_core.scoring.pairing import describe_recordings, sides_of
from mtp_core.scoring.planning import corpus_of_recipe
from mtp_core.transcripts.reading import read_transcript
from mtp_core.validation.documents import read_document
from mtp_models.dicts.score_result import ScoreRecipe
from mtp_models.dicts.verification import Rerun

_PRODUCT = "product"


@dataclass(frozen=True, kw_only=True)
class RerunPlan:
    systems: dict[str, System]
    sample: int | None
    tolerance: float
    timeout_s: float | None
    progress: Progress | None
    on_failure: Callable[[str, str], None] | None

    def __post_init__(self) -> None:
        if self.sample is not None and self.sample < 1:
            raise UsageError(f"the sample must be 1 recording or more, not {self.sample}")
        if not 0 <= self.tolerance < 1:
            raise UsageError(f"the tolerance is a fraction, such as 0.02, so {self.tolerance:g} cannot be meant")
        if self.timeout_s is not None and not 0 < self.timeout_s < math.inf:
            raise UsageError(f"the timeout must be a number of seconds above 0, not {self.timeout_s:g}")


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


def choose_systems(
    given: Mapping[str, str | Transcriber], *, base_url: str | None, language: str | None
) -> dict[str, System]:
    require_extra("audio", "psutil", "running a system again")
    return {name: choose_system(system, base_url=base_url, language=language) for name, system in given.items()}


def rerun_systems(recheck: Recheck, saved: Saved, bundle: Path | None, plan: RerunPlan) -> list[Rerun]:
    try:
        if recheck.changes:
            raise DataError("its files must hold first")
        if recheck.manifest:
            inputs = _inputs_of_report(saved, recheck.manifest)
        else:
            inputs = _inputs_of_run(saved, bundle)
    except DataError as error:
        recheck.add("unchecked", "", f"no system was run again: {error}")
        return []
    stored = {name: inputs.system(name) for name in plan.systems}
    reruns = []
    for name, system in plan.systems.items():
        rerun = _rerun(name, system, stored[name], inputs.audio, plan)
        is_baseline = stored[name] is not next(iter(inputs.systems.values()))
        faults = list(_faults(rerun, stored[name].corpus.pairs, is_baseline=is_baseline))
        rerun["passed"] = not faults
        for fault in faults:
            recheck.add("rerun", name, fault)
        reruns.append(rerun)
    return reruns


def _rerun(name: str, system: System, stored: StoredSystem, audio: Mapping[str, Path], plan: RerunPlan) -> Rerun:
    pairs = [pair for pair in stored.corpus.pairs if pair.hypothesis.path]
    crashed = [pair for pair in stored.corpus.pairs if not pair.hypothesis.path]
    if plan.sample:
        pairs = _sample_of(pairs, plan.sample)
        crashed = _sample_of(crashed, plan.sample - len(pairs))
    rerun: Rerun = {
        "system": name,
        "passed": False,
        "recordings": sorted(pair.recording for pair in (*pairs, *crashed)),
        "stored_recordings": len(stored.corpus.pairs),
        "unchanged": 0,
        "varying": 0,
        "recovered": [],
        "failures": {},
        "words": None,
        "rates": [],
    }
    if pairs:
        _compare(rerun, system, stored, pairs, audio, plan)
    if crashed:
        # A crash may come and go, and leaves no transcript to bear out.
        heard, _ = _transcribe(system, stored, crashed, audio, plan)
        rerun["recovered"] = [recording for recording, pair in heard.items() if pair.hypothesis.path]
        rerun["unchanged"] += len(crashed) - len(rerun["recovered"])
    return rerun


def _sample_of(pairs: list[Pair], size: int) -> list[Pair]:
    # Not seeded, since a maker who knew the sample would need to be honest only there.
    return sorted(random.SystemRandom().sample(pairs, min(size, len(pairs))), key=lambda pair: pair.recording)


def _compare(
    rerun: Rerun, system: System, stored: StoredSystem, pairs: list[Pair], audio: Mapping[str, Path], plan: RerunPlan
) -> None:
    scorer = comparing_scorer(stored.scorer, stored.corpus)
    corpus = replace(stored.corpus, pairs=pairs)
    before = scored_pass(scorer, corpus)

    heard, failures = _transcribe(system, stored, pairs, audio, plan)
    first = second = scored_pass(scorer, replace(corpus, pairs=list(heard.values())))
    differing = [pair for pair in pairs if before.differs_on(pair.recording, first)]
    if differing and not failures:
        heard_again, failures = _transcribe(system, stored, differing, audio, plan)
        second = scored_pass(scorer, replace(corpus, pairs=list((heard | heard_again).values())))

    rerun["unchanged"] = len(pairs) - len(differing)
    rerun["varying"] = sum(first.differs_on(pair.recording, second) for pair in differing)
    rerun["failures"] = failures
    rerun["words"] = compare_words(before, first, second, plan.tolerance)
    rerun["rates"] = list(compare_rates(before, first, second, plan.tolerance))


def _transcribe(
    system: System, stored: StoredSystem, pairs: list[Pair], audio: Mapping[str, Path], plan: RerunPlan
) -> tuple[dict[str, Pair], dict[str, str]]:
    """By recording: its pair with the new transcript; and why there is none, where a stored one is."""
    heard, failures = {}, {}
    with tempfile.TemporaryDirectory(prefix="mtp-rerun-") as scratch:
        folder = real_path(scratch)
        plans = [
            # The digest and the length serve only to resume a run, and these attempts are not kept.
            AttemptPlan(
                system=system,
                item_id=pair.recording,
                audio=real_path(audio[pair.recording]),
                audio_sha256="",
                audio_seconds=0,
                run_folder=folder,
                folder=folder / str(index),
                timeout_s=plan.timeout_s,
                runs_alone=True,
            )
            for index, pair in enumerate(pairs)
        ]
        attempts, _ = attempt_all(plans, jobs=1, executor=None, fresh=True, progress=plan.progress)
        for pair, attempt, its_plan in zip(pairs, attempts, plans, strict=True):
            hypothesis = Side()
            if attempt["transcript"]:
                hypothesis = _read_like(pair.hypothesis, folder / attempt["transcript"], stored.scorer)
            elif pair.hypothesis.path:
                failures[pair.recording] = str(attempt["failure"])
                if plan.on_failure:
                    plan.on_failure(pair.recording, last_words(its_plan.folder / STDERR_NAME))
            heard[pair.recording] = replace(pair, hypothesis=hypothesis)
    return heard, failures


def _read_like(stored: Side, file: Path, scorer: CorpusScorer) -> Side:
    """With the offset and the speaker map of the stored transcript."""
    names = {str(label): name for label, name in stored.names.items()}
    transcript, max_pause = read_transcript(file), scorer.settings.max_pause
    (side,) = sides_of(transcript, offset=stored.offset, speaker_map=names, max_pause=max_pause).values()
    return side


def _faults(rerun: Rerun, pairs: list[Pair], *, is_baseline: bool) -> Iterator[str]:
    transcripts = sum(bool(pair.hypothesis.path) for pair in pairs)
    if not transcripts:
        # That cannot flatter the product, unless it is said of another system.
        if is_baseline and rerun["recovered"]:
            yield "it is stored as failing on every recording, but gives transcripts when run again"
        return
    if rerun["failures"]:
        recording, reason = next(iter(rerun["failures"].items()))
        yield f"failed on {counted(len(rerun['failures']), 'recording')}; the first is {quote(recording)}: {reason}"
        return
    if not rerun["rates"]:
        yield "no stored transcript of these recordings has a rate to compare with"
    for row in rerun["rates"]:
        stored = f"{row['metric']} is {row['stored']:.1%} as stored"
        if row["rerun"] is None:
            yield f"{stored}, but the new transcripts give none"
        elif not row["passed"] and "recordings_needed" not in row:
            yield f"{stored}, but {row['rerun']:.1%} when run again; {100 * row['allowed']:.1f} points are allowed"
    if (words := rerun["words"]) and not words["passed"]:
        yield f"{words['changed']:.1%} of the words are not the stored ones; {words['allowed']:.1%} are allowed"
    if needed := max((row.get("recordings_needed", 0) for row in rerun["rates"]), default=0):
        advice = "run that many" if needed <= transcripts else f"there are only {transcripts:,}"
        yield f"the system varies too much for this sample to decide: it needs about {needed:,} recordings; {advice}"


def _inputs_of_report(saved: Saved, manifest: Path) -> RerunInputs:
    """Raises DataError if the bundle has nothing to run a system on."""
    recomputation = Recomputation()
    check_fully(read_document(manifest), recomputation, lane=saved.value["lane"])
    found = recomputation.found
    if found.corpus and not found.speech:
        raise DataError("its WER is estimated from a review; use `mtp run`, and score that run with the review")
    if not found.speech:
        raise DataError("the manifest names no transcripts under `recompute`")
    if not found.audio:
        raise DataError("the manifest does not say which audio belongs to which recording")
    recordings = {pair.recording for scored in found.speech.values() for pair in scored.corpus.pairs}
    if lacking := sorted(recordings - found.audio.keys()):
        raise DataError(f"the bundle has no audio for {describe_recordings(lacking)}")
    systems = {name: StoredSystem(scored.scorer, scored.corpus) for name, scored in found.speech.items()}
    return RerunInputs(systems, found.audio)


def _inputs_of_run(saved: Saved, bundle: Path | None) -> RerunInputs:
    """Raises DataError unless the suite is at hand, with the audio that the run heard."""
    if any("live" in system for system in saved.systems):
        raise DataError("the run was live; make it again with `mtp run --live`, and give this one as its `--baseline`")
    systems = {}
    for system in saved.systems:
        recipe = locate_inputs(cast(ScoreRecipe, system["recipe"]), saved.folder, bundle).recipe
        systems[system["name"]] = StoredSystem(*corpus_of_recipe(system["name"], recipe, bundle))
    return RerunInputs(systems, heard_audio(_suite_folder(saved, bundle), saved.systems[0]["attempts"]))


def _suite_folder(saved: Saved, bundle: Path | None) -> Path:
    recorded: str = saved.value["run"]["suite"]
    for folder in filter(None, (bundle, saved.folder)):
        if (folder / recorded / SUITE_NAME).is_file():
            return folder / recorded
    raise DataError(f"the suite is not at {quote(recorded)}, from the run's folder; put it back there")
