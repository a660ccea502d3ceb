"""Deepgram's `/v1/listen`, live and in batch, and `/v2/listen` for its Flux models. After deepgram-sdk 7.17.0."""

import json

from mtp_core.base.credentials import Vendor
from mtp_core.base.json_values import JsonObject
from mtp_core.vendors.batch import BatchApi, Call, Calls
from mtp_core.vendors.interface import BadMessage, Message, Settings, Stream, error, present, spoken
from mtp_core.vendors.members import flag_at, label_at, number_at, object_at, objects_at, text_at, times_at
from mtp_core.vendors.vendor import SpeechVendor

_SURE_MEMBERS = {"Results": "channel", "TurnInfo": "turn_index", "Metadata": "request_id"}


class DeepgramStream(Stream):
    url = "wss://api.deepgram.com/v1/listen"
    waits_for_ready = False

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._is_flux = self.settings.model.startswith("flux")
        if self._is_flux:
            self.url = "wss://api.deepgram.com/v2/listen"
        self._is_in_turn = False
        self._ended_until: float | None = None
        """The last word's end in the turns that have ended."""
        self._heard_until: float | None = None
        self._request: object = None
        self._latest_start = 0.0

    @classmethod
    def recognises(cls, message: JsonObject) -> bool:
        return _SURE_MEMBERS.get(str(message.get("type"))) in message

    def query(self) -> dict[str, str]:
        if self._is_flux:
            return {"model": self.settings.model, "encoding": "linear16", "sample_rate": str(self.rate)}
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
                # It can come after the next turn's first words, for a turn that `speech_final` has ended.
                last_word_end = number_at(message, "last_word_end")
                if last_word_end is None or self._ended_until is None or last_word_end > self._ended_until:
                    return self._end_of_turn()
            case "Metadata":
                self._request = "closed"
            case "TurnInfo":
                return _flux_turn(message)
            case "Error":
                return [error(message.get("description") or message.get("message"))]
        return []

    def _results(self, message: JsonObject) -> list[Message]:
        if not (alternatives := objects_at(object_at(message, "channel"), "alternatives")):
            raise BadMessage("`channel.alternatives` is missing")
        text, words = text_at(alternatives[0], "transcript"), list(map(_word, objects_at(alternatives[0], "words")))
        if not flag_at(message, "is_final"):
            return [spoken("partial", text, words, channel=_channel(message))]
        final = spoken(
            "final", text, words, channel=_channel(message), forced=flag_at(message, "from_finalize") or None
        )
        start, duration = number_at(message, "start"), number_at(message, "duration")
        if not words and start is not None and duration is not None:
            final |= {"start": start, "end": start + duration}
        self._note_restart(object_at(message, "metadata").get("request_id"), start or 0)
        if text.strip():
            self._is_in_turn, self._heard_until = True, final.get("end")
        if flag_at(message, "speech_final"):
            return [final, *self._end_of_turn()]
        return [final]

    def _note_restart(self, request: object, start: float) -> None:
        if request != self._request and start < self._latest_start:
            self.restarts += 1
        self._request, self._latest_start = request, start

    def _end_of_turn(self) -> list[Message]:
        """`speech_final` and `UtteranceEnd` can both end a turn, and silence has `speech_final` too."""
        was_in_turn, self._is_in_turn = self._is_in_turn, False
        self._ended_until = self._heard_until
        return [{"type": "end_of_turn"}] if was_in_turn else []


def _flux_turn(turn: JsonObject) -> list[Message]:
    text = text_at(turn, "transcript")
    if turn.get("event") != "EndOfTurn":
        return [{"type": "partial", "text": text}]
    final = spoken("final", text, [word for word in map(_word, objects_at(turn, "words")) if "start" in word])
    if "start" not in final:
        final |= {**times_at(turn, "audio_window_start", "audio_window_end"), "estimated": True}
    return [final, {"type": "end_of_turn"}]


def _word(word: JsonObject) -> JsonObject:
    text = text_at(word, "punctuated_word", "word")
    return present(text=text, speaker=label_at(word, "speaker"), confidence=word.get("confidence"), **times_at(word))


def _channel(message: JsonObject) -> str | None:
    match message.get("channel_index"):
        case [int(index), int(count)] if count > 1:
            return str(index)
    return None


class DeepgramBatch(BatchApi):
    url = "https://api.deepgram.com/v1"
    first_path = "listen"
    most_bytes = 2_000_000_000

    def calls(self) -> Calls:
        query = present(
            model=self.settings.model,
            language=self.settings.language,
            detect_language=None if self.settings.language else "true",
            diarize_model="latest",
            utterances="true",
            smart_format="true",
        )
        yield Call("POST", self.first_path, query=query, audio_is_body=True)


VENDOR = SpeechVendor(
    account=Vendor("DEEPGRAM_API_KEY", ("deepgram.com",)),
    key_prefix="Token ",
    stream=DeepgramStream,
    batch=DeepgramBatch,
)
