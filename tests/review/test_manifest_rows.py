"""A review of notes in a proof, and reviews behind a manifest's `manual` rows and its review status."""

from pathlib import Path

import pytest

import mtp_core as mtp
from tests.review.meetings import answered, ctm, misheard, spoken
from tests.support import DELETE, REPORT_NAME, edited, load, located, save

TRUE = [f"Team {n} ships release {n + 500}." for n in range(92)]
FALSE = [f"Team {n} hires {n + 900} clowns." for n in range(8)]
ROW, STATUS = "/generated_artifact_scores/5", "/baseline_comparisons/0/manual_review_status"


def notes_review(notes, transcript, sample=40, **options):
    review = mtp.draw_review(mtp.compare_notes(notes, transcript, checker="lexical", **options), sample=sample)
    for item in review["items"]:
        right, wrong = ("supported", "unsupported") if item["notes"] is None else ("present", "omitted")
        item["answer"] = wrong if "clowns" in item["text"] else right
    return review


def write_notes(folder):
    (folder / "said.txt").write_text("".join(f"Mina: {line}\n" for line in TRUE))
    save(folder / "notes.json", {"summary_claims": TRUE + FALSE})
    review = notes_review({"acme": folder / "notes.json"}, folder / "said.txt")
    save(folder / "review.json", review)
    return review


def hallucination(report):
    return next(number for number in report["numbers"] if number["name"] == "hallucination_rate")


def test_a_proof_of_reviewed_notes_has_the_estimate_and_hides_no_deleted_row(run):
    review = write_notes(Path())
    notes = "notes", "notes.json", "--transcript", "said.txt", "--checker", "lexical", "--review", "review.json"
    assert run(*notes, "-o", "result.json").code == 0
    assert run("init", "proof", "--from", "result.json").code == 0
    assert run("report", "proof/manifest.json", "-o", "out", "--require-verified").code == 0
    report, score = load(Path("out", REPORT_NAME)), load("result.json")["metrics"]["hallucination_rate"]
    assert (hallucination(report)["recomputed"], hallucination(report)["interval"]) == (
        score["rate"],
        score["interval"],
    )
    assert "estimated from 40 rows" in Path("out", REPORT_NAME).with_suffix(".html").read_text()
    assert mtp.verify("out")["changes"] == []

    for member in "items", "rows":
        review[member] = [row for row in review[member] if "clowns" not in row["text"]]
    save(Path("proof/notes/reviews/review.json"), review)
    assert not mtp.verify("out")["passed"]
    save(Path("proof/manifest.json"), edited(load("proof/manifest.json"), {"/metrics": DELETE}))
    assert hallucination(mtp.build_report("proof/manifest.json"))["interval"][1] >= 0.08


def findings(example, changes, place, only):
    manifest = edited(load(example), changes)
    manifest["recompute"] = {key: own for key, own in manifest["recompute"].items() if key in only}
    found = located(mtp.validate(manifest, base_dir=example.parent))
    return [(rule, pointer.removeprefix(place)) for rule, pointer in found if pointer.startswith(place)]


def test_a_review_backs_a_manual_row(example):
    review = write_notes(example.parent)
    result = mtp.score_notes("bundle/notes.json", "bundle/said.txt", checker="lexical", review=review)
    rate, (_, high) = (result["metrics"]["hallucination_rate"][member] for member in ("rate", "interval"))
    manual = {
        "/recompute/notes": {"generated": "notes.json", "transcript": "said.txt"},
        f"{ROW}/judge_mode": "manual",
        f"{ROW}/proof": {"manual_review": "review.json"},
        f"{ROW}/observed_score": rate,
        f"{ROW}/threshold": high,
        "/metrics/hallucination_rate": rate,
    }

    def with_row(changes, only=("notes",)):
        return findings(example, manual | changes, ROW, only)

    assert with_row({}) == []
    flattered = {f"{ROW}/observed_score": 0, "/metrics/hallucination_rate": 0}
    assert with_row(flattered) == [("metric-mismatch", "/observed_score")]
    assert with_row({f"{ROW}/threshold": rate + 0.001}) == [("not-recomputed", "/passed")]
    uncovered = [("recompute-evidence", "/proof/manual_review")]
    assert with_row({"/recompute/notes": load(example)["recompute"]["notes"]}) == uncovered
    assert with_row({}, only=("voice",)) == uncovered


@pytest.mark.parametrize("is_of_both", [True, False])
def test_a_review_of_notes_backs_the_status_only_if_it_covers_both_systems(example, is_of_both):
    write_notes(example.parent)
    save(Path("bundle/last.json"), {"summary_claims": [f"Clowns run office {n}." for n in range(50)]})
    if is_of_both:
        notes = {"acme": "bundle/notes.json", "last": "bundle/last.json"}
        save(Path("bundle/review.json"), notes_review(notes, "bundle/said.txt"))
    changes = {
        "/recompute/notes": {"generated": "notes.json", "transcript": "said.txt"},
        "/recompute/baselines": {"eliza_current_baseline": {"notes": "last.json", "review": "review.json"}},
        STATUS: "reviewed",
    }
    assert findings(example, changes, STATUS, ("notes", "baselines")) == [("metric-mismatch", "")] * (not is_of_both)


def test_a_review_of_speech_backs_the_status_and_gives_the_rates(example, run):
    said = spoken(5)
    ours, theirs = (ctm(f"bundle/{n}.ctm", misheard(said, n / 10, n)) for n in (1, 3))
    save(Path("bundle/review.json"), answered(mtp.draw_review([ours, theirs], sample=12), said))
    row = "/baseline_comparisons/0"
    changes = {
        "/recompute": {"baselines": {"eliza_current_baseline": {"review": "review.json"}}},
        f"{row}/eliza_artifact": "1.ctm",
        f"{row}/baseline_artifact": "3.ctm",
        f"{row}/computed_metrics": DELETE,
    }
    save(example, edited(load(example), changes))
    assert mtp.fill_manifest(example)["valid"]
    filled = load(example)["baseline_comparisons"][0]
    rates = filled["computed_metrics"]["wer"]
    assert filled["manual_review_status"] == "reviewed"
    assert (rates["product"], rates["baseline"]) == pytest.approx((0.1, 0.3), abs=0.03)
    assert run("report", example, "-o", "reviewed").code == 0
    page = Path("reviewed", REPORT_NAME).with_suffix(".html").read_text()
    assert ("estimated from 12 clips" in page, "has answers on both systems" in page) == (True, True)
    ctm(theirs, misheard(said, 0.5, 4))
    assert findings(example, {}, STATUS, ("baselines",)) == [("metric-mismatch", "")]
