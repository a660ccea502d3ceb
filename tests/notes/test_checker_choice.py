"""Which checker is used if none is named."""

from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.notes.checkers import choice
from mtp_core.notes.checkers.lexical import LexicalChecker
from mtp_core.notes.checkers.semantic.checker import SemanticChecker
from tests.support import load, save

NOTES, SAID = {"decisions": ["We launch on Friday."]}, b"Mina: We launch on Friday."


@pytest.fixture
def with_the_extra(monkeypatch):
    """Words stand in for the models."""
    monkeypatch.delenv("MTP_CHECKER")
    monkeypatch.setattr(choice, "is_installed", lambda _: True)
    monkeypatch.setattr(SemanticChecker, "check", lambda _, claims, progress: LexicalChecker().check(claims))


def test_the_default_is_the_best_checker_at_hand(with_the_extra, monkeypatch):
    assert mtp.score_notes(NOTES, SAID)["checker"] == "semantic"
    assert mtp.score_notes({"decisions": ["预算已经批准"]}, "预算已经批准".encode())["checker"] == "lexical"
    monkeypatch.setattr(choice, "is_installed", lambda module: module != "ctranslate2")
    assert mtp.score_notes(NOTES, SAID)["checker"] == "lexical"


def test_the_environment_names_another_default(with_the_extra, monkeypatch):
    monkeypatch.setenv("MTP_CHECKER", "lexical")
    assert mtp.score_notes(NOTES, SAID)["checker"] == "lexical"
    assert mtp.score_notes(NOTES, SAID, checker="semantic")["checker"] == "semantic"


def test_a_baseline_and_a_recipe_supply_their_checker_and_threshold(with_the_extra, run):
    Path("said.txt").write_bytes(SAID)
    command = ["notes", save(Path("notes.json"), NOTES), "--transcript", "said.txt"]
    assert run(*command, "--checker", "lexical", "--threshold", "0.7", "-o", "old.json").code == 0
    assert run(*command, "--baseline", "old.json", "-o", "new.json").code == 0
    result = load("new.json")
    assert (result["checker"], result["recipe"]["threshold"], run("verify", "new.json").code) == ("lexical", 0.7, 0)


@pytest.mark.parametrize(
    ("checker", "signature", "why"),
    [
        ("judge:openai:m", "", "give the same one"),
        ("lexical", "|checker_version:99", "another version"),
        ("lexical", "|threshold:high", "not a number"),
    ],
)
def test_a_baseline_whose_checker_is_not_at_hand_is_refused(checker, signature, why):
    baseline = mtp.score_notes(NOTES, SAID) | {"checker": checker}
    for score in baseline["metrics"].values():
        score["signature"] += signature
    with pytest.raises(mtp.UsageError, match=why):
        mtp.score_notes(NOTES, SAID, baseline=baseline)


def test_a_manifest_that_names_no_checker_means_lexical(with_the_extra, example):
    manifest = load(example)
    del manifest["recompute"]["notes"]["checker"]
    report = mtp.build_report(save(example, manifest))
    assert "checker:lexical" in str(report)
    assert "checker:semantic" not in str(report)
