"""The JSON of Deepgram, AssemblyAI and WhisperX."""

import json
import re
from collections.abc import Iterator, Sequence

from mtp_core.base.json_values import JsonObject
from mtp_core.strategies import speech
from mtp_core.strategies.choices import Choices
from mtp_core.strategies.drafts import Damage, Draft, Utterance, cast, meeting

_ID = "00000000-0000-4000-8000-000000000001"
_UNSPACED = "明天见"
_LONGEST_WORD_MS = 900


def deepgram(choices: Choices, least: int) -> Draft:
    has_utterances = choices.chance(0.55)
    is_punctuated, has_noise = not choices.chance(0.25), choices.chance(0.4)
    said = _utterances(choices, ("0", "1", "2", "10"), least, as_words=not has_utterances)
    # Readers differ in how they name and interleave channels, so the second has a speaker of its own, who speaks last.
    has_two_channels = bool(said) and said[0].speaker is not None and choices.chance(0.12)
    if has_two_channels:
        start = max(one.end_ms for one in said) + speech.length_ms(choices)
        said.append(Utterance("3", start, start + speech.length_ms(choices), speech.words(choices)))
    if not is_punctuated:
        said = [one._replace(words=[*map(_bare, one.words)]) for one in said]

    def timed(one: Utterance, start: int, end: int) -> JsonObject:
        # It keeps times in 32 bits, and prints 17.28 as 17.279999.
        times = [round(ms / 1000 - 1e-6, 6) if has_noise and ms % 125 else _seconds(ms) for ms in (start, end)]
        speaker = {} if one.speaker is None else {"speaker": int(one.speaker)}
        return {"start": times[0], "end": times[1], "confidence": 0.97, **speaker}

    def words_of(one: Utterance) -> list[JsonObject]:
        return [
            {"word": _bare(text), **timed(one, start, end), **({"punctuated_word": text} if is_punctuated else {})}
            for text, start, end in _timed_words(one)
        ]

    def alternative(heard: list[Utterance]) -> JsonObject:
        words = [word for one in heard for word in words_of(one)]
        return {"transcript": _whole_text(heard), "confidence": 0.97, "words": words}

    by_channel = [said[:-1], said[-1:]] if has_two_channels else [said]
    channels: list[JsonObject] = [{"alternatives": [alternative(heard)]} for heard in by_channel]
    alternatives = channels[0]["alternatives"]
    words = alternatives[0]["words"]
    if words and choices.chance(0.1):
        misheard = words[0] | {key: "guess" for key in ("word", "punctuated_word") if key in words[0]}
        alternatives.append({"transcript": "guess", "confidence": 0.4, "words": [misheard]})
    results: JsonObject = {"channels": channels}
    if has_utterances:
        results["utterances"] = [
            timed(one, one.start_ms, one.end_ms)
            | {"channel": channel, "transcript": " ".join(one.words), "words": words_of(one), "id": _ID}
            for channel, heard in enumerate(by_channel)
            for one in heard
        ]
    metadata = {"request_id": _ID, "created": "2026-03-02T09:00:00.000Z", "duration": _duration_s(said)}
    response = {"metadata": metadata | {"channels": len(channels)}, "results": results}
    failure = {"err_code": "Bad Request", "err_msg": "corrupt or unsupported data", "request_id": _ID}
    return _draft(choices, response, said, results.get("utterances", words), failure)


def assemblyai(choices: Choices, least: int) -> Draft:
    has_speakers = not choices.chance(0.25)
    said = _utterances(choices, ("A", "B", "C", "AA"), least, as_words=not has_speakers, has_speakers=has_speakers)

    def row(one: Utterance, text: str, start: int, end: int) -> JsonObject:
        return {"text": text, "start": start, "end": end, "confidence": 0.96, "speaker": one.speaker}

    def words_of(one: Utterance) -> list[JsonObject]:
        return [row(one, *word) for word in _timed_words(one)]

    words = [word for one in said for word in words_of(one)]
    utterances = [row(one, " ".join(one.words), one.start_ms, one.end_ms) | {"words": words_of(one)} for one in said]
    response = {
        "id": _ID,
        "status": "completed",
        "language_code": "en",
        "audio_url": "https://example.com/call.wav",
        "audio_duration": _duration_s(said),
        "text": _whole_text(said),
        "words": words,
        "utterances": utterances if has_speakers else None,
    }
    unfinished = response | dict.fromkeys(("audio_duration", "text", "words", "utterances"))
    failures = unfinished | {"status": "processing"}, unfinished | {"status": "error", "error": "Download error"}
    return _draft(choices, response, said, utterances if has_speakers else words, *failures)


