"""From a checker's ranges to rates that people's answers back."""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.base.errors import DataError, UsageError
from mtp_core.metrics.survey import chance_of_at_most, count_among_the_rest, in_drawn_order
from mtp_core.notes import answers
from mtp_core.notes.checkers import Check
from mtp_core.notes.estimates import Reviewed
from tests.support import SHARED, load, save

pytestmark = pytest.mark.usefixtures("meeting")
TRUE = [f"Team {n} ships release {n + 500}." for n in range(80)]
FALSE = [f"Team {n} hires {n + 900} clowns." for n in range(20)]
LEFT_OUT = [f"Office {n} moves to floor {n + 300}." for n in range(10)]


class Fixed:
    """A checker that is always sure."""

    name, threshold = "fixed", 0.5

    def __init__(self, passes=lambda text: True):
        self.passes = passes

    def check(self, claims, progress=None):
        return [Check(score=float(self.passes(c.text)), reason="so", is_contradicted=True) for c in claims]


@pytest.fixture
def meeting(run, monkeypatch):
    monkeypatch.setenv("MTP_CHECKER", "lexical")
    Path("said.txt").write_text("".join(f"Mina: {line}\n" for line in TRUE + LEFT_OUT))
    write(TRUE + FALSE)


def write(rows, name="notes.json"):
    save(Path(name), {"summary_claims": rows})


def scored(review=None, **options):
    return mtp.score_notes("notes.json", "said.txt", review=review, **{"checker": Fixed(), **options})


def truth(item):
    if item["notes"] is not None:
        return "omitted" if item["text"] in LEFT_OUT else "present"
    return "unsupported" if "clowns" in item["text"] else "supported"


def answered(review, answer=truth):
    return review | {"items": [item | {"answer": answer(item)} for item in review["items"]]}


def reviewed(sample=40, **options):
    return answered(mtp.draw_review(scored(**options), sample=sample))


def row(result, metric="hallucination_rate"):
    return next(row for row in result["measurements"] if row["metric"] == metric)


def rules(result):
    return {finding["rule"] for finding in result["findings"]}


def test_the_commands_give_estimates_that_are_shown_gated_and_verified(run):
    write(TRUE[:30] + LEFT_OUT, "golden.json")
    Path("out").mkdir()
    notes = ["notes", "notes.json", "--transcript", "said.txt", "--reference", "golden.json"]
    run(*notes, "-o", "out/plain.json")
    run("review", "out/plain.json", "--sample", "40", "--output", "review.json", "--no-page")
    save(Path("review.json"), answered(load(Path("review.json"))))
    notes += ["--review", str(Path("review.json").resolve())]
    shown = run(*notes, "-o", "out/result.json", "--max", "hallucination_rate=0.2")
    result, plain = load(Path("out/result.json")), load(Path("out/plain.json"))
    for metric, true in {"hallucination_rate": 0.2, "notes_factuality": 0.8, "omission_rate": 0.25}.items():
        low, high = row(result, metric)["interval"]
        assert low <= true <= high
        assert low <= result[metric] <= high
        assert row(result, metric)["range"] is None
    assert row(result)["sample"]["answered"] + row(result, "omission_rate")["sample"]["answered"] == 40
    assert row(result, "source_grounding") == row(plain, "source_grounding")
    assert result["gates"][0]["undecided"]
    assert result["recipe"]["reviews"] == ["review.json"]
    words = f"estimated from {row(result)['sample']['answered']} rows"
    run("html", "out/result.json", "-o", "page.html")
    assert words in shown.out
    assert words in Path("page.html").read_text()
    assert words in run("history", "out/plain.json", "out/result.json").out
    assert words in run("compare", "out/plain.json", "out/result.json").out
    assert mtp.verify("out/result.json")["changes"] == []
    save(Path("review.json"), answered(load(Path("review.json")), lambda item: None))
    assert {change["what"] for change in mtp.verify("out/result.json")["changes"]} == {"file", "value"}


