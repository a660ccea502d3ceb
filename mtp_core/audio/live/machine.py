"""How many live items run at once, if the user does not say.

A live run mostly waits, but products on this machine compete for it, and would be measured as slow. So a local
product's first item runs alone until its first final, and shows what an item needs.
"""

import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

from mtp_core.audio.live.connection import Product
from mtp_core.audio.live.session import Session
from mtp_core.base.findings import Finding
from mtp_core.runner.jobs import POLL_S, SystemFailed

MOST_ITEMS = 20

_MOST_FOR_ONE_HOST = 4
"""A vendor limits the connections of an account, and a refusal would count against it."""
_SHARE = 0.5
"""Of the cores and of the free memory. The rest is for mtp, and for later peaks."""
_WINDOW_S = 1.0
_GLANCE_S = 0.2
_LEAST_FREE_CORES = 0.5


class Need(NamedTuple):
    cores: float
    memory_bytes: float


_NOTHING = Need(0, 0)
_EVERYTHING = Need(float("inf"), float("inf"))


def busy_machine(products: Mapping[str, Product]) -> dict[str, Finding]:
    """For each local product, if other programs leave it too little. Ask before any product starts."""
    local = [name for name, product in products.items() if product.is_local]
    if not local:
        return {}
    busy = psutil.cpu_percent(_GLANCE_S) / 100
    if (1 - busy) * (psutil.cpu_count() or 1) >= _LEAST_FREE_CORES:
        return {}
    message = f"this machine's CPU was {100 * busy:.0f} % busy before the run, so the product may be measured as slow"
    return dict.fromkeys(local, Finding(rule="busy-machine", message=message))


class Machine:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._room = Need(_SHARE * cores, _SHARE * psutil.virtual_memory().available)
        self._changed = threading.Condition()
        self._needs: dict[str, Need] = {}
        self._running: dict[Session, Product] = {}

    @contextmanager
    def turn(self, product: Product, session: Session, stop: threading.Event | None) -> Iterator[None]:
        """Waits until there is room."""
        with self._changed:
            while not self._has_room_for(product):
                if stop and stop.is_set():
                    raise SystemFailed("the run was interrupted")
                self._changed.wait(2 * POLL_S)
            self._running[session] = product
        over = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(product, session, over), daemon=True)
        watcher.start()
        try:
            yield
        finally:
            over.set()
            watcher.join()
            with self._changed:
                del self._running[session]
                self._changed.notify_all()

    def _has_room_for(self, product: Product) -> bool:
        if not product.is_local:
            return sum(other.host == product.host for other in self._running.values()) < _MOST_FOR_ONE_HOST
        local = {session: other for session, other in self._running.items() if other.is_local}
        if not local:
            return True
        # Loading a model can take far more than listening, so one product starts at a time.
        if not all(session.has_started for session in local):
            return False
        needs = [self._needs.get(other.digest, _EVERYTHING) for other in local.values()]
        needs.append(self._needs.get(product.digest, _NOTHING))
        total = Need(*map(sum, zip(*needs, strict=True)))
        return total.cores <= self._room.cores and total.memory_bytes <= self._room.memory_bytes

    def _watch(self, product: Product, session: Session, over: threading.Event) -> None:
        if not product.is_local or product.digest in self._needs:
            return
        while not session.has_started:
            if over.wait(POLL_S):
                return
        if not (session.connection and (process_id := session.connection.process_id())):
            return
        with suppress(psutil.Error):
            need = _need_of(psutil.Process(process_id), session, over)
            with self._changed:
                # A server loads its model once, and a function shares mtp's memory.
                is_shared = product.host or process_id == os.getpid()
                self._needs[product.digest] = need._replace(memory_bytes=0) if is_shared else need
                self._changed.notify_all()


def _need_of(process: psutil.Process, session: Session, over: threading.Event) -> Need:
    """Its busiest second, up to the one after its first final."""
    need, used, since = _NOTHING, _used_by(process), time.monotonic()
    while True:
        is_last = session.has_given_final
        is_last |= over.wait(_WINDOW_S)
        used_before, used = used, _used_by(process)
        began, since = since, time.monotonic()
        cores = (used[0] - used_before[0]) / max(since - began, _WINDOW_S)
        need = Need(max(need.cores, cores), max(need.memory_bytes, used[1]))
        if is_last:
            return need


def _used_by(process: psutil.Process) -> tuple[float, float]:
    """The CPU seconds and the bytes of memory of a process and all below it."""
    seconds = memory_bytes = 0.0
    with suppress(psutil.NoSuchProcess):
        for member in process, *process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                seconds += sum(member.cpu_times()[:4])
                memory_bytes += member.memory_info().rss
    return seconds, memory_bytes
