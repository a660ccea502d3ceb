"""The strategies find each bug of a product that was written without mtp, and pass its correct version."""

import pytest

from fuzz.bug_rates import examples_until_wrong
from fuzz.sample_product import HELD_OUT, TUNED_ON

BUGS = TUNED_ON | HELD_OUT
pytestmark = pytest.mark.filterwarnings("ignore:Generating overly large repr")


def test_nine_in_ten_bugs_are_found():
    missed = [bug for bug, target in BUGS.items() if examples_until_wrong(target, bug) is None]
    assert len(missed) <= len(BUGS) // 10, missed


@pytest.mark.parametrize("target", sorted(set(BUGS.values())))
def test_the_correct_version_passes(target):
    assert examples_until_wrong(target, None, most=30) is None
