"""A scoped bundle from saved results: each kind of result gives its claims, its files and its source."""

import math
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, cast

from mtp_core.base.errors import DataError
from mtp_core.base.files import PathLike, file_names, files_of, json_text, real_path, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.wording import check_choice, listing, quote
from mtp_core.events.qa import review_logs
from mtp_core.judging.folders import GOLDEN_NOTES, files_by_meeting, has_meeting_folders, is_about_the_folder
from mtp_core.notes.checkers.choice import choose_checker
from mtp_core.notes.note_takers import failures_of
from mtp_core.proof.authoring.draft_bundle import DraftBundle, DraftFile, SavedResult
from mtp_core.proof.authoring.filling import fill_manifest
from mtp_core.proof.authoring.from_scores import add_estimate, add_review, add_scores
from mtp_core.proof.authoring.scaffold import MANIFEST_NAME, scoped_manifest
from mtp_core.proof.recompute.measurements import worst_of_calls
from mtp_core.proof.report.digests import with_paths_changed
from mtp_core.proof.verify.reports import find_manifest
from mtp_core.results import kinds
from mtp_core.results.claims import CLAIMED_METRICS, CLAIMS
from mtp_core.results.metrics import METRICS, computed_as
from mtp_core.results.saved import digests_in, read_saved
from mtp_core.validation.bundle import BundleFile
from mtp_core.validation.documents import read_document
from mtp_core.validation.lanes import MOCK_LANE, SCOPED_LANE
from mtp_models.dicts.measurement import Measurement
from mtp_models.dicts.notes_result import NotesResult
from mtp_models.dicts.proof_report import ProofReport
from mtp_models.dicts.qa_result import QaResult
from mtp_models.dicts.result import Result
from mtp_models.dicts.vc_network_qoe import NetworkQoeContract

_MOST_ERRORS = 5
_REPORT_FOLDER = "report"


def write_bundle(folder: Path, results: Sequence[PathLike], system: str | None, default_product: str) -> None:
    """Write the evidence and a filled manifest into an empty folder."""
    draft = DraftBundle(product=system)
    for path in results:
        result = _read_result(Path(path))
        _ADD_RESULT.get(result.saved.kind, _add_as_declared)(draft, result)
    if system and draft.systems:
        check_choice("system", system, dict.fromkeys(draft.systems))
    draft.check_whose_results()
    draft.write_files(folder)
    claims = [claim for claim in CLAIMS if claim in draft.claims]
    manifest = folder / MANIFEST_NAME
    document = scoped_manifest(draft.product or default_product, claims, draft.recompute)
    document["metrics"] = dict.fromkeys(_unclaimed_metrics(draft))  # Null asks for a value.
    document |= draft.members
    if draft.results:
        document["results"] = draft.results
    write_atomically(manifest, json_text(document))
    errors = [finding for finding in fill_manifest(manifest)["findings"] if finding["severity"] == "error"]
    if errors:
        reasons = [f"{error['pointer']}: {error['message']}" for error in errors[:_MOST_ERRORS]]
        raise DataError("\n".join(["these results give no valid bundle:", *reasons]))
    _check_numbers(draft, read_document(manifest).value["metrics"])


def _read_result(path: Path) -> SavedResult:
    saved = read_saved(path, [kind for kind in kinds.MEASURED_KINDS if kind is not kinds.VALIDATION], "proved")
    return SavedResult(saved, saved.file or path)


def _unclaimed_metrics(draft: DraftBundle) -> list[str]:
    """A claim brings its own metrics. A manifest has any other only if it declares it."""
    claimed = set(map(computed_as, CLAIMED_METRICS))
    return [name for name in draft.expected if name in METRICS and computed_as(name) not in claimed]


def _check_numbers(draft: DraftBundle, metrics: dict[str, float]) -> None:
    expected = {computed_as(name): entry for name, entry in draft.expected.items()}
    for name, value in metrics.items():
        if computed_as(name) not in expected:
            continue
        stored, result = expected[computed_as(name)]
        if not math.isclose(value, stored, rel_tol=1e-6, abs_tol=1e-6):
            raise result.refusal(f"it has {stored:g} for `{name}`, but its files now give {value:g}; make it again")


