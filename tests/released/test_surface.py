"""A program that was written against a release keeps working."""

import re
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_fixtures import FOLDER
from tests.released import surface
from tests.released.surface import broken_promises, facts
from tests.support import load

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/library.json"))
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
# What the upgrade notes tell users to change.
UPGRADE_STEPS = r"mtp (score|run) --(normalize|unit) no longer offers: default"


def test_the_first_release_is_guarded():
    assert "0.1.0" in [release.name for release in RELEASES]


@every_release
@pytest.mark.parametrize("part", ["library", "commands", "rules", "contracts"])
def test_all_is_still_offered(release, part):
    broken = broken_promises(load(release / f"{part}.json"), getattr(surface, part)())
    assert [promise for promise in broken if not re.match(UPGRADE_STEPS, promise)] == []


@every_release
def test_every_model_keeps_its_fields(release):
    assert broken_promises(load(release / "models.json"), surface.models(with_imported=True)) == []


@every_release
def test_every_notice_keeps_its_id(release):
    released = load(release / "notices.json")
    listed = surface.notices()
    assert released
    assert released.keys() - listed.keys() == set()
    for rule, then in released.items():
        if "offers" in then and listed[rule]["offers"]:
            assert set(then["offers"]) & set(listed[rule]["offers"]), f"{rule} has another severity"


def test_what_no_signature_shows_is_still_there():
    with pytest.raises(mtp.InvalidDocument) as invalid:
        mtp.load_artifact({})
    with pytest.raises(mtp.InvalidTranscript) as damaged:
        mtp.read_transcript(b"", format="vtt")
    assert isinstance(invalid.value.findings[0], mtp.Finding)
    assert isinstance(damaged.value.findings[0], mtp.Notice)
    columns = mtp.read_transcript(FOLDER / "meeting/ref.stm").frame.columns
    assert {"recording", "speaker", "start", "end", "text", "timing", "id", "words"} <= set(columns)


def test_a_checker_still_gets_its_passages():
    passages = []

    class Recorder:
        name, threshold = "recorder", 0.5

        def check(self, claims, progress=None):
            for claim in claims:
                passages.extend(
                    (passage.speaker, passage.text, passage.id) for passage in claim.evidence.cited(claim.cited)
                )
            return [mtp.Check(score=1.0, reason="") for _ in claims]

    mtp.score_notes(FOLDER / "meeting/notes.md", FOLDER / "meeting/ref.stm", checker=Recorder())
    assert ("Omar", "Thanks.") in [passage[:2] for passage in passages]


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        (facts(["b=1", "c", "choice x"], ["a"]), []),
        (facts(["a", "b=1", "choice x"]), []),
        (facts(["b=1", surface.ANY_TEXT], ["a"]), []),
        (facts(["b=2", "choice x"], ["a"]), ["f no longer offers: b=1"]),
        (facts(["b=1", "choice x"]), ["f no longer offers: a"]),
        (facts(["b=1", "choice y"], ["a"]), ["f no longer offers: choice x"]),
        (facts(["b=1", "choice x"], ["a", "c"]), ["f now requires: c"]),
    ],
)
def test_additions_pass_and_other_changes_fail(now, broken):
    released = {"f": facts(["b=1", "choice x"], ["a"])}
    assert broken_promises(released, {"f": now, "g": facts(requires=["d"])}) == broken
    assert broken_promises(released, {}) == ["f is gone"]
