"""mtp's own protocol, for a product that is a command, a WebSocket or a Python object."""

import json

from mtp_core.base.json_values import JsonObject
from mtp_core.vendors.interface import Message, Stream, error, present
from mtp_core.vendors.members import label_at, text_at, times_at


class NativeStream(Stream):
    @classmethod
    def recognises(cls, message: JsonObject) -> bool:
        is_final = message.get("type") == "final" and "text" in message
        return is_final or message in ({"type": "ready"}, {"type": "end_of_turn"})

    def ending(self) -> list[str]:
        return [json.dumps({"type": "end"})]

    def shareable(self, frame: str, messages: list[Message]) -> str | None:
        """Only what the protocol defines, since a product may print its own log as JSON too."""
        return super().shareable(json.dumps(messages[0], ensure_ascii=False), messages) if messages else None

    def _decode(self, message: JsonObject) -> list[Message]:
        match kind := message.get("type"):
            case "ready" | "end_of_turn" | "stop_audio":
                return [{"type": kind}]
            case "partial":
                return [present(type=kind, text=text_at(message, "text"), speaker=label_at(message, "speaker"))]
            case "final":
                labels = present(speaker=label_at(message, "speaker"), id=label_at(message, "id"))
                return [{"type": kind, "text": text_at(message, "text"), **labels, **times_at(message)}]
            case "note":
                return [{"type": kind, "text": text_at(message, "text")}]
            case "audio":
                return [{"type": kind, "pcm": text_at(message, "pcm")}]
            case "error":
                return [error(message.get("text") or message.get("message") or "no cause is given")]
        return []
