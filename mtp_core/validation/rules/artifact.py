"""Comparisons between the members of a meeting artifact."""

import re
from collections.abc import Iterator

from mtp_core.base.json_values import JsonObject, JsonPath
from mtp_core.base.wording import quote
from mtp_core.validation.results import Fault
from mtp_core.validation.rules.annotated import read_timestamp
from mtp_core.validation.rules.subject import Subject

_SHA256 = re.compile(r"[0-9a-f]{64}")


def times_run_forward(subject: Subject) -> Iterator[Fault]:
    for path, span in subject.each("/transcriptSpans/*"):
        start, end = span.get("startMs"), span.get("endMs")
        is_timed = start is not None and end is not None
        if is_timed and end <= start:
            is_timed = False
            yield _backwards(path, span)
        for index, word in enumerate(span.get("words", ())):
            if word is None or "startMs" not in word or "endMs" not in word:
                continue
            if word["endMs"] <= word["startMs"]:
                yield _backwards((*path, "words", index), word)
            elif is_timed and (word["startMs"] < start or word["endMs"] > end):
                message = f"runs from {word['startMs']} to {word['endMs']} ms, outside its span ({start} to {end})"
                yield Fault("word-in-span", (*path, "words", index), f"{message}; correct either")


def bindings_are_mutual(subject: Subject) -> Iterator[Fault]:
    speakers, bindings = _by_id(subject, "diarizedSpeakers"), _by_id(subject, "entityBindings")
    for path, speaker in subject.each("/diarizedSpeakers/*"):
        named = bindings.get(speaker.get("entityBindingId"), {}).get("diarizedSpeakerId")
        if named in speakers and named != speaker.get("id", named):
            message = f"this binding belongs to {quote(named)}; make the speaker and its binding name each other"
            yield Fault("binding-mutual", (*path, "entityBindingId"), message)


def spans_use_their_speakers_streams(subject: Subject) -> Iterator[Fault]:
    streams = _by_id(subject, "sourceStreams")
    streams_of_speaker = {}
    for id_, row in _by_id(subject, "diarizedSpeakers").items():
        # A speaker whose list is missing or names an unknown stream already has a finding.
        if "sourceStreamIds" in row and set(row["sourceStreamIds"]) <= streams.keys():
            streams_of_speaker[id_] = set(row["sourceStreamIds"])
    for path, span in subject.each("/transcriptSpans/*"):
        speaker, stream = span.get("speakerId"), span.get("sourceStreamId")
        if speaker in streams_of_speaker and stream not in streams_of_speaker[speaker] and stream in streams:
            message = f"{quote(stream)} is not among the `sourceStreamIds` of {quote(speaker)}; add it there"
            yield Fault("span-stream", (*path, "sourceStreamId"), message)


def nothing_ends_before_it_starts(subject: Subject) -> Iterator[Fault]:
    for path, meeting in subject.each("/meeting"):
        start, end = (read_timestamp(meeting.get(key, "")) for key in ("startedAt", "endedAt"))
        # A time with a zone cannot be compared with one that has none.
        if start and end and (start.tzinfo is None) == (end.tzinfo is None) and end < start:
            yield Fault("timestamp", (*path, "endedAt"), "is before `startedAt`; correct either")
    for path, participant in subject.each("/platformParticipants/*"):
        if participant.keys() >= {"joinedAtMs", "leftAtMs"} and participant["leftAtMs"] < participant["joinedAtMs"]:
            yield Fault("timestamp", (*path, "leftAtMs"), "is before `joinedAtMs`; correct either")


def checksums_match_urls(subject: Subject) -> Iterator[Fault]:
    for path, media in subject.each("/media/*"):
        in_url, stated = _SHA256.search(media.get("url", "").lower()), media.get("checksum", "").lower()
        if in_url and _SHA256.fullmatch(stated) and in_url[0] != stated:
            yield Fault("checksum", (*path, "checksum"), "differs from the hash in `url`; hash the file again")


def _backwards(path: JsonPath, timed: JsonObject) -> Fault:
    return Fault("time-order", (*path, "endMs"), f"must be after `startMs` ({timed['startMs']}), not {timed['endMs']}")


def _by_id(subject: Subject, section: str) -> dict[str, JsonObject]:
    """A section's rows by id. If an id is repeated, the first row counts: the later row has the finding."""
    rows: dict[str, JsonObject] = {}
    for _, row in subject.each(f"/{section}/*"):
        if "id" in row:
            rows.setdefault(row["id"], row)
    return rows


RULES = (
    times_run_forward,
    bindings_are_mutual,
    spans_use_their_speakers_streams,
    nothing_ends_before_it_starts,
    checksums_match_urls,
)
