"""The relay's exact times, on a clock that jumps to the next timer."""

import asyncio

import pytest

from mtp_core.audio.live.network import parse_networks
from mtp_core.audio.live.relay import Lane
from tests.audio.live.jumping_clock import run_without_waiting


class Target:
    def __init__(self):
        self.arrivals = []

    def write(self, content):
        self.arrivals.append((content[0], round(asyncio.get_running_loop().time(), 6)))

    async def drain(self):
        pass

    def write_eof(self):
        pass


def arrivals(condition, *, stall_at=None):
    """Of ten pieces of 1,000 bytes, one each tenth of a second."""

    async def send():
        network = parse_networks(condition)[-1]
        lane, source, target = Lane(network, "seed"), asyncio.StreamReader(), Target()
        work = asyncio.gather(lane.take_from(source), lane.give_to(target))
        for number in range(10):
            if number == stall_at:
                lane.stalled_until = number / 10 + network.stall_s
            source.feed_data(bytes([number]) * 1000)
            await asyncio.sleep(0.1)
        source.feed_eof()
        await work
        assert (lane.carried_bytes, lane.held_bytes) == (10_000, 0)
        return target.arrivals

    numbers, times = zip(*run_without_waiting(send()), strict=True)
    assert numbers == tuple(range(10))
    return times


def test_a_delay_does_not_add_up():
    assert arrivals("delay:250") == pytest.approx([0.25 + number / 10 for number in range(10)])


def test_a_rate_limit_builds_a_queue():
    assert arrivals("rate:40") == pytest.approx([0.2 * (number + 1) for number in range(10)])


def test_jitter_is_bounded_keeps_the_order_and_is_repeatable():
    added = [at - number / 10 for number, at in enumerate(arrivals("jitter:300"))]
    assert 0 <= min(added) < max(added) - 0.05 < 0.25
    assert arrivals("jitter:300") == arrivals("jitter:300")


def test_a_stall_also_holds_what_is_under_way_and_ends_at_the_limited_rate():
    assert arrivals("delay:150+stall:1", stall_at=3) == pytest.approx([0.15, 0.25, *[1.3] * 8])
    assert arrivals("rate:800+stall:1", stall_at=7)[6:] == pytest.approx([0.61, 1.71, 1.72, 1.73])
