"""Valid artifacts, manifests and RTTM."""

import json
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from hypothesis import strategies as st

from mtp_core.base.json_values import JsonObject
from mtp_core.validation.contracts import ARTIFACT, MANIFEST, get_contract, kind_of
from mtp_fixtures import MOCK_MANIFEST

_TEXTS = st.text(min_size=1, max_size=12).filter(str.strip)
_LABELS = st.text(st.characters(categories=["L", "Nd"], include_characters="_-"), min_size=1, max_size=8)
_UNKNOWN_MEMBERS = st.dictionaries(
    st.text(max_size=5).map("x_{}".format), st.none() | st.integers() | st.lists(_TEXTS, max_size=2), max_size=1
)


@st.composite
def artifacts(draw: st.DrawFn) -> JsonObject:
    """A meeting artifact with no error and no warning, as parsed JSON. It has media, a speaker and a span."""

    def rows(make: Callable[[], JsonObject], least: int = 1) -> list[JsonObject]:
        return [{"id": id_, **make()} for id_ in draw(st.lists(_TEXTS, min_size=least, max_size=3, unique=True))]

    def one_of(some: Sequence[Any]) -> Any:
        return draw(st.sampled_from(some))

    def enum_value(definition: str, member: str) -> Any:
        return one_of(get_contract(ARTIFACT).definition(definition)["properties"][member]["enum"])

    def span() -> JsonObject:
        speaker, start = one_of(speakers), draw(st.integers(0, 10**7) | st.floats(0, 1e7))
        words = [
            {"text": word, "startMs": start + index, "endMs": start + index + 1}
            for index, word in enumerate(draw(st.lists(_TEXTS, max_size=2)))
        ]
        heard = {"speakerId": speaker["id"], "sourceStreamId": one_of(speaker["sourceStreamIds"])}
        return {"startMs": start, "endMs": start + 5, "text": draw(_TEXTS), "words": words, **heard}

    def grounded() -> JsonObject:
        return {"text": draw(_TEXTS), "transcriptSpanIds": [one_of(spans)["id"]]}

    def media_file() -> JsonObject:
        digest = draw(st.binary(min_size=8, max_size=32)).hex()
        return {"url": f"/api/media/{digest}.wav", "mimeType": "a/b"}

    media = rows(media_file)
    streams = rows(lambda: {"kind": enum_value("SourceStream", "kind"), "mediaRefId": one_of(media)["id"]})
    speakers = rows(lambda: {"sourceStreamIds": [one_of(streams)["id"]]})
    spans = rows(span)
    one_of(spans + media + speakers).update(draw(_UNKNOWN_MEMBERS))
    return {
        "schemaVersion": kind_of(ARTIFACT),
        "artifactId": draw(_TEXTS),
        "meeting": {
            "id": draw(_TEXTS),
            "platform": enum_value("Meeting", "platform"),
            "captureMode": enum_value("Meeting", "captureMode"),
            "consent": {"state": "granted"},
            "retentionPolicy": {"retainAudio": draw(st.booleans()), "retainTranscript": True, "scope": "global"},
        },
        "media": media,
        "sourceStreams": streams,
        "platformParticipants": rows(dict, least=0),
        "diarizedSpeakers": speakers,
        "entityBindings": [],
        "transcriptSpans": spans,
        **{name: rows(grounded, least=0) for name in ("notes", "actionItems", "decisions")},
        "evidenceArtifacts": rows(lambda: {"kind": enum_value("EvidenceArtifact", "kind")}, least=0),
    }


@st.composite
def manifests(draw: st.DrawFn) -> JsonObject:
    """A mock-lane proof manifest with no error and no warning. Its numbers, verdicts, routes and row order vary."""
    manifest: JsonObject = json.loads(MOCK_MANIFEST.read_bytes())
    contract = get_contract(MANIFEST)

    def numbers(definition: JsonObject) -> JsonObject:
        return {
            name: draw(st.floats(member["minimum"], member.get("maximum", 1e6)))
            for name, member in definition["properties"].items()
            if member.get("type") == "number"
        }

    for group in contract.definition("Metrics")["allOf"]:
        manifest["metrics"] |= numbers(group)
    for row in manifest["generated_artifact_scores"]:
        score, threshold = manifest["metrics"][row["id"]], draw(st.floats(0, 1))
        passed = score >= threshold if row["higher_is_better"] else score <= threshold
        row.update(observed_score=score, threshold=threshold, passed=passed)
    for row in manifest["qa_review_checklist"]:
        row |= {key: draw(st.sampled_from(contract.vocabulary("QaVerdict"))) for key in ("verdict", "machine_verdict")}
    routes = manifest["parity_matrix"]
    for index in draw(st.sets(st.integers(0, len(routes) - 1), max_size=3)):
        route = deepcopy(routes[0]) | {"id": routes[index]["id"]}
        route["metrics"] |= numbers(contract.definition("RouteMetrics"))
        route["status"] = draw(st.sampled_from(["pass", "fail"]))
        route["baseline"]["regression"] = route["status"] == "fail" and draw(st.booleans())
        routes[index] = route
    section = draw(st.sampled_from([key for key, rows in manifest.items() if isinstance(rows, list)]))
    return manifest | {section: draw(st.permutations(manifest[section]))} | draw(_UNKNOWN_MEMBERS)


@st.composite
def rttm(draw: st.DrawFn) -> str:
    """The text of a valid RTTM file: up to 3 recordings and 4 speakers, with turns unsorted and overlapping."""
    recordings = st.sampled_from(draw(st.lists(_LABELS, min_size=1, max_size=3)))
    speakers = st.sampled_from(draw(st.lists(_LABELS, min_size=1, max_size=4)))
    turns = st.tuples(recordings, st.integers(0, 60_000) | st.integers(0, 10**7), st.integers(1, 30_000), speakers)
    return "".join(
        f"SPEAKER {recording} 1 {start / 1000:.3f} {length / 1000:.3f} <NA> <NA> {speaker} <NA> <NA>\n"
        for recording, start, length, speaker in draw(st.lists(turns, min_size=1, max_size=12))
    )
