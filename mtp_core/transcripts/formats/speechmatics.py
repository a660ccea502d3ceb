"""Speechmatics: `json-v2`, a list of real-time messages, and the old format 1.0."""

from bisect import bisect_right

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.failed_jobs import report_stop
from mtp_core.transcripts.json_rows import Row, has_any, read_confidence, read_words, roots, values_at
from mtp_core.transcripts.recognition import (
    Token,
    add_tokens,
    best_alternative,
    final_results,
    timed_word,
    with_punctuation,
)
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage

UNKNOWN_SPEAKER = "UU"
_PARTIAL = "AddPartialTranscript"
_STREAM_MESSAGES = ("RecognitionStarted", "AddTranscript", _PARTIAL, "EndOfTranscript")
_OLD_PUNCTUATION = (".", ",", "?", "!")


def detect(source: Source) -> bool:
    members = source.members
    if {"job", "format"} <= members.keys() and members.get("results", members.get("words")) == []:
        return True  # Silence.
    if any(message in _STREAM_MESSAGES for message in values_at(source.json, "message")):
        return True
    is_old = has_any(members, "words/name") and has_any(members, "words/time")
    return is_old or has_any(source.json, "results/alternatives/content")


def read(draft: Draft) -> None:
    messages = roots(draft)
    if len(messages) == 1 and "words" in messages[0].members:
        add_tokens(draft, _old_tokens(messages[0]))
        return
    _report_stops(messages)
    delimiter = _word_delimiter(draft)
    messages = [message for message in messages if "results" in message.members or "message" not in message.members]
    tokens = _Tokens(delimiter)
    for message in final_results(messages, lambda message: message.get("message") != _PARTIAL):
        message.need("results")
        for result in message.rows("results"):
            with draft.at(result.path):
                tokens.take(result, result.label("channel") or message.label("channel"))
    add_tokens(draft, [token for channel in tokens.by_channel.values() for token in channel])


def _report_stops(messages: list[Row]) -> None:
    """After the warning of its limit, the service ignores the audio, and ends the stream as if it were whole."""
    for message in messages:
        if message.get("message") == "Error" or message.get("type") == "duration_limit_exceeded":
            report_stop(message, message.get("reason", "type"))
            return
    kinds = [message.get("message") for message in messages]
    if "RecognitionStarted" in kinds and "EndOfTranscript" not in kinds and kinds[-1] != _PARTIAL:
        text = "the stream has no `EndOfTranscript`, so its last words may be missing"
        messages[-1].draft.warn(messages[-1].path, "cut-short", text)


def _word_delimiter(draft: Draft) -> str:
    for path in "metadata/language_pack_info/word_delimiter", "language_pack_info/word_delimiter":
        if "" in values_at(draft.source.json, path):
            return ""
    return " "


class _Tokens:
    """The words of each channel. Punctuation is a result of its own, which says what it attaches to."""

    def __init__(self, delimiter: str) -> None:
        self.by_channel: dict[str | None, list[Token]] = {}
        self._delimiter = delimiter
        self._openings: dict[str | None, str] = {}
        self._gaps: dict[str | None, str] = {}

    def take(self, result: Row, channel: str | None) -> None:
        kind = result.get("type")
        if kind not in ("word", "entity", "punctuation", None):
            if kind == "speaker_change" or not result.get("alternatives"):
                return
            raise Damage(f"the type {quote(kind)} is not `word`, `entity` or `punctuation`")
        result.need("alternatives")
        best = best_alternative(result)
        text = best.text("content").strip()
        if kind == "punctuation":
            self._take_mark(text, result.get("attaches_to"), channel)
        elif text:
            start, end = result.time("start_time"), result.time("end_time")
            text = self._openings.pop(channel, "") + text
            word = timed_word(text, start, end, _speaker(best, "speaker"), read_confidence(best.get("confidence")))
            token = Token(word, channel, self._gaps.pop(channel, self._delimiter))
            self.by_channel.setdefault(channel, []).append(token)

    def _take_mark(self, mark: str, attaches_to: object, channel: str | None) -> None:
        tokens = self.by_channel.get(channel)
        if attaches_to == "next":
            self._openings[channel] = self._openings.get(channel, "") + mark
        elif attaches_to == "both":
            self._gaps[channel] = mark
        elif attaches_to == "none":
            self._gaps[channel] = self._delimiter + mark + self._delimiter
        elif tokens:
            tokens[-1] = with_punctuation(tokens[-1], mark)


def _old_tokens(job: Row) -> list[Token]:
    """Format 1.0 lists the words and the speakers' turns apart. A word belongs to the last turn that has begun."""
    turns = []
    for row in job.rows("speakers"):
        with row.draft.at(row.path):
            turns.append((row.time("time"), _speaker(row, "name")))
    turns.sort(key=lambda turn: turn[0])
    tokens: list[Token] = []
    for word in read_words(job.rows("words"), _old_word):
        if word.text not in _OLD_PUNCTUATION:
            if turns:
                begun = bisect_right(turns, word.start or 0, key=lambda turn: turn[0])
                word = word._replace(speaker=turns[max(begun - 1, 0)][1])
            tokens.append(Token(word))
        elif tokens:
            tokens[-1] = with_punctuation(tokens[-1], word.text)
    return tokens


def _old_word(row: Row) -> Word:
    start = row.time("time")
    confidence = read_confidence(row.get("confidence"))
    return timed_word(row.text("name"), start, start + row.time("duration"), confidence=confidence)


def _speaker(row: Row, key: str) -> str | None:
    label = row.label(key)
    if label == UNKNOWN_SPEAKER:
        return None
    return label
