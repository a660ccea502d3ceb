"""OpenAI's Realtime transcription and its transcription API, after the SDK `openai` 3.77.0."""

import base64
import json
import os
import re
from dataclasses import dataclass

from mtp_core.base.credentials import OPENAI, OPENAI_URL
from mtp_core.base.json_values import JsonObject
from mtp_core.vendors.batch import BatchApi, Call, Calls, Rejected
from mtp_core.vendors.interface import Message, Settings, Stream, error, present
from mtp_core.vendors.members import label_at, number_at, object_at, text_at, times_at
from mtp_core.vendors.vendor import SpeechVendor

_TEXT_EVENTS = ("conversation.item.input_audio_transcription.", "transcript.text.")
_SESSION_EVENTS = ("session.created", "session.updated", "transcription_session.created")
_TAKE_LANGUAGES = ("gpt-transcribe", "gpt-live-transcribe")
_WITHOUT_VAD = ("gpt-live-transcribe", "gpt-realtime-whisper")
_EMPTY_COMMIT = re.compile(r"commit_empty|buffer (is )?(too small|empty)")
_ABOUT_THE_FORMAT = re.compile(r"verbose_json|response.?format", re.IGNORECASE)


@dataclass
class _Item:
    """A turn's audio. Items are transcribed side by side, and may be completed out of order."""

    id: str
    order: int
    start: float | None = None
    end: float | None = None
    has_stopped: bool = False
    is_forced: bool = False
    is_complete: bool = False
    segments: int = 0
    segment_offset: float = 0


class OpenAiStream(Stream):
    url = "wss://api.openai.com/v1/realtime"
    rate = 24_000
    server_closes = False

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._items: dict[str, _Item] = {}
        self._awaited: dict[str, str] = {}
        """The deltas so far of each item whose text is still to come."""
        self._is_ready = self._has_ended = self._is_commit_answered = False

    @classmethod
    def recognises(cls, message: JsonObject) -> bool:
        kind = str(message.get("type"))
        return kind.startswith((*_TEXT_EVENTS, "input_audio_buffer.")) or kind in _SESSION_EVENTS

    @property
    def is_cut_short(self) -> bool:
        return bool(self._awaited)

    def query(self) -> dict[str, str]:
        return {"intent": "transcription"}

    def opening(self) -> list[str]:
        model, language = self.settings.model, self.settings.language
        transcription: JsonObject = {"model": model}
        if language:
            transcription |= {"languages": [language]} if model.startswith(_TAKE_LANGUAGES) else {"language": language}
        heard = {
            "format": {"type": "audio/pcm", "rate": self.rate},
            "transcription": transcription,
            "turn_detection": None if model.startswith(_WITHOUT_VAD) else {"type": "server_vad"},
        }
        return [json.dumps({"type": "session.update", "session": {"type": "transcription", "audio": {"input": heard}}})]

    def audio(self, pcm: bytes) -> str:
        return json.dumps({"type": "input_audio_buffer.append", "audio": base64.b64encode(pcm).decode()})

    def ending(self) -> list[str]:
        """The protocol has no last message. The answer to a commit shows that the server has had all the audio."""
        self._has_ended = True
        return [json.dumps({"type": "input_audio_buffer.commit"})]

    def _decode(self, message: JsonObject) -> list[Message]:
        kind = str(message.get("type"))
        decoded = []
        if kind in _SESSION_EVENTS:
            decoded = self._session(kind)
        elif kind == "error":
            decoded = self._error(message)
        elif kind.startswith(_TEXT_EVENTS):
            decoded = self._text(kind.rpartition(".")[2], message)
        elif kind.startswith("input_audio_buffer.") and "item_id" in message:
            decoded = self._turn(kind.rpartition(".")[2], message)
        self.is_finished = self._is_commit_answered and not self._awaited
        return decoded

    def _session(self, kind: str) -> list[Message]:
        self.restarts += kind.endswith(".created") and bool(self._items)
        was_ready, self._is_ready = self._is_ready, True
        return [] if was_ready else [{"type": "ready"}]

    def _error(self, message: JsonObject) -> list[Message]:
        cause = object_at(message, "error")
        if _EMPTY_COMMIT.search(f"{cause.get('code')} {cause.get('message')}"):
            self._is_commit_answered = self._has_ended
            return []
        refused = cause.get("code") in ("invalid_api_key", "insufficient_quota")
        return [error(cause.get("message") or cause.get("code"), refused=refused)]

    def _item(self, message: JsonObject) -> _Item:
        id_ = f"{self.restarts}/{label_at(message, 'item_id') or ''}"
        return self._items.setdefault(id_, _Item(id_, len(self._items)))

    def _turn(self, event: str, message: JsonObject) -> list[Message]:
        item = self._item(message)
        if event == "speech_started" and (start := number_at(message, "audio_start_ms")) is not None:
            item.start = start / 1000
        if event in ("speech_stopped", "committed") and not item.is_complete:
            self._awaited.setdefault(item.id, "")
        if event == "committed" and not item.has_stopped:
            item.is_forced, self._is_commit_answered = True, self._has_ended
        if event != "speech_stopped":
            return []
        item.has_stopped = True
        if (end := number_at(message, "audio_end_ms")) is not None:
            item.end = end / 1000
        return [{"type": "end_of_turn", "id": item.id}]

    def _text(self, event: str, message: JsonObject) -> list[Message]:
        item = self._item(message)
        if event == "delta" and not item.is_complete and message.get("delta") is not None:
            self._awaited[item.id] = self._awaited.get(item.id, "") + text_at(message, "delta")
            return self._partial()
        if event == "segment":
            if not item.is_complete:
                self._awaited[item.id] = ""
            return [self._segment(item, message), *self._partial()]
        if event not in ("completed", "done", "failed"):
            return []
        item.is_complete = True
        self._awaited.pop(item.id, None)
        if event == "failed":
            return self._error(message)
        if item.segments:
            return self._partial() or [{"type": "partial", "text": ""}]
        final = _final(item, text_at(message, "text", "transcript"))
        if item.start is not None:
            # These are the times of the audio that was cut out, with the silence around the speech.
            final |= present(start=item.start, end=item.end, estimated=True)
        return [final, *self._partial()]

    def _segment(self, item: _Item, segment: JsonObject) -> Message:
        """An item's segments stand for its text, so the first has the item's id."""
        times = times_at(segment)
        # The SDK does not say where a segment's times count from. One that starts before its item counts from the item.
        if not item.segments and item.start and times.get("start", item.start) < item.start - 0.1:
            item.segment_offset = item.start
        final = _final(item, text_at(segment, "text")) | present(speaker=label_at(segment, "speaker"))
        if item.segments:
            final["id"] += f"/{item.segments}"
        item.segments += 1
        return final | {name: time + item.segment_offset for name, time in times.items()}

    def _partial(self) -> list[Message]:
        text = " ".join(filter(None, map(str.strip, self._awaited.values())))
        return [{"type": "partial", "text": text}] if text else []


