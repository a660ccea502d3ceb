"""Valid documents, and the ways to damage them."""

from hypothesis import strategies as st

import mtp_core as mtp

texts = st.text(min_size=1, max_size=12).filter(str.strip)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)
unknown_members = st.dictionaries(st.text(max_size=5).map("x_{}".format), json_values, max_size=1)

_DEFINITIONS = mtp.load_schema("meeting_artifact")["$defs"]


def _known(definition, member):
    return st.sampled_from(_DEFINITIONS[definition]["properties"][member]["enum"])


@st.composite
def artifacts(draw):
    """A valid artifact without warnings, with at least one row in the lists that others refer to."""

    def rows(make, least=1):
        return [{"id": id_, **make()} for id_ in draw(st.lists(texts, min_size=least, max_size=3, unique=True))]

    def one_of(some):
        return draw(st.sampled_from(some))

    def span():
        speaker, start = one_of(speakers), draw(st.integers(0, 10**7) | st.floats(0, 1e7))
        words = [
            {"text": word, "startMs": start + index, "endMs": start + index + 1}
            for index, word in enumerate(draw(st.lists(texts, max_size=2)))
        ]
        heard = {"speakerId": speaker["id"], "sourceStreamId": one_of(speaker["sourceStreamIds"])}
        return {"startMs": start, "endMs": start + 5, "text": draw(texts), "words": words, **heard}

    def grounded():
        return {"text": draw(texts), "transcriptSpanIds": [one_of(spans)["id"]]}

    media = rows(lambda: {"url": f"/api/media/{draw(st.binary(min_size=8, max_size=32)).hex()}.wav", "mimeType": "a/b"})
    streams = rows(lambda: {"kind": draw(_known("SourceStream", "kind")), "mediaRefId": one_of(media)["id"]})
    speakers = rows(lambda: {"sourceStreamIds": [one_of(streams)["id"]]})
    spans = rows(span)
    one_of(spans + media + speakers).update(draw(unknown_members))
    return {
        "schemaVersion": "eliza.meeting_artifact.v1",
        "artifactId": draw(texts),
        "meeting": {
            "id": draw(texts),
            "platform": draw(_known("Meeting", "platform")),
            "captureMode": draw(_known("Meeting", "captureMode")),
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
        "evidenceArtifacts": rows(lambda: {"kind": draw(_known("EvidenceArtifact", "kind"))}, least=0),
    }


def places(value, pointer=""):
    """The pointer and value of everything inside a document, except for its unknown members."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, item in items:
        if not str(step).startswith("x_"):
            yield f"{pointer}/{step}", item
            yield from places(item, f"{pointer}/{step}")


def of_another_type(value):
    kind = (int, float) if type(value) in (int, float) else (type(value),)
    return st.sampled_from([other for other in (None, True, 3, "x", [], {}) if type(other) not in kind])


@st.composite
def damaged(draw, data):
    """The bytes with a few stretches cut out or overwritten."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        patch = draw(
            st.binary(max_size=4) | st.sampled_from([b"NaN", b"1e999", rb"\ud800", b"\n", b"\n\n", b"-", b'"'])
        )
        data = data[:start] + patch + data[start + draw(st.sampled_from([0, 1, 2, 9, 10**6])) :]
    return data