def _add_as_declared(draft: DraftBundle, result: SavedResult, without: Collection[str] = ()) -> None:
    """For a result that nothing can compute again. Only its numbers are kept, since its details may quote a meeting."""
    kind, rows = result.saved.kind, result.saved.measurements
    if kind.systems == "list":
        product, _ = draft.split_systems(result.saved.systems, result)
        rows = [row for row in rows if row["system"] == product["name"]]
    rows = [row for row in rows if row["value"] is not None and row["metric"] not in without]
    if not rows:
        raise result.refusal("it has no number")
    names = (kind.command if number == 1 else f"{kind.command}_{number}" for number in count(1))
    name = next(name for name in names if name not in draft.results)
    numbers: Result = {"passed": result.saved.value["passed"], "measurements": rows, "gates": [], "findings": []}
    draft.results[name] = f"results/{name}.json"
    draft.files[draft.results[name]] = DraftFile(result.file, json_text(numbers).encode())


def _add_report(draft: DraftBundle, result: SavedResult) -> None:
    """Its evidence is taken over, and measured again. A report that recomputed nothing can only be cited."""
    report = cast(ProofReport, result.saved.value)
    if report["lane"] == MOCK_LANE:
        raise result.refusal("it is of the mock lane, so its numbers describe no product")
    if report.get("example"):
        draft.members["example"] = True
    values = result.exact_values()
    claims = report.get("claims") or [id_ for id_, claim in CLAIMS.items() if values.keys() & claim.metrics]
    manifest = real_path(find_manifest(result.saved, bundle=None))
    draft.product = draft.product or report.get("product", report["provider_mode"])
    if not (claims and os.path.isfile(manifest)):
        _add_as_declared(draft, result)
        return
    digests = {digest["path"]: digest["sha256"] or "" for digest in digests_in(report)}
    files = {name: BundleFile(manifest.parent, name) for name in digests}
    if refused := next((file.unreadable for file in files.values() if file.unreadable), None):
        raise result.refusal(refused)
    paths = {name: file.path for name, file in files.items()} | {manifest.name: manifest}
    result.admit(digests | {manifest.name: report.get("manifest_sha256", "")}, paths)

    earlier = read_document(manifest).value
    wanted = {"run", "stressors", *(source for claim in claims for source in CLAIMS[claim].sources)}
    if report["lane"] == SCOPED_LANE:
        wanted.add("baselines")
    sources = {name: source for name, source in earlier.get("recompute", {}).items() if name in wanted}
    for name, source in with_paths_changed(sources, lambda path: f"{_REPORT_FOLDER}/{path}").items():
        draft.add_source(name, source, result)
    draft.results |= {name: f"{_REPORT_FOLDER}/{path}" for name, path in earlier.get("results", {}).items()}
    draft.files |= {f"{_REPORT_FOLDER}/{file.normal_name}": DraftFile(file.path) for file in files.values()}
    draft.members["evidence"] = {"report": _REPORT_FOLDER}
    draft.claims += claims
    if report["lane"] == SCOPED_LANE:
        draft.expect({name: value for name, value in values.items() if name in report["metrics"]}, result)


def _add_notes(draft: DraftBundle, result: SavedResult) -> None:
    product, others = draft.split_systems(cast(list[NotesResult], result.saved.systems), result)
    for system in product, *others:
        if "run" in system and (failures := failures_of(system["run"])):
            failed = f"{quote(system['name'])} failed on {listing(list(failures)[:_MOST_ERRORS])}"
            raise result.refusal(f"{failed}, so its notes have no scores to prove; run it again")
    checker = product["checker"].partition(":")[0]
    if checker not in ("lexical", "semantic", "model") or choose_checker(checker).name != product["checker"]:
        advice = "use `semantic`, `lexical` or `model`, with its own models"
        raise result.refusal(f"a proof cannot name the checker {quote(product['checker'])}; {advice}")
    recipe = result.located(product.get("recipe"))
    if not recipe["transcript"]:
        raise result.refusal("it names no transcript; make it again with the command")
    folders = file_names(system["name"] for system in (product, *others))
    source: JsonObject = {
        "generated": _copy_notes(
            draft, recipe["generated"], product["name"], f"notes/systems/{folders[product['name']]}", result
        ),
        "transcript": draft.copy(recipe["transcript"]["path"], "notes/transcript", result),
        "checker": checker,
    }
    if recipe["reference"]:
        source["reference"] = _copy_notes(draft, recipe["reference"], GOLDEN_NOTES, "notes/reference", result)
    if recipe["threshold"] != choose_checker(checker).threshold:
        source["threshold"] = recipe["threshold"]
    if reviews := recipe.get("reviews"):
        source["reviews"] = [add_review(draft, file, "notes/reviews", result) for file in reviews]
    source |= _given(recipe, "headings", "date")
    if encoding := recipe.get("encoding") or recipe["transcript"]["encoding"]:
        source["encoding"] = encoding
    draft.add_source("notes", source, result)
    for other in others:
        generated = result.located(other.get("recipe"))["generated"]
        folder = f"notes/systems/{folders[other['name']]}"
        draft.baseline(other["name"])["notes"] = _copy_notes(draft, generated, other["name"], folder, result)
    draft.claims.append("notes")
    if "run" in product:  # The notes cannot show the time and the memory that they took.
        _add_as_declared(draft, result, without=product["metrics"])
    values = result.exact_values(product["name"])
    draft.expect({name: value for name, value in values.items() if name in product["metrics"]}, result)


