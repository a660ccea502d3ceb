"""A product that is a command or a Python function. It reads the audio, and writes JSON Lines."""

import asyncio
import inspect
import json
import os
import socket
import threading
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from mtp_core.audio.live.connection import LONGEST_MESSAGE, Ending
from mtp_core.audio.live.microphone import CHUNK_S
from mtp_core.audio.live.relay import Relay
from mtp_core.audio.systems.command import AUDIO
from mtp_core.base.errors import UsageError
from mtp_core.runner.command import OUTPUT, CommandLine, raise_if_failed, read_report, supervised
from mtp_core.runner.function import SHARES_THE_PROCESS, function_digest
from mtp_core.runner.jobs import Job, SystemFailed
from mtp_core.runner.secrets import secrets_given
from mtp_core.vendors import NATIVE, STREAMS
from mtp_core.vendors.interface import Stream

Listener = Callable[[Iterator[bytes], Callable[[Mapping[str, Any]], None]], object]
"""Takes the chunks of audio, and a function with which any thread sends a message of mtp's protocol."""

_CHUNK_BYTES = round(2 * STREAMS[NATIVE].rate * CHUNK_S)


class _Program:
    protocol = NATIVE
    host = None
    is_local = True
    key_advice = "see its private log"

    def new_stream(self) -> Stream:
        return STREAMS[NATIVE]()


@dataclass(frozen=True)
class CommandProduct(_Program):
    command: CommandLine
    why_unmeasured = "a live product gets its audio at the pace of speech, so it has no real-time factor"

    def __post_init__(self) -> None:
        if self.command.has(AUDIO) or self.command.has(OUTPUT):
            raise UsageError(
                f"a live command has no `{AUDIO}` or `{OUTPUT}`: "
                "it reads the audio from standard input, and prints its messages"
            )

    @property
    def digest(self) -> str:
        return self.command.digest

    @property
    def secrets(self) -> list[str]:
        return secrets_given(self.command.arguments)

    @asynccontextmanager
    async def connect(self, relay: Relay, job: Job) -> AsyncIterator["_Lines"]:
        loop, arguments = asyncio.get_running_loop(), self.command.arguments
        # A reset cuts the command short, and must not take the audio and the log with it.
        job = replace(job, folder=job.folder / "unused", timeout_s=None)
        (its_input, audio), (messages, its_output) = os.pipe(), os.pipe()
        with ExitStack() as stack:
            audio_pipe = stack.enter_context(open(audio, "wb", buffering=0))
            message_pipe = stack.enter_context(open(messages, "rb", buffering=0))
            with open(its_input, "rb") as stdin, open(its_output, "wb") as stdout:
                supervisor, report = stack.enter_context(supervised(arguments, job.folder, job, stdout, stdin))
            from_product = asyncio.StreamReader()
            reading, _ = await loop.connect_read_pipe(partial(asyncio.StreamReaderProtocol, from_product), message_pipe)
            flow = asyncio.StreamReaderProtocol(asyncio.StreamReader())  # Only for its flow control.
            writing, _ = await loop.connect_write_pipe(lambda: flow, audio_pipe)
            stack.callback(reading.close)

            async def ending() -> Ending:
                used = read_report(report)
                try:
                    raise_if_failed(used, arguments[0], job)
                except SystemFailed as failure:
                    return Ending(fault=str(failure).removeprefix("crash: "), code=used["exit_code"])
                return Ending(code=0, cpu_seconds=used["cpu_seconds"], peak_memory_mb=used["peak_bytes"] / 2**20)

            try:
                to_product = asyncio.StreamWriter(writing, flow, None, loop)
                async with _lines(relay, from_product, to_product, ending, supervisor.pid) as connection:
                    yield connection
            finally:
                relay.close()
                # The end of its input makes the supervisor end the command. The audio goes on meanwhile.
                await asyncio.to_thread(supervisor.communicate)


@dataclass(frozen=True)
class FunctionProduct(_Program):
    function: Listener
    why_unmeasured = SHARES_THE_PROCESS

    def __post_init__(self) -> None:
        kinds = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
        is_plain = not any(is_kind(call) for is_kind in kinds for call in (self.function, type(self.function).__call__))
        if not (is_plain and _takes_two_arguments(self.function)):
            raise UsageError("a live function is like `def listen(audio, send)`, with no `async` and no `yield`")

    @property
    def digest(self) -> str:
        return function_digest(self.function)

    @property
    def secrets(self) -> list[str]:
        return secrets_given()

    @asynccontextmanager
    async def connect(self, relay: Relay, job: Job) -> AsyncIterator["_Lines"]:
        ours, theirs = socket.socketpair()
        outcome: Future[Ending] = Future()
        # A thread cannot be killed, so one that never returns is left behind, and does not hold up the exit.
        threading.Thread(target=self._call, args=(theirs, outcome), daemon=True).start()

        async def ending() -> Ending:
            return outcome.result()

        async with _lines(relay, *await asyncio.open_connection(sock=ours), ending, os.getpid()) as connection:
            yield connection

    def _call(self, line: socket.socket, outcome: Future[Ending]) -> None:
        one_at_a_time = threading.Lock()

        def send(message: Mapping[str, Any]) -> None:
            content = json.dumps(dict(message)).encode() + b"\n"
            with one_at_a_time, suppress(OSError):
                line.sendall(content)

        with line, line.makefile("rb") as audio:
            try:
                self.function(iter(partial(audio.read, _CHUNK_BYTES), b""), send)
            except BaseException as error:  # Even `sys.exit` in a product must not end the run.
                detail = "".join(traceback.format_exception(error))
                outcome.set_result(Ending(fault=f"it raised {type(error).__name__}", detail=detail))
            else:
                outcome.set_result(Ending())
            # A close with audio unread is a reset, which could overtake the last messages.
            with suppress(OSError):
                line.shutdown(socket.SHUT_WR)
                while line.recv(_CHUNK_BYTES):
                    pass


def _takes_two_arguments(function: Listener) -> bool:
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        return False
    except ValueError:
        pass  # Some compiled functions have no signature.
    return True


@dataclass(frozen=True)
class _Lines:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    wait_for_exit: Callable[[], Awaitable[Ending]]
    pid: int

    async def send(self, frame: bytes | str) -> None:
        if not self.writer.is_closing():
            self.writer.write(frame.encode() if isinstance(frame, str) else frame)

    async def receive(self) -> bytes | str | None:
        try:
            while (line := await self.reader.readline()).isspace():
                await asyncio.sleep(0)
        except OSError:
            return None
        except ValueError:
            raise SystemFailed(f"unreadable output: a line is over {LONGEST_MESSAGE // 2**20} MiB long") from None
        if not line:
            return None
        try:
            return line.decode("utf-8-sig").rstrip("\r\n")
        except UnicodeDecodeError:
            return line

    async def end_audio(self, frames: list[str]) -> None:
        with suppress(OSError):
            self.writer.write_eof()

    async def close(self) -> None:
        self.writer.close()

    async def ending(self) -> Ending:
        return await self.wait_for_exit()

    def process_id(self) -> int:
        return self.pid


@asynccontextmanager
async def _lines(
    relay: Relay,
    from_product: asyncio.StreamReader,
    to_product: asyncio.StreamWriter,
    ending: Callable[[], Awaitable[Ending]],
    pid: int,
) -> AsyncIterator[_Lines]:
    reader, writer = await asyncio.open_connection(
        sock=await relay.join(from_product, to_product), limit=LONGEST_MESSAGE
    )
    try:
        yield _Lines(reader, writer, ending, pid)
    finally:
        writer.transport.abort()
