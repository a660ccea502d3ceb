"""An unclear row counts for neither side: in scores, gates, baselines, views and proofs."""

import json
import re
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.notes.checkers import Check
from mtp_core.results.gates import sentence
from mtp_core.views.html.proof_headline import headline
from tests.support import load, save

SAID = [{"speaker": "Mina", "start": 0, "end": 4, "text": "The office lease costs 4000 euros a month."}]
CHECKS = {
    "true": Check(score=1, reason="said"),
    "false": Check(score=0, reason="denied", is_contradicted=True),
    "unfound": Check(score=0, reason="not found"),
    "loose": Check(score=1, reason="partly found", is_doubtful=True),
}


class Scripted:
    """The first word of a row is its verdict."""

    name, threshold = "scripted", 0.5

    def check(self, claims, progress=None):
        return [CHECKS[claim.text.split()[0]] for claim in claims]


def notes_with(**counts):
    return {"summary_claims": [f"{kind} row {index}" for kind, count in counts.items() for index in range(count)]}


def scored(counts, **options):
    result = mtp.score_notes(notes_with(**counts), SAID, checker=Scripted(), **options)
    assert mtp.validate(result).findings == []
    return result


def row_of(result, metric="hallucination_rate"):
    return next(row for row in result["measurements"] if row["metric"] == metric)


def gate_of(result, metric="hallucination_rate"):
    return next(gate for gate in result["gates"] if gate["metric"] == metric)


@pytest.mark.parametrize(
    ("counts", "value", "ends"),
    [
        ({"true": 9, "false": 1}, 0.1, None),
        ({"true": 9, "unfound": 1}, 0, [0, 0.1]),
        ({"true": 16, "false": 2, "unfound": 1, "loose": 1}, 0.111111, [0.1, 0.2]),
        ({"true": 8, "unfound": 1}, None, [0, 0.111111]),
        ({"true": 8, "loose": 2}, None, [0, 0.2]),
        ({"unfound": 3}, None, [0, 1]),
    ],
)
def test_a_score_is_that_of_the_decided_rows_while_its_range_is_narrow(counts, value, ends):
    result = scored(counts)
    row = row_of(result)
    assert (row["value"], row["range"], row["total"]) == (value, ends, sum(counts.values()))
    assert result["hallucination_rate"] == result["meetings"]["meeting"]["hallucination_rate"] == value
    assert row["errors"] == result["details"]["unsupported_generated_items"] == counts.get("false", 0)
    assert result["notes_factuality"] == (None if value is None else pytest.approx(1 - value))
    assert value is not None or "cannot tell" in row["reason"]


@pytest.mark.parametrize(
    ("limit", "passed", "undecided"),
    [(0.5, True, False), (0.49, False, True), (0.2, False, True), (0.19, False, False)],
)
def test_a_gate_goes_by_the_whole_range(limit, passed, undecided):
    limits = {"at_most": {"hallucination_rate": limit}, "at_least": {"notes_factuality": 1 - limit}}
    for gate in scored({"true": 5, "false": 2, "unfound": 2, "loose": 1}, **limits)["gates"]:
        assert (gate["passed"], gate.get("undecided", False)) == (passed, undecided)
        assert ("a better checker" in sentence(gate), "review" in sentence(gate)) == (undecided, undecided)


def test_a_number_does_not_pass_while_its_range_reaches_past_the_limit():
    gate = gate_of(scored({"true": 9, "loose": 1}, at_most={"hallucination_rate": 0.05}))
    assert (gate["value"], gate["passed"], gate["undecided"]) == (0, False, True)
    assert gate["worst_rows"][0]["name"].endswith("row 10: cannot tell")


@pytest.mark.parametrize(
    ("counts", "passed", "undecided"),
    [
        ({"true": 5, "false": 1, "unfound": 4}, True, False),
        ({"true": 5, "false": 1, "loose": 4}, True, False),
        ({"true": 9, "false": 1}, True, False),
        ({"true": 5, "false": 2, "unfound": 3}, False, False),
        ({"true": 7, "false": 3}, False, False),
        ({"true": 4, "false": 1, "unfound": 5}, False, True),
    ],
)
def test_a_baseline_compares_both_ends(counts, passed, undecided):
    baseline = scored({"true": 5, "false": 1, "unfound": 4})
    result = scored(counts, baseline=baseline)
    for metric in "hallucination_rate", "notes_factuality":
        assert (gate_of(result, metric)["passed"], "undecided" in gate_of(result, metric)) == (passed, undecided)
    assert scored(counts, baseline=baseline, tolerance=0.2)["passed"]
    changed = next(row for row in mtp.compare_results(baseline, result)["metrics"] if "halluc" in row["metric"])
    (series,) = mtp.result_history([baseline, result], metrics=["hallucination_rate"])["series"]
    assert changed["is_worse"] == series["points"][1]["is_worse"] == (not passed)
    assert changed["old_range"] == series["points"][0]["range"] == [0.1, 0.5]


@pytest.mark.parametrize(("unfound", "passed"), [(3, True), (4, False)])
def test_a_baseline_from_before_ranges_is_held_against_the_same_guess(unfound, passed):
    earlier = scored({"true": 7, "false": 3}) | {"mtp_version": "0.1.0"}
    del earlier["measurements"], earlier["ranges"]
    assert scored({"true": 8 - unfound, "unfound": unfound, "loose": 2}, baseline=earlier)["passed"] is passed


