"""Decoding the live protocols, and reading their saved messages as transcripts."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.vendors import STREAMS
from mtp_core.vendors.interface import BadMessage
from tests.vendors.stand_ins import (
    TURNS,
    assemblyai_turn,
    assemblyai_words,
    deepgram_results,
    deepgram_words,
    openai_event,
    speechmatics_results,
)

FIRST, SECOND = TURNS
GUESS = (0, 0.0, "Wee sheep")
BEGIN, TERMINATION = {"type": "Begin", "id": "r", "expires_at": 1}, {"type": "Termination"}
SAVED = {
    "deepgram": [
        {"type": "Metadata", "request_id": "r"},
        deepgram_results(GUESS, is_final=False),
        deepgram_results(FIRST),
        deepgram_results(FIRST),
        {"type": "UtteranceEnd", "last_word_end": 0.8},
        deepgram_results((1, 1.0, "Tell"), is_final=False),
        deepgram_results(SECOND),
    ],
    "flux": [
        {"type": "TurnInfo", "turn_index": index, "event": event, "transcript": text}
        for index, event, text in [(0, "EagerEndOfTurn", "We"), (0, "EndOfTurn", "We ship."), (1, "Update", "Tell")]
    ]
    + [{"type": "TurnInfo", "turn_index": 1, "event": "EndOfTurn", "transcript": "Tell sales."}],
    "assemblyai": [
        assemblyai_turn(0, GUESS, ends=False),
        assemblyai_turn(0, (0, 0.0, "we ship")),
        assemblyai_turn(0, FIRST, formatted=True),
        assemblyai_turn(1, (1, 1.0, "tell"), ends=False),
        assemblyai_turn(1, SECOND),
    ],
    "openai": [
        openai_event("committed", "a"),
        openai_event("committed", "b"),
        openai_event("delta", "a", delta="Wee"),
        openai_event("completed", "b", transcript="Tell sales."),
        openai_event("completed", "a", transcript="We ship."),
    ],
    "mtp": [
        {"type": "ready"},
        {"type": "final", "id": 1, "text": "Wee sheep"},
        {"type": "note", "text": "A note."},
        {"type": "final", "id": 1, "text": "We ship."},
        {"type": "partial", "text": "Tell"},
        {"type": "final", "text": "Tell sales."},
    ],
    **{
        f"rows with {key}": [
            {key: interim, "start_ms": 0, "end_ms": 400, "text": "Wee"},
            {key: final, "id": "a", "start_ms": 0, "end_ms": 800, "text": "Wee sheep"},
            {key: final, "id": "a", "start_ms": 0, "end_ms": 800, "text": "We ship."},
            {key: interim, "start_ms": 1000, "end_ms": 1400, "text": "Tell"},
            {key: final, "id": "a", "start_ms": 1000, "end_ms": 1800, "text": "Tell sales."},
        ]
        for key, interim, final in [
            ("is_final", False, True),
            ("isPartial", True, False),
            ("type", "partial", "final"),
            ("message_type", "PartialTranscript", "FinalTranscript"),
        ]
    },
}


def read(messages, **options):
    return mtp.read_transcript("\n".join(map(json.dumps, messages)).encode(), name="call.jsonl", **options)


def said(transcript, *columns):
    return transcript.frame.select(*columns, "text").rows()


def rules(transcript):
    return [finding.rule for finding in transcript.findings]


def decoded(protocol, *messages):
    stream = STREAMS[protocol]()
    return [(message["type"], message.get("text")) for raw in messages for message in stream.decode(raw)]


@pytest.mark.parametrize("name", SAVED)
def test_partials_and_what_was_revised_are_not_speech(name):
    for transcript in read(SAVED[name]), mtp.read_transcript(SAVED[name]):
        assert (said(transcript), rules(transcript)) == ([("We ship.",), ("Tell sales.",)], [])


@pytest.mark.parametrize("name", SAVED)
def test_a_stream_that_is_cut_short_says_so(name):
    transcript = read(SAVED[name][:-1])
    assert (len(said(transcript)), rules(transcript)) == (1, ["cut-short"])


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("deepgram", {"type": "Error", "description": "it broke"}),
        ("assemblyai", {"type": "Error", "error_code": 3005, "error": "it broke"}),
        ("assemblyai", {"error": "it broke"}),
        ("openai", {"type": "error", "error": {"message": "it broke"}}),
        ("openai", openai_event("failed", "c", error={"message": "it broke"})),
        ("rows with is_final", {"error": "it broke"}),
    ],
)
def test_a_stream_with_an_error_is_refused_unless_lenient(name, error):
    with pytest.raises(mtp.InvalidInput, match="it broke"):
        read([*SAVED[name], error])
    assert len(said(read([*SAVED[name], error], lenient=True))) == 2


def test_a_damaged_message_is_refused_with_its_line():
    with pytest.raises(mtp.InvalidInput, match=r"call.jsonl:2.*`transcript` must be text"):
        read([BEGIN, assemblyai_turn(0, FIRST) | {"transcript": 7}])


def test_text_in_messages_of_no_known_type_is_not_read_as_silence():
    with pytest.raises(mtp.InvalidInput, match="`transcript` is not known"):
        read([{"type": "ready"}, {"type": "transcript", "text": "We ship."}])


def test_a_final_is_split_where_its_speaker_changes():
    both = deepgram_results((0, 0.0, "We ship. Tell sales."))
    both["channel"]["alternatives"][0]["words"] = deepgram_words(FIRST) + deepgram_words(SECOND)
    assert said(read([both]), "speaker", "start") == [("0", 0, "We ship."), ("1", 1_000_000, "Tell sales.")]


@pytest.mark.parametrize("words", [[], assemblyai_words((1, 0.0, "we ship"))])
def test_a_revision_changes_only_the_speaker(words):
    revision = {"type": "SpeakerRevision", "revisions": [{"turn_order": 0, "speaker_label": "B", "words": words}]}
    transcript = read([BEGIN, assemblyai_turn(0, FIRST), revision, TERMINATION])
    assert said(transcript, "speaker", "end") == [("B", 800_000, "We ship.")]


@pytest.mark.parametrize(
    "messages",
    [
        [BEGIN, assemblyai_turn(0, SECOND), BEGIN, assemblyai_turn(0, FIRST), TERMINATION],
        [deepgram_results(turn, metadata={"request_id": turn[0]}) for turn in (SECOND, FIRST)],
    ],
)
def test_a_second_connection_loses_no_words_and_keeps_their_order(messages):
    transcript = read(messages)
    assert said(transcript, "start") == [(None, "Tell sales."), (None, "We ship.")]
    assert rules(transcript) == ["restarted-speakers"]


def test_openais_segments_give_speakers():
    segments = [openai_event("segment", "a", speaker="AB"[n], start=at, end=at + 1, text=text) for n, at, text in TURNS]
    transcript = read([*segments, openai_event("completed", "a", transcript="We ship. Tell sales.")])
    assert (said(transcript, "speaker"), rules(transcript)) == ([("A", "We ship."), ("B", "Tell sales.")], [])


def test_a_turn_ends_once():
    utterance_end = {"type": "UtteranceEnd", "last_word_end": 0.8}
    unended, silence = deepgram_results(SECOND, speech_final=False), deepgram_results((0, 2.0, ""))
    kinds = [kind for kind, _ in decoded("deepgram", deepgram_results(FIRST), unended, utterance_end)]
    assert kinds == ["final", "end_of_turn", "final"]
    ends = decoded("deepgram", unended, utterance_end | {"last_word_end": 1.8}, silence).count(("end_of_turn", None))
    assert ends == 1
    assert decoded("assemblyai", *SAVED["assemblyai"][:3]).count(("end_of_turn", None)) == 1


def test_words_that_are_still_shown_are_not_taken_back():
    late = [
        assemblyai_turn(0, FIRST),
        assemblyai_turn(1, SECOND, ends=False),
        assemblyai_turn(0, FIRST, formatted=True),
    ]
    assert decoded("assemblyai", *late)[-2:] == [("final", "We ship."), ("partial", "Tell sales.")]
    partial = {"message": "AddPartialTranscript", "results": speechmatics_results(FIRST) + speechmatics_results(SECOND)}
    final = {"message": "AddTranscript", "results": speechmatics_results(FIRST)}
    assert decoded("speechmatics", partial, final)[1:] == [("final", "We ship."), ("partial", "Tell sales.")]


def test_openai_is_finished_only_when_the_commit_is_answered_and_every_item_has_its_text():
    stream = STREAMS["openai"]()
    stream.ending()
    backlog = [openai_event("speech_stopped", "a"), openai_event("committed", "a")]
    backlog += [openai_event("completed", "a", transcript="We"), openai_event("speech_stopped", "b")]
    for message in *backlog, {"type": "error", "error": {"code": "input_audio_buffer_commit_empty"}}:
        assert all(decoded["type"] != "error" for decoded in stream.decode(message))
        assert not stream.is_finished
    stream.decode(openai_event("completed", "b", transcript="ship"))
    assert stream.is_finished


def test_assemblyai_gets_no_chunk_under_50_ms():
    assert STREAMS["assemblyai"]().audio(b"\1\1") == b"\1\1" + bytes(1598)


def _places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from _places(item)


@pytest.mark.parametrize("name", [*SAVED, "speechmatics"])
@given(st.data(), st.sampled_from([None, True, -1, 1e300, float("nan"), "", "x", [], [1], {}, {"a": []}]))
def test_a_wrong_member_never_gives_a_traceback(name, data, wrong):
    final = {"message": "AddTranscript", "metadata": {"end_time": 1}, "results": speechmatics_results(FIRST)}
    messages = json.loads(json.dumps(SAVED.get(name, [final | {"message": "AddPartialTranscript"}, final])))
    holder, key = data.draw(st.sampled_from(list(_places(messages))))
    holder[key] = wrong
    with suppress(mtp.InvalidInput):
        read(messages)
    with suppress(BadMessage):
        decoded(name if name in STREAMS else "deepgram", *map(json.dumps, messages))