def _given(recipe: Mapping[str, Any], *settings: str) -> JsonObject:
    return {name: recipe[name] for name in settings if recipe.get(name)}


def _copy_notes(draft: DraftBundle, source: str, name: str, folder: str, result: SavedResult) -> str:
    if has_meeting_folders(source):  # A manifest names a folder for each system.
        for meeting, file in files_by_meeting(source, name).items():
            if real_path(file) in result.files_read:
                draft.files[f"{folder}/{meeting}{file.suffix or '.txt'}"] = DraftFile(file)
        return folder
    if os.path.isdir(source):
        # A recipe has the digests of the skipped files too.
        result.files_read.difference_update(map(real_path, filter(is_about_the_folder, files_of(Path(source)))))
    return draft.copy(source, folder, result)


def _add_measurement(draft: DraftBundle, result: SavedResult) -> None:
    measurement = cast(Measurement, result.saved.value)
    measure, threshold, recipe = measurement["measure"], measurement["threshold"], measurement.get("recipe")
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
    source |= _given(recipe, "columns", "encoding")
    draft.expect(result.exact_values(), result)


def _add_calls(draft: DraftBundle, result: SavedResult) -> None:
    calls = cast(NetworkQoeContract, result.saved.value)
    recipe = calls.get("recipe")
    if not recipe:
        raise result.refusal("it does not name its files; make it again with `mtp qoe`")
    digests = {name: digest for run in calls["runs"] for name, digest in run["files"].items()}
    source: JsonObject = {"calls": draft.copy(result.located_tree(recipe["path"], digests), "network", result)}
    source |= _given(recipe, "columns", "units", "flow", "scenario", "encoding")
    draft.add_source("network", source, result)
    draft.claims.append("network")
    draft.expect({name: worst for name, (worst, _) in worst_of_calls(result.saved.measurements).items()}, result)


def _add_logs(draft: DraftBundle, result: SavedResult) -> None:
    review = cast(QaResult, result.saved.value)
    files = [result.input(file["path"] or "") for file in review["files"]]
    # The result has no digests, and another log may have the same name.
    if _verdicts(review_logs(files)) != _verdicts(review):
        raise result.refusal("its logs now give other verdicts; make it again")
    logs = [draft.copy(file, "logs", result) for file in files]
    draft.recompute["logs"] = list(dict.fromkeys([*draft.recompute.get("logs", ()), *logs]))
    draft.claims.append("privacy")


def _verdicts(result: QaResult) -> dict[str, str]:
    return {row["flow"]: row["machine_verdict"] for row in result["qa_review_checklist"]}


_ADD_RESULT: dict[kinds.ResultKind, Callable[[DraftBundle, SavedResult], None]] = {
    kinds.SCORE: add_scores,
    kinds.RUN: add_scores,
    kinds.ESTIMATE: add_estimate,
    kinds.NOTES: _add_notes,
    kinds.NOTES_COMPARISON: _add_notes,
    kinds.MEASURE: _add_measurement,
    kinds.QOE: _add_calls,
    kinds.QA: _add_logs,
    kinds.REPORT: _add_report,
}
"""The numbers of any other kind are only declared."""