def test_shared_meetings_pool_their_unclear_rows():
    def of_meetings(baseline=None, **meetings):
        notes = {name: json.dumps(notes_with(**counts)).encode() for name, counts in meetings.items()}
        said = [turn | {"recording": name} for name in meetings for turn in SAID]
        return mtp.score_notes(notes, said, checker=Scripted(), baseline=baseline, shared_meetings=bool(baseline))

    baseline = of_meetings(a={"true": 2, "unfound": 2}, b={"true": 4})
    gate = gate_of(of_meetings(baseline, a={"true": 2, "unfound": 1, "false": 1}, c={"true": 4}))
    assert (gate["range"], gate["best_end_limit"], gate["limit"], gate["passed"]) == ([0.25, 0.5], 0, 0.5, False)
    assert of_meetings(baseline, a={"true": 2, "unfound": 2}, c={"false": 4})["passed"]


@pytest.mark.parametrize(
    ("one", "other", "best"),
    [
        ({"true": 2, "unfound": 8}, {"true": 1, "loose": 9}, []),
        ({"false": 4}, {"false": 2, "loose": 2}, []),
        ({"true": 19, "unfound": 1}, {"true": 18, "loose": 2}, []),
        ({"true": 6, "unfound": 4}, {"false": 5, "loose": 5}, ["60 % to 100 %"] * 2 + ["0 % to 40 %"]),
    ],
)
def test_no_system_is_ahead_by_its_unclear_rows(one, other, best):
    systems = {"other": notes_with(**other), "one": notes_with(**one)}
    comparison = mtp.compare_notes(systems, SAID, checker=Scripted())
    assert comparison["systems"][1]["metrics"]["notes_factuality"]["against_first"] is None
    page = mtp.render_html(*comparison["systems"]).replace("\u00a0", " ")
    assert sorted(re.findall(r'class="n best">([^<]*?) <', page)) == sorted(best)


PARAPHRASES = ["Rent for our premises is steep.", "The office lease costs 4000 euros."]


@pytest.fixture
def files(run):
    save(Path("said.json"), SAID)
    save(Path("notes.json"), {"summary_claims": PARAPHRASES})
    return "notes", "notes.json", "--transcript", "said.json", "--checker", "lexical"


def test_every_output_has_the_range_in_place_of_a_number(run, files):
    gated = (*files, "--max", "hallucination_rate=0.1")
    assert run(*gated, "-o", "result.json").code == 1
    assert "– (0 % to 50 %, 1 row unclear)" in run(*files).out
    assert re.search(r"hallucination_rate,all,,.*cannot tell.*,0\.0,0\.5,", run(*files, "--format", "csv").out)
    for output_format in "junit", "github":
        assert "undecided: it is between 0 and 0.5" in run(*gated, "--format", output_format).out
    assert "0 % to 50 %, cannot tell" in run("history", "result.json").out
    assert run("verify", "result.json").code == 0
    assert run(*files, "--baseline", "result.json", "-o", "again.json").code == 0
    assert run("verify", "again.json").code == 0


@pytest.fixture
def manifest(run, files):
    run(*files, "-o", "result.json")
    assert run("init", "proof", "--from", "result.json").code == 0
    return Path("proof/manifest.json")


@pytest.mark.parametrize(
    ("declared", "rule"), [(0, "not-recomputed"), (0.5, "not-recomputed"), (0.6, "metric-mismatch")]
)
def test_a_number_inside_the_range_stays_declared(manifest, declared, rule):
    document = load(manifest)
    assert "hallucination_rate" not in document["metrics"]
    document["metrics"]["hallucination_rate"] = declared
    manifest.write_text(json.dumps(document))
    assert [finding.rule for finding in mtp.validate(manifest).findings] == [rule]
    if rule == "not-recomputed":
        report = mtp.build_report(manifest, at_most={"hallucination_rate": 0.1})
        number = next(number for number in report["numbers"] if number["name"] == "hallucination_rate")
        assert (number["status"], report["verified"], gate_of(report)["undecided"]) == ("declared", False, True)


def test_a_proof_has_the_range_and_no_grade_from_its_good_end(run, manifest):
    assert run("report", manifest, "-o", "out", "--max", "hallucination_rate=0.5", "--require-verified").code == 0
    assert run("verify", "out").code == 0
    page = next(Path("out").glob("*.html")).read_text(encoding="utf-8").replace("\u00a0", " ")
    assert "<strong>Unclear: notes</strong>" in page
    assert "<strong>0 % to 50 %</strong>" in page


@pytest.mark.parametrize(("ends", "grade"), [((0.2, 1), "Unclear"), ((0.15, 0.25), "Fair"), ((0.3, 1), "Poor")])
def test_a_fair_claim_does_not_stand_for_notes_that_may_be_poor(manifest, ends, grade):
    report = mtp.build_report(manifest)
    number = next(number for number in report["numbers"] if number["name"] == "hallucination_rate")
    wer = {key: value for key, value in number.items() if key != "range"} | {"name": "wer", "recomputed": 0.2}
    number["range"] |= {"low": ends[0], "high": ends[1]}
    report["claims"].append("transcription")
    assert headline(report, {"wer": wer, "hallucination_rate": number})["grade"] == grade


def test_a_baselines_gate_names_the_limit_of_each_end():
    result = scored({"true": 5, "false": 5}, baseline=scored({"true": 2, "false": 1, "unfound": 7}))
    assert sentence(gate_of(result)).endswith(
        "0.5; the baseline allows at most 0.1 in the best case and 0.8 in the worst"
    )
    assert sentence(gate_of(result, "notes_factuality")).endswith("at least 0.9 in the best case and 0.2 in the worst")
