"""The `speech` and `run` sources of a bundle, from a result of `mtp score` or `mtp run`, or from an estimate."""

import json
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path, PureWindowsPath
from typing import cast

from mtp_core.audio.suite import SUITE_NAME
from mtp_core.base.errors import DataError
from mtp_core.base.files import file_names, json_text, real_path
from mtp_core.base.json_values import JsonObject
from mtp_core.base.tables import csv_text
from mtp_core.measuring.live.api import logs_of
from mtp_core.measuring.live.measurements import LIVE_METRICS
from mtp_core.proof.authoring.draft_bundle import DraftBundle, DraftFile, SavedResult, System
from mtp_core.proof.recompute.runs import heard_audio
from mtp_core.proof.recompute.speech import SCORING_OPTIONS
from mtp_core.results.kinds import RUN, RUN_RESULT_NAME
from mtp_core.results.metrics import SPEECH, metrics_of
from mtp_core.scoring.errors.keywords import read_keywords
from mtp_core.scoring.pairs_file import NO_OFFSET, PairRow, read_pairs
from mtp_core.scoring.runs import SavedRun, saved_run
from mtp_core.scoring.sampled.estimates import WORD_OPTIONS
from mtp_core.scoring.settings import seconds_or_none
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.documents import read_document
from mtp_models.dicts.proof_manifest import Claim
from mtp_models.dicts.run_attempt import RunAttempt
from mtp_models.dicts.score_estimate import ScoreEstimate
from mtp_models.dicts.score_result import InputFile, ScoreRecipe, ScoreResult

_PAIRS = "speech/pairs.csv"
_KEYWORDS = "speech/keywords.txt"
_RUN = "run/result.json"
_FAILED = "it gave no transcript"
_CLAIMS: dict[str, Claim] = {"wer": "transcription", "der": "diarization", "sa_wer": "speaker_identity"}


def add_scores(draft: DraftBundle, result: SavedResult) -> None:
    scores = cast(ScoreResult, result.saved.value)
    product, others = draft.split_systems(scores["systems"], result)
    _add_claims(draft, product["name"], result)
    recipes = _located_recipes([product, *others], result)
    recipe = recipes[product["name"]]
    speech: JsonObject = {}
    draft.add_source("speech", speech, result)
    if recipe["pairs"]:
        speech |= {"pairs": _PAIRS, "system": product["name"]}
        for other in others:
            draft.baseline(other["name"])["system"] = other["name"]
        _add_pairs(draft, recipe["pairs"], result)
    else:
        speech["reference"] = draft.copy(_input(recipe["reference"], result)["path"], "speech/reference", result)
        _add_transcripts(draft, speech, recipes, result)
    speech |= {name: value for name, value in recipe["options"].items() if name in SCORING_OPTIONS}
    speech.setdefault("max_pause_s", None)  # A recipe without it scored spans whole, and so must the manifest.
    speech.setdefault("find_offsets", False)
    if any(file and file["lenient"] for file in (recipe["pairs"], recipe["reference"], recipe["hypothesis"])):
        speech["lenient"] = True
    if encoding := _input(recipe["pairs"] or recipe["hypothesis"], result)["encoding"]:
        speech["encoding"] = encoding
    if recipe["uem"]:
        speech["uem"] = draft.copy(recipe["uem"]["path"], "speech", result)
    if keywords := recipe.get("keywords"):
        lines = read_keywords(keywords["path"], keywords["encoding"]).lines
        _add_keywords(draft, speech, lines, Path(keywords["path"]))
    elif "keywords" in recipe["options"]:
        _add_keywords(draft, speech, recipe["options"]["keywords"], result.file)
    if result.saved.kind is RUN:
        draft.add_source("run", {"result": _RUN}, result)
        draft.files[_RUN] = DraftFile(result.file, json_text(_record_of_run(scores)).encode())
        _add_audio(draft, speech, product["attempts"], result.file.parent / scores["run"]["suite"] / SUITE_NAME)
        if "live" in product:
            _add_live(draft, scores, product["name"], result)


