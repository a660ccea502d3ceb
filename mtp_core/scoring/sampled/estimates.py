"""`score_review`: each system's WER on all the audio, from the clips of a review."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise
from typing import Unpack

import numpy as np

from mtp_core.base.errors import DataError
from mtp_core.base.files import file_digest
from mtp_core.base.findings import Finding, refusal
from mtp_core.base.options import option
from mtp_core.base.version import __version__, signature_of
from mtp_core.base.wording import counted, printable
from mtp_core.metrics.assignment import Array
from mtp_core.metrics.language import are_english, has_unspaced_script, mixed_text, mixed_words
from mtp_core.metrics.survey import Estimate, error_rate, in_drawn_order, more_to_halve
from mtp_core.metrics.words import pooled_distance
from mtp_core.results.gate_targets import SystemNames, in_order_of_comparison
from mtp_core.results.gating import GateOptions, prepare_gates
from mtp_core.results.kinds import ESTIMATE
from mtp_core.results.measurements import Measures, measurement
from mtp_core.results.metrics import get_metric
from mtp_core.results.reviews import FEWEST_ANSWERS, FROM_REVIEW, read_review, unbroken_run
from mtp_core.scoring.applicability import why_spoiled
from mtp_core.scoring.equivalence_list import EquivalenceSource
from mtp_core.scoring.pair import Pair, Side
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.scoring.planning import ScoringPlan, plan
from mtp_core.scoring.runs import Source, read_systems
from mtp_core.scoring.sampled.answers import FEW_WORDS, errors_and_words, words_beyond
from mtp_core.scoring.sampled.clips import (
    MOST_OVERHANG_S,
    Heard,
    Meetings,
    clips_of,
    drawing_seed,
    ends_at_last_word,
    keys_of,
)
from mtp_core.scoring.scorers import SCORERS
from mtp_core.transcripts.reading import TranscriptSource, input_file
from mtp_core.transcripts.transcript import Transcript
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.result import MeasurementRow, RowSample
from mtp_models.dicts.score_estimate import EstimatedSystem, ScoreEstimate
from mtp_models.dicts.score_result import ScoreRecipe
from mtp_models.dicts.speech_review import ReviewedMeeting, SpeechReview

WORD_OPTIONS = ("normalize", "unit", "equivalences", "lenient")
"""The options of scoring that bear on an estimate."""

_DIGITS = 6
# Fewer words after the last clips count as invented. They move a rate by less than its interval allows for.
_MOST_UNSAMPLED_SHARE = 0.002
_MOST_WORDS_IN_A_CLIP = 150
_LAST_WORD_S = 5
_ROOM_FOR_FAST_TALK = 1.25


def score_review(
    review: DocumentSource,
    systems: Mapping[str, TranscriptSource],
    *,
    normalize: str | None = None,
    unit: str | None = None,
    equivalences: EquivalenceSource | None = None,
    lenient: bool = False,
    encoding: str | None = None,
    against: str | None = None,
    gate_systems: SystemNames = None,
    **gates: Unpack[GateOptions],
) -> ScoreEstimate:
    """Estimate each system's WER on all the audio of a review, with a 95 % interval.

    Args:
        review: A review of speech with answers: its path, or its parsed JSON.
        systems: Each system's name, and its transcripts of that audio. They need not be those that the review is from.
            The folder of a `run` stands for its systems, under their own names.
        normalize: As for `score`.
        unit: As for `score`.
        equivalences: As for `score`.
        lenient: Score a transcript that seems misread, as it was read.
        encoding: The encoding of transcripts that are not Unicode.
        against: The system that the others are compared with. By default, the first.
        gate_systems: The systems that the gates apply to. By default, all.
        gates: `at_most`, `at_least`, `baseline` and `tolerance`.
    """
    gating = prepare_gates(ESTIMATE, metrics={"wer": get_metric("wer")}, gate_systems=gate_systems, **gates)
    scoring = plan(
        metrics=["wer"], normalize=normalize, unit=unit, equivalences=equivalences, lenient=lenient, encoding=encoding
    )
    sample = ReviewSample(review, scoring.following(gating.baseline.value if gating.baseline else None))
    sources = read_systems(systems, lenient=lenient, encoding=encoding)
    return gating.apply(sample.result({name: sources[name] for name in in_order_of_comparison(sources, against)}))


@dataclass(kw_only=True)
class Scored:
    findings: list[Finding]
    recipe: ScoreRecipe | None
    missing: list[str]
    estimate: Estimate | None = None
    reason: str | None = None
    alone: Estimate | None = None
    """From the answered clips, with no guess for the others."""
    was_drawn_from: bool = True
    """Whether the review has these very words."""
    longer: list[str] = field(default_factory=list)
    """The meetings in which it speaks for longer than the clips last."""
    unsampled: dict[str, int] = field(default_factory=dict)
    """By meeting, its words after the last clip, where the audio may go on."""


class ReviewSample:
    """A review's answers, and what the estimate of any system needs of its clips."""

    def __init__(self, source: DocumentSource, scoring: ScoringPlan) -> None:
        self.review: SpeechReview = read_review(source, "speech_review")
        self._file, self._scoring = input_file(source), scoring
        path = self._file["path"] if self._file else None
        self.clips = clips_of(self.review, path)
        answers = {item["id"]: item["answer"] for item in self.review["items"]}
        self._seed = drawing_seed(self.review)
        if answers and in_drawn_order(self.clips, self._seed)[0] not in answers:
            message = "its items are not those that its seed and its meetings draw; change only the answers"
            raise refusal(path or "the review", "damaged", message)
        answered, self.findings = unbroken_run(list(self.clips), answers, self._seed, path)
        self.answers = {id_: " ".join((answers[id_] or "").split()) for id_ in answered}
        self.size: RowSample = {"answered": len(self.answers), "total": len(self.clips), "unit": "clip"}
        texts = [meeting["versions"][0] for meeting in self.review["meetings"]]
        self._ends_at_last_word = ends_at_last_word(self.review)
        self.is_unspaced = any(has_unspaced_script("".join(clips)) for clips in texts)
        unheard = Pair(recording="", reference=Side(), hypothesis=Side(), has_unspaced_script=self.is_unspaced)
        self._pairs = [replace(unheard, is_english=is_english) for is_english in are_english(texts)]
        self._settings = list(map(scoring.scorer.settings.of, self._pairs))
        if len(self.answers) >= FEWEST_ANSWERS:
            self.findings.extend(replace(finding, path=path) for finding in self._doubts())

    def _doubts(self) -> Iterator[Finding]:
        drafts = {item["id"]: item["draft"].split() for item in self.review["items"]}
        spoken = {id_: answer for id_, answer in self.answers.items() if answer}
        if len(spoken) >= FEWEST_ANSWERS and all(answer.split() == drafts[id_] for id_, answer in spoken.items()):
            message = "every answer is its draft, unchanged; unless someone listened, the rates are too low"
            yield Finding(rule="unchanged-drafts", message=message)
        if self._ends_at_last_word and len(self.review["meetings"][0]["versions"]) == 1:
            message = "the review was drawn from one system and no audio, so the rates end at that system's last word"
            yield Finding(rule="audio-missing", message=f"{message}; if it stopped early, they are too low")
        misplaced = sum(reach > FEW_WORDS for reach in self._misplaced.values())
        if 4 * misplaced > len(self.answers) and len(self.answers) < len(self.clips):
            message = (
                f"in {misplaced} of {len(self.answers)} clips the systems' times do not fit what was heard, which "
                "widens the intervals; draw a review from a system that times each word by the recording's clock"
            )
            yield Finding(rule="misplaced-words", message=message)

    def result(self, sources: Mapping[str, Source]) -> ScoreEstimate:
        """With no measurements and no gates yet."""
        scored = {name: self.score(source) for name, source in sources.items()}
        if not scored:
            raise DataError("there is no system to score")
        first = next(iter(scored.values()))
        findings = [replace(finding, system=name) for name, system in scored.items() for finding in system.findings]
        return {
            "kind": "mtp.score_estimate.v1",
            "mtp_version": __version__,
            "passed": all(system.estimate for system in scored.values()),
            "reviewer": self.review.get("reviewer"),
            "seed": self.review["seed"],
            "sample": self.size,
            "more_to_halve": more_to_halve(len(self.answers), len(self.clips)),
            "signature": self.signature,
            "review_digest": self.digest,
            "systems": [_system(name, system, None if system is first else first) for name, system in scored.items()],
            "measurements": [],
            "gates": [],
            "findings": [finding.to_dict() for finding in (*self.findings, *findings)],
        }

    @property
    def signature(self) -> str:
        variants = sorted({own.normalize: own for own in self._settings}.values(), key=lambda own: own.normalize)
        of_wer = self._scoring.scorer.signatures_of(variants)["wer"].split("|")
        return signature_of(*(part for part in of_wer if not part.startswith("mtp:")), FROM_REVIEW)

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self._seed, self.answers]).encode()).hexdigest()[:16]

    def score(self, source: Source) -> Scored:
        transcript, ids = source.transcript, [meeting["id"] for meeting in self.review["meetings"]]
        if unreviewed := sorted(set(source.failures).difference(ids)):
            raise DataError(f"{printable(transcript.path)}: the review lacks {describe_recordings(unreviewed)}")
        meetings = Meetings(transcript, ids)
        scored = Scored(
            findings=list(transcript.findings), recipe=self._recipe(source), missing=sorted(meetings.missing)
        )
        if meetings.missing:
            message = f"the hypothesis lacks {describe_recordings(meetings.missing)}, so silence is scored there"
            scored.findings.append(Finding(rule="missing-hypothesis", message=message))
        scored.reason = self._obstacle(transcript)
        if scored.reason is None:
            self._estimate(self._heard(meetings, scored), scored)
            if scored.unsampled and sum(scored.unsampled.values()) > _MOST_UNSAMPLED_SHARE * self._lengths.sum():
                scored.estimate, scored.reason = None, _why_unsampled(scored)
            elif not scored.estimate:
                scored.reason = "nobody speaks in the clips that have answers; review more of them"
        if scored.reason:
            message = f"wer was not computed: {scored.reason}"
            scored.findings.append(Finding(severity="error", rule="not-computed", message=message))
        return scored

    def _heard(self, meetings: Meetings, scored: Scored) -> Iterator[Heard]:
        """One meeting at a time. It notes where they are not as in the review."""
        for meeting in self.review["meetings"]:
            heard = Heard(meetings.side(meeting["id"]))
            letters = "".join(heard.words)
            if letters and all(letters != "".join(texts).replace(" ", "") for texts in meeting["versions"]):
                scored.was_drawn_from = False
            if heard.is_timed and heard.ends.max() - heard.starts.min() > meeting["cuts_s"][-1] + MOST_OVERHANG_S:
                scored.longer.append(meeting["id"])
            if self._ends_at_last_word and (count := _words_after_the_end(heard, meeting)):
                scored.unsampled[meeting["id"]] = count
            yield heard

    def _obstacle(self, transcript: Transcript) -> str | None:
        if len(self.answers) < (fewest := min(FEWEST_ANSWERS, len(self.clips))):
            return f"the review has {counted(len(self.answers), 'answer')} in a row, and needs {fewest}"
        if transcript.format in ("rttm", "uem"):
            return f"{printable(transcript.path)} has no words"
        if self._scoring.is_lenient:
            return None
        side = Side(path=transcript.path, findings=transcript.findings)
        return why_spoiled(SCORERS["wer"], [Pair(recording="", reference=Side(), hypothesis=side)])

    def _estimate(self, meetings: Iterable[Heard], scored: Scored) -> None:
        if len(self.answers) == len(self.clips):
            scored.estimate = self._exact(meetings)
            return
        sample, counts, guesses = self.counted(meetings)
        estimate = partial(error_rate, sample, counts[:, 0], counts[:, 1])
        scored.estimate = estimate(guesses=guesses, sizes=self.sizes)
        scored.alone = estimate(guesses=0 * guesses, sizes=0 * self.sizes)

    def counted(self, meetings: Iterable[Heard]) -> tuple[list[int], Array, Array]:
        """The answered clips' positions, their errors and words, and every clip's mean distance from the versions."""
        guesses: list[float] = []
        sample, counts = [], []
        rows = zip(self.review["meetings"], meetings, self._settings, self._versions, strict=True)
        for meeting, heard, settings, versions in rows:
            bounds = _bounds(heard, meeting)
            for number, others in enumerate(zip(*versions, strict=True)):
                start, end = bounds[number : number + 2]
                if (answer := self.answers.get(id_ := f"{meeting['id']}#{number + 1}")) is not None:
                    sample.append(len(guesses))
                    is_misplaced = self._misplaced[id_] > 0
                    counts.append(
                        errors_and_words(answer, heard, start, end, settings.tokenizer, is_misplaced=is_misplaced)
                    )
                own = settings.tokenizer(mixed_text(heard.words[start:end]))
                # However long another system loops, this one errs only in its own words or in those that were said.
                most = max(len(own), self._most_words)
                distances = [min(pooled_distance([(other.split(), own)]).errors, most) for other in others]
                guesses.append(max(sum(distances) / len(others), len(own) - self._most_words))
        return sample, np.array(counts), np.array(guesses)

    def _exact(self, meetings: Iterable[Heard]) -> Estimate | None:
        """With every clip answered, the review is a reference, and the cuts play no part."""
        pairs = []
        for meeting, heard, settings in zip(self.review["meetings"], meetings, self._settings, strict=True):
            said = " ".join(self.answers[f"{meeting['id']}#{number}"] for number in range(1, len(meeting["cuts_s"])))
            pairs.append(settings.tokenizer.both(said, mixed_text(heard.words)))
        counts = pooled_distance(pairs)
        return Estimate(counts.errors / counts.total, np.zeros(1), 0, 1) if counts.total else None

    @cached_property
    def _most_words(self) -> float:
        """That can have been said in a clip. More are a loop."""
        answered = max(len(self._settings[0].tokenizer(answer)) for answer in self.answers.values())
        return _ROOM_FOR_FAST_TALK * max(answered, float(np.quantile(self._lengths, 0.95)))

    @cached_property
    def _misplaced(self) -> Counter[str]:
        """How far each answer's words reach into other clips, in the version that places all the others."""
        reach: Counter[str] = Counter()
        for meeting in self.review["meetings"]:
            ids = [f"{meeting['id']}#{number}" for number in range(1, len(meeting["cuts_s"]))]
            if self.answers.keys().isdisjoint(ids):
                continue
            guide = _keys(meeting["versions"][0])
            keys = list(chain.from_iterable(guide))
            for id_, bounds in zip(ids, pairwise(accumulate(map(len, guide), initial=0)), strict=True):
                if answer := self.answers.get(id_):
                    reach[id_] = sum(words_beyond(keys_of(mixed_words(answer)), keys, *bounds, may_be_far=True))
        return reach

    @cached_property
    def _versions(self) -> list[list[list[str]]]:
        """Normalised, by meeting, version and clip. Lists of words would take six times the memory."""
        return [
            [[" ".join(settings.tokenizer(text)) for text in clips] for clips in meeting["versions"]]
            for meeting, settings in zip(self.review["meetings"], self._settings, strict=True)
        ]

    @cached_property
    def _lengths(self) -> Array:
        clips = (texts for versions in self._versions for texts in zip(*versions, strict=True))
        return np.array([sum(len(text.split()) for text in texts) / len(texts) for texts in clips])

    @cached_property
    def sizes(self) -> Array:
        return self._lengths.clip(max=self._most_words)

    def _recipe(self, source: Source) -> ScoreRecipe | None:
        transcript = source.transcript
        if not (self._file and input_file(transcript)):
            return None
        recipe = self._scoring.recipe([transcript], self._pairs, is_lenient=self._scoring.is_lenient)
        recipe["reference"], recipe["hypothesis"] = self._file, input_file(transcript)
        recipe["files"][self._file["path"]] = file_digest(self._file["path"])
        if source.run:
            recipe["files"][str(source.run.file)] = file_digest(source.run.file)
        return recipe


