"""Meeting artifacts, alone or in a list."""

from collections import Counter
from typing import cast

from mtp_core.base.json_values import JsonPath
from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word, evenly_spaced
from mtp_core.transcripts.formats.rows import stated_timing
from mtp_core.transcripts.json_rows import Row, read_words, roots
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import MILLISECOND, Damage
from mtp_core.validation.contracts import ARTIFACT
from mtp_core.validation.limit import MAX_FINDINGS
from mtp_core.validation.validator import check_against
from mtp_models.dicts.meeting_artifact import MeetingArtifact


def detect(source: Source) -> bool:
    is_marked = "meeting_artifact" in str(source.members.get("schemaVersion"))
    return is_marked or "transcriptSpans" in source.members or source.has_rows_with("transcriptSpans")


def read(draft: Draft) -> None:
    for artifact in roots(draft):
        with draft.at(artifact.path):
            _read_one(draft, artifact)


def _read_one(draft: Draft, artifact: Row) -> None:
    # What `parse_zoom_vtt` gives is part of an artifact, and claims to be no more.
    is_whole = artifact.members.keys() != {"transcriptSpans", "diarizedSpeakers"}
    broken: set[JsonPath] = set()
    if is_whole:
        broken = _report_contract_errors(artifact)
    recording = artifact.child("meeting").label("id") or draft.recording
    if recording in draft.recordings:
        raise Damage(f"an earlier artifact is also of the meeting {quote(recording)}")
    draft.recordings[recording] = None
    if artifact.child("provenance").get("syntheticSpeech") is True:
        draft.synthetic.add(recording)
    labels = _labels(artifact.rows("diarizedSpeakers"))

    def speaker(row: Row) -> str | None:
        id_ = row.label("speakerId")
        return labels.get(id_, id_)

    def word(row: Row) -> Word:
        return row.word(row.text("text"), "startMs", "endMs", speaker(row), MILLISECOND)

    for span in artifact.rows("transcriptSpans"):
        if span.path[-2:] not in broken:
            with draft.at(span.path):
                draft.add(
                    speaker(span),
                    span.time("startMs", MILLISECOND),
                    span.time("endMs", MILLISECOND),
                    span.text("text"),
                    recording=recording,
                    timing=stated_timing(span.get("timing")),
                    id=span.text("id"),
                    words=read_words(span.rows("words"), word),
                    keep_wordless=True,
                )
    if is_whole and not broken:
        draft.artifacts[recording] = cast(MeetingArtifact, artifact.members)


def _report_contract_errors(artifact: Row) -> set[JsonPath]:
    """Record each error as damage. Return the rows that have one, such as `("transcriptSpans", 3)`."""
    broken: set[JsonPath] = set()
    limit = None if artifact.draft.lenient else MAX_FINDINGS  # A lenient reading must know every row to skip.
    for error in check_against(artifact.members, ARTIFACT, limit).errors:
        steps = [int(step) if step.isdecimal() else step for step in error.pointer.split("/")[1:]]
        artifact.draft.damage((*artifact.path, *steps), error.message)
        broken.add(tuple(steps[:2]))
    return broken


def _labels(speakers: list[Row]) -> dict[str | None, str | None]:
    """Each voice's name, else its id. Two voices with one name stay two."""
    shown = {row.label("id"): row.child("name").label("displayName") or row.label("id") for row in speakers}
    uses = Counter(evenly_spaced(name or "") for name in shown.values())
    labels: dict[str | None, str | None] = {}
    for id_, name in shown.items():
        if uses[evenly_spaced(name or "")] > 1:
            name = f"{name} ({id_})"
        if id_:
            labels[id_] = name
    return labels
