"""Reviews whose systems have poor times, loop or stop early, and files that another tool has saved."""

import json
from itertools import groupby
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.review.meetings import answered, ctm, misheard, spoken

pytestmark = pytest.mark.usefixtures("run")
SAID = spoken()
FAIR = misheard(SAID, 0.15, 2)
TRUE_RATE = sum(said != heard for said, heard in zip(SAID, FAIR, strict=True)) / len(SAID)


def scored(review, file):
    return mtp.score_review(review, {"acme": file})


def holds(result, rate):
    low, high = result["systems"][0]["interval"]
    return low <= rate <= high


def rules(result):
    return [finding["rule"] for finding in result["findings"]]


def without_times(rows):
    return {name: " ".join(row[3] for row in own).encode() for name, own in groupby(rows, lambda row: row[0])}


@pytest.mark.parametrize("late_s", [3, 20, 90])
def test_a_review_drawn_by_a_wrong_clock_still_holds_the_rate(late_s):
    late = ctm("late.ctm", [(name, start + late_s, end + late_s, word) for name, start, end, word in FAIR])
    result = scored(answered(mtp.draw_review([late]), SAID), late)
    assert holds(result, TRUE_RATE)
    assert result["systems"][0]["interval"][1] < 0.35
    assert rules(result) == ["audio-missing", "misplaced-words"]


def test_segments_that_are_longer_than_a_clip_do_not_add_errors():
    said = [row for row in SAID if row[1] % 100 < 70 or row[1] % 100 > 90]
    lines = []
    for (name, _), own in groupby(said, lambda row: (row[0], row[1] // 100)):
        rows = list(own)
        lines.append(f"{name} 1 ann {rows[0][1]} {rows[-1][2]} {' '.join(row[3] for row in rows)}\n")
    Path("long.stm").write_text("".join(lines))
    assert holds(scored(answered(mtp.draw_review(["long.stm"]), said), "long.stm"), 0)


def test_a_clip_that_a_build_drops_is_not_found_where_it_is_said_again():
    once = spoken(4, ["monday"])
    said = [(name, start + 250 * n, end + 250 * n, word) for n in range(5) for name, start, end, word in once]
    review = answered(mtp.draw_review([ctm("said.ctm", said)], sample=25), said)
    kept = [row for row in said if not 250 < row[1] < 750]
    assert holds(scored(review, ctm("dropped.ctm", kept)), 1 - len(kept) / len(said))


@pytest.mark.parametrize("is_alone", [True, False])
def test_a_loop_that_the_sample_misses_neither_flatters_its_system_nor_harms_a_rival(is_alone):
    loop = [("monday", 500 + n / 1000, 500.01 + n / 1000, "thanks") for n in range(600)]
    files = [ctm("loops.ctm", sorted(FAIR + loop)), *([] if is_alone else [ctm("rival.ctm", misheard(SAID, 0.1, 5))])]
    reviews = (mtp.draw_review(files, sample=20, seed=seed) for seed in range(20))
    review = answered(next(own for own in reviews if not any("thanks" in json.dumps(i) for i in own["items"])), SAID)
    assert holds(scored(review, "loops.ctm"), TRUE_RATE + len(loop) / len(SAID))
    assert holds(scored(review, ctm("fair.ctm", FAIR)), TRUE_RATE)


@pytest.mark.parametrize("sample", [20, 1000])
def test_speech_after_the_last_clip_gives_no_rate(sample):
    early = ctm("early.ctm", [row for row in FAIR if row[1] < 1000])
    review = answered(mtp.draw_review([early], sample=sample), SAID)
    for whole in ctm("said.ctm", SAID), without_times(SAID):
        (system,) = scored(review, whole)["systems"]
        assert (system["wer"], "after the review's last clip" in system["reason"]) == (None, True)


def test_the_same_words_give_one_rate_with_times_and_without():
    gaps = [row for row in FAIR if row[1] % 47 > 9]
    files = [ctm("gaps.ctm", gaps), *(ctm(f"{seed}.ctm", misheard(SAID, 0.4, seed)) for seed in (5, 6))]
    review = answered(mtp.draw_review(files), SAID)
    assert scored(review, without_times(gaps))["systems"][0]["wer"] == scored(review, "gaps.ctm")["systems"][0]["wer"]


def test_answers_that_are_all_their_drafts_are_doubted():
    review = answered(mtp.draw_review([ctm("fair.ctm", FAIR)], sample=12), SAID)
    assert rules(scored(review, "fair.ctm")) == ["audio-missing"]
    for item in review["items"]:
        item["answer"] = item["draft"]
    assert rules(scored(review, "fair.ctm")) == ["unchanged-drafts", "audio-missing"]


def test_a_seed_that_is_saved_with_a_point_draws_the_same_rows():
    Path("said.txt").write_text("Ann: We paint the kiln door on Monday.\n")
    Path("notes.md").write_text("## Summary\n" + "".join(f"- The kiln has {n} doors.\n" for n in range(2, 30)))
    review = mtp.draw_review(mtp.score_notes("notes.md", "said.txt", checker="lexical"), sample=8)
    for item in review["items"]:
        item["answer"] = "supported"
    saved, again = (
        mtp.score_notes("notes.md", "said.txt", checker="lexical", review=own)["measurements"]
        for own in (review, json.loads(json.dumps(review), parse_int=float))
    )
    assert again == saved