def whisperx(choices: Choices, least: int) -> Draft:
    names = cast(choices, ("SPEAKER_00", "SPEAKER_01", "SPEAKER_02"))
    speakers = [None] if choices.chance(0.15) else [*names, *names, None]
    is_aligned = not choices.chance(0.15)
    said: list[Utterance] = []
    segments: list[JsonObject] = []

    def write(choices: Choices, one: Utterance) -> None:
        oddity = choices.pick([None] * 9 + ["unspaced", "empty", "another voice", "another voice", "padded"])
        if oddity == "unspaced":
            one = one._replace(words=list(_UNSPACED))
        elif oddity == "empty" and said:
            one = one._replace(words=[])
        words: list[JsonObject] = []
        silence = (one.end_ms - one.start_ms) // 4 if oddity == "padded" else 0
        for text, start, end in _timed_words(
            one._replace(start_ms=one.start_ms + silence, end_ms=one.end_ms - silence)
        ):
            speaker = "SPEAKER_03" if oddity == "another voice" and one.speaker and not words else one.speaker
            times: JsonObject = {"start": start / 1000, "end": end / 1000, "score": 0.9}
            times |= {"speaker": speaker} if speaker else {}
            # Its aligner knows only letters, so numbers and symbols get no times.
            words.append({"word": text, **(times if any(map(str.isalpha, text)) else {})})
        if oddity == "unspaced":
            one = one._replace(words=[_UNSPACED])
        text = choices.pick((" ", "")) + ("  " if choices.chance(0.05) else " ").join(one.words)
        segments.append({"start": one.start_ms / 1000, "end": one.end_ms / 1000, "text": text})
        segments[-1] |= ({"words": words} if is_aligned else {}) | ({"speaker": one.speaker} if one.speaker else {})
        said.append(one)

    meeting(choices, speakers, least, write)
    all_words = {"word_segments": [word for one in segments for word in one["words"]]} if is_aligned else {}
    spoken = [segment for segment in segments if segment["text"].strip()]
    return _draft(choices, {"segments": segments, **all_words, "language": "en"}, said, spoken)


def _utterances(
    choices: Choices, labels: Sequence[str], least: int, *, as_words: bool, has_speakers: bool | None = None
) -> list[Utterance]:
    """If the file has only words, each run of one speaker's words is one utterance."""
    if has_speakers is None:
        has_speakers = not choices.chance(0.2)
    said: list[Utterance] = []

    def write(_: Choices, one: Utterance) -> None:
        if not as_words or not said or said[-1].speaker != one.speaker:
            said.append(one)

    meeting(choices, cast(choices, labels) if has_speakers else [None], least, write, in_turn=as_words)
    return said


def _timed_words(one: Utterance) -> Iterator[tuple[str, int, int]]:
    """The words fill the utterance from edge to edge, with pauses between them if it is long."""
    length, count = one.end_ms - one.start_ms, len(one.words)
    for index, text in enumerate(one.words):
        start, end = (one.start_ms + length * edge // count for edge in (index, index + 1))
        yield text, start, end if index == count - 1 else min(end, start + _LONGEST_WORD_MS)


def _bare(word: str) -> str:
    return word.lower().rstrip(".,?!") or word


def _seconds(ms: int) -> float:
    return ms / 1000 if ms % 1000 else ms // 1000


def _whole_text(said: list[Utterance]) -> str:
    return " ".join(word for one in said for word in one.words)


def _duration_s(said: list[Utterance]) -> int:
    return max((one.end_ms for one in said), default=0) // 1000 + 1


def _draft(
    choices: Choices, response: JsonObject, said: list[Utterance], rows: list[JsonObject], *failures: JsonObject
) -> Draft:
    """A reader takes the spans from `rows`. `failures` are what the vendor sends in place of a transcript."""
    indent, is_ascii = choices.pick((None, None, 2, 4)), choices.chance(0.4)
    sorts_keys = choices.chance(0.15)

    def written() -> list[str]:
        return json.dumps(response, indent=indent, ensure_ascii=is_ascii, sort_keys=sorts_keys).split("\n")

    draft = Draft(written(), [one.span() for one in said if one.words])
    for position, line in enumerate(draft.lines):
        if time := re.search(r'"end": [\d.]+', line):
            draft.damages.append(Damage(position, f"{line[: time.end()]}.5.{line[time.end() :]}"))
            draft.damages.append(Damage(position, line[: time.start() + len('"end":')], ends_the_file=True))
    # In a file of several lines, a wrong value could be blamed on its own line or on that of its object.
    if rows and indent is None:
        for wrong in max(row["end"] for row in rows) + 1, "soon":
            rows[0]["start"] = wrong
            draft.damages.append(Damage(0, written()[0]))
        draft.damages += (Damage(0, json.dumps(failure)) for failure in failures)
    return draft