def _final(item: _Item, text: str) -> Message:
    return present(type="final", text=text.strip(), id=item.id, order=item.order, forced=item.is_forced or None)


class OpenAiBatch(BatchApi):
    url = OPENAI_URL
    first_path = "audio/transcriptions"
    most_bytes = 25_000_000

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        model = settings.model
        self._form = {"model": model, "response_format": "verbose_json"}
        if "diarize" in model:
            self._form |= {"response_format": "diarized_json", "chunking_strategy": "auto"}
        elif model.startswith("gpt-"):
            self._form["response_format"] = "json"
        if settings.language:
            self._form["languages[]" if model.startswith(_TAKE_LANGUAGES) else "language"] = settings.language
        if model.startswith("gpt-4o") and "diarize" not in model:
            self.most_seconds = 420  # These stop writing at 2,000 tokens, with no error.
        elif model.startswith("gpt-"):
            self.most_seconds = 1400

    def calls(self) -> Calls:
        form = self._form
        try:
            yield Call("POST", self.first_path, form=form, audio_field="file")
        except Rejected as rejection:
            if form["response_format"] != "verbose_json" or not _ABOUT_THE_FORMAT.search(str(rejection)):
                raise
            form = form | {"response_format": "json"}
            yield Call("POST", self.first_path, form=form, audio_field="file")
            self._form = form


def _account_headers() -> dict[str, str]:
    """As the SDK takes them from the environment."""
    lines = [
        f"OpenAI-Organization: {os.environ.get('OPENAI_ORG_ID', '')}",
        f"OpenAI-Project: {os.environ.get('OPENAI_PROJECT_ID', '')}",
        *os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines(),
    ]
    headers = (line.partition(":") for line in lines)
    return {name.strip().lower(): value.strip() for name, _, value in headers if value.strip()}


VENDOR = SpeechVendor(account=OPENAI, account_headers=_account_headers, stream=OpenAiStream, batch=OpenAiBatch)
