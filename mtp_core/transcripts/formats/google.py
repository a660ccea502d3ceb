"""Google Speech-to-Text, v1 and v2: a response, a list of streamed responses, an operation, or a batch of files."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, has_any, read_confidence, roots, values_at
from mtp_core.transcripts.recognition import (
    Phrase,
    Token,
    add_phrases,
    best_alternative,
    extent,
    final_results,
    runs,
    timed_word,
    without_copied_channels,
)
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage, read_number

# A response to silence holds only what was billed.
_SIGNS = (
    "results/alternatives/transcript",
    "results/alternatives/words/word",
    "results/resultEndTime",
    "results/resultEndOffset",
    "totalBilledTime",
    "total_billed_time",
    "totalBilledDuration",
    "total_billed_duration",
    "metadata/totalBilledDuration",
    "metadata/total_billed_duration",
)
_UNSPACED_LANGUAGE = re.compile(r"(?:ja|zh|cmn|yue|th|lo|km|my)(?:-|$)", re.IGNORECASE)
_NANOSECONDS = 10**9


def detect(source: Source) -> bool:
    members = source.members
    if any("google.cloud.speech" in str(kind) for kind in values_at(list(members.values()), "@type")):
        return True
    if isinstance(files := members.get("results"), dict):
        if any(uri.startswith("gs://") for uri in files) and has_any(list(files.values()), "error", "transcript"):
            return True
        return has_any(
            list(files.values()), "transcript/results", "inlineResult", "inline_result", "cloudStorageResult"
        )
    return has_any(source.json, *_SIGNS) or has_any(members.get("response"), *_SIGNS) or members == {"results": []}


def read(draft: Draft) -> None:
    responses = [_response(row) for row in roots(draft)]
    if len(responses) == 1 and isinstance(responses[0].get("results"), dict):
        _read_batch(draft, responses[0].child("results"))
    else:
        add_phrases(draft, _phrases([result for response in responses for result in response.rows("results")]))


def _response(row: Row) -> Row:
    """The response itself, or the response inside a long-running operation."""
    _refuse_error(row)
    if row.get("response") is not None:
        return row.child("response")
    if "name" in row.members and "results" not in row.members:
        raise row.draft.refusal(row.path, "unfinished", "this operation has no response; fetch it again when `done`")
    return row


def _refuse_error(row: Row) -> None:
    error = row.child("error")
    if cause := error.get("message") or error.get("code"):
        raise row.draft.refusal(error.path, "unfinished", f"the recognition failed: {quote(cause)}")


def _read_batch(draft: Draft, files: Row) -> None:
    """The results are keyed by the audio's URI. Several files are several recordings."""
    stems = {uri: PurePosixPath(uri).stem for uri in files.members}
    are_distinct = len(set(stems.values())) == len(stems)
    for uri, stem in stems.items():
        file = files.child(uri)
        _refuse_error(file)
        holder = file.child(_key(file, "inlineResult"))
        if holder.get("transcript") is None:
            holder = file
        if holder.get("transcript") is None:
            message = "this holds no transcript; fetch the file that the job wrote to Cloud Storage"
            raise draft.refusal(file.path, "unfinished", message)
        recording = draft.recording
        if not are_distinct:
            recording = uri
        elif len(stems) > 1:
            recording = stem
        draft.recordings[recording or draft.recording] = None
        add_phrases(draft, _phrases(holder.child("transcript").rows("results")), recording)


def _phrases(results: list[Row]) -> list[Phrase]:
    """A phrase for each result. With diarization, a phrase for each run of words by one speaker."""
    if any(_get(result, "isFinal") is not None or result.get("stability") for result in results):
        results = final_results(results, lambda result: _get(result, "isFinal") is True)
    phrases: list[Phrase] = []
    gaps: dict[str | None, str] = {}
    ends: dict[str | None, int] = {}
    for result in results:
        with result.draft.at(result.path):
            phrase = _phrase(result, ends)
            if _UNSPACED_LANGUAGE.match(str(_get(result, "languageCode"))):
                gaps[phrase.channel] = ""
            if _has_speakers(phrase):
                phrases = _without_repeated(phrases, phrase)
            if phrase.words or phrase.text.strip():
                phrases.append(phrase)
    if not any(map(_has_speakers, phrases)):
        return phrases
    phrases = without_copied_channels(results[0].draft, [_spelled_out(phrase) for phrase in phrases])
    tokens = [Token(word, phrase.channel, gaps.get(phrase.channel, " ")) for phrase in phrases for word in phrase.words]
    return runs(tokens) + [phrase for phrase in phrases if not phrase.words]


