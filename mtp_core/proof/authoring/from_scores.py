"""The `speech` and `run` sources of a bundle, from a result of `mtp score` or `mtp run`."""

import json
from collections.abc import Iterable
from pathlib import Path

from mtp_core.audio.suite import SUITE_NAME, read_suite
from mtp_core.base.files import file_names
from mtp_core.base.json_values import JsonObject
from mtp_core.base.tables import csv_text
from mtp_core.proof.authoring.draft_bundle import DraftBundle, SavedResult
from mtp_core.proof.recompute.speech import SCORING_OPTIONS
from mtp_core.scoring.errors.keyword_list import read_keywords
from mtp_core.scoring.pairs_file import PairRow, read_pairs
from mtp_core.scoring.registry import SCORERS
from mtp_core.scoring.settings import seconds_or_none
from mtp_models.dicts.proof_manifest import Claim

_PAIRS = "speech/pairs.csv"
_KEYWORDS = "speech/keywords.txt"
_CLAIMS: dict[str, tuple[Claim, str]] = {
    "wer": ("transcription", "wer"),
    "der": ("diarization", "der"),
    "sa_wer": ("speaker_identity", "speaker_attributed_wer"),
}
"""By a result's metric: its claim, and its name in a manifest."""


def add_scores(draft: DraftBundle, result: SavedResult) -> None:
    product, others = draft.split_systems(result.value["systems"], result)
    _add_claims(draft, product, result)
    recipe = result.located(product.get("recipe"))
    speech: JsonObject = {}
    draft.add_source("speech", speech, result)
    if recipe["pairs"]:
        _add_pairs(draft, recipe["pairs"])
        speech |= {"pairs": _PAIRS, "system": product["name"]}
        for other in others:
            result.located(other.get("recipe"))
            draft.baseline(other["name"])["system"] = other["name"]
    else:
        folders = file_names(system["name"] for system in (product, *others))
        speech["reference"] = draft.copy(recipe["reference"]["path"], "speech/reference")
        speech |= _transcript(draft, recipe, folders[product["name"]])
        for other in others:
            source = _transcript(draft, result.located(other.get("recipe")), folders[other["name"]])
            draft.baseline(other["name"]).update(source)
    speech |= {name: recipe["options"][name] for name in SCORING_OPTIONS if name in recipe["options"]}
    if encoding := (recipe["pairs"] or recipe["hypothesis"])["encoding"]:
        speech["encoding"] = encoding
    if recipe["uem"]:
        speech["uem"] = draft.copy(recipe["uem"]["path"], "speech")
    if keywords := recipe.get("keywords"):
        _add_keywords(draft, speech, read_keywords(keywords["path"], keywords["encoding"]).lines)
    elif "keywords" in recipe["options"]:
        _add_keywords(draft, speech, recipe["options"]["keywords"])
    if "run" in result.value:
        draft.add_source("run", {"result": draft.copy(result.file, "run")}, result)
        _add_audio(draft, speech, result)


def _add_claims(draft: DraftBundle, product: JsonObject, result: SavedResult) -> None:
    rates = {}
    for metric, (claim, name) in _CLAIMS.items():
        score = product["metrics"].get(metric)
        if not score or score["rate"] is None or score["is_estimate"]:
            continue
        has_no_names = any(
            finding["rule"] == "no-shared-names" and finding["system"] == product["name"]
            for finding in result.value["findings"]
        )
        if metric == "sa_wer" and has_no_names and score["rate"] >= 1:
            continue
        draft.claims.append(claim)
        rates[name] = score["rate"]
    if not rates:
        raise result.refusal(
            "it has no exact `wer`, `der` or `sa_wer`, so it backs no claim; score it with one of them"
        )
    optional = _optional_rates(product)
    draft.optional_metrics += optional
    draft.expect(rates | optional, result)


def _optional_rates(product: JsonObject) -> JsonObject:
    """The metrics of particular errors, which a manifest has only if it declares them."""
    scores = {name: score for name, score in product["metrics"].items() if name in SCORERS and SCORERS[name].added_by}
    return {
        name: score["rate"] for name, score in scores.items() if score["rate"] is not None and not score["is_estimate"]
    }


def _add_keywords(draft: DraftBundle, speech: JsonObject, keywords: Iterable[str]) -> None:
    """The list is written anew, since its encoding need not be the transcripts'."""
    draft.files[_KEYWORDS] = "".join(f"{keyword}\n" for keyword in keywords).encode()
    speech["keywords"] = _KEYWORDS


def _transcript(draft: DraftBundle, recipe: JsonObject, folder: str) -> JsonObject:
    source = {"hypothesis": draft.copy(recipe["hypothesis"]["path"], f"speech/transcripts/{folder}")}
    if recipe["offset_s"] is not None:
        source["offset_s"] = recipe["offset_s"]
    if recipe["speaker_map"]:
        source["speaker_map"] = recipe["speaker_map"]
    return source


def _add_pairs(draft: DraftBundle, pairs: JsonObject) -> None:
    """The pairs file is written anew, since its paths may lead anywhere."""
    rows = read_pairs(pairs["path"], pairs["encoding"])
    systems, meetings = file_names(row.system for row in rows), file_names(row.meeting for row in rows)
    table = []
    for row in rows:
        cells: JsonObject = {"meeting": row.meeting, "system": row.system, "reference": None, "hypothesis": None}
        if row.reference:
            cells["reference"] = draft.copy(row.reference, "speech/reference")
        if row.hypothesis:
            folder = f"speech/transcripts/{systems[row.system]}/{meetings[row.meeting]}"
            cells["hypothesis"] = draft.copy(row.hypothesis, folder)
        for side in "reference", "hypothesis":
            cells[side] = (cells[side] or "").removeprefix("speech/")
        table.append(cells | _optional_cells(row))
    header = list(dict.fromkeys(column for cells in table for column in cells))
    draft.files[_PAIRS] = csv_text(header, [[cells.get(column) for column in header] for cells in table]).encode()


def _optional_cells(row: PairRow) -> JsonObject:
    cells: JsonObject = {}
    if row.offset is not None:
        cells["offset"] = seconds_or_none(row.offset)
    if row.speaker_map:
        cells["speaker_map"] = json.dumps(row.speaker_map, ensure_ascii=False)
    if row.source:
        cells["source_recording"] = row.source
    if bare_tags := [tag for tag in row.tags if "=" not in tag]:
        cells["tags"] = ";".join(bare_tags)
    return cells | dict(tag.split("=", 1) for tag in row.tags if "=" in tag)


def _add_audio(draft: DraftBundle, speech: JsonObject, result: SavedResult) -> None:
    """A run that was moved away from its suite gives a bundle without audio, and the report says so."""
    suite_file = result.file.parent / result.value["run"]["suite"] / SUITE_NAME
    if not suite_file.is_file():
        return
    folder, suite = read_suite(suite_file)
    names = file_names(item["id"] for item in suite["items"])
    for item in suite["items"]:
        draft.files[f"audio/{names[item['id']]}{Path(item['audio']).suffix}"] = folder / item["audio"]
    speech["audio"] = "audio"
