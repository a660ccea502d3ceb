"""From transcripts with no reference to a rate with an honest interval."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from mtp_core.metrics.survey import error_rate, in_drawn_order, more_to_halve
from mtp_core.scoring.planning import plan
from mtp_core.scoring.sampled import estimates
from mtp_core.scoring.sampled.clips import Heard, Meetings, clips_of
from tests.review.meetings import answered, ctm, misheard, spoken
from tests.support import SHARED, load, save

pytestmark = pytest.mark.usefixtures("run")
SAID = spoken()
HEARD = {"good": misheard(SAID, 0.05, 1), "fair": misheard(SAID, 0.15, 2), "poor": misheard(SAID, 0.3, 3)}


@pytest.fixture
def files(run):
    return {name: ctm(f"{name}.ctm", rows) for name, rows in HEARD.items()}


@pytest.fixture
def review(files):
    return answered(mtp.draw_review(list(files.values()), sample=20), SAID)


def true_rate(file):
    return mtp.score(ctm("said.ctm", SAID), file, metrics=["wer"])["wer"].rate


def estimate(review, file, **options):
    (row,) = mtp.score_review(review, {"acme": file}, **options)["measurements"]
    return row


def holds(row, rate):
    return row["interval"][0] <= rate <= row["interval"][1]


def test_the_commands_from_transcripts_to_gates(run, files):
    assert run("review", *files.values(), "--sample", "20", "-o", "review.json", "--no-page").code == 0
    assert run("score", "review.json", "good.ctm").code == 1
    save(Path("review.json"), answered(load("review.json"), SAID))
    outcome = run("score", "review.json", *files.values(), "--max", "wer=10%", "-o", "result.json")
    result = load("result.json")
    assert [gate["passed"] for gate in result["gates"]] == [True, False, False]
    assert all(holds(row, true_rate(files[row["system"]])) for row in result["measurements"])
    assert holds(result["systems"][2]["versus_first"], true_rate("poor.ctm") - true_rate("good.ctm"))
    assert f"{result['more_to_halve']} more clips would halve" in outcome.out
    assert mtp.validate("review.json").findings == mtp.validate("result.json").findings == []
    assert "estimated from 20 clips" in mtp.render_html("result.json")
    assert run("score", "review.json", "good.ctm", "--baseline", "result.json").code == 0
    ctm("good.ctm", misheard(HEARD["good"], 0.05, 4))
    assert run("score", "review.json", "good.ctm", "--baseline", "result.json").code == 1
    assert run("score", "review.json", "good.ctm", "--metric", "der").code == 2


def test_a_limit_inside_the_interval_is_undecided(review):
    limit = estimate(review, "fair.ctm")["interval"][1] - 0.001
    (gate,) = mtp.score_review(review, {"acme": "fair.ctm"}, at_most={"wer": limit})["gates"]
    assert (gate["passed"], gate["undecided"], "review more" in gate["message"]) == (False, True, True)


def test_clips_are_cut_in_pauses_and_cover_all_the_audio(files):
    audio = silent_audio(monday=25, tuesday=21, unheard=2)
    review = mtp.draw_review(list(files.values()), audio=audio, output="out/review.json")
    assert [(own["audio"], own["cuts_s"][0], own["cuts_s"][-1]) for own in review["meetings"]] == [
        ("../audio/monday.wav", 0, 1500),
        ("../audio/tuesday.wav", 0, 1260),
        ("../audio/unheard.wav", 0, 120),
    ]
    cuts = review["meetings"][0]["cuts_s"]
    assert all(10 <= end - start <= 40 for start, end in pairwise(cuts))
    assert not any(start < cut < end for meeting, start, end, _ in SAID if meeting == "monday" for cut in cuts)


def silent_audio(**minutes):
    Path("audio").mkdir()
    for name, length in minutes.items():
        write_audio(f"audio/{name}.wav", np.zeros(60 * length * 8000, np.float32), 8000)
    return "audio"


def test_audio_that_is_given_later_shows_that_a_system_stopped_early():
    early = ctm("early.ctm", [row for row in SAID if row[0] == "monday" and row[1] < 600])
    mtp.draw_review([early], output="review.json")
    review = answered(mtp.draw_review("review.json", audio=silent_audio(monday=20, tuesday=20)), SAID)
    assert ([own["cuts_s"][-1] for own in review["meetings"]], len(review["items"])) == ([1200, 1200], 40)
    assert holds(estimate(review, early), 0.75)


def test_audio_that_goes_on_after_an_answered_review_is_refused():
    early = ctm("early.ctm", [row for row in SAID if row[1] < 600])
    save(Path("review.json"), answered(mtp.draw_review([early]), SAID))
    with pytest.raises(mtp.DataError, match="draw a new review"):
        mtp.draw_review("review.json", audio=silent_audio(monday=20, tuesday=20))


def test_a_meeting_is_one_however_its_accents_are_encoded():
    composed, decomposed = "caf\u00e9", "cafe\u0301"
    one, other = (ctm(f"{len(id_)}.ctm", spoken(2, (id_, "monday"))) for id_ in (composed, decomposed))
    audio = silent_audio(**{decomposed: 2, "monday": 2})
    review = mtp.draw_review([one, other], audio=audio, output="review.json")
    assert [own["id"] for own in review["meetings"]] == [composed, "monday"]
    assert mtp.draw_review("review.json", audio=audio) == review


def test_speech_that_every_system_missed_counts():
    deaf = ctm("deaf.ctm", [row for row in SAID if not 300 < row[1] < 800])
    review = answered(mtp.draw_review([deaf]), SAID)
    assert holds(estimate(review, deaf), true_rate(deaf))
    assert "audio-missing" in [finding["rule"] for finding in mtp.score_review(review, {"deaf": deaf})["findings"]]
    assert estimate(review, "said.ctm")["value"] < 0.001


def test_the_draft_takes_the_majority_and_marks_the_rest():
    texts = ["we paint the kiln door today", "we paint a kiln door", "we faint the kiln door"]
    files = [
        ctm(f"{n}.ctm", [("m", i, i + 1, word) for i, word in enumerate(text.split())]) for n, text in enumerate(texts)
    ]
    (item,) = mtp.draw_review(files)["items"]
    assert item["draft"] == "we paint the kiln door"
    assert [(item["draft"][own["start"] : own["end"]], own["others"]) for own in item["disputed"]] == [
        ("paint the", ["faint the", "paint a"]),
        ("", ["today"]),
    ]


def test_of_two_systems_the_draft_favours_neither(files):
    drafts = " ".join(
        item["draft"] for item in mtp.draw_review([ctm("said.ctm", SAID), files["poor"]])["items"]
    ).split()
    assert sum(word in ("fairy", "roots", "plant") for word in drafts) / len(drafts) == pytest.approx(0.15, abs=0.03)


@pytest.mark.parametrize("layout", ["untimed", "late"])
def test_words_are_placed_without_times_or_on_another_clock(review, files, layout):
    if layout == "late":
        other = ctm("other.ctm", [(own, start + 20, end + 20, word) for own, start, end, word in HEARD["fair"]])
    else:
        other = {
            name: " ".join(row[3] for row in HEARD["fair"] if row[0] == name).encode() for name in ("monday", "tuesday")
        }
    assert estimate(review, other)["value"] == pytest.approx(estimate(review, "fair.ctm")["value"], abs=0.005)
    drawn = answered(mtp.draw_review([other, files["good"], files["poor"]]), SAID)
    assert holds(estimate(drawn, other), true_rate("fair.ctm"))


def test_a_build_that_breaks_outside_the_sample_is_seen(files):
    review = answered(mtp.draw_review([files["good"]], sample=20), SAID)
    sampled = [(item["meeting"], item["start_s"], item["end_s"]) for item in review["items"]]
    kept = [
        row for row in HEARD["good"] if row[1] < 900 or any(row[0] == own and a < row[1] < b for own, a, b in sampled)
    ]
    broken = ctm("broken.ctm", kept)
    assert holds(estimate(review, broken), true_rate(broken))


def test_a_perfect_sample_leaves_room_for_errors(review):
    row = estimate(review, ctm("said.ctm", SAID))
    assert row["value"] == row["interval"][0] == 0 < row["interval"][1]


def test_with_every_answer_the_rate_is_exact(files):
    row = estimate(answered(mtp.draw_review([files["fair"]], sample=1000), SAID), "poor.ctm")
    assert (row["value"], row["interval"]) == (pytest.approx(true_rate("poor.ctm"), abs=1e-6), None)


@pytest.mark.parametrize("skip", [lambda items: items.pop(12), lambda items: items[12].update(answer=None)])
def test_answers_after_a_skipped_item_do_not_count(review, skip):
    skip(review["items"])
    review["items"].reverse()
    result = mtp.score_review(review, {"acme": "fair.ctm"})
    assert (result["sample"]["answered"], result["findings"][0]["rule"]) == (12, "skipped-item")


def test_an_item_that_was_moved_is_refused(review):
    review["items"][0]["start_s"] += 5
    with pytest.raises(mtp.DataError, match="not the clip that was drawn"):
        estimate(review, "fair.ctm")


def test_a_review_grows_and_is_never_replaced(run, review, files):
    save(Path("review.json"), review)
    assert run("review", *files.values(), "-o", "review.json", "--no-page").code == 2
    assert run("review", "review.json", "--sample", "30", "--no-page", "--reviewer", "Ann").code == 0
    grown = load("review.json")
    assert (grown["items"][:20], grown["reviewer"]) == (review["items"], "Ann")
    assert grown["items"][20:] == mtp.draw_review(list(files.values()), sample=30)["items"][20:]
    assert "good" not in json.dumps(grown)
    assert mtp.draw_review(list(files.values()), seed=1)["items"][0]["id"] != grown["items"][0]["id"]


def test_other_meetings_are_refused(review):
    with pytest.raises(mtp.DataError, match="the review lacks the recording"):
        estimate(review, ctm("other.ctm", spoken(1, ["monday", "friday"])))


@pytest.mark.parametrize(("answered", "population", "more"), [(40, 10**6, 120), (40, 780, 99), (40, 40, 0)])
def test_how_many_more_halve_an_interval(answered, population, more):
    assert more_to_halve(answered, population) == more


@pytest.mark.skipif(not (TIMED := SHARED / "data/transcripts/earnings21-timed").exists(), reason="no public data")
def test_the_intervals_hold_the_rate_of_real_calls():
    """The counts are made once for every clip, and each seed takes 40 of them."""
    said = mtp.read_transcript(TIMED / "ref.ctm")
    systems = [mtp.read_transcript(file) for file in sorted(TIMED.glob("hyp-*.ctm"))]
    review = mtp.draw_review(systems, sample=1)
    clips = clips_of(review)
    records = [line.split() for line in (TIMED / "ref.ctm").read_text().splitlines()]
    meetings, texts = (np.array([record[column] for record in records]) for column in (0, 4))
    middles = np.array([float(record[2]) + float(record[3]) / 2 for record in records])
    sample = estimates.ReviewSample(review, plan(metrics=["wer"]))
    for id_, clip in clips.items():
        rows = np.flatnonzero((middles >= clip.start_s) & (middles < clip.end_s))
        sample.answers[id_] = " ".join(texts[rows[meetings[rows] == clip.meeting["id"]]])
    positions = {id_: position for position, id_ in enumerate(clips)}
    samples = [[positions[id_] for id_ in in_drawn_order(clips, seed)[:40]] for seed in range(500)]
    for system in systems:
        truth = mtp.score(said, system, metrics=["wer"])["wer"].rate
        _, counts, guesses = sample.counted(map(Heard, map(Meetings(system, said.recordings).side, said.recordings)))
        found = [error_rate(own, *counts[own].T, guesses=guesses, sizes=sample.sizes) for own in samples]
        coverage = np.mean([abs(own.value - truth) <= own.half_width for own in found])
        half_width = np.median([own.half_width for own in found])
        print(
            f"{Path(system.path).stem}: {coverage:.1%} of the intervals hold {truth:.2%}; half width {half_width:.2%}"
        )
        assert (coverage >= 0.93, half_width <= 0.018) == (True, True)
