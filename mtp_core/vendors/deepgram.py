"""Deepgram's `/v1/listen`, after deepgram-sdk 7.17.0."""

import json

from mtp_core.base.credentials import Vendor
from mtp_core.base.json_values import JsonObject
from mtp_core.vendors.interface import BadMessage, Message, Settings, SpeechVendor, Stream, error, present, spoken
from mtp_core.vendors.members import label_at, number_at, object_at, objects_at, text_at, times_at


class DeepgramStream(Stream):
    url = "wss://api.deepgram.com/v1/listen"
    waits_for_ready = False

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._is_in_turn = False

    def query(self) -> dict[str, str]:
        return present(
            model=self.settings.model,
            language=self.settings.language,
            encoding="linear16",
            sample_rate=str(self.rate),
            channels="1",
            interim_results="true",
            punctuate="true",
            diarize_model="latest",
            endpointing="300",
            utterance_end_ms="1000",
            vad_events="true",
        )

    def ending(self) -> list[str]:
        return [json.dumps({"type": "CloseStream"})]

    def _decode(self, message: JsonObject) -> list[Message]:
        # `Metadata` does not finish a stream, as some servers also open with it. The close does.
        match message.get("type"):
            case "Results":
                return self._results(message)
            case "UtteranceEnd":
                return self._end_of_turn()
            case "Error":
                return [error(message.get("description") or message.get("message"))]
        return []

    def _results(self, message: JsonObject) -> list[Message]:
        if not (alternatives := objects_at(object_at(message, "channel"), "alternatives")):
            raise BadMessage("`channel.alternatives` is missing")
        text, words = text_at(alternatives[0], "transcript"), list(map(_word, objects_at(alternatives[0], "words")))
        if not message.get("is_final"):
            return [spoken("partial", text, words, channel=_channel(message))]
        final = spoken("final", text, words, channel=_channel(message), forced=message.get("from_finalize") or None)
        start, duration = number_at(message, "start"), number_at(message, "duration")
        if not words and start is not None and duration is not None:
            final |= {"start": start, "end": start + duration}
        self._is_in_turn |= bool(text.strip())
        if message.get("speech_final"):
            return [final, *self._end_of_turn()]
        return [final]

    def _end_of_turn(self) -> list[Message]:
        """`speech_final` and `UtteranceEnd` can both end a turn, and silence has `speech_final` too."""
        was_in_turn, self._is_in_turn = self._is_in_turn, False
        return [{"type": "end_of_turn"}] if was_in_turn else []


def _word(word: JsonObject) -> JsonObject:
    text = text_at(word, "punctuated_word", "word")
    return present(text=text, speaker=label_at(word, "speaker"), confidence=word.get("confidence"), **times_at(word))


def _channel(message: JsonObject) -> str | None:
    match message.get("channel_index"):
        case [int(index), int(count)] if count > 1:
            return str(index)
    return None


VENDOR = SpeechVendor(account=Vendor("DEEPGRAM_API_KEY", ("deepgram.com",)), key_prefix="Token ", stream=DeepgramStream)
