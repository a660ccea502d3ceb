"""On random meetings, the metrics equal brute force, jiwer and pyannote.metrics, and obey their laws."""

from functools import partial
from unittest.mock import patch

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.metrics import orc
from mtp_core.metrics.wder import aligned_pairs
from mtp_core.scoring.scorers import SCORERS
from tests.scoring import meetings
from tests.scoring.meetings import seglst

# The oracles split at spaces.
scored = partial(meetings.scored, normalize="basic")
_WORDS = st.sampled_from(["a", "b", "cc", "dé", "明天"])


def meeting(speakers, most_segments=5, most_words=4, min_size=1):
    """Times are quarters of a second, so that boundaries often meet."""
    text = st.lists(_WORDS, min_size=1, max_size=most_words).map(" ".join)
    segment = st.tuples(st.sampled_from(speakers), st.integers(0, 40), st.integers(1, 16), text)
    rows = st.lists(segment, min_size=min_size, max_size=most_segments, unique_by=lambda row: row[1])
    return rows.map(lambda rows: [(who, start / 4, (start + length) / 4, said) for who, start, length, said in rows])


references, hypotheses = meeting("ABC"), meeting("ABx", min_size=0)
collars = st.sampled_from([0, 1, 5])


def errors(reference, hypothesis, **options):
    options = {"normalize": "basic"} | options
    scores = mtp.score(seglst(*reference), seglst(*hypothesis), metrics=SCORERS, keywords=["a", "a b"], **options)
    return {name: pytest.approx(scores[name].errors) if name == "jer" else scores[name].errors for name in scores}


@given(references, hypotheses)
def test_wer_and_cer_equal_jiwer(reference, hypothesis):
    texts = [" ".join(row[3] for row in sorted(side, key=lambda row: row[1])) for side in (reference, hypothesis)]
    wer = scored(reference, hypothesis, "wer")
    assert (wer.rate, scored(reference, hypothesis, "cer").rate) == (jiwer.wer(*texts), jiwer.cer(*texts))
    assert wer.parts["deletions"] - wer.parts["insertions"] == len(texts[0].split()) - len(texts[1].split())


@given(
    references, hypotheses, st.sampled_from([0, 0.5, 2]), st.booleans(), st.sampled_from([None, b"m 1 1 4\nm 1 3 9"])
)
def test_der_and_jer_equal_pyannote(reference, hypothesis, collar, skip_overlap, uem):
    options = {"collar_total_s": collar, "skip_overlap": skip_overlap, "uem": uem}
    scores = mtp.score(seglst(*reference), seglst(*hypothesis), metrics=["der", "jer"], cross_check=True, **options)
    assert [check["status"] != "disagrees" for check in scores.cross_check] == [True, True]


@given(references, hypotheses, collars)
def test_speaker_metrics_equal_brute_force(reference, hypothesis, collar):
    found = errors(reference, hypothesis, word_collar_s=collar)
    assert found["cpwer"] == meetings.cp_errors(reference, hypothesis)
    assert found["tcpwer"] == meetings.cp_errors(reference, hypothesis, collar)
    assert found["orcwer"] == meetings.orc_errors(reference, hypothesis)
    assert found["tcorcwer"] == meetings.orc_errors(reference, hypothesis, collar)
    assert found["orcwer"] <= found["cpwer"] <= found["sa_wer"]
    assert found["orcwer"] <= found["tcorcwer"] <= found["tcpwer"] >= found["cpwer"]


@given(meeting("A", 20, 12, min_size=10), meeting("x", 20, 12, min_size=10), collars)
def test_long_streams_that_overlap_themselves(reference, hypothesis, collar):
    assert scored(reference, hypothesis, "tcpwer", word_collar_s=collar).errors == meetings.cp_errors(
        reference, hypothesis, collar
    )


@given(references, hypotheses, collars)
def test_the_greedy_search_gives_a_marked_upper_bound(reference, hypothesis, collar):
    exact = errors(reference, hypothesis, word_collar_s=collar)
    with patch.object(orc, "MOST_EXACT_CELLS", -1):
        for name, ceiling in ("orcwer", "cpwer"), ("tcorcwer", "tcpwer"):
            greedy = scored(reference, hypothesis, name, word_collar_s=collar)
            assert exact[name] <= greedy.errors <= exact[ceiling if greedy.is_upper_bound else name]


@given(
    st.lists(st.integers(0, 2), max_size=30), st.lists(st.integers(0, 2), max_size=30), st.sampled_from([1, 70, 10**6])
)
def test_the_wder_alignment_breaks_ties_as_defined(reference, hypothesis, bits_kept):
    assert aligned_pairs(reference, hypothesis, bits_kept) == meetings.traced_pairs(reference, hypothesis)


@given(
    references,
    st.sampled_from(["auto", "basic", "english", "none", "whisper_english"]),
    st.sampled_from([None, "char", "mixed"]),
)
def test_a_transcript_against_itself_has_no_errors(reference, normalize, unit):
    assert errors(reference, reference, normalize=normalize, unit=unit) == dict.fromkeys(SCORERS, 0)


@given(references, hypotheses, st.data())
def test_names_and_the_order_of_lines_do_not_matter(reference, hypothesis, data):
    found = errors(reference, hypothesis)
    assert errors(data.draw(st.permutations(reference)), data.draw(st.permutations(hypothesis))) == found
    renamed = [({"A": "z", "B": "y", "x": "A"}[who], *rest) for who, *rest in hypothesis]
    assert errors(reference, renamed) | {"sa_wer": None} == found | {"sa_wer": None}
