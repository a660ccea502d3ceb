"""The strategies reach inputs on which further ordinary bugs show."""

import re
from random import Random

import pytest
from hypothesis import HealthCheck, Phase, find, given, seed, settings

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
    "a second channel": ("deepgram", lambda drawn: b'"channels": 2' in drawn.data),
    "no blank line before a cue": ("srt", lambda drawn: re.search(rb"[a-z]\n\d+\n\d\d:", drawn.data)),
    "angle brackets that are no tag": ("srt", lambda drawn: b"<5% or >10%" in drawn.data),
    "an angle bracket after a label": ("stm", lambda drawn: re.search(rb"<o,f0,female>.*>", drawn.data)),
    "an id with a comma": ("meeting_artifact", cites_an_id_with_a_comma),
}


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
@pytest.mark.parametrize(("target", "shows"), CASES.values(), ids=CASES)
def test_it_is_drawn_within_300_examples(target, shows):
    strategy = documents(target) if target == "meeting_artifact" else transcript_files(target)
    unshrunk = settings(max_examples=300, phases=[Phase.generate], database=None, suppress_health_check=HealthCheck)
    assert shows(find(strategy, shows, settings=unshrunk, random=Random(0)))


def drawn_in_one_run(strategy, examples):
    drawn = []

    @seed(0)
    @settings(max_examples=examples, phases=[Phase.generate], database=None, suppress_health_check=HealthCheck)
    @given(strategy)
    def keep(one):
        drawn.append(one)

    keep()
    return drawn


def test_examples_are_not_near_copies_of_each_other():
    """This rests on how Hypothesis treats unique lists, which a new version may change."""
    openings = [drawn.spans[0] for drawn in drawn_in_one_run(transcript_files("srt"), 100)]
    assert len({(span["start_ms"], span["end_ms"]) for span in openings}) > 75


@pytest.mark.filterwarnings("ignore:Generating overly large repr")
def test_each_rule_of_an_artifact_is_broken_within_300_examples():
    rules = {drawn.rule for drawn in drawn_in_one_run(documents("meeting_artifact", valid=False), 300)}
    assert rules == {
        *("schema-version", "required", "type", "enum", "non-blank", "range", "non-empty-list", "media-url"),
        *("no-file-id", "unique-id", "reference", "time-order"),
    }
