"""A product whose delay is known. It runs as a function, as a command, and behind a WebSocket.

It hears for real, so it loses what it is not sent: the last sample of a word is the word's number, negative if the
word ends a turn.
"""

import json
import queue
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial

CHUNK_BYTES = 1600
SYLLABLES = ("ba", "de", "fi", "go", "ku", "la", "me", "ni", "po", "ru")


def word(number):
    return "".join(SYLLABLES[int(digit)] for digit in f"{number:03}")


def listen(audio, send, *, delay_s=0.0, answers_every=1, ends_turn_after_words=None):
    """With `answers_every=2` it skips every other turn."""
    waiting = queue.SimpleQueue()

    def answer():
        for due, message in iter(waiting.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            send(message)

    answering = threading.Thread(target=answer)
    answering.start()
    send({"type": "ready"})
    words, turns = [], 0
    for chunk in audio:
        if not (number := int.from_bytes(chunk[-2:], "little", signed=True)):
            continue
        words.append(word(abs(number)))
        messages = [{"type": "partial" if number > 0 else "final", "text": " ".join(words)}]
        if len(words) == ends_turn_after_words or (number < 0 and not ends_turn_after_words):
            messages.append({"type": "end_of_turn"})
        if turns % answers_every == 0:
            for message in messages:
                waiting.put((time.monotonic() + delay_s, message))
        if number < 0:
            words, turns = [], turns + 1
    waiting.put(None)
    answering.join()


@contextmanager
def server(handle=None, *, port=0, process_request=None, ssl=None, **behaviour):
    """Gives its address. `handle` takes each connection in place of the scripted product."""
    from websockets.exceptions import ConnectionClosed
    from websockets.sync.server import serve

    def scripted(socket):
        def audio():
            with suppress(ConnectionClosed):
                while isinstance(frame := socket.recv(), bytes):
                    yield frame

        def send(message):
            with suppress(ConnectionClosed):
                socket.send(json.dumps(message))

        listen(audio(), send, **behaviour)

    with serve(handle or scripted, "127.0.0.1", port, process_request=process_request, ssl=ssl) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"ws{'s' if ssl else ''}://127.0.0.1:{running.socket.getsockname()[1]}"


if __name__ == "__main__":
    chunks = iter(partial(sys.stdin.buffer.read, CHUNK_BYTES), b"")
    listen(chunks, lambda message: print(json.dumps(message), flush=True), **json.loads(sys.argv[1]))
