"""A server on loopback that speaks both providers' APIs, and plays the behaviour that a test gives it."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Say:
    text: str
    stop: str = "complete"
    input_tokens: int | None = None
    finish_reason: str | None = None
    usage: dict = field(default_factory=dict)
    members: dict = field(default_factory=dict)


@dataclass
class Fail:
    status: int
    message: str = "no"
    code: str | None = None
    headers: dict = field(default_factory=dict)
    body: object = None


def verdict(score, example="", **options):
    return Say(json.dumps({"comment": "Because.", "example": example, "score": score}), **options)


def prompt_of(body):
    """The system prompt and the user's message, from either API."""
    content = body["messages"][-1]["content"]
    user = content if isinstance(content, str) else "".join(block["text"] for block in content)
    return body.get("system") or body["messages"][0]["content"], user


def wants_verdict(body):
    return "response_format" in body or "output_config" in body or "JSON Schema" in prompt_of(body)[1]


class Provider(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.play = lambda prompt: verdict(80)
        """Gives a Say or a Fail for the user's message. In a batch it may give `expired`, or None to lose the line."""
        self.refuse = lambda body: None
        """Gives a Fail for a request whose form this server does not take."""
        self.pages, self.pages_asked = {}, []
        """What GET gives at each of these paths: JSON, or a Fail."""
        self.most_queued, self.paths = None, []
        """A batch of more requests than `most_queued` fails whole."""
        self.delay, self.has_batches, self.batch_status = 0, True, "completed"
        self.bodies, self.headers_seen, self.times, self.batches, self.files = [], [], [], [], {}
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that was killed leaves a broken connection."""

    def in_turn(self, *acts):
        """Play these, and then the last for ever."""
        queue = list(acts)
        self.play = lambda _: queue.pop(0) if len(queue) > 1 else queue[0]

    @property
    def verdicts_asked(self):
        return sum(map(wants_verdict, self.bodies))

    def act(self, body):
        self.bodies.append(body)
        self.times.append(time.monotonic())
        if refusal := self.refuse(body):
            return refusal
        return self.play(prompt_of(body)[1]) if wants_verdict(body) else Say("Sound notes.")


def _answer(act, body, is_openai):
    if isinstance(act, Fail):
        error = {"message": act.message, "type": "invalid_request_error" if act.status == 400 else "error"}
        return act.status, act.body or {"type": "error", "error": error | {"code": act.code}}
    tokens = len("".join(prompt_of(body))) // 4 if act.input_tokens is None else act.input_tokens
    if is_openai:
        is_refused = act.stop == "refused"
        message = {
            "role": "assistant",
            "content": None if is_refused else act.text,
            "refusal": act.text if is_refused else None,
        }
        choice = {"index": 0, "message": message, "finish_reason": "length" if act.stop == "cut" else "stop"}
        choice["finish_reason"] = act.finish_reason or choice["finish_reason"]
        usage = {"prompt_tokens": tokens, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 4}}
        return 200, {"model": "model-1", "choices": [choice], "usage": usage | act.usage, **act.members}
    return 200, {
        "model": "model-1",
        "content": [{"type": "thinking", "thinking": "{}", "signature": ""}, {"type": "text", "text": act.text}],
        "stop_reason": {"complete": "end_turn", "cut": "max_tokens", "refused": "refusal"}[act.stop],
        "usage": {"input_tokens": tokens - 4, "output_tokens": 10, "cache_read_input_tokens": 4},
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        data, server = self.rfile.read(int(self.headers["content-length"])), self.server
        server.headers_seen.append(str(self.headers))
        server.paths.append(self.path)
        if self.path.endswith(("/chat/completions", "/v1/messages")):
            act = server.act(body := json.loads(data))
            time.sleep(server.delay)
            self._send(*_answer(act, body, "chat" in self.path), getattr(act, "headers", {}))
        elif not server.has_batches:
            self._send(404, {"error": {"message": "Not found"}})
        elif self.path == "/v1/files":
            server.files["input"] = [json.loads(line) for line in re.findall(rb'(?m)^\{"custom_id.*\}', data)]
            self._send(200, {"id": "input"})
        else:
            lines = server.files["input"] if self.path == "/v1/batches" else json.loads(data)["requests"]
            assert all(re.fullmatch(r"[\w-]{1,64}", line["custom_id"]) for line in lines)
            bodies = {line["custom_id"]: line.get("body") or line["params"] for line in reversed(lines)}
            server.batches.append([(id_, body, server.act(body)) for id_, body in bodies.items()])
            self._send(200, {"id": str(len(server.batches) - 1)})

    def do_GET(self):
        if self.path.endswith(("/models", "/props", "/api/ps")):
            self.server.pages_asked.append(self.path)
            page = self.server.pages.get(self.path, Fail(404))
            self._send(*(_answer(page, None, True) if isinstance(page, Fail) else (200, page)))
            return
        server, id_ = self.server, re.search(r"/(\d+)", self.path.removeprefix("/v1"))[1]
        if self.path.endswith(("/content", "/results")):
            rows = [self._line(*row) for row in server.batches[int(id_)] if row[2]]
            if self.path.endswith("/content"):
                rows = [
                    row for row in rows if ("-out" in self.path) == ((row["response"] or {}).get("status_code") == 200)
                ]
            self._send(200, "".join(json.dumps(row) + "\n" for row in rows))
        elif "messages" in self.path:
            status = "in_progress" if server.batch_status == "in_progress" else "ended"
            self._send(200, {"id": id_, "processing_status": status, "results_url": f"{server.url}{self.path}/results"})
        elif server.most_queued is not None and len(server.batches[int(id_)]) > server.most_queued:
            error = {"code": "token_limit_exceeded", "message": "The queue is full."}
            self._send(200, {"id": id_, "status": "failed", "errors": {"data": [error]}})
        else:
            files = {"output_file_id": f"{id_}-out", "error_file_id": f"{id_}-err"}
            self._send(
                200, {"id": id_, "status": server.batch_status, "errors": {"data": [{"message": "Bad file"}]}, **files}
            )

    def _line(self, id_, body, act):
        is_openai = "files" in self.path
        if act == "expired":
            expiry = {"response": None, "error": {"code": "batch_expired", "message": "Too late"}}
            return {"custom_id": id_, **(expiry if is_openai else {"result": {"type": "expired"}})}
        status, answer = _answer(act, body, is_openai)
        if is_openai:
            return {"custom_id": id_, "response": {"status_code": status, "body": answer}, "error": None}
        result = {"type": "succeeded", "message": answer} if status == 200 else {"type": "errored", "error": answer}
        return {"custom_id": id_, "result": result}

    def _send(self, status, body, headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)
