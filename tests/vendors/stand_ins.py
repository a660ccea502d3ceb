"""The vendors' APIs on loopback, laid out from their SDKs. Each hears TURNS, and keeps what it was sent."""

import email.parser
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from websockets.sync.server import serve

KEY = "its-own-key-1"
TURNS = [(0, 0.0, "We ship."), (1, 1.0, "Tell sales.")]
"""A speaker's number, a start, and two words of 0.4 s each."""
REFERENCE = "call 1 Ann 0 0.8 We ship.\ncall 1 Bo 1 1.8 Tell sales.\n"
_TELLING_HEADERS = ("authorization", "xi-api-key", "assemblyai-version")


class Sent(NamedTuple):
    method: str
    path: str
    query: dict
    headers: dict
    body: object


def _sent(method, url, headers, body):
    # `sm-sdk` is the SDK's own name, as a user agent is. AssemblyAI's SDK writes Python's `True`.
    query = {name: value.replace("True", "true") for name, value in parse_qsl(urlsplit(url).query) if name != "sm-sdk"}
    telling = {name: headers[name] for name in _TELLING_HEADERS if name in headers}
    return Sent(method, urlsplit(url).path, query, telling, body)


def _parsed(content):
    try:
        return json.loads(content)
    except ValueError:
        return content


def words_of(turn):
    speaker, start, text = turn
    return [(word, start + 0.4 * n, start + 0.4 * n + 0.4, speaker) for n, word in enumerate(text.split())]


def deepgram_words(turn):
    return [
        {"word": text.strip(".").lower(), "punctuated_word": text, "start": start, "end": end, "speaker": who}
        for text, start, end, who in words_of(turn)
    ]


def deepgram_results(turn, is_final=True, **members):
    best = {"transcript": turn[2], "confidence": 0.9, "words": deepgram_words(turn)}
    flags = {"is_final": is_final, "speech_final": is_final}
    return {"type": "Results", "start": turn[1], "duration": 1, "channel": {"alternatives": [best]}} | flags | members


def assemblyai_words(turn):
    return [
        {"text": text, "start": round(start * 1000), "end": round(end * 1000), "speaker": "AB"[who]}
        | {"confidence": 0.9, "word_is_final": True}
        for text, start, end, who in words_of(turn)
    ]


def assemblyai_turn(order, turn, ends=True, formatted=False):
    flags = {"end_of_turn": ends, "turn_is_formatted": formatted, "end_of_turn_confidence": 0.9}
    said = {"transcript": turn[2], "words": assemblyai_words(turn), "speaker_label": "AB"[turn[0]]}
    return {"type": "Turn", "turn_order": order} | flags | said


def speechmatics_results(turn):
    results = []
    for text, start, end, who in words_of(turn):
        for kind, content in ("word", text.strip(".")), ("punctuation", "." * text.endswith(".")):
            best = {"content": content, "confidence": 0.9, "language": "en", "speaker": f"S{who + 1}"}
            results += [{"type": kind, "start_time": start, "end_time": end, "alternatives": [best]}] * bool(content)
    return results


def openai_event(name, item, **members):
    family = "conversation.item.input_audio_transcription"
    if name in ("speech_started", "speech_stopped", "committed"):
        family = "input_audio_buffer"
    return {"type": f"{family}.{name}", "item_id": item} | members


def batch_reply(sent, polls):
    """A job is still running at its first poll."""
    words = [word for turn in TURNS for word in words_of(turn)]
    match sent.path.split("/")[2:]:
        case ["listen"]:
            rows = [{"speaker": t[0], "start": t[1], "end": t[1] + 0.8, "transcript": t[2]} for t in TURNS]
            utterances = [row | {"words": deepgram_words(turn)} for row, turn in zip(rows, TURNS, strict=True)]
            return {"metadata": {}, "results": {"channels": [], "utterances": utterances}}
        case ["upload"]:
            return {"upload_url": "http://127.0.0.1/uploaded"}
        case ["transcript", *_]:
            job = {"id": "j1", "audio_url": "http://127.0.0.1/uploaded", "status": "processing"}
            if polls < 2:
                return job
            return job | {"status": "completed", "words": [word for turn in TURNS for word in assemblyai_words(turn)]}
        case ["jobs"]:
            return {"id": "j1"}
        case ["jobs", "j1"]:
            status = "running" if polls < 2 else "done"
            return {"job": {"id": "j1", "status": status, "created_at": "2026-01-01T00:00:00Z", "data_name": "a.wav"}}
        case ["jobs", "j1", "transcript"]:
            job = {"id": "j1", "created_at": "2026-01-01T00:00:00Z", "data_name": "a.wav", "duration": 2}
            results = [result for turn in TURNS for result in speechmatics_results(turn)]
            metadata = {"created_at": job["created_at"], "type": "transcription"}
            return {"format": "2.9", "job": job, "metadata": metadata, "results": results}
        case ["speech-to-text"]:
            rows = [
                {"text": text, "start": start, "end": end, "type": "word", "speaker_id": f"speaker_{who}", "logprob": 0}
                for text, start, end, who in words
            ]
            return {"language_code": "en", "language_probability": 1, "text": "We ship. Tell sales.", "words": rows}
        case ["audio", "transcriptions"]:
            return {"text": "We ship. Tell sales."}
    raise AssertionError(sent.path)


