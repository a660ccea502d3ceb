import asyncio

import pytest

from mtp_core.base import retry


def failing(times):
    errors = [OSError(number) for number in range(1, times + 1)]

    def call():
        if errors:
            raise errors.pop(0)
        return "done"

    return call


def three_attempts(error, failures):
    if failures < 3:
        return 10 * failures
    return None


@pytest.fixture(params=["sync", "async"])
def retried(request, monkeypatch):
    """Retries a call, and records the waits in place of waiting."""

    def run_sync(call, waits):
        monkeypatch.setattr(retry.time, "sleep", waits.append)
        return retry.retry(call, three_attempts)

    def run_async(call, waits):
        async def call_async():
            return call()

        async def sleep(seconds):
            waits.append(seconds)

        return asyncio.run(retry.retry_async(call_async, three_attempts, sleep))

    return {"sync": run_sync, "async": run_async}[request.param]


def test_a_call_is_repeated_after_each_wait(retried):
    waits = []
    assert retried(failing(2), waits) == "done"
    assert waits == [10, 20]


def test_giving_up_raises_the_last_error_without_another_wait(retried):
    waits = []
    with pytest.raises(OSError, match="3"):
        retried(failing(5), waits)
    assert waits == [10, 20]