def _keys(version: Sequence[str]) -> list[list[str]]:
    return [keys_of(mixed_words(text)) for text in version]


def _bounds(heard: Heard, meeting: ReviewedMeeting) -> list[int]:
    """Words that the review has keep their clips, so that a transcript gives one rate with its times and without."""
    for version in () if heard.is_timed else map(_keys, meeting["versions"]):
        if list(chain.from_iterable(version)) == heard.keys:
            return list(accumulate(map(len, version), initial=0))
    return list(heard.bounds_like(_keys(meeting["versions"][0]), np.array(meeting["cuts_s"])).tolist())


def _words_after_the_end(heard: Heard, meeting: ReviewedMeeting) -> int:
    """Its times may be by a later clock, or missing, so the words that it shares with the review show that end."""
    start_s, end_s = meeting["cuts_s"][-2:]
    if heard.is_timed and heard.ends.max() <= end_s + _LAST_WORD_S:
        return 0
    last = _bounds(heard, meeting)[-2]
    surplus = len(heard.words) - last - max(len(mixed_words(texts[-1])) for texts in meeting["versions"])
    if heard.is_timed and surplus > 0:
        return surplus if np.ptp(heard.middles[last:]) > end_s - start_s + _LAST_WORD_S else 0
    return surplus if surplus > _MOST_WORDS_IN_A_CLIP else 0


