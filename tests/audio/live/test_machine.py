"""Which live items may run side by side."""

import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from mtp_core.audio.live import machine
from mtp_core.runner.jobs import SystemFailed


class Listening:
    """Stands for a session."""

    has_given_final = True

    def __init__(self, process_id=1, has_started=True):
        self.has_started = has_started
        self.connection = SimpleNamespace(process_id=lambda: process_id)


def how_many_start(monkeypatch, need, host=None, is_local=True, **session):
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(4), raising=False)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: SimpleNamespace(available=8000))
    monkeypatch.setattr(machine.psutil, "Process", lambda process_id: None)
    monkeypatch.setattr(machine, "_need_of", lambda *_: need)
    shared, product = machine.Machine(), SimpleNamespace(digest="it", host=host, is_local=is_local)
    shared._watch(product, Listening(session.get("process_id", -1)), stop := threading.Event())
    stop.set()  # An item that would have to wait gives up.
    with ExitStack() as running:
        for count in range(20):
            try:
                running.enter_context(shared.turn(product, Listening(**session), stop))
            except SystemFailed:
                return count
    return 20


@pytest.mark.parametrize(
    ("need", "options", "count"),
    [
        ((0.02, 10), {}, 20),
        ((0.9, 10), {}, 2),
        ((3.5, 10), {}, 1),
        ((0.02, 1000), {}, 4),
        ((0.02, 1000), {"host": "localhost"}, 20),
        ((0.02, 10), {"host": "localhost", "process_id": None}, 1),
        ((0.02, 10), {"has_started": False}, 1),
        ((3.5, 10), {"host": "example.com", "is_local": False}, 4),
    ],
)
def test_items_start_while_there_is_room(monkeypatch, need, options, count):
    assert how_many_start(monkeypatch, machine.Need(*need), **options) == count
