"""The library inside a service: its own engine, shared limits, and inputs from memory."""

import asyncio
import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import mtp_core as mtp
from tests.judging.provider import Fail, verdict

SAID = {"mon": b"Ann: I will send the plan.", "tue": b"Bob: The kiln is hot."}


class Scripted:
    def __init__(self, *failures):
        self.failures, self.in_flight, self.peak, self.requests = list(failures), [], 0, []

    async def complete(self, request):
        self.requests.append(request)
        if self.failures:
            raise self.failures.pop()
        self.in_flight.append(request)
        self.peak = max(self.peak, len(self.in_flight))
        try:
            await asyncio.sleep(0.002)
        finally:
            self.in_flight.pop()
        return mtp.Reply(text=verdict(70).text)


def test_an_own_engine_is_retried_and_journalled(tmp_path):
    engine = Scripted(mtp.Failure("rate", "busy", 0))
    judge = mtp.Judge(engine=engine, model="m", batch=True)
    result = judge.run(b"Notes.", output=tmp_path)
    assert (result["overall_score"], result["engine"], mtp.validate(result).findings) == (70, "own:Scripted", [])
    assert "score" in engine.requests[0].schema["required"]
    assert judge.run(b"Notes.", output=tmp_path)["new_replies"] == 0


@pytest.mark.parametrize(("engine", "advice"), [(object(), "complete"), (Scripted, "object"), ("gemeni", "`gemini`")])
def test_what_is_no_engine_is_refused(engine, advice):
    with pytest.raises(mtp.UsageError, match=advice):
        mtp.Judge(engine=engine, model="m")


def test_concurrency_holds_over_calls_threads_and_cancellations():
    engine = Scripted()
    judge = mtp.Judge(engine=engine, model="m", concurrency=2)

    async def twelve():
        tasks = [asyncio.create_task(judge.run_async(b"Notes %d." % number)) for number in range(12)]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks[::2]:
            task.cancel()
        await asyncio.wait(tasks)

    asyncio.run(twelve())
    assert engine.peak == 2
    engine.peak = 0
    with ThreadPoolExecutor(4) as threads:
        assert all(result["passed"] for result in threads.map(judge.run, [b"a", b"b", b"c", b"d"]))
    assert engine.peak == 2


def test_a_judge_that_has_run_can_be_pickled(provider):
    judge = mtp.Judge(engine="openai", model="m")
    judge.run(b"Notes.")
    assert pickle.loads(pickle.dumps(judge)) == judge


def test_the_outcome_tells_a_gate_from_a_provider(provider):
    judge = mtp.Judge(engine="openai", model="m")
    assert [judge.run(b"Notes.", min_score=floor)["outcome"] for floor in (80, 81)] == ["passed", "gate_failed"]
    provider.play = lambda _: Fail(401)
    assert judge.run(b"Notes.", min_score=81)["outcome"] == "provider_unusable"
    with pytest.raises(mtp.ProviderError):
        mtp.score_notes(b"- Ann sends the plan.", SAID["mon"], checker=judge)


def test_a_test_set_from_memory():
    transcripts = {"mon": io.BytesIO(SAID["mon"]), "tue": mtp.read_transcript(SAID["tue"], format="text")}
    rows = [
        {"meeting": meeting, "system": system, "summary": system.encode(), "transcript": transcript}
        for meeting, transcript in transcripts.items()
        for system in "ab"
    ]
    judge = mtp.Judge(engine=Scripted(), model="m")
    result = judge.run(rows)
    assert [system["metrics"]["hallucination"]["meetings"] for system in result["systems"]] == [2, 2]
    with pytest.raises(mtp.InvalidInput) as raised:
        judge.run([rows[2], rows[2], {"meeting": "wed", "summary": "Some notes."}, {"summary": b"x"}, 3])
    assert [finding.line for finding in raised.value.findings] == [2, 3, 4, 5]


def test_several_meetings_from_memory_score_as_folders_do(tmp_path):
    heard = {"tue": b"Bob: The kiln is not.", "mon": SAID["mon"]}
    notes = {"mon": b"- Ann will send the plan.", "tue": b"- The budget is 5,000 euros."}
    for name, files in ("said", SAID), ("heard", heard), ("notes", notes):
        (tmp_path / name).mkdir()
        for meeting, content in files.items():
            (tmp_path / name / f"{meeting}.txt").write_bytes(content)
    from_folders = mtp.score(tmp_path / "said", tmp_path / "heard")["wer"]
    assert (mtp.score(SAID, heard)["wer"], from_folders.errors) == (from_folders, 1)
    assert mtp.score_notes(notes, SAID)["metrics"] == mtp.score_notes(tmp_path / "notes", tmp_path / "said")["metrics"]
    with pytest.raises(mtp.DataError, match="`wed` has no transcript"):
        mtp.score_notes({"wed": b"- Notes."}, SAID)
    with pytest.raises(mtp.DataError):
        mtp.score({"mon": SAID["mon"]}, {"tue": SAID["mon"]})


def test_score_takes_plain_text_and_a_string_is_still_a_path():
    assert mtp.score(b"send the plan today", io.StringIO("send a plan today"))["wer"].rate == 0.25
    assert mtp.score(b"send the plan today", b"")["wer"].rate == 1
    with pytest.raises(FileNotFoundError):
        mtp.score("send the plan today", b"send")


def test_no_result_names_an_absolute_path(provider, run, tmp_path):
    (tmp_path / "set/monday").mkdir(parents=True)
    (tmp_path / "set/monday/acme.md").write_text("Ann sends the plan.")
    (tmp_path / "set/monday/transcript.stm").write_text(";;mtp:speech=synthetic m\nm 1 Ann 0 2 I will send it\n")
    printed = run("judge", tmp_path / "set", "--engine", "openai", "--model", "m", "-o", "out", "--format", "json").out
    texts = [printed, *(file.read_text() for file in tmp_path.glob("out/**/overall.json"))]
    assert [("transcript.stm" in text, str(tmp_path) in text) for text in texts] == [(True, False)] * 3
