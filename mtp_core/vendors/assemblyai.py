"""AssemblyAI's streaming v3 and its transcripts API, after the SDK `assemblyai` 1.8.2. Its times are milliseconds."""

import json

from mtp_core.base.credentials import Vendor
from mtp_core.base.json_values import JsonObject
from mtp_core.vendors.batch import BatchApi, Call, Calls, JobFailed, job_id
from mtp_core.vendors.interface import BadMessage, Message, Settings, Stream, error, present, spoken
from mtp_core.vendors.members import flag_at, label_at, number_at, objects_at, text_at, times_at
from mtp_core.vendors.vendor import SpeechVendor

_NO_SPEAKER = ("UNKNOWN", "PENDING")


class AssemblyAiStream(Stream):
    url = "wss://streaming.assemblyai.com/v3/ws"
    shortest_audio_ms = 50

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._has_begun = False
        self._finals: dict[str, Message] = {}
        self._partials: dict[str, Message] = {}

    @classmethod
    def recognises(cls, message: JsonObject) -> bool:
        kind = message.get("type")
        return (kind == "Turn" and "turn_order" in message) or (kind == "Begin" and "expires_at" in message)

    @property
    def is_cut_short(self) -> bool:
        return bool(self._partials) or (self._has_begun and not self.is_finished)

    def query(self) -> dict[str, str]:
        return present(
            sample_rate=str(self.rate),
            encoding="pcm_s16le",
            speech_model=self.settings.model,
            language_codes=self.settings.language and json.dumps([self.settings.language]),
            format_turns="true",
            speaker_labels="true",
        )

    def headers(self) -> dict[str, str]:
        return {"AssemblyAI-Version": "2025-05-12"}

    def ending(self) -> list[str]:
        return [json.dumps({"type": "Terminate"})]

    def _decode(self, message: JsonObject) -> list[Message]:
        match message.get("type"):
            case "Begin":
                self.restarts += bool(self._finals)
                self._has_begun, self.is_finished = True, False
                return [{"type": "ready"}]
            case "Turn":
                return self._turn(message)
            case "SpeakerRevision":
                revisions = [item for item in objects_at(message, "revisions") if self._id(item) in self._finals]
                return [*map(self._relabelled, revisions), *self._last_partial()]
            case "Termination":
                self.is_finished = True
            case "Error" | None if "error" in message:
                said = str(message["error"])
                return [error(said, refused=message.get("error_code") == 4001 or "unauthorized" in said.lower())]
        return []

    def _id(self, turn: JsonObject) -> str:
        if (order := number_at(turn, "turn_order")) is None:
            raise BadMessage("`turn_order` is missing")
        return f"{self.restarts}/{order:.0f}"

    def _turn(self, turn: JsonObject) -> list[Message]:
        id_, speaker = self._id(turn), _speaker(turn, "speaker_label")
        text, words = text_at(turn, "transcript"), list(map(_word, objects_at(turn, "words")))
        earlier = self._finals.get(id_)
        if not flag_at(turn, "end_of_turn") and not earlier:
            # `transcript` can leave out the words that are not final.
            partial = spoken("partial", " ".join(word["text"] for word in words) or text, words, speaker=speaker)
            self._partials.pop(id_, None)
            if partial["text"].strip():
                self._partials[id_] = partial
            return [partial]
        if not flag_at(turn, "end_of_turn") and not flag_at(turn, "turn_is_formatted"):
            return []
        self._partials.pop(id_, None)
        final = spoken("final", text, words, id=id_, speaker=speaker or (earlier or {}).get("speaker"))
        self._finals[id_] = final
        ends_turn = bool(text.strip()) and not (earlier and earlier["text"].strip())
        return [final, *[{"type": "end_of_turn"}] * ends_turn, *self._last_partial()]

    def _relabelled(self, revision: JsonObject) -> Message:
        """Only the speakers change."""
        id_ = self._id(revision)
        words = [present(**word | {"speaker": None}) for word in self._finals[id_].get("words", ())]
        revised = list(map(_word, objects_at(revision, "words")))
        if len(revised) == len(words):
            words = [present(**word, speaker=new.get("speaker")) for word, new in zip(words, revised, strict=True)]
        elif revised:
            words = revised
        speaker = _speaker(revision, "speaker_label")
        self._finals[id_] = spoken("final", self._finals[id_]["text"], words, id=id_, speaker=speaker)
        return self._finals[id_]

    def _last_partial(self) -> list[Message]:
        """A turn is formatted or relabelled while the next is spoken, and must not wipe that one's partial."""
        return list(self._partials.values())[-1:]


def _word(word: JsonObject) -> JsonObject:
    labels = present(speaker=_speaker(word, "speaker"), confidence=word.get("confidence"))
    return {"text": text_at(word, "text"), **labels, **times_at(word, per_second=1000)}


def _speaker(holder: JsonObject, key: str) -> str | None:
    label = label_at(holder, key)
    return None if label in _NO_SPEAKER else label


class AssemblyAiBatch(BatchApi):
    url = "https://api.assemblyai.com/v2"
    first_path = "upload"
    most_bytes = 2_200_000_000
    most_seconds = 10 * 3600

    def calls(self) -> Calls:
        upload = yield Call("POST", self.first_path, audio_is_body=True)
        request = present(
            audio_url=text_at(upload, "upload_url"),
            speech_models=[self.settings.model],
            speaker_labels=True,
            language_code=self.settings.language,
            language_detection=None if self.settings.language else True,
        )
        job = yield Call("POST", "transcript", json=request)
        path = f"transcript/{job_id(job)}"
        while job.get("status") != "error":
            job = yield Call("GET", path, is_poll=True)
            if text_at(job, "status") == "completed":
                return
        raise JobFailed(job.get("error"))


VENDOR = SpeechVendor(
    account=Vendor("ASSEMBLYAI_API_KEY", ("assemblyai.com",)),
    key_prefix="",
    stream=AssemblyAiStream,
    batch=AssemblyAiBatch,
)