def _why_unsampled(scored: Scored) -> str:
    words = counted(sum(scored.unsampled.values()), "word")
    return (
        f"about {words} of {describe_recordings(sorted(scored.unsampled))} come after the review's last clip, so "
        f"nobody checked whether they were said; draw a review with {option('audio')}, or from these transcripts too"
    )


def _system(name: str, system: Scored, first: Scored | None) -> EstimatedSystem:
    row: EstimatedSystem = {
        "name": name,
        "wer": None,
        "interval": None,
        "reason": system.reason,
        "versus_first": None,
        "recipe": system.recipe,
    }
    if estimate := system.estimate:
        row["wer"], row["interval"] = rate_and_interval(estimate)
        if first and first.estimate:
            difference = estimate - first.estimate
            value, interval = round(difference.value, _DIGITS), _interval(difference)
            row["versus_first"] = {"difference": value, "interval": interval, "p_value": None}
    return row


def rate_and_interval(estimate: Estimate) -> tuple[float, list[float] | None]:
    """An exact rate has no interval."""
    rate = max(estimate.value, 0.0)
    return round(rate, _DIGITS), _interval(replace(estimate, value=rate), lowest=0)


def _interval(estimate: Estimate, lowest: float = -np.inf) -> list[float] | None:
    if not (half_width := estimate.half_width):
        return None
    return [round(max(end, lowest), _DIGITS) for end in (estimate.value - half_width, estimate.value + half_width)]


def _rows(result: ScoreEstimate) -> Iterator[MeasurementRow]:
    for system in result["systems"]:
        row = measurement(
            system["name"],
            "wer",
            system["wer"],
            reason=system["reason"],
            interval=system["interval"],
            signature=result["signature"],
            data=result["review_digest"],
        )
        yield row | {"sample": result["sample"]} if system["interval"] else row


ESTIMATES = Measures[ScoreEstimate](rows=_rows)