def add_estimate(draft: DraftBundle, result: SavedResult) -> None:
    product, others = draft.split_systems(cast(ScoreEstimate, result.saved.value)["systems"], result)
    _add_claims(draft, product["name"], result)
    recipes = _located_recipes([product, *others], result)
    recipe = recipes[product["name"]]
    speech: JsonObject = {"review": add_review(draft, _input(recipe["reference"], result)["path"], "speech", result)}
    draft.add_source("speech", speech, result)
    run_count = _add_transcripts(draft, speech, recipes, result)
    speech |= {name: value for name, value in recipe["options"].items() if name in WORD_OPTIONS}
    if encoding := _input(recipe["hypothesis"], result)["encoding"]:
        speech["encoding"] = encoding
    if "system" in speech and run_count == 1:
        draft.add_source("run", {"result": f"{speech['hypothesis']}/{RUN_RESULT_NAME}"}, result)


def add_review(draft: DraftBundle, file: str, folder: str, result: SavedResult) -> str:
    """A copy without what tells where its maker keeps files."""
    name, review = draft.copy(file, folder, result), read_document(Path(file)).value
    review.pop("findings", None)
    for meeting in review["meetings"]:
        if "audio" in meeting:
            meeting["audio"] = None
    draft.files[name] = DraftFile(Path(file), json_text(review).encode())
    return name


def _add_run_folder(draft: DraftBundle, run: SavedRun, system: str, folder: str) -> None:
    """Its record and the system's transcripts, and none of its logs."""
    draft.files[f"{folder}/{RUN_RESULT_NAME}"] = DraftFile(run.file, json_text(_record_of_run(run.result)).encode())
    for attempt in run.attempts[system].values():
        if attempt["transcript"]:
            file = BundleFile(real_path(run.folder), attempt["transcript"])
            if file.unreadable:
                raise DataError(file.unreadable)
            draft.files[f"{folder}/{file.normal_name}"] = DraftFile(file.path)


def _add_live(draft: DraftBundle, scores: ScoreResult, product: str, result: SavedResult) -> None:
    """Each log keeps its place beside the result."""
    for system in scores["systems"]:
        for log in logs_of(system["attempts"], result.file.parent).values():
            name = Path(_RUN).parent / log.relative_to(real_path(result.file.parent))
            draft.files[name.as_posix()] = DraftFile(log)
    draft.add_source("latency", {"run": {"result": _RUN, "pairs": _PAIRS, "system": product}}, result)
    draft.claims.append("latency")
    values = result.exact_values(product)
    draft.expect({name: values[name] for name in LIVE_METRICS if values.get(name, -1) >= 0}, result)


def _add_claims(draft: DraftBundle, product: str, result: SavedResult) -> None:
    rates = {name: rate for name, rate in result.exact_values(product).items() if name in metrics_of(SPEECH)}
    rules = {finding["rule"] for finding in result.saved.findings if finding.get("system") == product}
    if "no-shared-names" in rules and rates.get("sa_wer", 0) >= 1:
        del rates["sa_wer"]
    claims = [claim for metric, claim in _CLAIMS.items() if metric in rates]
    if not claims:
        raise result.refusal(
            "it has no exact `wer`, `der` or `sa_wer`, so it backs no claim; score it with one of them"
        )
    draft.claims += claims
    draft.expect(rates, result)


def _add_keywords(draft: DraftBundle, speech: JsonObject, keywords: Iterable[str], source: Path) -> None:
    """The list is written anew, since its encoding need not be the transcripts'."""
    draft.files[_KEYWORDS] = DraftFile(source, "".join(f"{keyword}\n" for keyword in keywords).encode())
    speech["keywords"] = _KEYWORDS


def _input(file: InputFile | None, result: SavedResult) -> InputFile:
    if file is None:
        raise result.refusal("its `recipe` names neither a pairs file nor both transcripts")
    return file


def _located_recipes(systems: list[System], result: SavedResult) -> dict[str, ScoreRecipe]:
    return {system["name"]: result.located(system.get("recipe")) for system in systems}


