"""The strategies reach inputs on which further ordinary bugs show."""

from random import Random

import pytest
from hypothesis import HealthCheck, Phase, find, settings

from mtp_core.strategies import documents, transcript_files


def has_names_that_differ_in_case(drawn):
    names = {span["speaker"] for span in drawn.spans if span["speaker"]}
    return len(set(map(str.lower, names))) < len(names)


def cites_an_id_with_a_comma(drawn):
    return any("," in id_ for note in drawn.document["notes"] for id_ in note["transcriptSpanIds"])


CASES = {
    "a monologue": ("zoom_vtt", lambda drawn: any(len(span["text"]) > 255 for span in drawn.spans)),
    "a long name": ("zoom_vtt", lambda drawn: any(len(span["speaker"] or "") > 32 for span in drawn.spans)),
    "speech like a comment": ("zoom_vtt", lambda drawn: any(s["text"].startswith("NOTE ") for s in drawn.spans)),
    "names that differ in case": ("teams_vtt", has_names_that_differ_in_case),
    "a timed record that is no turn": ("rttm", lambda drawn: b"NON-SPEECH" in drawn.data),
    "a second alternative": ("deepgram", lambda drawn: b'"guess"' in drawn.data),
    "an id with a comma": ("meeting_artifact", cites_an_id_with_a_comma),
}


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@pytest.mark.parametrize(("target", "shows"), CASES.values(), ids=CASES)
def test_it_is_drawn_within_300_examples(target, shows):
    strategy = documents(target) if target == "meeting_artifact" else transcript_files(target)
    unshrunk = settings(max_examples=300, phases=[Phase.generate], database=None, suppress_health_check=HealthCheck)
    assert shows(find(strategy, shows, settings=unshrunk, random=Random(0)))
