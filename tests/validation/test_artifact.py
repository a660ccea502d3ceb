import pickle

import pytest

import mtp_core as mtp
from tests.support import DELETE, SAMPLES, edited, load, located

ARTIFACT = load(SAMPLES / "artifact.json")


@pytest.mark.parametrize(
    ("pointer", "value", "rule"),
    [
        ("/diarizedSpeakers/1/name/evidenceSpanIds/0", "gone", "soft-reference"),
        ("/transcriptSpans/0/words/0/sourceStreamId", "gone", "soft-reference"),
        ("/diarizedSpeakers/0/entityBindingId", "binding-lin", "binding-mutual"),
        ("/transcriptSpans/0/sourceStreamId", "stream-room", "span-stream"),
        ("/notes/0/confidence", 90, "confidence-range"),
        ("/actionItems/0/dueAt", "next Friday", "timestamp"),
        ("/meeting/endedAt", "2026-03-02T09:30:00+01:00", "timestamp"),
        ("/platformParticipants/1/leftAtMs", 499, "timestamp"),
        ("/meeting/retentionPolicy/retainTranscript", False, "privacy"),
        ("/entityBindings/2/entityId", "entity-guest", "privacy"),
        ("/media/0/checksum", "0" * 64, "checksum"),
    ],
)
def test_warning(pointer, value, rule):
    result = mtp.validate(edited(ARTIFACT, {pointer: value}))
    assert result.valid
    assert located(result) == [(rule, pointer)]


@pytest.mark.parametrize(
    ("pointer", "value", "rule"),
    [
        ("/diarizedSpeakers/0/id", DELETE, "required"),
        ("/diarizedSpeakers", "none", "type"),
        ("/diarizedSpeakers/0/sourceStreamIds/0", "gone", "reference"),
        ("/transcriptSpans/0/endMs", 0, "time-order"),
        ("/transcriptSpans/0/endMs", float("inf"), "type"),
        ("/transcriptSpans/0/words/0", None, "type"),
        ("/media/0/fileId", None, "no-file-id"),
    ],
)
def test_an_error_brings_no_others_with_it(pointer, value, rule):
    assert located(mtp.validate(edited(ARTIFACT, {pointer: value}))) == [(rule, pointer)]


def test_the_other_spelling_of_the_version_is_explained():
    (finding,) = mtp.validate(ARTIFACT | {"schemaVersion": "elizaos.meeting_artifact.v1"}).findings
    assert "`eliza.meeting_artifact.v1`" in finding.message
    assert "`elizaos.meeting_artifact.v1`" in finding.message


def test_the_model_is_typed_and_loses_nothing():
    unknown = {"/transcriptSpans/5/speaker_id": "not the alias", "/transcriptSpans/5/start_ms": None, "/x": [None]}
    document = edited(ARTIFACT, unknown | {"/media/0/durationMs": 2**60 + 1})
    artifact = mtp.load_artifact(document)
    assert artifact.transcript_spans[0].words[1].start_ms == 750
    assert artifact.transcript_spans[5].speaker_id is None
    assert artifact.to_document() == document
    assert mtp.validate(artifact).valid


def test_loading_an_invalid_artifact_raises_with_the_findings():
    with pytest.raises(mtp.InvalidDocument, match="/artifactId") as caught:
        mtp.load_artifact(ARTIFACT | {"artifactId": " "})
    assert located(pickle.loads(pickle.dumps(caught.value))) == [("non-blank", "/artifactId")]