def _add_transcripts(
    draft: DraftBundle, speech: JsonObject, recipes: Mapping[str, ScoreRecipe], result: SavedResult
) -> int:
    """The first recipe is the product's. Returns the number of runs that the transcripts come from."""
    product, folders = next(iter(recipes)), file_names(recipes)
    runs: dict[Path, str] = {}
    for name, recipe in recipes.items():
        hypothesis = _input(recipe["hypothesis"], result)
        source = speech if name == product else cast(JsonObject, draft.baseline(name))
        if run := saved_run(hypothesis["path"]):
            folder = runs.setdefault(real_path(run.folder), f"speech/run_{len(runs) + 1}" if runs else "speech/run")
            source |= {"hypothesis": folder, "system": run.name_of(name)}
            _add_run_folder(draft, run, source["system"], folder)
        else:
            source["hypothesis"] = draft.copy(hypothesis["path"], f"speech/transcripts/{folders[name]}", result)
        if hypothesis["format"]:
            source["format"] = hypothesis["format"]
        if recipe["offset_s"] is not None:
            source["offset_s"] = recipe["offset_s"]
        if recipe["speaker_map"]:
            source["speaker_map"] = dict(recipe["speaker_map"])
    return len(runs)


def _add_pairs(draft: DraftBundle, pairs: InputFile, result: SavedResult) -> None:
    """The pairs file is written anew, since its paths may lead anywhere."""
    rows = read_pairs(pairs["path"], pairs["encoding"])
    systems, meetings = file_names(row.system for row in rows), file_names(row.meeting for row in rows)
    table = []
    for row in rows:
        cells: JsonObject = {"meeting": row.meeting, "system": row.system, "reference": None, "hypothesis": None}
        if row.reference:
            cells["reference"] = draft.copy(row.reference, "speech/reference", result)
        if row.hypothesis:
            folder = f"speech/transcripts/{systems[row.system]}/{meetings[row.meeting]}"
            cells["hypothesis"] = draft.copy(row.hypothesis, folder, result)
        for side in "reference", "hypothesis":
            cells[side] = (cells[side] or "").removeprefix("speech/")
        table.append(cells | _optional_cells(row))
    header = list(dict.fromkeys(column for cells in table for column in cells))
    text = csv_text(header, [[cells.get(column) for column in header] for cells in table])
    draft.files[_PAIRS] = DraftFile(Path(pairs["path"]), text.encode())


def _optional_cells(row: PairRow) -> JsonObject:
    cells: JsonObject = {}
    if row.offset is not None:
        cells["offset"] = seconds_or_none(row.offset)
    elif row.keeps_its_clock:
        cells["offset"] = NO_OFFSET
    if row.speaker_map:
        cells["speaker_map"] = json.dumps(row.speaker_map, ensure_ascii=False)
    if row.source:
        cells["source_recording"] = row.source
    if bare_tags := [tag for tag in row.tags if "=" not in tag]:
        cells["tags"] = ";".join(bare_tags)
    return cells | dict(tag.split("=", 1) for tag in row.tags if "=" in tag)


def _record_of_run(result: ScoreResult) -> ScoreResult:
    """The result without what speaks of the machine that made it: paths, and what a failing system printed."""
    record = deepcopy(result)
    record["findings"] = []
    record["run"] |= {"suite": "", "excerpts": []}
    record["run"].pop("live_clips", None)
    for system in record["systems"]:
        system["recipe"] = None
        for inputs in system["inputs"].values():
            for side in "reference", "hypothesis":
                if path := inputs[side]:
                    inputs[side] = PureWindowsPath(path).name
        for failure in system["failures"]:
            failure["reason"] = _FAILED
        for attempt in system["attempts"].values():
            if attempt["failure"]:
                attempt["failure"] = _FAILED
    return record


def _add_audio(draft: DraftBundle, speech: JsonObject, attempts: Mapping[str, RunAttempt], suite_file: Path) -> None:
    """A run that was moved away from its suite gives a bundle without audio, and the report says so."""
    if not suite_file.is_file():
        return
    names = file_names(sorted(attempts))
    for item, file in heard_audio(suite_file, attempts).items():
        draft.files[f"audio/{names[item]}{file.suffix}"] = DraftFile(file)
    speech["audio"] = "audio"
