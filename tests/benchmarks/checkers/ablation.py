"""`python -m tests.benchmarks.checkers.ablation CHECKER` removes each rule in turn, and measures on `tuning`."""

import sys
from unittest.mock import patch

from mtp_core.notes.checkers.choice import choose_checker
from tests.benchmarks.checkers.labelled_notes import figures, judge, plain_changes

RULES = {
    "lexical": {
        "lexical._Comparison._polarity": (),
        "lexical._Comparison._details": (),
        "lexical._Comparison._names": (),
        "lexical._Comparison._certainty": (),
        "reservations.is_only_raised": False,
        "reservations.lacks_an_offer": False,
        "reservations._has_ends_swapped": False,
        "reservations._later_change": None,
    },
    "semantic": {
        "semantic.rivals._other_values": (),
        "semantic.rivals._other_speaker": (),
        "semantic.claims.SentenceChecker._denied": None,
        "semantic.claims.SentenceChecker._doubt": None,
        "semantic.claims.SentenceChecker._missing": [],
    },
}
"""Each rule, with what it gives if it finds nothing."""


def measure(checker):
    found = figures(judge("tuning", checker))
    return found | plain_changes("tuning", checker) if checker.name == "lexical" else found


def main(name):
    checker = choose_checker(name)
    whole = measure(checker)
    for rule, nothing in RULES[name].items():
        with patch(f"mtp_core.notes.checkers.{rule}", return_value=nothing):
            without = measure(checker)
        changes = [f"{figure} {without[figure][0] - count:+}" for figure, (count, _) in whole.items()]
        print(f"without {rule}: {', '.join(change for change in changes if not change.endswith('+0')) or 'the same'}")


if __name__ == "__main__":
    main(*sys.argv[1:])
