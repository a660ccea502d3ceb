"""An event loop that never waits for a timer: if no socket is ready, its clock jumps to the timer."""

import asyncio
import selectors


class JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self, real_wait_s=0):
        """`real_wait_s` lets another process answer before each jump."""
        self.now = 0.0
        loop = self

        class Selector(selectors.SelectSelector):
            def select(self, timeout=None):
                if not (ready := super().select(None if timeout is None else min(timeout, real_wait_s))):
                    loop.now += timeout or 0
                return ready

        super().__init__(Selector())

    def time(self):
        return self.now


def run_without_waiting(work):
    with asyncio.Runner(loop_factory=JumpingLoop) as runner:
        return runner.run(work)