def test_a_moved_result_finds_its_review():
    Path("a").mkdir()
    save(Path("a/review.json"), reviewed())
    for name in ("notes.json", "said.txt"):
        shutil.move(name, "a")
    save(Path("a/result.json"), mtp.score_notes("a/notes.json", "a/said.txt", review="a/review.json"))
    shutil.move("a", "b")
    assert mtp.verify("b/result.json")["changes"] == []


def test_every_row_answered_gives_exact_rates_and_corrects_sure_verdicts():
    write(TRUE[:30] + LEFT_OUT, "golden.json")
    inverted = {"checker": Fixed(lambda text: "clowns" in text), "reference": "golden.json"}
    result = scored(reviewed(999, **inverted), **inverted)
    assert (result["hallucination_rate"], result["summary_factuality"], result["omission_rate"]) == (0.2, 0.8, 0.25)
    assert row(result)["interval"] is None
    assert "sample" not in row(result)
    assert [item["text"] for item in result["items"] if item["verdict"] == "unsupported"] == FALSE


def test_the_checker_does_not_move_an_estimate():
    review = reviewed()
    checkers = ["lexical", Fixed(), Fixed(lambda text: "clowns" in text)]
    first, *others = (row(scored(review, checker=checker)) for checker in checkers)
    assert others == [first, first]


@pytest.mark.parametrize("sample", [40, 99])
def test_no_wrong_row_in_the_sample_still_leaves_room_for_some(sample):
    found = row(scored(answered(reviewed(sample), lambda item: "supported")))
    assert (found["value"], found["interval"]) == (0, [0, {40: 0.06, 99: 0.01}[sample]])


@pytest.mark.parametrize("how", ["skipped", "deleted"])
def test_leaving_out_the_wrong_rows_flatters_nothing(how):
    review = reviewed()
    honest = row(scored(review))
    items = [item | {"answer": None} if truth(item) == "unsupported" else item for item in review["items"]]
    result = scored(review | {"items": [item for item in items if item["answer"] or how == "skipped"]})
    assert result["hallucination_rate"] is None
    assert "skipped-item" in rules(result)
    assert (row(result)["range"][1], row(result)["interval"][1]) == (honest["value"], honest["interval"][1])


def test_reviews_give_their_agreement_and_a_disputed_row_counts_as_wrong():
    strict = reviewed(100)
    kind = answered(strict, lambda item: "supported" if item["text"] in FALSE[:5] else truth(item))
    result = scored([kind, strict])
    assert (result["hallucination_rate"], row(result)["interval"]) == (0.2, [0.15, 0.2])
    assert result["review"]["agreement"] == 0.95
    assert result["review"]["alpha"] == pytest.approx(0.8277, abs=1e-4)
    assert "disputed-rows" in rules(result)


def test_samples_with_other_seeds_add_up():
    reviews = [answered(mtp.draw_review(scored(), seed=seed)) for seed in (1, 2)]
    items = {item["id"]: item for review in reviews for item in review["items"]}.values()
    wrong = sum(item["answer"] == "unsupported" for item in items)
    assert scored(reviews)["hallucination_rate"] == pytest.approx(wrong / len(items), abs=1e-6)


def test_new_rows_widen_the_interval_and_only_they_are_asked_again():
    review = reviewed(100)
    new = [f"Team {n} buys clowns." for n in range(25)]
    write(new + FALSE + TRUE)
    result = scored(review, at_most={"hallucination_rate": 0.3})
    assert (row(result)["value"], row(result)["interval"]) == (None, [0.16, 0.36])
    assert not result["passed"]
    assert "unreviewed-rows" in rules(result)
    again = mtp.draw_review([result | {"recipe": scored()["recipe"]}, review])
    assert sorted(item["text"] for item in again["items"] if item["answer"] is None) == sorted(new)
    assert scored(answered(again))["hallucination_rate"] == 0.36


