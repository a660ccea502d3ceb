"""Deepgram's response for a recording."""

from collections import Counter

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, add_channels, read_words, root
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage


def detect(source: Source) -> bool:
    members = source.members
    results = members.get("results")
    is_result = isinstance(results, dict) and bool(results.keys() & {"channels", "utterances"})
    return is_result or "err_code" in members or members.keys() == {"request_id"}


def read(draft: Draft) -> None:
    response = root(draft)
    if response.get("results") is None:
        cause = "a receipt; the transcript goes to the callback"
        if error := response.get("err_msg", "err_code"):
            cause = f"an error: {quote(error)}"
        raise draft.refusal((), "unfinished", f"this is no transcript, but {cause}")
    results = response.child("results")
    results.need("channels", "utterances")
    if utterances := results.rows("utterances"):
        _read_utterances(draft, utterances)
    else:
        _read_channels(draft, results.rows("channels"))


def _read_utterances(draft: Draft, utterances: list[Row]) -> None:
    is_by_channel = _needs_channels([(str(row.get("channel")), row.get("speaker")) for row in utterances])
    for row in utterances:
        with draft.at(row.path):
            channel = row.label("channel") if is_by_channel else None
            words = [_on_channel(word, channel) for word in read_words(row.rows("words"), _word)]
            speaker = _speaker(row.label("speaker"), channel)
            draft.add(speaker, row.time("start"), row.time("end"), row.text("transcript"), words=words)


def _read_channels(draft: Draft, channels: list[Row]) -> None:
    heard = []
    for index, channel in enumerate(channels):
        with draft.at(channel.path):
            if not (alternatives := channel.rows("alternatives")):
                raise Damage("`alternatives` is missing")
            words = read_words(alternatives[0].rows("words"), _word)
            heard.append(words)
            if not alternatives[0].get("words"):
                speaker = None
                if len(channels) > 1:
                    speaker = _speaker(None, str(index))
                draft.add(speaker, None, None, alternatives[0].text("transcript"))
    if _needs_channels([(str(index), word.speaker) for index, words in enumerate(heard) for word in words]):
        heard = [[_on_channel(word, str(index)) for word in words] for index, words in enumerate(heard)]
    add_channels(draft, heard)


def _word(row: Row) -> Word:
    return row.word(row.text("punctuated_word", "word"), "start", "end", row.label("speaker"))


def _needs_channels(voices: list[tuple[str, object]]) -> bool:
    """Without diarization each channel is a speaker. With it, one number on two channels is two people."""
    if all(speaker is None for _, speaker in voices):
        return len({channel for channel, _ in voices}) > 1
    distinct = {(channel, str(speaker)) for channel, speaker in voices if speaker is not None}
    return any(count > 1 for count in Counter(speaker for _, speaker in distinct).values())


def _speaker(number: str | None, channel: str | None) -> str | None:
    if number and channel:
        return f"ch_{channel}/{number}"
    if channel:
        return f"ch_{channel}"
    return number


def _on_channel(word: Word, channel: str | None) -> Word:
    return word._replace(speaker=_speaker(word.speaker, channel))
