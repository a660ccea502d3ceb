"""`python -m fuzz.bug_rates`: how soon the strategies find each bug of the sample product, over several seeds."""

import sys
import warnings
from random import Random

from hypothesis import HealthCheck, Phase, find, settings
from hypothesis.errors import NoSuchExample

from fuzz import sample_product
from fuzz.sample_product import HELD_OUT, TUNED_ON
from mtp_core.strategies import alignments, documents, transcript_files

EXAMPLES = 300
SEEDS = range(10)


def strategy_of(target):
    if target == "alignment":
        return alignments()
    if target == "meeting_artifact":
        return documents(target)
    return transcript_files(target.removeprefix("damaged "), valid=not target.startswith("damaged "))


def is_right(target, drawn, bug):
    if target == "alignment":
        return sample_product.align(drawn.words, drawn.turns, bug) == drawn.speakers
    if target == "meeting_artifact":
        return sample_product.save_and_load(drawn.document, bug) == drawn.document
    try:
        return sample_product.read(target.removeprefix("damaged "), drawn.data, bug) == drawn.spans
    except ValueError:
        return drawn.spans is None
    except (LookupError, TypeError):
        return False


def examples_until_wrong(target, bug, seed=0, most=EXAMPLES):
    """None if the product is right on all of them."""
    verdicts = []

    def is_wrong(drawn):
        verdicts.append(is_right(target, drawn, bug))
        return not verdicts[-1]

    unshrunk = settings(max_examples=most, phases=[Phase.generate], database=None, suppress_health_check=HealthCheck)
    try:
        find(strategy_of(target), is_wrong, settings=unshrunk, random=Random(seed))
    except NoSuchExample:
        return None
    return verdicts.index(False) + 1


def main(halves):
    failed = False
    for half, bugs in halves.items():
        found = 0
        for bug, target in bugs.items():
            counts = [examples_until_wrong(target, bug, seed) for seed in SEEDS]
            found += sum(count is not None for count in counts)
            print(f"{target}: {bug}: {' '.join(str(count or 'MISSED') for count in counts)}", flush=True)
        print(f"{half}: found in {found} of {len(bugs) * len(SEEDS)} runs of {EXAMPLES} examples\n")
        failed |= found < 0.9 * len(bugs) * len(SEEDS)
    for target in dict.fromkeys(target for bugs in halves.values() for target in bugs.values()):
        if examples_until_wrong(target, None):
            print(f"{target}: the correct version FAILED")
            failed = True
    return failed


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Generating overly large repr")
    sys.exit(main({"Tuned on": TUNED_ON, "Held out": HELD_OUT}))