def test_a_sample_that_is_taken_over_is_the_sample_of_the_new_rows():
    review = reviewed()
    write(TRUE + FALSE + [f"Team {n} buys clowns." for n in range(25)])
    again, fresh = mtp.draw_review([scored(), review]), mtp.draw_review(scored())
    assert answered(again)["items"] == answered(fresh)["items"]
    assert all((item["answer"] is None) == ("buys" in item["text"]) for item in again["items"])
    assert sum(bool(one.get("answer")) for one in again["items"] + again["rows"]) == 40


def test_mending_only_the_sampled_rows_does_not_clear_the_others():
    review = reviewed()
    seen = {item["text"] for item in review["items"]}
    left = [text for text in FALSE if text not in seen]
    write(TRUE + left)
    result = scored(review)
    low, high = row(result)["interval"]
    assert 0 < low < len(left) / (80 + len(left)) < high
    assert "mended-sample" in rules(result)
    assert mtp.draw_review([scored(), review])["seed"] != review["seed"]


def test_an_answer_ends_with_its_transcript_and_an_omission_with_the_notes():
    write(TRUE[:30] + LEFT_OUT, "golden.json")
    review = reviewed(999, reference="golden.json")
    write(TRUE + FALSE[1:])
    assert "omission_rate" not in scored(review, reference="golden.json")["estimates"]
    assert scored(review)["hallucination_rate"] == pytest.approx(19 / 99, abs=1e-6)
    Path("said.txt").write_text("Mina: Scratch all that.")
    assert scored(review)["estimates"] == {}
    assert "unreviewed-rows" in rules(scored(review))


def test_a_baseline_is_compared_only_with_like():
    review = reviewed()
    baseline = scored(review)
    assert scored(review, baseline=baseline)["passed"]
    assert not scored(answered(review, lambda item: "unsupported"), baseline=baseline)["passed"]
    failed = [gate["message"] for gate in scored(baseline=baseline)["gates"] if not gate["passed"]]
    assert len(failed) == 3
    assert all("comes from a review" in message for message in failed)


def test_an_estimate_is_compared_on_shared_meetings():
    for folder in ("said", "acme"):
        Path(folder).mkdir()
    for name in "ab":
        Path(f"said/{name}.txt").write_text(f"Mina: This is meeting {name}.")
        write(TRUE + FALSE, f"acme/{name}.json")
    review = answered(mtp.draw_review(mtp.score_notes("acme", "said", checker=Fixed())))
    baseline = mtp.score_notes("acme", "said", checker=Fixed(), review=review)
    Path("said/b.txt").unlink(), Path("acme/b.json").unlink()
    result = mtp.score_notes("acme", "said", checker=Fixed(), review=review, baseline=baseline, shared_meetings=True)
    gate = next(gate for gate in result["gates"] if gate["metric"] == "hallucination_rate")
    assert gate["value"] == pytest.approx(result["hallucination_rate"], abs=1e-5)


def test_systems_share_the_answer_to_a_row_that_both_have():
    write(TRUE[:50], "short.json")
    systems = {"long": "notes.json", "short": "short.json"}
    review = answered(mtp.draw_review(mtp.compare_notes(systems, "said.txt", checker=Fixed()), sample=999))
    both = mtp.compare_notes(systems, "said.txt", checker=Fixed(), review=review)
    assert len(review["items"]) == 100
    assert [one["hallucination_rate"] for one in both["systems"]] == [0.2, 0]


def test_reviews_are_labels_for_a_checker():
    for name in ("a.json", "b.json"):
        save(Path(name), reviewed())
    result = mtp.calibrate(["a.json", "b.json"], checker=Fixed(lambda text: "clowns" in text))
    assert (len(result["rows"]), result["roc_auc"], result["rater_alpha"]) == (40, 0, 1)


def test_going_on_keeps_every_answer():
    review = reviewed()
    save(Path("review.json"), review)
    assert mtp.draw_review("review.json", sample=60)["items"][:40] == review["items"]
    save(Path("review.json"), review | {"items": review["items"] * 2})
    with pytest.raises(DataError, match="twice"):
        mtp.draw_review("review.json")


