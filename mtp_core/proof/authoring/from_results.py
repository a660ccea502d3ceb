"""A scoped bundle from saved results: each kind of result gives its claims, its files and its source."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike, file_names, files_of, json_text, real_path, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.wording import check_choice, printable, quote
from mtp_core.events.qa import review_logs
from mtp_core.notes.api import is_about_the_folder
from mtp_core.notes.checkers.choice import choose_checker
from mtp_core.proof.authoring.draft_bundle import DraftBundle, SavedResult
from mtp_core.proof.authoring.filling import fill_manifest
from mtp_core.proof.authoring.from_scores import add_scores
from mtp_core.proof.authoring.scaffold import MANIFEST_NAME, scoped_manifest
from mtp_core.proof.recompute.measurements import worst_of_calls
from mtp_core.results.claims import CLAIMS
from mtp_core.results.kinds import RUN_RESULT_NAME
from mtp_core.validation.contracts import detect_contract
from mtp_core.validation.documents import read_document
from mtp_core.validation.validator import valid_value

_MOST_ERRORS = 5


def write_bundle(folder: Path, results: Sequence[PathLike], system: str | None, default_product: str) -> None:
    """Write the evidence and a filled manifest into an empty folder."""
    draft = DraftBundle(product=system)
    for path in results:
        contract, result = _read_result(Path(path))
        _ADD_RESULT[contract](draft, result)
    if system and draft.systems:
        check_choice("system", system, dict.fromkeys(draft.systems))
    draft.write_files(folder)
    claims = [claim for claim in CLAIMS if claim in draft.claims]
    manifest = folder / MANIFEST_NAME
    document = scoped_manifest(draft.product or default_product, claims, draft.recompute)
    if draft.optional_metrics:
        document["metrics"] = dict.fromkeys(draft.optional_metrics)  # Null asks for a value.
    write_atomically(manifest, json_text(document))
    errors = [finding for finding in fill_manifest(manifest)["findings"] if finding["severity"] == "error"]
    if errors:
        reasons = [f"{error['pointer']}: {error['message']}" for error in errors[:_MOST_ERRORS]]
        raise DataError("\n".join(["these results give no valid bundle:", *reasons]))
    _check_numbers(draft, read_document(manifest).value["metrics"])


def _read_result(path: Path) -> tuple[str, SavedResult]:
    if path.is_dir():
        if not os.path.isfile(path / RUN_RESULT_NAME):
            raise UsageError(f"{printable(str(path))} has no {RUN_RESULT_NAME}; give a finished run, or a JSON result")
        path = path / RUN_RESULT_NAME
    document = read_document(path)
    contract = detect_contract(document.value)
    if contract not in _ADD_RESULT:
        commands = "`run`, `score`, `notes`, `measure`, `qoe` or `qa`"
        raise DataError(f"{printable(str(path))}: this is no JSON result of {commands}; save one with `--format json`")
    return str(contract), SavedResult(valid_value(path, str(contract)), path)


def _check_numbers(draft: DraftBundle, metrics: JsonObject) -> None:
    for name, (expected, result) in draft.expected.items():
        if name in metrics and not math.isclose(metrics[name], expected, rel_tol=1e-6, abs_tol=1e-6):
            difference = f"it has {expected:g} for `{name}`, but its files now give {metrics[name]:g}"
            raise result.refusal(f"{difference}; make it again")


def _add_notes(draft: DraftBundle, result: SavedResult) -> None:
    product, others = draft.split_systems(result.value.get("systems", [result.value]), result)
    checker = product["checker"].partition(":")[0]
    if checker not in ("lexical", "semantic", "model") or choose_checker(checker).name != product["checker"]:
        advice = "use `semantic`, `lexical` or `model`, with its own models"
        raise result.refusal(f"a proof cannot name the checker {quote(product['checker'])}; {advice}")
    recipe = result.located(product.get("recipe"))
    folders = file_names(system["name"] for system in (product, *others))
    source = {
        "generated": _copy_notes(draft, recipe["generated"], f"notes/systems/{folders[product['name']]}", result),
        "transcript": draft.copy(recipe["transcript"]["path"], "notes/transcript", result),
        "checker": checker,
    }
    if recipe["reference"]:
        source["reference"] = _copy_notes(draft, recipe["reference"], "notes/reference", result)
    if recipe["threshold"] != choose_checker(checker).threshold:
        source["threshold"] = recipe["threshold"]
    source |= {name: recipe[name] for name in ("headings", "date") if name in recipe}
    draft.add_source("notes", source, result)
    for other in others:
        generated = result.located(other.get("recipe"))["generated"]
        folder = f"notes/systems/{folders[other['name']]}"
        draft.baseline(other["name"])["notes"] = _copy_notes(draft, generated, folder, result)
    draft.claims.append("notes")
    draft.expect({name: score["rate"] for name, score in product["metrics"].items()}, result)


def _copy_notes(draft: DraftBundle, source: str, folder: str, result: SavedResult) -> str:
    if os.path.isdir(source):
        # A recipe has the digests of the skipped files too.
        result.files_read.difference_update(map(real_path, filter(is_about_the_folder, files_of(Path(source)))))
    return draft.copy(source, folder, result)


def _add_measurement(draft: DraftBundle, result: SavedResult) -> None:
    measure, threshold, recipe = result.value["measure"], result.value["threshold"], result.value.get("recipe")
    if not recipe:
        raise result.refusal("it does not name its files; make it again with `mtp measure --format json`")

    def copies(role: str) -> list[str]:
        if role not in recipe["inputs"]:
            raise result.refusal(f"its `recipe` names no `{role}`")
        return [draft.copy(result.input(path), f"measurements/{role}", result) for path in recipe["inputs"][role]]

    source: JsonObject = {}
    if measure == "latency":
        draft.add_source("latency", source, result)
        draft.claims.append("latency")
        source["events"] = copies("events")[0]
    elif measure == "av":
        draft.add_source("audio_visual", source, result)
        draft.claims.append("audio_visual")
        source |= {"truth": copies("truth"), "predictions": copies("predictions"), "threshold": threshold}
    elif threshold is None:
        raise result.refusal(
            f"a claim on voice profiles needs the threshold that the product uses; give {option('threshold')}"
        )
    else:
        draft.add_source("voice", source, result)
        draft.claims.append("speaker_identity")
        source |= {"trials": copies("trials")[0], "threshold": threshold}
    if recipe["columns"]:
        source["columns"] = recipe["columns"]
    draft.expect(result.value["metrics"], result)


def _add_calls(draft: DraftBundle, result: SavedResult) -> None:
    recipe = result.value.get("recipe")
    if not recipe:
        raise result.refusal("it does not name its files; make it again with `mtp qoe`")
    digests = {name: digest for run in result.value["runs"] for name, digest in run["files"].items()}
    source = {"calls": draft.copy(result.located_tree(recipe["path"], digests), "network", result)}
    source |= {name: recipe[name] for name in ("columns", "units", "flow", "scenario") if recipe[name]}
    draft.add_source("network", source, result)
    draft.claims.append("network")
    draft.expect({name: worst for name, (worst, _) in worst_of_calls(result.value["runs"]).items()}, result)


def _add_logs(draft: DraftBundle, result: SavedResult) -> None:
    files = [result.input(file["path"] or "") for file in result.value["files"]]
    # The result has no digests, and another log may have the same name.
    if _verdicts(review_logs(files)) != _verdicts(result.value):
        raise result.refusal("its logs now give other verdicts; make it again")
    logs = [draft.copy(file, "logs", result) for file in files]
    draft.recompute["logs"] = list(dict.fromkeys([*draft.recompute.get("logs", ()), *logs]))
    draft.claims.append("privacy")


def _verdicts(result: Mapping[str, Any]) -> dict[str, str]:
    return {row["flow"]: row["machine_verdict"] for row in result["qa_review_checklist"]}


_ADD_RESULT: dict[str, Callable[[DraftBundle, SavedResult], None]] = {
    "score_result": add_scores,
    "notes_result": _add_notes,
    "notes_comparison": _add_notes,
    "measurement": _add_measurement,
    "vc_network_qoe": _add_calls,
    "qa_result": _add_logs,
}