@contextmanager
def batch_server(answer=lambda sent: None, most_bytes=2**30):
    """Gives the address and the requests. `answer` may give a status, a reply and headers in place of the usual.

    It hangs up on an upload of over `most_bytes`.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            if int(self.headers.get("content-length", 0)) > most_bytes:
                return
            requests.append(sent := _sent(self.command, self.path, self.headers, self._body()))
            polls = sum(request == sent for request in requests if request.method == "GET")
            status, reply, headers = answer(sent) or (200, batch_reply(sent, polls), {})
            self.send_response(status)
            for name, value in ({"content-type": "application/json"} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST

        def _body(self):
            content = self.rfile.read(int(self.headers.get("content-length", 0)))
            while "transfer-encoding" in self.headers and (chunk := self._chunk()):
                content += chunk
            if not (kind := self.headers.get("content-type", "")).startswith("multipart"):
                return _parsed(content)
            parser = email.parser.BytesParser(policy=email.policy.HTTP)
            form = parser.parsebytes(f"content-type: {kind}\r\n\r\n".encode() + content)
            fields = {
                part.get_param("name", header="content-disposition"): _parsed(part.get_payload(decode=True))
                for part in form.iter_parts()
            }
            # ElevenLabs' SDK writes `null` for some fields that it was not given.
            return {name: value for name, value in fields.items() if value is not None}

        def _chunk(self):
            return self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def _live_replies(message, path):
    """All the text comes after the audio, and None closes."""
    if not isinstance(message, dict):
        return []
    match message.get("type") or message["message"]:
        case "CloseStream" if path == "/v2/listen":
            flux = {"type": "TurnInfo", "event": "EndOfTurn"}
            return [*(flux | {"turn_index": n, "transcript": turn[2]} for n, turn in enumerate(TURNS)), None]
        case "CloseStream":
            return [*map(deepgram_results, TURNS), {"type": "Metadata", "request_id": "r"}, None]
        case "Terminate":
            return [*(assemblyai_turn(*numbered) for numbered in enumerate(TURNS)), {"type": "Termination"}, None]
        case "StartRecognition":
            return [{"message": "RecognitionStarted", "id": "r"}]
        case "EndOfStream":
            finals = [{"message": "AddTranscript", "results": speechmatics_results(turn)} for turn in TURNS]
            return [*finals, {"message": "EndOfTranscript"}]
        case "input_audio_buffer.commit":
            return [openai_event("committed", "i"), openai_event("completed", "i", transcript="We ship. Tell sales.")]
    return []


@contextmanager
def live_server():
    """Gives the address and the connections, whose `body` has each frame."""
    connections = []
    greetings = {
        "/v3/ws": {"type": "Begin", "id": "r", "expires_at": 1},
        "/v1/realtime": {"type": "session.created", "session": {"type": "transcription"}},
    }

    def talk(socket):
        connections.append(sent := _sent("GET", socket.request.path, socket.request.headers, []))
        if sent.path in greetings:
            socket.send(json.dumps(greetings[sent.path]))
        for frame in socket:
            sent.body.append(message := frame if isinstance(frame, bytes) else json.loads(frame))
            if isinstance(frame, bytes) and sent.path == "/v2":
                socket.send(json.dumps({"message": "AudioAdded", "seq_no": len(sent.body) - 1}))
            for reply in _live_replies(message, sent.path):
                if reply is None:
                    return
                socket.send(json.dumps(reply))

    with serve(talk, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}", connections