def _spelled_out(phrase: Phrase) -> Phrase:
    """A diarized result's transcript may cover only the last of its words."""
    return phrase._replace(text=" ".join(word.text for word in phrase.words) or phrase.text)


def _phrase(result: Row, ends: dict[str | None, int]) -> Phrase:
    """`ends` holds where each channel's last result ended, and is updated."""
    channel = _tag(result, "channelTag")
    best = best_alternative(result)
    words = _words(best)
    text = ""  # Google's JSON leaves out an empty string.
    if best.get("transcript") is not None:
        text = best.text("transcript")
    phrase = Phrase(result.path, None, *extent(words), text, words, channel)
    if end := _duration(_get(result, "resultEndTime", "resultEndOffset")):
        if phrase.start is None:
            # A result states only its end, so it began at some time after the result before it.
            phrase = phrase._replace(start=min(ends.get(channel, 0), end), end=end, timing="estimated")
        ends[channel] = end
    if not text.strip() and not _has_speakers(phrase):
        return phrase._replace(text=" ".join(word.text for word in words))
    return phrase


def _words(alternative: Row) -> list[Word]:
    words: list[Word] = []
    latest = 0
    for row in alternative.rows("words"):
        try:  # `draft.at` is slow for something as small as a word.
            word = _word(row, is_at_start=not latest)
        except Damage as damage:
            row.draft.damage(row.path, str(damage))
            continue
        words.append(word)
        latest = max(latest, word.start or 0)
    return [word for word in words if word.text]


def _word(row: Row, *, is_at_start: bool) -> Word:
    # A Japanese word is followed by `|` and its readings.
    text = row.text("word").partition("|")[0].strip()
    speaker = row.label("speakerLabel", "speaker_label") or _tag(row, "speakerTag")
    start = _duration(_get(row, "startTime", "startOffset"))
    end = _duration(_get(row, "endTime", "endOffset"))
    if start is None and is_at_start:
        start = 0  # v2 leaves out an offset of zero.
    if start is None or end is None:
        return Word(text, None, None, speaker)
    # A confidence of 0 means that there is none.
    return timed_word(text, start, end, speaker, read_confidence(row.get("confidence")) or None)


def _has_speakers(phrase: Phrase) -> bool:
    return any(word.speaker for word in phrase.words)


def _without_repeated(earlier: list[Phrase], diarized: Phrase) -> list[Phrase]:
    """A diarized result may list all the words from the beginning of the audio, and then replaces the earlier ones."""
    first = next((phrase for phrase in earlier if diarized.channel in (None, phrase.channel)), None)
    if first and _repeats(diarized, first):
        return [phrase for phrase in earlier if diarized.channel not in (None, phrase.channel)]
    return earlier


def _repeats(diarized: Phrase, first: Phrase) -> bool:
    first_start, first_end = extent(first.words)
    start, _ = extent(diarized.words)
    if start is not None and first_start is not None and first_end is not None:
        # A start that was left out reads as 0, so only an end shows that the same speech is meant.
        first_word_end = next(word.end for word in diarized.words if word.end is not None)
        return start <= first_start < first_word_end <= first_end or diarized.words[0][:3] == first.words[0][:3]
    # Without times: its transcript covers only the last stretch of speech, or is absent.
    has_more_words = _letters(word.text for word in diarized.words) > _letters([diarized.text])
    return has_more_words or not _has_speakers(first)


def _letters(texts: Iterable[str]) -> int:
    return sum(character.isalnum() for text in texts for character in text)


def _duration(value: Any) -> int | None:
    """A protobuf Duration: `"1.5s"`, or `{seconds, nanos}` from the Node client, where a 0 may be left out."""
    if value is None:
        return None
    if isinstance(value, dict):
        if not value.keys() <= {"seconds", "nanos"}:
            raise Damage(f"{quote(value)} is not a time like `1.5s`")
        return read_number(value.get("seconds") or 0) + round(read_number(value.get("nanos") or 0) / _NANOSECONDS)
    if isinstance(value, str):
        return read_number(value.removesuffix("s"))
    return read_number(value)


def _tag(row: Row, name: str) -> str | None:
    """Tags count from 1. The client libraries write 0 for no tag."""
    tag = row.label(_key(row, name))
    if tag == "0":
        return None
    return tag


def _get(row: Row, *names: str) -> Any:
    for name in names:
        if (value := row.members.get(_key(row, name))) is not None:
            return value
    return None


def _key(row: Row, name: str) -> str:
    """REST writes `startTime`, and the Python client's `to_dict` writes `start_time`."""
    if name in row.members:
        return name
    return _snake_case(name)


@cache
def _snake_case(name: str) -> str:
    return re.sub("([A-Z])", r"_\1", name).lower()
