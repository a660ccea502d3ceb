import mtp_core as mtp
from tests.benchmarks.harness import best_times, cost
from tests.judging.provider import Provider

REQUESTS, IN_FLIGHT, LATENCY = 200, 16, 0.2


def rows(scratch):
    (scratch / "clarity.txt").write_text("Rate the clarity.")
    folders = (scratch / f"run-{number}" for number in range(100))
    with Provider() as provider:
        provider.delay = LATENCY
        # The closing assessment is the last request.
        settings = {"metrics": scratch / "clarity.txt", "repeats": REQUESTS - 1, "concurrency": IN_FLIGHT}
        judge = mtp.Judge(engine="local", model="m", base_url=provider.url, **settings)
        (seconds,) = best_times(lambda: judge.run(b"Notes.", output=next(folders)), rounds=3, patience=60)
        assert len(provider.bodies) == 3 * REQUESTS
    ideal = REQUESTS / IN_FLIGHT * LATENCY
    name = "Judging: 200 requests of 200 ms, 16 in flight, results saved; against 200 ÷ 16 × 200 ms"
    yield cost(name, seconds, ideal, 1.5, goal=1.3)
