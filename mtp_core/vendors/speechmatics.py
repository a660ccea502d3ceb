"""Speechmatics' real-time and batch APIs, after speechmatics-rt 1.2.1 and speechmatics-batch 1.1.0."""

import json

from mtp_core.base.credentials import Vendor
from mtp_core.base.json_values import JsonObject
from mtp_core.vendors.batch import BatchApi, Call, Calls, JobFailed, job_id
from mtp_core.vendors.interface import Message, Settings, Stream, error, present, spoken
from mtp_core.vendors.members import label_at, number_at, object_at, objects_at, text_at, times_at
from mtp_core.vendors.vendor import SpeechVendor

_NO_SPEAKER = "UU"


class SpeechmaticsStream(Stream):
    url = "wss://eu.rt.speechmatics.com/v2"
    server_closes = False

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self.acknowledged_chunks = 0
        self._chunks = 0
        self._delimiter = " "
        self._unfixed: list[JsonObject] = []
        self._is_in_turn = False

    def opening(self) -> list[str]:
        config = {
            "language": self.settings.language or "en",
            "model": self.settings.model,
            "diarization": "speaker",
            "enable_partials": True,
            "conversation_config": {"end_of_utterance_silence_trigger": 0.5},
        }
        audio = {"type": "raw", "encoding": "pcm_s16le", "sample_rate": self.rate}
        return [json.dumps({"message": "StartRecognition", "audio_format": audio, "transcription_config": config})]

    def audio(self, pcm: bytes) -> bytes:
        self._chunks += 1
        return pcm

    def ending(self) -> list[str]:
        return [json.dumps({"message": "EndOfStream", "last_seq_no": self._chunks})]

    def _decode(self, message: JsonObject) -> list[Message]:
        match message.get("message"):
            case "RecognitionStarted":
                if object_at(message, "language_pack_info").get("word_delimiter") == "":
                    self._delimiter = ""
                return [{"type": "ready"}]
            case "AudioAdded":
                self.acknowledged_chunks = int(number_at(message, "seq_no") or 0)
            case "AddPartialTranscript":
                partial = self._said("partial", message)
                self._unfixed = partial.get("words", [])
                return [partial]
            case "AddTranscript":
                return self._final(message)
            case "EndOfUtterance" if self._is_in_turn or self._unfixed:
                self._is_in_turn = False
                return [{"type": "end_of_turn"}]
            case "EndOfTranscript":
                self.is_finished = True
                return [{"type": "partial", "text": ""}] if self._unfixed else []
            case "Error":
                refused = message.get("type") in ("not_authorised", "insufficient_funds")
                return [error(message.get("reason") or message.get("type"), refused=refused)]
            case "Warning" if message.get("type") == "duration_limit_exceeded":
                return [error(message.get("reason") or message["type"])]  # The rest of the audio is ignored.
        return []

    def _final(self, message: JsonObject) -> list[Message]:
        """A final fixes only the partial's first words. The others stay shown, and are not taken back."""
        final = self._said("final", message)
        self._is_in_turn |= bool(final["text"])
        fixed_until = number_at(object_at(message, "metadata"), "end_time") or final.get("end", 0)
        self._unfixed = [word for word in self._unfixed if fixed_until <= word.get("start", -1)]
        if self._unfixed:
            return [final, spoken("partial", _joined(self._unfixed), self._unfixed)]
        return [final]

    def _said(self, kind: str, message: JsonObject) -> Message:
        if results := objects_at(message, "results"):
            words = self._words(results)
            return spoken(kind, _joined(words), words)
        metadata = object_at(message, "metadata")
        text = label_at(metadata, "transcript") or ""
        return {"type": kind, "text": text, **times_at(metadata, "start_time", "end_time")}

    def _words(self, results: list[JsonObject]) -> list[JsonObject]:
        """Punctuation is a result of its own, which says what it attaches to."""
        words: list[JsonObject] = []
        opening, gap = "", self._delimiter
        for result in results:
            if not (alternatives := objects_at(result, "alternatives")):
                continue
            best = alternatives[0]
            text, speaker = text_at(best, "content"), label_at(best, "speaker")
            if result.get("type") != "punctuation":
                word = present(speaker=None if speaker == _NO_SPEAKER else speaker, confidence=best.get("confidence"))
                words.append({"text": opening + text, "gap": gap, **word, **times_at(result, "start_time", "end_time")})
                opening, gap = "", self._delimiter
            elif result.get("attaches_to") == "next":
                opening += text
            elif result.get("attaches_to") == "both":
                gap = text
            elif words:
                words[-1]["text"] += text
        return words


def _joined(words: list[JsonObject]) -> str:
    return "".join(word["gap"] + word["text"] for word in words).strip()


class SpeechmaticsBatch(BatchApi):
    url = "https://asr.api.speechmatics.com/v2"
    first_path = "jobs"
    most_bytes = 999_000_000

    def calls(self) -> Calls:
        language = self.settings.language or "en"
        config = {
            "type": "transcription",
            "transcription_config": {"language": language, "model": self.settings.model, "diarization": "speaker"},
        }
        created = yield Call("POST", self.first_path, form={"config": json.dumps(config)}, audio_field="data_file")
        path = f"jobs/{job_id(created)}"
        while True:
            job = object_at((yield Call("GET", path, is_poll=True)), "job")
            if (status := text_at(job, "status")) == "done":
                break
            if status in ("rejected", "deleted", "expired"):
                raise JobFailed(job.get("errors") or status)
        yield Call("GET", f"{path}/transcript")


VENDOR = SpeechVendor(
    account=Vendor("SPEECHMATICS_API_KEY", ("speechmatics.com",)), stream=SpeechmaticsStream, batch=SpeechmaticsBatch
)
