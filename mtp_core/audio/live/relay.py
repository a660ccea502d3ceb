"""The relay between mtp and a product. It counts the bytes, and holds them back as a bad network would."""

import asyncio
import math
import random
import socket
import struct
from collections import deque
from contextlib import suppress
from typing import NamedTuple

from mtp_core.audio.live.network import Network

_PIECE_BYTES = 4096
_MOST_HELD_FOR_MTP = 2**20
_ABORT_ON_CLOSE = struct.pack("ii", 1, 0)


class _Piece(NamedTuple):
    content: bytes
    """Empty at the end of the stream."""
    entered_at: float


class Lane:
    """One direction of a connection. As over TCP, bytes keep their order, so one late piece holds up the rest."""

    def __init__(self, network: Network, seed: str, most_held: float = math.inf) -> None:
        self.held_bytes = 0
        self.carried_bytes = 0
        self.stalled_until = 0.0
        self._network = network
        self._most_held = most_held
        self._random = random.Random(seed)
        self._pieces: deque[_Piece] = deque()
        self._has_pieces, self._has_room = asyncio.Event(), asyncio.Event()

    @property
    def held_since(self) -> float | None:
        """When the oldest byte that has not arrived was sent."""
        return self._pieces[0].entered_at if self.held_bytes else None

    async def take_from(self, source: asyncio.StreamReader) -> None:
        now = asyncio.get_running_loop().time
        with suppress(OSError):
            while content := await source.read(_PIECE_BYTES):
                self._add(_Piece(content, now()))
                while self.held_bytes > self._most_held:
                    self._has_room.clear()
                    await self._has_room.wait()
        self._add(_Piece(b"", now()))

    async def give_to(self, target: asyncio.StreamWriter) -> None:
        """If the target has gone, the rest stays held."""
        now, network = asyncio.get_running_loop().time, self._network
        free_at = 0.0
        with suppress(OSError):
            while True:
                await self._has_pieces.wait()
                content, entered_at = self._pieces[0]
                free_at = max(free_at, entered_at + network.delay_s + self._random.uniform(0, network.jitter_s))
                sending_s = len(content) / (network.bytes_per_s or math.inf)
                # A stall may begin during the wait.
                while (arrives_at := max(free_at, self.stalled_until) + sending_s) > now():
                    await asyncio.sleep(arrives_at - now())
                free_at = arrives_at
                if not content:
                    target.write_eof()
                    return
                target.write(content)
                await target.drain()
                self._remove_first()

    def _add(self, piece: _Piece) -> None:
        self._pieces.append(piece)
        self.held_bytes += len(piece.content)
        self._has_pieces.set()

    def _remove_first(self) -> None:
        size = len(self._pieces.popleft().content)
        self.held_bytes -= size
        self.carried_bytes += size
        self._has_room.set()
        if not self._pieces:
            self._has_pieces.clear()


class Relay:
    """For one connection. It sees only bytes, so TLS passes through it, and it listens on no port."""

    def __init__(self, network: Network, seed: str) -> None:
        self.up = Lane(network, f"{seed} up")
        self.down = Lane(network, f"{seed} down", _MOST_HELD_FOR_MTP)
        self.was_reset = False
        self._network = network
        self._ends: list[asyncio.StreamWriter] = []
        self._tasks: list[asyncio.Task[None]] = []

    async def join(self, from_product: asyncio.StreamReader, to_product: asyncio.StreamWriter) -> socket.socket:
        """Start to carry bytes between the product and the socket that is returned."""
        self._ends.append(to_product)
        near, inner = socket.socketpair()
        from_mtp, to_mtp = await asyncio.open_connection(sock=inner)
        self._ends.append(to_mtp)
        work = self.up.take_from(from_mtp), self.up.give_to(to_product)
        work_back = self.down.take_from(from_product), self.down.give_to(to_mtp)
        self._tasks = [asyncio.create_task(job) for job in (*work, *work_back)]
        return near

    def stall_until(self, time: float) -> None:
        self.up.stalled_until = self.down.stalled_until = time

    def clear_at(self) -> float:
        """By when the network alone lets the product get all that was sent, and answer."""
        network, now = self._network, asyncio.get_running_loop().time()
        sending_s = (self.up.held_bytes + self.down.held_bytes) / (network.bytes_per_s or math.inf)
        return max(now, self.up.stalled_until) + sending_s + 2 * (network.delay_s + network.jitter_s)

    def reset(self) -> None:
        """Both sides lose the connection, and all that is under way."""
        self.was_reset = True
        for end in self._ends:
            if tcp := end.get_extra_info("socket"):
                with suppress(OSError):
                    tcp.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _ABORT_ON_CLOSE)
        self.close()

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        for end in self._ends:
            if not end.is_closing() or end.transport.get_write_buffer_size():
                end.transport.abort()
