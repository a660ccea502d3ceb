"""From a caller's inputs to what is scored for each system, with the recipe by which to do it again."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_digest
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Notice, refusal
from mtp_core.base.progress import Progress
from mtp_core.base.wording import listing, printable, quote
from mtp_core.metrics.assignment import Array
from mtp_core.scoring.gates import SCORE_RESULT
from mtp_core.scoring.pair import Pair, Side
from mtp_core.scoring.pairing import (
    digest,
    is_one_recording,
    pair_up,
    reference_digest,
    sides_of,
    some,
    stretches_of,
    with_regions,
)
from mtp_core.scoring.pairs_file import PairRow, read_pairs
from mtp_core.scoring.run import DEFAULT, Job, Run, choose_metrics
from mtp_core.scoring.settings import Settings, microseconds
from mtp_core.transcripts.reading import as_transcript, input_file, read_again, read_transcript
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.transcript import Transcript, digests_of
from mtp_core.validation.contracts import get_contract

INPUTS = ("reference", "hypothesis", "pairs", "uem")


@dataclass(frozen=True)
class Plan:
    run: Run
    uem: Transcript | None
    regions: dict[str, Array] | None

    def one_job(
        self,
        reference: Any,
        hypothesis: Any,
        *,
        name: str | None = None,
        offset_s: float | None = None,
        speaker_map: Mapping[str, str] | None = None,
    ) -> Job:
        reference, hypothesis = as_transcript(reference), as_transcript(hypothesis)
        offset = None if offset_s is None else microseconds("the offset", offset_s, may_be_negative=True)
        said = sides_of(reference, with_text=self.run.reads_words)
        heard = sides_of(hypothesis, with_text=self.run.reads_words, offset=offset, speaker_map=speaker_map)
        if len(said) == len(heard) == 1 and is_one_recording(reference) and is_one_recording(hypothesis):
            heard = dict(zip(said, heard.values(), strict=True))
        names = {str(label): str(true) for label, true in (speaker_map or {}).items()}
        recipe = self._recipe(
            {"reference": input_file(reference), "hypothesis": input_file(hypothesis)}, [reference, hypothesis]
        )
        return Job(
            name=name or PurePath(hypothesis.path).stem or hypothesis.path,
            pairs=with_regions(pair_up(said, heard, self.regions), self.regions, stretches_of(reference.unscored)),
            findings=[*reference.findings, *hypothesis.findings, *_unused(speaker_map, hypothesis)],
            reference_digest=reference_digest([reference]),
            recipe=recipe and recipe | {"offset_s": None if offset is None else offset / SECOND, "speaker_map": names},
        )

    def jobs_of_pairs(self, path: PathLike, *, lenient: bool, encoding: str | None) -> Iterator[Job]:
        rows = read_pairs(path, encoding)
        read = cache(lambda file: read_transcript(file, lenient=lenient, encoding=encoding))

        def recording(file: Path, row: PairRow) -> Transcript:
            transcript: Transcript = read(file)
            if len(transcript.recordings) > 1 and row.meeting not in transcript.recordings:
                message = f"{printable(str(file))} holds {some(transcript.recordings)}; `meeting` must name one"
                raise refusal(os.fspath(path), "pairs-file", message, row.line)
            return transcript.select(row.meeting) if len(transcript.recordings) > 1 else transcript

        references = {row.meeting: recording(row.reference, row) for row in rows if row.reference}
        said = {id_: _only(sides_of(own, with_text=self.run.reads_words)) for id_, own in sorted(references.items())}
        unscored = {id_: times for id_, own in references.items() for times in stretches_of(own.unscored).values()}
        tags: dict[str, set[str]] = {meeting: set() for meeting in said}
        for row in rows:
            tags[row.meeting].update(row.tags)
        for system in dict.fromkeys(row.system for row in rows):
            heard, used = {}, list(references.values())
            findings = [finding for own in used for finding in own.findings]
            for row in rows:
                if row.system == system and row.hypothesis:
                    own = recording(row.hypothesis, row)
                    sides = sides_of(
                        own, with_text=self.run.reads_words, offset=row.offset, speaker_map=row.speaker_map
                    )
                    heard[row.meeting] = _only(sides)
                    used.append(own)
                    findings += [*own.findings, *_unused(row.speaker_map, own)]
            pairs = [
                Pair(recording=id_, reference=side, hypothesis=heard.get(id_, Side()), tags=tuple(sorted(tags[id_])))
                for id_, side in said.items()
            ]
            if recipe := self._recipe({"pairs": input_file(path, lenient=lenient, encoding=encoding)}, used):
                recipe["files"][os.fspath(path)] = file_digest(path)
            yield Job(
                name=system,
                pairs=with_regions(pairs, self.regions, unscored),
                findings=list(dict.fromkeys(findings)),
                reference_digest=reference_digest(references[id_] for id_ in said),
                recipe=recipe,
            )

    def _recipe(self, inputs: JsonObject, read: list[Transcript]) -> JsonObject | None:
        if self.uem:
            inputs, read = inputs | {"uem": input_file(self.uem)}, [*read, self.uem]
        if not all(inputs.values()):
            return None
        settings = self.run.settings
        return {
            **dict.fromkeys(INPUTS),
            **inputs,
            "offset_s": None,
            "speaker_map": {},
            "options": {
                "metrics": [DEFAULT] * self.run.with_defaults + self.run.named,
                "normalize": settings.normalize,
                "unit": settings.unit,
                "collar_total_s": settings.collar_total / SECOND,
                "skip_overlap": settings.skip_overlap,
                "word_collar_s": settings.word_collar / SECOND,
                "explain": settings.explain,
                "cross_check": settings.cross_check,
            },
            "files": digests_of(*read),
        }


def job_of_recipe(name: str, recipe: JsonObject) -> tuple[Run, Job]:
    known = get_contract(SCORE_RESULT).vocabulary("ScoreOptions")
    own = plan(**{key: recipe["options"][key] for key in known}, uem=recipe["uem"] and read_again(recipe["uem"]))
    if pairs := recipe["pairs"]:
        jobs = own.jobs_of_pairs(pairs["path"], lenient=pairs["lenient"], encoding=pairs["encoding"])
        if job := next((job for job in jobs if job.name == name), None):
            return own.run, job
    if not (recipe["reference"] and recipe["hypothesis"]):
        raise DataError(f"the inputs hold no system {quote(name)}")
    sides = read_again(recipe["reference"]), read_again(recipe["hypothesis"])
    return own.run, own.one_job(*sides, name=name, offset_s=recipe["offset_s"], speaker_map=recipe["speaker_map"])


def plan(
    *,
    metrics: Iterable[str] | None = None,
    normalize: str = "basic",
    unit: str = "word",
    collar_total_s: float = 0,
    skip_overlap: bool = False,
    uem: Any = None,
    word_collar_s: float = 5,
    explain: bool = False,
    cross_check: bool = False,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Plan:
    named, with_defaults = choose_metrics(metrics)
    regions = None
    if uem is not None:
        uem = uem if isinstance(uem, Transcript) else read_transcript(uem, format="uem")
        if uem.format != "uem":
            raise UsageError(f"{printable(uem.path)} is {uem.format}, not a UEM")
        regions = stretches_of(uem.frame)
    settings = Settings(
        normalize=normalize,
        unit=unit,
        collar_total=microseconds("the collar", collar_total_s),
        skip_overlap=skip_overlap,
        word_collar=microseconds("the word collar", word_collar_s),
        region=digest(regions),
        explain=explain,
        cross_check=cross_check,
    )
    run = Run(settings=settings, named=named, with_defaults=with_defaults, executor=executor, progress=progress)
    return Plan(run, uem, regions)


def _only(sides: dict[str, Side]) -> Side:
    (side,) = sides.values()
    return side


def _unused(speaker_map: Mapping[str, str] | None, hypothesis: Transcript) -> list[Notice]:
    unused = [str(label) for label in speaker_map or () if str(label) not in hypothesis.frame["speaker"]]
    message = f"the speaker map names {listing(unused)}, who never speak" if unused else ""
    return [Notice(rule="speaker-map", path=hypothesis.path, message=message)] if unused else []
