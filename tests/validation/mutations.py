"""Blind changes to a document, which know nothing of its contract."""

import copy
import random

import mtp_fixtures
from tests.support import SAMPLES, load, mock_manifest

VALUES = [None, True, False, 0, 1, -1, 0.5, 2.0, 1e30, 10**30, "", " ", "1", "true", "x", "mock", [], [""], [1], {}]


def main_documents():
    return {
        "meeting_artifact": load(SAMPLES / "artifact.json"),
        "proof_manifest": mock_manifest(),
        "vc_network_qoe": load(mtp_fixtures.FOLDER / "vc_network_qoe.json"),
    }


def places(value):
    """Each container, with each of its keys."""
    for key in range(len(value)) if isinstance(value, list) else value:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def mutants(document, count, seed=0):
    """Copies with one value removed, replaced, or taken from another place."""
    rng = random.Random(seed)
    for _ in range(count):
        mutant = copy.deepcopy(document)
        everywhere = list(places(mutant))
        holder, key = rng.choice(everywhere)
        other, other_key = rng.choice(everywhere)
        change = rng.random()
        if change < 0.25:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(other[other_key] if change < 0.45 else rng.choice(VALUES))
        yield mutant
