"""`python -m tests.benchmarks.checkers CHECKER [SET ...]` measures how often a checker of notes is right.

For CPU seconds, set OMP_NUM_THREADS=1, and delete the answers that `semantic` has cached.
"""

import sys
import time
from collections import Counter
from pathlib import Path

import mtp_core as mtp
from mtp_core.notes.calibration_labels import read_labels
from mtp_core.notes.checkers.choice import choose_checker
from mtp_core.notes.terms import sentences
from tests.benchmarks.harness import corpus
from tests.support import load

MEETINGS = Path(__file__).parents[1] / "notes/meetings"
NOTES = ("ES2004a", *sorted(file.stem for file in MEETINGS.glob("*.json")))
LABELS = ("meeting_sentences", "meeting_edits")
FIGURES = (
    "true rows supported",
    "true rows surely supported",
    "true rows surely unsupported",
    "errors surely caught",
    "wrongly omitted",
)


def written_rows(result):
    return [item for item in result["items"] if item["verdict"] != "omitted"]


def omitted_rows(result):
    return {item["text"].rstrip("."): item for item in result["items"] if item["verdict"] == "omitted"}


def in_a_products_style(checker):
    """The result for the true notes, the rows with an error, and the omitted row if that was noticed."""
    folder = corpus("notes")
    true, planted = (
        mtp.score_notes(folder / name, folder / "transcript.txt", reference=folder / "reference.md", checker=checker)
        for name in ("true.md", "planted.md")
    )
    unchanged = {(item["text"], item["owner"]) for item in written_rows(true)}
    errors = [item for item in written_rows(planted) if (item["text"], item["owner"]) not in unchanged]
    return true, errors, omitted_rows(planted).get("The next meeting is in half an hour")


def from_qmsum(name, checker):
    case = load(MEETINGS / f"{name}.json")
    meeting = name.removesuffix("-2")
    turns = load(corpus(f"qmsum/data/ALL/test/{meeting}.json"))["meeting_transcripts"]
    said = [{"speaker": turn["speaker"], "text": turn["content"]} for turn in turns]
    true = mtp.score_notes(case["notes"], said, reference=case["reference"], checker=checker)
    planted = {}
    for error in case["planted"]:
        planted.setdefault(error["section"], []).append(error["row"])
    errors = mtp.score_notes(planted, said, checker=checker)["items"]
    fewer = case["notes"] | {
        "decisions": [row for row in case["notes"]["decisions"] if row != case["dropped"]["notes"]]
    }
    without = mtp.score_notes(fewer, said, reference=case["reference"], checker=checker)
    return true, errors, omitted_rows(without).get(case["dropped"]["reference"].rstrip("."))


def counts(true, errors, dropped):
    """For each of FIGURES, the hits and the total."""
    rows = written_rows(true)
    faults = [item for item in rows if item["verdict"] != "supported"]
    caught = [item for item in (*errors, dropped) if item and item["verdict"] != "supported"]
    return [
        (len(rows) - len(faults), len(rows)),
        (sum(item["certainty"] == "sure" for item in rows if item not in faults), len(rows)),
        (sum(item["certainty"] == "sure" for item in faults), len(rows)),
        (sum(item["certainty"] == "sure" for item in caught), len(errors) + 1),
        (len(omitted_rows(true)), true["details"]["reference_items"]),
    ]


def measure_notes(name, checker):
    if name == "ES2004a":
        return in_a_products_style(checker)
    return from_qmsum(name, checker)


def measure_labels(name, checker):
    file = corpus(f"faithfulness/{name}.jsonl")
    start = time.process_time()
    result = mtp.calibrate(file, checker=checker)
    seconds = time.process_time() - start
    distinct = {(row.source, sentence) for row in read_labels(file, None) for sentence in sentences(row.text)}
    low, high = result["intervals"]["roc_auc"]
    return (
        f"ROC-AUC {result['roc_auc']:.3f} ({low:.2f} to {high:.2f}),"
        f" balanced accuracy {result['balanced_accuracy']:.2f},"
        f" {seconds / len(distinct):.2f} CPU s for each of {len(distinct)} distinct sentences"
    )


def main(checker_name="semantic", *sets):
    checker = choose_checker(checker_name)
    hits, totals = Counter(), Counter()
    for name in sets or (*NOTES, *LABELS):
        if name not in NOTES:
            print(f"{name}: {measure_labels(name, checker)}", flush=True)
            continue
        for figure, (count, total) in zip(FIGURES, counts(*measure_notes(name, checker)), strict=True):
            hits[figure] += count
            totals[figure] += total
            print(f"{name}: {figure}: {count} of {total}", flush=True)
    for figure, total in totals.items():
        print(f"all notes: {figure}: {hits[figure]} of {total}, {100 * hits[figure] / total:.0f} %")


if __name__ == "__main__":
    if not corpus("qmsum"):
        sys.exit(2)
    main(*sys.argv[1:])
