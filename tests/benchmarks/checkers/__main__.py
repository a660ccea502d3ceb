"""`python -m tests.benchmarks.checkers CHECKER [SET ...]` measures how often a checker of notes is right.

For CPU seconds, set OMP_NUM_THREADS=1, and delete the answers that `semantic` has cached.
"""

import sys
import time

import mtp_core as mtp
from mtp_core.notes.checkers.choice import choose_checker
from tests.benchmarks.checkers.labelled_notes import NOTES, figures, judge, plain_changes
from tests.benchmarks.harness import corpus

LABELS = ("meeting_sentences", "meeting_edits", "call_edits")


def measure_labels(name, checker):
    start = time.process_time()
    result = mtp.calibrate(corpus(f"faithfulness/{name}.jsonl"), checker=checker)
    seconds = (time.process_time() - start) / len(result["rows"])
    low, high = result["intervals"]["roc_auc"]
    return (
        f"ROC-AUC {result['roc_auc']:.3f} ({low:.2f} to {high:.2f}),"
        f" balanced accuracy {result['balanced_accuracy']:.2f}, {seconds:.2f} CPU s a row"
    )


def main(checker_name="semantic", *sets):
    checker = choose_checker(checker_name)
    for name in sets or (*NOTES, *LABELS):
        if name in NOTES:
            found = figures(judge(name, checker))
            if checker.name == "lexical" and name != "products":
                found |= plain_changes(name, checker)
            for figure, (count, total) in found.items():
                print(f"{name}: {figure}: {count} of {total}, {100 * count / max(total, 1):.0f} %", flush=True)
        else:
            print(f"{name}: {measure_labels(name, checker)}", flush=True)


if __name__ == "__main__":
    if not corpus("qmsum"):
        sys.exit(2)
    main(*sys.argv[1:])
