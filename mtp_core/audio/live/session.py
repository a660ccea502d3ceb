"""The paced loop: one item, played to one product of any kind."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from mtp_core.audio.live.connection import Connection, Ending, NotConnected, Product
from mtp_core.audio.live.log import LogWriter
from mtp_core.audio.live.microphone import CHUNK_S, chunks_of
from mtp_core.audio.live.network import Network
from mtp_core.audio.live.relay import Relay
from mtp_core.audio.systems.interface import TranscriptionJob
from mtp_core.base.errors import ProviderError
from mtp_core.runner.jobs import POLL_S, UNREACHED, SystemFailed
from mtp_core.vendors.interface import BadMessage, Message, Stream

QUIET_S = 3.0
"""Silence follows the audio until the product has said nothing for this long, so that the last turn ends by itself."""
LONGEST_SILENCE_S = 15.0
FIRST_RETRY_S = 1.0
HANG_UP_S = 30.0
"""A server that neither closes nor says anything for this long after the audio has finished."""

_READY_S = 120.0
_FINISH_S = 60.0
_TRIES = 4
_LONGEST_RETRY_S = 8.0
_LONGEST_RETRY_AFTER_S = 120.0
_MOST_HELD_BYTES = 32 * 2**20
_CHUNKS_A_LINE = 100
_RESET = Ending(fault="the relay reset the connection", may_retry=True)


@dataclass(frozen=True, kw_only=True)
class Playing:
    """How an item is played."""

    audio_sha256: str
    audio_seconds: float
    network: Network
    trouble_at_s: float
    """When a stall or a reset comes."""
    seed: int


@dataclass
class _Try:
    """One try at a connection."""

    relay: Relay
    stream: Stream
    connection: Connection | None = None
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    heard_from_s: float | None = None
    """Where in the audio its first chunk begins."""
    outlasted_the_item: bool = False
    has_reported_error: bool = False
    sent_bytes: int = 0
    received_bytes: int = 0

    async def send(self, frame: bytes | str) -> None:
        assert self.connection
        self.sent_bytes += _size(frame)
        await self.connection.send(frame)


class Session:
    """The microphone runs on its own clock. Connections come and go beside it, and it never waits for one."""

    def __init__(self, product: Product, playing: Playing, job: TranscriptionJob) -> None:
        self.has_given_final = False
        self.connection: Connection | None = None
        self._product, self._playing, self._job = product, playing, job
        self._try: _Try | None = None
        self._microphone: asyncio.Task[None] | None = None
        self._timers: list[asyncio.TimerHandle] = []
        self._started_at = math.inf
        self._position_s = 0.0
        self._late_ms: list[float] = []
        self._lost_from_s: float | None = None
        self._stalled_until = 0.0
        self._first_answer_s = math.inf
        self._last_heard_at = 0.0
        self._has_open_partial = False

    @property
    def has_started(self) -> bool:
        return self._microphone is not None

    async def play(self, log: LogWriter) -> Ending:
        """Returns how the last connection ended. Raises SystemFailed."""
        self._log, self._now, playing = log, asyncio.get_running_loop().time, self._playing
        log.write(
            "begin",
            kind="mtp.live_log.v1",
            protocol=self._product.protocol,
            audio_sha256=playing.audio_sha256,
            audio_seconds=playing.audio_seconds,
            network=playing.network.name,
            catch_up="burst",
        )
        try:
            with closing(chunks_of(self._job.audio, self._product.new_stream().rate)) as chunks:
                # The file is opened and its first seconds are decoded before the clock starts.
                self._chunks = chain([next(chunks)], chunks)
                ending = await self._keep_connected()
        except SystemFailed as failure:
            self._end(str(failure))
            raise
        self._end(None)
        return ending

    def _end(self, failure: str | None) -> None:
        if self._microphone:
            self._microphone.cancel()
        for timer in self._timers:
            timer.cancel()
        self._write_lateness()
        self._lose_from(self._position_s)
        self._stop_losing(self._playing.audio_seconds)
        self._log.write("end", failure=failure)

    async def _keep_connected(self) -> Ending:
        refusals = 0
        while True:
            this = _Try(Relay(self._playing.network, str(self._playing.seed)), self._product.new_stream())
            ending = await self._connect_once(this)
            if not this.ready.is_set():
                refusals += 1
                # Once the audio plays, an outage is a dropout for as long as there is audio.
                is_worth_it = not self._microphone.done() if self._microphone else refusals < _TRIES
                if not (ending.may_retry and (is_worth_it or ending is _RESET)):
                    if not (ending.was_reached or self.has_started):
                        raise SystemFailed(UNREACHED)
                    raise SystemFailed(f"crash: {ending.fault or 'it ended before it said `ready`'}")
            elif ending.fault and not ending.may_retry:
                raise SystemFailed(f"crash: {ending.fault}")
            elif not ending.fault or this.outlasted_the_item:
                return ending
            else:
                refusals = 0
            wait_s = min(FIRST_RETRY_S * 2 ** min(max(refusals - 1, 0), _TRIES), _LONGEST_RETRY_S)
            await asyncio.sleep(max(wait_s, min(ending.retry_after_s, _LONGEST_RETRY_AFTER_S)))

    async def _connect_once(self, this: _Try) -> Ending:
        self._try = this
        this.relay.stall_until(self._stalled_until)
        self._log.write("connecting")
        ending = Ending(fault="mtp gave it up")
        try:
            ending = await self._converse(this)
        except NotConnected as refusal:
            ending = refusal.ending
        finally:
            this.relay.close()
            self._try = None
            if this.relay.was_reset:
                ending = _RESET
            self._write_closed(this, ending)
        return ending

    async def _converse(self, this: _Try) -> Ending:
        patience_s = self._job.timeout_s or _READY_S
        try:
            async with asyncio.timeout(patience_s) as limit, self._product.connect(this.relay, self._job) as connection:
                self.connection = this.connection = connection
                finishing = asyncio.create_task(self._see_to_the_end(this, connection, limit))
                try:
                    return await self._listen(this, connection)
                finally:
                    this.outlasted_the_item = self._position_s >= self._playing.audio_seconds
                    self._try = None
                    finishing.cancel()
        except TimeoutError:
            if this.ready.is_set():
                raise SystemFailed(f"timeout: it had not finished {self._finish_s:g} s after the audio") from None
            advice = "" if self._is_server else "; does it flush its output?"
            raise SystemFailed(f"timeout: it did not say `ready` within {patience_s:g} s{advice}") from None
        finally:
            if self._microphone and self._microphone.done():
                self._microphone.result()  # The audio may have been unreadable, or the disk full.

    async def _listen(self, this: _Try, connection: Connection) -> Ending:
        for frame in this.stream.opening():
            await this.send(frame)
        if not this.stream.waits_for_ready:
            self._on_ready(this)
        while (received := await connection.receive()) is not None:
            self._on_frame(this, received)
            if this.has_reported_error and not this.ready.is_set():
                return Ending(fault="it reported an error before it was ready", may_retry=self._is_server)
            await asyncio.sleep(0)  # A flood of messages must not hold up the microphone.
        return _RESET if this.relay.was_reset else await connection.ending()

    @property
    def _is_server(self) -> bool:
        return self._product.host is not None

    @property
    def _finish_s(self) -> float:
        """By default, even a product that works at half the pace of speech has time to finish."""
        return self._job.timeout_s or math.ceil(_FINISH_S + self._playing.audio_seconds)

    async def _see_to_the_end(self, this: _Try, connection: Connection, limit: asyncio.Timeout) -> None:
        await this.ready.wait()
        assert self._microphone
        with suppress(RuntimeError):  # The limit has just passed.
            limit.reschedule(None)
        await asyncio.wait([self._microphone])
        frames = this.stream.ending()
        if self._is_server:
            this.sent_bytes += sum(map(_size, frames))
        await connection.end_audio(frames)
        self._log.write("audio_ended")
        busy_at = this.relay.clear_at()
        deadline = busy_at + self._finish_s
        if not self._is_server:
            limit.reschedule(deadline)
            return
        while this.stream.server_closes or not this.stream.is_finished:
            busy_at = max(busy_at, self._now() if this.relay.up.held_bytes else self._last_heard_at)
            if busy_at > deadline:
                limit.reschedule(deadline)
                return
            if self._now() - busy_at > (self._job.timeout_s or HANG_UP_S):
                break
            await asyncio.sleep(POLL_S)
        await connection.close()

    def _on_frame(self, this: _Try, frame: bytes | str) -> None:
        """The live log is shared, so a product's errors and stray output go to the private log instead."""
        at, size, messages = self._now(), _size(frame), None
        this.received_bytes += size
        if isinstance(frame, str):  # No protocol has binary messages.
            with suppress(BadMessage):
                messages = this.stream.decode(frame) if frame.strip() else []
        text = frame if isinstance(frame, str) else frame.decode(errors="replace")
        if messages is None:
            self._log.write("message", at=at)
        if messages is not None and (shared := this.stream.shareable(text, messages)):
            self._log.message(shared, at)
        else:
            self._log.count_private(size)
            self._tell_privately(text)
        for message in messages or ():
            self._on_message(this, message)

    def _on_message(self, this: _Try, message: Message) -> None:
        kind, has_text = message["type"], bool(message.get("text", "").strip())
        if kind == "ready":
            self._on_ready(this)
        elif kind == "error":
            this.has_reported_error = True
            if message["refused"]:
                raise ProviderError(f"{self._product.host} refuses the key; {self._product.key_advice}")
        elif kind in ("partial", "final"):
            self._has_open_partial = has_text and kind == "partial"
            self.has_given_final |= has_text and kind == "final"
            if has_text:
                self._on_answer()
        else:
            self._on_answer()

    def _on_answer(self) -> None:
        self._last_heard_at = self._now()
        if self.has_started:
            self._first_answer_s = min(self._first_answer_s, self._position_s)

    def _on_ready(self, this: _Try) -> None:
        if this.ready.is_set():
            return
        this.ready.set()
        self._log.write("connected", compression=False)
        if not self._microphone:
            self._started_at = self._now()
            self._log.write("audio_started", at=self._started_at)
            self._microphone = asyncio.create_task(self._record(self._chunks))
            self._plan_trouble()

    async def _record(self, chunks: Iterator[bytes]) -> None:
        """The chunk that covers [a, b) is sent at b. Deadlines are absolute, so no delay adds up."""
        for count, chunk in enumerate(chunks, 1):
            deadline = self._started_at + count * CHUNK_S
            await asyncio.sleep(deadline - self._now())
            this = self._try
            if this and this.ready.is_set() and this.relay.up.held_bytes < _MOST_HELD_BYTES:
                self._stop_losing(self._position_s)
                if this.heard_from_s is None:
                    this.heard_from_s = self._position_s
                await this.send(this.stream.audio(chunk))
            else:
                self._lose_from(self._position_s)
            self._position_s = count * CHUNK_S
            self._late_ms.append(round(max(self._now() - deadline, 0) * 1000, 1))
            if len(self._late_ms) == _CHUNKS_A_LINE:
                self._write_lateness()
            if self._has_had_enough_silence():
                return

    def _has_had_enough_silence(self) -> bool:
        silence_s = self._position_s - self._playing.audio_seconds
        quiet_s = self._now() - max(self._last_heard_at, self._stalled_until)
        is_settled = min(silence_s, quiet_s) >= QUIET_S and not self._has_open_partial
        # A product may be quiet because it is behind, by as much as it took to give its first answer.
        return (is_settled and silence_s >= self._first_answer_s) or silence_s >= LONGEST_SILENCE_S

    def _plan_trouble(self) -> None:
        """With both, the reset ends the stall, as when a connection hangs and then breaks."""
        network, loop = self._playing.network, asyncio.get_running_loop()
        at = self._started_at + self._playing.trouble_at_s
        if network.stall_s:
            self._timers.append(loop.call_at(at, self._stall, at + network.stall_s))
        if network.resets:
            self._timers.append(loop.call_at(at + max(network.stall_s - CHUNK_S, 0), self._reset))

    def _stall(self, until: float) -> None:
        self._stalled_until = until
        self._log.write("impaired", impairment="stall", seconds=round(max(until - self._now(), 0), 4))
        if self._try:
            self._try.relay.stall_until(until)

    def _reset(self) -> None:
        self._log.write("impaired", impairment="reset")
        if self._try:
            self._try.relay.reset()
            self._try = None

    def _write_closed(self, this: _Try, ending: Ending) -> None:
        self._has_open_partial = False
        self._tell_privately(ending.detail)
        if this.heard_from_s is not None:
            if (held_since := this.relay.up.held_since) is not None:
                last_sent_s = math.floor((held_since - self._started_at) / CHUNK_S) * CHUNK_S
                self._lose_from(max(last_sent_s - CHUNK_S, this.heard_from_s))
            if ending.fault and this.stream.acknowledged_chunks is not None:
                self._lose_from(this.heard_from_s + this.stream.acknowledged_chunks * CHUNK_S)
        if not ending.fault and this.has_reported_error:
            ending = replace(ending, fault="it reported an error")
        elif not ending.fault and not this.outlasted_the_item:
            ending = replace(ending, fault="it ended before the audio did")
        counts: dict[str, Any] = {"payload_bytes_sent": this.sent_bytes, "payload_bytes_received": this.received_bytes}
        if self._is_server:
            counts["network_bytes_sent"] = this.relay.up.carried_bytes
            counts["network_bytes_received"] = this.relay.down.carried_bytes
        if ending.fault:
            counts["reason"] = ending.fault
        self._log.write("closed", clean=not ending.fault, code=ending.code, **counts)

    def _lose_from(self, start_s: float) -> None:
        if self._lost_from_s is None or start_s < self._lost_from_s:
            self._lost_from_s = start_s

    def _stop_losing(self, end_s: float) -> None:
        start_s, end_s = self._lost_from_s, min(end_s, self._playing.audio_seconds)
        if start_s is not None and start_s < end_s:
            self._log.write("undelivered", start=round(start_s, 3), end=round(end_s, 3))
        self._lost_from_s = None

    def _write_lateness(self) -> None:
        if self._late_ms:
            self._log.write("sent", late_ms=self._late_ms)
            self._late_ms = []

    def _tell_privately(self, words: str) -> None:
        if words:
            with self._job.log.open("ab") as private:
                private.write(self._log.hidden(words.rstrip().encode(errors="replace")) + b"\n")


def _size(frame: bytes | str) -> int:
    return len(frame.encode() if isinstance(frame, str) else frame)
