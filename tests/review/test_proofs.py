"""An estimate is verified, gated and proved like any other result, and a forged review is caught."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from mtp_core.review.speech import speech_items
from tests.review.meetings import answered, ctm, misheard, spoken
from tests.support import load, save

SAID = spoken()
HEARD = {"acme": misheard(SAID, 0.145, 2), "rival": misheard(SAID, 0.3, 3)}
REVIEW = Path("review.json")


@pytest.fixture
def estimate(run):
    files = [ctm(f"{name}.ctm", rows) for name, rows in HEARD.items()]
    save(REVIEW, answered(mtp.draw_review(files, sample=20, reviewer="<b>Ann</b>"), SAID))
    assert run("score", "review.json", *files, "--max", "wer=50%", "-o", "estimate.json").code == 0
    return load("estimate.json")


def proof_of(review, hypothesis="acme.ctm", **speech):
    """The report of a bundle in the working directory."""
    save(REVIEW, review)
    speech |= {"review": "review.json", "hypothesis": hypothesis}
    save(Path("manifest.json"), {"product": "Acme", "claims": ["transcription"], "recompute": {"speech": speech}})
    return mtp.build_report("manifest.json")


def warnings_of(report):
    return [warning["rule"] for warning in report["warnings"]]


def test_an_estimate_holds_after_a_move(estimate):
    verification = mtp.verify("estimate.json")
    assert (verification["changes"], verification["numbers"], verification["files"]) == ([], 2, 3)
    Path("moved").mkdir()
    for name in "estimate.json", "review.json", "acme.ctm", "rival.ctm":
        shutil.move(name, "moved")
    assert mtp.verify("moved/estimate.json")["passed"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda result: result["systems"][0].update(wer=0.01),
        lambda result: result["systems"][1]["versus_first"].update(difference=0.5),
        lambda result: result["measurements"][0].update(interval=[0.1, 0.11]),
        lambda result: result["measurements"][0].pop("sample"),
        lambda result: result["sample"].update(answered=70),
        lambda result: result.update(seed=1),
        lambda result: result.update(reviewer="Bo"),
        lambda result: result["gates"][0].update(limit=0.01),
    ],
)
def test_an_edited_estimate_does_not_hold(estimate, edit):
    edit(estimate)
    save(Path("estimate.json"), estimate)
    assert not mtp.verify("estimate.json")["passed"]


def unsampled_like_acme(review):
    sampled = {item["id"] for item in review["items"]}
    meeting = review["meetings"][0]
    number = next(n for n in range(99) if f"{meeting['id']}#{n + 1}" not in sampled)
    meeting["versions"][1][number] = meeting["versions"][0][number]


def without_a_meeting(review):
    review["meetings"].pop()
    review["items"] = [item for item in review["items"] if item["meeting"] == "monday"]


FORGERIES = {
    "seed": lambda review: review.update(seed=1),
    "cut": lambda review: review["meetings"][0]["cuts_s"].append(review["meetings"][0]["cuts_s"].pop() - 0.01),
    "versions": unsampled_like_acme,
    "meeting": without_a_meeting,
}
EDITS = {
    "answer": lambda review: review["items"][3].update(answer=review["items"][3]["draft"]),
    "dropped item": lambda review: review["items"].pop(15),
}


@pytest.mark.parametrize("edit", [*FORGERIES, *EDITS])
def test_an_edited_review_does_not_hold_even_with_its_new_digest(estimate, edit):
    review = load(REVIEW)
    (FORGERIES | EDITS)[edit](review)
    save(REVIEW, review)
    for system in estimate["systems"]:
        system["recipe"]["files"]["review.json"] = mtp.base.files.file_digest(REVIEW)
    save(Path("estimate.json"), estimate)
    assert {change["what"] for change in mtp.verify("estimate.json")["changes"]} in ({"value"}, {"unchecked"})


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_review_that_was_changed_after_the_draw_proves_nothing(estimate, forgery):
    review = load(REVIEW)
    FORGERIES[forgery](review)
    with pytest.raises(mtp.InvalidDocument):
        proof_of(review)


def test_a_tool_may_write_the_review_in_its_own_way(estimate):
    review = load(REVIEW)
    for meeting in review["meetings"]:
        meeting["cuts_s"] = [int(cut) if cut == int(cut) else cut for cut in meeting["cuts_s"]]
    save(REVIEW, json.loads(json.dumps(review, sort_keys=True)))
    assert mtp.score_review(REVIEW, {"acme": "acme.ctm"})["systems"][0]["wer"] == estimate["systems"][0]["wer"]


def test_a_proof_of_an_estimate_is_graded_signed_and_verified(run, estimate):
    key = Ed25519PrivateKey.generate()
    pem = serialization.Encoding.PEM
    Path("key.pem").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    Path("key.pub").write_bytes(key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo))
    assert run("init", "proof", "--from", "estimate.json").code == 0
    assert run("report", "proof/manifest.json", "-o", "out", "--require-verified", "--sign", "key.pem").code == 0
    report = load("out/meeting-transcription-proof-report.json")
    acme, rival = estimate["systems"]
    numbers = {number["row"]: number for number in report["numbers"] if number["name"] == "wer"}
    assert (numbers[None]["recomputed"], numbers[None]["interval"]) == (acme["wer"], acme["interval"])
    assert numbers["rival"]["recomputed"] == rival["wer"]
    assert report["measured_score"] == pytest.approx(1 - acme["interval"][1])
    assert "speech/review.json" in report["file_digests"]
    page = Path("out/meeting-transcription-proof-report.html").read_text()
    assert acme["wer"] < 0.15 < acme["interval"][1]
    assert ("Fair: transcription" in page, "estimated from 20 clips" in page, "<b>Ann" in page) == (True, True, False)
    (gate,) = mtp.build_report("proof/manifest.json", at_most={"wer": 0.15})["gates"]
    assert (gate["passed"], gate["undecided"]) == (False, True)
    assert run("verify", "out", "--key", "key.pub").code == 0
    review = load("proof/speech/review.json")
    EDITS["answer"](review)
    save(Path("proof/speech/review.json"), review)
    assert run("verify", "out", "--key", "key.pub").code == 1


def test_a_skipped_item_leaves_a_proof_unverified(estimate):
    review = load(REVIEW)
    review["items"].pop(15)
    assert warnings_of(proof_of(review)) == ["evidence-incomplete"]


def test_a_transcript_that_was_made_after_the_draw_is_named(estimate):
    def is_named(report):
        return any("may thus have known the clips" in caveat["message"] for caveat in report["caveats"])

    assert not is_named(proof_of(load(REVIEW)))
    assert is_named(proof_of(load(REVIEW), ctm("later.ctm", misheard(SAID, 0.05, 7))))


def test_padding_outside_the_sample_counts_as_errors(estimate):
    """By trying seeds, a forger finds a sample that misses the clip which was padded with agreed words."""
    review, padding = load(REVIEW), " ".join(row[3] for row in SAID * 3)
    for texts in review["meetings"][1]["versions"]:
        texts[-1] += f" {padding}"
    review["items"] = []
    review["items"] = speech_items(review, 20)
    padded = ctm("padded.ctm", [*HEARD["acme"], *(("tuesday", 1199.9, 1200, word) for word in padding.split())])
    report = proof_of(answered(review, SAID), padded)
    (number,) = (number for number in report["numbers"] if number["name"] == "wer")
    assert number["recomputed"] > 1
    assert any("the checked clips alone give a WER of 14" in caveat["message"] for caveat in report["caveats"])


def test_an_estimate_far_below_that_of_its_own_clips_is_a_warning(run, monkeypatch):
    """A fixed order stands for a forger who tries seeds until the sample misses every forged clip."""
    for module in "review.speech", "scoring.sampled.estimates":
        monkeypatch.setattr(f"mtp_core.{module}.drawing_seed", lambda review: 0)
    uneven = [pair[pair[0][1] // 100 % 3 > 0] for pair in zip(SAID, misheard(SAID, 0.6, 1), strict=True)]
    review = answered(mtp.draw_review([ctm("acme.ctm", uneven), ctm("rival.ctm", SAID)], sample=20), SAID)
    assert warnings_of(proof_of(review)) == []
    sampled = {item["id"] for item in review["items"]}
    for meeting in review["meetings"]:
        first, second = meeting["versions"]
        own = first if "fairy" in " ".join(first) else second
        for number in range(len(own)):
            if f"{meeting['id']}#{number + 1}" not in sampled:
                first[number] = second[number] = own[number]
    assert warnings_of(proof_of(review)) == ["unlikely-sample"]


def test_audio_that_the_review_leaves_out_is_caught(estimate):
    def record(**minutes):
        Path("audio").mkdir(exist_ok=True)
        for name, length in minutes.items():
            write_audio(f"audio/{name}.wav", np.resize(np.float32([0.1, -0.2]), 60 * length * 8000), 8000)
        return warnings_of(proof_of(load(REVIEW), audio="audio"))

    assert record(monday=20, tuesday=20) == []
    assert record(tuesday=30) == record(tuesday=20, canteen=5) == ["evidence-incomplete"]


def test_a_review_of_only_the_opening_is_caught(run):
    opening = ctm("opening.ctm", [row for row in HEARD["acme"] if row[1] < 400])
    review = answered(mtp.draw_review([opening], sample=12), SAID)
    with pytest.raises(mtp.DataError, match="after the review's last clip"):
        proof_of(review, ctm("acme.ctm", HEARD["acme"]))
    assert warnings_of(proof_of(review | {"findings": []})) == ["evidence-incomplete"]


def test_equivalences_that_forgive_the_errors_are_caught(estimate):
    words = sorted({row[3] for row in HEARD["acme"]})
    assert "lenient-setting" in warnings_of(proof_of(load(REVIEW), equivalences=[words]))


def test_an_estimate_has_a_page_a_history_and_formats_for_ci(run, estimate):
    page = mtp.render_html("estimate.json")
    assert (f"{estimate['more_to_halve']} more clips would halve" in page, "Less acme" in page) == (True, True)
    assert re.search(r"<small>\+[\d.]+ to \+[\d.]+</small>", page)
    ctm("acme.ctm", misheard(HEARD["acme"], 0.1, 5))
    for file in "later.json", "later.xml", "later.csv":
        assert run("score", "review.json", "acme.ctm", "--baseline", "estimate.json", "-o", file).code == 1
    assert "<failure" in Path("later.xml").read_text()
    changes = run("compare", "estimate.json", "later.json", "--format", "json")
    assert json.loads(changes.out)["metrics"][0]["difference"] > 0.05