def test_what_cannot_be_meant_is_refused():
    with pytest.raises(DataError, match="item 1 is a row of the notes"):
        scored(answered(reviewed(), lambda item: "present"))
    with pytest.raises(UsageError, match="one result"):
        mtp.draw_review([scored(), "said.txt"])
    result = scored()
    with pytest.raises(UsageError, match="is a `notes_result`"):
        scored(result)
    write(TRUE)
    with pytest.raises(DataError, match=r"notes\.json has changed"):
        mtp.draw_review(result)


@pytest.mark.parametrize("population", [45, 277, 5000])
@pytest.mark.parametrize("share", [0, 0.004, 0.02, 0.08, 0.5, 0.92, 0.99, 1])
def test_the_interval_holds_any_true_count(population, share):
    wrong, covered = round(share * population), 0
    for found in range(41):
        low, high = count_among_the_rest(found, 40, population - 40)
        if low <= wrong - found <= high:
            covered += chance_of_at_most(found, 40, wrong, population)
            covered -= chance_of_at_most(found - 1, 40, wrong, population)
    assert covered >= 0.95


SENTENCES = SHARED / "data/faithfulness/meeting_sentences.jsonl"


@pytest.mark.skipif(not SENTENCES.exists(), reason="needs the labelled sentences")
@pytest.mark.parametrize("every_wrong", [None, 50, -50], ids=["as labelled", "near 0", "near 1"])
def test_coverage_on_labelled_sentences(every_wrong, monkeypatch):
    labelled = [json.loads(line) for line in SENTENCES.read_text().splitlines()]
    by_source = defaultdict(list)
    for n, one in enumerate(labelled):
        is_right = one["faithful"] if every_wrong is None else (n % every_wrong != 0) == (every_wrong > 0)
        by_source[one["source"]].append((one["claim"], is_right))
    Path("said").mkdir(), Path("acme").mkdir()
    for n, (source, claims) in enumerate(by_source.items()):
        Path(f"said/{n:03}.txt").write_text(source)
        write([claim for claim, _ in claims], f"acme/{n:03}.json")
    labels = [is_right for claims in by_source.values() for _, is_right in claims]
    review = mtp.draw_review(mtp.score_notes("acme", "said", checker=Fixed()))
    rows = {one["id"]: (one, is_right) for one, is_right in zip(review["rows"], labels, strict=True)}
    true = labels.count(False) / len(labels)

    def drawn(seed):
        sample = map(rows.get, in_drawn_order(rows, seed)[:40])
        items = [one | {"answer": "supported" if is_right else "unsupported"} for one, is_right in sample]
        return review | {"seed": seed, "items": items}

    # The rows are read and checked once, and not for each seed.
    calls = []
    monkeypatch.setattr("mtp_core.notes.api.Reviewed", lambda *given: calls.append(given) or Reviewed(*given))
    result = mtp.score_notes("acme", "said", checker=Fixed(), review=drawn(0))
    name, judged, _ = calls[0]
    if every_wrong is None:
        wrong = {one["text"] for one, is_right in rows.values() if not is_right}
        for checker in ("lexical", Fixed(wrong.__contains__)):
            assert row(mtp.score_notes("acme", "said", checker=checker, review=drawn(0))) == row(result)
    all_rows = answers.rows_of(meeting for meeting, _ in judged)
    monkeypatch.setattr("mtp_core.notes.estimates.rows_of", lambda _: all_rows)
    monkeypatch.setattr(answers, "read_review", lambda value, _: value)
    intervals = []
    for seed in range(500):
        Reviewed(name, judged, [answers.Review(drawn(seed))]).apply(result)
        intervals.append(result["metrics"]["hallucination_rate"]["interval"])
    covered = sum(low - 1e-6 <= true <= high + 1e-6 for low, high in intervals) / 500
    half_width = sorted(high - low for low, high in intervals)[250] / 2
    print(f"true {true:.3f}, covered {covered:.3f}, median half width {half_width:.3f}")
    assert covered >= 0.93
    assert half_width < 0.16
