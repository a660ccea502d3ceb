"""Deepgram's response for a recording."""

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.json_rows import Row, read_words, root
from mtp_core.transcripts.recognition import Phrase, Token, add_phrases, add_tokens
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
    phrases = []
    for row in utterances:
        with draft.at(row.path):
            start, end, words = row.time("start"), row.time("end"), read_words(row.rows("words"), _word)
            text = row.text("transcript")
            phrases.append(Phrase(row.path, row.label("speaker"), start, end, text, words, row.label("channel")))
    add_phrases(draft, phrases)


def _read_channels(draft: Draft, channels: list[Row]) -> None:
    tokens, untimed = [], []
    for index, channel in enumerate(channels):
        with draft.at(channel.path):
            if not (alternatives := channel.rows("alternatives")):
                raise Damage("`alternatives` is missing")
            best = alternatives[0]
            tokens += [Token(word, str(index)) for word in read_words(best.rows("words"), _word)]
            if not best.get("words"):
                untimed.append(Phrase(channel.path, None, None, None, best.text("transcript"), channel=str(index)))
    add_phrases(draft, untimed)
    add_tokens(draft, tokens)


def _word(row: Row) -> Word:
    return row.word(row.text("punctuated_word", "word"), "start", "end", row.label("speaker"))
