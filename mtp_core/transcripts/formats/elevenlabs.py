"""ElevenLabs Scribe's response, for one channel or several, alone or inside a webhook's payload."""

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.json_rows import Row, has_any, root, values_at
from mtp_core.transcripts.recognition import Token, add_tokens
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage

_TYPES = ("word", "spacing", "audio_event")


def detect(source: Source) -> bool:
    members = source.members
    results = [members, *values_at(members, "data/transcription")]
    return any(map(_is_result, results)) or any(map(_is_result, values_at(results, "transcripts")))


def _is_result(value: object) -> bool:
    if has_any(value, "segments"):
        return False  # faster-whisper's servers write `language_probability` too.
    if has_any(value, "words/text") and any(kind in _TYPES for kind in values_at(value, "words/type")):
        return True
    return all(has_any(value, key) for key in ("language_code", "language_probability", "text"))


def read(draft: Draft) -> None:
    response = root(draft)
    if has_any(response.members, "data/transcription"):
        response = response.child("data").child("transcription")
    response.need("words", "transcripts", "text")
    channels = response.rows("transcripts") or [response]
    tokens = []
    for index, channel in enumerate(channels):
        tokens += _tokens(channel, channel.label("channel_index") or str(index))
    add_tokens(draft, tokens)
    if not any(channel.get("words") for channel in channels):
        for channel in channels:
            if channel.get("text") is not None:
                draft.add(None, None, None, channel.text("text"))


def _tokens(result: Row, channel: str) -> list[Token]:
    """Only a `word` is speech. An `audio_event` describes a sound, such as `(laughter)`."""
    rows = result.rows("words")
    # Words in Chinese, Japanese and Thai have no `spacing` between them. Some clients drop all the `spacing`.
    states_gaps = any(row.get("type") == "spacing" for row in rows) or _is_unspaced(result)
    tokens = []
    gap = " "
    for row in rows:
        with row.draft.at(row.path):
            if row.get("type") not in (*_TYPES, None):
                raise Damage(f"the type {quote(row.get('type'))} is not `word`, `spacing` or `audio_event`")
            if row.get("type") not in ("word", None):
                gap = " "
                continue
            word = row.word(row.text("text"), "start", "end", row.label("speaker_id"))
            if word.text:
                tokens.append(Token(word, row.label("channel_index") or channel, gap))
            if word.text and states_gaps:
                gap = ""
    return tokens


def _is_unspaced(result: Row) -> bool:
    text = result.get("text")
    return isinstance(text, str) and len(text.split()) == 1
